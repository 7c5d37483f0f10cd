//! The autoscaler's messages from 1.22 to 1.36, in its log and in its events.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use super::clock::Stamp;
use crate::model::observation::{Fact, Id, Obstacle, shortened};
use crate::model::version::Version;
use crate::text::go::duration;
use crate::text::limits;

/// The text on either side of a phrase.
pub struct Sides<'a> {
    pub before: &'a str,
    after: &'a str,
}

type Reader = fn(&Sides) -> Option<Fact>;

/// At verbosity 4 each event is logged again, after this.
const ECHO: &str = "Event(v1.";

/// The phrase by which each message is known. File names and line numbers change with the version.
const MESSAGES: &[(&str, Reader)] = &[
    ("Cluster Autoscaler 1.", |own| Some(Fact::Started(Version::of_tag(&format!("1.{}", own.after))))),
    ("FLAG: --expander=", |own| Some(Fact::Expanders(shortened(own.after.trim_matches('"'))))),
    ("configmaps is forbidden", |own| own.after.contains("cannot list").then_some(Fact::Forbidden)),
    ("Starting main loop", |_| Some(Fact::Scan)),
    ("Scale up in group ", |own| own.id_before(" finished successfully").map(Fact::Succeeded)),
    ("Scale-up timed out for node group ", |own| own.timed_out(" after ")),
    ("Nodes added to group ", |own| own.timed_out(" failed to register within ")),
    ("Failed adding ", |own| failed(own.after.split_once(" to group ")?.1, " due to ")),
    ("Scale-up failed for group ", |own| failed(own.after, ": ")),
    ("Disabling scale-up for node group ", backoff),
    ("Upcoming ", |own| own.after.strip_suffix(" nodes")?.parse::<u32>().ok().map(|_| Fact::Deciding)),
    (" is not ready for scaleup", |own| {
        let obstacle = if own.after.starts_with(" - unhealthy") { Obstacle::Unhealthy } else { Obstacle::BackedOff };
        Some(Fact::PassedOver(id(own.before.rsplit_once("Node group ")?.1)?, obstacle))
    }),
    ("Skipping node group ", |own| {
        let full = own.id_before(" - max size reached").map(|group| Fact::PassedOver(group, Obstacle::Full));
        full.or_else(|| own.after.contains("; maximal limit exceeded").then_some(Fact::Limited))
    }),
    ("Max total nodes in cluster reached", |_| Some(Fact::Limited)),
    ("Cluster is not ready for autoscaling", |_| Some(Fact::Limited)),
    (" can't be scheduled on ", |own| Some(Fact::PassedOver(own.id_before(", predicate")?, Obstacle::DoesNotFit))),
    ("No expansion options", |_| Some(Fact::NoCandidate)),
    ("pod didn't trigger scale-up", |own| Some(Fact::NotTriggered(obstacles(own.after)))),
    ("Successfully loaded priority configuration", |_| Some(Fact::Loaded)),
    ("Wrong configuration for priority expander: ", |own| Some(Fact::Rejected(reason(own.after)))),
    ("Wrong configmap for priority expander, ", |own| Some(Fact::Rejected(format!("it {}", reason(own.after))))),
    ("cannot unmarshal ", |own| Some(Fact::RejectionDetail(format!("cannot unmarshal {}", reason(own.after))))),
    ("Priority expander: node group ", |own| own.id_before(" not found in priority").map(Fact::Unmatched)),
    ("Priority expander: no priorities info found", |_| Some(Fact::NoneRanked)),
    ("priority expander: ", |own| own.id_before(" chosen as the highest available").map(Fact::Top)),
    ("Best option to resize: ", |own| last_id(own.after).map(Fact::Winner)),
    ("Splitting scale-up between ", |_| Some(Fact::Balancing)),
    ("Final scale-up plan: [", |own| own.after.split('{').skip(1).map(planned).collect::<Option<_>>().map(Fact::Plan)),
    ("Scale-up: setting group ", |own| own.id_before(" size to ").map(Fact::Attempt)),
    ("failed to increase node group size: ", |own| Some(Fact::Refused(shortened(own.after)))),
];

pub fn phrases() -> Vec<&'static str> {
    MESSAGES.iter().map(|(phrase, _)| *phrase).collect()
}

static FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let phrases = phrases().into_iter().chain([ECHO]);
    AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(phrases).expect("the phrases are few")
});

pub fn count_in(line: &str) -> usize {
    FINDER.find_iter(line).count()
}

/// What a line says. Its first phrase decides, as what follows may quote anything.
pub fn read(line: &str) -> Option<(Fact, Sides<'_>)> {
    let found = FINDER.find(line)?;
    let (_, reader) = MESSAGES.get(found.pattern().as_usize())?;
    let sides = Sides { before: &line[..found.start()], after: &line[found.end()..] };
    Some((reader(&sides)?, sides))
}

