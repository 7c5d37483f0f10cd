//! The clusters that the manifests name, each with its own.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::mem;
use std::path::PathBuf;
use std::sync::Arc;

use super::inputs::ClusterInputs;
use super::owners::Owners;
use crate::formats::contents::{Contents, UncheckedPart};
use crate::formats::file_filter;
use crate::formats::installs::patch::{self, PatchBody};
use crate::formats::manifests::hypershift::{self, Key};
use crate::formats::manifests::kops::{self, InstanceGroup};
use crate::formats::manifests::manifest::Manifest;
use crate::model::unchecked::{Scope, UncheckedFile};
use crate::text::diagnostic::{Diagnostic, DiagnosticKind, Severity};
use crate::text::prose;
use crate::text::source::{Source, Span};

/// One cluster's, and what has been found in them.
#[derive(Default)]
struct ManifestSet {
    name: Option<String>,
    manifests: Manifests,
    gaps: Vec<UncheckedFile>,
    notices: Vec<Diagnostic>,
}

#[derive(Default)]
enum Manifests {
    #[default]
    None,
    Kops(kops::Manifests),
    HyperShift(Key, hypershift::Manifests),
}

pub(super) struct Assignment {
    /// By name.
    pub shares: Vec<ClusterInputs>,
    pub owners: Owners,
    /// What there is no cluster to give to.
    pub gaps: Vec<UncheckedFile>,
    pub warnings: Vec<Diagnostic>,
}

/// Takes the manifests out of the files. `chosen` names the cluster of groups that name none, where there is no other.
pub(super) fn deal(files: &mut [Contents], chosen: Option<&str>) -> Assignment {
    mark_patches(files);
    let (mut piles, unlabelled) = by_manifests(files, chosen);
    let warnings = report_misspelled_labels(&mut piles);
    let mut nameless = deal_named_gaps(files, &mut piles);
    piles.sort_by_key(|pile| (pile.name.clone(), pile.full_name()));
    let documents: Vec<Vec<(Arc<Source>, usize)>> =
        piles.iter().map(ManifestSet::documents).collect();
    let sources = piles.iter().zip(&documents).map(|(pile, of_pile)| {
        let mut sources: Vec<&Source> = of_pile.iter().map(|(source, _)| source.as_ref()).collect();
        sources.dedup_by(|a, b| std::ptr::eq(*a, *b));
        (pile.name.as_deref().unwrap_or_default(), sources)
    });
    let owners = Owners::new(&sources.collect::<Vec<_>>());
    deal_notices(files, &documents, &mut piles);
    for group in unlabelled {
        let problem = no_label(&group);
        if let [only] = owners.of_file(&group.place.source)[..]
            && let ManifestSet {
                name: Some(name),
                manifests: Manifests::Kops(manifests),
                notices,
                ..
            } = &mut piles[only]
        {
            notices.push(assumed(problem, name));
            manifests.groups.push(group);
        } else {
            let or_flag = if piles.is_empty() {
                ", or name its cluster with --cluster"
            } else {
                ""
            };
            nameless.push(UncheckedFile::from_error(
                &group.place.source,
                problem.help(format!("add the label{or_flag}")),
                Scope::Manifests,
            ));
        }
    }
    nameless.retain(|gap| {
        let claims = owners.of_file(&gap.source);
        claims
            .iter()
            .for_each(|&index| piles[index].gaps.push(gap.clone()));
        claims.is_empty()
    });
    Assignment {
        shares: piles.into_iter().map(ManifestSet::into_share).collect(),
        owners,
        gaps: nameless,
        warnings,
    }
}

impl ManifestSet {
    fn kops(&self) -> Option<&kops::Manifests> {
        if let Manifests::Kops(manifests) = &self.manifests {
            Some(manifests)
        } else {
            None
        }
    }

    /// Whether this has a kops Cluster document, and `name` could be a typo for its name.
    fn is_kops_cluster_named_like(&self, name: &str) -> bool {
        let own_name = self.name.as_deref().unwrap_or_default();
        self.kops()
            .is_some_and(|manifests| !manifests.clusters.is_empty())
            && name.len().abs_diff(own_name.len()) <= 2
            && strsim::osa_distance(name, own_name) <= 2
    }

    fn full_name(&self) -> String {
        match &self.manifests {
            Manifests::HyperShift(
                Key {
                    name,
                    namespace: Some(namespace),
                },
                _,
            ) => format!("{namespace}/{name}"),
            _ => self.name.clone().unwrap_or_default(),
        }
    }

