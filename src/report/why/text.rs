use crate::analysis::why::{Cause, Diagnosis};
use crate::report::terminal::{BOLD, DIM, Terminal, escape, paragraph};

pub fn write(account: &Diagnosis, paint: Terminal) -> String {
    let mut sections =
        vec![paint.with(BOLD, paragraph(&super::verdict(account), "").trim_end()) + "\n"];
    sections.extend(
        account
            .causes
            .iter()
            .map(|found| cause(account, found, paint)),
    );
    sections.extend(super::timeline(account, paint));
    sections.push(
        super::notes(account)
            .map(|caveat| paragraph(&escape(caveat), ""))
            .collect(),
    );
    sections.retain(|section| !section.is_empty());
    sections.join("\n")
}

fn cause(account: &Diagnosis, cause: &Cause, paint: Terminal) -> String {
    let name = cause.kind.name();
    let mut out = paragraph(&escape(&format!("{name}: {}", cause.message)), "").replacen(
        name,
        &paint.with(BOLD, name),
        1,
    );
    out.extend(
        super::evidence(cause)
            .iter()
            .map(|line| format!("  {}\n", paint.with(DIM, line))),
    );
    out.extend(
        super::help(account, cause)
            .iter()
            .map(|help| paragraph(&escape(help), "  ")),
    );
    let table = super::remedies(account, cause)
        .map(super::remedy_table)
        .unwrap_or_default();
    out.extend(table.lines().map(|line| format!("  {line}\n")));
    out
}
