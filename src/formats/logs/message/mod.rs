//! The autoscaler's messages from 1.22 to 1.36, in its log and in its events.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use super::timestamps;
use super::timestamps::Stamp;
use crate::model::observation::{Fact, Gravity, Id, Obstacle, shortened};
use crate::model::version::Version;
use crate::text::go::duration;
use crate::text::limits;

/// The text on either side of a phrase.
pub struct Sides<'a> {
    pub before: &'a str,
    after: &'a str,
}

type Reader = fn(&Sides) -> Option<Fact>;

/// Other messages have these phrases too, so it is no fault if the rest is not ours.
const COMMON: &[&str] = &[
    " other pods similar to ",
    " is not ready for scaleup",
    "Upcoming ",
    "configmaps is forbidden",
    "Event(v1.",
    "panic: ",
    "fatal error: ",
    "unknown flag: ",
    "flag provided but not defined: ",
    "Cluster has no ",
];

/// The phrase by which each message is known. File names and line numbers change with the version.
const MESSAGES: &[(&str, Reader)] = &[
    ("Cluster Autoscaler 1.", |line| {
        Some(Fact::Started(Version::of_tag(&format!("1.{}", line.after))))
    }),
    ("FLAG: --expander=", |line| {
        Some(Fact::Expanders(shortened(line.after.trim_matches('"'))))
    }),
    ("configmaps is forbidden", |line| {
        line.after
            .contains("cannot list")
            .then_some(Fact::Forbidden)
    }),
    ("Starting main loop", |_| Some(Fact::Scan)),
    ("Scale up in group ", |line| {
        line.id_before(" finished successfully")
            .map(Fact::Succeeded)
    }),
    ("Scale-up timed out for node group ", |line| {
        line.timed_out(" after ")
    }),
    ("Nodes added to group ", |line| {
        line.timed_out(" failed to register within ")
    }),
    ("Failed adding ", |line| {
        failed(line.after.split_once(" to group ")?.1, " due to ")
    }),
    ("Scale-up failed for group ", |line| {
        failed(line.after, ": ")
    }),
    ("Disabling scale-up for node group ", backoff),
    ("Upcoming ", |line| {
        line.after
            .strip_suffix(" nodes")?
            .parse::<u32>()
            .ok()
            .map(|_| Fact::Deciding)
    }),
    (" is not ready for scaleup", |line| {
        let obstacle = if line.after.starts_with(" - unhealthy") {
            Obstacle::Unhealthy
        } else {
            Obstacle::BackedOff
        };
        Some(Fact::PassedOver(
            id(line.before.rsplit_once("Node group ")?.1)?,
            obstacle,
        ))
    }),
    ("Skipping node group ", |line| {
        let full = line
            .id_before(" - max size reached")
            .map(|group| Fact::PassedOver(group, Obstacle::Full));
        full.or_else(|| {
            [
                "; maximal limit exceeded",
                " quota exceeded",
                "node count limit",
            ]
            .iter()
            .any(|words| line.after.contains(words))
            .then_some(Fact::Limited)
        })
    }),
    ("Max total nodes in cluster reached", |_| {
        Some(Fact::Limited)
    }),
    ("Cluster is not ready for autoscaling", |_| {
        Some(Fact::Limited)
    }),
    ("Cluster has no ", |line| {
        line.after
            .trim_start_matches("ready ")
            .starts_with("nodes")
            .then_some(Fact::Limited)
    }),
    ("Cluster is unhealthy", |_| Some(Fact::Limited)),
    (" can't be scheduled on ", |line| {
        Some(Fact::PassedOver(
            line.id_before(", predicate")?,
            Obstacle::DoesNotFit,
        ))
    }),
    (" other pods similar to ", |_| None),
    ("No expansion options", |_| Some(Fact::NoCandidate)),
    ("pod didn't trigger scale-up", |line| {
        Some(Fact::NotTriggered(obstacles(line.after)))
    }),
    ("Successfully loaded priority configuration", |_| {
        Some(Fact::Loaded)
    }),
    ("Wrong configuration for priority expander: ", |line| {
        Some(Fact::Rejected(reason(line.after)))
    }),
    ("Wrong configmap for priority expander, ", |line| {
        Some(Fact::Rejected(format!("it {}", reason(line.after))))
    }),
    ("cannot unmarshal ", |line| {
        Some(Fact::RejectionDetail(format!(
            "cannot unmarshal {}",
            reason(line.after)
        )))
    }),
    ("Priority expander: node group ", |line| {
        line.id_before(" not found in priority")
            .map(Fact::Unmatched)
    }),
    ("Priority expander: no priorities info found", |_| {
        Some(Fact::NoneRanked)
    }),
    ("priority expander: ", |line| {
        line.id_before(" chosen as the highest available")
            .map(Fact::Top)
    }),
    ("Best option to resize: ", |line| {
        last_id(line.after).map(Fact::Winner)
    }),
    ("Splitting scale-up between ", |_| Some(Fact::Balancing)),
    ("Final scale-up plan: [", |line| {
        line.after
            .split('{')
            .skip(1)
            .map(planned)
            .collect::<Option<_>>()
            .map(Fact::Plan)
    }),
    ("Scale-up: setting group ", |line| {
        line.id_before(" size to ").map(Fact::Attempt)
    }),
    ("failed to increase node group size: ", |line| {
        Some(Fact::Refused(shortened(line.after)))
    }),
    (" scaling failed with ", |line| {
        id(line.before.rsplit_once("ASG ")?.1).map(Fact::CloudRecord)
    }),
    ("StatusMessage: ", |line| {
        Some(Fact::CloudReason(shortened(
            line.after.trim_start_matches('"').split('"').next()?,
        )))
    }),
    ("Could not check instance availability", |_| {
        Some(Fact::CloudRecordDenied)
    }),
    ("Unable to build proper template node for ", |line| {
        Some(Fact::NoTemplate(
            line.id_before(": ")?,
            shortened(line.after.rsplit(": ").next()?),
        ))
    }),
    ("No node info for: ", |line| {
        Some(Fact::NoTemplate(last_id(line.after)?, String::new()))
    }),
    (" can be moved to template-node-for-", |line| {
        id(line.after.rsplit_once("-upcoming-")?.0.rsplit_once('-')?.0).map(Fact::Waiting)
    }),
    ("Error while trying to delete nodes from ", |line| {
        line.id_before(": min size reached")
            .map(Fact::Undeletable)
            .or(Some(Fact::Error(Gravity::Unknown)))
    }),
    (" min size reached, skipping removal", |line| {
        id(line.before.rsplit_once("Node group ")?.1).map(Fact::Undeletable)
    }),
    ("panic: ", died),
    ("fatal error: ", died),
    ("unknown flag: ", died),
    ("flag provided but not defined: ", died),
    ("Event(v1.", |line| {
        Some(Fact::Echo(
            read(line.after.split_once(" reason: '")?.1.split_once("' ")?.1)
                .filter(|(_, sides)| sides.before.is_empty())?
                .0
                .into(),
        ))
    }),
];

