//! `kops-priority completions` and `kops-priority man`. Both are generated from the definitions of
//! the arguments.

use anyhow::Result;
use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;

use crate::cli::arguments::Cli;
use crate::cli::console::Console;
use crate::cli::exit::Exit;

/// Prints the completion script for a shell.
pub(crate) fn completions(shell: Shell, console: &Console) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(
        shell,
        &mut Cli::command(),
        env!("CARGO_PKG_NAME"),
        &mut script,
    );
    console.print(&String::from_utf8(script)?)?;
    Ok(Exit::Success)
}

/// Prints the man page. clap_mangen makes one page for each command, so this joins them into a
/// single page with a section for each.
pub(crate) fn man(console: &Console) -> Result<Exit> {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    let mut page = introduction(&root)?;
    for command in root.get_subcommands() {
        page += &section(command)?;
    }
    console.print(&page)?;
    Ok(Exit::Success)
}

/// Returns the start of the man page in roff, the markup language of man pages.
fn introduction(root: &Command) -> Result<String> {
    let man = Man::new(root.clone());
    let mut roff = Vec::new();
    man.render_title(&mut roff)?;
    man.render_name_section(&mut roff)?;
    man.render_synopsis_section(&mut roff)?;
    man.render_extra_section(&mut roff)?;
    // clap_mangen puts the examples in a section called EXTRA. The roff requests `.nf` (no fill)
    // and `.fi` (fill) around them preserve their line breaks.
    Ok(String::from_utf8(roff)?.replace(".SH EXTRA", ".SH DESCRIPTION\n.nf") + ".fi\n")
}

/// Returns the section of the man page for one command, in roff.
fn section(command: &Command) -> Result<String> {
    let man = Man::new(command.clone());
    let mut roff = Vec::new();
    man.render_description_section(&mut roff)?;
    man.render_synopsis_section(&mut roff)?;
    man.render_options_section(&mut roff)?;
    // The command's headings (`.SH`) become subheadings (`.SS`) under its name.
    let body = String::from_utf8(roff)?
        .replace(".SH DESCRIPTION\n", "")
        .replace(".SH ", ".SS ");
    Ok(format!(".SH {}\n{body}", command.get_name().to_uppercase()))
}
