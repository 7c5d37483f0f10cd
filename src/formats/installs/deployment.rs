//! The autoscaler's Deployment, in a file or from the API server, and its pods.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::flags;
use super::flags::Flag;
use crate::formats::contents::{Format, Item};
use crate::formats::object;
use crate::formats::object::Object;
use crate::model::autoscaler::{Autoscaler, Chain, Layer};
use crate::model::unchecked::Scope;
use crate::model::version::Version;
use crate::text::diagnostic::Result;
use crate::text::limits;
use crate::text::source::{Located, Place, Source};
use crate::text::yaml::Field;

const PROGRAM: &str = "cluster-autoscaler";

/// What a variable has that the downward API fills with the pod's namespace, where the manifest gives none.
const OWN_NAMESPACE: &str = "${metadata.namespace}";

pub const FORMAT: Format = Format {
    marks: &["utoscaler"],
    topic: Scope::Configuration,
    read: |object, file| {
        Ok(read(object, Layer::Deployment)?
            .map(|deployment| file.items.push(Item::Deployment(deployment.into())))
            .is_some())
    },
};

#[derive(Clone)]
pub struct Deployment {
    pub place: Place,
    pub name: String,
    /// Without its tag.
    pub image: String,
    /// Do its flags hold `$(NAME)`?
    pub uses_variables: bool,
    /// Does `--namespace` get the namespace that the Deployment is in?
    pub looks_in_own_namespace: bool,
    pub autoscaler: Autoscaler,
    pub cluster_name: Option<String>,
}

/// Where to look for the autoscaler's pods.
pub struct Pods {
    pub namespace: String,
    /// As kubectl's `--selector` takes it. If it is empty, any pod may be the one.
    pub selector: String,
}

/// A running autoscaler.
pub struct Container {
    pub pod: String,
    pub name: String,
    pub has_restarted: bool,
}

