//! Recognizes and parses the chart's values, from a YAML map or from a `--set` parameter.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::values::{TRACKED_SCALARS, Values};
use crate::formats::installs::chart::{self, PRIORITIES_KEY};
use crate::formats::installs::flags::{self, Flag};
use crate::formats::installs::mentions;
use crate::formats::spelling::{self, FieldType, KnownField};
use crate::formats::{document, encoded_payload, template};
use crate::model::configmap::Content;
use crate::model::priorities::{MapReader, Payload};
use crate::model::version::Version;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::heuristics;
use crate::text::source::{Located, Source, Span};
use crate::text::yaml::Field;

/// The values that tell the autoscaler which groups to scale.
const GROUP_KEYS: [&str; 2] = ["autoDiscovery", "autoscalingGroups"];

/// An image tag below 1.14 is not taken as evidence of the autoscaler.
const OLDEST_MINOR_VERSION: u32 = 14;

impl Values {
    /// Returns whether a map holds values for the autoscaler's chart rather than for another.
    pub(crate) fn are_recognized_in(root: Field) -> bool {
        let section = chart_section(root);
        section.get(PRIORITIES_KEY).has_key()
            || has_group_key(section)
            || extra_args(section).any(|flag| is_specific_to_autoscaler(&flag))
            || custom_args(section).iter().any(is_specific_to_autoscaler)
            || sets_autoscaler_image(root)
    }

    /// Parses a map of values, which may be those of an umbrella chart.
    pub(crate) fn read(root: Field) -> Result<Self> {
        if let Some(unknown) = find_unknown_values(root) {
            return Ok(unknown);
        }
        let section = chart_section(root);
        let priorities = section.get(PRIORITIES_KEY);
        let mut values = Self::empty(root.place());

        if priorities.has_key() {
            values.priorities = Some(Located {
                value: parse_priorities(priorities)?,
                place: priorities.key_place(),
            });
        }
        values.extra_args = extra_args(section).filter(Flag::may_be_tracked).collect();
        values.clears_extra_args = is_explicit_null(section.get("extraArgs"));
        if section.get("customArgs").has_key() {
            let mut flags = custom_args(section);
            flags.retain(Flag::may_be_tracked);
            values.custom_args = Some(flags);
        }
        values.scalars = tracked_scalars(section);
        values.cluster_name = cluster_name(section);
        values.selects_groups = selects_groups(section);

        // A file with nothing but the priorities, as `render` writes it, supplements another file.
        values.is_main =
            has_group_key(section) || (priorities.has_key() && section.entries().count() > 1);
        if values.has_priorities() || values.has_expander() || values.selects_groups {
            values.is_nested = Some(is_umbrella(root));
        }
        Ok(values)
    }

    /// Parses a file that is known to be a values file, even if nothing in it shows that.
    pub(crate) fn from_file(source: &Arc<Source>) -> Self {
        match template::parse_or_mask(&source.text, |text| merge_documents(source, text)) {
            Ok(values) => values,
            Err(_) => {
                let start = source.place(Span::at(0));
                Self::unknown(start, "these values cannot be read as they stand")
            }
        }
    }

    /// Parses a single value that is given as by `--set name=value`.
    pub(super) fn from_parameter(name: &str, value: Field) -> Self {
        let name = name.strip_prefix("cluster-autoscaler.").unwrap_or(name);
        let mut values = Self::empty(value.place());
        values.selects_groups = GROUP_KEYS.iter().any(|key| name.starts_with(key));

        if let Some(key) = name.strip_prefix("extraArgs.") {
            let mut flag = extra_arg(key, value);
            // Helm splits a parameter at each comma that is not escaped.
            flag.value = flag.value.map(|text| text.replace("\\,", ","));
            values.extra_args.push(flag);
        } else if let Some(scalar) = TRACKED_SCALARS.into_iter().find(|scalar| *scalar == name) {
            if let Some(text) = value.located_text() {
                values.scalars.insert(scalar, text);
            }
        } else if name == "autoDiscovery.clusterName" {
            values.cluster_name = value.text().map(str::to_owned);
        } else if name == PRIORITIES_KEY
            && value.text().is_some()
            && let Ok(content) = parse_priorities(value)
        {
            values.priorities = Some(Located {
                value: content,
                place: value.place(),
            });
        } else if may_set_priorities_or_flags(name) {
            let reason = "we do not follow values that are set this way";
            return Self::unknown(value.place(), reason);
        }
        values
    }
}

