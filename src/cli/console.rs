//! Results go to standard output, and everything else to standard error.

use std::io::{self, ErrorKind, Write};

use anstream::AutoStream;
use anyhow::{Context, Result};
use clap::ColorChoice;

use crate::analysis::lint;
use crate::analysis::lint::{Allowances, Finding};
use crate::report::terminal::Paint;
use crate::text::diagnostic::{Diagnostic, Severity};

pub struct Console {
    /// For standard output.
    pub paint: Paint,
    error_paint: Paint,
    /// What waits to be said on standard error.
    pub pending: Vec<Diagnostic>,
    /// Findings about the input, which wait too. `check` takes them for its report.
    pub misread: Vec<Finding>,
    pub allowances: Allowances,
}

impl Console {
    pub fn new(color: ColorChoice) -> Self {
        let paint = |automatic: anstream::ColorChoice| match (color, automatic) {
            (ColorChoice::Never, _) | (ColorChoice::Auto, anstream::ColorChoice::Never) => Paint::Plain,
            _ => Paint::Colored,
        };
        Self {
            paint: paint(AutoStream::choice(&io::stdout())),
            error_paint: paint(AutoStream::choice(&io::stderr())),
            pending: Vec::new(),
            misread: Vec::new(),
            allowances: Allowances::new(&[]),
        }
    }

    /// A reader that has seen enough, such as `head`, is no error.
    pub fn print(&mut self, text: &str) -> Result<()> {
        self.flush();
        let mut stdout = io::stdout().lock();
        match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            result => result.context("cannot write to standard output"),
        }
    }

    pub fn flush(&mut self) {
        let paint = self.error_paint;
        let findings = self.misread.drain(..).map(|finding| paint.finding(&finding));
        complain(
            &findings.chain(self.pending.drain(..).map(|other| paint.diagnostic(&other, None))).collect::<String>(),
        );
    }

    /// Findings that stop the command.
    pub fn errors(&mut self, findings: &[Finding]) {
        self.flush();
        complain(&findings.iter().map(|finding| self.error_paint.finding(finding)).collect::<String>());
    }

    /// Findings that do not, so that none is shown as an error.
    pub fn warnings(&mut self, mut findings: Vec<Finding>) {
        self.allowances.apply(&mut findings, &mut self.pending);
        let mut findings = lint::bound(findings);
        findings
            .iter_mut()
            .for_each(|finding| finding.diagnostic.severity = finding.diagnostic.severity.min(Severity::Warning));
        self.errors(&findings);
    }
}

/// If standard error is gone, there is nowhere left to say so.
fn complain(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}
