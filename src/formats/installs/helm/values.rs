//! The tracked values of the chart, and how Helm merges several sets of them.

use std::collections::BTreeMap;

use crate::formats::installs::chart::{self, PRIORITIES_KEY};
use crate::formats::installs::flags::{self, Flag};
use crate::model::configmap::Content;
use crate::text::source::{Located, Place};

pub(super) const IMAGE_TAG: &str = "image.tag";
pub(super) const REPLICA_COUNT: &str = "replicaCount";
pub(super) const CLOUD_PROVIDER: &str = "cloudProvider";
pub(super) const CLUSTER_API_MODE: &str = "clusterAPIMode";
pub(super) const CLUSTER_API_NAMESPACE: &str = "clusterAPIConfigMapsNamespace";

/// The tracked values that are plain scalars, named as for `--set`.
pub(super) const TRACKED_SCALARS: [&str; 5] = [
    IMAGE_TAG,
    REPLICA_COUNT,
    CLOUD_PROVIDER,
    CLUSTER_API_MODE,
    CLUSTER_API_NAMESPACE,
];

/// The tracked values from one source, or from several sources that have been merged.
#[derive(Clone)]
pub(crate) struct Values {
    pub place: Place,
    /// The value of `expanderPriorities`.
    pub(super) priorities: Option<Located<Content>>,
    /// The flags from the map `extraArgs`, which Helm merges key by key.
    pub(super) extra_args: Vec<Flag>,
    /// Whether `extraArgs` is null, which removes the flags from earlier values.
    pub(super) clears_extra_args: bool,
    /// The flags from the list `customArgs`, which replaces any earlier list.
    pub(super) custom_args: Option<Vec<Flag>>,
    /// Those of [`TRACKED_SCALARS`] that are set.
    pub(super) scalars: BTreeMap<&'static str, Located<String>>,
    /// The value of `autoDiscovery.clusterName`.
    pub cluster_name: Option<String>,
    /// Whether the values say which groups to scale. Without that, the chart renders no Deployment.
    pub selects_groups: bool,
    /// Whether these seem to be the main values of a release. If so, a value that they lack has its
    /// default; otherwise it may be set in a file that is not in the input.
    pub(super) is_main: bool,
    /// Whether the values are under an umbrella chart's key. This is `None` if they set none of the
    /// priorities, the expander and the groups.
    pub is_nested: Option<bool>,
    /// The reason why some of the values are unknown, if any are.
    pub unknown_reason: Option<Located<String>>,
}

impl Values {
    pub(crate) fn empty(place: Place) -> Self {
        Self {
            place,
            priorities: None,
            extra_args: Vec::new(),
            clears_extra_args: false,
            custom_args: None,
            scalars: BTreeMap::new(),
            cluster_name: None,
            selects_groups: false,
            is_main: false,
            is_nested: None,
            unknown_reason: None,
        }
    }

    /// Returns the values to start merging from, for a release that lists all its sources.
    pub(crate) fn base_for_release(place: Place) -> Self {
        Self {
            is_main: true,
            ..Self::empty(place)
        }
    }

    /// Stands for values that exist but cannot be known, for the given reason.
    pub(crate) fn unknown(place: Place, reason: &str) -> Self {
        let reason = Located {
            value: reason.to_owned(),
            place: place.clone(),
        };
        Self {
            unknown_reason: Some(reason),
            ..Self::empty(place)
        }
    }

    /// Stands for values that a template or a Terraform expression computes.
    pub(in crate::formats::installs) fn computed(place: Place) -> Self {
        Self::unknown(place, "these values are computed, and we evaluate nothing")
    }

    /// Returns values under which no autoscaler runs, to model a release that is not installed.
    pub(super) fn zero_replicas(place: Place) -> Self {
        let zero = Located {
            value: "0".to_owned(),
            place: place.clone(),
        };
        Self {
            scalars: BTreeMap::from([(REPLICA_COUNT, zero)]),
            ..Self::empty(place)
        }
    }

