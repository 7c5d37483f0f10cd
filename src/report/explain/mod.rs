//! What `explain` prints: the node groups in the order in which the priority expander prefers them,
//! the pods that fit each one, and the autoscaler's settings.
//!
//! Text has to fit 80 columns, so it uses short names and leaves out details. Markdown has room for
//! whole ids and for every column.

mod groups;
mod json;
mod pods;
mod settings;

use serde_json::Value;

use super::document::{Block, Document, Inline, code, message, plain};
use super::names::ShortNames;
use super::printed::{Format, Report, Summary};
use super::terminal::{BOLD, RED};
use crate::analysis::explain::Explanation;
use crate::model::autoscaler::Autoscaler;
use crate::model::node_group::Registration;
use crate::model::priorities::LOWEST_EFFECTIVE_PRIORITY;

const MAX_GROUPS_IN_SUMMARY: usize = 3;
const MAX_GROUPS_IN_NOTE: usize = 5;

impl Report for Explanation<'_> {
    fn is_success(&self) -> bool {
        self.config.payload.loads()
    }

    fn summary(&self) -> Summary {
        if !self.config.payload.loads() {
            return Summary::new("no priorities", "the payload is missing or does not load");
        }
        if let Some(reason) = self.config.autoscaler.why_unused() {
            return Summary::new("not in use", reason.to_string());
        }
        let first_choice = &self.forecasts[0].first_choice;
        if first_choice.is_empty() {
            return Summary::new("first choice", "none can grow");
        }
        let groups = short_names(self).list(first_choice, MAX_GROUPS_IN_SUMMARY);
        Summary::new("first choice", groups)
    }

    fn document(&self, format: Format) -> Document {
        match format {
            Format::Markdown => markdown_document(self),
            Format::Text | Format::Json => text_document(self),
        }
    }

    fn json(&self) -> Value {
        json::to_json(self)
    }
}

fn text_document(explanation: &Explanation) -> Document {
    let config = explanation.config;
    let names = short_names(explanation);
    let mut blocks = Vec::new();
    if let Some(reason) = config.autoscaler.why_unused() {
        let warning = plain("The priorities are not in use: ") + code(reason.to_string()) + ".";
        blocks.push(Block::Paragraph(warning.styled(RED.bold())));
    }
    blocks.extend(missing_template_warning(explanation));
    blocks.push(Block::Paragraph(
        plain("Priorities by ") + code(&config.label),
    ));
    if !explanation.ranked_groups.is_empty() {
        blocks.extend(groups::narrow_table(&explanation.ranked_groups, &names));
    }
    if pods::has_special_classes(explanation) {
        blocks.push(pods::outline(explanation, &names));
    }
    if !explanation.unused_patterns.is_empty() {
        let patterns = groups::pattern_lines(explanation.unused_patterns.iter().copied());
        blocks.push(Block::Section(vec![
            unused_patterns_title(explanation),
            patterns,
        ]));
    }
    blocks.push(settings::narrow_table(config.autoscaler));

    let mut notes = notes(explanation, &names);
    if !explanation.ranked_groups.is_empty() {
        notes.extend(names.legend().map(message));
    }
    blocks.push(Block::Paragraph(Inline::join(notes, " ")));
    blocks.into()
}

fn markdown_document(explanation: &Explanation) -> Document {
    let config = explanation.config;
    let mut blocks = Vec::new();
    if let Some(reason) = config.autoscaler.why_unused() {
        let warning = plain("The priorities are not in use").styled(BOLD);
        blocks.push(Block::Paragraph(warning + ": " + code(reason.to_string())));
    }
    blocks.extend(missing_template_warning(explanation));
    let title = plain("Priorities").styled(BOLD) + " by " + code(&config.label);
    blocks.push(Block::Paragraph(title));
    if !explanation.ranked_groups.is_empty() {
        blocks.push(groups::full_table(&explanation.ranked_groups));
    }
    if pods::has_special_classes(explanation) {
        blocks.extend(pods::tables(explanation));
    }
    if !explanation.unused_patterns.is_empty() {
        blocks.push(unused_patterns_title(explanation));
        blocks.push(groups::pattern_table(&explanation.unused_patterns));
    }
    blocks.push(settings::full_table(config.autoscaler));

    let notes = notes(explanation, &short_names(explanation));
    blocks.push(Block::Paragraph(Inline::join(notes, " ")));
    blocks.into()
}

