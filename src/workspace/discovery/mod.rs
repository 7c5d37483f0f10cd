//! Files to clusters: what belongs to which, and with which settings. It is a pure function of the
//! files' contents, wherever those came from, and nothing of one cluster reaches another.

mod builds;
pub(crate) mod entries;
mod files;
mod gather;
pub(crate) mod inputs;
pub(crate) mod installations;
pub(crate) mod layout;
mod manifests;
mod missing_groups;
mod namespaces;
mod nearest;
mod owners;
pub(crate) mod parts;
mod releases;
mod stacks;

use std::rc::Rc;

use self::inputs::ClusterInputs;
use self::installations::Installation;
use self::layout::Layout;
use self::namespaces::settle_namespaces;
use crate::model::autoscaler::Autoscaler;
use crate::model::cluster::{Cluster, InputConfigMap, PatternStyle};
use crate::model::unchecked::UncheckedFile;
use crate::text::diagnostic::{Diagnostic, DiagnosticKind, Result};
use crate::text::diagnostic_limit::BoundedDiagnostics;
use crate::text::prose;
use crate::text::source::Located;

pub struct Options {
    pub selection: Selection,
    pub style: PatternStyle,
    /// The settings that our own flags give.
    pub flags: Autoscaler,
}

#[derive(Clone)]
pub enum Selection {
    Named(String),
    /// Several clusters are an error, which may suggest `-A`.
    Only {
        suggests_all: bool,
    },
    All,
}

pub struct Assembly {
    /// By name, and last the files that belong to no cluster. There is one at least, and only one unless `All` are
    /// selected.
    pub clusters: Vec<Result<Cluster, Stopped>>,
    pub warnings: Vec<Diagnostic>,
}

/// A cluster of which nothing can be said.
pub struct Stopped {
    pub name: Option<String>,
    /// One at least.
    pub errors: Vec<Diagnostic>,
}

impl Selection {
    pub fn name(&self) -> Option<&str> {
        if let Self::Named(name) = self {
            Some(name)
        } else {
            None
        }
    }

    /// Refuses unless it picks from these clusters, of which there are some. `count` of them have its name.
    pub fn check(&self, names: &[&str], count: usize) -> Result<()> {
        let listed = prose::list(names.iter().map(|name| prose::quote(name)), 50);
        let (message, help) = match (count, self) {
            (0, Self::Named(name)) => (
                format!("the input has no cluster {}", prose::quote(name)),
                format!("it has {listed}"),
            ),
            (2.., Self::Named(_)) => (
                format!("the input has several clusters of this name: {listed}"),
                "pick one with --cluster NAMESPACE/NAME".to_owned(),
            ),
            (2.., Self::Only { suggests_all }) => {
                let or_all = if *suggests_all {
                    ", or take them all with -A"
                } else {
                    ""
                };
                (
                    format!("the input has several clusters: {listed}"),
                    format!("pick one with --cluster NAME{or_all}"),
                )
            }
            _ => return Ok(()),
        };
        Err(Diagnostic::error(message).help(help))
    }
}

pub fn assemble(
    Layout {
        clusters: mut shares,
        unclaimed,
        foreign,
        warnings,
        ..
    }: Layout,
    options: &Options,
) -> Result<Assembly> {
    let chosen = options.selection.name();
    let is_chosen = |share: &ClusterInputs| {
        chosen
            .is_none_or(|chosen| share.name.as_deref() == Some(chosen) || share.full_name == chosen)
    };
    if !shares.is_empty() {
        let names: Vec<&str> = shares
            .iter()
            .map(|share| share.full_name.as_str())
            .collect();
        options.selection.check(
            &names,
            shares.iter().filter(|share| is_chosen(share)).count(),
        )?;
    }
    shares.retain(is_chosen);
    match &mut shares[..] {
        [] => shares.push(ClusterInputs {
            name: chosen.map(str::to_owned),
            ..unclaimed
        }),
        [only] => {
            only.parts.extend(
                unclaimed
                    .parts
                    .into_iter()
                    .filter(|part| part.autoscaler.is_none()),
            );
            only.notices.extend(unclaimed.notices);
        }
        _ => shares.extend(Some(unclaimed).filter(|share| !share.is_empty())),
    }
    if matches!(options.selection, Selection::All) && !foreign.is_empty() {
        shares.push(foreign);
    }
    let has_manifests = shares[0].name.is_some();
    let clusters = shares
        .iter_mut()
        .map(|share| cluster(share, has_manifests, options));
    Ok(Assembly {
        clusters: clusters.collect(),
        warnings,
    })
}