    /// The file of each manifest, and where in it the manifest starts.
    fn documents(&self) -> Vec<(Arc<Source>, usize)> {
        fn starts<T>(manifests: &[Manifest<T>]) -> impl Iterator<Item = (Arc<Source>, usize)> {
            manifests
                .iter()
                .map(|manifest| (Arc::clone(&manifest.place.source), manifest.start))
        }
        match &self.manifests {
            Manifests::Kops(manifests) => starts(&manifests.clusters)
                .chain(starts(&manifests.groups))
                .collect(),
            Manifests::HyperShift(_, manifests) => starts(&manifests.clusters)
                .chain(starts(&manifests.pools))
                .collect(),
            Manifests::None => self
                .gaps
                .iter()
                .map(|gap| (Arc::clone(&gap.source), 0))
                .collect(),
        }
    }

    fn into_share(self) -> ClusterInputs {
        let (full_name, mut files) = (
            self.full_name(),
            Vec::from_iter(self.documents().into_iter().map(|(file, _)| file)),
        );
        files.dedup_by(|a, b| Arc::ptr_eq(a, b));
        let Self {
            name,
            manifests,
            mut gaps,
            mut notices,
        } = self;
        let fleet = match manifests {
            Manifests::Kops(manifests) => Some(manifests.into_cluster_manifests(
                name.as_deref().unwrap_or_default(),
                &mut gaps,
                &mut notices,
            )),
            Manifests::HyperShift(key, manifests) => {
                Some(manifests.into_cluster_manifests(&key, &mut gaps, &mut notices))
            }
            Manifests::None => None,
        };
        ClusterInputs {
            name,
            full_name,
            fleet,
            manifest_files: files,
            gaps,
            notices,
            ..ClusterInputs::default()
        }
    }
}

/// A manifest that a kustomization applies as a patch is only a part of one.
fn mark_patches(files: &mut [Contents]) {
    let patches = files
        .iter()
        .flat_map(|file| &file.overlays)
        .flat_map(|overlay| &overlay.patches);
    let paths: HashSet<PathBuf> = patches
        .filter_map(|patch| {
            if let PatchBody::File(path) = &patch.body {
                Some(path.clone())
            } else {
                None
            }
        })
        .collect();
    for file in files
        .iter_mut()
        .filter(|file| file.source.is_discovered() && file.scope() == Some(Scope::Manifests))
    {
        if file.source.path().is_some_and(|path| paths.contains(path)) {
            let gap = patch::unchecked_manifest_patch(&file.source.place(Span::at(0)));
            *file = Contents {
                unchecked: vec![UncheckedPart {
                    file: gap,
                    cluster_names: file_filter::cluster_names_in_text(&file.source.text),
                }],
                ..Contents::empty(&file.source)
            };
        }
    }
}

/// A pile for each cluster that a manifest names, and the groups that name none.
fn by_manifests(
    files: &mut [Contents],
    chosen: Option<&str>,
) -> (Vec<ManifestSet>, Vec<Manifest<InstanceGroup>>) {
    let (mut of_kops, mut unlabelled) = (BTreeMap::<String, kops::Manifests>::new(), Vec::new());
    let mut hosted = hypershift::Manifests::default();
    for file in files {
        for cluster in file.kops.clusters.drain(..) {
            of_kops
                .entry(cluster.name.clone())
                .or_default()
                .clusters
                .push(cluster);
        }
        for mut group in mem::take(&mut file.kops.groups) {
            match group.body.cluster.take() {
                Some(name) => of_kops.entry(name).or_default().groups.push(group),
                None => unlabelled.push(group),
            }
        }
        hosted.clusters.append(&mut file.hypershift.clusters);
        hosted.pools.append(&mut file.hypershift.pools);
    }
    let pile = |name: &str, manifests| ManifestSet {
        name: Some(name.to_owned()),
        manifests,
        ..ManifestSet::default()
    };
    if let Some(name) = chosen
        && of_kops.is_empty()
        && !unlabelled.is_empty()
    {
        let notices = unlabelled
            .iter()
            .map(|group| assumed(no_label(group), name))
            .collect();
        let manifests = Manifests::Kops(kops::Manifests {
            clusters: Vec::new(),
            groups: unlabelled,
        });
        return (
            vec![ManifestSet {
                notices,
                ..pile(name, manifests)
            }],
            Vec::new(),
        );
    }
    let of_kops = of_kops
        .into_iter()
        .map(|(name, manifests)| pile(&name, Manifests::Kops(manifests)));
    let hosted = by_hosted_cluster(hosted)
        .into_iter()
        .map(|(key, manifests)| pile(&key.name.clone(), Manifests::HyperShift(key, manifests)));
    (of_kops.chain(hosted).collect(), unlabelled)
}

