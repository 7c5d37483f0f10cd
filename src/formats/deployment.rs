//! The autoscaler's Deployment, in a file or from the API server.

use std::collections::HashMap;
use std::sync::Arc;

use super::object::Object;
use super::{flags, object};
use crate::model::autoscaler::{Autoscaler, Chain, Layer};
use crate::model::version::Version;
use crate::text::diagnostic::Result;
use crate::text::source::{Located, Place, Source};
use crate::text::yaml::Field;

const PROGRAM: &str = "cluster-autoscaler";

#[derive(Clone)]
pub struct Deployment {
    pub place: Place,
    pub autoscaler: Autoscaler,
    pub cluster_name: Option<String>,
}

/// The container that runs the autoscaler, in the spec of a pod. No label or name is common to all
/// installers, but the program's own name is.
pub fn container(pod: Field<'_>) -> Option<Field<'_>> {
    let is_program = |word: &str| word.rsplit('/').next() == Some(PROGRAM);
    pod.get("containers").items().find(|container| {
        let image = container.get("image").text().and_then(|image| image.rsplit('/').next()?.split([':', '@']).next());
        let has_own_name = container.get("command").node().is_none()
            && (image == Some(PROGRAM) || container.get("name").text() == Some(PROGRAM));
        let mut words = arguments(*container).into_iter().take_while(|word| !word.value.starts_with("--"));
        words.any(|word| is_program(&word.value)) || (has_own_name && container.get("args").has_key())
    })
}

/// `None` unless this is the autoscaler's.
pub fn read(object: Object, layer: Layer) -> Result<Option<Deployment>> {
    let pod = object.root.get("spec").get("template").get("spec");
    let Some(container) = container(pod).filter(|_| object.kind == "Deployment") else { return Ok(None) };
    let flags = flags::parse(&arguments(container));
    let mut autoscaler = flags::settings(&flags, layer)?;
    let (command, image) = (container.get("command").key_place(), container.get("image"));
    autoscaler.runs = Some(layer.at(
        object.root.get("spec").get("replicas").place(),
        object.root.get("spec").get("replicas").text() != Some("0"),
    ));
    autoscaler.chain.get_or_insert_with(|| layer.at(command, Chain::Default));
    autoscaler.version = image.text().map(|name| layer.at(image.place(), Version::of_image(name)));
    Ok(Some(Deployment { place: object.name().place(), autoscaler, cluster_name: flags::cluster_name(&flags) }))
}

/// The autoscalers in the API server's list of Deployments, each with the namespace that it runs in.
pub fn all_in(list: &Arc<Source>) -> Result<Vec<(Deployment, String)>> {
    let mut found = Vec::new();
    for document in object::documents(list) {
        let document = document?;
        for object in Object::all_in(document.root())? {
            let namespace = object.root.get("metadata").get("namespace").text().unwrap_or_default();
            found.extend(read(object, Layer::Running)?.map(|deployment| (deployment, namespace.to_owned())));
        }
    }
    Ok(found)
}

/// The words of its command line. A script for a shell is split at blanks, and `$(NAME)` is filled in from `env`.
fn arguments(container: Field) -> Vec<Located<String>> {
    let variables: HashMap<&str, &str> = container
        .get("env")
        .items()
        .filter_map(|variable| variable.get("name").text().zip(variable.get("value").text()))
        .collect();
    let filled = |word: &str| {
        let parts = word.split_once("$(").and_then(|(before, rest)| Some((before, rest.split_once(')')?)));
        parts
            .and_then(|(before, (name, after))| Some([before, variables.get(name)?, after].concat()))
            .unwrap_or_else(|| word.to_owned())
    };
    let mut words: Vec<Located<String>> = Vec::new();
    for item in container.get("command").items().chain(container.get("args").items()) {
        let text = item.text().unwrap_or_default();
        let is_script = words.last().is_some_and(|last| ["-c", "-ec", "-xc"].contains(&last.value.as_str()));
        let own = if is_script {
            text.split_whitespace().map(|word| filled(&word.replace(['"', '\''], ""))).collect()
        } else {
            vec![filled(text)]
        };
        words.extend(own.into_iter().map(|value| Located { value, place: item.place() }));
    }
    words
}
