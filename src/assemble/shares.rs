//! Deals the contents of all files out to the clusters.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::mem;
use std::path::Path;
use std::sync::Arc;

use super::installations::Configuration;
use super::owners::Owners;
use crate::formats::contents::Contents;
use crate::formats::hypershift::Key;
use crate::formats::kops::InstanceGroup;
use crate::formats::manifest::Manifest;
use crate::formats::{hypershift, kops};
use crate::model::gap::{Gap, Topic};
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::source::{Place, Source};
use crate::text::{prose, words};

/// One cluster's part of the input.
#[derive(Default)]
pub(super) struct Share {
    pub name: Option<String>,
    pub manifests: Manifests,
    pub configuration: Configuration,
    pub gaps: Vec<Gap>,
    pub misread: Vec<Diagnostic>,
    pub caveats: Vec<Diagnostic>,
}

#[derive(Default)]
pub(super) enum Manifests {
    #[default]
    None,
    Kops(kops::Manifests),
    HyperShift(Key, hypershift::Manifests),
}

pub(super) struct Shares {
    /// By name.
    pub named: Vec<Share>,
    pub strays: Strays,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Default)]
pub(super) struct Strays {
    /// What several clusters have an equal claim to.
    pub unclaimed: Share,
    /// Settings that name a cluster of which there are no manifests.
    pub foreign: Share,
}

