//! What the autoscaler says that it did, in its log, its events or its status.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;

use super::version::Version;

/// A group's id. One is shared by many records of a long log.
pub type Id = Arc<str>;

#[derive(Clone)]
pub struct Observation {
    pub fact: Fact,
    pub evidence: Arc<Evidence>,
}

/// The line that shows a fact.
#[derive(Debug, PartialEq, Eq)]
pub struct Evidence {
    pub file: Arc<str>,
    pub line: u64,
    pub time: Option<Timestamp>,
    /// The autoscaler's own words, cut short if they are long.
    pub text: String,
}

/// In the order in which one scan tells them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fact {
    Started(Version),
    /// The value of its flag `--expander`.
    Expanders(String),
    /// It may not list ConfigMaps, which only the priority expander asks for.
    Forbidden,
    Scan,
    Succeeded(Id),
    /// With the time that the attempt had taken.
    TimedOut(Id, Option<Duration>),
    /// With the cloud's reason.
    Failed(Id, String),
    BackoffBegan {
        group: Id,
        length: Option<Duration>,
        code: String,
    },
    /// There are pending pods to find a group for.
    Deciding,
    PassedOver(Id, Obstacle),
    NoCandidate,
    /// A limit on the whole cluster, or its health, forbids a scale-up.
    Limited,
    /// A pod got no node, with what stood in the way, which is nothing if there is no group. It names none.
    NotTriggered(Vec<Obstacle>),
    Loaded,
    Rejected(String),
    /// More of the reason for a rejection, on a line of its own.
    RejectionDetail(String),
    Unmatched(Id),
    NoneRanked,
    /// One of the candidates with the highest priority.
    Top(Id),
    Winner(Id),
    Balancing,
    /// The groups that are to get nodes.
    Plan(Vec<Id>),
    Attempt(Id),
    /// The call for the last attempt failed.
    Refused(String),
    /// The cloud's record of a failure in this group follows.
    CloudRecord(Id),
    /// The reason in that record.
    CloudReason(String),
    /// It may not read that record.
    CloudRecordDenied,
    /// With the reason, where there is one.
    NoTemplate(Id, String),
    /// A pod waits for a node that counts as coming.
    Waiting(Id),
    /// Machines that never came cannot be given up, as the group is at its minimum size.
    Undeletable(Id),
    /// An error that we have no name for.
    Error(Gravity),
    /// An event, which verbosity 4 logs again.
    Echo(Box<Fact>),
    /// It starts like a message that we know, and goes on otherwise.
    Garbled,
    /// A message in the form `"words" key="value"`.
    Structured,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gravity {
    Unknown,
    EndsScan,
    Fatal,
}

/// Why a group was no candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Obstacle {
    BackedOff,
    Unhealthy,
    Full,
    DoesNotFit,
    Limited,
    Other,
}

impl Fact {
    /// Could only the autoscaler have written it?
    pub fn is_distinctive(&self) -> bool {
        !matches!(
            self,
            Self::Forbidden | Self::RejectionDetail(_) | Self::CloudReason(_) | Self::Error(_)
        )
    }

    /// Is it told in a scan, and never before the first?
    pub fn shows_work(&self) -> bool {
        self.is_distinctive()
            && !matches!(
                self,
                Self::Started(_)
                    | Self::Expanders(_)
                    | Self::CloudRecord(_)
                    | Self::CloudRecordDenied
            )
    }
}

impl Evidence {
    pub fn new(file: &Arc<str>, line: u64, time: Option<Timestamp>, text: &str) -> Arc<Self> {
        Arc::new(Self {
            file: Arc::clone(file),
            line,
            time,
            text: shortened(text),
        })
    }
}

/// Enough of a text from a log to recognise it by.
pub fn shortened(text: &str) -> String {
    const MOST_BYTES: usize = 240;
    let text = text.trim();
    if text.len() > MOST_BYTES {
        [&text[..text.floor_char_boundary(MOST_BYTES)], "..."].concat()
    } else {
        text.to_owned()
    }
}
