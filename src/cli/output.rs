//! `render -o FILE`: which files it may replace, and `--check`.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::each::Reply;
use super::remarks::Remarks;
use crate::formats::rendered;
use crate::io::{read, write};
use crate::report::render;
use crate::report::rows::Body;
use crate::report::terminal::Paint;
use crate::text::diagnostic::Diagnostic;

/// A rendering, and the file that it is for.
pub struct Output<'a> {
    pub path: &'a Path,
    pub text: &'a str,
    pub sets_priorities: bool,
    pub makes_directories: bool,
}

/// Two clusters must not share an output, or one would get the other's priorities.
pub fn refuse_shared(paths: impl IntoIterator<Item = PathBuf>) -> Result<()> {
    let mut seen = HashMap::new();
    // A path that leads nowhere fails when it is written, and only for its own cluster.
    for (identity, path) in paths.into_iter().filter_map(|path| Some((write::identity(&path).ok()?, path))) {
        if let Some(first) = seen.insert(identity, path.clone()) {
            let message = format!("refusing to write: {} and {} are one file", first.display(), path.display());
            bail!(Diagnostic::error(message).help("give each cluster a file of its own, and no link to another's"));
        }
    }
    Ok(())
}

impl Output<'_> {
    pub fn check(&self, paint: Paint, remarks: &mut Remarks) -> Result<Reply> {
        // Decoded text is compared, so that the line endings of a Windows checkout do not count.
        let old = self.existing(remarks)?.map(|text| text.replace("\r\n", "\n"));
        if old.as_deref() == Some(self.text) {
            return Ok(self.well("fresh"));
        }
        let (summary, body) = render::stale(&self.path.display().to_string(), old.as_deref(), self.text, paint);
        Ok(Reply::Given { is_well: false, summary, body: Body::Text(body) })
    }

    pub fn write(&self, remarks: &mut Remarks) -> Result<Reply> {
        let Self { path, text, .. } = *self;
        if self.existing(remarks)?.is_some() && write::holds(path, text) {
            return Ok(self.well("unchanged"));
        }
        if self.makes_directories {
            write::make_parents(path).with_context(|| format!("cannot make the directory of {}", path.display()))?;
        }
        write::replace(path, text.as_bytes())
            .with_context(|| format!("cannot write {}, so it is left as it was", path.display()))?;
        Ok(self.well("written"))
    }

    fn well(&self, state: &str) -> Reply {
        Reply::Given {
            is_well: true,
            summary: format!("{state}: {}", self.path.display()),
            body: Body::Text(String::new()),
        }
    }

    /// The text of the file, if there is one and we may replace it.
    fn existing(&self, remarks: &mut Remarks) -> Result<Option<String>> {
        let refusal = |cause: &str| format!("refusing to overwrite {}: {cause}", self.path.display());
        match self.path.metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Ok(kind) if !kind.is_file() => {
                bail!(
                    Diagnostic::error(refusal("it is not a regular file"))
                        .help("name a file, or leave out -o to use standard output")
                )
            }
            _ => {}
        }
        let source = read::read(self.path).map_err(|error| Diagnostic { message: refusal(&error.message), ..error })?;
        // By content, which also covers a hard link and a manifest that came through standard input.
        if let Some(loss) = rendered::other_work(&source)
            && source.text != self.text
        {
            bail!(Diagnostic::error(refusal(&format!("it holds {loss}"))).help("give -o a file of its own"));
        }
        if !self.sets_priorities && rendered::has_tiers(&source.text) {
            let error = Diagnostic::error(refusal("it holds tiers, and the manifests set no priority"));
            bail!(error.help("give the groups their priorities first, or delete the file to let all groups tie"));
        }
        remarks.extend(rendered::dropped(&source, self.text));
        Ok(Some(source.text.clone()))
    }
}
