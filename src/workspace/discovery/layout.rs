//! Every guess about paths ends here: which files are whose, and which autoscaler reads which ConfigMap.

use std::collections::HashSet;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use super::files::Files;
use super::manifests::Assignment;
use super::owners::{Claims, Owners};
use super::parts::Resource;
use super::{manifests, missing_groups, parts};
use crate::io::walk::{FileSystem, FoundFiles};
use crate::model::autoscaler::DEFAULT_NAMESPACE;
use crate::model::manifests::ClusterManifests;
use crate::model::unchecked::UncheckedFile;
use crate::text::diagnostic::{Diagnostic, Kind, Result};
use crate::text::source::Source;
use crate::text::{prose, words};

pub struct Layout {
    /// By name.
    pub clusters: Vec<ClusterInputs>,
    /// What no cluster takes.
    pub unclaimed: ClusterInputs,
    /// What names a cluster of which there are no manifests.
    pub foreign: ClusterInputs,
    /// The files that others point to.
    pub used: HashSet<PathBuf>,
    pub warnings: Vec<Diagnostic>,
}

/// One cluster's part of the input.
#[derive(Default)]
pub struct ClusterInputs {
    pub name: Option<String>,
    /// `--cluster` takes this too, for hosted clusters that share a name.
    pub full_name: String,
    pub fleet: Option<Result<ClusterManifests>>,
    pub manifest_files: Vec<Arc<Source>>,
    /// One that several clusters get is counted for each.
    pub parts: Vec<Rc<Resource>>,
    pub gaps: Vec<UncheckedFile>,
    pub notices: Vec<Diagnostic>,
}

impl Layout {
    /// `chosen` names the cluster of groups that name none, where the input has no other.
    pub fn infer(walked: FoundFiles, file_system: &dyn FileSystem, chosen: Option<&str>) -> Self {
        let (mut contents, link_warnings) = missing_groups::read_all(walked.files, file_system);
        let Assignment {
            shares,
            owners,
            gaps,
            mut warnings,
        } = manifests::deal(&mut contents, chosen);
        warnings.extend(walked.warnings);
        warnings.extend(link_warnings);
        contents.retain(|file| {
            file.scope().is_some()
                || file.items.len() + file.overlays.len() + file.notices.len() > 0
        });
        let given = contents
            .into_iter()
            .filter_map(|file| Some((file.source.path()?.to_owned(), Rc::new(file))))
            .collect();
        let (read, listings, used) = Default::default();
        let files = Files {
            given,
            directories: &walked.directories,
            file_system,
            read,
            listings,
            used,
        };
        let is_of_one_cluster = |source: &Source| {
            let claims = owners.of(&[source], None);
            shares.len() > 1 && claims.clusters.len() == 1 && claims.guessed_among.is_empty()
        };
        let parts = parts::gather(&files, &is_of_one_cluster);
        let unclaimed = ClusterInputs {
            gaps,
            ..ClusterInputs::default()
        };
        let mut layout = Self {
            clusters: shares,
            unclaimed,
            foreign: ClusterInputs::default(),
            used: files.used.take(),
            warnings,
        };
        for (path, file) in &files.given {
            let is_layer = layout.used.contains(path);
            for notice in file
                .notices
                .iter()
                .filter(|notice| !is_layer || notice.kind != Kind::NothingRead)
            {
                let share = if let [only] = owners.of_file(&file.source)[..] {
                    &mut layout.clusters[only]
                } else {
                    &mut layout.unclaimed
                };
                share.notices.push(notice.clone());
            }
        }
        layout.deal(parts, &owners);
        layout
    }

