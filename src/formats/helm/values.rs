//! One set of the chart's values, and how Helm merges several.

use std::collections::BTreeSet;

use super::KEY;
use crate::formats::flags;
use crate::formats::flags::Flag;
use crate::model::autoscaler::{Autoscaler, Chain, Layer};
use crate::model::configmap::{Chart, ConfigMap, Content, Form};
use crate::model::priorities::{MapReader, Payload};
use crate::model::version::Version;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::source::{Located, Place};
use crate::text::words;
use crate::text::yaml::Field;

/// The values that we follow.
#[derive(Clone)]
pub struct Values {
    pub place: Place,
    priorities: Option<Located<Content>>,
    flags: Vec<Flag>,
    tag: Option<Located<String>>,
    /// False with no replica, or for a release that is not to be installed.
    runs: Option<Located<bool>>,
    pub cluster_name: Option<String>,
    /// They look like a release's main values, so what they lack is unset, and not just set elsewhere.
    is_main: bool,
    /// The release also has values that we cannot see.
    pub has_unseen: bool,
}

impl Values {
    /// The chart's section of an umbrella chart's values, or else all of them.
    pub fn section(root: Field<'_>) -> Field<'_> {
        Some(root.get("cluster-autoscaler")).filter(|section| section.entries().next().is_some()).unwrap_or(root)
    }

    /// Are these the values of this chart, and of no other?
    pub fn are_in(root: Field) -> bool {
        let (values, image) = (Self::section(root), Self::section(root).get("image"));
        let is_only_a_tag = !root.source.is_found() && values.entries().count() == 1 && image.entries().count() == 1;
        let has_version = image.get("tag").text().is_some_and(|tag| Version::of_tag(tag).minor() >= Some(14));
        [KEY, "autoDiscovery", "autoscalingGroups"].iter().any(|key| values.get(key).has_key())
            || extra_args(values)
                .any(|flag| flag.matters() && !["namespace", "cloud-provider"].contains(&flag.name.as_str()))
            || (has_version
                && (is_only_a_tag
                    || values.name != root.name
                    || image.get("repository").text().is_some_and(super::is_chart)))
    }

    pub fn empty(place: Place) -> Self {
        Self {
            place,
            priorities: None,
            flags: Vec::new(),
            tag: None,
            runs: None,
            cluster_name: None,
            is_main: false,
            has_unseen: false,
        }
    }

    /// The start of a release that lists all its values.
    pub(super) fn of_release(place: Place) -> Self {
        Self { is_main: true, ..Self::empty(place) }
    }

    /// Values that are known to exist, and cannot be read.
    pub fn unseen(place: Place) -> Self {
        Self { has_unseen: true, ..Self::empty(place) }
    }

    /// What a release that is not to be installed ends with.
    pub(super) fn uninstalled(place: Place) -> Self {
        Self { runs: Some(Located { value: false, place: place.clone() }), ..Self::empty(place) }
    }

    pub fn read(root: Field) -> Result<Self> {
        let values = Self::section(root);
        let field = values.get(KEY);
        let priorities = field
            .has_key()
            .then(|| content(field))
            .transpose()?
            .map(|value| Located { value, place: field.key_place() });
        let cloud = values.get("cloudProvider").located().map(|Located { value, place }| Flag {
            name: "cloud-provider".into(),
            value: Some(value),
            place,
        });
        let custom: Vec<Located<String>> = values.get("customArgs").items().filter_map(Field::located).collect();
        Ok(Self {
            place: root.place(),
            is_main: ["autoDiscovery", "autoscalingGroups"].iter().any(|key| values.get(key).has_key())
                || (priorities.is_some() && values.entries().count() > 1),
            priorities,
            flags: cloud.into_iter().chain(extra_args(values)).chain(flags::parse(&custom)).collect(),
            tag: values.get("image").get("tag").located(),
            runs: has_replicas(values.get("replicaCount")),
            cluster_name: values.get("autoDiscovery").get("clusterName").text().map(str::to_owned),
            has_unseen: false,
        })
    }

    /// One value, as `--set name=value` gives it.
    pub fn set(name: &str, value: Field) -> Result<Self> {
        let mut values = Self::empty(value.place());
        match name.strip_prefix("cluster-autoscaler.").unwrap_or(name).split_once('.') {
            Some(("extraArgs", name)) => {
                // Helm splits at a comma unless it is escaped.
                let flag = extra_arg(name, value);
                values.flags.push(Flag { value: flag.value.map(|text| text.replace("\\,", ",")), ..flag });
            }
            Some(("image", "tag")) => values.tag = value.located(),
            Some(("autoDiscovery", "clusterName")) => values.cluster_name = value.text().map(str::to_owned),
            None if name == "replicaCount" => values.runs = has_replicas(value),
            None if name == KEY => values.priorities = Some(Located { value: content(value)?, place: value.place() }),
            _ if name.starts_with(KEY) => {
                let error = Diagnostic::error("priorities that are set one by one cannot be judged").at(value.place());
                return Err(error.help("give them as one value, or pipe `helm template` into `kops-priority check -`"));
            }
            _ => {}
        }
        Ok(values)
    }

    /// As Helm merges them: maps key by key, and anything else replaced by `later`.
    #[must_use]
    pub fn overlaid(self, later: &Self) -> Self {
        let priorities = match (self.priorities, later.priorities.clone()) {
            (
                Some(Located { value: Content::Loaded(own), .. }),
                Some(Located { value: Content::Loaded(other), place }),
            ) => Some(Located { value: Content::Loaded(own.overlaid(other)), place }),
            (own, other) => other.or(own),
        };
        Self {
            place: later.place.clone(),
            priorities,
            flags: self.flags.into_iter().filter(Flag::matters).chain(later.flags.iter().cloned()).collect(),
            tag: later.tag.clone().or(self.tag),
            runs: later.runs.clone().or(self.runs),
            cluster_name: later.cluster_name.clone().or(self.cluster_name),
            is_main: self.is_main || later.is_main,
            has_unseen: self.has_unseen || later.has_unseen,
        }
    }

    /// What they set, by names that are equal where one would replace the other.
    pub fn keys(&self) -> BTreeSet<String> {
        let tiers = match self.priorities.as_ref().map(|priorities| &priorities.value) {
            Some(Content::Loaded(payload)) => payload.priorities.tiers.keys().map(ToString::to_string).collect(),
            Some(_) => vec![KEY.to_owned()],
            None => Vec::new(),
        };
        let flags = self.flags.iter().filter(|flag| flag.matters()).map(|flag| flag.name.clone());
        let others = [self.tag.as_ref().map(|_| "tag"), self.runs.as_ref().map(|_| "replicaCount")];
        flags.chain(tiers).chain(others.into_iter().flatten().map(str::to_owned)).collect()
    }

    pub fn payload(&self) -> Option<&str> {
        self.priorities.as_ref()?.value.text()
    }

    pub fn has_priorities(&self) -> bool {
        self.priorities.is_some()
            && (self.payload() != Some("")
                || matches!(&self.priorities, Some(Located { value: Content::Loaded(map), .. }) if !map.flaws.is_empty()))
    }

    pub fn has_expander(&self) -> bool {
        self.flags.iter().any(Flag::is_expander)
    }

    /// What the chart makes of them in a release's namespace: an autoscaler, and perhaps a ConfigMap.
    pub fn install(&self, namespace: Option<Located<String>>) -> Result<(Autoscaler, Option<ConfigMap>)> {
        let layer = Layer::Helm;
        let mut autoscaler = flags::settings(&self.flags, layer)?;
        let place = self.priorities.as_ref().map_or(&self.place, |priorities| &priorities.place);
        let runs = self.runs.clone().unwrap_or_else(|| Located { value: true, place: place.clone() });
        autoscaler.runs = Some(layer.at(runs.place, runs.value));
        autoscaler.version = self.tag.clone().map(|tag| layer.at(tag.place, Version::of_tag(&tag.value)));
        autoscaler.namespace = autoscaler.namespace.or(namespace.clone().map(|own| layer.at(own.place, own.value)));
        autoscaler.chain =
            autoscaler.chain.or((self.is_main && !self.has_unseen).then(|| layer.at(place.clone(), Chain::Default)));

        let writes = autoscaler.chain.as_ref().map(|chain| Located {
            value: chain.value.names(Version::Unknown).contains(&"priority"),
            place: chain.place.clone().unwrap_or_else(|| place.clone()),
        });
        let priorities = self.priorities.clone().filter(|_| self.has_priorities());
        let configmap = priorities.map(|Located { value, place }| {
            ConfigMap::with_payload(Form::HelmValues(Chart { writes, namespace }), place, value)
        });
        Ok((autoscaler, configmap))
    }
}

fn has_replicas(count: Field) -> Option<Located<bool>> {
    count.located().map(|Located { value, place }| Located { value: value != "0", place })
}

fn extra_args(values: Field) -> impl Iterator<Item = Flag> {
    values.get("extraArgs").entries().map(|field| extra_arg(field.name, field))
}

/// The chart cuts a key at its first underscore, so that a flag can be repeated.
fn extra_arg(key: &str, value: Field) -> Flag {
    let text = value.node().and_then(|node| node.scalar()).map(|scalar| scalar.json_text().into_owned());
    Flag { name: key.split('_').next().unwrap_or(key).to_owned(), value: text, place: value.place() }
}

fn content(field: Field) -> Result<Content> {
    let Some(mut excerpt) = field.excerpt() else {
        return Payload::from_map(field, MapReader::Helm).map(Content::Loaded);
    };
    // The chart puts the string under `|-`.
    excerpt.text.truncate(excerpt.text.trim_end_matches('\n').len());
    if words::placeholder(&excerpt.text) == Some(&excerpt.text) {
        return Err(words::unrendered(field.place()));
    }
    Ok(Content::Text(excerpt))
}
