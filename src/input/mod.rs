//! Users' files to values: which file is what, and which of them belong together.

mod clusters;
mod documents;
pub mod groups;
pub mod saved;

use std::path::PathBuf;
use std::sync::Arc;

use memchr::memmem;

pub use clusters::{Cluster, Selection};

use crate::configmap::bare::{self, Evidence};
use crate::configmap::{self, ConfigMap, describe};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::source::{self, File, Source, Span};
use crate::{helm, hypershift, kops, limits};

/// Everything of ours in the given paths.
#[derive(Default)]
pub struct Input {
    kops: kops::Manifests,
    hypershift: hypershift::Manifests,
    configmaps: Vec<ConfigMap>,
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
        for file in source::walk(paths, warnings)? {
            let contents = file.read()?;
            let source = &contents.source;
            if !file.named && !may_be_ours(&file, &source.text) {
                continue;
            }
            bytes += source.text.len();
            if bytes > limits::INPUT_BYTES {
                let message =
                    format!("the input is larger than the limit of {} MiB", limits::INPUT_BYTES / limits::MIB);
                return Err(Diagnostic::error(message).help("name only the directories that hold the manifests"));
            }
            let configmaps_before = input.configmaps.len();
            match contents
                .damage
                .map_or_else(|| input.add_file(&file, source, warnings), |damage| Err(Failure::Unreadable(damage)))
            {
                Ok(()) => {}
                Err(Failure::Invalid(error)) => return Err(error),
                Err(Failure::Unreadable(error))
                    if file.named || (mentions_manifest(&source.text) && !is_prose(&file)) =>
                {
                    return Err(error);
                }
                Err(Failure::Unreadable(error)) => {
                    input.configmaps.truncate(configmaps_before);
                    if !is_prose(&file)
                        && (source.text.contains(configmap::NAME_PART) || source.text.contains(helm::KEY))
                    {
                        let message = format!("skipped {}: {}", source.name, error.message);
                        warnings.push(Diagnostic { message, ..error.at_most(Severity::Warning) });
                    }
                }
            }
        }
        Ok(input)
    }

    /// Does this text hold a kops or HyperShift manifest, or what may be a broken one?
    pub fn holds_manifest(source: &Arc<Source>) -> bool {
        let mut input = Self::default();
        mentions_manifest(&source.text)
            && (input.add_documents(source, &mut Vec::new()).is_err()
                || !input.kops.is_empty()
                || !input.hypershift.is_empty())
    }

    fn add_file(&mut self, file: &File, source: &Arc<Source>, warnings: &mut Vec<Diagnostic>) -> Result<(), Failure> {
        if mentions_manifest(&source.text) {
            return self.add_documents(source, warnings);
        }
        let is_meant = file.named || is_named_like_a_payload(file);
        if let Some(described) = describe::read(source) {
            self.configmaps.extend(described.into_iter().filter(ConfigMap::is_ours));
        } else if let Some(payload) =
            bare::read(source, if is_meant { Evidence::AnyNumberKey } else { Evidence::WholeShape })
        {
            self.configmaps.push(payload);
        } else if let Some(at) = source.text.find("{{").filter(|_| !file.named && is_helm_template(&source.text)) {
            let error = Diagnostic::error("it is a Helm template").at(source.place(Span::at(at)));
            return Err(Failure::Unreadable(error.help("check the output of `helm template` instead")));
        } else {
            self.add_documents(source, warnings)?;
        }
        Ok(())
    }
}

fn mentions_manifest(text: &str) -> bool {
    ["kops.k8s.io/v1", "kops/v1alpha", "hypershift.openshift.io/v1"]
        .iter()
        .any(|mark| memmem::find(text.as_bytes(), mark.as_bytes()).is_some())
}

/// A quick look, which spares us parsing most of a large repository.
fn may_be_ours(file: &File, text: &str) -> bool {
    let has_number_key =
        |line: &str| line.split_once(':').is_some_and(|(key, _)| key.trim_matches(['"', '\'']).parse::<i64>().is_ok());
    ["kops", "hypershift", "riorit", "InstanceGroup", "clusterAutoscaler"].iter().any(|mark| text.contains(mark))
        || is_named_like_a_payload(file)
        || text.lines().take(100).any(has_number_key)
}

fn is_named_like_a_payload(file: &File) -> bool {
    !is_prose(file)
        && file.path.file_name().is_some_and(|name| name.to_string_lossy().to_lowercase().contains("priorit"))
}

/// A README may quote a manifest without being one, as may its template, `README.md.gotmpl`.
fn is_prose(file: &File) -> bool {
    let name = file.path.file_name().unwrap_or_default().to_string_lossy();
    let name = [".gotmpl", ".tmpl", ".tpl", ".j2"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(&name);
    [".md", ".markdown", ".rst", ".adoc"].iter().any(|end| name.ends_with(end))
}

fn is_helm_template(text: &str) -> bool {
    !text.contains(helm::KEY) && [".Values", ".Release", "{{ include", "{{-"].iter().any(|mark| text.contains(mark))
        || text.contains(".Values.expanderPriorities")
}
