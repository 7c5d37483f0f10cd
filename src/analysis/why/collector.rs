//! Gathers logs, events and the status into one record.

use std::collections::HashSet;
use std::io::Read;
use std::ops::RangeInclusive;
use std::time::Duration;

use jiff::Timestamp;

use super::Record;
use crate::formats::logs::Log;
use crate::formats::state::events::Saved;
use crate::model::autoscaler::Autoscaler;
use crate::model::cluster::Cluster;
use crate::model::node_group;
use crate::model::node_group::ListedGroup;
use crate::model::observation::{Fact, Observation};
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::go::duration;
use crate::text::{limits, prose};

pub struct LogCollector {
    pub since: Option<Duration>,
    /// Of the logs so far. `None` before the first.
    pub lines: Option<u64>,
    /// Why there is less of the log than was asked for.
    pub doubts: Vec<String>,
    shows_work: bool,
    /// The events that the logs repeat. They count only where a log has nothing else, as grep may leave it.
    echoes: Vec<Observation>,
    now: Timestamp,
    record: Record,
    events: Vec<Observation>,
    is_recognised: bool,
    /// The latest time that `since` has left out.
    latest_too_old: Option<Timestamp>,
    /// The times in which the logs so far show the autoscaler at work.
    covered: Vec<RangeInclusive<Timestamp>>,
    overlapping: Vec<String>,
    undated: Vec<String>,
    unrecognised: Vec<String>,
}

/// What was read.
pub struct Reading {
    pub record: Record,
    pub lines: Option<u64>,
    /// What had to be assumed.
    pub caveats: Vec<String>,
    pub doubts: Vec<String>,
}

impl LogCollector {
    pub fn new(since: Option<Duration>) -> Self {
        Self {
            since,
            lines: None,
            doubts: Vec::new(),
            shows_work: false,
            echoes: Vec::new(),
            now: Timestamp::now(),
            record: Record::default(),
            events: Vec::new(),
            is_recognised: false,
            latest_too_old: None,
            covered: Vec::new(),
            overlapping: Vec::new(),
            undated: Vec::new(),
            unrecognised: Vec::new(),
        }
    }

