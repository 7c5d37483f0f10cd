//! Evaluates a pod's node selector and node affinity against the labels of one node.

use std::cmp::Ordering;

use k8s_openapi::api::core::v1::{NodeSelectorRequirement, NodeSelectorTerm};

use super::answer::Fit;
use super::labels::{LabelValue, NodeLabels};
use super::reason::Reason;
use crate::model::pod::Pod;

/// What to assume about a requirement on a label whose value is not known.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Assume {
    Met,
    Unmet,
}

/// Checks whether a node with these labels satisfies a pod. The answer is certain only if it is the
/// same under both assumptions about the unknown labels.
pub(super) fn check_selectors<'a>(pod: &'a Pod, labels: &NodeLabels) -> Fit<'a> {
    let Some(possible_mismatch) = find_mismatch(pod, labels, Assume::Unmet) else {
        return Fit::Yes;
    };
    match find_mismatch(pod, labels, Assume::Met) {
        Some(certain_mismatch) => Fit::No(certain_mismatch),
        None => Fit::Maybe(possible_mismatch),
    }
}

/// Returns why the node does not satisfy the pod, or `None` if it does.
fn find_mismatch<'a>(pod: &'a Pod, labels: &NodeLabels, assume: Assume) -> Option<Reason<'a>> {
    if let Some(requirement) = first_unmet(&pod.selector, labels, assume) {
        return Some(Reason::Label(Some(requirement)));
    }

    // One matching term is enough. If none matches, the first term supplies the reason.
    let mut first_reason = None;
    for term in &pod.affinity {
        let requirements = term.match_expressions.as_deref().unwrap_or_default();
        let unmet = first_unmet(requirements, labels, assume);
        if unmet.is_none() && can_match_new_node(term) {
            return None;
        }
        first_reason.get_or_insert(Reason::Label(unmet));
    }
    first_reason
}

/// Returns whether a term can match a node that does not exist yet, given the right labels.
fn can_match_new_node(term: &NodeSelectorTerm) -> bool {
    let on_labels = term.match_expressions.as_deref().unwrap_or_default();
    let on_name = term.match_fields.as_deref().unwrap_or_default();
    // In Kubernetes, an empty term matches no node.
    if on_labels.is_empty() && on_name.is_empty() {
        return false;
    }
    // A pod cannot know the name of a new node, so it can only rule out other names.
    on_name
        .iter()
        .all(|requirement| requirement.operator == "NotIn")
}

fn first_unmet<'a>(
    requirements: &'a [NodeSelectorRequirement],
    labels: &NodeLabels,
    assume: Assume,
) -> Option<&'a NodeSelectorRequirement> {
    requirements
        .iter()
        .find(|requirement| !is_met(requirement, labels.get(&requirement.key), assume))
}

fn is_met(requirement: &NodeSelectorRequirement, label: LabelValue, assume: Assume) -> bool {
    let operator = requirement.operator.as_str();
    let operands = requirement.values.as_deref().unwrap_or_default();
    match label {
        LabelValue::Known(value) => accepts_value(operator, operands, value),
        LabelValue::Absent => matches!(operator, "NotIn" | "DoesNotExist"),
        LabelValue::Unknown => match operator {
            "Exists" => true,
            "DoesNotExist" => false,
            _ => assume == Assume::Met,
        },
    }
}

fn accepts_value(operator: &str, operands: &[String], value: &str) -> bool {
    match operator {
        "In" => operands.iter().any(|operand| operand == value),
        "NotIn" => operands.iter().all(|operand| operand != value),
        "Exists" => true,
        "DoesNotExist" => false,
        "Gt" => compare_as_numbers(value, operands) == Some(Ordering::Greater),
        // The only other operator is `Lt`.
        _ => compare_as_numbers(value, operands) == Some(Ordering::Less),
    }
}

/// Compares a label's value with the first operand. Returns `None` unless both are integers.
fn compare_as_numbers(value: &str, operands: &[String]) -> Option<Ordering> {
    let number: i64 = value.parse().ok()?;
    let bound: i64 = operands.first()?.parse().ok()?;
    Some(number.cmp(&bound))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn requirement(operator: &str) -> NodeSelectorRequirement {
        NodeSelectorRequirement {
            key: "generation".to_owned(),
            operator: operator.to_owned(),
            values: Some(vec!["5".to_owned()]),
        }
    }

    /// Returns the operators that accept the label when their operand is 5.
    fn accepting_operators(label: LabelValue, assume: Assume) -> Vec<&'static str> {
        ["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"]
            .into_iter()
            .filter(|operator| is_met(&requirement(operator), label, assume))
            .collect()
    }

    #[test]
    fn operators_behave_as_in_kubernetes() {
        let cases: [(LabelValue, &[&str]); 5] = [
            (LabelValue::Known("5"), &["In", "Exists"]),
            (LabelValue::Known("10"), &["NotIn", "Exists", "Gt"]),
            (LabelValue::Known("4"), &["NotIn", "Exists", "Lt"]),
            (LabelValue::Known("new"), &["NotIn", "Exists"]),
            (LabelValue::Absent, &["NotIn", "DoesNotExist"]),
        ];
        for (label, expected) in cases {
            assert_eq!(accepting_operators(label, Assume::Unmet), expected);
        }
    }

    #[test]
    fn a_label_with_an_unknown_value_surely_exists() {
        assert_eq!(
            accepting_operators(LabelValue::Unknown, Assume::Unmet),
            ["Exists"]
        );
        assert_eq!(
            accepting_operators(LabelValue::Unknown, Assume::Met),
            ["In", "NotIn", "Exists", "Gt", "Lt"]
        );
    }
}
