//! `--pod`: a Pod, or any workload with a pod template.

use std::sync::Arc;

use serde::Deserialize;

use super::object;
use crate::model::pod::{Operator, Pod, Requirement};
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::source::Source;
use crate::text::yaml::Field;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Term {
    #[serde(default)]
    match_expressions: Vec<Requirement>,
}

pub fn read(source: &Arc<Source>) -> Result<Vec<Pod>> {
    let pods = object::read_all(source, |object| {
        let (root, spec) = (object.root, object.root.get("spec"));
        let templates =
            [root, root.get("template"), spec.get("template"), spec.get("jobTemplate").get("spec").get("template")];
        let own = templates
            .map(|template| template.get("spec"))
            .into_iter()
            .find(|spec| object.kind == "Pod" || spec.get("containers").has_key());
        own.map(|spec| pod(object.name().text().unwrap_or(&source.name), spec)).transpose()
    })?;
    if pods.is_empty() {
        return Err(Diagnostic::error(format!("{} holds no pod", source.name))
            .help("give a Pod, or a workload such as a Deployment or a CronJob"));
    }
    Ok(pods)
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
