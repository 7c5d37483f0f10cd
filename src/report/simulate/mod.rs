//! What `simulate` prints: whether the autoscaler falls back from node groups that cannot get
//! machines, how long that takes, and what would make it faster.
//!
//! A simulation has a *forecast* for each class of pods. The *deciding* forecast gives the verdict:
//! it is that of ordinary pods or, if workloads were given, that of the worst one.

mod json;
mod limitations;
mod timeline;
mod verdict;

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde_json::Value;

use super::document::{Block, Document, HeaderStyle, Table, code, message, plain};
use super::names::ShortNames;
use super::printed::{Format, Report, Summary};
use super::terminal::BOLD;
use super::{fallback, remedies};
use crate::analysis::simulate::{AfterReclaim, FallbackOutcome, Forecast, Simulation, Verdict};
use crate::model::node_group::{NodeGroup, State};
use crate::text::go::duration;
use crate::text::prose;

const MAX_OBSTACLE_GROUPS: usize = 5;
const MAX_ERROR_CODES: usize = 3;
const MAX_CLASS_ROWS: usize = 20;
const MAX_CLASSES_IN_ROW: usize = 2;

const TIMEOUTS_ON_AWS: &str = "A fallback by timeout needs pods that arrive together. On AWS, pods \
    that keep arriving can postpone it forever.";

impl Report for Simulation<'_> {
    fn is_success(&self) -> bool {
        self.passes()
    }

    fn summary(&self) -> Summary {
        let mut detail = fallback::describe(&self.deciding_forecast().outcome);
        if !self.config.is_in_use() {
            detail += ", but by no priority";
        } else if self.config.why_use_is_assumed().is_some() {
            detail += ", if you install the autoscaler yourself";
        }
        if let Some(pods) = verdict::other_pods_at_risk(self) {
            detail += &format!("; not sure for {pods}");
        }
        Summary::new("fallback", detail)
    }

    fn document(&self, _format: Format) -> Document {
        let deciding = self.deciding_forecast();
        let ids = self.groups.iter().map(|group| group.id);
        let names = ShortNames::new(ids, self.cluster.name.as_deref());

        let headline = message(verdict::headline(self)).styled(BOLD);
        let mut blocks = vec![Block::Paragraph(headline), obstacles(deciding, &names)];
        if !deciding.failing.is_empty() && !deciding.fallback.is_empty() {
            blocks.push(Block::Timeline(timeline::typical_trial(self, &names)));
        }
        if self.forecasts.len() > 1 {
            blocks.push(class_table(&self.forecasts, &names));
        }
        blocks.extend(self.with_many_pods.as_ref().map(balancing_note));
        blocks.extend(reclaim_note(&self.after_reclaim));
        blocks.extend(advice(self));
        blocks.push(disclaimer(self));
        blocks.into()
    }

    fn json(&self) -> Value {
        json::to_json(self)
    }
}

/// Names the groups that fit the pods but cannot take them at present.
fn obstacles(forecast: &Forecast, names: &ShortNames) -> Block {
    let mut sentences = Vec::new();
    for (group, hindrance) in forecast.groups_unable_to_grow().take(MAX_OBSTACLE_GROUPS) {
        let sentence = code(names.shorten(group.id)) + " " + message(format!("{hindrance}."));
        sentences.push(Block::Paragraph(sentence));
    }
    sentences.extend(backed_off_groups(&forecast.fitting, names));
    Block::Section(sentences)
}

/// Names the groups that the autoscaler's status shows as backed off or unhealthy.
fn backed_off_groups(groups: &[&NodeGroup], names: &ShortNames) -> Option<Block> {
    let mut backed_off = Vec::new();
    let mut error_codes = BTreeSet::new();
    for &group in groups {
        match group.state {
            Some(State::BackedOff(error_code)) => {
                backed_off.push(group);
                error_codes.extend(error_code.as_deref());
            }
            Some(State::Unhealthy) => backed_off.push(group),
            _ => {}
        }
    }
    if backed_off.is_empty() {
        return None;
    }
    let mut sentence = plain("Backed off now");
    if !error_codes.is_empty() {
        sentence = sentence + " (" + message(prose::list(error_codes, MAX_ERROR_CODES)) + ")";
    }
    let groups = message(names.list(&backed_off, MAX_OBSTACLE_GROUPS));
    Some(Block::Paragraph(sentence + ": " + groups + "."))
}

/// When and where a class of pods falls back, in words.
#[derive(PartialEq, Eq, Hash)]
struct Fallback {
    time: String,
    groups: String,
}

