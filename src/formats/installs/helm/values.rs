//! One set of the chart's values, and how Helm merges several.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::KEY;
use crate::formats::contents::{Contents, Format};
use crate::formats::installs::flags::Flag;
use crate::formats::installs::{flags, mentions, terraform};
use crate::formats::object::Object;
use crate::formats::spelling::{Type, misspelled_keys};
use crate::formats::{object, template};
use crate::model::autoscaler::{Autoscaler, Chain, DEFAULT_NAMESPACE, Layer};
use crate::model::configmap::{Chart, ConfigMap, Content, Form};
use crate::model::priorities::{MapReader, Payload};
use crate::model::unchecked::Scope;
use crate::model::version::Version;
use crate::text::diagnostic::Result;
use crate::text::source::{Located, Place, Source, Span};
use crate::text::words;
use crate::text::yaml::Field;

pub const FORMAT: Format = Format {
    marks: &[
        "riorit",
        "expander",
        "autoDiscovery",
        "autoscalingGroups",
        "provision-time",
        "group-backoff",
        "scan-interval",
        "balance-similar",
    ],
    topic: Scope::Configuration,
    read,
};

/// Where an umbrella chart has the values of this one.
const SECTION: &str = "cluster-autoscaler";
const GROUPS: [&str; 2] = ["autoDiscovery", "autoscalingGroups"];
/// The plain values that we follow.
const SCALARS: [&str; 5] = [
    "image.tag",
    "replicaCount",
    "cloudProvider",
    "clusterAPIMode",
    "clusterAPIConfigMapsNamespace",
];

/// The values that we follow.
#[derive(Clone)]
pub struct Values {
    pub place: Place,
    priorities: Option<Located<Content>>,
    extra_args: Vec<Flag>,
    /// `extraArgs` is null, which takes away those of earlier files.
    clears_args: bool,
    custom_args: Option<Vec<Flag>>,
    scalars: BTreeMap<&'static str, Located<String>>,
    pub cluster_name: Option<String>,
    /// They say which groups to scale, without which the chart makes no Deployment.
    pub names_groups: bool,
    /// They look like a release's main values, so what they lack is unset, and not just set elsewhere.
    is_main: bool,
    /// Are they in an umbrella chart's section? `None` if they set nothing.
    pub is_nested: Option<bool>,
    /// Why we do not know them all.
    pub doubt: Option<Located<String>>,
}

fn read(object: Object, file: &mut Contents) -> Result<bool> {
    if !object.kind.is_empty() || !Values::are_in(object.root) {
        return Ok(false);
    }
    file.values.push(Values::read(object.root)?);
    for (warning, _) in misspelled_keys(section(object.root), &[(KEY, Type::TiersOrString)]) {
        file.notices.push(warning);
    }
    Ok(true)
}

/// The path of each value that we follow, with a slash after each key.
pub fn followed_values() -> impl Iterator<Item = String> {
    let plain = [KEY, "customArgs"]
        .into_iter()
        .chain(SCALARS)
        .map(|name| name.replace('.', "/") + "/");
    plain.chain(flags::followed().map(|flag| format!("extraArgs/{flag}/")))
}