/// Each line that can tell us anything has one of these. The last are how the header of an error starts.
pub fn phrases() -> Vec<&'static str> {
    MESSAGES
        .iter()
        .map(|(phrase, _)| *phrase)
        .chain(["E0", "E1", "F0", "F1"])
        .collect()
}

static FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| {
    AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostFirst)
        .build(MESSAGES.iter().map(|(phrase, _)| phrase))
        .expect("the phrases are few")
});

pub fn count_in(line: &str) -> usize {
    FINDER.find_iter(line).count()
}

/// What a line says. Its first phrase decides, as what follows may quote anything.
pub fn read(line: &str) -> Option<(Fact, Sides<'_>)> {
    match known(line) {
        unread @ (None | Some((Fact::Garbled, _))) => error(line).or(unread),
        read => read,
    }
}

fn known(line: &str) -> Option<(Fact, Sides<'_>)> {
    let found = FINDER.find(line)?;
    let (phrase, reader) = &MESSAGES[found.pattern().as_usize()];
    let sides = Sides {
        before: &line[..found.start()],
        after: &line[found.end()..],
    };
    let is_ours = || {
        !COMMON.contains(phrase)
            && (phrase.starts_with(' ') || sides.before.is_empty() || sides.before.ends_with("] "))
    };
    let fact = if sides.before.ends_with("] \"") {
        Some(Fact::Structured)
    } else {
        reader(&sides).or_else(|| is_ours().then_some(Fact::Garbled))
    };
    Some((fact?, sides))
}