/// Returns a table of the fallback of each class of pods. Classes that fare alike share a row.
fn class_table(forecasts: &[Forecast], names: &ShortNames) -> Block {
    let mut classes_by_fallback: IndexMap<Fallback, Vec<String>> = IndexMap::new();
    for forecast in forecasts {
        let fallback = Fallback {
            time: fallback::describe(&forecast.outcome),
            groups: names.list(&forecast.fallback, 1),
        };
        let classes = classes_by_fallback.entry(fallback).or_default();
        classes.push(forecast.class_fit.class.name());
    }

    let omitted = classes_by_fallback.len().saturating_sub(MAX_CLASS_ROWS);
    let mut table = Table::new(&["pods", "fallback", "to"], HeaderStyle::Uppercase);
    for (fallback, classes) in classes_by_fallback.into_iter().take(MAX_CLASS_ROWS) {
        let classes = message(prose::list(classes, MAX_CLASSES_IN_ROW));
        table.push_row(vec![
            classes,
            plain(fallback.time),
            message(fallback.groups),
        ]);
    }
    let mut blocks = vec![Block::Table(table)];
    if omitted > 0 {
        blocks.push(Block::Line(plain(format!("and {omitted} more"))));
    }
    Block::Section(blocks)
}

fn balancing_note(outcome: &FallbackOutcome) -> Block {
    Block::Paragraph(plain(format!(
        "Balancing is on. With many pods, similar groups are tried together, and {}. One pod's \
         node may go to a similar group of a lower tier.",
        outcome_clause(outcome)
    )))
}

/// Says what happens to the pods of reclaimed Spot nodes, if there is a fallback to speak of.
fn reclaim_note(after_reclaim: &AfterReclaim) -> Option<Block> {
    if !after_reclaim.has_spot_groups {
        return None;
    }
    let result = match (after_reclaim.verdict, after_reclaim.risk) {
        (Verdict::Never | Verdict::Undecided, _) => return None,
        (Verdict::Always, _) => "it always falls back too".to_owned(),
        (Verdict::Sometimes, None) => "it only sometimes falls back".to_owned(),
        (Verdict::Sometimes, Some(risk)) => format!("it only sometimes falls back: {risk}"),
    };
    Some(Block::Paragraph(message(format!(
        "After running Spot nodes are reclaimed, {result}."
    ))))
}

/// Says what would give the pods a fallback or a faster one. If theirs is fast already, says how a
/// slower kind of failure would change that.
fn advice(simulation: &Simulation) -> Vec<Block> {
    let deciding = simulation.deciding_forecast();
    let timing = &simulation.timing;
    if deciding.fallback.is_empty() && simulation.config.why_no_scale_up().is_none() {
        return vec![Block::Paragraph(plain(
            "What would fix it: a group that these pods fit and that can get machines, such as an \
             On-Demand one, at a lower priority and with room to grow.",
        ))];
    }
    let Some(changes) = simulation.advice() else {
        return timeout_note(simulation).into_iter().collect();
    };

    let autoscaler = simulation.config.autoscaler;
    let failing_id = deciding.failing.first().map_or("", |group| group.id);
    let mut instructions = Vec::new();
    if timing.is_on_aws {
        instructions.push(Block::Paragraph(plain(TIMEOUTS_ON_AWS)));
    }
    for instruction in remedies::instructions(&changes, autoscaler, failing_id, timing) {
        instructions.push(Block::Paragraph(plain(instruction)));
    }
    vec![
        remedies::table(&changes, deciding.tier_counts.blockers(), timing),
        Block::Section(instructions),
    ]
}

/// Says what happens if every failure is noticed only when the provision time runs out.
fn timeout_note(simulation: &Simulation) -> Option<Block> {
    let outcome = simulation.outcome_with_timeouts()?;
    let mut note = format!(
        "A machine that starts and never joins fails only after {}. If they all do, {}.",
        duration::format(simulation.timing.provision_time),
        outcome_clause(&outcome)
    );
    if simulation.timing.is_on_aws && outcome.times.is_some() {
        note += " ";
        note += TIMEOUTS_ON_AWS;
    }
    Some(Block::Paragraph(plain(note)))
}

/// Describes an outcome in a clause about the autoscaler that can end a sentence.
fn outcome_clause(outcome: &FallbackOutcome) -> String {
    match (outcome.verdict, outcome.times) {
        (Verdict::Always, Some(times)) if !times.max.is_zero() => {
            format!("it falls back after {}", fallback::time_range(times))
        }
        (Verdict::Always, _) => "it falls back at once".to_owned(),
        (Verdict::Sometimes | Verdict::Undecided, _) => "it only sometimes falls back".to_owned(),
        (Verdict::Never, _) => "it never falls back".to_owned(),
    }
}

fn disclaimer(simulation: &Simulation) -> Block {
    let input = code(&simulation.config.label);
    let limitations = prose::list(limitations::list(simulation), usize::MAX);
    Block::Section(vec![
        Block::Paragraph(plain("This is a model, run on ") + input + "."),
        Block::Paragraph(plain(format!("Left out: {limitations}."))),
    ])
}