/// The chart's section of an umbrella chart's values, or else all of them.
fn section(root: Field<'_>) -> Field<'_> {
    Some(root.get(SECTION))
        .filter(|section| section.entries().next().is_some())
        .unwrap_or(root)
}

impl Values {
    /// Are these the values of this chart, and of no other?
    pub fn are_in(root: Field) -> bool {
        let (values, image) = (section(root), section(root).get("image"));
        let is_only_a_tag = !root.source.is_found()
            && values.entries().count() == 1
            && image.entries().count() == 1;
        let has_version = image
            .get("tag")
            .text()
            .is_some_and(|tag| Version::of_tag(tag).minor() >= Some(14));
        let is_telling = |flag: Flag| {
            flags::followed().any(|known| known == flag.name)
                && !["namespace", "cloud-provider"].contains(&flag.name.as_str())
        };
        GROUPS
            .iter()
            .chain(&[KEY])
            .any(|key| values.get(key).has_key())
            || extra_args(values)
                .chain(custom_args(values))
                .any(is_telling)
            || (has_version
                && (is_only_a_tag
                    || values.name != root.name
                    || image.get("repository").text().is_some_and(super::is_chart)))
    }

    pub fn empty(place: Place) -> Self {
        Self {
            place,
            priorities: None,
            extra_args: Vec::new(),
            clears_args: false,
            custom_args: None,
            scalars: BTreeMap::new(),
            cluster_name: None,
            names_groups: false,
            is_main: false,
            is_nested: None,
            doubt: None,
        }
    }

    /// The start of a release that lists all its values.
    pub fn of_release(place: Place) -> Self {
        Self {
            is_main: true,
            ..Self::empty(place)
        }
    }

    /// Values that are known to exist, and that we do not know.
    pub fn unread(place: Place, reason: &str) -> Self {
        Self {
            doubt: Some(Located {
                value: reason.to_owned(),
                place: place.clone(),
            }),
            ..Self::empty(place)
        }
    }

    /// What a release that is not to be installed ends with.
    pub(super) fn uninstalled(place: Place) -> Self {
        Self {
            scalars: [(
                "replicaCount",
                Located {
                    value: "0".to_owned(),
                    place: place.clone(),
                },
            )]
            .into(),
            ..Self::empty(place)
        }
    }

    pub fn read(root: Field) -> Result<Self> {
        let (values, is_nested) = (section(root), section(root).name != root.name);
        let is_unknown =
            |field: &Field| field.text().is_some() || words::placeholder(field.name).is_some();
        let computed_keys = values
            .entries()
            .filter(|field| words::placeholder(field.name).is_some());
        let maps = [
            root,
            root.get(SECTION),
            values.get("extraArgs"),
            values.get("customArgs"),
        ];
        if let Some(unknown) = maps
            .into_iter()
            .filter(is_unknown)
            .chain(computed_keys)
            .next()
        {
            return Ok(Self::unread(
                unknown.place(),
                "these values are computed, and we evaluate nothing",
            ));
        }
        let outside = root.entries().filter(|field| {
            if is_nested {
                field.name != SECTION
            } else {
                ![KEY, "extraArgs", "customArgs"].contains(&field.name)
            }
        });
        if let Some(stray) = outside
            .filter(|field| field.name != "extraEnv")
            .find_map(mentions::first_in)
        {
            return Ok(Self::unread(
                stray.key_place(),
                "the chart does not read this here, but a template or an alias may",
            ));
        }
        if is_nested && values.get("enabled").boolean() == Ok(Some(false)) {
            return Ok(Self::unread(
                values.get("enabled").place(),
                "this may turn the chart off",
            ));
        }
        let (field, discovery) = (values.get(KEY), values.get("autoDiscovery"));
        let priorities = field
            .has_key()
            .then(|| content(field))
            .transpose()?
            .map(|value| Located {
                value,
                place: field.key_place(),
            });
        let scalar =
            |name: &'static str| Some((name, name.split('.').fold(values, Field::get).located()?));
        let is_set = |field: Field| {
            field.text().is_some_and(|text| !text.is_empty()) || field.items().next().is_some()
        };
        let read = Self {
            is_main: GROUPS.iter().any(|key| values.get(key).has_key())
                || (priorities.is_some() && values.entries().count() > 1),
            priorities,
            extra_args: extra_args(values).filter(Flag::matters).collect(),
            clears_args: values.get("extraArgs").has_key()
                && values.get("extraArgs").node().is_none(),
            custom_args: values.get("customArgs").has_key().then(|| {
                custom_args(values)
                    .into_iter()
                    .filter(Flag::matters)
                    .collect()
            }),
            scalars: SCALARS.into_iter().filter_map(scalar).collect(),
            cluster_name: discovery
                .get("clusterName")
                .text()
                .filter(|name| !name.is_empty())
                .map(str::to_owned),
            names_groups: [
                discovery,
                discovery.get("clusterName"),
                discovery.get("namespace"),
                discovery.get("labels"),
                values.get("autoscalingGroups"),
                values.get("autoscalingGroupsnamePrefix"),
            ]
            .into_iter()
            .any(is_set),
            ..Self::empty(root.place())
        };
        Ok(Self {
            is_nested: (read.has_priorities() || read.has_expander() || read.names_groups)
                .then_some(is_nested),
            ..read
        })
    }

    /// A file that is known to hold values, though nothing in it shows that.
    pub fn of_file(source: &Arc<Source>) -> Self {
        let start = source.place(Span::at(0));
        let read = |text: &str| {
            let mut documents = object::documents_in(source, text);
            documents.try_fold(Self::empty(start.clone()), |all, document| {
                Ok(all.overlaid(&Self::read(document?.root())?))
            })
        };
        let values = read(&source.text)
            .or_else(|error| read(&template::masked(&source.text, &error).ok_or(error)?));
        values.unwrap_or_else(|_| {
            Self::unread(start.clone(), "these values cannot be read as they stand")
        })
    }

    /// One value, as `--set name=value` gives it.
    pub fn set(name: &str, value: Field) -> Self {
        let mut values = Self::empty(value.place());
        let name = name.strip_prefix("cluster-autoscaler.").unwrap_or(name);
        let last_keys = [KEY, "extraArgs.expander", "customArgs"];
        values.names_groups = GROUPS.iter().any(|key| name.starts_with(key));
        if let Some(key) = name.strip_prefix("extraArgs.") {
            // Helm splits at a comma unless it is escaped.
            let flag = extra_arg(key, value);
            values.extra_args.push(Flag {
                value: flag.value.map(|text| text.replace("\\,", ",")),
                ..flag
            });
        } else if let Some(scalar) = SCALARS.into_iter().find(|scalar| *scalar == name) {
            values
                .scalars
                .extend(value.located().map(|located| (scalar, located)));
        } else if name == "autoDiscovery.clusterName" {
            values.cluster_name = value.text().map(str::to_owned);
        } else if name == KEY
            && value.text().is_some()
            && let Ok(content) = content(value)
        {
            values.priorities = Some(Located {
                value: content,
                place: value.place(),
            });
        } else if name == "extraArgs"
            || last_keys.iter().any(|key| name.contains(key))
            || words::placeholder(name) == Some(name)
        {
            return Self::unread(
                value.place(),
                "we do not follow values that are set this way",
            );
        }
        values
    }

    /// As Helm merges them: maps key by key, and anything else replaced by `later`.
    #[must_use]
    pub fn overlaid(mut self, later: &Self) -> Self {
        self.priorities = match (self.priorities, later.priorities.clone()) {
            (
                Some(Located {
                    value: Content::Loaded(merged),
                    ..
                }),
                Some(Located {
                    value: Content::Loaded(other),
                    place,
                }),
            ) => Some(Located {
                value: Content::Loaded(merged.overlaid(other)),
                place,
            }),
            (earlier, other) => other.or(earlier),
        };
        let is_mixed = self
            .is_nested
            .zip(later.is_nested)
            .is_some_and(|(earlier, other)| earlier != other);
        let mixed = is_mixed.then(|| Located {
            value: format!("only some of the values are under `{SECTION}`"),
            place: later.place.clone(),
        });
        self.extra_args.retain(|earlier| {
            !later.clears_args
                && later
                    .extra_args
                    .iter()
                    .all(|other| other.name != earlier.name)
        });
        self.extra_args.extend(later.extra_args.iter().cloned());
        self.scalars.extend(later.scalars.clone());
        Self {
            place: later.place.clone(),
            custom_args: later.custom_args.clone().or(self.custom_args),
            cluster_name: later.cluster_name.clone().or(self.cluster_name),
            names_groups: self.names_groups || later.names_groups,
            clears_args: self.clears_args || later.clears_args,
            is_main: self.is_main || later.is_main,
            is_nested: self.is_nested.or(later.is_nested),
            doubt: self.doubt.or(later.doubt.clone()).or(mixed),
            ..self
        }
    }

    /// What they set, by names that are equal where one would replace the other.
    pub fn settings(&self) -> BTreeMap<String, String> {
        let tiers = match self.priorities.as_ref().map(|priorities| &priorities.value) {
            Some(content) if self.has_priorities() => Some((
                KEY.to_owned(),
                content.text().unwrap_or_default().to_owned(),
            )),
            _ => None,
        };
        let flags = self
            .flags()
            .map(|flag| (flag.name.clone(), flag.value.clone().unwrap_or_default()));
        let scalars = self
            .scalars
            .iter()
            .map(|(name, scalar)| ((*name).to_owned(), scalar.value.clone()));
        let cleared = self
            .clears_args
            .then(|| ("expander".to_owned(), String::new()));
        cleared
            .into_iter()
            .chain(flags)
            .chain(tiers)
            .chain(scalars)
            .collect()
    }

    pub fn has_priorities(&self) -> bool {
        self.priorities.as_ref().is_some_and(|priorities| {
            priorities.value.text() != Some("")
                || matches!(&priorities.value, Content::Loaded(map) if !map.flaws.is_empty())
        })
    }

    pub fn has_expander(&self) -> bool {
        self.flags().any(Flag::is_expander)
    }

    fn flags(&self) -> impl Iterator<Item = &Flag> {
        self.extra_args
            .iter()
            .chain(self.custom_args.iter().flatten())
    }

    /// What the chart makes of them in a release's namespace: an autoscaler, and perhaps a ConfigMap.
    pub fn install(
        &self,
        namespace: Option<Located<String>>,
    ) -> Result<(Autoscaler, Option<ConfigMap>)> {
        let (layer, text) = (Layer::Helm, |name: &str| {
            self.scalars.get(name).map(|scalar| scalar.value.as_str())
        });
        let setting = |given: &Located<String>| layer.at(given.place.clone(), given.value.clone());
        let mut autoscaler = flags::settings(&Vec::from_iter(self.flags().cloned()), layer)?;
        let place = self
            .priorities
            .as_ref()
            .map_or(&self.place, |priorities| &priorities.place);
        let replicas = self
            .scalars
            .get("replicaCount")
            .map_or(place, |count| &count.place);
        autoscaler.runs = Some(layer.at(replicas.clone(), text("replicaCount") != Some("0")));
        autoscaler.version = self
            .scalars
            .get("image.tag")
            .map(|tag| layer.at(tag.place.clone(), Version::of_tag(&tag.value)));
        let cloud = self
            .scalars
            .get("cloudProvider")
            .map(setting)
            .filter(|cloud| words::placeholder(&cloud.value).is_none());
        let default_cloud = (self.is_main && text("cloudProvider").is_none())
            .then(|| layer.at(self.place.clone(), "aws".to_owned()));
        autoscaler.cloud = autoscaler.cloud.or(cloud).or(default_cloud);
        // In this mode it reads its ConfigMaps from another cluster.
        let mode = self.scalars.get("clusterAPIMode").filter(|mode| {
            mode.value == "kubeconfig-incluster" && text("cloudProvider") == Some("clusterapi")
        });
        let of_mode = mode.map(|mode| {
            let of_cluster_api = self
                .scalars
                .get("clusterAPIConfigMapsNamespace")
                .filter(|namespace| !namespace.value.is_empty());
            of_cluster_api.map_or_else(
                || layer.at(mode.place.clone(), DEFAULT_NAMESPACE.to_owned()),
                setting,
            )
        });
        autoscaler.namespace = autoscaler
            .namespace
            .or(of_mode)
            .or(namespace.as_ref().map(setting));
        autoscaler.chain = autoscaler.chain.or(self
            .is_main
            .then(|| layer.at(place.clone(), Chain::Default)));

        // The chart's template looks at `extraArgs` alone.
        let writes = match self.extra_args.iter().rfind(|flag| flag.is_expander()) {
            Some(Flag { value, place, .. }) => Some(Located {
                value: value
                    .as_ref()
                    .is_some_and(|chain| chain.split(',').any(|name| name == "priority")),
                place: place.clone(),
            }),
            None => autoscaler.chain.as_ref().and_then(|chain| {
                Some(Located {
                    value: false,
                    place: chain.place.clone()?,
                })
            }),
        };
        let chart = Form::HelmValues(Chart {
            writes,
            namespace,
            lacks_groups: None,
        });
        let priorities = if self.has_priorities() {
            self.priorities.clone()
        } else {
            None
        };
        Ok((
            autoscaler,
            priorities.map(|Located { value, place }| ConfigMap::with_payload(chart, place, value)),
        ))
    }
}

fn extra_args(values: Field) -> impl Iterator<Item = Flag> {
    values
        .get("extraArgs")
        .entries()
        .map(|field| extra_arg(field.name, field))
}

fn custom_args(values: Field) -> Vec<Flag> {
    flags::parse(&Vec::from_iter(
        values.get("customArgs").items().filter_map(Field::located),
    ))
}

/// The chart cuts a key at its first underscore, so that a flag can be repeated.
fn extra_arg(key: &str, value: Field) -> Flag {
    let text = value
        .node()
        .and_then(|node| node.scalar())
        .map(|scalar| scalar.json_text().into_owned());
    Flag {
        name: key.split('_').next().unwrap_or(key).to_owned(),
        value: text,
        place: value.place(),
        is_from_env: false,
    }
}

fn content(field: Field) -> Result<Content> {
    let Some(mut excerpt) = field.excerpt().or_else(|| terraform::encoded(field)) else {
        let unknown = field
            .entries()
            .find(|tier| tier.text().and_then(words::placeholder).is_some());
        unknown.map_or(Ok(()), |tier| Err(words::unrendered(tier.place())))?;
        return Payload::from_map(field, MapReader::Helm).map(Content::Loaded);
    };
    // The chart puts the string under `|-`.
    excerpt
        .text
        .truncate(excerpt.text.trim_end_matches('\n').len());
    if words::placeholder(&excerpt.text) == Some(&excerpt.text) {
        return Err(words::unrendered(field.place()));
    }
    Ok(Content::Text(excerpt))
}