/// The container that runs the autoscaler, in the spec of a pod. No label or name is common to all
/// installers, but the program's own name is.
fn container(pod: Field<'_>) -> Option<Field<'_>> {
    let is_program = |word: &str| word.rsplit('/').next() == Some(PROGRAM);
    pod.get("containers").items().find(|container| {
        let image = container
            .get("image")
            .text()
            .and_then(|image| image.rsplit('/').next()?.split([':', '@']).next());
        let has_own_name = container.get("command").node().is_none()
            && (image == Some(PROGRAM) || container.get("name").text() == Some(PROGRAM));
        let mut words = arguments(*container)
            .into_iter()
            .take_while(|word| !word.value.starts_with("--"));
        words.any(|word| is_program(&word.value))
            || (has_own_name && container.get("args").has_key())
    })
}

/// `None` unless this is the autoscaler's.
pub fn read(object: Object, layer: Layer) -> Result<Option<Deployment>> {
    let pod = object.root.get("spec").get("template").get("spec");
    let Some(container) = container(pod).filter(|_| object.kind == "Deployment") else {
        return Ok(None);
    };
    let flags = flags_of(container);
    let mut autoscaler = flags::settings(&flags, layer)?;
    let looks_in_own_namespace = autoscaler.namespace() == OWN_NAMESPACE;
    if let Some(namespace) = object.root.get("metadata").get("namespace").located()
        && looks_in_own_namespace
    {
        autoscaler.namespace = Some(layer.at(namespace.place, namespace.value));
    }
    let (command, image) = (container.get("command").key_place(), container.get("image"));
    autoscaler.runs = Some(layer.at(
        object.root.get("spec").get("replicas").place(),
        object.root.get("spec").get("replicas").text() != Some("0"),
    ));
    autoscaler
        .chain
        .get_or_insert_with(|| layer.at(command, Chain::Default));
    autoscaler.version = image
        .text()
        .map(|name| layer.at(image.place(), Version::of_image(name)));
    Ok(Some(Deployment {
        place: object.name().place(),
        name: object.name().text().unwrap_or_default().to_owned(),
        image: image
            .text()
            .and_then(|image| image.split('@').next())
            .map(|name| name.rsplit_once(':').map_or(name, |(name, _)| name))
            .unwrap_or_default()
            .to_owned(),
        uses_variables: flags
            .iter()
            .any(|flag| flag.matters() && flag.place.text().contains('$')),
        looks_in_own_namespace,
        autoscaler,
        cluster_name: flags::cluster_name(&flags),
    }))
}

/// The autoscalers in the API server's list of Deployments.
pub fn all_in(list: &Arc<Source>) -> Result<Vec<(Deployment, Pods)>> {
    object::read_all(list, |object| {
        let namespace = object
            .root
            .get("metadata")
            .get("namespace")
            .text()
            .unwrap_or_default()
            .to_owned();
        let labels = object
            .root
            .get("spec")
            .get("selector")
            .get("matchLabels")
            .entries();
        let labels: Vec<String> = labels
            .map(|label| format!("{}={}", label.name, label.text().unwrap_or_default()))
            .collect();
        Ok(read(object, Layer::Running)?.map(|deployment| {
            (
                deployment,
                Pods {
                    namespace,
                    selector: labels.join(","),
                },
            )
        }))
    })
}

/// The autoscalers in the API server's list of pods.
pub fn containers_in(list: &Arc<Source>) -> Result<Vec<Container>> {
    object::read_all(list, |pod| {
        let Some(scaler) = container(pod.root.get("spec")) else {
            return Ok(None);
        };
        let name = scaler.get("name").required()?;
        let has_restarted = pod
            .root
            .get("status")
            .get("containerStatuses")
            .items()
            .any(|status| {
                status.get("name").text() == Some(name)
                    && status
                        .get("restartCount")
                        .text()
                        .is_some_and(|count| count != "0")
            });
        Ok(Some(Container {
            pod: pod.name().required()?.to_owned(),
            name: name.to_owned(),
            has_restarted,
        }))
    })
}

/// The container's flags. A value that is not spelled out on the command line has come from `env`.
fn flags_of(container: Field) -> Vec<Flag> {
    let written = written_arguments(container);
    let mut spelled_out = HashSet::new();
    for word in &written {
        spelled_out.insert(word.value.as_str());
        spelled_out.extend(word.value.split_once('=').map(|(_, value)| value));
    }
    let mut flags = flags::parse(&arguments(container));
    for flag in &mut flags {
        flag.is_from_env = flag
            .value
            .as_deref()
            .is_some_and(|value| !spelled_out.contains(value));
    }
    flags
}

/// The words of its command line, with `$(NAME)` filled in from `env`.
fn arguments(container: Field) -> Vec<Located<String>> {
    let mut variables: HashMap<&str, String> = HashMap::new();
    for variable in container.get("env").items() {
        let (name, from) = (
            variable.get("name").text().unwrap_or_default(),
            variable.get("valueFrom"),
        );
        let value = match from.get("fieldRef").get("fieldPath").text() {
            Some("metadata.namespace") => OWN_NAMESPACE.to_owned(),
            _ if from.has_key() => format!("${{{name}}}"),
            _ => expanded(variable.get("value").text().unwrap_or_default(), &variables),
        };
        variables.insert(name, value);
    }
    let mut words = written_arguments(container);
    for word in &mut words {
        word.value = expanded(&word.value, &variables);
    }
    words
}

/// The words of its command line, as the manifest has them. A script for a shell is split at blanks.
fn written_arguments(container: Field) -> Vec<Located<String>> {
    let mut words: Vec<Located<String>> = Vec::new();
    for item in container
        .get("command")
        .items()
        .chain(container.get("args").items())
    {
        let text = item.text().unwrap_or_default();
        let is_script = words
            .last()
            .is_some_and(|last| ["-c", "-ec", "-xc"].contains(&last.value.as_str()));
        let new = if is_script {
            text.split_whitespace()
                .map(|word| word.replace(['"', '\''], ""))
                .collect()
        } else {
            vec![text.to_owned()]
        };
        words.extend(new.into_iter().map(|value| Located {
            value,
            place: item.place(),
        }));
    }
    words
}

/// As the kubelet does it: `$$` is a dollar sign. A name that `env` lacks may come from `envFrom`, and stays unknown.
fn expanded(text: &str, variables: &HashMap<&str, String>) -> String {
    let (mut result, mut rest) = (String::new(), text);
    // Variables that repeat each other would double at each step.
    while let Some((before, after)) = rest.split_once('$')
        && result.len() <= limits::ID_BYTES
    {
        result += before;
        rest = match after
            .strip_prefix('(')
            .and_then(|inner| inner.split_once(')'))
        {
            Some((name, after)) => {
                result += &variables
                    .get(name)
                    .cloned()
                    .unwrap_or_else(|| format!("${{{name}}}"));
                after
            }
            None => {
                result.push('$');
                after.strip_prefix('$').unwrap_or(after)
            }
        };
    }
    result + rest
}