    /// First what is one cluster's, and then what several have an equal claim to, to each that lacks its own.
    fn deal(&mut self, parts: Vec<Resource>, owners: &Owners) {
        let (mut shared, mut guesses) = (Vec::new(), Vec::new());
        for part in parts.into_iter().map(Rc::new) {
            let tagged = part
                .cluster_name
                .as_ref()
                .filter(|name| words::placeholder(name).is_none())
                .map(|name| owners.tagged(name));
            let anchors: Vec<&Source> = part.anchors.iter().map(Arc::as_ref).collect();
            let is_found = part
                .paths
                .iter()
                .chain(&part.anchors)
                .all(|source| source.is_found());
            let claims = match tagged {
                Some(clusters) if !clusters.is_empty() => Claims {
                    clusters,
                    ..Claims::default()
                },
                Some(_) if is_found && !self.clusters.is_empty() => {
                    self.foreign.parts.push(part);
                    continue;
                }
                _ => owners.of(
                    &anchors,
                    part.configmap
                        .as_ref()
                        .and_then(|configmap| configmap.text()),
                ),
            };
            match claims.clusters[..] {
                [only] => self.clusters[only].parts.push(Rc::clone(&part)),
                _ => shared.push((Rc::clone(&part), claims.clusters.clone())),
            }
            if !claims.guessed_among.is_empty() {
                guesses.push((part, claims));
            }
        }
        let needs: Vec<[bool; 2]> = self
            .clusters
            .iter()
            .map(|share| [share.needs_autoscaler(), share.needs_configmap()])
            .collect();
        for (
            part,
            Claims {
                clusters,
                guessed_among,
            },
        ) in guesses
        {
            for index in guessed_among
                .into_iter()
                .filter(|index| clusters.contains(index) || needs[*index][0])
            {
                self.clusters[index].note_guess(&part, clusters.contains(&index));
            }
        }
        for (part, mut clusters) in shared {
            clusters.retain(|&index| match (&part.autoscaler, &part.configmap) {
                (Some(_), _) => needs[index][0],
                (None, Some(_)) => needs[index][1],
                (None, None) => true,
            });
            clusters
                .iter()
                .for_each(|&index| self.clusters[index].parts.push(Rc::clone(&part)));
            if clusters.is_empty() {
                self.unclaimed.parts.push(part);
            }
        }
    }
}

impl ClusterInputs {
    fn fleet(&self) -> Option<&ClusterManifests> {
        self.fleet.as_ref()?.as_ref().ok()
    }

    fn needs_autoscaler(&self) -> bool {
        let runs_addon = self
            .fleet()
            .and_then(|fleet| fleet.autoscaler.runs.as_ref())
            .is_some_and(|runs| runs.value);
        !runs_addon && self.parts.iter().all(|part| part.autoscaler.is_none())
    }

    fn needs_configmap(&self) -> bool {
        let has_own = self
            .fleet()
            .is_some_and(|fleet| fleet.sets_priorities() || fleet.kops_writes().is_some());
        !has_own && self.parts.iter().all(|part| part.configmap.is_none())
    }

    /// For a part that a word in its path gave to this cluster, or kept from it.
    fn note_guess(&mut self, part: &Resource, is_given: bool) {
        let (file, name) = (&part.anchors[0].name, prose::quote(&self.full_name));
        let help = "say whose it is in .kops-priority.yaml, which `kops-priority init` starts";
        if is_given {
            let warning = Diagnostic::warning(format!(
                "we take {file} to be for {name}, by a part of a name in its path"
            ));
            self.notices.push(warning.of_kind(Kind::Assumed).help(help));
        }
        let namespace = part
            .autoscaler
            .as_ref()
            .and_then(|settings| settings.value.namespace.as_ref());
        if let Some(namespace) = namespace.filter(|namespace| namespace.value != DEFAULT_NAMESPACE)
        {
            let error = Diagnostic::error(format!(
                "cannot tell the namespace: only a part of a name tells whether {file} is for {name}"
            ));
            self.notices.push(
                error
                    .of_kind(Kind::GuessedNamespace)
                    .at(namespace.place.clone())
                    .help(format!("pass --namespace, or {help}")),
            );
        }
    }

    /// Is there anything to judge, or to say? Settings alone are of no interest beside other clusters.
    pub fn is_empty(&self) -> bool {
        self.parts
            .iter()
            .all(|part| part.configmap.is_none() && part.gap.is_none())
            && self.gaps.len() + self.notices.len() == 0
    }
}
