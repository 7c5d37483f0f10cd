//! Files to clusters: what belongs to which, and with which settings. It is a pure function of the
//! files' contents, wherever those came from, and nothing of one cluster reaches another.

mod helm;
mod installations;
mod kustomize;
mod nearest;
mod overlays;
mod owners;
mod releases;
mod shares;
mod stand_ins;

use std::mem;

use self::overlays::Overlays;
use self::shares::{Manifests, Share};
use crate::formats::contents::Contents;
use crate::model::autoscaler::Autoscaler;
use crate::model::cluster::Cluster;
use crate::model::gap::{Gap, GapCause};
use crate::model::generate::PatternStyle;
use crate::text::bounded::Bounded;
use crate::text::diagnostic::{Diagnostic, Kind, Result};
use crate::text::prose;

pub struct Options {
    pub selection: Selection,
    pub style: PatternStyle,
    /// The settings that our own flags give.
    pub flags: Autoscaler,
}

pub enum Selection {
    Named(String),
    /// Several clusters are an error, which may suggest `-A`.
    Only {
        takes_all: bool,
    },
    All,
}

pub struct Assembly {
    /// By name, and last the files that belong to no cluster. There is one at least, and only one unless `All` are selected.
    pub clusters: Vec<Result<Cluster, Stopped>>,
    pub warnings: Vec<Diagnostic>,
}

/// A cluster of which nothing can be said.
pub struct Stopped {
    pub name: Option<String>,
    /// One at least.
    pub errors: Vec<Diagnostic>,
}

pub fn assemble(mut files: Vec<Contents>, options: &Options) -> Result<Assembly> {
    stand_ins::among_groups(&mut files);
    let overlays = Overlays::of(&files);
    kustomize::apply(&mut files);
    files.iter_mut().for_each(|file| overlays.apply(file));
    let chosen = if let Selection::Named(name) = &options.selection { Some(name.as_str()) } else { None };
    let shares::Shares { named: mut shares, strays, warnings } = shares::deal(files, chosen);

    let listed = prose::list(shares.iter().map(|share| prose::quote(&share.full_name())), 50);
    let has_clusters = !shares.is_empty();
    shares.retain(|share| {
        chosen.is_none_or(|chosen| share.name.as_deref() == Some(chosen) || share.full_name() == chosen)
    });
    match (&mut shares[..], &options.selection) {
        ([], Selection::Named(name)) if has_clusters => {
            return Err(Diagnostic::error(format!("the input has no cluster {}", prose::quote(name)))
                .help(format!("it has {listed}")));
        }
        ([], _) => shares.push(Share { name: chosen.map(str::to_owned), ..strays.unclaimed }),
        ([_, _, ..], Selection::Named(_)) => {
            return Err(Diagnostic::error(format!("the input has several clusters of this name: {listed}"))
                .help("pick one with --cluster NAMESPACE/NAME"));
        }
        ([_, _, ..], Selection::Only { takes_all }) => {
            let or_all = if *takes_all { ", or take them all with -A" } else { "" };
            return Err(Diagnostic::error(format!("the input has several clusters: {listed}"))
                .help(format!("pick one with --cluster NAME{or_all}")));
        }
        ([only], _) => only.absorb(strays.unclaimed),
        _ => shares.extend(Some(strays.unclaimed).filter(|share| !share.is_empty())),
    }
    if matches!(options.selection, Selection::All) && !strays.foreign.is_empty() {
        shares.push(strays.foreign);
    }
    Ok(Assembly { clusters: shares.into_iter().map(|share| cluster(share, options)).collect(), warnings })
}

fn cluster(mut share: Share, options: &Options) -> Result<Cluster, Stopped> {
    let name = share.name.take();
    let stopped = |errors| Stopped { name: name.clone(), errors };
    let fleet = match mem::take(&mut share.manifests) {
        Manifests::Kops(own) => own.into_fleet(name.as_deref().unwrap_or_default()).map(Some),
        Manifests::HyperShift(key, own) => own.into_fleet(&key).map(Some),
        Manifests::None => Ok(None),
    };
    let (mut fleet, twins) = fleet.map_err(|error| stopped(vec![error]))?.unzip();
    let installed = installations::install(share.configuration, fleet.as_ref(), &options.flags);
    let gaps: Vec<Gap> = share.gaps.into_iter().chain(twins.into_iter().flatten()).chain(installed.gaps).collect();

    // The user has asked for a named file to be read, so there is no going on without it.
    if gaps
        .iter()
        .any(|gap| !gap.source.is_found() && (gap.cause == GapCause::Broken || gap.diagnostic.kind == Kind::Template))
    {
        let mut errors = Bounded::default();
        errors.extend(gaps.into_iter().map(|gap| gap.diagnostic));
        return Err(stopped(errors.into_vec()));
    }
    let caveats = share.caveats.into_iter().chain(installed.caveats).collect();
    let of_fleet = fleet.as_mut().map(|fleet| mem::take(&mut fleet.caveats)).unwrap_or_default();
    let mut cluster = Cluster {
        name,
        fleet,
        autoscaler: installed.autoscaler,
        written: installed.written,
        live: None,
        listed_groups: Vec::new(),
        style: options.style,
        gaps,
        misread: share.misread,
        caveats,
    };
    // What seems to be missing from the fleet may be in the broken file.
    if !cluster.lacks_manifests() {
        cluster.caveats.splice(..0, of_fleet);
    }
    Ok(cluster)
}
