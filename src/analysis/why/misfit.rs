//! What to change when a pod did not fit a group.

use std::sync::Arc;

use crate::model::autoscaler::Autoscaler;
use crate::model::fit::Host;
use crate::model::machines::Machine;
use crate::model::node_group::NodeGroup;
use crate::model::nodes::TEMPLATE_TAGS;
use crate::model::observation::Evidence;
use crate::model::pod::Pod;
use crate::text::prose::quote;

const MOST_REASONS: usize = 3;

/// By the given pods, else by what the autoscaler says that the groups lack.
pub fn advice(
    groups: &[&NodeGroup],
    lines: &[Arc<Evidence>],
    autoscaler: &Autoscaler,
    pods: &[Pod],
) -> String {
    let reasons = groups.iter().flat_map(|group| {
        let host = Host::new(group, autoscaler, pods);
        let reason = move |pod: &Pod| {
            Some(format!(
                "On {}, {} {}.",
                group.id,
                quote(&pod.name),
                host.fits(pod).seen.reason()?
            ))
        };
        pods.iter()
            .filter(|pod| !pod.is_daemon)
            .filter_map(reason)
            .collect::<Vec<_>>()
    });
    let reasons: Vec<String> = reasons.take(MOST_REASONS).collect();
    if !reasons.is_empty() {
        return reasons.join(" ");
    }
    let is_from_tags = |group: &&&NodeGroup| {
        group.can_be_empty() && group.nodes.is_none_or(|nodes| nodes.template.is_of_aws)
    };
    let empty: Vec<_> = groups.iter().filter(is_from_tags).collect();
    let lacking = lines
        .iter()
        .flat_map(|line| line.text.split("Insufficient ").skip(1));
    let mut lacking = lacking
        .filter_map(|rest| rest.split([' ', ',', ';', ']', ')']).next())
        .filter(|name| Machine::default().amount(name).is_none());
    let untagged = lacking.find(|name| {
        groups.is_empty()
            || empty.iter().any(|group| {
                group
                    .nodes
                    .is_none_or(|nodes| nodes.template.resources.get(name) == 0)
            })
    });
    let is_by_label = lines
        .iter()
        .any(|line| line.text.contains("node affinity") || line.text.contains("node selector"));
    match (untagged, empty.iter().find(|group| is_by_label && group.zones.len() > 1)) {
        (Some(name), _) => format!(
            "On AWS, an empty group has no {name} without the tag `{TEMPLATE_TAGS}resources/{name}`. With kops, add \
             that to the group's cloudLabels."
        ),
        (_, Some(group)) => format!(
            "While {} is empty, the autoscaler sees only its first zone. If the pod needs another, make one group \
             for each zone; --pod would tell.",
            group.id
        ),
        _ if is_by_label && !empty.is_empty() => format!(
            "Compare the pod's selector with the group's labels. On AWS, an empty group has a label only with the \
             tag `{TEMPLATE_TAGS}label/KEY`."
        ),
        _ => "The lines give the reason. Change the pod's tolerations, selector or requests, or the group's taints, \
            labels or machines; the manifests and --pod would tell which."
            .to_owned(),
    }
}