impl Share {
    /// `--cluster` takes this too, for hosted clusters that share a name.
    pub fn full_name(&self) -> String {
        match &self.manifests {
            Manifests::HyperShift(Key { name, namespace: Some(namespace) }, _) => format!("{namespace}/{name}"),
            _ => self.name.clone().unwrap_or_default(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.configuration.is_empty() && self.gaps.is_empty() && self.misread.is_empty()
    }

    pub fn absorb(&mut self, strays: Self) {
        self.configuration.absorb(strays.configuration);
        self.gaps.extend(strays.gaps);
        self.misread.extend(strays.misread);
    }

    /// The file of each manifest, and where in it the manifest starts.
    fn documents(&self) -> Vec<(&Arc<Source>, usize)> {
        fn starts<T>(manifests: &[Manifest<T>]) -> impl Iterator<Item = (&Arc<Source>, usize)> {
            manifests.iter().map(|manifest| (&manifest.place.source, manifest.start))
        }
        match &self.manifests {
            Manifests::Kops(own) => starts(&own.clusters).chain(starts(&own.groups)).collect(),
            Manifests::HyperShift(_, own) => starts(&own.clusters).chain(starts(&own.pools)).collect(),
            Manifests::None => self.gaps.iter().map(|gap| (&gap.source, 0)).collect(),
        }
    }
}

/// `chosen` names the cluster of groups that name none, where the input has no other.
pub(super) fn deal(mut files: Vec<Contents>, chosen: Option<&str>) -> Shares {
    let (mut named, unlabelled) = by_manifests(&mut files, chosen);
    let warnings = misspelt_labels(&named);
    let nameless_gaps = deal_named_gaps(&mut files, &mut named);
    named.sort_by_key(|share| (share.name.clone(), share.full_name()));

    let documents: Vec<_> = named.iter().map(Share::documents).collect();
    let sources = named.iter().zip(&documents).map(|(share, own)| {
        let mut sources: Vec<&Source> = own.iter().map(|(source, _)| source.as_ref()).collect();
        sources.dedup_by(|a, b| std::ptr::eq(*a, *b));
        (share.name.as_deref().unwrap_or_default(), sources)
    });
    let owners = Owners::new(&sources.collect::<Vec<_>>());
    let misread_owners = owners_of_misread(&files, &documents, &owners);

    let mut shares = Shares { named, strays: Strays::default(), warnings };
    for (diagnostic, claims) in files.iter_mut().flat_map(|file| file.misread.drain(..)).zip(misread_owners) {
        shares.sole(&claims).misread.push(diagnostic);
    }
    for gap in nameless_gaps {
        shares.give_to_each(&owners.of(&gap.source, None), |share| share.gaps.push(gap.clone()));
    }
    for group in unlabelled {
        shares.adopt(group, &owners);
    }
    shares.deal_configuration(files, &owners);
    shares
}

/// A share for each cluster that a manifest names, and the groups that name none.
fn by_manifests(files: &mut [Contents], chosen: Option<&str>) -> (Vec<Share>, Vec<Manifest<InstanceGroup>>) {
    let (mut of_kops, mut unlabelled) = (BTreeMap::<String, kops::Manifests>::new(), Vec::new());
    let mut hosted = hypershift::Manifests::default();
    for file in files {
        for cluster in file.kops.clusters.drain(..) {
            of_kops.entry(cluster.name.clone()).or_default().clusters.push(cluster);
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
    let share = |name: &str, manifests| Share { name: Some(name.to_owned()), manifests, ..Share::default() };
    if let Some(name) = chosen.filter(|_| of_kops.is_empty() && !unlabelled.is_empty()) {
        let caveats = unlabelled
            .iter()
            .map(|group| {
                no_label(group).at_most(Severity::Warning).help(format!("add the label; we took it to be `{name}`"))
            })
            .collect();
        return (
            vec![Share {
                caveats,
                ..share(name, Manifests::Kops(kops::Manifests { clusters: Vec::new(), groups: unlabelled }))
            }],
            Vec::new(),
        );
    }
    let of_kops = of_kops.into_iter().map(|(name, own)| share(&name, Manifests::Kops(own)));
    let hosted = by_hosted_cluster(hosted)
        .into_iter()
        .map(|(key, own)| share(&key.name.clone(), Manifests::HyperShift(key, own)));
    (of_kops.chain(hosted).collect(), unlabelled)
}

/// A manifest without a namespace gets the one that the others of its cluster agree on.
fn by_hosted_cluster(all: hypershift::Manifests) -> BTreeMap<Key, hypershift::Manifests> {
    let keys =
        all.clusters.iter().map(|cluster| &cluster.body.key).chain(all.pools.iter().map(|pool| &pool.body.cluster));
    let known: BTreeSet<Key> = keys.filter(|key| key.namespace.is_some()).cloned().collect();
    let settled = |key: &Key| {
        let mut namesakes = known.range(key..).take_while(|other| other.name == key.name);
        namesakes.next().filter(|_| namesakes.next().is_none()).unwrap_or(key).clone()
    };
    let mut clusters: BTreeMap<Key, hypershift::Manifests> = BTreeMap::new();
    for cluster in all.clusters {
        clusters.entry(settled(&cluster.body.key)).or_default().clusters.push(cluster);
    }
    for pool in all.pools {
        clusters.entry(settled(&pool.body.cluster)).or_default().pools.push(pool);
    }
    clusters
}

/// Gives each gap to the clusters that it names, which may be known from it alone. Returns the rest.
fn deal_named_gaps(files: &mut [Contents], shares: &mut Vec<Share>) -> Vec<Gap> {
    let (mut by_name, mut nameless) = (BTreeMap::<String, Vec<Gap>>::new(), Vec::new());
    for (gap, names) in files.iter_mut().flat_map(|file| file.gaps.drain(..)) {
        if names.is_empty() || gap.topic == Topic::Configuration {
            nameless.push(gap);
        } else {
            names.into_iter().for_each(|name| by_name.entry(name).or_default().push(gap.clone()));
        }
    }
    let known: HashSet<Option<String>> = shares.iter().map(|share| share.name.clone()).collect();
    let new_names = by_name.keys().cloned().map(Some).filter(|name| !known.contains(name));
    shares.extend(new_names.map(|name| Share { name, ..Share::default() }));
    for share in shares {
        share.gaps.extend(share.name.iter().filter_map(|name| by_name.get(name)).flatten().cloned());
    }
    nameless
}

/// For each finding on the input, in order: the cluster of the manifest that it is in, or else its file's.
fn owners_of_misread(files: &[Contents], documents: &[Vec<(&Arc<Source>, usize)>], owners: &Owners) -> Vec<Vec<usize>> {
    let starts = documents
        .iter()
        .enumerate()
        .flat_map(|(index, own)| own.iter().map(move |&(source, start)| ((Arc::as_ptr(source), start), index)));
    let starts: BTreeMap<(*const Source, usize), usize> = starts.collect();
    let of_file = |file: &Contents| {
        let source = Arc::as_ptr(&file.source);
        let owner = |diagnostic: &Diagnostic| {
            let at = diagnostic.place.as_ref().map_or(0, |place| place.span.start());
            starts
                .range((source, 0)..=(source, at))
                .next_back()
                .map_or_else(|| owners.of(&file.source, None), |(_, &index)| vec![index])
        };
        file.misread.iter().map(owner).collect::<Vec<_>>()
    };
    files.iter().flat_map(of_file).collect()
}

impl Shares {
    /// The one cluster with a claim, or else the strays.
    fn sole(&mut self, claims: &[usize]) -> &mut Share {
        if let &[only] = claims { &mut self.named[only] } else { &mut self.strays.unclaimed }
    }

    fn give_to_each(&mut self, claims: &[usize], give: impl Fn(&mut Share)) {
        if claims.is_empty() {
            give(&mut self.strays.unclaimed);
        }
        claims.iter().for_each(|&index| give(&mut self.named[index]));
    }

    fn adopt(&mut self, group: Manifest<InstanceGroup>, owners: &Owners) {
        let (problem, claims) = (no_label(&group), owners.of(&group.place.source, None));
        if let Share { name: Some(name), manifests: Manifests::Kops(own), caveats, .. } = self.sole(&claims) {
            caveats.push(problem.at_most(Severity::Warning).help(format!("add the label; we took it to be `{name}`")));
            return own.groups.push(group);
        }
        let or_flag = if self.named.is_empty() { ", or name its cluster with --cluster" } else { "" };
        let gap = Gap::of_error(&group.place.source, problem.help(format!("add the label{or_flag}")), Topic::Manifests);
        self.give_to_each(&claims, |share| share.gaps.push(gap.clone()));
    }

    fn deal_configuration(&mut self, files: Vec<Contents>, owners: &Owners) {
        let Configuration { configmaps, settings, .. } = Configuration::of(files);
        let mut stray_directories = HashSet::new();
        let directory = |place: &Place| place.source.path().and_then(Path::parent).map(Path::to_owned);
        for configmap in configmaps {
            let label = configmap.metadata().and_then(|metadata| metadata.labels.get(kops::CLUSTER_LABEL));
            let labelled = label.map(|name| owners.named(name).to_vec()).filter(|claims| !claims.is_empty());
            let claims = labelled.unwrap_or_else(|| owners.of(&configmap.place.source, configmap.text()));
            stray_directories.extend((claims.len() != 1).then(|| directory(&configmap.place)));
            self.sole(&claims).configuration.configmaps.push(configmap);
        }
        for settings in settings {
            let source = &settings.place().source;
            let tagged = settings
                .cluster_name()
                .filter(|name| words::placeholder(name).is_none())
                .map(|name| owners.tagged(name));
            let is_foreign = tagged.as_ref().is_some_and(Vec::is_empty) && source.is_found() && !self.named.is_empty();
            let claims =
                tagged.filter(|claims| !claims.is_empty()).unwrap_or_else(|| owners.of(source, settings.payload()));
            if is_foreign {
                self.strays.foreign.configuration.settings.push(settings);
            } else if claims.len() < 2
                || settings.payload().is_some()
                || stray_directories.contains(&directory(settings.place()))
            {
                self.sole(&claims).configuration.settings.push(settings);
            } else {
                self.give_to_each(&claims, |share| share.configuration.common.push(settings.clone()));
            }
        }
    }
}

fn no_label(group: &Manifest<InstanceGroup>) -> Diagnostic {
    let message =
        format!("group {} has no `{}` label, so kops will refuse it", prose::quote(&group.name), kops::CLUSTER_LABEL);
    Diagnostic::error(message).at(group.place.clone())
}

/// A typo in a group's label would make a cluster of its own out of it.
fn misspelt_labels(shares: &[Share]) -> Vec<Diagnostic> {
    let of_kops = shares.iter().filter_map(|share| {
        if let Manifests::Kops(own) = &share.manifests { Some((share.name.as_ref()?, own)) } else { None }
    });
    let (bare, whole): (Vec<_>, Vec<_>) = of_kops.partition(|(_, own)| own.clusters.is_empty());
    let warning = |&(name, own): &(&String, &kops::Manifests)| {
        let (meant, _) = whole
            .iter()
            .find(|(other, _)| name.len().abs_diff(other.len()) <= 2 && strsim::osa_distance(name, other) <= 2)?;
        let message = format!("this group's label names {}, which has no Cluster document", prose::quote(name));
        Some(Diagnostic::warning(message).at(own.groups[0].place.clone()).help(format!("did you mean `{meant}`?")))
    };
    // Typos are few, and each is compared with every cluster.
    bare.iter().take(20).filter_map(warning).collect()
}
