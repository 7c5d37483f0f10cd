//! `--pod`: a Pod, or any workload with a pod template.

use std::sync::Arc;

use serde::Deserialize;

use super::object::{self, Object};
use super::workload::{self, Workload};
use crate::model::pod::{Operator, Pod, Requirement};
use crate::text::diagnostic::{Diagnostic, Result, Severity};
use crate::text::source::Source;
use crate::text::yaml::Field;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Term {
    #[serde(default)]
    match_expressions: Vec<Requirement>,
}

/// The pods, and a warning for each object that may make some and is not read.
pub fn read(source: &Arc<Source>) -> Result<(Vec<Pod>, Vec<Diagnostic>)> {
    let (mut pods, mut unread) = (Vec::new(), Vec::new());
    for document in object::documents(source) {
        for object in Object::all_in(document?.root())? {
            match workload::of(object)? {
                Workload::Pods(specs) => {
                    for spec in specs {
                        pods.push(pod(object.name().text().unwrap_or(&source.name), spec)?);
                    }
                }
                Workload::Unread(warning) => unread.push(warning),
                Workload::No => {}
            }
        }
    }
    if pods.is_empty() {
        let none = || {
            Diagnostic::error(format!("{} holds no pod", source.name))
                .help("give a Pod, or a workload such as a Deployment or a CronJob")
        };
        return Err(unread.pop().map_or_else(none, |warning| Diagnostic { severity: Severity::Error, ..warning }));
    }
    Ok((pods, unread))
}

fn pod(name: &str, spec: Field) -> Result<Pod> {
    let selected = |field: Field| {
        Ok(Requirement {
            key: field.name.to_owned(),
            operator: Operator::In,
            values: vec![field.string()?.unwrap_or_default().to_owned()],
        })
    };
    let required =
        spec.section("affinity")?.section("nodeAffinity")?.section("requiredDuringSchedulingIgnoredDuringExecution")?;
    let terms = required.get("nodeSelectorTerms").list()?.map(|term| Ok(term.deserialize::<Term>()?.match_expressions));
    Ok(Pod {
        name: name.to_owned(),
        tolerations: spec.get("tolerations").list()?.map(Field::deserialize).collect::<Result<_>>()?,
        selector: spec.section("nodeSelector")?.entries().map(selected).collect::<Result<_>>()?,
        affinity: terms.collect::<Result<_>>()?,
    })
}
