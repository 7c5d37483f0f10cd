//! Lists the sources of an Argo CD Application. Each source is a directory or a Helm chart.

use crate::formats::object::Object;
use crate::text::yaml::Field;

pub(super) struct ApplicationSource<'a> {
    /// The field `spec.source`, or one item of `spec.sources`.
    pub(super) spec: Field<'a>,
    /// The field `spec.destination.namespace`, which all sources share.
    pub(super) namespace: Field<'a>,
}

/// Returns the sources of an Application or an ApplicationSet, and nothing for any other object.
pub(super) fn sources(object: Object<'_>) -> Vec<ApplicationSource<'_>> {
    let application = match object.kind {
        "Application" => object.root.get("spec"),
        "ApplicationSet" => object.root.get("spec").get("template").get("spec"),
        _ => return Vec::new(),
    };
    let namespace = application.get("destination").get("namespace");
    let listed = application.get("sources").items();
    listed
        .chain([application.get("source")])
        .filter(|spec| spec.has_key())
        .map(|spec| ApplicationSource { spec, namespace })
        .collect()
}
