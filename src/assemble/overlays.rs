//! What the kustomizations above a file do to its ConfigMap's name and namespace, and to its autoscaler.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::formats::contents::Contents;
use crate::formats::kustomize::{self, Edits};
use crate::model::autoscaler::Layer;
use crate::model::configmap::Form;
use crate::model::version::Version;
use crate::text::diagnostic::Diagnostic;
use crate::text::limits;
use crate::text::source::Located;

/// What a field ends up as in each build, where `None` is as written. Two that differ are enough to know.
type Outcomes = Vec<Option<Located<String>>>;
type Getter = fn(&Edits) -> &Option<Located<String>>;

#[derive(Default)]
pub(super) struct Overlays {
    /// For each file or directory, the directories of the kustomizations that list it.
    parents: HashMap<PathBuf, Vec<PathBuf>>,
    edits: HashMap<PathBuf, Edits>,
}

impl Overlays {
    pub fn of(files: &[Contents]) -> Self {
        let mut all = Self::default();
        for file in files {
            for kustomization in &file.kustomizations {
                let directory = file.source.resolve("");
                for resource in &kustomization.resources {
                    all.parents.entry(resource.clone()).or_default().push(directory.clone());
                }
                all.edits.insert(directory, kustomization.edits.clone());
            }
        }
        all
    }

    pub fn apply(&self, file: &mut Contents) {
        let Some(path) = file.source.path().filter(|_| !file.configmaps.is_empty() || !file.deployments.is_empty())
        else {
            return;
        };
        // A generator has had the edits of its own kustomization, which others list by its directory.
        let listed_as = path.parent().filter(|_| kustomize::is_named_like_one(path)).unwrap_or(path);
        let outcomes = |get: Getter| self.outcomes(listed_as, get, 0, &mut HashMap::new());
        for configmap in &mut file.configmaps {
            let Form::Object(metadata) = &mut configmap.form else { continue };
            if let Some(Located { value, place }) = outcomes(|own| &own.prefix).into_iter().flatten().next() {
                metadata.name = Located { value: value + &metadata.name.value, place };
            } else if let Some(Located { value, place }) = outcomes(|own| &own.suffix).into_iter().flatten().next() {
                metadata.name = Located { value: metadata.name.value.clone() + &value, place };
            }
            match &distinct(outcomes(|own| &own.namespace).into_iter().map(|own| own.or(metadata.namespace.clone())))[..]
            {
                [only] => metadata.namespace.clone_from(only),
                _ => file.misread.push(
                    Diagnostic::warning(
                        "overlays put this ConfigMap into different namespaces, so it is judged as it is written",
                    )
                    .at(configmap.place.clone())
                    .help(format!("for each overlay, {}", kustomize::HELP)),
                ),
            }
        }
        for deployment in &mut file.deployments {
            if let Some(none) = outcomes(|own| &own.replicas).into_iter().flatten().find(|count| count.value == "0") {
                deployment.autoscaler.runs = Some(Layer::Deployment.at(none.place, false));
            }
            let tags = outcomes(|own| &own.tag);
            if let Some(tag) = tags.iter().flatten().next() {
                let version = if tags.len() == 1 { Version::of_tag(&tag.value) } else { Version::Unknown };
                deployment.autoscaler.version = Some(Layer::Deployment.at(tag.place.clone(), version));
            }
        }
    }

    /// The outermost kustomization that sets a field wins. `known` also ends a loop.
    fn outcomes<'a>(
        &'a self,
        path: &'a Path,
        get: Getter,
        depth: usize,
        known: &mut HashMap<&'a Path, Outcomes>,
    ) -> Outcomes {
        let Some(parents) = self.parents.get(path).filter(|_| depth < limits::DIRECTORY_DEPTH) else {
            return vec![None];
        };
        if let Some(outcomes) = known.get(path) {
            return outcomes.clone();
        }
        known.insert(path, vec![None]);
        let all = distinct(parents.iter().flat_map(|parent| {
            let outer = self.outcomes(parent, get, depth + 1, known);
            outer.into_iter().map(|outcome| outcome.or_else(|| get(&self.edits[parent]).clone()))
        }));
        known.insert(path, all.clone());
        all
    }
}

/// The first, and the first that differs from it.
fn distinct(mut outcomes: impl Iterator<Item = Option<Located<String>>>) -> Outcomes {
    let Some(first) = outcomes.next() else { return Vec::new() };
    let other = outcomes.find(|other| other.as_ref().map(|own| &own.value) != first.as_ref().map(|own| &own.value));
    [first].into_iter().chain(other).collect()
}
