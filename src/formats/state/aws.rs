//! The answer of `aws autoscaling describe-auto-scaling-groups`.

use serde::Deserialize;

use crate::model::manifests::Size;
use crate::model::node_group::ListedGroup;
use crate::model::nodes::{Architecture, Market, Nodes, Template};
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::prose;
use crate::text::yaml::Field;

const TAGS: &str = "k8s.io/cluster-autoscaler/";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct AutoScalingGroup {
    min_size: Option<i32>,
    max_size: Option<i32>,
    desired_capacity: Option<i32>,
    availability_zones: Vec<String>,
    mixed_instances_policy: Option<Policy>,
    tags: Vec<Tag>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Policy {
    instances_distribution: Distribution,
    launch_template: LaunchTemplate,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Distribution {
    on_demand_base_capacity: Option<i64>,
    on_demand_percentage_above_base_capacity: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct LaunchTemplate {
    overrides: Vec<Override>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Override {
    instance_type: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Tag {
    key: String,
    value: String,
}

/// The groups in a list, each an object or just a name. Where some are tagged for the autoscaler
/// to discover, the others are not its own, and a note says so.
pub fn groups<'a>(
    items: impl Iterator<Item = Field<'a>>,
) -> Result<(Vec<ListedGroup>, Option<Diagnostic>)> {
    let (mut tagged, mut untagged) = (Vec::new(), Vec::new());
    for item in items {
        let name = if item.is_collection() {
            item.get("AutoScalingGroupName")
        } else {
            item
        };
        let id = name
            .text()
            .filter(|id| !id.is_empty())
            .map_or_else(|| name.required(), Ok)?;
        let parsed: AutoScalingGroup = if item.is_collection() {
            item.deserialize()?
        } else {
            AutoScalingGroup::default()
        };
        let list = if parsed.tags(TAGS).any(|(key, _)| key == "enabled") {
            &mut tagged
        } else {
            &mut untagged
        };
        let size = Size {
            min: parsed.min_size,
            max: parsed.max_size,
        };
        list.push(ListedGroup {
            size,
            target: parsed.desired_capacity,
            nodes: parsed.nodes(),
            ..ListedGroup::new(id, Some(name.place()))
        });
    }
    if tagged.is_empty() {
        return Ok((untagged, None));
    }
    let names = prose::list(untagged.iter().map(|group| prose::quote(&group.id)), 3);
    let note = Diagnostic::note(format!(
        "left out {names} of AWS's groups: the others have the tag {TAGS}enabled"
    ));
    Ok((
        tagged,
        (!untagged.is_empty()).then_some(
            note.help("if the autoscaler manages one all the same, add it with --group"),
        ),
    ))
}

impl AutoScalingGroup {
    /// The tags that start with `prefix`, without it.
    fn tags(&self, prefix: &str) -> impl Iterator<Item = (&str, &str)> {
        self.tags
            .iter()
            .filter_map(move |tag| Some((tag.key.strip_prefix(prefix)?, tag.value.as_str())))
    }

    /// Without a policy, the launch template decides the market, and it is not in this answer.
    fn nodes(&self) -> Option<Nodes> {
        let policy = self.mixed_instances_policy.as_ref();
        let overrides = policy
            .iter()
            .flat_map(|policy| &policy.launch_template.overrides);
        let machine_types: Vec<String> = overrides
            .filter_map(|entry| entry.instance_type.clone())
            .collect();
        let market = |Policy {
                          instances_distribution: shares,
                          ..
                      }: &Policy| {
            Market::of_policy(
                shares.on_demand_base_capacity,
                shares.on_demand_percentage_above_base_capacity,
                self.max_size,
            )
        };
        let mut nodes = Nodes {
            market: policy.map(market),
            architecture: machine_types
                .first()
                .map(|machine| Architecture::of_machine(machine)),
            machine_types,
            zones: self.availability_zones.clone(),
            on_demand_base: policy
                .and_then(|policy| policy.instances_distribution.on_demand_base_capacity)
                .unwrap_or(0),
            template: Template {
                is_of_aws: true,
                zone: self.availability_zones.first().cloned(),
                ..Template::default()
            },
            ..Nodes::default()
        };
        self.tags
            .iter()
            .for_each(|tag| nodes.add_tag(&tag.key, &tag.value));
        // Only the tags tell of its taints, so its nodes are taken to have them too.
        nodes.template.extra_taints.clear();
        (policy.is_some() || !self.tags.is_empty()).then_some(nodes)
    }
}
