//! Works out which cluster a broken object or file belongs to, so that its error does not have to
//! stop the other clusters from being checked.

use std::collections::BTreeSet;

use super::keywords;
use super::manifests::kops;
use super::object::Object;

/// Returns the cluster that an object describes or belongs to, if it gives a valid name.
pub(super) fn from_object(object: Object) -> Option<String> {
    let field = match object.kind {
        "Cluster" | "HostedCluster" => object.name(),
        "NodePool" => object.root.get("spec").get("clusterName"),
        _ => {
            let labels = object.root.get("metadata").get("labels");
            labels.get(kops::CLUSTER_LABEL)
        }
    };
    let name = field.object_name().ok()??;
    Some(name.to_owned())
}

/// Returns the sorted names of the clusters in a text, which does not have to be valid YAML.
pub(crate) fn cluster_names_in_text(text: &str) -> Vec<String> {
    // A last line without a line break may have been cut off in the middle of a name.
    let Some((complete_lines, _)) = text.rsplit_once('\n') else {
        return Vec::new();
    };
    let mut names = BTreeSet::new();
    // The first `name` after `kind: Cluster` is assumed to be the name of that cluster.
    let mut expects_name = false;
    for line in keywords::searchable_lines(complete_lines) {
        if text_after_key(&line, "kind").is_some_and(is_cluster_kind) {
            expects_name = true;
        }
        if expects_name && let Some(value) = text_after_key(&line, "name") {
            expects_name = false;
            names.extend(parse_name(value));
        } else if let Some(value) = text_after_key(&line, kops::CLUSTER_LABEL) {
            names.extend(parse_name(value));
        }
    }
    names.into_iter().collect()
}

/// Returns the rest of a line after `key:`, where the key may be quoted.
fn text_after_key<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    let (_, rest) = line.split_once(key)?;
    rest.trim_start_matches(['"', '\'']).strip_prefix(':')
}

fn is_cluster_kind(value: &str) -> bool {
    let kind = value.trim_matches([' ', '"', '\'', ',']);
    matches!(kind, "Cluster" | "HostedCluster")
}

/// Returns the value at the start of `text` if it is a DNS name rather than, say, a placeholder.
fn parse_name(text: &str) -> Option<String> {
    let value = text.split([',', '}']).next()?;
    let name = value.trim_matches([' ', '"', '\'']);
    if name.is_empty() || !name.bytes().all(is_dns_byte) {
        return None;
    }
    Some(name.to_owned())
}

fn is_dns_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'.' || byte == b'-'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_come_from_clusters_and_from_labels() {
        let text = "
kind: Cluster
metadata: {name: prod.example.com}
---
kind: InstanceGroup
metadata:
  name: nodes
  labels:
    kops.k8s.io/cluster: 'dev.example.com'
    kops.k8s.io/cluster: {{ .name }}
    kops.k8s.io/cluster: cut.exam";
        assert_eq!(
            cluster_names_in_text(text),
            ["dev.example.com", "prod.example.com"]
        );
    }
}
