//! The words for a fallback and its remedies, which several commands share.

use std::iter;
use std::time::Duration;

use serde_json::{Value, json};

use super::terminal::columns;
use crate::analysis::simulate::{Change, NOT_READY_TIME, Outcome, Times, Timing, Verdict, WhatIf};
use crate::model::autoscaler::{Autoscaler, Layer};
use crate::text::go::duration::format as span;
use crate::text::prose;

/// Where the user can change the autoscaler's settings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Installer {
    Kops,
    HyperShift,
    /// A Deployment or Helm values, or nothing that we know of.
    Own,
}

impl Installer {
    pub fn of(autoscaler: &Autoscaler) -> Self {
        match autoscaler.runs.as_ref().map(|runs| runs.layer) {
            Some(Layer::Cluster) => Self::Kops,
            Some(Layer::HostedCluster) => Self::HyperShift,
            _ => Self::Own,
        }
    }
}

pub fn range(Times { min, max, .. }: Times) -> String {
    if min == max {
        span(min)
    } else {
        format!("{} to {}", span(min), span(max))
    }
}

/// In a word or two.
pub fn brief(outcome: &Outcome) -> String {
    match (outcome.verdict, outcome.times) {
        (Verdict::Always, Some(times)) if times.max.is_zero() => "at once".into(),
        (Verdict::Always, Some(times)) => range(times),
        (Verdict::Never, _) => "never".into(),
        (Verdict::Undecided, _) => "cannot tell".into(),
        _ => "sometimes".into(),
    }
}

pub fn seconds(duration: Duration) -> Value {
    if duration.subsec_nanos() == 0 {
        duration.as_secs().into()
    } else {
        duration.as_secs_f64().into()
    }
}

pub fn times(outcome: &Outcome) -> Value {
    json!(
        outcome.times.map(
            |times| json!({"min": seconds(times.min), "median": seconds(times.median), "max": seconds(times.max)})
        )
    )
}

/// What a change is, after "with".
pub fn name(change: Change, blockers: usize) -> String {
    match change {
        Change::Nothing => "things as they are".to_owned(),
        Change::FewerGroups(count) => format!(
            "{} instead of {blockers}",
            prose::count(count, "failing group")
        ),
        Change::ProvisionTime(time) => format!("a provision time of {}", span(time)),
        Change::InitialBackoff(time, None) => format!("an initial backoff of {}", span(time)),
        Change::InitialBackoff(time, Some(_)) => {
            format!("initial backoff and reset of {}", span(time))
        }
    }
}

pub fn table(what_ifs: &[WhatIf], blockers: usize, timing: &Timing) -> String {
    let title = |time: Duration| match time {
        _ if time == timing.provision_time => format!("by timeout ({})", span(time)),
        Duration::ZERO => "at once".to_owned(),
        _ => format!("after {}", span(time)),
    };
    let head = iter::once("Time to fall back, if failures are seen".to_owned())
        .chain(timing.failure_times().into_iter().map(title))
        .collect();
    let row = |WhatIf { change, outcomes }: &WhatIf| {
        iter::once(format!("  with {}", name(*change, blockers)))
            .chain(outcomes.iter().map(brief))
            .collect()
    };
    columns(
        &iter::once(head)
            .chain(what_ifs.iter().map(row))
            .collect::<Vec<Vec<String>>>(),
    )
    .join("\n")
        + "\n"
}

/// How to make a change. `id` is that of a failing group, which shows the cloud.
pub fn how(
    change: Change,
    installer: Installer,
    id: &str,
    cloud: Option<&str>,
    timing: &Timing,
) -> Option<String> {
    let text = match (change, installer) {
        (Change::Nothing, _) => return None,
        (Change::FewerGroups(_), _) if super::names::is_on_gce(id) => {
            "Fewer groups: on GCE each zone of a group counts as one, so keep fewer of either."
        }
        (Change::FewerGroups(_), _) if id.starts_with("Machine") && id.contains('/') => {
            "Fewer groups: these pools have no mixed-instances policy, so keep fewer Spot pools."
        }
        (Change::FewerGroups(_), _) if cloud != Some("aws") => {
            "Fewer groups: keep only one for each zone, architecture and set of taints."
        }
        (Change::FewerGroups(_), _) => {
            "Fewer groups: of those with the same zones, one architecture and the same taints, keep one, with all \
             their machine types in its mixedInstancesPolicy."
        }
        (Change::ProvisionTime(_), Installer::Kops) => {
            "Provision time: set spec.clusterAutoscaler.maxNodeProvisionTime; a healthy node must still join within it."
        }
        (Change::ProvisionTime(_), Installer::HyperShift) => {
            "Provision time: set spec.autoscaling.maxNodeProvisionTime; a healthy node must still join within it."
        }
        (Change::ProvisionTime(_), Installer::Own) => {
            "Provision time: set --max-node-provision-time; a healthy node must still join within it."
        }
        (Change::InitialBackoff(..), Installer::Kops) => {
            "Initial backoff: kops cannot set this; it is the autoscaler's flag --initial-node-group-backoff-duration."
        }
        (Change::InitialBackoff(..), Installer::HyperShift) => {
            "Initial backoff: HyperShift cannot set --initial-node-group-backoff-duration."
        }
        (Change::InitialBackoff(..), Installer::Own) => {
            "Initial backoff: set --initial-node-group-backoff-duration."
        }
    };
    // From 1.36, a node of a scale-up that has timed out no longer counts as coming.
    let (Change::ProvisionTime(time), None | Some(..36)) = (change, timing.version.minor()) else {
        return Some(text.to_owned());
    };
    let or_flag = if timing.version.minor() == Some(35) {
        ", or the autoscaler's max-node-startup-time"
    } else {
        ""
    };
    let and_again = if time + timing.initial_backoff <= NOT_READY_TIME {
        ", and by then its group is tried again"
    } else {
        ""
    };
    Some(format!(
        "{text} A node that joins and is never Ready still blocks for {}{or_flag}{and_again}.",
        span(NOT_READY_TIME)
    ))
}