    /// Merges `later` on top as Helm does: maps are merged by key, and anything else is replaced.
    #[must_use]
    pub(crate) fn merged_with(mut self, later: &Self) -> Self {
        if later.clears_extra_args {
            self.extra_args.clear();
        }
        self.extra_args
            .retain(|flag| !later.has_extra_arg(&flag.name));
        self.extra_args.extend_from_slice(&later.extra_args);
        self.scalars.extend(later.scalars.clone());

        let nesting_conflict = self.nesting_conflict(later);
        Self {
            place: later.place.clone(),
            priorities: merge_priorities(self.priorities, later.priorities.clone()),
            extra_args: self.extra_args,
            clears_extra_args: self.clears_extra_args || later.clears_extra_args,
            custom_args: later.custom_args.clone().or(self.custom_args),
            scalars: self.scalars,
            cluster_name: later.cluster_name.clone().or(self.cluster_name),
            selects_groups: self.selects_groups || later.selects_groups,
            is_main: self.is_main || later.is_main,
            is_nested: self.is_nested.or(later.is_nested),
            unknown_reason: self
                .unknown_reason
                .or(later.unknown_reason.clone())
                .or(nesting_conflict),
        }
    }

    fn has_extra_arg(&self, name: &str) -> bool {
        self.extra_args.iter().any(|flag| flag.name == name)
    }

    /// Returns why the merged values are unknown if only one of the two sets is under an umbrella
    /// chart's key. The chart then ignores one of them, and it is unclear which.
    fn nesting_conflict(&self, later: &Self) -> Option<Located<String>> {
        if self.is_nested? == later.is_nested? {
            return None;
        }
        Some(Located {
            value: format!("only some of the values are under `{}`", chart::NAME),
            place: later.place.clone(),
        })
    }

    /// Returns each setting in the values, by name, with its value as text. Two sets of values have
    /// a key in common exactly where one would override the other.
    pub(crate) fn settings(&self) -> BTreeMap<String, String> {
        let mut settings = BTreeMap::new();
        if self.clears_extra_args {
            settings.insert(flags::EXPANDER.to_owned(), String::new());
        }
        for flag in self.flags() {
            settings.insert(flag.name.clone(), flag.value.clone().unwrap_or_default());
        }
        if let Some(priorities) = self.non_empty_priorities() {
            let payload = priorities.value.text().unwrap_or_default();
            settings.insert(PRIORITIES_KEY.to_owned(), payload.to_owned());
        }
        for (&name, scalar) in &self.scalars {
            settings.insert(name.to_owned(), scalar.value.clone());
        }
        settings
    }

    pub(crate) fn has_priorities(&self) -> bool {
        self.non_empty_priorities().is_some()
    }

    pub(crate) fn has_expander(&self) -> bool {
        self.flags().any(Flag::is_expander)
    }

    pub(super) fn non_empty_priorities(&self) -> Option<&Located<Content>> {
        let priorities = self.priorities.as_ref()?;
        // A map of nothing but invalid entries has no text either, but it has to be reported.
        let has_flaws = matches!(&priorities.value, Content::Loaded(map) if !map.flaws.is_empty());
        if priorities.value.text() == Some("") && !has_flaws {
            return None;
        }
        Some(priorities)
    }

    /// Returns the flags in the order in which the chart puts them on the command line.
    pub(super) fn flags(&self) -> impl Iterator<Item = &Flag> {
        let custom_args = self.custom_args.iter().flatten();
        self.extra_args.iter().chain(custom_args)
    }
}

/// Two maps are merged priority by priority. If either is a string, the later value wins.
fn merge_priorities(
    earlier: Option<Located<Content>>,
    later: Option<Located<Content>>,
) -> Option<Located<Content>> {
    let Some(later) = later else {
        return earlier;
    };
    let value = match (earlier.map(|earlier| earlier.value), later.value) {
        (Some(Content::Loaded(base)), Content::Loaded(top)) => {
            Content::Loaded(base.overlaid_with(top))
        }
        (_, replacement) => replacement,
    };
    Some(Located {
        value,
        place: later.place,
    })
}

/// Returns the path of each tracked value, with a slash after each key, such as `image/tag/`.
pub(crate) fn tracked_value_paths() -> impl Iterator<Item = String> {
    let names = [PRIORITIES_KEY, "customArgs"]
        .into_iter()
        .chain(TRACKED_SCALARS);
    let plain_paths = names.map(|name| name.replace('.', "/") + "/");
    let flag_paths = flags::tracked_names().map(|flag| format!("extraArgs/{flag}/"));
    plain_paths.chain(flag_paths)
}
