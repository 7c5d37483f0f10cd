//! What can be lost when `import` deletes the Cluster's `customPriorityExpanderConfig`.
//!
//! A ConfigMap stays where it is, but these patterns are gone afterwards. So is the priority of any group that they
//! match and whose manifest is not in the input.

use std::collections::BTreeSet;

use super::finding;
use crate::analysis::lint::Finding;
use crate::analysis::priority_config::{Origin, PriorityConfig};
use crate::model::cluster::Cluster;
use crate::model::manifests::{ClusterManifests, Custom};
use crate::model::priorities::matching;
use crate::model::ranking::{Match, Ranking};
use crate::text::bounded::Bounded;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::prose;
use crate::text::prose::quote;

#[derive(Default)]
pub struct Removal {
    /// These stop the import unless they are allowed.
    pub findings: Vec<Finding>,
    pub warnings: Vec<Diagnostic>,
    /// Whether a pattern may also match a group that we do not know of.
    pub may_affect_unknown_groups: bool,
}

impl Removal {
    /// `subject` is the payload that is imported. `has_every_manifest` is true if no group can be missing from the
    /// input.
    pub fn new(
        cluster: &Cluster,
        subject: &PriorityConfig,
        has_every_manifest: bool,
    ) -> Result<Self> {
        let mut removal = Self::default();
        let fleet = cluster.require_manifests()?;
        let Some(custom) = fleet.custom() else {
            return Ok(removal);
        };
        let candidates = cluster.node_groups()?;
        let ranking = Ranking::new(&custom.payload.priorities, candidates.clone())?;
        if ranking.places()
            != Ranking::new(&subject.payload.priorities, candidates.clone())?.places()
        {
            removal.add_disagreement(cluster, custom, subject);
        }
        // The autoscaler's status lists every group, and the proof covers them all.
        if has_every_manifest || candidates.iter().any(|candidate| candidate.state.is_some()) {
            return Ok(removal);
        }
        for unmatched in matching_no_group(fleet, &ranking)? {
            removal.findings.push(finding(
                "unmatched-pattern",
                for_missing_group(unmatched),
                cluster,
            ));
            removal.may_affect_unknown_groups = true;
        }
        let mut warnings = Bounded::default();
        for wildcard in ranking
            .matches
            .iter()
            .filter(|found| is_wildcard(found, &ranking))
        {
            warnings.extend([replacement_of(wildcard, &ranking)]);
            removal.may_affect_unknown_groups = true;
        }
        removal.warnings.extend(warnings.into_vec());
        Ok(removal)
    }

    fn add_disagreement(&mut self, cluster: &Cluster, custom: &Custom, subject: &PriorityConfig) {
        let difference = format!(
            "customPriorityExpanderConfig ranks the groups differently from {}",
            subject.label
        );
        match subject.origin {
            Origin::Input => {
                let error = Diagnostic::error(format!("{difference}, and either may be in the cluster"))
                    .at(custom.place.clone())
                    .help(
                        "import the cluster's copy with --fetch, the Cluster's priorities by leaving that file out, \
                         or the file's with --allow two-owners",
                    );
                self.findings.push(finding("two-owners", error, cluster));
            }
            // The live copy is what ranks the groups today, so none of them loses a priority that it has.
            Origin::Live => self.warnings.push(
                Diagnostic::warning(format!(
                    "{difference}, and is removed without being imported"
                ))
                .at(custom.place.clone())
                .help("to import it instead, leave out --fetch and --live"),
            ),
            Origin::Kops | Origin::Rendered | Origin::Nothing => {}
        }
    }
}

/// Leaves out the patterns for groups that have a manifest but are not autoscaled, since those are not missing.
fn matching_no_group<'a>(fleet: &ClusterManifests, ranking: &'a Ranking) -> Result<Vec<&'a Match>> {
    let unmatched: Vec<&Match> = ranking
        .matches
        .iter()
        .filter(|found| found.groups.is_empty())
        .collect();
    let patterns: Vec<_> = unmatched.iter().map(|found| &found.entry.pattern).collect();
    let ids: Vec<&str> = fleet.groups.iter().flat_map(|group| group.ids()).collect();
    let matched_ids = matching(&patterns, &ids)?;
    Ok(unmatched
        .into_iter()
        .zip(matched_ids)
        .filter(|(_, ids)| ids.is_empty())
        .map(|(found, _)| found)
        .collect())
}

fn for_missing_group(unmatched: &Match) -> Diagnostic {
    Diagnostic::error(format!(
        "the pattern {} matches no group in the input, so the group that it is for would lose priority {}",
        quote(unmatched.entry.pattern.text()),
        unmatched.priority
    ))
    .at(unmatched.entry.place.clone())
    .help("add that group's manifest to the input; if there is no such group, pass --allow unmatched-pattern")
}

/// A pattern that does not spell out a whole id may match other groups too, even if it is as plain as `spot`.
fn is_wildcard(found: &Match, ranking: &Ranking) -> bool {
    let literal_length = found.entry.pattern.sample().map(str::len);
    found
        .groups
        .iter()
        .any(|&index| literal_length != Some(ranking.groups[index].id.len()))
}

fn replacement_of(wildcard: &Match, ranking: &Ranking) -> Diagnostic {
    let groups = ranking
        .won_by(wildcard)
        .filter_map(|index| ranking.groups[index].group);
    let names: BTreeSet<&str> = groups.map(|group| group.name.as_str()).collect();
    let replacement = if names.is_empty() {
        "is removed, and decides the priority of no group in the input".to_owned()
    } else {
        format!(
            "is replaced by a priority on {}",
            prose::list(names.into_iter().map(quote), 20)
        )
    };
    Diagnostic::warning(format!(
        "the pattern {} {replacement}; any other group that it matches loses priority {}",
        quote(wildcard.entry.pattern.text()),
        wildcard.priority
    ))
    .at(wildcard.entry.place.clone())
    .help("make sure that the input has the manifest of every group")
}
