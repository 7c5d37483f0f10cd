//! What `explain` prints.

pub mod json;
pub mod markdown;
pub mod text;

use std::collections::BTreeSet;

use super::names::Names;
use super::terminal;
use crate::analysis::explain::{Explanation, RankedGroup};
use crate::analysis::pods::PodClass;
use crate::analysis::simulate::Forecast;
use crate::model::autoscaler::{Autoscaler, Layer, Setting, Timer};
use crate::model::machines::Machine;
use crate::model::manifests::Size;
use crate::model::node_group::{NodeGroup, Registration, State};
use crate::model::nodes::{Architecture, Market};
use crate::model::priorities::LOWEST_USEFUL;
use crate::model::resources;
use crate::model::version::Version;
use crate::text::go::duration;
use crate::text::prose;
use crate::text::source::Place;

/// One of the autoscaler's settings, for showing.
struct Shown<'a> {
    /// The autoscaler's flag, where there is one.
    name: &'static str,
    /// `None` if it is not known.
    value: Option<String>,
    /// `None` for a default.
    from: Option<(Layer, Option<&'a Place>)>,
}

pub fn summary(ladder: &Explanation) -> String {
    match ladder.subject.autoscaler.why_unused() {
        _ if !ladder.subject.payload.loads() => {
            "no priorities: the payload is missing or does not load".to_owned()
        }
        Some(reason) => format!("not in use: {reason}"),
        None if ladder.pods[0].first_choice.is_empty() => "first choice: none can grow".to_owned(),
        None => format!(
            "first choice: {}",
            names(ladder).list(&ladder.pods[0].first_choice, 3)
        ),
    }
}

/// Which groups the autoscaler's status shows as set aside, in a sentence.
pub(super) fn present_state(groups: &[&NodeGroup], names: &Names) -> Option<String> {
    let aside: Vec<&NodeGroup> = groups
        .iter()
        .copied()
        .filter(|group| matches!(group.state, Some(State::BackedOff(_) | State::Unhealthy)))
        .collect();
    let codes: BTreeSet<&str> = aside
        .iter()
        .filter_map(|group| {
            if let Some(State::BackedOff(code)) = group.state {
                code.as_deref()
            } else {
                None
            }
        })
        .collect();
    let codes = if codes.is_empty() {
        String::new()
    } else {
        format!(" ({})", terminal::escape(&prose::list(codes, 3)))
    };
    (!aside.is_empty()).then(|| format!("Backed off now{codes}: {}.", names.list(&aside, 5)))
}

fn names(ladder: &Explanation) -> Names {
    Names::new(
        ladder.rungs.iter().map(|rung| rung.group.id),
        ladder.cluster_name,
    )
}

fn settings(autoscaler: &Autoscaler) -> Vec<Shown<'_>> {
    fn shown<'a, T>(
        name: &'static str,
        setting: Option<&'a Setting<T>>,
        value: impl Into<Option<String>>,
    ) -> Shown<'a> {
        Shown {
            name,
            value: value.into(),
            from: setting.map(|setting| (setting.layer, setting.place.as_ref())),
        }
    }
    let version = match autoscaler.version() {
        Version::Exactly(minor, _) => Some(format!("1.{minor}")),
        Version::AtMost(minor) => Some(format!("1.{minor} at most")),
        Version::Unknown => None,
    };
    let general = [
        shown(
            "expander",
            autoscaler.chain.as_ref(),
            autoscaler.expanders().map(|names| names.join(",")),
        ),
        shown("version", autoscaler.version.as_ref(), version),
        shown(
            "namespace",
            autoscaler.namespace.as_ref(),
            autoscaler.namespace().to_owned(),
        ),
        shown(
            "balance-similar-node-groups",
            autoscaler.balances.as_ref(),
            autoscaler.balances().to_string(),
        ),
        shown(
            "status-config-map-name",
            autoscaler.status_name.as_ref(),
            autoscaler.status_name().to_owned(),
        ),
    ];
    let timers = Timer::ALL.map(|timer| {
        shown(
            timer.flag(),
            autoscaler.timers.get(&timer),
            duration::format(autoscaler.timer(timer)),
        )
    });
    general.into_iter().chain(timers).collect()
}

/// Those that always matter, and the others where they are set: each as its name, its value and where it is from.
fn setting_rows(ladder: &Explanation) -> Vec<[String; 3]> {
    let matters = |shown: &Shown| {
        shown.from.is_some()
            || [
                "expander",
                "version",
                "namespace",
                Timer::ProvisionTime.flag(),
            ]
            .contains(&shown.name)
    };
    let row = |Shown { name, value, from }: Shown| {
        let from = match from {
            Some((layer, Some(place))) if place.source.path().is_some() => {
                format!(
                    "{}, {}:{}",
                    layer.name(),
                    place.source.name,
                    place.position().line
                )
            }
            Some((layer, _)) => layer.name().to_owned(),
            None if value.is_some() => "the default".to_owned(),
            None => "not in the input".to_owned(),
        };
        [name.to_owned(), value.unwrap_or("unknown".to_owned()), from]
    };
    settings(ladder.subject.autoscaler)
        .into_iter()
        .filter(matters)
        .map(row)
        .collect()
}

fn has_details(ladder: &Explanation) -> bool {
    ladder
        .rungs
        .iter()
        .any(|rung| rung.group.nodes.is_some() || rung.group.size.max.is_some())
}

fn has_kinds(ladder: &Explanation) -> bool {
    ladder
        .pods
        .iter()
        .any(|forecast| forecast.kind.demand != PodClass::Ordinary)
}

