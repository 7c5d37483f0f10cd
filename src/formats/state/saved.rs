//! What `--live` is given: an answer from the cluster that the user has saved.

use std::sync::Arc;

use super::describe;
use crate::formats::configmaps::{bare, configmap};
use crate::formats::installs::helm::{Release, Values};
use crate::formats::installs::{deployment, helm};
use crate::formats::manifests::karpenter;
use crate::formats::manifests::karpenter::LiveWeights;
use crate::formats::object;
use crate::formats::object::Object;
use crate::model::autoscaler::Autoscaler;
use crate::model::configmap::{ConfigMap, NAME};
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::prose;
use crate::text::source::Source;
use crate::text::yaml::Field;

/// The copy that the autoscaler would read; `None` if the answer shows that there is none.
/// With it go warnings for copies that come close.
pub fn configmap(
    source: &Arc<Source>,
    namespace: &str,
) -> Result<(Option<ConfigMap>, Vec<Diagnostic>)> {
    let mut copies = describe::read(source)
        .or_else(|| bare::read(source).map(|payload| vec![payload]))
        .unwrap_or_default();
    if copies.is_empty() {
        each_document(
            source,
            "kubectl get configmap cluster-autoscaler-priority-expander -o yaml",
            |root, objects| {
                for &object in objects {
                    if configmap::is_ours(object)? {
                        copies.push(configmap::of_object(object));
                    }
                }
                let mut values = Vec::from_iter(
                    Values::are_in(root)
                        .then(|| Values::read(root))
                        .transpose()?,
                );
                for &object in objects {
                    values.extend(
                        helm::releases(object)?
                            .iter()
                            .filter(|release| release.is_surely_ours)
                            .map(Release::inline_values),
                    );
                }
                for values in &values {
                    copies.extend(values.install(None)?.1);
                }
                Ok(!values.is_empty())
            },
        )?;
    }

    let (mut found, misplaced): (Vec<_>, Vec<_>) = copies
        .into_iter()
        .filter(ConfigMap::is_ours)
        .partition(|copy| copy.is_in_place(namespace));
    found.dedup_by(|a, b| a.text() == b.text());
    match &found[..] {
        [first, second, ..] => Err(Diagnostic::error(format!(
            "this ConfigMap differs from the one at {}",
            first.place
        ))
        .at(second.place.clone())
        .help("give --live the answer of one cluster")),
        [] => {
            let warnings = Vec::from_iter(misplaced.into_iter().map(|copy| {
                Diagnostic::warning(format!(
                    "this is not the ConfigMap that the autoscaler reads, {namespace}/{}",
                    NAME
                ))
                .at(copy.place)
                .help("check its name and its namespace, or pass the autoscaler's --namespace")
            }));
            Ok((None, warnings))
        }
        [_] => Ok((found.pop(), Vec::new())),
    }
}

/// The settings of the autoscaler whose Deployment is saved with the ConfigMap, if there is one.
pub fn autoscaler(source: &Arc<Source>) -> Result<Autoscaler> {
    if describe::read(source).is_some() || !source.text.contains("Deployment") {
        return Ok(Autoscaler::default());
    }
    match &deployment::all_in(source)?[..] {
        [] => Ok(Autoscaler::default()),
        [(only, _)] => Ok(only.autoscaler.clone()),
        [(first, _), (second, _), ..] => Err(Diagnostic::error(format!(
            "this is a second autoscaler, after the one at {}",
            first.place
        ))
        .at(second.place.clone())
        .help("give --live only the Deployment that you mean")),
    }
}

pub fn node_pools(source: &Arc<Source>) -> Result<LiveWeights> {
    let mut weights = LiveWeights::new();
    each_document(
        source,
        "kubectl get nodepools.karpenter.sh -o yaml",
        |_, objects| karpenter::read(objects, &mut weights).map(|()| false),
    )?;
    Ok(weights)
}

/// Visits each document and its objects, and fails unless they are Kubernetes objects or `visit`
/// vouches for them: what a failed `kubectl` leaves in a pipe must not pass for "missing".
fn each_document(
    source: &Arc<Source>,
    command: &str,
    mut visit: impl FnMut(Field, &[Object]) -> Result<bool>,
) -> Result<()> {
    let refuse = |why: &str| {
        Diagnostic::error(format!("{} {why}", source.name)).help(format!(
            "check that the command that wrote it worked; it should be like `{command}`"
        ))
    };
    let mut is_empty = true;
    for document in object::documents(source) {
        let document = document?;
        let root = document.root();
        if let Some((lost, _)) = root.overridden().first() {
            return Err(object::joined(root, lost.name));
        }
        let objects = Object::all_in(root)?;
        if let Some(status) = objects
            .iter()
            .find(|object| object.kind == "Status" && !is_not_found(object.root))
        {
            return Err(refuse(&format!(
                "is an error from the API server: {}",
                prose::quote(status.root.get("message").text().unwrap_or_default())
            )));
        }
        // A cut-off answer has lost its `kind` or its `metadata`, as kubectl prints those last.
        let is_whole = |object: &Object| {
            object.kind == "Status" || (!object.kind.is_empty() && object.name().has_key())
        };
        let has_whole_root =
            root.get("kind").has_key() || (root.items().next().is_some() && !objects.is_empty());
        let is_understood =
            visit(root, &objects)? || (has_whole_root && objects.iter().all(is_whole));
        if !is_understood {
            return Err(refuse(
                "holds something that is neither a Kubernetes object nor a payload",
            ));
        }
        is_empty = false;
    }
    if is_empty {
        Err(refuse("is empty"))
    } else {
        Ok(())
    }
}

fn is_not_found(status: Field) -> bool {
    status.get("reason").text() == Some("NotFound")
        && status.get("details").get("name").text() == Some(NAME)
}
