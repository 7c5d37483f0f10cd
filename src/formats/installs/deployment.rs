//! Parses the autoscaler's Deployment, from a file or from the API server, and finds its pods.

use std::sync::Arc;

use super::flags::{self, Flag};
use super::{container, selection, settings};
use crate::formats::object::{self, Object};
use crate::model::autoscaler::{Autoscaler, ExpanderChain, Layer};
use crate::model::namespace::Namespace;
use crate::model::version::Version;
use crate::text::diagnostic::Result;
use crate::text::source::{Place, Source};
use crate::text::yaml::Field;

/// A Deployment that runs the autoscaler.
#[derive(Clone)]
pub(crate) struct Deployment {
    /// Where its name is written.
    pub place: Place,
    pub name: String,
    /// The image reference, with any tag and digest.
    pub image: String,
    /// Whether a tracked flag refers to an environment variable, so that a patch to `env` matters.
    pub(super) uses_variables: bool,
    /// Whether `--namespace` is set to the namespace that the Deployment itself is in.
    pub watches_own_namespace: bool,
    pub autoscaler: Autoscaler,
    /// The cluster that its flags name, if any.
    pub cluster_name: Option<String>,
}

impl Deployment {
    /// Returns whether the autoscaler reads the Deployment's own namespace, and nothing has said
    /// yet which that is.
    pub(crate) fn lacks_namespace(&self) -> bool {
        is_of_object(&self.autoscaler)
    }
}

/// Where to look for the pods of a Deployment.
pub(crate) struct PodSelector {
    pub namespace: String,
    /// The labels, in the syntax of kubectl's `--selector`. An empty selector matches every pod.
    pub selector: String,
}

/// The autoscaler's container in a running pod.
pub(crate) struct Container {
    pub pod: String,
    pub name: String,
    pub has_restarted: bool,
}

/// Parses an object, or returns `None` if it is not a Deployment of the autoscaler.
///
/// `layer` records whether the settings come from a file or from the running cluster.
pub(in crate::formats) fn parse(object: Object, layer: Layer) -> Result<Option<Deployment>> {
    if object.kind != "Deployment" {
        return Ok(None);
    }
    let spec = object.root.get("spec");
    let Some(container) = container::find_autoscaler(spec.get("template").get("spec")) else {
        return Ok(None);
    };
    let flags = container::flags(container);
    let mut autoscaler = settings::from_flags(&flags, layer)?;
    autoscaler.selection = selection::from_flags(&flags, layer);

    let looks_in_own_namespace = is_of_object(&autoscaler);
    if looks_in_own_namespace
        && let Some(namespace) = object.root.get("metadata").get("namespace").scalar_text()
    {
        let namespace = Namespace::parse(namespace);
        autoscaler.namespace = Some(layer.setting_at(namespace.place, namespace.value));
    }
    let replicas = spec.get("replicas");
    autoscaler.enabled = Some(layer.setting_at(replicas.place(), replicas.text() != Some("0")));
    // A Deployment shows every flag, so without `--expander` the default is known to apply.
    if autoscaler.expander_chain.is_none() {
        let place = container.get("command").key_place();
        autoscaler.expander_chain = Some(layer.setting_at(place, ExpanderChain::Default));
    }
    let image = container.get("image");
    if let Some(reference) = image.text() {
        autoscaler.version = Some(layer.setting_at(image.place(), Version::from_image(reference)));
    }

    Ok(Some(Deployment {
        place: object.name().place(),
        name: object.name().text().unwrap_or_default().to_owned(),
        image: image.text().unwrap_or_default().to_owned(),
        uses_variables: flags.iter().any(is_tracked_and_uses_variable),
        watches_own_namespace: looks_in_own_namespace,
        autoscaler,
        cluster_name: flags::cluster_name(&flags),
    }))
}

fn is_of_object(autoscaler: &Autoscaler) -> bool {
    let namespace = autoscaler.namespace.as_ref();
    namespace.is_some_and(|setting| setting.value == Namespace::OfObject)
}

fn is_tracked_and_uses_variable(flag: &Flag) -> bool {
    flag.may_be_tracked() && flag.place.text().contains('$')
}

/// Returns the autoscalers in a list of Deployments from the API server.
pub(crate) fn find_running(list: &Arc<Source>) -> Result<Vec<(Deployment, PodSelector)>> {
    object::parse_each(list, |object| {
        let deployment = parse(object, Layer::Running)?;
        Ok(deployment.map(|deployment| (deployment, pod_selector(object.root))))
    })
}

fn pod_selector(deployment: Field) -> PodSelector {
    let namespace = deployment.get("metadata").get("namespace");
    let match_labels = deployment.get("spec").get("selector").get("matchLabels");
    let requirements: Vec<String> = match_labels
        .entries()
        .map(|label| format!("{}={}", label.name, label.text().unwrap_or_default()))
        .collect();
    PodSelector {
        namespace: namespace.text().unwrap_or_default().to_owned(),
        selector: requirements.join(","),
    }
}

/// Returns the autoscaler's containers in a list of pods from the API server.
pub(crate) fn find_containers(list: &Arc<Source>) -> Result<Vec<Container>> {
    object::parse_each(list, parse_pod)
}

fn parse_pod(pod: Object) -> Result<Option<Container>> {
    let Some(container) = container::find_autoscaler(pod.root.get("spec")) else {
        return Ok(None);
    };
    let name = container.get("name").required_string()?;
    Ok(Some(Container {
        pod: pod.name().required_string()?.to_owned(),
        name: name.to_owned(),
        has_restarted: has_restarted(pod.root, name),
    }))
}

fn has_restarted(pod: Field, container_name: &str) -> bool {
    let statuses = pod.get("status").get("containerStatuses").items();
    statuses
        .filter(|status| status.get("name").text() == Some(container_name))
        .filter_map(|status| status.get("restartCount").text())
        .any(|count| count != "0")
}