fn error(line: &str) -> Option<(Fact, Sides<'_>)> {
    let (before, after) = line.split_at(
        line.find(".go:")
            .and_then(|file| Some(file + line[file..].find("] ")? + "] ".len()))?,
    );
    let gravity = match timestamps::header(before)?.0 {
        'F' => Gravity::Fatal,
        // This file has the loop, which gives up a scan at any error.
        'E' if before.contains(" static_autoscaler.go:") => Gravity::EndsScan,
        'E' => Gravity::Unknown,
        _ => return None,
    };
    Some((Fact::Error(gravity), Sides { before, after }))
}

impl Sides<'_> {
    fn id_before(&self, end: &str) -> Option<Id> {
        id(self.after.split_once(end)?.0)
    }

    fn timed_out(&self, separator: &str) -> Option<Fact> {
        let (group, time) = self.after.split_once(separator)?;
        Some(Fact::TimedOut(
            id(group)?,
            duration::parse(time.split(' ').next()?).ok(),
        ))
    }
}

fn id(text: &str) -> Option<Id> {
    let text = text.trim();
    (1..=limits::ID_BYTES)
        .contains(&text.len())
        .then(|| text.into())
}

/// An id at the end of a message, without the remark that someone has added or the rest of a JSON string.
fn last_id(text: &str) -> Option<Id> {
    let words = text.split(['"', '\\']).next()?.split(' ');
    id(&words
        .take_while(|word| word.starts_with(char::is_alphanumeric))
        .collect::<Vec<_>>()
        .join(" "))
}

fn failed(text: &str, separator: &str) -> Option<Fact> {
    let (group, reason) = text.split_once(separator)?;
    Some(Fact::Failed(
        id(group)?,
        shortened(reason.split(';').next()?),
    ))
}

/// Go's runtime and the parser of flags write their last words without a header.
fn died(line: &Sides) -> Option<Fact> {
    let starts_message = line.before.is_empty() || line.before.ends_with(' ');
    (starts_message && !line.before.contains(".go:")).then_some(Fact::Error(Gravity::Fatal))
}

fn backoff(line: &Sides) -> Option<Fact> {
    let (group, rest) = line.after.split_once(" until ")?;
    let length = Stamp::in_prefix(line.before).and_then(|stamp| stamp.time_until(rest));
    let code = rest
        .split_once("errorCode=")
        .map(|(_, code)| shortened(code));
    Some(Fact::BackoffBegan {
        group: id(group)?,
        length,
        code: code.unwrap_or_default(),
    })
}

/// One entry of a plan: `spot-a 0->1 (max: 10)}`.
fn planned(entry: &str) -> Option<Id> {
    id(entry.split_once("->")?.0.rsplit_once(' ')?.0)
}

fn reason(text: &str) -> String {
    shortened(
        text.trim_end_matches("Ignoring update.")
            .trim_end()
            .trim_end_matches('.'),
    )
}

/// Of a list such as `1 max node group size reached, 2 Insufficient cpu`.
fn obstacles(counts: &str) -> Vec<Obstacle> {
    const WORDS: [(Obstacle, &[&str]); 5] = [
        (
            Obstacle::Limited,
            &["max cluster ", "exceeded quota", "quota exceeded"],
        ),
        (Obstacle::BackedOff, &["in backoff"]),
        (Obstacle::Unhealthy, &["not ready for scale-up"]),
        (Obstacle::Full, &["max node group size reached"]),
        (
            Obstacle::DoesNotFit,
            &["Insufficient ", "node(s) ", "Too many pods"],
        ),
    ];
    let known = WORDS
        .iter()
        .filter(|(_, words)| words.iter().any(|word| counts.contains(word)))
        .map(|(obstacle, _)| *obstacle);
    let has_counts = counts
        .rsplit_once(':')
        .is_none_or(|(_, list)| !list.trim().is_empty());
    known.chain(has_counts.then_some(Obstacle::Other)).collect()
}
