//! `--pod`: a Pod, or any workload with a pod template.

use std::sync::Arc;

use k8s_openapi::api::core::v1::NodeSelectorRequirement;

use super::workload;
use super::workload::Workload;
use crate::formats::installs::terraform;
use crate::formats::object::Object;
use crate::formats::{guess, locked_file, object};
use crate::io::read::Interest;
use crate::io::walk::Filter;
use crate::model::pod::Pod;
use crate::model::resources;
use crate::model::resources::Resources;
use crate::text::diagnostic::{Diagnostic, Result, Severity};
use crate::text::source::{Source, Span};
use crate::text::yaml::Field;
use crate::text::{prose, words};

const OPERATORS: [&str; 6] = ["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"];

/// Which files of a directory may hold a workload.
pub const FILTER: Filter = Filter {
    may_hold_groups: |_| false,
    by_name: |path| {
        if guess::is_named_like_data(path) {
            Interest::NotSoFar
        } else {
            Interest::Never
        }
    },
    by_text: |path, text| {
        let is_wanted = if terraform::is_named_like_one(path) {
            text.contains("resource \"kubernetes_") && text.contains("container")
        } else {
            // A locked file is passed over, as that is how secrets are kept.
            let is_object =
                text.contains("spec") && (text.contains("kind") || text.contains("containers"));
            is_object
                || text.contains("patches:")
                || text.contains("RuntimeClass")
                || text.starts_with(locked_file::LFS_POINTER)
        };
        if is_wanted {
            Interest::Wanted
        } else {
            Interest::NotSoFar
        }
    },
    is_named_like_data: guess::is_named_like_data,
};

/// The pods, and a warning for each object that may make some and is not read.
pub fn read(source: &Arc<Source>) -> Result<(Vec<Pod>, Vec<Diagnostic>)> {
    if let Some(error) = locked_file::read(source) {
        return Ok((Vec::new(), vec![error.at_most(Severity::Warning)]));
    }
    if source.path().is_some_and(terraform::is_named_like_one) {
        let warning = Diagnostic::warning("this is not read: Terraform may make pods")
            .at(source.place(Span::at(0)));
        return Ok((
            Vec::new(),
            vec![warning.help("give them as `kubectl get pod -o yaml` prints them")],
        ));
    }
    let (mut pods, mut unread) = (Vec::new(), Vec::new());
    for document in object::documents(source) {
        for object in Object::all_in(document?.root())? {
            match workload::of(object)? {
                Workload::Pods(specs) => {
                    for spec in specs {
                        pods.push(pod(object, spec)?);
                    }
                }
                Workload::Unread(warning) => unread.push(warning),
                Workload::No => {}
            }
        }
    }
    Ok((pods, unread))
}

fn pod(object: Object, spec: Field) -> Result<Pod> {
    let selected = |field: Field| {
        let values = Some(vec![field.string()?.unwrap_or_default().to_owned()]);
        Ok(NodeSelectorRequirement {
            key: field.name.to_owned(),
            operator: "In".to_owned(),
            values,
        })
    };
    let term = |term: Field| {
        for requirement in term.get("matchExpressions").items() {
            requirement.get("operator").required()?;
            requirement.get("operator").one_of(&OPERATORS)?;
        }
        term.deserialize()
    };
    let required = spec
        .section("affinity")?
        .section("nodeAffinity")?
        .section("requiredDuringSchedulingIgnoredDuringExecution")?;
    Ok(Pod {
        name: object.name().text().unwrap_or(&spec.source.name).to_owned(),
        place: object.name().place(),
        is_daemon: object.kind == "DaemonSet",
        requests: requests(spec)?,
        tolerations: spec
            .get("tolerations")
            .list()?
            .map(Field::deserialize)
            .collect::<Result<_>>()?,
        selector: spec
            .section("nodeSelector")?
            .entries()
            .map(selected)
            .collect::<Result<_>>()?,
        affinity: required
            .get("nodeSelectorTerms")
            .list()?
            .map(term)
            .collect::<Result<_>>()?,
    })
}

/// The most that the pod needs at any time. Init containers run one by one, beside the sidecars before them.
fn requests(spec: Field) -> Result<Resources> {
    let (mut running, mut starting) = (Resources::default(), Resources::default());
    for container in spec.get("initContainers").list()? {
        let mut needs = of_container(container)?;
        needs.add(&running);
        starting.raise_to(&needs);
        if container.get("restartPolicy").text() == Some("Always") {
            running = needs;
        }
    }
    for container in spec.get("containers").list()? {
        running.add(&of_container(container)?);
    }
    running.raise_to(&starting);
    // What is asked for the pod as a whole replaces the sum.
    let whole = spec.section("resources")?;
    running.0 = amounts(whole.section("limits")?)?
        .0
        .into_iter()
        .chain(running.0)
        .chain(amounts(whole.section("requests")?)?.0)
        .collect();
    running.add(&amounts(spec.section("overhead")?)?);
    Ok(running)
}

/// A limit stands for a missing request.
fn of_container(container: Field) -> Result<Resources> {
    let resources = container.section("resources")?;
    let mut needs = amounts(resources.section("limits")?)?;
    needs.0.extend(amounts(resources.section("requests")?)?.0);
    Ok(needs)
}

fn amounts(map: Field) -> Result<Resources> {
    let amount = |field: Field| {
        let text = field.text().unwrap_or_default();
        let error = || match words::placeholder(text) {
            Some(_) => words::unrendered(field.place()),
            None => Diagnostic::error(format!("{} is no quantity", prose::quote(text)))
                .at(field.place())
                .help("write it like 500m, 2, 512Mi or 12Gi"),
        };
        Ok((
            field.name.to_owned(),
            resources::parse(text).ok_or_else(error)?,
        ))
    };
    map.entries()
        .filter(|field| field.node().is_some())
        .map(amount)
        .collect::<Result<_>>()
        .map(Resources)
}
