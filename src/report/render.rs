//! The report of `render --check`. The rendering itself is written by `formats`.

use super::terminal::{RED, Terminal, escape};

/// A summary and the whole report, for a file that differs from the rendering or is absent.
pub fn stale(name: &str, old: Option<&str>, rendered: &str, paint: Terminal) -> (String, String) {
    let state = if old.is_some() {
        "is out of date"
    } else {
        "does not exist"
    };
    // Unless it is the difference, the last line break starts no further line.
    let old_lines = old.map_or(Some(""), |old| old.strip_suffix('\n'));
    let (old, rendered) = old_lines
        .zip(rendered.strip_suffix('\n'))
        .unwrap_or((old.unwrap_or_default(), rendered));
    let diff = paint.unified((name, old), ("rendered", rendered));
    let verdict = paint.with(RED.bold(), "stale");
    (
        format!("stale: {name} {state}"),
        format!(
            "{diff}\n{verdict}: {} {state}; render it without --check\n",
            escape(name)
        ),
    )
}
