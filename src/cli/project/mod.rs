//! `.kops-priority.yaml`. Each entry is a saved command line. The doc comments are in the schema for editors.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use serde::Deserialize;

use super::arguments::{self, RenderFormat, StyleName};
use crate::analysis::lint::RULES;
use crate::formats::object;
use crate::io::read;
use crate::io::walk::Shelf;
use crate::model::version::Version;
use crate::text::diagnostic::{Diagnostic, Result, Severity};
use crate::text::prose::quote;
use crate::text::source::{self, Source, Span};
use crate::text::yaml::Field;

pub const FILE_NAME: &str = ".kops-priority.yaml";

/// Which files are whose, for kops-priority.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Project {
    /// What to leave out of directories, written as in .gitignore.
    #[serde(default)]
    pub exclude: Vec<String>,
    /// By the name for reports, --cluster and {cluster}.
    pub clusters: IndexMap<String, Entry>,
    #[serde(skip)]
    pub path: PathBuf,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Entry {
    /// Files and directories, in the order of a command line.
    pub files: Vec<PathBuf>,
    /// Workloads to answer for, as with --pod.
    #[serde(default)]
    pub pods: Vec<PathBuf>,
    /// The file that `render -A` writes.
    pub output: Option<PathBuf>,
    /// The context in the kubeconfig.
    pub context: Option<String>,
    /// For the ConfigMap.
    #[serde(default)]
    pub labels: IndexMap<String, String>,
    /// For the ConfigMap.
    #[serde(default)]
    pub annotations: IndexMap<String, String>,
    /// What `render` writes.
    pub format: Option<RenderFormat>,
    /// How generated patterns are spelled.
    pub style: Option<StyleName>,
    /// Of the autoscaler, and so of the ConfigMap.
    pub namespace: Option<String>,
    /// Such as 1.33.
    #[cfg_attr(test, schemars(extend("type" = ["string", "number", "null"])))]
    pub autoscaler_version: Option<String>,
    /// Rules whose findings are silenced.
    #[serde(default)]
    pub allow: Vec<String>,
}

/// Where the project file for these paths is, if it is to be used: without paths, in the working directory or above
/// it in the repository; else in the only path.
pub fn find(paths: &[PathBuf], shelf: &dyn Shelf) -> Option<PathBuf> {
    let in_directory = |directory: &Path| Some(directory.join(FILE_NAME)).filter(|path| shelf.has(path));
    match paths {
        [] => {
            let here = read::absolute(Path::new("."));
            let top = here.ancestors().find(|above| above.join(".git").exists()).unwrap_or(&here);
            here.ancestors().take_while(|above| above.starts_with(top)).find_map(in_directory)
        }
        [only] => in_directory(&read::absolute(only)),
        _ => None,
    }
}

impl Project {
    /// Its paths come out as seen from the working directory.
    pub fn read(path: &Path, shelf: &dyn Shelf) -> Result<Self> {
        let unreadable = || read::unreadable(&read::relative(path), &"it is not a file that we may read");
        let read::File { source, damage } = shelf.read(path).ok_or_else(unreadable)?;
        damage.map_or(Ok(()), Err)?;
        // Our own reader comes first, for its limits and its messages.
        let documents: Vec<object::Document> = object::documents(&source).collect::<Result<_>>()?;
        let mut project: Self = serde_yaml::from_str(&source.text).map_err(|error| misfit(&source, &error))?;
        documents.iter().try_for_each(|document| check(document.root(), shelf))?;
        for Entry { files, pods, output, .. } in project.clusters.values_mut() {
            for path in files.iter_mut().chain(pods).chain(output) {
                *path = Path::new(".")
                    .join(read::relative(&source.resolve(&path.to_string_lossy())))
                    .components()
                    .collect();
            }
        }
        Ok(Self { path: path.to_owned(), ..project })
    }

    /// What to walk: all that is under its directory, and the hidden directories that entries name.
    pub fn roots(&self) -> Vec<PathBuf> {
        let is_hidden = |path: &&PathBuf| {
            path.is_dir()
                && path
                    .components()
                    .any(|step| matches!(step, Component::Normal(name) if name.to_string_lossy().starts_with('.')))
        };
        let hidden = self.clusters.values().flat_map(|entry| &entry.files).filter(is_hidden).cloned();
        hidden.chain([self.directory()]).collect()
    }

    pub fn directory(&self) -> PathBuf {
        Path::new(".").join(read::relative(self.path.parent().unwrap_or(&self.path)))
    }
}

fn misfit(source: &Arc<Source>, error: &serde_yaml::Error) -> Diagnostic {
    let (message, at) = (error.to_string(), error.location().map_or(0, |location| location.index()));
    let message = message.rsplit_once(" at line ").map_or(message.as_str(), |(message, _)| message);
    Diagnostic::error(format!("cannot read this project file: {message}"))
        .at(source.place(Span::at(source.text.floor_char_boundary(at))))
        .help("mend it, or leave it aside with --no-config")
}

/// What serde cannot tell, or cannot point at.
fn check(root: Field, shelf: &dyn Shelf) -> Result<()> {
    let refuse = |field: Field, cause: &str, help: &str| {
        Err(Diagnostic::error(format!("{} {cause}", quote(field.text().unwrap_or(field.name))))
            .at(field.place())
            .help(help))
    };
    if let Some((lost, winner)) = root.descendants().find_map(|field| field.overridden().first().copied()) {
        return Err(Diagnostic { severity: Severity::Error, ..object::repeated_key(lost, winner) });
    }
    if root.get("clusters").entries().next().is_none() {
        return refuse(root.get("clusters"), "has no entry", "`kops-priority init` prints some");
    }
    for entry in root.get("clusters").entries() {
        if entry.get("files").items().next().is_none() {
            return refuse(entry.get("files"), "has no path", "list the cluster's files and directories");
        }
        for field in entry.get("files").items().chain(entry.get("pods").items()).chain([entry.get("output")]) {
            let Some(text) = field.text() else { continue };
            if !matches!(source::normalised(Path::new(text)).components().next(), None | Some(Component::Normal(_))) {
                return refuse(
                    field,
                    "leads out of the project file's directory",
                    "give a path under it, or move the project file up",
                );
            }
            if field.name != "output" && !shelf.has(&root.source.resolve(text)) {
                return refuse(field, "does not exist", "paths start at the project file's directory");
            }
        }
        let valid =
            |field: Field, error: Option<&str>| error.map_or(Ok(()), |help| refuse(field, "is not valid here", help));
        valid(entry.get("namespace"), entry.get("namespace").text().and_then(|text| arguments::namespace(text).err()))?;
        valid(
            entry.get("autoscaler-version"),
            entry.get("autoscaler-version").text().and_then(|text| text.parse::<Version>().err()),
        )?;
        for pair in entry.get("labels").entries().chain(entry.get("annotations").entries()) {
            valid(pair, arguments::pair(&format!("{}=", pair.name)).err())?;
        }
        let rules: Vec<&str> = RULES.iter().map(|rule| rule.name).collect();
        entry.get("allow").items().try_for_each(|rule| rule.one_of(&rules).map(drop))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_schema_for_editors_is_that_of_these_types() {
        let schema = serde_json::to_string_pretty(&schemars::schema_for!(super::Project)).unwrap() + "\n";
        snapbox::assert_data_eq!(schema, snapbox::file!["../../../docs/project.schema.json": Text].raw());
    }
}
