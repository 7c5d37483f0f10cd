//! Arguments in, exit code out. Each command reads its input, calls the pure core, and prints.

pub mod arguments;
mod check;
mod console;
mod diff;
mod explain;
mod fetch;
mod gather;
mod output;
mod render;
mod shell;
mod simulate;

use std::process::ExitCode;

use clap::Parser;
use clap::error::{ContextKind, ContextValue, ErrorKind};

use self::console::Console;
use crate::cli::arguments::{Cli, Command};
use crate::text::diagnostic::Diagnostic;

/// A command's answer. "Could not tell" is its error.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Answer {
    Yes,
    No,
}

impl Answer {
    fn of(is_well: bool) -> Self {
        if is_well { Self::Yes } else { Self::No }
    }
}

pub fn main() -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|error| point_to_format(error).exit());
    let mut console = Console::new(cli.color);
    let answer = match &cli.command {
        Command::Render(arguments) => render::run(arguments, &mut console),
        Command::Diff(arguments) => diff::run(arguments, &mut console),
        Command::Check(arguments) => check::run(arguments, &mut console),
        Command::Explain(arguments) => explain::run(arguments, &mut console),
        Command::Simulate(arguments) => simulate::run(arguments, &mut console),
        Command::Completions { shell } => shell::completions(*shell, &mut console),
        Command::Man => shell::man(&mut console),
    };
    let code = match answer {
        Ok(Answer::Yes) => 0,
        Ok(Answer::No) => 1,
        Err(error) => {
            console.pending.push(error.downcast().unwrap_or_else(|error| Diagnostic::error(format!("{error:#}"))));
            2
        }
    };
    console.flush();
    ExitCode::from(code)
}

/// kops users type `-o json` by habit.
fn point_to_format(mut error: clap::Error) -> clap::Error {
    let argument = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
    if error.kind() == ErrorKind::UnknownArgument && ["-o", "--output"].contains(&argument.as_str()) {
        error.insert(
            ContextKind::Suggested,
            ContextValue::StyledStrs(vec!["to choose the output, use --format".into()]),
        );
    }
    error
}