    pub fn open<'a>(&self, name: &str, reader: Box<dyn Read + 'a>) -> Result<Log<'a>> {
        Log::open(name, reader, self.now)
    }

    /// The oldest first, whichever way they were given.
    pub fn in_order(mut logs: Vec<Log>) -> Vec<Log> {
        logs.sort_by_key(|log| log.start);
        logs
    }

    pub fn read(&mut self, log: Log) -> Result<()> {
        let (name, is_undated, mut is_recognised) =
            (log.name.to_string(), log.is_undated, log.is_recognised);
        self.shows_work |= log.shows_work;
        if log.is_cut {
            self.doubts
                .push(format!("The records in {name} are cut short."));
        }
        self.lines.get_or_insert(0);
        let (mut active, mut overlaps): (Option<RangeInclusive<Timestamp>>, bool) = (None, false);
        let lines = log.read(|observation| {
            is_recognised |= observation.fact.is_distinctive();
            // A replica that is not the leader logs its start while another one works.
            let is_start = matches!(
                observation.fact,
                Fact::Started(_) | Fact::Expanders(_) | Fact::Error(_)
            );
            if let Some(time) = observation.evidence.time {
                if self.covered.iter().any(|span| span.contains(&time)) {
                    overlaps |= !is_start;
                    return;
                }
                if !is_start {
                    active = Some(active.as_ref().map_or(time, |span| *span.start())..=time);
                }
            }
            self.shows_work |= observation.fact.shows_work();
            match observation {
                _ if !self.is_recent(&observation) => {}
                Observation {
                    fact: Fact::Echo(fact),
                    evidence,
                } => {
                    if self.echoes.len() < limits::ATTEMPTS {
                        self.echoes.push(Observation {
                            fact: *fact,
                            evidence,
                        });
                    }
                }
                _ => self.record.observe(observation),
            }
        })?;
        self.lines = self.lines.map(|before| before + lines);
        self.covered.extend(active);
        if overlaps {
            self.overlapping.push(name.clone());
        }
        self.is_recognised |= is_recognised;
        if is_undated {
            self.undated.push(name.clone());
        }
        if !is_recognised {
            self.unrecognised.push(name);
        }
        Ok(())
    }

    pub fn add(
        &mut self,
        Saved {
            mut events,
            groups,
            has_status,
            ..
        }: Saved,
        cluster: &mut Cluster,
    ) {
        self.is_recognised |= has_status || !events.is_empty();
        events.retain(|event| self.is_recent(event));
        self.events.extend(events);
        cluster.listed_groups.extend(groups);
    }

    /// What has no time is kept.
    fn is_recent(&mut self, observation: &Observation) -> bool {
        let is_too_old = |time: &Timestamp| {
            self.since.is_some_and(|since| {
                self.now.duration_since(*time).as_secs_f64() > since.as_secs_f64()
            })
        };
        let too_old = observation.evidence.time.filter(is_too_old);
        self.latest_too_old = self.latest_too_old.max(too_old);
        too_old.is_none()
    }

    /// The cluster learns the groups that it names.
    pub fn finish(mut self, cluster: &mut Cluster) -> Result<Reading> {
        if !self.record.has_decisions() {
            self.events.append(&mut self.echoes);
        }
        self.record.observe_events(self.events);
        let has_status = cluster
            .listed_groups
            .iter()
            .any(|group| group.state.is_some());
        if let Some((since, latest)) = self.since.zip(self.latest_too_old)
            && !self.record.has_facts
            && !has_status
        {
            let error = Diagnostic::error(format!(
                "the input shows nothing of the autoscaler in the last {}",
                duration::format(since)
            ));
            return Err(error.help(format!(
                "its last message is of {latest:.0}; --since counts back from now"
            )));
        }
        if !self.is_recognised && !has_status && self.record.errors.is_empty() {
            return Err(Diagnostic::error("the input shows nothing of the autoscaler")
                .help("give its log with --log; or its events or its status ConfigMap as paths; or use --fetch"));
        }
        let (named, mut caveats, mut doubts) = (self.record.groups(), Vec::new(), self.doubts);
        caveats.extend(set_aside_if_foreign(cluster, &named)?);
        cluster.listed_groups.extend(named);
        if !self.unrecognised.is_empty() {
            doubts.push(format!(
                "Nothing of the autoscaler is in {}.",
                prose::list(self.unrecognised, 5)
            ));
        } else if self.lines.is_some() && !self.shows_work {
            doubts.push(
                "The log ends before the autoscaler's first scan, or is of a replica that is not the leader."
                    .to_owned(),
            );
        }
        if !self.undated.is_empty() {
            caveats.push(format!(
                "The year and the zone of {} are assumed.",
                prose::list(self.undated, 5)
            ));
        }
        if !self.overlapping.is_empty() {
            let names = prose::list(self.overlapping, 5);
            caveats.push(format!(
                "Lines of {names} are left out where an earlier log covers the same time."
            ));
        }
        if self.lines.is_some() && !self.record.is_verbose {
            caveats.push(
                "No line of verbosity 4 is shown, so causes may be hidden. With --v=2 the autoscaler's log tells the \
                 top tier and the pods that do not fit; with --v=4 also full groups and successes."
                    .to_owned(),
            );
        }
        if self.lines.is_none() {
            doubts.push(
                "Without a log, attempts and causes may be missing: events are thinned, and kept only for a while."
                    .to_owned(),
            );
        }
        Ok(Reading {
            record: self.record,
            lines: self.lines,
            caveats,
            doubts,
        })
    }
}

/// Manifests that have none of the groups that the autoscaler names would only mislead.
fn set_aside_if_foreign(cluster: &mut Cluster, named: &[ListedGroup]) -> Result<Option<String>> {
    let known: HashSet<&str> = node_group::candidates(cluster.manifests.as_ref(), named)?
        .iter()
        .filter(|group| group.group.is_some())
        .map(|group| group.id)
        .collect();
    let is_foreign = !known.is_empty()
        && !named.is_empty()
        && named.iter().all(|group| !known.contains(group.id.as_str()));
    let Some(fleet) = cluster.manifests.take_if(|_| is_foreign) else {
        return Ok(None);
    };
    (cluster.name, cluster.autoscaler) = (None, Autoscaler::default());
    let names = prose::list(named.iter().map(|group| &group.id), 3);
    Ok(Some(format!(
        "The manifests are of another cluster, {}, and are left aside: none of their groups is among {names}.",
        fleet.name
    )))
}
