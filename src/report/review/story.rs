//! What becomes of one cluster, as lines of raw text. Text and Markdown share them.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde_json::Value;

use crate::analysis::lint::{Finding, RULES};
use crate::analysis::review::fields::{self, FieldChange};
use crate::analysis::review::{Answer, Difference, Pair, Status};
use crate::model::nodes::Market;
use crate::report::names::Names;
use crate::report::{fallback, rows};
use crate::text::prose::{self, quote};

/// Of each sort of line, for one cluster. JSON has them all.
const MOST_LINES: usize = 20;

pub struct ClusterSummary<'a> {
    pub cluster: &'a Difference,
    pub name: &'a str,
    /// What matters most, in the users' words.
    pub headline: String,
    /// Is that something to look at, even if it is not worse?
    pub is_notable: bool,
    /// The other reasons, and the causes with their places.
    pub reasons: Vec<String>,
    pub details: Vec<String>,
}

impl<'a> ClusterSummary<'a> {
    pub fn of(cluster: &'a Difference) -> Self {
        let choices = cluster
            .pods
            .iter()
            .flat_map(|pair| pair.base.iter().chain(&pair.head))
            .flat_map(|answer| &answer.first_choice);
        let ids = cluster
            .groups
            .iter()
            .map(|pair| &pair.name)
            .chain(choices)
            .chain(cluster.fields.iter().map(|change| &change.id));
        let names = Names::new(
            ids.map(String::as_str)
                .filter(|id| Some(*id) != cluster.name.as_deref()),
            cluster.name.as_deref(),
        );
        let mut new: Vec<&Finding> = cluster.new_findings.iter().collect();
        let position =
            |finding: &Finding| RULES.iter().position(|rule| rule.name == finding.rule.name);
        new.sort_by_key(|finding| (Reverse(finding.diagnostic.severity), position(finding)));
        let mut effects = effects(cluster).into_iter();

        let notable = match (cluster.errors.first(), cluster.unjudged.first()) {
            (Some(_), _) if !cluster.is_worse => {
                Some("cannot tell, as the change cannot be read whole".to_owned())
            }
            (_, Some(file)) if !cluster.is_worse || effects.len() == 0 => Some(format!(
                "cannot tell, as {} changes and cannot be judged",
                quote(file)
            )),
            _ => effects
                .next()
                .or_else(|| Some(new.first()?.diagnostic.message.clone())),
        };
        let notable = notable.or_else(|| {
            cluster
                .silenced
                .first()
                .map(|_| "the change hides something from its review".to_owned())
        });
        let unread = |error: String| {
            format!("the base has an error, so old findings may show as new: {error}")
        };
        let reasons = [
            effects.collect(),
            cluster
                .errors
                .iter()
                .map(|error| format!("error: {}", error.located()))
                .collect(),
            cluster
                .unjudged
                .iter()
                .map(|file| {
                    format!(
                        "{} changes, and cannot be judged; review what it renders to",
                        quote(file)
                    )
                })
                .collect(),
            cluster
                .fields
                .iter()
                .map(|change| field(change, &names))
                .collect(),
            cluster
                .settings
                .iter()
                .map(|pair| format!("{}: {}", pair.name, shift(pair, String::clone)))
                .collect(),
            new.iter()
                .map(|new| {
                    finding(
                        "new",
                        new,
                        notable.as_ref() != Some(&new.diagnostic.message),
                    )
                })
                .collect(),
            cluster
                .silenced
                .iter()
                .map(|line| format!("silenced: {line}"))
                .collect(),
            cluster
                .base_error
                .iter()
                .map(|error| unread(error.located()))
                .collect(),
        ];
        Self {
            cluster,
            name: cluster.name.as_deref().unwrap_or(rows::OTHER_FILES),
            is_notable: notable.is_some(),
            headline: notable.unwrap_or_else(|| cluster.status.name().to_owned()),
            reasons: reasons.into_iter().flat_map(shortened).collect(),
            details: if cluster.status == Status::Removed {
                Vec::new()
            } else {
                details(cluster, &names)
            },
        }
    }
}

/// What happens to whom, the gravest first.
fn effects(cluster: &Difference) -> Vec<String> {
    let who = |pairs: Vec<&Pair<Answer>>| {
        let (first, others) = pairs.split_first()?;
        let pods = first.base.as_ref()?.demand.describe();
        Some(if others.is_empty() {
            pods
        } else {
            format!(
                "{} and {} of pod",
                pods.trim_end_matches(','),
                prose::count(others.len(), "other kind")
            )
        })
    };
    let losers = cluster
        .pods
        .iter()
        .filter(|pair| cluster.status != Status::Removed && pair.loses_fallback());
    let (unsure, lost): (Vec<_>, Vec<_>) = losers.partition(|pair| {
        pair.head
            .as_ref()
            .is_some_and(|head| head.outcome.times.is_some())
    });
    let (homeless, lost): (Vec<_>, Vec<_>) = lost.into_iter().partition(|pair| {
        pair.head
            .as_ref()
            .is_some_and(|head| head.demand.is_given() && head.first_choice.is_empty())
    });
    let is_spot = |markets: &BTreeSet<Market>| markets.iter().any(|market| market.is_spot());
    let market = cluster.pods.iter().find_map(|Pair { base, head, .. }| {
        let (base, head) = base.as_ref().zip(head.as_ref()).filter(|(base, head)| {
            is_spot(&base.markets) && head.markets.contains(&Market::OnDemand)
        })?;
        let order = match (is_spot(&head.markets), head.has_spot) {
            (true, _) if base.markets.contains(&Market::OnDemand) => return None,
            (true, _) => "as readily as",
            (false, true) => "before",
            (false, false) => "in place of",
        };
        let whose = if head.demand.name() == "ordinary" {
            String::new()
        } else {
            format!(" for {}", head.demand.describe().trim_end_matches(','))
        };
        Some(format!("On-Demand is now bought {order} Spot{whose}"))
    });
    let lines = [
        cluster
            .out_of_use
            .as_ref()
            .map(|reason| format!("the priorities go out of use: {reason}")),
        who(lost).map(|pods| format!("{pods} lose their fallback")),
        who(homeless).map(|pods| format!("{pods} no longer fit a group that can grow")),
        who(unsure).map(|pods| format!("{pods} lose their sure fallback")),
        market,
        (cluster.loses_configmap
            && cluster.out_of_use.is_none()
            && cluster.status == Status::Changed)
            .then(|| {
                "no file holds the priorities' ConfigMap any more, so something else must apply it"
                    .to_owned()
            }),
    ];
    lines.into_iter().flatten().collect()
}