fn priority(rung: &RankedGroup) -> String {
    rung.winner
        .map_or("none".to_owned(), |(priority, _)| priority.to_string())
}

fn market(group: &NodeGroup) -> String {
    group.market().map_or("", Market::name).to_owned()
}

/// That of its first type, as on its template.
fn machine(group: &NodeGroup) -> Option<Machine> {
    group.nodes?.machines()[0]
}

fn amount(group: &NodeGroup, resource: &str) -> String {
    machine(group)
        .and_then(|machine| machine.amount(resource))
        .map_or(String::new(), |amount| resources::format(resource, amount))
}

/// For each group that a kind of pod does not surely fit, its id and why.
fn reasons<'a>(ladder: &Explanation<'a>, pods: &Forecast<'a>) -> Vec<(&'a str, String)> {
    let (misfits, mut unsure) = (ladder.misfits(pods), ladder.unsure(pods));
    let is_unsure = |id: &str| unsure.iter().any(|(other, _)| *other == id);
    let mut all: Vec<(&str, String)> = misfits
        .iter()
        .map(|(id, reason)| {
            (
                *id,
                format!(
                    "{}: {reason}",
                    if is_unsure(id) {
                        "not as it is now"
                    } else {
                        "no"
                    }
                ),
            )
        })
        .collect();
    unsure.retain(|(id, _)| misfits.iter().all(|(other, _)| other != id));
    all.extend(
        unsure
            .into_iter()
            .map(|(id, reason)| (id, format!("unsure: {reason}"))),
    );
    all
}

fn size(group: &NodeGroup) -> String {
    let bound = |size: Option<i32>| size.map_or("?".to_owned(), |size| size.to_string());
    if group.size == Size::default() {
        String::new()
    } else {
        format!("{}-{}", bound(group.size.min), bound(group.size.max))
    }
}

/// What keeps a group from being picked as its priority suggests.
fn remarks(RankedGroup { group, winner }: &RankedGroup) -> String {
    let all = [
        (
            winner.is_none_or(|(priority, _)| priority < LOWEST_USEFUL),
            "unmatched",
        ),
        (!group.taints().is_empty(), "tainted"),
        (group.architecture() == Some(Architecture::Arm64), "arm64"),
        (
            !group.can_grow(),
            if group.size.min < group.size.max {
                "full"
            } else {
                "cannot grow"
            },
        ),
        (
            matches!(group.state, Some(State::BackedOff(_))),
            "backed off",
        ),
        (group.state == Some(&State::Unhealthy), "unhealthy"),
    ];
    all.into_iter()
        .filter_map(|(applies, word)| applies.then_some(word))
        .collect::<Vec<&str>>()
        .join(", ")
}

fn idle_title(ladder: &Explanation) -> &'static str {
    if ladder.rungs.is_empty() {
        "No group is known, so here are the tiers alone; add manifests, --group or --groups:"
    } else {
        "Patterns that decide for no known group:"
    }
}

/// How to read the ladder. `quote` sets off users' text.
fn notes(ladder: &Explanation, quote: impl Fn(&str) -> String) -> Vec<String> {
    let autoscaler = ladder.subject.autoscaler;
    let ties = match autoscaler.expanders().as_deref() {
        Some(["priority"] | ["priority", "random"]) => "Ties are broken at random.".to_owned(),
        Some(["priority", next, ..]) => format!("Ties go to {}, and then to chance.", quote(next)),
        _ => "Ties go to the next expander in the chain, and then to chance.".to_owned(),
    };
    let mut notes = Vec::new();
    if autoscaler.why_unused().is_none() {
        notes.push(format!(
            "Of the groups that fit the pending pods, the highest priority wins. {ties}"
        ));
    }
    let has = |test: fn(Option<i64>) -> bool| {
        ladder
            .rungs
            .iter()
            .any(|rung| test(rung.winner.map(|(priority, _)| priority)))
    };
    let others = [
        (
            has(|priority| priority.is_none()),
            "An unmatched group grows only when no matched group can.",
        ),
        (
            has(|priority| priority.is_some_and(|priority| priority < LOWEST_USEFUL)),
            "A priority below -1 counts as unmatched.",
        ),
        (
            autoscaler.balances(),
            "Balancing is on, so a scale-up may also spread to similar groups of any priority.",
        ),
        (
            has_kinds(ladder) && !ladder.pods[0].kind.demand.is_given(),
            "To try a pod's CPU and memory, give it with --pod.",
        ),
    ];
    notes.extend(
        others
            .into_iter()
            .filter(|(applies, _)| *applies)
            .map(|(_, note)| note.to_owned()),
    );
    let names = names(ladder);
    for (registration, reason) in [
        (
            Registration::MissingFromStatus,
            "the autoscaler's status does not list",
        ),
        (Registration::LeftOutByKops, "kops does not register"),
    ] {
        let left_out: Vec<String> = ladder
            .unregistered
            .iter()
            .filter(|group| group.registration == registration)
            .map(|group| quote(names.raw(group.id)))
            .collect();
        if !left_out.is_empty() {
            notes.push(format!(
                "Left out, as {reason} them: {}.",
                prose::list(left_out, 5)
            ));
        }
    }
    let is_by_version = ladder
        .unregistered
        .iter()
        .any(|group| group.needs_newer_kops());
    if is_by_version {
        notes.push("That takes kops to be older than 1.36, as Kubernetes is.".to_owned());
    }
    notes
}
