//! Where an object keeps the spec of its pods, if it has any.

use crate::formats::object::Object;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::prose::quote;
use crate::text::yaml::Field;

/// The kinds of Kubernetes itself, and the way to their pods' spec.
const KINDS: [(&str, &str); 9] = [
    ("Pod", "spec"),
    ("PodTemplate", "template.spec"),
    ("Deployment", "spec.template.spec"),
    ("StatefulSet", "spec.template.spec"),
    ("DaemonSet", "spec.template.spec"),
    ("ReplicaSet", "spec.template.spec"),
    ("ReplicationController", "spec.template.spec"),
    ("Job", "spec.template.spec"),
    ("CronJob", "spec.jobTemplate.spec.template.spec"),
];

/// The fields of a pod's spec that decide where it runs.
const PLACING: [&str; 3] = ["nodeSelector", "tolerations", "affinity"];

/// For each way down from a pod's spec, the fields there that decide where it fits.
const FIELDS: [(&str, &[&str]); 10] = [
    (
        "",
        &[
            "nodeSelector",
            "tolerations",
            "affinity",
            "containers",
            "initContainers",
            "overhead",
            "resources",
        ],
    ),
    ("tolerations", &["operator", "effect"]),
    (
        "affinity",
        &["nodeAffinity", "podAffinity", "podAntiAffinity"],
    ),
    (
        "affinity.nodeAffinity",
        &["requiredDuringSchedulingIgnoredDuringExecution"],
    ),
    (
        "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution",
        &["nodeSelectorTerms"],
    ),
    (
        "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms",
        &["matchExpressions"],
    ),
    ("containers", &["resources"]),
    ("containers.resources", &["requests", "limits"]),
    ("initContainers", &["resources", "restartPolicy"]),
    ("initContainers.resources", &["requests", "limits"]),
];

pub enum Workload<'a> {
    /// The spec of each sort of pod that it makes.
    Pods(Vec<Field<'a>>),
    /// It may make pods, in a way that we do not know. This says so.
    Unread(Diagnostic),
    No,
}

pub fn of(object: Object<'_>) -> Result<Workload<'_>> {
    let is_built_in = ["", "apps", "batch", "extensions"].contains(&object.api_group());
    let specs = match KINDS
        .iter()
        .find(|(kind, _)| is_built_in && *kind == object.kind)
    {
        Some((_, way)) => vec![follow(object.root, way)?],
        None if changes_pods(object) => {
            let warning = Diagnostic::warning("this is not read: it may change what pods need");
            let help =
                "give the pods as `kustomize build` or `kubectl get pod -o yaml` prints them";
            return Ok(Workload::Unread(
                warning.at(object.root.key_place()).help(help),
            ));
        }
        None if ["CustomResourceDefinition", "Kustomization"].contains(&object.kind) => {
            return Ok(Workload::No);
        }
        // An operator's resource, such as KEDA's ScaledJob or an Argo Rollout, holds a plain template somewhere.
        None => object
            .root
            .descendants()
            .filter(|field| {
                field.get("containers").items().next().is_some() && field.name == "spec"
            })
            .collect(),
    };
    // Some operators give `containers` a meaning of their own, beside a real pod's.
    let is_whole = is_built_in
        || specs
            .iter()
            .all(|spec| spec.place() != object.root.get("spec").place());
    if !specs.is_empty() && is_whole {
        specs.iter().try_for_each(|&spec| refuse_slips(spec))?;
        return Ok(Workload::Pods(specs));
    }
    let is_sign = |field: Field| {
        PLACING.contains(&field.name)
            || [
                "containers",
                "container",
                "image",
                "podTemplate",
                "jobTargetRef",
                "workloadRef",
                "chart",
                "requests",
            ]
            .contains(&field.name)
    };
    if ["", "PersistentVolumeClaim"].contains(&object.kind)
        || !object.root.get("spec").descendants().any(is_sign)
    {
        return Ok(Workload::No);
    }
    let warning = Diagnostic::warning(format!(
        "this {} is not read: it may make pods, but holds no pod template",
        quote(object.kind)
    ));
    Ok(Workload::Unread(
        warning
            .at(object.root.get("kind").place())
            .help("give one of its pods, as `kubectl get pod -o yaml` prints it"),
    ))
}

/// Does kustomize or the API server apply this to the pods of others?
fn changes_pods(Object { kind, root, .. }: Object) -> bool {
    let mentions_fit = |text: &str| {
        PLACING
            .iter()
            .chain(&["requests", "limits"])
            .any(|name| text.contains(name))
    };
    match kind {
        "LimitRange" => {
            root.get("spec").get("limits").items().any(|limit| {
                limit.get("default").has_key() || limit.get("defaultRequest").has_key()
            })
        }
        "RuntimeClass" => root.get("overhead").has_key() || root.get("scheduling").has_key(),
        _ => root
            .get("patches")
            .items()
            .filter_map(|patch| patch.get("patch").text())
            .any(mentions_fit),
    }
}

/// Goes down to the pod's spec. A field that belongs there is an error anywhere on the way.
fn follow<'a>(root: Field<'a>, way: &'static str) -> Result<Field<'a>> {
    let mut here = root;
    for name in way.split('.').chain(["containers"]) {
        let next = here.get(name);
        if !next.has_key() {
            let slip = here.entries().find(|field| is_slip_for(field.name, name));
            let error = Diagnostic::error(format!(
                "this workload has no `{name}`, so its pods are not known"
            ));
            return Err(slip.map_or_else(
                || {
                    error.at(here.key_place()).help(format!(
                        "add `{name}`, and check the indentation; for a patch, give the output of `kustomize build`"
                    ))
                },
                |field| no_field(field, name),
            ));
        }
        if name != "containers" {
            refuse_misplaced(here)?;
            here = next;
        }
    }
    Ok(here)
}

/// The API server refuses these, and to pass over one would give the answer for another pod.
fn refuse_slips(spec: Field) -> Result<()> {
    for (way, known) in FIELDS {
        let mut maps = vec![spec];
        for name in way.split_terminator('.') {
            maps = maps
                .iter()
                .flat_map(|map| map.get(name).items().chain([map.get(name)]))
                .collect();
        }
        for field in maps
            .iter()
            .flat_map(|map| map.entries())
            .filter(|field| !known.contains(&field.name))
        {
            known
                .iter()
                .find(|name| is_slip_for(field.name, name))
                .map_or(Ok(()), |meant| Err(no_field(field, meant)))?;
        }
    }
    spec.get("containers")
        .items()
        .try_for_each(refuse_misplaced)
}

fn refuse_misplaced(map: Field) -> Result<()> {
    map.entries()
        .find(|field| PLACING.contains(&field.name))
        .map_or(Ok(()), |field| {
            let error = Diagnostic::error(format!("`{}` is no field in this place", field.name));
            Err(error
                .at(field.key_place())
                .help("indent it like `containers`"))
        })
}

fn is_slip_for(written: &str, name: &str) -> bool {
    let is_cut_short = written.len() > 15 && name.starts_with(written);
    let is_about_as_long = written.chars().count().abs_diff(name.len()) <= 2;
    is_cut_short
        || (is_about_as_long
            && strsim::osa_distance(&written.to_lowercase(), &name.to_lowercase()) <= 2)
}

fn no_field(field: Field, meant: &str) -> Diagnostic {
    Diagnostic::error(format!("{} is no field of a workload", quote(field.name)))
        .at(field.key_place())
        .help(format!("did you mean `{meant}`?"))
}
