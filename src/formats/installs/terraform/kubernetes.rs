//! Converts the resources of Terraform's Kubernetes and kubectl providers to Kubernetes objects.
//!
//! The typed resources have a schema of their own, with nested blocks and different names. Only the
//! fields that the parsers read are converted.

use super::tree;
use crate::model::configmap::{KEY, NAME_PART};
use crate::text::diagnostic::Result;
use crate::text::heuristics;
use crate::text::source::Span;
use crate::text::yaml::{Field, Node};

/// Returns the documents that a resource applies. There are none if it is unrelated.
pub(super) fn to_documents(resource_type: &str, resource: Field) -> Result<Vec<Node<'static>>> {
    let mut documents = Vec::new();
    if resource_type == "kubernetes_manifest" {
        documents.extend(copy(resource.get("manifest")));
    } else if resource_type == "kubectl_manifest" {
        if let Some(yaml) = resource.get("yaml_body").excerpt()
            && yaml.text.contains("expander")
        {
            documents = yaml.parse()?;
        }
    } else if resource_type.starts_with("kubernetes_config_map") {
        documents.extend(to_configmap(resource)?);
    } else if resource_type.starts_with("kubernetes_deployment") {
        documents.extend(to_deployment(resource)?);
    }
    // A document that is a scalar is the placeholder for an expression.
    documents.retain(|document| document.text().is_none());
    Ok(documents)
}

/// Converts a `kubernetes_config_map`, or returns `None` if it is not the priority ConfigMap.
fn to_configmap(resource: Field) -> Result<Option<Node<'static>>> {
    let metadata = nested_block(resource, "metadata");
    let name = metadata.get("name");
    let data = resource.get("data");
    let has_matching_name = name.text().is_some_and(|name| name.contains(NAME_PART));
    if !has_matching_name && !data.get(KEY).has_key() {
        return Ok(None);
    }
    for field in [data, data.get(KEY)] {
        if field.is_unresolved() {
            return Err(heuristics::unrendered_template_error(field.place()));
        }
    }

    // Unlike kubectl, the provider does not take the namespace from the context.
    let name_span = name.place().span;
    let namespace =
        copy(metadata.get("namespace")).unwrap_or_else(|| tree::plain("default", name_span));
    let metadata = map(
        name_span,
        [("name", copy(name)), ("namespace", Some(namespace))],
    );
    let span = resource.place().span;
    let fields = [
        ("kind", Some(tree::plain("ConfigMap", span))),
        ("metadata", Some(metadata)),
        ("data", copy(data)),
    ];
    Ok(Some(map(span, fields)))
}

/// Converts a `kubernetes_deployment`, or returns `None` if it is not the autoscaler's.
fn to_deployment(resource: Field) -> Result<Option<Node<'static>>> {
    let spec = nested_block(resource, "spec");
    let pod_spec = nested_block(nested_block(spec, "template"), "spec");
    let containers = pod_spec.get("container");
    let Some(autoscaler) = containers.items().find(mentions_autoscaler) else {
        return Ok(None);
    };
    for list in [autoscaler.get("command"), autoscaler.get("args")] {
        // A scalar in place of the list is the placeholder for an expression.
        if list.text().is_some() {
            return Err(heuristics::unrendered_template_error(list.place()));
        }
    }

    let span = resource.place().span;
    let pod_spec = map(span, [("containers", copy(containers))]);
    let template = map(span, [("spec", Some(pod_spec))]);
    let replicas = copy(spec.get("replicas"));
    let spec = map(span, [("replicas", replicas), ("template", Some(template))]);
    let fields = [
        ("kind", Some(tree::plain("Deployment", span))),
        ("metadata", copy(nested_block(resource, "metadata"))),
        ("spec", Some(spec)),
    ];
    Ok(Some(map(span, fields)))
}

fn mentions_autoscaler(container: &Field) -> bool {
    container.place().text().contains("cluster-autoscaler")
}

/// Returns the first nested block called `name`, or else the attribute with that name.
fn nested_block<'a>(parent: Field<'a>, name: &'a str) -> Field<'a> {
    let field = parent.get(name);
    field.items().next().unwrap_or(field)
}

/// Returns an owned copy of a field's value, or `None` if it is absent or null.
fn copy(field: Field) -> Option<Node<'static>> {
    Some(field.node()?.map_spans(&|span| span))
}

/// Builds a map of those fields that have a value. The map and its keys all point at `span`.
fn map<const N: usize>(span: Span, fields: [(&str, Option<Node<'static>>); N]) -> Node<'static> {
    let mut entries = Vec::new();
    for (key, value) in fields {
        if let Some(value) = value {
            entries.push(tree::entry(tree::plain(key, span), value));
        }
    }
    tree::map(entries, span)
}
