//! Completions and the manual page, both made from the definitions in `cli`.

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use crate::cli::Answer;
use crate::cli::arguments::Cli;
use crate::cli::console::Console;

pub fn completions(shell: Shell, console: &Console) -> Result<Answer> {
    let mut script = Vec::new();
    clap_complete::generate(
        shell,
        &mut Cli::command(),
        env!("CARGO_PKG_NAME"),
        &mut script,
    );
    console
        .print(&String::from_utf8(script)?)
        .map(|()| Answer::Yes)
}

/// One page, with a section for each command.
pub fn man(console: &Console) -> Result<Answer> {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    let mut page = Vec::new();
    let man = Man::new(root.clone());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_extra_section(&mut page)?;
    let mut page = String::from_utf8(page)?.replace(".SH EXTRA", ".SH DESCRIPTION\n.nf") + ".fi\n";

    for command in root.get_subcommands() {
        let (man, mut section) = (Man::new(command.clone()), Vec::new());
        man.render_description_section(&mut section)?;
        man.render_synopsis_section(&mut section)?;
        man.render_options_section(&mut section)?;
        page += &format!(".SH {}\n", command.get_name().to_uppercase());
        page += &String::from_utf8(section)?
            .replace(".SH DESCRIPTION\n", "")
            .replace(".SH ", ".SS ");
    }
    console.print(&page).map(|()| Answer::Yes)
}
