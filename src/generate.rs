//! The payload that a fleet's manifests ask for.

use std::collections::BTreeMap;

use crate::model::cluster::PatternStyle;
use crate::model::manifests;
use crate::model::manifests::{ClusterManifests, Group, Platform, Scaler};
use crate::model::priorities::{Entry, FlawKind, Pattern, Payload, Priorities, matching};
use crate::model::version::Version;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::yaml::Excerpt;

/// `None` if there is nothing to list.
pub fn generate(
    fleet: &ClusterManifests,
    style: PatternStyle,
    version: Version,
) -> Result<Option<Payload>> {
    let groups: Vec<&Group> = fleet.scaled_by(Scaler::Autoscaler).collect();
    match (fleet.custom(), style, fleet.platform()) {
        (_, PatternStyle::Kops, Platform::HyperShift) => Err(Diagnostic::error(
            "--style kops is for kops clusters, and this one is HyperShift's",
        )
        .help("leave out --style")),
        (None, ..) if groups.is_empty() => Ok(None),
        (_, PatternStyle::Kops, _) => as_kops_does(fleet, version).map(Some),
        (Some(custom), ..) => Ok(Some(custom.payload.clone())),
        (None, PatternStyle::Auto, Platform::Kops) => {
            from_groups(&groups, safe_spellings(fleet, &groups)?).map(Some)
        }
        (None, ..) => from_groups(&groups, vec![None; groups.len()]).map(Some),
    }
}

/// kops's pattern for a group: neither escaped nor anchored, whatever the cloud.
pub fn kops_spelling(fleet: &ClusterManifests, group: &Group) -> String {
    [&group.name, ".", &fleet.name].concat()
}

/// Whether `pattern` is one that we write for this group, in any style.
pub fn could_generate(pattern: &str, fleet: &ClusterManifests, group: &Group) -> bool {
    let mut anchored = group
        .ids()
        .filter_map(|id| Pattern::exactly(id, manifests::UNKNOWN_PART).ok());
    pattern == kops_spelling(fleet, group) || anchored.any(|anchored| anchored.text() == pattern)
}

/// Lists each group under its spelling, or under its exact ids where it has none.
fn from_groups(groups: &[&Group], spellings: Vec<Option<Pattern>>) -> Result<Payload> {
    let mut priorities = Priorities::default();
    for (group, spelling) in groups.iter().zip(spellings) {
        let patterns = match spelling {
            Some(pattern) => Ok(vec![pattern]),
            None => group
                .ids()
                .map(|id| Pattern::exactly(id, manifests::UNKNOWN_PART))
                .collect(),
        };
        let patterns = patterns.map_err(|error| {
            Diagnostic::error(format!("no pattern can name this group: {error}"))
                .at(group.place.clone())
        })?;
        let tier = priorities.tiers.entry(group.priority()).or_default();
        tier.place.get_or_insert_with(|| group.priority_place());
        tier.entries
            .extend(patterns.into_iter().map(|pattern| Entry {
                pattern,
                place: Some(group.place.clone()),
            }));
    }
    Ok(Payload::of(priorities))
}

/// For each group, kops's spelling if that matches all of its ids and lifts no other group.
fn safe_spellings(fleet: &ClusterManifests, groups: &[&Group]) -> Result<Vec<Option<Pattern>>> {
    let mut spellings: Vec<Option<Pattern>> = groups
        .iter()
        .map(|group| Pattern::new(&kops_spelling(fleet, group)).ok())
        .collect();
    let (owners, ids): (Vec<usize>, Vec<&str>) = groups
        .iter()
        .enumerate()
        .flat_map(|(owner, group)| group.ids().map(move |id| (owner, id)))
        .unzip();
    let matches = matching(&spellings.iter().flatten().collect::<Vec<_>>(), &ids)?;

    let compiled = spellings
        .iter_mut()
        .enumerate()
        .filter(|(_, spelling)| spelling.is_some());
    for ((owner, spelling), matched) in compiled.zip(matches) {
        let group = groups[owner];
        let has_own =
            matched.iter().filter(|&&id| owners[id] == owner).count() == group.cloud_groups.len();
        let lifts = matched
            .iter()
            .any(|&id| groups[owners[id]].priority() < group.priority());
        spelling.take_if(|_| !has_own || lifts);
    }
    Ok(spellings)
}

/// kops's own text, which may well not load.
fn as_kops_does(fleet: &ClusterManifests, version: Version) -> Result<Payload> {
    let Some(custom) = fleet.custom() else {
        let mut tiers: BTreeMap<String, Vec<&Group>> = BTreeMap::new();
        for group in fleet.groups.iter().filter(|group| group.listed_by_kops) {
            tiers
                .entry(group.priority().to_string())
                .or_default()
                .push(group);
        }
        if tiers.is_empty() {
            return Ok(Payload::absent(
                FlawKind::Empty,
                fleet.kops_writes().cloned().or(Some(fleet.place.clone())),
            ));
        }
        let lines = tiers.into_iter().flat_map(|(key, groups)| {
            let head = (format!("{key}:"), groups[0].priority_place());
            [head].into_iter().chain(groups.into_iter().map(|group| {
                (
                    format!("- {}", kops_spelling(fleet, group)),
                    group.place.clone(),
                )
            }))
        });
        return Payload::load(&Excerpt::of_lines(lines), version);
    };

    let mut payload = Payload::load(&custom.as_kops_writes, version)?;
    // Some flaws of the manifest leave no trace in kops's text, or hide behind a syntax error there.
    let is_broken = payload
        .flaws
        .iter()
        .any(|flaw| matches!(flaw.kind, FlawKind::Syntax { .. }));
    let hidden = custom.payload.flaws.iter().filter(|flaw| match flaw.kind {
        FlawKind::Duplicate { .. } | FlawKind::OddKey { .. } => true,
        FlawKind::BadPattern { .. } => is_broken,
        _ => false,
    });
    payload.flaws.extend(hidden.cloned());
    Ok(payload)
}
