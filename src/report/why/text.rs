use crate::analysis::why::{Account, Cause};
use crate::report::terminal::{BOLD, DIM, Paint, paragraph, printable};

pub fn write(account: &Account, paint: Paint) -> String {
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
            .map(|caveat| paragraph(&printable(caveat), ""))
            .collect(),
    );
    sections.retain(|section| !section.is_empty());
    sections.join("\n")
}

fn cause(account: &Account, cause: &Cause, paint: Paint) -> String {
    let name = cause.kind.name();
    let mut out = paragraph(&printable(&format!("{name}: {}", cause.message)), "").replacen(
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
            .map(|help| paragraph(&printable(help), "  ")),
    );
    let table = super::remedies(account, cause)
        .map(super::remedy_table)
        .unwrap_or_default();
    out.extend(table.lines().map(|line| format!("  {line}\n")));
    out
}
