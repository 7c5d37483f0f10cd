//! Extracts the raw values of the manifest fields that influence our results.
//!
//! `review` compares these between two revisions, so that it can list each change with the name
//! and the value that the user wrote.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde_json::Value;

use crate::formats::object::{self, Object};
use crate::model::nodes::TEMPLATE_TAG_PREFIX;
use crate::text::source::{Located, Source, Span};
use crate::text::yaml::Field;

/// The paths of the fields below `spec`, for all kinds of manifest together. Custom priorities and
/// most autoscaler settings are not listed, because `review` compares them by their effect.
const PATHS: &[&str] = &[
    "autoscalePriority",
    "autoscale",
    "role",
    "manager",
    "minSize",
    "maxSize",
    "maxPrice",
    "gcpProvisioningModel",
    "machineType",
    "mixedInstancesPolicy.instances",
    "mixedInstancesPolicy.onDemandBase",
    "mixedInstancesPolicy.onDemandAboveBase",
    "mixedInstancesPolicy.instanceRequirements",
    "suspendProcesses",
    "zones",
    "subnets",
    "networking.subnets",
    "taints",
    "nodeLabels",
    "cloudLabels",
    "rootVolumeSize",
    "rootVolume.size",
    "kubelet.taints",
    "kubelet.nodeLabels",
    "kubelet.evictionHard",
    "kubelet.kubeReserved",
    "kubelet.systemReserved",
    "containerd.nvidiaGPU.enabled",
    "containerd.gvisor.enabled",
    "cloudProvider",
    "kubernetesVersion",
    "clusterAutoscaler.enabled",
    "clusterAutoscaler.image",
    "clusterAutoscaler.createPriorityExpanderConfig",
    "clusterAutoscaler.awsUseStaticInstanceList",
    "autoScaling.min",
    "autoScaling.max",
    "arch",
    "platform.aws.instanceType",
    "platform.aws.placement.marketType",
    "platform.gcp.machineType",
    "platform.gcp.provisioningModel",
    "platform.gcp.zone",
    "platform.azure.vmSize",
];

/// The fields that one manifest sets, by their path below `spec`.
pub(crate) type Fields = BTreeMap<&'static str, Located<Value>>;

/// Returns the fields of each manifest in a file, by the span of the manifest's name.
pub(crate) fn read(source: &Arc<Source>) -> HashMap<Span, Fields> {
    let manifests = object::parse_each(source, |object| {
        let name_span = object.name().place().span;
        Ok(Some((name_span, read_fields(object))))
    });
    // Any error was reported when the file was first read.
    manifests.unwrap_or_default().into_iter().collect()
}

fn read_fields(object: Object) -> Fields {
    let spec = object.root.get("spec");
    let mut fields = Fields::new();
    for &path in PATHS {
        let field = path.split('.').fold(spec, Field::get);
        let value = normalize(field.name, field.to_json());
        if !is_empty(&value) {
            let place = field.key_place();
            fields.insert(path, Located { value, place });
        }
    }
    fields
}

/// Removes the differences that cannot affect our results from the value of the field `name`.
fn normalize(name: &str, mut value: Value) -> Value {
    match (name, &mut value) {
        ("taints", Value::Array(taints)) => taints.sort_by_key(Value::to_string),
        ("cloudLabels", Value::Object(tags)) => {
            tags.retain(|key, _| key.starts_with(TEMPLATE_TAG_PREFIX));
        }
        ("subnets", Value::Array(subnets)) => {
            for subnet in subnets.iter_mut().filter_map(Value::as_object_mut) {
                subnet.retain(|key, _| key == "name" || key == "zone");
            }
        }
        _ => {}
    }
    value
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Array(items) => items.is_empty(),
        Value::Object(entries) => entries.is_empty(),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_order_of_taints_is_ignored() {
        assert_eq!(
            normalize("taints", json!(["b:NoSchedule", "a:NoSchedule"])),
            json!(["a:NoSchedule", "b:NoSchedule"])
        );
    }

    #[test]
    fn only_the_name_and_the_zone_of_a_subnet_count() {
        let subnets = json!([{"name": "a", "zone": "us-east-1a", "cidr": "10.0.0.0/24"}]);
        assert_eq!(
            normalize("subnets", subnets),
            json!([{"name": "a", "zone": "us-east-1a"}])
        );
    }
}
