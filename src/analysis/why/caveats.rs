//! What the evidence hints at or cannot show.

use std::collections::BTreeSet;

use super::causes::Grounds;
use super::record::Sign;
use crate::model::observation::Obstacle;
use crate::text::{limits, prose};

const MOST_NAMED: usize = 5;

impl Grounds<'_> {
    pub fn caveats(&self) -> Vec<String> {
        let Self { record, attempts, order, subject, .. } = self;
        let lacks_priorities = !order.has_priorities && subject.is_none_or(|subject| subject.payload.loads());
        let full = self.status.iter().filter(|group| group.is_full()).map(|group| group.id.as_str());
        let all = [
            self.limit(),
            self.idle_patterns(),
            attempts.is_empty().then(|| "No scale-up is shown. The autoscaler reads the priorities only during one, so its silence does not prove them sound; `kops-priority check` judges them.".to_owned()),
            (lacks_priorities && !attempts.is_empty()).then(|| "No priorities are known for these groups, so only the words Spot and On-Demand in their names tell which is preferred. Give the manifests or the ConfigMap too.".to_owned()),
            naming("Full, and perhaps preferred", self.undecided(Obstacle::Full)),
            naming("No fit for some pod, and perhaps preferred", self.undecided(Obstacle::DoesNotFit)),
            naming("Full, by the autoscaler's status", full.collect()),
            (record.attempts.dropped > 0).then(|| {
                let (kept, dropped) = (limits::ATTEMPTS, record.attempts.dropped);
                format!("Only the last {kept} attempts are looked at, and not the {dropped} before them.")
            }),
            record.lacks_signs.then(|| "The log names too many groups to follow them all, so causes may be missing. Give a part of it.".to_owned()),
        ];
        all.into_iter().flatten().collect()
    }

    fn limit(&self) -> Option<String> {
        let line = self.record.signs.get(&Sign::Limited)?.evidence.first()?;
        let (file, number, words) = (&line.file, line.line, prose::quote(&line.text));
        Some(format!("Something outside the priorities held up scale-ups: {file}:{number} says {words}."))
    }

    /// The log never names a group that a catch-all pattern has ranked too low.
    fn idle_patterns(&self) -> Option<String> {
        let best = self.attempts.iter().map(|attempt| self.order.rank(&attempt.group)).max()?;
        let idle = self.order.idle_above(best).next().filter(|_| self.order.has_priorities)?;
        Some(format!(
            "The pattern {} has a higher priority, {}, than any group that was tried, and matches no group in the input. If it should, compare it with the group's whole id.",
            prose::quote(idle.entry.pattern.text()),
            idle.priority
        ))
    }

    /// The groups that had this obstacle, and may or may not have lost by it.
    fn undecided(&self, wanted: Obstacle) -> BTreeSet<&str> {
        let groups = self.record.signs.keys().filter_map(|sign| match sign {
            Sign::PassedOver { group, obstacle, instead } if *obstacle == wanted => {
                self.order.would_have_won(group, wanted, instead.as_ref()).is_none().then_some(&**group)
            }
            _ => None,
        });
        groups.collect()
    }
}

fn naming(what: &str, groups: BTreeSet<&str>) -> Option<String> {
    (!groups.is_empty()).then(|| format!("{what}: {}.", prose::list(groups, MOST_NAMED)))
}
