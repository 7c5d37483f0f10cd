//! Predicts the flags by which the chart tells the autoscaler which groups to scale.

use super::tree::{Node, Tree};
use super::values::{CLOUD_PROVIDER, CLUSTER_NAME, Values};
use crate::formats::installs::flags::{AUTO_DISCOVERY, Flag, NODES};
use crate::formats::installs::selection;
use crate::formats::installs::word::{Resolution, Word};
use crate::model::autoscaler::{GroupSelection, Layer, Setting};
use crate::text::source::Place;

/// The chart evaluates the tags as templates, and this is the expression that its defaults use.
const CLUSTER_NAME_EXPRESSION: &str = "{{ .Values.autoDiscovery.clusterName }}";

impl Values {
    /// Returns the groups that the values select, or `None` if other values may decide that.
    pub(super) fn group_selection(&self) -> Option<Setting<GroupSelection>> {
        if !self.is_main || !self.selects_groups() {
            return None;
        }
        let mut flags = self.nodes_flags();
        flags.extend(self.discovery_flag());
        flags.extend(self.all_extra_args());
        flags.extend(self.all_custom_args());
        selection::from_flags(&flags, Layer::Helm)
    }

    fn nodes_flags(&self) -> Vec<Flag> {
        let Some(groups) = self.tree.get("autoscalingGroups") else {
            return Vec::new();
        };
        match &groups.node {
            Node::Null => Vec::new(),
            Node::List(items) => items.iter().map(nodes_flag).collect(),
            _ => vec![flag(NODES, None, &groups.place)],
        }
    }

    fn discovery_flag(&self) -> Option<Flag> {
        let discovery = self.tree.get("autoDiscovery");
        let is_aws = self
            .scalar(CLOUD_PROVIDER)
            .is_none_or(|provider| provider.value.known() == Some("aws"));
        if !is_aws {
            let discovery = discovery.or(self.tree.get("autoscalingGroupsnamePrefix"))?;
            return Some(flag(AUTO_DISCOVERY, None, &discovery.place));
        }

        let discovery = discovery?;
        if discovery.text().is_some() {
            return Some(flag(AUTO_DISCOVERY, None, &discovery.place));
        }
        let name = self.scalar(CLUSTER_NAME)?;
        if name.value.is_empty() {
            return None;
        }
        let tags = name
            .value
            .known()
            .and_then(|name| discovery_tags(discovery, name));
        let value = tags.map(|tags| format!("asg:tag={tags}"));
        Some(flag(AUTO_DISCOVERY, value.as_deref(), &name.place))
    }
}

fn nodes_flag(group: &Tree) -> Flag {
    let Some(name) = group.get("name") else {
        return flag(NODES, None, &group.place);
    };
    let min_size = known_text(group.get("minSize")).unwrap_or_default();
    let max_size = known_text(group.get("maxSize")).unwrap_or_default();
    let value = known_text(Some(name)).map(|name| format!("{min_size}:{max_size}:{name}"));
    flag(NODES, value.as_deref(), &name.place)
}

/// Returns the tags joined by commas, or `None` if they are not all known.
fn discovery_tags(discovery: &Tree, cluster_name: &str) -> Option<String> {
    let Some(list) = discovery.get("tags") else {
        return Some(format!(
            "k8s.io/cluster-autoscaler/enabled,k8s.io/cluster-autoscaler/{cluster_name}"
        ));
    };
    let mut tags = Vec::new();
    for item in list.items() {
        let text = item.text()?;
        if item.resolution() != Resolution::Known && !text.contains(CLUSTER_NAME_EXPRESSION) {
            return None;
        }
        tags.push(text.replace(CLUSTER_NAME_EXPRESSION, cluster_name));
    }
    Some(tags.join(","))
}

fn known_text(tree: Option<&Tree>) -> Option<&str> {
    tree.filter(|tree| tree.resolution() == Resolution::Known)?
        .printed()
}

/// Creates a flag, whose value is `None` if it is not known.
fn flag(name: &str, value: Option<&str>, place: &Place) -> Flag {
    let resolution = match value {
        Some(value) => Word::parse(value).resolution_from(0),
        None => Resolution::Unresolved,
    };
    Flag::new(name, value, resolution, place.clone())
}
