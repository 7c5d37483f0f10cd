//! Users' files to values: which file is what, and which of them belong together.

mod clusters;
mod documents;

use std::path::PathBuf;
use std::sync::Arc;

pub use clusters::{Assembled, Selection};

use crate::formats::{bare, describe, guess, helm, hypershift, kops};
use crate::io::read;
use crate::io::read::{Contents, File};
use crate::model::configmap::ConfigMap;
use crate::model::fleet::Expander;
use crate::text::diagnostic::{Diagnostic, Result, Severity};
use crate::text::limits;
use crate::text::source::{Source, Span};

/// Everything of ours in the given paths.
#[derive(Default)]
pub struct Input {
    kops: kops::Manifests,
    hypershift: hypershift::Manifests,
    configmaps: Vec<ConfigMap>,
    /// From Helm values that hold no priorities, for those that do.
    helm_expander: Option<Expander>,
    /// What kops, kubectl or we do not read as it is meant.
    pub misread: Vec<Diagnostic>,
    /// Does it hold anything that we can name, ours or not?
    is_understood: bool,
}

/// Why a file was not read to its end.
enum Failure {
    /// It may be anyone's file.
    Unreadable(Diagnostic),
    /// It is ours, and wrong.
    Invalid(Diagnostic),
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self::Invalid(error)
    }
}

impl Input {
    pub fn read(paths: &[PathBuf], warnings: &mut Vec<Diagnostic>) -> Result<Self> {
        let mut input = Self::default();
        let mut bytes = 0;
        let mut files = crate::io::walk::walk(paths, warnings)?;
        files.retain(|file| file.named || !guess::is_no_data(&file.path));
        for file in files {
            let Contents { source, damage } =
                read::contents(&file.path, |text| file.named || guess::may_be_ours(text))?;
            let may_be_payload = file.named || guess::is_named_like_a_payload(&file.path);
            if !may_be_payload && !guess::may_be_ours(&source.text.replace('\0', "")) {
                continue;
            }
            bytes += source.text.len();
            if bytes > limits::INPUT_BYTES {
                let message =
                    format!("the input is larger than the limit of {} MiB", limits::INPUT_BYTES / limits::MIB);
                return Err(Diagnostic::error(message).help("name only the directories that hold the manifests"));
            }
            let own = match damage {
                Some(cause) => Err(Failure::Unreadable(cause)),
                None => Self::of_file(&source, may_be_payload),
            };
            match own {
                Ok(own) if file.named && !own.is_understood => input.misread.push(nothing_read(&file, &source)),
                Ok(own) => input.extend(own),
                Err(Failure::Invalid(error)) => return Err(error),
                Err(Failure::Unreadable(error)) => input.skip(&file, &source.text, error, warnings)?,
            }
        }
        if let Some(expander) = &input.helm_expander {
            input.configmaps.iter_mut().for_each(|configmap| helm::layer(configmap, expander));
        }
        Ok(input)
    }

    fn of_file(source: &Arc<Source>, may_be_payload: bool) -> Result<Self, Failure> {
        let of_configmaps = |configmaps| Ok(Self { configmaps, is_understood: true, ..Self::default() });
        if let Some(described) = describe::read(source) {
            return of_configmaps(described.into_iter().filter(ConfigMap::is_ours).collect());
        }
        if let Some(payload) = may_be_payload.then(|| bare::read(source)).flatten() {
            return of_configmaps(vec![payload]);
        }
        Self::of_documents(source)
    }

    /// Passes over a file that cannot be read, as quietly as it is safe to.
    fn skip(&mut self, file: &File, text: &str, error: Diagnostic, warnings: &mut Vec<Diagnostic>) -> Result<()> {
        if file.named || guess::mentions_manifest(text) {
            return Err(error);
        }
        if guess::mentions_priorities(text) || guess::is_named_like_a_payload(&file.path) && text.contains('\u{FFFD}') {
            let message = format!("skipped this file: {}", error.message);
            let list = if guess::is_template(text) { warnings } else { &mut self.misread };
            list.push(Diagnostic { message, ..error.at_most(Severity::Warning) });
        }
        Ok(())
    }

    fn extend(&mut self, other: Self) {
        self.kops.extend(other.kops);
        self.hypershift.extend(other.hypershift);
        self.configmaps.extend(other.configmaps);
        self.helm_expander = other.helm_expander.or(self.helm_expander.take());
        self.misread.extend(other.misread);
        self.is_understood |= other.is_understood;
    }
}

/// A shell's `*.yaml` names unrelated files too, and those get only a note.
fn nothing_read(file: &File, source: &Arc<Source>) -> Diagnostic {
    let is_suspect = crate::text::words::content_lines(&source.text).any(guess::may_be_ours)
        || guess::is_named_like_a_payload(&file.path);
    let severity = if is_suspect { Severity::Warning } else { Severity::Note };
    Diagnostic::new(severity, "nothing is read from this file: it holds no object, payload or Helm values")
        .at(source.place(Span::at(0)))
        .help("an object needs its `kind`, and a payload needs numbers for keys")
}
