//! What `review` prints. Text and Markdown share their lines, which are raw text.

pub mod json;
pub mod markdown;
pub mod text;

use super::names::Names;
use super::{fallback, rows};
use crate::analysis::lint::Finding;
use crate::analysis::review::{Answer, Difference, Pair, Review, Status};
use crate::text::prose;

/// Of each sort of line, for one cluster. JSON has them all.
const MOST_LINES: usize = 20;

impl Status {
    fn name(self) -> &'static str {
        match self {
            Self::Unchanged => "unchanged",
            Self::Changed => "changed",
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Error => "error",
        }
    }
}

/// A word or two, and a sentence that counts the clusters.
fn verdict(review: &Review) -> (&'static str, String) {
    let count = |is_counted: fn(&Difference) -> bool| review.clusters.iter().filter(|own| is_counted(own)).count();
    let counts = [
        (count(|own| own.is_worse), "worse"),
        (count(|own| !own.is_worse && own.status == Status::Error), "with errors"),
        (count(|own| !own.is_worse && own.status == Status::Changed), "changed"),
        (count(|own| !own.is_worse && own.status == Status::Added), "added"),
        (review.count(Status::Removed), "removed"),
        (review.count(Status::Unchanged), "unchanged"),
    ];
    let counts = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|&(count, what)| format!("{} {what}", prose::count(count, "cluster")));
    let word = match () {
        () if review.is_worse() => "Worse",
        () if review.count(Status::Error) > 0 => "Cannot tell",
        () if count(|own| !own.unjudged.is_empty()) > 0 => "No worse in the files that can be judged",
        () => "No worse",
    };
    (word, prose::list(counts, usize::MAX) + ".")
}

/// Those that change, the worst first.
fn worth_telling(review: &Review) -> Vec<&Difference> {
    let mut clusters: Vec<_> = review.clusters.iter().filter(|own| own.status != Status::Unchanged).collect();
    clusters.sort_by_key(|own| (!own.is_worse, own.status != Status::Error));
    clusters
}

/// A cluster's name, and what becomes of it.
fn title(cluster: &Difference) -> (&str, &'static str) {
    let word = match cluster.status {
        Status::Added if cluster.is_worse => "added, with findings",
        _ if cluster.is_worse => "worse",
        status => status.name(),
    };
    (cluster.name.as_deref().unwrap_or(rows::OTHER_FILES), word)
}

fn lines(cluster: &Difference) -> Vec<String> {
    let choices =
        cluster.pods.iter().flat_map(|pair| pair.base.iter().chain(&pair.head)).flat_map(|own| &own.first_choice);
    let ids = cluster.groups.iter().map(|pair| &pair.name).chain(choices);
    let names = Names::new(ids.map(String::as_str), cluster.name.as_deref());
    let priority = |pair: &Pair<i64>| format!("priority of {}: {}", names.raw(&pair.name), shift(pair, i64::to_string));
    let finding = |word: &str, Finding { rule, diagnostic, .. }: &Finding| {
        format!("{word} {}[{}]: {}", diagnostic.severity.name(), rule.name, diagnostic.located())
    };
    let mut pods: Vec<&Pair<Answer>> = cluster.pods.iter().filter(|_| cluster.status != Status::Removed).collect();
    pods.sort_by_key(|pair| !pair.loses_fallback());
    let mut new: Vec<&Finding> = cluster.new_findings.iter().collect();
    new.sort_by_key(|own| std::cmp::Reverse(own.diagnostic.severity));

    let unread = |error| format!("the base has an error, so old findings may show as new: {error}");
    let is_only_patterns = cluster.patterns_change && cluster.groups.is_empty() && cluster.status == Status::Changed;
    let sorts: [Vec<String>; 9] = [
        cluster.errors.iter().map(|error| format!("error: {}", error.located())).collect(),
        cluster.base_error.iter().map(|error| unread(error.located())).collect(),
        cluster.groups.iter().filter(|_| cluster.status != Status::Removed).map(priority).collect(),
        Vec::from_iter(
            is_only_patterns
                .then(|| "the patterns in its files change, but not the priority of any known group".to_owned()),
        ),
        cluster.settings.iter().map(|pair| format!("{}: {}", pair.name, shift(pair, String::clone))).collect(),
        pods.into_iter().flat_map(|pair| answer(pair, &names)).collect(),
        new.into_iter().map(|own| finding("new", own)).collect(),
        cluster.fixed_findings.iter().map(|own| finding("fixed", own)).collect(),
        cluster
            .unjudged
            .iter()
            .filter(|_| cluster.errors.is_empty() && cluster.base_error.is_none())
            .map(|file| format!("{file} changes, and cannot be judged"))
            .collect(),
    ];
    let shortened = |mut lines: Vec<String>| {
        let more = lines.drain(MOST_LINES.min(lines.len())..).count();
        lines.into_iter().chain((more > 0).then(|| format!("and {more} more lines like these")))
    };
    sorts.into_iter().flat_map(shortened).collect()
}

fn answer(pair: &Pair<Answer>, names: &Names) -> Vec<String> {
    let markets = |own: &Answer| prose::list(own.markets.iter().map(|market| market.name()), 3);
    let groups = |own: &Answer| prose::list(own.first_choice.iter().map(|id| names.raw(id)), 4);
    let or_none = |text: String| if text.is_empty() { "none".to_owned() } else { text };
    let differs = |show: &dyn Fn(&Answer) -> String| pair.base.as_ref().map(show) != pair.head.as_ref().map(show);
    let fallback = |own: &Answer| fallback::brief(&own.outcome);
    let in_use = |own: &Answer| if own.priorities_decide { "in use" } else { "not in use" }.to_owned();

    let kind = pair.head.iter().chain(&pair.base).next().map(|own| format!("{}:", own.pods));
    let first_choice = match (differs(&markets), differs(&groups)) {
        (true, true) => shift(pair, |own| {
            if own.markets.is_empty() { or_none(groups(own)) } else { format!("{} ({})", markets(own), groups(own)) }
        }),
        (true, false) => shift(pair, |own| or_none(markets(own))),
        (false, _) => shift(pair, |own| or_none(groups(own))),
    };
    let is_ever_unused = pair.base.iter().chain(&pair.head).any(|own| !own.priorities_decide);
    let priorities = is_ever_unused.then(|| format!("  priorities: {}", shift(pair, in_use)));
    let rest = [format!("  first choice: {first_choice}"), format!("  fallback: {}", shift(pair, fallback))];
    kind.into_iter().chain(priorities).chain(rest).collect()
}

/// Before and after, or only the one if they are the same.
fn shift<T>(pair: &Pair<T>, show: impl Fn(&T) -> String) -> String {
    let [base, head] = [&pair.base, &pair.head].map(|own| own.as_ref().map_or_else(|| "none".to_owned(), &show));
    if base == head { format!("{head}, as before") } else { format!("{base} → {head}") }
}
