//! Results go to standard output, and everything else to standard error.

use std::env;
use std::io::{self, ErrorKind, IsTerminal, Write};

use anstream::AutoStream;
use anyhow::{Context, Result};
use clap::ColorChoice;
use terminal_size::{Width, terminal_size_of};

use crate::report::terminal::Terminal;
use crate::text::diagnostic::Diagnostic;

pub struct Console {
    /// For standard output.
    pub paint: Terminal,
    pub error_paint: Terminal,
}

impl Console {
    pub fn new(color: ColorChoice) -> Self {
        let columns = env::var("COLUMNS")
            .ok()
            .and_then(|columns| columns.parse().ok());
        let paint = |automatic: anstream::ColorChoice, size: Option<(Width, _)>| Terminal {
            is_colored: !matches!(
                (color, automatic),
                (ColorChoice::Never, _) | (ColorChoice::Auto, anstream::ColorChoice::Never)
            ),
            columns: columns.or(size.map(|(Width(columns), _)| columns.into())),
        };
        Self {
            paint: paint(
                AutoStream::choice(&io::stdout()),
                terminal_size_of(io::stdout()),
            ),
            error_paint: paint(
                AutoStream::choice(&io::stderr()),
                terminal_size_of(io::stderr()),
            ),
        }
    }

    /// A reader that has seen enough, such as `head`, is no error.
    pub fn print(&self, text: &str) -> Result<()> {
        let mut stdout = io::stdout().lock();
        match stdout
            .write_all(text.as_bytes())
            .and_then(|()| stdout.flush())
        {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            result => result.context("cannot write to standard output"),
        }
    }

    /// For text that is printable already.
    pub fn tell(&self, text: &str) {
        complain(text);
    }

    pub fn say(&self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        self.remark(
            &diagnostics
                .into_iter()
                .map(|diagnostic| (diagnostic, None))
                .collect::<Vec<_>>(),
        );
    }

    pub fn remark(&self, remarks: &[(Diagnostic, Option<&str>)]) {
        complain(
            &remarks
                .iter()
                .map(|(diagnostic, rule)| self.error_paint.diagnostic(diagnostic, *rule))
                .collect::<String>(),
        );
    }

    /// On a terminal, shows this in place of the last progress.
    pub fn progress(&self, text: &str) {
        if io::stderr().is_terminal() {
            complain(&format!("\r\x1b[K{text}"));
        }
    }
}

/// If standard error is gone, there is nowhere left to say so.
fn complain(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}