fn cluster(
    share: &mut ClusterInputs,
    has_manifests: bool,
    Options { style, flags, .. }: &Options,
) -> Result<Cluster, Stopped> {
    let (name, mut gaps, mut notices) = (
        share.name.clone(),
        share.gaps.clone(),
        share.notices.clone(),
    );
    let fleet = share.fleet.take().transpose().map_err(|error| Stopped {
        name: name.clone(),
        errors: vec![error],
    })?;
    gaps.extend(share.parts.iter().filter_map(|part| part.gap.clone()));
    let stated = fleet
        .as_ref()
        .map_or_else(|| flags.clone(), |fleet| flags.merged(&fleet.autoscaler));
    let (mut written, mut autoscalers_without_configmap) = (Vec::new(), Vec::new());
    for Installation {
        configmap,
        deployment,
        chart,
    } in installations::pair(&share.parts, fleet.is_some(), installations::Alike::First)
    {
        let settings: Vec<&Located<Autoscaler>> = deployment
            .iter()
            .chain(&chart)
            .filter_map(|part| part.autoscaler.as_ref())
            .collect();
        let mut autoscaler = settings
            .iter()
            .fold(stated.clone(), |all, next| all.merged(&next.value));
        let mut copy = configmap.and_then(|part| part.configmap.clone());
        gaps.extend(settle_namespaces(copy.as_mut(), &mut autoscaler));
        match copy {
            Some(copy) => written.push(InputConfigMap {
                configmap: copy,
                autoscaler,
                is_shared: configmap.is_some_and(|part| Rc::strong_count(part) > 1),
            }),
            None if name.is_some() || !has_manifests => {
                autoscalers_without_configmap.push(Located {
                    value: autoscaler,
                    place: settings[0].place.clone(),
                })
            }
            None => {}
        }
    }
    if gaps.iter().any(is_unreadable_named_file) {
        let mut errors = BoundedDiagnostics::default();
        errors.extend(gaps.into_iter().map(|gap| gap.diagnostic));
        return Err(Stopped {
            name,
            errors: errors.into_vec(),
        });
    }
    // Among equals, one that does not use the priorities counts, so that doubt never passes for an all-clear.
    autoscalers_without_configmap.sort_by_key(|settings| settings.value.why_unused().is_none());
    let autoscaler = written
        .first()
        .map(|first| &first.autoscaler)
        .or(autoscalers_without_configmap
            .first()
            .map(|first| &first.value))
        .unwrap_or(&stated)
        .clone();
    let differs = |other: &Located<Autoscaler>| {
        other.value.expanders() != autoscaler.expanders()
            || other.value.namespace() != autoscaler.namespace()
    };
    if fleet.is_some() && written.is_empty() && autoscalers_without_configmap.iter().any(differs) {
        let warning = Diagnostic::warning(format!(
            "the input has several autoscalers that differ, so we take the one at {}",
            autoscalers_without_configmap[0].place
        ));
        notices.push(
            warning
                .with_kind(DiagnosticKind::Assumption)
                .help("leave the others out with --exclude"),
        );
    }
    if let Some(other) = autoscalers_without_configmap
        .iter()
        .find(|other| other.value.namespace() != autoscaler.namespace())
        && written.is_empty()
    {
        let error = Diagnostic::error(format!(
            "cannot tell the namespace: the input has autoscalers in {} and in {}",
            prose::quote(autoscaler.namespace()),
            prose::quote(other.value.namespace())
        ));
        notices.push(
            error
                .with_kind(DiagnosticKind::GuessedNamespace)
                .at(other.place.clone())
                .help("pass --namespace"),
        );
    }
    notices.retain(|notice| {
        notice.kind != DiagnosticKind::GuessedNamespace || flags.namespace.is_none()
    });
    Ok(Cluster {
        name,
        project_entry: None,
        manifests: fleet,
        autoscaler,
        configmaps: written,
        autoscalers_without_configmap,
        live: None,
        listed_groups: Vec::new(),
        pods: Rc::default(),
        unread_workloads: Vec::new(),
        style: *style,
        output: None,
        unchecked_files: gaps,
        notices,
    })
}

/// The user has asked for a named file to be read, so there is no going on without it. An empty one is left to the
/// command, since a shell's glob may have named its own output.
fn is_unreadable_named_file(gap: &UncheckedFile) -> bool {
    let is_unreadable = gap.is_broken() || gap.diagnostic.kind == DiagnosticKind::Template;
    is_unreadable && !gap.source.is_discovered() && !gap.source.text.is_empty()
}