/// A manifest without a namespace gets the one that the others of its cluster agree on.
fn by_hosted_cluster(all: hypershift::Manifests) -> BTreeMap<Key, hypershift::Manifests> {
    let keys = all
        .clusters
        .iter()
        .map(|cluster| &cluster.body.key)
        .chain(all.pools.iter().map(|pool| &pool.body.cluster));
    let known: BTreeSet<Key> = keys
        .filter(|key| key.namespace.is_some())
        .cloned()
        .collect();
    let settled = |key: &Key| {
        let mut namesakes = known
            .range(key..)
            .take_while(|other| other.name == key.name);
        namesakes
            .next()
            .filter(|_| namesakes.next().is_none())
            .unwrap_or(key)
            .clone()
    };
    let mut clusters: BTreeMap<Key, hypershift::Manifests> = BTreeMap::new();
    for cluster in all.clusters {
        clusters
            .entry(settled(&cluster.body.key))
            .or_default()
            .clusters
            .push(cluster);
    }
    for pool in all.pools {
        clusters
            .entry(settled(&pool.body.cluster))
            .or_default()
            .pools
            .push(pool);
    }
    clusters
}

/// Gives each gap in manifests to the clusters that it names, which may be known from it alone. Returns the rest.
fn deal_named_gaps(files: &mut [Contents], piles: &mut Vec<ManifestSet>) -> Vec<UncheckedFile> {
    let (mut by_name, mut nameless) = (BTreeMap::<String, Vec<UncheckedFile>>::new(), Vec::new());
    for UncheckedPart {
        file: gap,
        cluster_names: names,
    } in files.iter_mut().flat_map(|file| {
        file.unchecked
            .extract_if(.., |part| part.file.scope == Scope::Manifests)
    }) {
        if names.is_empty() {
            nameless.push(gap.clone());
        }
        names
            .into_iter()
            .for_each(|name| by_name.entry(name).or_default().push(gap.clone()));
    }
    let known: HashSet<Option<String>> = piles.iter().map(|pile| pile.name.clone()).collect();
    let new_names = by_name
        .keys()
        .cloned()
        .map(Some)
        .filter(|name| !known.contains(name));
    piles.extend(new_names.map(|name| ManifestSet {
        name,
        ..ManifestSet::default()
    }));
    for pile in piles {
        pile.gaps.extend(
            pile.name
                .iter()
                .filter_map(|name| by_name.get(name))
                .flatten()
                .cloned(),
        );
    }
    nameless
}

/// Gives each notice to the cluster of the manifest that it is in, if it is in one.
fn deal_notices(
    files: &mut [Contents],
    documents: &[Vec<(Arc<Source>, usize)>],
    piles: &mut [ManifestSet],
) {
    let starts = documents.iter().enumerate().flat_map(|(index, of_pile)| {
        of_pile
            .iter()
            .map(move |(source, start)| ((Arc::as_ptr(source), *start), index))
    });
    let starts: BTreeMap<(*const Source, usize), usize> = starts.collect();
    for file in files {
        let source = Arc::as_ptr(&file.source);
        file.notices.retain(|notice| {
            let at = notice.place.as_ref().map_or(0, |place| place.span.start());
            let owner = starts.range((source, 0)..=(source, at)).next_back();
            owner
                .map(|(_, &index)| piles[index].notices.push(notice.clone()))
                .is_none()
        });
    }
}

fn assumed(problem: Diagnostic, name: &str) -> Diagnostic {
    problem
        .cap_severity(Severity::Warning)
        .with_kind(DiagnosticKind::Assumption)
        .help(format!("add the label; we took it to be `{name}`"))
}

fn no_label(group: &Manifest<InstanceGroup>) -> Diagnostic {
    let message = format!(
        "group {} has no `{}` label, so kops will refuse it",
        prose::quote(&group.name),
        kops::CLUSTER_LABEL
    );
    Diagnostic::error(message).at(group.place.clone())
}

/// A typo in a group's label makes a cluster of its own out of that group, and the real cluster loses its priority.
/// That is reported on the real cluster. If it has a group of the same name, only a warning is returned.
fn report_misspelled_labels(piles: &mut [ManifestSet]) -> Vec<Diagnostic> {
    // Each candidate is compared with every cluster, and real typos are few.
    const MAX_CANDIDATES: usize = 20;
    let without_cluster = (0..piles.len())
        .filter(|&index| {
            piles[index]
                .kops()
                .is_some_and(|manifests| manifests.clusters.is_empty())
        })
        .take(MAX_CANDIDATES);
    let mut warnings = Vec::new();
    for stray in without_cluster.collect::<Vec<usize>>() {
        let name = piles[stray].full_name();
        let Some(meant) = piles
            .iter()
            .position(|pile| pile.is_kops_cluster_named_like(&name))
        else {
            continue;
        };
        let (Some(strays), Some(real)) = (piles[stray].kops(), piles[meant].kops()) else {
            continue;
        };
        let group = &strays.groups[0];
        let warning = Diagnostic::warning(format!(
            "this group's label names {}, which has no Cluster document",
            prose::quote(&name)
        ))
        .at(group.place.clone())
        .with_subject(&name)
        .help(format!("did you mean `{}`?", piles[meant].full_name()));
        if real.groups.iter().any(|other| other.name == group.name) {
            warnings.push(warning);
        } else {
            piles[meant]
                .notices
                .push(warning.with_kind(DiagnosticKind::LostPriority));
        }
    }
    warnings
}
