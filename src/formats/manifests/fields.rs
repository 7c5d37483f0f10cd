//! The fields of a manifest that we read, as they are spelled there. `review` lists those that change.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde_json::Value;

use crate::formats::object;
use crate::formats::object::Object;
use crate::model::nodes::TEMPLATE_TAGS;
use crate::text::source::{Located, Source, Span};
use crate::text::yaml::Field;

/// Under `spec`, for every kind of manifest. The autoscaler's settings and payloads are compared by their effect.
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

pub type Fields = BTreeMap<&'static str, Located<Value>>;

/// For each object in a file, by where its name is written.
pub fn read(source: &Arc<Source>) -> HashMap<Span, Fields> {
    let of_object = |object: Object| {
        let field = |&path: &&'static str| {
            let field = path.split('.').fold(object.root.get("spec"), Field::get);
            Some((
                path,
                Located {
                    value: value(field)?,
                    place: field.key_place(),
                },
            ))
        };
        Ok(Some((
            object.name().place().span,
            PATHS.iter().filter_map(field).collect(),
        )))
    };
    // The file has been read before, and any error told.
    object::read_all(source, of_object)
        .into_iter()
        .flatten()
        .collect()
}

/// Without what we do not read, and without an order that means nothing.
fn value(field: Field) -> Option<Value> {
    let mut value = field.to_json();
    match (field.name, &mut value) {
        ("taints", Value::Array(taints)) => taints.sort_by_key(Value::to_string),
        ("cloudLabels", Value::Object(tags)) => {
            tags.retain(|key, _| key.starts_with(TEMPLATE_TAGS))
        }
        ("subnets", Value::Array(subnets)) => {
            subnets
                .iter_mut()
                .filter_map(Value::as_object_mut)
                .for_each(|subnet| subnet.retain(|key, _| key == "name" || key == "zone"));
        }
        _ => {}
    }
    let is_empty = value.as_array().is_some_and(Vec::is_empty)
        || value.as_object().is_some_and(|map| map.is_empty());
    (!is_empty && !value.is_null()).then_some(value)
}
