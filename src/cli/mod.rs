//! Arguments in, exit code out. Each command reads its input, calls an analysis, and prints.

pub mod arguments;
pub mod commands;
pub mod console;
pub mod each_cluster;
pub mod judged;
pub mod suggestion;

use std::process::ExitCode;

use clap::Parser;
use clap::error::{ContextKind, ContextValue, ErrorKind};

use self::arguments::{Cli, Command};
use self::commands::{check, diff, explain, import, render, review, shell, simulate, why};
use self::console::Console;
use crate::text::diagnostic::Diagnostic;
use crate::workspace::init;

/// A command's answer, which is its exit code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Answer {
    Yes = 0,
    No = 1,
    CannotTell = 2,
}

impl Answer {
    fn of(is_well: bool) -> Self {
        if is_well { Self::Yes } else { Self::No }
    }
}

pub fn main() -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|error| point_to_format(error).exit());
    let console = &Console::new(cli.color);
    let answer = match &cli.command {
        Command::Render(arguments) => render::run(arguments, console),
        Command::Diff(arguments) => diff::run(arguments, console),
        Command::Check(arguments) => check::run(arguments, console),
        Command::Explain(arguments) => explain::run(arguments, console),
        Command::Simulate(arguments) => simulate::run(arguments, console),
        Command::Review(arguments) => review::run(arguments, console),
        Command::Why(arguments) => why::run(arguments, console),
        Command::Import(arguments) => import::run(arguments, console),
        Command::Init(arguments) => init::run(arguments, console),
        Command::Completions { shell } => shell::completions(*shell, console),
        Command::Man => shell::man(console),
    };
    let answer = answer.unwrap_or_else(|error| {
        console.say([as_diagnostic(error)]);
        Answer::CannotTell
    });
    ExitCode::from(answer as u8)
}

/// An error of the outside world has the chain of its causes for a message.
fn as_diagnostic(error: anyhow::Error) -> Diagnostic {
    error
        .downcast()
        .unwrap_or_else(|error| Diagnostic::error(format!("{error:#}")))
}

/// kops users type `-o json` by habit.
fn point_to_format(mut error: clap::Error) -> clap::Error {
    let argument = error
        .get(ContextKind::InvalidArg)
        .map(ToString::to_string)
        .unwrap_or_default();
    if error.kind() == ErrorKind::UnknownArgument && ["-o", "--output"].contains(&argument.as_str())
    {
        error.insert(
            ContextKind::Suggested,
            ContextValue::StyledStrs(vec!["to choose the output, use --format".into()]),
        );
    }
    error
}