fn missing_template_warning(explanation: &Explanation) -> Option<Block> {
    let reason = explanation.config.why_template_is_missing()?;
    let warning = plain("The autoscaler scales up no group at all: ") + message(reason) + ".";
    Some(Block::Paragraph(warning.styled(RED.bold())))
}

fn short_names(explanation: &Explanation) -> ShortNames {
    let ids = explanation
        .ranked_groups
        .iter()
        .map(|ranked| ranked.group.id);
    ShortNames::new(ids, explanation.cluster_name)
}

/// Introduces the patterns that give no known group its priority.
fn unused_patterns_title(explanation: &Explanation) -> Block {
    let title = if explanation.ranked_groups.is_empty() {
        "No group is known, so here are the tiers alone; add manifests, --group or --groups:"
    } else {
        "Patterns that decide for no known group:"
    };
    Block::Paragraph(plain(title))
}

/// Returns the sentences that say how to read the ranking.
fn notes(explanation: &Explanation, names: &ShortNames) -> Vec<Inline> {
    let autoscaler = explanation.config.autoscaler;
    let ranking = &explanation.ranked_groups;
    let mut notes = Vec::new();
    if autoscaler.why_unused().is_none() {
        notes.push(plain(
            "Of the groups that fit the pending pods, the highest priority wins.",
        ));
        notes.push(tie_note(autoscaler));
    }
    if ranking
        .iter()
        .any(|ranked| ranked.winning_pattern.is_none())
    {
        notes.push(plain(
            "An unmatched group grows only when no matched group can.",
        ));
    }
    let mut priorities = ranking.iter().filter_map(groups::priority);
    if priorities.any(|priority| priority < LOWEST_EFFECTIVE_PRIORITY) {
        notes.push(plain("A priority below -1 counts as unmatched."));
    }
    if autoscaler.balances() {
        notes.push(plain(
            "Balancing is on, so a scale-up may also spread to similar groups of any priority.",
        ));
    }
    if pods::has_special_classes(explanation)
        && !explanation.forecasts[0].class_fit.class.is_workload()
    {
        notes.push(plain("To try a pod's CPU and memory, give it with --pod."));
    }
    notes.extend(unregistered_notes(explanation, names));
    notes
}

fn tie_note(autoscaler: &Autoscaler) -> Inline {
    match autoscaler.expanders().as_deref() {
        Some(["priority"] | ["priority", "random"]) => plain("Ties are broken at random."),
        Some(["priority", next, ..]) => {
            plain("Ties go to ") + code(*next) + ", and then to chance."
        }
        _ => plain("Ties go to the next expander in the chain, and then to chance."),
    }
}

/// Names the groups that are missing from the ranking because the autoscaler does not know them.
fn unregistered_notes(explanation: &Explanation, names: &ShortNames) -> Vec<Inline> {
    let unregistered = &explanation.unregistered;
    let mut notes = Vec::new();
    for (registration, reason) in [
        (
            Registration::MissingFromStatus,
            "the autoscaler's status does not list",
        ),
        (
            Registration::NotSelected,
            "the autoscaler's flags do not select",
        ),
        (Registration::LeftOutByKops, "kops does not register"),
    ] {
        let groups: Vec<Inline> = unregistered
            .iter()
            .filter(|group| group.registration == registration)
            .map(|group| code(names.shorten(group.id)))
            .collect();
        if !groups.is_empty() {
            let groups = Inline::list(groups, MAX_GROUPS_IN_NOTE);
            notes.push(plain("Left out, as ") + reason + " them: " + groups + ".");
        }
    }
    if unregistered.iter().any(|group| group.needs_newer_kops()) {
        notes.push(plain(
            "kops registers the other zones of a group from version 1.36.",
        ));
    }
    notes
}