fn details(cluster: &Difference, names: &Names) -> Vec<String> {
    let priority = |pair: &Pair<i64>| {
        format!(
            "priority of {}: {}",
            names.raw(&pair.name),
            shift(pair, i64::to_string)
        )
    };
    let mut pods: Vec<&Pair<Answer>> = cluster.pods.iter().collect();
    pods.sort_by_key(|pair| !pair.loses_fallback());
    let told: BTreeSet<&String> = cluster
        .fields
        .iter()
        .filter(|change| change.field == "autoscalePriority")
        .map(|change| &change.id)
        .collect();
    let is_only_patterns =
        cluster.patterns_change && cluster.groups.is_empty() && cluster.status == Status::Changed;
    let sorts = [
        cluster
            .groups
            .iter()
            .filter(|pair| !told.contains(&pair.name))
            .map(priority)
            .collect(),
        Vec::from_iter(is_only_patterns.then(|| {
            "the patterns in its files change, but not the priority of any known group".to_owned()
        })),
        pods.into_iter()
            .flat_map(|pair| answer(pair, names))
            .collect(),
        cluster
            .fixed_findings
            .iter()
            .map(|fixed| finding("fixed", fixed, true))
            .collect(),
    ];
    sorts.into_iter().flat_map(shortened).collect()
}

fn shortened(mut lines: Vec<String>) -> Vec<String> {
    let more = lines.drain(MOST_LINES.min(lines.len())..).count();
    if more > 0 {
        lines.push(format!("and {more} more lines like these"));
    }
    lines
}

fn finding(
    word: &str,
    Finding {
        rule, diagnostic, ..
    }: &Finding,
    is_untold: bool,
) -> String {
    let place = diagnostic
        .place
        .as_ref()
        .map(|place| format!(" at {place}"))
        .unwrap_or_default();
    let help = if word == "new" {
        diagnostic.help.as_deref()
    } else {
        None
    };
    let text: Vec<&str> = is_untold
        .then_some(diagnostic.message.as_str())
        .into_iter()
        .chain(help)
        .collect();
    format!(
        "{word} {}[{}]{place}: {}",
        diagnostic.severity.name(),
        rule.name,
        text.join("; ")
    )
}

fn field(
    FieldChange {
        id,
        field,
        base,
        head,
        place,
    }: &FieldChange,
    names: &Names,
) -> String {
    let show = |value: &Option<Value>| match value {
        None => "unset".to_owned(),
        Some(Value::String(text)) => text.clone(),
        Some(other) => other.to_string().replace('"', "").replace(',', ", "),
    };
    let change = match (*field, head) {
        (fields::NAME, Some(_)) => "added".to_owned(),
        (fields::NAME, None) => "removed".to_owned(),
        _ => quote(&format!("{field}: {} → {}", show(base), show(head))),
    };
    format!(
        "{}: {change} ({}:{})",
        names.raw(id),
        place.source.name,
        place.position().line
    )
}

fn answer(pair: &Pair<Answer>, names: &Names) -> Vec<String> {
    let first_choice = |answer: &Answer| {
        let groups = prose::list(answer.first_choice.iter().map(|id| names.raw(id)), 4);
        match prose::list(answer.markets.iter().map(|market| market.name()), 3) {
            _ if groups.is_empty() => "none".to_owned(),
            markets if markets.is_empty() => groups,
            markets => format!("{markets} ({groups})"),
        }
    };
    let fallback = |answer: &Answer| match answer.outcome.times {
        Some(times)
            if times.max.is_zero() && !answer.markets.iter().any(|market| market.is_spot()) =>
        {
            "not needed".to_owned()
        }
        _ if answer.has_unseen_fallback => "only with a running node to go by".to_owned(),
        _ => fallback::brief(&answer.outcome),
    };
    let Some(any) = pair.head.as_ref().or(pair.base.as_ref()) else {
        return Vec::new();
    };
    let pods = any.demand.describe().trim_end_matches(',').to_owned();
    match (&pair.base, &pair.head) {
        (None, _) => vec![format!(
            "new, {pods}: first choice {}; fallback {}",
            first_choice(any),
            fallback(any)
        )],
        (_, None) if any.demand.pods().is_given() => {
            vec![format!("{pods}: no longer among the workloads")]
        }
        (_, None) => vec![format!("{pods}: no group is left for them")],
        _ => vec![
            format!("{pods}:"),
            format!("  first choice: {}", shift(pair, first_choice)),
            format!("  fallback: {}", shift(pair, fallback)),
        ],
    }
}

/// Before and after, or only the one if they are the same.
fn shift<T>(pair: &Pair<T>, show: impl Fn(&T) -> String) -> String {
    let [base, head] = [&pair.base, &pair.head]
        .map(|answer| answer.as_ref().map_or_else(|| "none".to_owned(), &show));
    if base == head {
        format!("{head}, as before")
    } else {
        format!("{base} → {head}")
    }
}
