//! `render -o FILE`: which files it may replace, and `--check`.

use std::fs::{self};
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::Answer;
use super::console::Console;
use crate::formats::rendered;
use crate::io::{read, write};
use crate::report::terminal::{RED, printable};
use crate::text::diagnostic::Diagnostic;

pub fn check(path: &Path, text: &str, sets_priorities: bool, console: &mut Console) -> Result<Answer> {
    let old = existing(path, sets_priorities)?;
    // Decoded text is compared, so that the line endings of a Windows checkout do not count.
    let old_text = old.as_deref().unwrap_or_default().replace("\r\n", "\n");
    if old_text == text {
        return Ok(Answer::Yes);
    }
    let name = path.display().to_string();
    // Unless it is the difference, the last line break starts no further line.
    let (old_text, text) = old_text
        .strip_suffix('\n')
        .or(old.is_none().then_some(""))
        .zip(text.strip_suffix('\n'))
        .unwrap_or((&old_text, text));
    let diff = console.paint.unified((&name, old_text), ("rendered", text));
    let state = if old.is_some() { "is out of date" } else { "does not exist" };
    console.print(&format!(
        "{diff}\n{}: {} {state}; render it without --check\n",
        console.paint.with(RED.bold(), "stale"),
        printable(&name)
    ))?;
    Ok(Answer::No)
}

pub fn write(path: &Path, text: &str, sets_priorities: bool) -> Result<()> {
    if existing(path, sets_priorities)?.is_some() && fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    write::replace(path, text).with_context(|| format!("cannot write {}, so it is left as it was", path.display()))
}

/// The text of the file, if there is one and we may replace it.
fn existing(path: &Path, sets_priorities: bool) -> Result<Option<String>> {
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Ok(kind) if !kind.is_file() => {
            bail!(
                Diagnostic::error(format!("{} is not a regular file", path.display()))
                    .help("name a file, or leave out -o to use standard output")
            );
        }
        _ => {}
    }
    let source = read::read(path).map_err(|error| Diagnostic {
        message: format!("refusing to overwrite {}: {error}", path.display()),
        ..error
    })?;
    // By content, which also covers a hard link and a manifest that came through standard input.
    if let Some(loss) = rendered::other_work(&source) {
        bail!(
            Diagnostic::error(format!("refusing to overwrite {}: it holds {loss}", path.display()))
                .help("give -o a file of its own")
        );
    }
    if rendered::has_tiers(&source.text) && !sets_priorities {
        let message =
            format!("refusing to overwrite {}: it holds tiers, and the manifests set no priority", path.display());
        bail!(
            Diagnostic::error(message)
                .help("give the groups their priorities first, or delete the file to let all groups tie")
        );
    }
    Ok(Some(source.text.clone()))
}
