//! Infers a plan from the files that a walk has found.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::decisions::{Decision, Outcome};
use super::files::Files;
use super::owners::Owners;
use super::plan::Plan;
use super::{assignment, gather, manifests, missing_groups};
use crate::formats::contents::Contents;
use crate::io::walk::{FileSystem, FoundFiles};
use crate::text::diagnostic::DiagnosticKind;
use crate::text::source::Source;

impl Plan {
    /// Infers which files belong to which cluster. Groups without a cluster label belong to
    /// `default_cluster` if no manifest names another.
    pub fn infer(
        found: FoundFiles,
        file_system: &dyn FileSystem,
        default_cluster: Option<&str>,
    ) -> Self {
        let parsed: Vec<PathBuf> = found
            .files
            .iter()
            .filter_map(|file| file.source.path().map(Path::to_owned))
            .collect();
        let (mut contents, link_warnings) = missing_groups::read_all(found.files, file_system);
        let (mut plan, owners) =
            manifests::plan_clusters(&mut contents, default_cluster, file_system);
        plan.warnings.extend(found.warnings);
        plan.warnings.extend(link_warnings);

        let files = Files::new(remaining_files(contents), &found.directories, file_system);
        let has_several_clusters = plan.clusters.len() > 1;
        let is_of_one_cluster =
            |source: &Source| has_several_clusters && owners.of(&[source], None).is_certain();
        let gathered = gather::gather(&files, &is_of_one_cluster);
        plan.consumed = gathered.consumed;

        plan.assign_notices(&files.given, &owners);
        assignment::assign(gathered.resources, &owners, &mut plan);
        plan.mark_shared_payloads();
        plan.explain_other_files(parsed, found.unrelated);
        plan
    }

    /// Gives each file's notices to the file's cluster, if it has exactly one.
    fn assign_notices(&mut self, files: &BTreeMap<PathBuf, Rc<Contents>>, owners: &Owners) {
        for (path, file) in files {
            for notice in &file.notices {
                // A file that a kustomization or a release reads does not have to stand alone.
                if notice.kind == DiagnosticKind::NothingRead && self.consumed.contains(path) {
                    continue;
                }
                let cluster = match owners.of_file(&file.source)[..] {
                    [only] => &mut self.clusters[only],
                    _ => &mut self.unassigned,
                };
                cluster.notices.push(notice.clone());
            }
        }
    }

    /// Records a decision for each file that has none yet.
    fn explain_other_files(&mut self, parsed: Vec<PathBuf>, unrelated: Vec<PathBuf>) {
        let decisions = self.decisions.iter();
        let mut explained: HashSet<PathBuf> = decisions.map(|made| made.file.clone()).collect();
        let consumed = self
            .consumed
            .iter()
            .map(|file| (file.clone(), Outcome::Consumed));
        let parsed = parsed
            .into_iter()
            .map(|file| (file, Outcome::NothingRelevant));
        for (file, outcome) in consumed.chain(parsed) {
            if explained.insert(file.clone()) {
                self.decisions.push(Decision { file, outcome });
            }
        }
        self.decisions
            .extend(unrelated.into_iter().map(Decision::unrelated));
    }
}

/// Returns, by path, the files that still hold something once their manifests are taken out.
fn remaining_files(contents: Vec<Contents>) -> BTreeMap<PathBuf, Rc<Contents>> {
    let mut files = BTreeMap::new();
    for file in contents {
        let is_empty = file.scope().is_none()
            && file.items.is_empty()
            && file.overlays.is_empty()
            && file.notices.is_empty();
        if !is_empty && let Some(path) = file.source.path() {
            files.insert(path.to_owned(), Rc::new(file));
        }
    }
    files
}
