//! Predicts what the chart's templates render from a set of values.

use super::values::{
    CLOUD_PROVIDER, CLUSTER_API_MODE, CLUSTER_API_NAMESPACE, EXTRA_ARGS, GROUP_SELECTORS,
    IMAGE_TAG, REPLICA_COUNT, Values,
};
use crate::formats::installs::chart::PRIORITIES_KEY;
use crate::formats::installs::settings;
use crate::model::autoscaler::{Autoscaler, DEFAULT_NAMESPACE, ExpanderChain, Layer, Setting};
use crate::model::configmap::{Chart, ConfigMap, Form};
use crate::model::namespace::Namespace;
use crate::model::version::Version;
use crate::text::diagnostic::Result;
use crate::text::source::{Located, Place};
use crate::text::yaml::ScalarText;

/// The chart's default for `cloudProvider`.
const DEFAULT_CLOUD_PROVIDER: &str = "aws";

impl Values {
    /// Returns the autoscaler's settings after installing the chart into `release_namespace`, and
    /// the ConfigMap if the values have priorities.
    pub(crate) fn chart_output(
        &self,
        release_namespace: Option<Located<ScalarText>>,
    ) -> Result<(Autoscaler, Option<ConfigMap>)> {
        if let Some(error) = &self.error {
            return Err(error.as_ref().clone());
        }
        let release_namespace = release_namespace.map(Namespace::parse);
        let autoscaler = self.autoscaler(release_namespace.as_ref())?;
        let configmap = self.configmap(&autoscaler, release_namespace);
        Ok((autoscaler, configmap))
    }

    fn autoscaler(&self, release_namespace: Option<&Located<Namespace>>) -> Result<Autoscaler> {
        // An explicit flag overrides the one that the chart derives from other values.
        let mut autoscaler = settings::from_flags(&self.flags(), Layer::Helm)?;
        autoscaler.selection = self.group_selection();
        if autoscaler.cloud.is_none() {
            autoscaler.cloud = self.cloud_provider();
        }
        if autoscaler.namespace.is_none() {
            autoscaler.namespace = self
                .cluster_api_namespace()
                .or_else(|| release_namespace.map(to_setting));
        }
        if autoscaler.expander_chain.is_none() && self.is_main {
            autoscaler.expander_chain =
                Some(Layer::Helm.setting_at(self.place_for_defaults(), ExpanderChain::Default));
        }
        autoscaler.enabled = Some(match self.scalar(REPLICA_COUNT) {
            Some(count) => Layer::Helm.setting_at(count.place.clone(), count.value.as_str() != "0"),
            None => Layer::Helm.setting_at(self.place_for_defaults(), true),
        });
        if let Some(tag) = self.scalar(IMAGE_TAG) {
            let version = Version::from_tag(tag.value.as_str());
            autoscaler.version = Some(Layer::Helm.setting_at(tag.place.clone(), version));
        }
        Ok(autoscaler)
    }

    /// Returns the place that a finding points at when it is about a value that is not set.
    fn place_for_defaults(&self) -> Place {
        if let Some(priorities) = self.tree.get(PRIORITIES_KEY) {
            return priorities.place.clone();
        }
        // The first key may belong to another chart. A key in an earlier file is no better, since
        // other releases may use that file too.
        for key in [EXTRA_ARGS].into_iter().chain(GROUP_SELECTORS) {
            if let Some(value) = self.tree.get(key)
                && value.place.source.path() == self.place.source.path()
            {
                return value.place.clone();
            }
        }
        self.place.clone()
    }

    fn cloud_provider(&self) -> Option<Setting<String>> {
        match self.scalar(CLOUD_PROVIDER) {
            Some(provider) => {
                let name = provider.value.known()?.to_owned();
                Some(Layer::Helm.setting_at(provider.place, name))
            }
            None if self.is_main => {
                Some(Layer::Helm.setting_at(self.place.clone(), DEFAULT_CLOUD_PROVIDER.to_owned()))
            }
            None => None,
        }
    }

    /// In one mode of Cluster API, the autoscaler reads its ConfigMaps from another cluster, where
    /// the namespace of the release does not apply. Returns the namespace for that mode.
    fn cluster_api_namespace(&self) -> Option<Setting<Namespace>> {
        let provider = self.scalar(CLOUD_PROVIDER)?;
        let mode = self.scalar(CLUSTER_API_MODE)?;
        if provider.value.as_str() != "clusterapi" || mode.value.as_str() != "kubeconfig-incluster"
        {
            return None;
        }
        Some(match self.scalar(CLUSTER_API_NAMESPACE) {
            Some(namespace) if !namespace.value.is_empty() => {
                to_setting(&Namespace::parse(namespace))
            }
            _ => Layer::Helm.setting_at(
                mode.place.clone(),
                Namespace::Literal(DEFAULT_NAMESPACE.to_owned()),
            ),
        })
    }

    fn configmap(
        &self,
        autoscaler: &Autoscaler,
        namespace: Option<Located<Namespace>>,
    ) -> Option<ConfigMap> {
        let (content, place) = self.non_empty_priorities()?;
        let chart = Chart {
            writes_configmap: self.renders_configmap(autoscaler),
            namespace,
            release_without_groups: None,
            disabled_at: None,
        };
        Some(ConfigMap::with_payload(
            Form::HelmValues(chart),
            place.clone(),
            content.clone(),
        ))
    }

    /// Returns whether the chart renders the ConfigMap, or `None` if other values may decide that.
    ///
    /// The chart's template requires `priority` in `extraArgs.expander`. It does not look at
    /// `customArgs`.
    fn renders_configmap(&self, autoscaler: &Autoscaler) -> Option<Located<bool>> {
        if let Some(expander) = self.extra_args().iter().rfind(|flag| flag.is_expander()) {
            let chain = expander.value.as_deref().unwrap_or_default();
            return Some(Located {
                value: chain.split(',').any(|name| name == "priority"),
                place: expander.place.clone(),
            });
        }
        let place = autoscaler.expander_chain.as_ref()?.place.clone()?;
        Some(Located {
            value: false,
            place,
        })
    }
}

fn to_setting<T: Clone>(text: &Located<T>) -> Setting<T> {
    Layer::Helm.setting_at(text.place.clone(), text.value.clone())
}
