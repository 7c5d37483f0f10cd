//! `render -o FILE`: which files it may replace, writing them, and `--check`.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::cli::each_cluster::Reply;
use crate::formats::configmaps::previous_output::PreviousOutput;
use crate::io::{read, write};
use crate::model::unchecked::UncheckedFile;
use crate::report::render;
use crate::report::rows::Body;
use crate::report::terminal::Terminal;
use crate::text::diagnostic::Diagnostic;
use crate::workspace::discovery::Assembly;

/// Two clusters must not share an output, or one would get the other's priorities.
pub fn refuse_shared(paths: &[PathBuf]) -> Result<()> {
    let mut seen = HashMap::new();
    // A path that leads nowhere fails when it is written, and only for its own cluster.
    for (identity, path) in paths
        .iter()
        .filter_map(|path| Some((write::identity(path).ok()?, path)))
    {
        if let Some(first) = seen.insert(identity, path) {
            let message = format!(
                "refusing to write: {} and {} are one file",
                first.display(),
                path.display()
            );
            bail!(
                Diagnostic::error(message)
                    .help("give each cluster a file of its own, and no link to another's")
            );
        }
    }
    Ok(())
}

/// An empty file or a broken link among the groups is no missing group if we are about to write to it.
pub fn forget_empty_outputs(assembly: &mut Assembly, outputs: &[PathBuf]) {
    for cluster in assembly.clusters.iter_mut().flatten() {
        cluster
            .unchecked_files
            .retain(|gap| !is_empty_output(gap, outputs));
    }
}

fn is_empty_output(gap: &UncheckedFile, outputs: &[PathBuf]) -> bool {
    let Some(path) = gap.source.path().filter(|_| gap.source.text.is_empty()) else {
        return false;
    };
    let Ok(identity) = write::identity(path) else {
        return false;
    };
    outputs
        .iter()
        .any(|output| write::identity(output).is_ok_and(|other| other == identity))
}

pub fn refusal(path: &Path, cause: &str) -> Diagnostic {
    Diagnostic::error(format!("refusing to overwrite {}: {cause}", path.display()))
}

/// Reads the file that is to be replaced, if there is one.
pub fn read_previous(path: &Path) -> Result<Option<PreviousOutput>> {
    match path.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Ok(kind) if !kind.is_file() => {
            bail!(
                refusal(path, "it is not a regular file")
                    .help("name a file, or leave out -o to use standard output")
            )
        }
        _ => {}
    }
    let source = read::read(path).map_err(|error| Diagnostic {
        message: refusal(path, &error.message).message,
        ..error
    })?;
    Ok(Some(PreviousOutput::new(source)))
}

pub fn report_stale(
    path: &Path,
    previous: Option<&PreviousOutput>,
    text: &str,
    paint: Terminal,
) -> Reply {
    let old = previous.map(|previous| previous.source.text.replace("\r\n", "\n"));
    let (summary, body) = render::stale(&path.display().to_string(), old.as_deref(), text, paint);
    Reply::Given {
        is_well: false,
        summary,
        body: Body::Text(body),
    }
}

pub fn write(path: &Path, text: &str, makes_directories: bool) -> Result<Reply> {
    if makes_directories {
        write::make_parents(path)
            .with_context(|| format!("cannot make the directory of {}", path.display()))?;
    }
    write::replace(path, text.as_bytes())
        .with_context(|| format!("cannot write {}, so it is left as it was", path.display()))?;
    Ok(success("written", path))
}

pub fn success(state: &str, path: &Path) -> Reply {
    Reply::Given {
        is_well: true,
        summary: format!("{state}: {}", path.display()),
        body: Body::Text(String::new()),
    }
}