impl Sides<'_> {
    fn id_before(&self, end: &str) -> Option<Id> {
        id(self.after.split_once(end)?.0)
    }

    fn timed_out(&self, separator: &str) -> Option<Fact> {
        let (group, time) = self.after.split_once(separator)?;
        Some(Fact::TimedOut(id(group)?, duration::parse(time.split(' ').next()?).ok()))
    }
}

fn id(text: &str) -> Option<Id> {
    let text = text.trim();
    (1..=limits::ID_BYTES).contains(&text.len()).then(|| text.into())
}

/// An id at the end of a message, without the remark that someone has added or the rest of a JSON string.
fn last_id(text: &str) -> Option<Id> {
    let words = text.split(['"', '\\']).next()?.split(' ');
    id(&words.take_while(|word| word.starts_with(char::is_alphanumeric)).collect::<Vec<_>>().join(" "))
}

fn failed(text: &str, separator: &str) -> Option<Fact> {
    let (group, reason) = text.split_once(separator)?;
    Some(Fact::Failed(id(group)?, shortened(reason.split(';').next()?)))
}

fn backoff(own: &Sides) -> Option<Fact> {
    let (group, rest) = own.after.split_once(" until ")?;
    let length = Stamp::in_prefix(own.before).and_then(|stamp| stamp.time_until(rest));
    let code = rest.split_once("errorCode=").map(|(_, code)| shortened(code));
    Some(Fact::BackoffBegan { group: id(group)?, length, code: code.unwrap_or_default() })
}

/// One entry of a plan: `spot-a 0->1 (max: 10)}`.
fn planned(entry: &str) -> Option<Id> {
    id(entry.split_once("->")?.0.rsplit_once(' ')?.0)
}

fn reason(text: &str) -> String {
    shortened(text.trim_end_matches("Ignoring update.").trim_end().trim_end_matches('.'))
}

/// Of a list such as `1 max node group size reached, 2 Insufficient cpu`.
fn obstacles(counts: &str) -> Vec<Obstacle> {
    const WORDS: [(Obstacle, &[&str]); 4] = [
        (Obstacle::BackedOff, &["in backoff"]),
        (Obstacle::Unhealthy, &["not ready for scale-up"]),
        (Obstacle::Full, &["max node group size reached"]),
        (Obstacle::DoesNotFit, &["Insufficient ", "node(s) ", "Too many pods"]),
    ];
    WORDS.iter().filter(|(_, words)| words.iter().any(|word| counts.contains(word))).map(|(own, _)| *own).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fact(line: &str) -> Option<Fact> {
        read(line).map(|(fact, _)| fact)
    }

    #[test]
    fn the_wording_of_other_versions_reads_the_same() {
        let passed = |obstacle| Some(Fact::PassedOver("a b".into(), obstacle));
        for (line, expected) in [
            ("Node group a b is not ready for scaleup", passed(Obstacle::BackedOff)),
            ("Node group a b is not ready for scaleup - backoff", passed(Obstacle::BackedOff)),
            ("Node group a b is not ready for scaleup - unhealthy", passed(Obstacle::Unhealthy)),
            (
                "Pod p can't be scheduled on a b, predicate checking error: Insufficient cpu",
                passed(Obstacle::DoesNotFit),
            ),
            (
                "Pod n/p can't be scheduled on a b, predicate \"TaintToleration\" didn't pass",
                passed(Obstacle::DoesNotFit),
            ),
            ("Best option to resize: a b <-- why?", Some(Fact::Winner("a b".into()))),
            (r#""message": "Best option to resize: a\n","#, Some(Fact::Winner("a".into()))),
            ("Skipping node group a; maximal limit exceeded for [cpu]", Some(Fact::Limited)),
            ("3 other pods similar to p can't be scheduled on a b", None),
            ("Reverting timed-out scale-up for node group a by 1", None),
            (
                "Final scale-up plan: [{a 0->1 (max: 9)} {b 2->4 (max: 9)}]",
                Some(Fact::Plan(vec!["a".into(), "b".into()])),
            ),
        ] {
            assert_eq!(fact(line), expected, "{line}");
        }
    }

    #[test]
    fn a_message_inside_another_does_not_count() {
        assert_eq!(fact("Event(v1.ObjectReference{}): Scale-up: setting group a size to 1"), None);
        let quoting = "Scale-up failed for group a: Best option to resize: b";
        assert_eq!(fact(quoting), Some(Fact::Failed("a".into(), "Best option to resize: b".into())));
    }
}
