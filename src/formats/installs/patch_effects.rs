//! Decides whether a patched field may change anything that is checked.
//!
//! The answers err on the side of "yes". That only marks an object as unchecked, whereas a wrong
//! "no" would check an object that differs from the one in the cluster.
//!
//! The paths here are field paths, as `patch::fields` defines them.

use super::deployment::Deployment;
use super::helm::{self, Release};
use super::item::ConfigItem;
use super::patch::PatchedField;

/// The fields that say what an object is, and by which later edits find it.
const IDENTITY_FIELDS: [&str; 3] = ["apiVersion/", "kind/", "metadata/name/"];

const NAMESPACE_FIELD: &str = "metadata/namespace/";

const CONFIGMAP_FIELDS: [&str; 3] = ["data/", "binaryData/", NAMESPACE_FIELD];

const REPLICAS_FIELD: &str = "spec/replicas/";

const COMMAND_AND_IMAGE_FIELDS: [&str; 3] = [
    "spec/template/spec/containers/command/",
    "spec/template/spec/containers/args/",
    "spec/template/spec/containers/image/",
];

const ENVIRONMENT_FIELDS: [&str; 2] = [
    "spec/template/spec/containers/env/",
    "spec/template/spec/containers/envFrom/",
];

/// The fields of a Flux HelmRelease that matter, apart from its inline values.
const FLUX_RELEASE_FIELDS: [&str; 6] = [
    "spec/chart/spec/valuesFiles/",
    "spec/chart/spec/chart/",
    "spec/valuesFrom/",
    "spec/targetNamespace/",
    "spec/postRenderers/",
    NAMESPACE_FIELD,
];

/// Where a Flux HelmRelease has the chart's values: directly, or as part of an umbrella chart's.
const FLUX_VALUES_FIELDS: [&str; 2] = ["spec/values/", "spec/values/cluster-autoscaler/"];

/// The fields of an Argo CD Application or ApplicationSet that matter.
const ARGO_RELEASE_FIELDS: [&str; 4] = [
    "spec/source/",
    "spec/sources/",
    "spec/destination/namespace/",
    "spec/template/",
];

/// Matches a target with any name, for an object whose name is not known.
const ANY_NAME: &str = "";

impl PatchedField {
    /// Returns whether writing this field may change what is checked about `item`.
    pub(crate) fn may_change(&self, item: &ConfigItem) -> bool {
        match item {
            ConfigItem::ConfigMap(configmap) => match configmap.metadata() {
                Some(metadata) => self.may_change_configmap(&metadata.name.value),
                None => self.may_change_configmap(ANY_NAME),
            },
            ConfigItem::Deployment(deployment) => self.may_change_deployment(deployment),
            ConfigItem::Release(release) => self.may_change_release(release),
        }
    }

    /// Returns whether this may change the Deployment or the ConfigMap that the chart renders.
    pub(crate) fn may_change_chart_output(&self) -> bool {
        let may_change_deployment = self.target.may_match("Deployment", ANY_NAME)
            && (self.overlaps_any(&COMMAND_AND_IMAGE_FIELDS) || self.overlaps(REPLICAS_FIELD));
        may_change_deployment || self.may_change_configmap(ANY_NAME)
    }

    /// Returns whether this may set the priorities or the expander of an object outside the input.
    pub(crate) fn may_set_priorities(&self) -> bool {
        self.path.contains("expander")
            || self.path.ends_with("patches/")
            || self.path.contains("/helm/")
            || self.may_change_chart_output()
    }

    /// Returns whether this is a Helm value that tells the autoscaler which groups to scale.
    pub(crate) fn selects_groups(&self) -> bool {
        self.path.contains("autoDiscovery/")
            || self.path.contains("autoscalingGroups/")
            || self.path.contains("extraArgs/node")
    }

    fn may_change_configmap(&self, name: &str) -> bool {
        self.target.may_match("ConfigMap", name)
            && (self.overlaps_any(&IDENTITY_FIELDS) || self.overlaps_any(&CONFIGMAP_FIELDS))
    }

    fn may_change_deployment(&self, deployment: &Deployment) -> bool {
        if !self.target.may_match("Deployment", &deployment.name) {
            return false;
        }
        self.overlaps_any(&IDENTITY_FIELDS)
            || self.overlaps_any(&COMMAND_AND_IMAGE_FIELDS)
            || (deployment.watches_own_namespace && self.overlaps(NAMESPACE_FIELD))
            || (deployment.uses_variables && self.overlaps_any(&ENVIRONMENT_FIELDS))
            || self.may_start_or_stop(deployment)
    }

    /// Returns whether this may turn the autoscaler on or off. The number of replicas only matters
    /// if it may go from zero or to zero.
    fn may_start_or_stop(&self, deployment: &Deployment) -> bool {
        let runs = deployment.autoscaler.enabled.as_ref();
        let runs_before = runs.is_some_and(|runs| runs.value);
        let runs_after = self.value.as_ref().is_some_and(|count| count != "0");
        self.overlaps(REPLICAS_FIELD) && !(runs_before && runs_after)
    }

    fn may_change_release(&self, release: &Release) -> bool {
        if !self.target.may_match(&release.kind, &release.name) {
            return false;
        }
        if release.kind == "HelmRelease" {
            self.overlaps_any(&FLUX_RELEASE_FIELDS) || self.overlaps_tracked_flux_value()
        } else {
            self.overlaps_any(&ARGO_RELEASE_FIELDS)
        }
    }

    fn overlaps_tracked_flux_value(&self) -> bool {
        helm::tracked_value_paths().any(|value| {
            FLUX_VALUES_FIELDS
                .iter()
                .any(|parent| self.overlaps(&format!("{parent}{value}")))
        })
    }

    fn overlaps_any(&self, paths: &[&str]) -> bool {
        paths.iter().any(|path| self.overlaps(path))
    }

    /// Returns whether this field is the one at `path`, is inside it, or contains it.
    fn overlaps(&self, path: &str) -> bool {
        self.path.starts_with(path) || path.starts_with(&self.path)
    }
}
