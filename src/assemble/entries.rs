//! The layouts that the entries of a project file state. One walk serves them all.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::layout::{Layout, Share};
use crate::io::read::{self, File};
use crate::io::walk::{Shelf, Walked};
use crate::model::gap::Gap;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::prose;
use crate::text::source::{Provenance, Source, Span};

const HELP: &str = "add it to an entry's `files`";

pub struct Entries<'a> {
    found: BTreeMap<PathBuf, File>,
    shelf: &'a dyn Shelf,
    /// The files that some entry has taken.
    covered: HashSet<PathBuf>,
    /// The clusters in the entries' files that are not the entry's own, and those that are.
    passed_over: BTreeMap<String, Share>,
    taken: HashSet<String>,
    warnings: Vec<Diagnostic>,
}

impl<'a> Entries<'a> {
    pub fn new(walked: Walked, shelf: &'a dyn Shelf) -> Self {
        let found = walked.files.into_iter().filter_map(|file| Some((file.source.path()?.to_owned(), file))).collect();
        let (covered, passed_over, taken) = Default::default();
        Self { found, shelf, covered, passed_over, taken, warnings: walked.warnings }
    }

    fn under(&self, path: &Path) -> impl Iterator<Item = (&PathBuf, &File)> {
        self.found.range(path.to_owned()..).take_while(move |(found, _)| found.starts_with(path))
    }

    /// The layout of one entry, which has one cluster by its name.
    pub fn layout(&mut self, name: &str, files: &[PathBuf], pods: &[PathBuf], output: Option<&Path>) -> Result<Layout> {
        let (mut listed, mut directories) = (BTreeMap::new(), Vec::new());
        // What `render` wrote is judged too, but it must not keep `render` from mending it.
        listed.extend(output.map(read::absolute).and_then(|path| Some((path.clone(), self.shelf.read(&path)?))));
        for (position, path) in files.iter().map(|path| read::absolute(path)).enumerate() {
            if let Some(File { source, damage }) = self.found.get(&path).cloned().or_else(|| self.shelf.read(&path)) {
                let source =
                    Source::new(&source.name, &source.text, Provenance::Named { path: path.clone(), position });
                listed.insert(path, File { source, damage });
            } else {
                for (path, file) in self.under(&path) {
                    listed.entry(path.clone()).or_insert_with(|| file.clone());
                }
                directories.push(path);
            }
        }
        let workloads: Vec<PathBuf> = pods
            .iter()
            .flat_map(|path| Vec::from_iter(self.under(&read::absolute(path)).map(|(path, _)| path.clone())))
            .collect();
        self.covered.extend(listed.keys().cloned().chain(workloads));
        let walked = Walked { files: listed.into_values().collect(), directories, ..Walked::default() };
        let mut layout = Layout::infer(walked, self.shelf, Some(name));
        self.covered.extend(layout.used.drain());
        let is_only = layout.clusters.len() == 1;
        let others = layout
            .clusters
            .extract_if(.., |share| !is_only && share.name.as_deref() != Some(name) && share.full_name != name);
        let others: Vec<Share> = others.collect();
        if layout.clusters.is_empty() && !others.is_empty() {
            let names = prose::list(others.iter().map(|share| prose::quote(&share.full_name)), 10);
            let error = Diagnostic::error(format!(
                "the files of the entry {} hold several clusters: {names}",
                prose::quote(name)
            ));
            return Err(error.help("name the entry like one of them, or list only that one's files"));
        }
        self.passed_over.extend(others.into_iter().map(|share| (share.full_name.clone(), share)));
        for share in &mut layout.clusters {
            self.taken.insert(share.full_name.clone());
            share.name = Some(name.to_owned());
        }
        Ok(layout)
    }

    /// A layout with nothing but a gap for each file and each cluster that no entry has taken.
    pub fn unlisted(self) -> Layout {
        let files = self.found.into_iter().filter(|(path, _)| !self.covered.contains(path)).map(|(_, file)| file);
        let rest = Layout::infer(Walked { files: files.collect(), ..Walked::default() }, self.shelf, None);
        let mut sources = BTreeMap::new();
        let left = self.passed_over.values().filter(|share| !self.taken.contains(&share.full_name));
        for share in rest.clusters.iter().chain([&rest.unclaimed, &rest.foreign]).chain(left) {
            let of_gaps =
                share.gaps.iter().chain(share.parts.iter().filter_map(|part| part.gap.as_ref())).map(|gap| &gap.source);
            let of_parts = share.parts.iter().filter_map(|part| part.paths.last());
            for source in
                share.manifest_files.iter().chain(of_gaps).chain(of_parts).filter(|source| {
                    source.path().is_none_or(|path| !self.covered.contains(path)) || share.fleet.is_some()
                })
            {
                sources.insert(source.name.clone(), source);
            }
        }
        let gap = |source: &_| {
            Gap::unjudged(
                &Source::place(source, Span::at(0)),
                "no entry of the project file takes what this file holds",
                HELP,
            )
        };
        let unclaimed = Share { gaps: sources.into_values().map(gap).collect(), ..Share::default() };
        Layout {
            clusters: Vec::new(),
            unclaimed,
            foreign: Share::default(),
            used: HashSet::new(),
            warnings: self.warnings,
        }
    }
}
