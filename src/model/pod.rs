//! Which groups a pod fits, by its tolerations and its choice of nodes. CPU and memory are not modelled.

use serde::Deserialize;

use super::candidate::Candidate;
use super::nodes::Taint;

pub struct Pod {
    pub name: String,
    pub tolerations: Vec<Toleration>,
    /// All of these must hold.
    pub selector: Vec<Requirement>,
    /// If there are any, all that is in one of them must hold too.
    pub affinity: Vec<Vec<Requirement>>,
}

/// As in Kubernetes, where an empty key or effect stands for any.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Toleration {
    key: String,
    operator: String,
    value: String,
    effect: String,
}

#[derive(Deserialize)]
pub struct Requirement {
    pub key: String,
    pub operator: Operator,
    #[serde(default)]
    pub values: Vec<String>,
}

#[derive(Clone, Copy, Deserialize)]
pub enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
    Gt,
    Lt,
}

impl Pod {
    /// What the input does not tell of a group is taken to suit the pod.
    pub fn fits(&self, group: &Candidate) -> bool {
        let all_hold =
            |requirements: &Vec<Requirement>| requirements.iter().all(|requirement| requirement.holds_for(group));
        group.taints().iter().all(|taint| self.tolerations.iter().any(|toleration| toleration.tolerates(taint)))
            && all_hold(&self.selector)
            && (self.affinity.is_empty() || self.affinity.iter().any(|term| !term.is_empty() && all_hold(term)))
    }
}

impl Toleration {
    fn tolerates(&self, taint: &Taint) -> bool {
        (self.effect.is_empty() || self.effect == taint.effect)
            && (self.key.is_empty() || self.key == taint.key)
            && (self.operator == "Exists" || self.value == taint.value)
    }
}

impl Requirement {
    fn holds_for(&self, group: &Candidate) -> bool {
        let Some(found) = label_values(group, &self.key) else { return true };
        let is_listed = |value: &&str| self.values.iter().any(|own| own == value);
        let bound = self.values.first().and_then(|bound| bound.parse::<i64>().ok());
        let mut numbers = found.iter().filter_map(|value| value.parse::<i64>().ok().zip(bound));
        match self.operator {
            Operator::In => found.iter().any(is_listed),
            Operator::NotIn => found.is_empty() || !found.iter().all(is_listed),
            Operator::Exists => !found.is_empty(),
            Operator::DoesNotExist => found.is_empty(),
            Operator::Gt => numbers.any(|(number, bound)| number > bound),
            Operator::Lt => numbers.any(|(number, bound)| number < bound),
        }
    }
}

/// The values that a label has on the nodes of a group; `None` if they are not known.
fn label_values<'a>(group: &Candidate<'a>, key: &str) -> Option<Vec<&'a str>> {
    let nodes = group.nodes?;
    let known = |values: Vec<&'a str>| (!values.is_empty()).then_some(values);
    match (nodes.labels.get(key), key) {
        (Some(value), _) => Some(vec![value]),
        (_, "kubernetes.io/arch" | "beta.kubernetes.io/arch") => Some(vec![nodes.architecture?.name()]),
        (_, "kubernetes.io/os" | "beta.kubernetes.io/os") => Some(vec!["linux"]),
        (_, "topology.kubernetes.io/zone" | "failure-domain.beta.kubernetes.io/zone") => {
            known(group.zones.iter().map(String::as_str).collect())
        }
        // The autoscaler tries a pod on a node of the first type alone.
        (_, "node.kubernetes.io/instance-type" | "beta.kubernetes.io/instance-type") => {
            Some(vec![nodes.machine_types.first()?])
        }
        (_, "node-role.kubernetes.io/node") => Some(vec![""]),
        (_, "topology.kubernetes.io/region" | "kubernetes.io/hostname") => None,
        _ => Some(Vec::new()),
    }
}
