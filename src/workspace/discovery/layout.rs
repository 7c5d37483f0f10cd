//! Every guess about paths ends here: which files are whose, and which autoscaler reads which ConfigMap.

use std::collections::HashSet;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use super::files::Files;
use super::inputs::ClusterInputs;
use super::manifests::{self, Assignment};
use super::missing_groups;
use super::owners::{Claims, Owners};
use super::parts::Resource;
use crate::io::walk::{FileSystem, FoundFiles};
use crate::text::diagnostic::{Diagnostic, DiagnosticKind};
use crate::text::heuristics;
use crate::text::source::Source;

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
        let parts = super::gather::gather(&files, &is_of_one_cluster);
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
                .filter(|notice| !is_layer || notice.kind != DiagnosticKind::NothingRead)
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
                .filter(|name| heuristics::find_placeholder(name).is_none())
                .map(|name| owners.tagged(name));
            let anchors: Vec<&Source> = part.anchors.iter().map(Arc::as_ref).collect();
            let is_found = part
                .paths
                .iter()
                .chain(&part.anchors)
                .all(|source| source.is_discovered());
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
                        .and_then(|configmap| configmap.payload_text()),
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