/// Returns a warning for each key that looks like a misspelling of `expanderPriorities`.
pub(crate) fn spelling_warnings(root: Field) -> Vec<Diagnostic> {
    const FIELDS: &[KnownField] = &[(PRIORITIES_KEY, FieldType::TiersOrString)];
    spelling::misspelled_keys(chart_section(root), FIELDS)
        .into_iter()
        .map(|(warning, _intended)| warning)
        .collect()
}

fn is_umbrella(root: Field) -> bool {
    root.get(chart::NAME).entries().next().is_some()
}

/// Returns the part of the values that the autoscaler's chart receives.
fn chart_section(root: Field<'_>) -> Field<'_> {
    if is_umbrella(root) {
        root.get(chart::NAME)
    } else {
        root
    }
}

fn has_group_key(section: Field) -> bool {
    GROUP_KEYS.iter().any(|key| section.get(key).has_key())
}

fn is_specific_to_autoscaler(flag: &Flag) -> bool {
    // Many other programs have these two flags as well.
    let is_generic = flag.name == flags::NAMESPACE || flag.name == flags::CLOUD_PROVIDER;
    !is_generic && flags::tracked_names().any(|name| name == flag.name)
}

/// Returns whether the values set the tag of the autoscaler's image. Nearly every chart has
/// `image.tag`, so a plausible tag needs other evidence to go with it.
fn sets_autoscaler_image(root: Field) -> bool {
    let section = chart_section(root);
    let image = section.get("image");
    let Some(tag) = image.get("tag").text() else {
        return false;
    };
    if Version::from_tag(tag).minor() < Some(OLDEST_MINOR_VERSION) {
        return false;
    }
    let is_named_file_with_only_tag = !root.source.is_discovered()
        && section.entries().count() == 1
        && image.entries().count() == 1;
    is_named_file_with_only_tag
        || is_umbrella(root)
        || image
            .get("repository")
            .text()
            .is_some_and(chart::is_autoscaler_chart)
}

/// Returns unknown values, with the reason, if the map cannot be taken at face value.
fn find_unknown_values(root: Field) -> Option<Values> {
    if let Some(computed) = find_computed_field(root) {
        return Some(Values::computed(computed.place()));
    }
    if let Some(mention) = find_misplaced_setting(root) {
        let reason = "the chart does not read this here, but a template or an alias may";
        return Some(Values::unknown(mention.key_place(), reason));
    }
    // By convention, an umbrella chart makes a dependency conditional on its `enabled` value.
    let enabled = root.get(chart::NAME).get("enabled");
    if enabled.boolean() == Ok(Some(false)) {
        let reason = "this may turn the chart off";
        return Some(Values::unknown(enabled.place(), reason));
    }
    None
}

/// Finds a scalar that stands for a whole collection of values, or a key that is a placeholder.
fn find_computed_field(root: Field<'_>) -> Option<Field<'_>> {
    let section = chart_section(root);
    let collections = [
        root,
        root.get(chart::NAME),
        section.get("extraArgs"),
        section.get("customArgs"),
    ];
    collections
        .into_iter()
        .find(|field| field.text().is_some() || has_placeholder_key(field))
        .or_else(|| section.entries().find(has_placeholder_key))
}

fn has_placeholder_key(field: &Field) -> bool {
    heuristics::find_placeholder(field.name).is_some()
}

/// Finds priorities or an expander under a key at which the chart does not look for them.
fn find_misplaced_setting(root: Field<'_>) -> Option<Field<'_>> {
    let expected_keys: &[&str] = if is_umbrella(root) {
        &[chart::NAME, "extraEnv"]
    } else {
        &[PRIORITIES_KEY, "extraArgs", "customArgs", "extraEnv"]
    };
    root.entries()
        .filter(|field| !expected_keys.contains(&field.name))
        .find_map(mentions::find_in_field)
}

/// Parses `expanderPriorities`, which is either the payload as a string or a map of its tiers.
fn parse_priorities(field: Field) -> Result<Content> {
    let Some(mut payload) = field.excerpt().or_else(|| encoded_payload::from_map(field)) else {
        return parse_priorities_map(field);
    };
    // The chart writes the string as a `|-` block scalar, which drops trailing line breaks.
    let length = payload.text.trim_end_matches('\n').len();
    payload.text.truncate(length);
    if starts_with_placeholder(&payload.text) {
        return Err(heuristics::unrendered_template_error(field.place()));
    }
    Ok(Content::Text(payload))
}

fn parse_priorities_map(map: Field) -> Result<Content> {
    for tier in map.entries() {
        if tier.text().and_then(heuristics::find_placeholder).is_some() {
            return Err(heuristics::unrendered_template_error(tier.place()));
        }
    }
    Payload::from_map(map, MapReader::Helm).map(Content::Loaded)
}

fn extra_args(section: Field) -> impl Iterator<Item = Flag> {
    let entries = section.get("extraArgs").entries();
    entries.map(|entry| extra_arg(entry.name, entry))
}

fn extra_arg(key: &str, value: Field) -> Flag {
    // The chart cuts a key at its first underscore, so that a map can repeat a flag.
    let name = key.split('_').next().unwrap_or(key);
    let scalar = value.node().and_then(|node| node.scalar());
    let text = scalar.map(|scalar| scalar.coerce_to_string());
    Flag::new(name, text.as_deref(), value.place())
}

fn custom_args(section: Field) -> Vec<Flag> {
    let items = section.get("customArgs").items();
    let arguments: Vec<Located<String>> = items.filter_map(Field::located_text).collect();
    flags::parse(&arguments)
}

fn tracked_scalars(section: Field) -> BTreeMap<&'static str, Located<String>> {
    let mut scalars = BTreeMap::new();
    for name in TRACKED_SCALARS {
        let field = name.split('.').fold(section, Field::get);
        if let Some(text) = field.located_text() {
            scalars.insert(name, text);
        }
    }
    scalars
}

fn cluster_name(section: Field) -> Option<String> {
    let name = section.get("autoDiscovery").get("clusterName").text();
    name.filter(|name| !name.is_empty()).map(str::to_owned)
}

fn selects_groups(section: Field) -> bool {
    let discovery = section.get("autoDiscovery");
    let selectors = [
        // If the map itself is a placeholder, it may hold any of the next three.
        discovery,
        discovery.get("clusterName"),
        discovery.get("namespace"),
        discovery.get("labels"),
        section.get("autoscalingGroups"),
        section.get("autoscalingGroupsnamePrefix"),
    ];
    selectors.into_iter().any(is_non_empty_string_or_list)
}

fn is_non_empty_string_or_list(field: Field) -> bool {
    field.text().is_some_and(|text| !text.is_empty()) || field.items().next().is_some()
}

fn is_explicit_null(field: Field) -> bool {
    field.has_key() && field.node().is_none()
}

/// Merges the documents in `text`, which is the text of `source` or a masked copy of it.
fn merge_documents(source: &Arc<Source>, text: &str) -> Result<Values> {
    let mut merged = Values::empty(source.place(Span::at(0)));
    for document in document::documents_from_text(source, text) {
        merged = merged.merged_with(&Values::read(document?.root())?);
    }
    Ok(merged)
}

fn may_set_priorities_or_flags(parameter: &str) -> bool {
    const KEYS: [&str; 3] = [PRIORITIES_KEY, "extraArgs.expander", "customArgs"];
    parameter == "extraArgs"
        || KEYS.iter().any(|key| parameter.contains(key))
        || starts_with_placeholder(parameter)
}

fn starts_with_placeholder(text: &str) -> bool {
    heuristics::find_placeholder(text) == Some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Values {
        Values::from_file(&Source::remote("test", text))
    }

    fn settings(text: &str) -> Vec<String> {
        let settings = parse(text).settings().into_iter();
        settings
            .map(|(name, value)| format!("{name}={value}"))
            .collect()
    }

    #[test]
    fn extra_args_are_merged_and_custom_args_are_replaced() {
        let text = "
extraArgs: {expander: random, scan-interval: 5s, v: 4}
customArgs: [--namespace=old]
---
extraArgs: {expander: priority}
customArgs: [--cloud-provider=gce]
";
        assert_eq!(
            settings(text),
            [
                "cloud-provider=gce",
                "expander=priority",
                "scan-interval=5s"
            ]
        );
    }

    #[test]
    fn values_that_are_only_partly_nested_are_unknown() {
        let text = "
extraArgs: {expander: priority}
---
cluster-autoscaler: {extraArgs: {expander: random}}
";
        assert_eq!(
            parse(text).unknown_reason.unwrap().value,
            "only some of the values are under `cluster-autoscaler`"
        );
    }
}
