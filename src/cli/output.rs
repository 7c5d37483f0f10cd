//! `render -o FILE`: the file is either the old one or the new one, whatever happens.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::Answer;
use super::console::Console;
use crate::formats::rendered;
use crate::io::read;
use crate::report::terminal::{RED, printable};
use crate::text::diagnostic::Diagnostic;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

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
    replace(path, text).with_context(|| format!("cannot write {}, so it is left as it was", path.display()))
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

fn replace(path: &Path, text: &str) -> io::Result<()> {
    let target = follow_links(path)?;
    // A rename would replace even a read-only file, so ask for the right to write to it.
    let permissions = match File::options().write(true).open(&target) {
        Ok(old) => Some(old.metadata()?.permissions()),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    // The name is hidden, so one that a kill leaves behind is never read as input. Opening it
    // ourselves gives a new file the usual mode.
    let directory = target.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut temporary =
        tempfile::Builder::new().prefix(".kops-priority-").make_in(directory, |path| File::create_new(path))?;
    permissions.map_or(Ok(()), |permissions| temporary.as_file().set_permissions(permissions))?;
    temporary.as_file_mut().write_all(text.as_bytes())?;
    temporary.as_file().sync_all()?;
    temporary.persist(&target).map(drop).map_err(|error| error.error)
}

/// Unlike `canonicalize`, this also follows a link to a file that is yet to be made.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        match fs::read_link(&path) {
            Ok(target) => path = path.parent().unwrap_or(Path::new("")).join(target),
            Err(_) => return Ok(path),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}
