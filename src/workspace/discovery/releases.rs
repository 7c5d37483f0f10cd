//! A release with all its values, once for each of its environments.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::files::{self, Files};
use super::parts::Resource;
use crate::formats::contents::ConfigItem;
use crate::formats::installs::helm::{Release, Values, ValuesSource};
use crate::formats::installs::patch::PatchedField;
use crate::formats::manifests::kops;
use crate::model::configmap::{Chart, ConfigMap, Form};
use crate::text::heuristics;
use crate::text::source::Located;

/// Nothing, for a release of another chart.
pub(super) fn parts(release: &Release, files: &Files) -> Vec<Resource> {
    let paths: Vec<Option<PathBuf>> = release
        .values_sources
        .iter()
        .map(|layer| path_of(layer, files))
        .collect();
    let fitting: Vec<(String, PathBuf)> = paths
        .iter()
        .flatten()
        .flat_map(|path| files.environments(path))
        .collect();
    let is_ours = |path: &PathBuf| {
        files
            .given
            .get(path)
            .is_some_and(|file| file.values.len() + file.unchecked.len() > 0)
    };
    if !release.is_known_autoscaler
        && !paths
            .iter()
            .flatten()
            .chain(fitting.iter().map(|(_, path)| path))
            .any(is_ours)
    {
        return Vec::new();
    }
    // `values/{{ env }}.yaml` fits `values/common.yaml` too. An environment's file that the user names picks that one.
    let is_named = |path: &PathBuf| {
        files
            .given
            .get(path)
            .is_some_and(|file| !file.source.is_discovered())
    };
    let has_named = fitting.iter().any(|(_, path)| is_named(path));
    let is_environment = |path: &PathBuf| {
        !paths.iter().flatten().any(|listed| listed == path) && (!has_named || is_named(path))
    };
    let names: BTreeSet<&str> = fitting
        .iter()
        .filter(|(_, path)| is_environment(path))
        .map(|(name, _)| name.as_str())
        .collect();
    let mut parts: Vec<Resource> = names
        .iter()
        .map(|name| in_environment(release, &paths, Some(name), files))
        .collect();
    if names.is_empty() || (release.skips_missing_files && !has_named) {
        let plain = in_environment(release, &paths, None, files);
        if names.is_empty() || plain.cluster_name.is_some() {
            parts.push(plain);
        }
    }
    parts
}

fn path_of(layer: &ValuesSource, files: &Files) -> Option<PathBuf> {
    match layer {
        ValuesSource::Inline(_) => None,
        ValuesSource::File(Located { value, place }) => Some(place.source.resolve_path(value)),
        ValuesSource::RepositoryFile(Located { value, place }) => {
            files.locate(&place.source, value)
        }
        ValuesSource::ChartDefaults(Located { value, place }) => {
            let chart = files.locate(&place.source, &format!("{value}/Chart.yaml"))?;
            Some(chart.with_file_name("values.yaml"))
                .filter(|path| files.file_system.has(path) || !files.environments(path).is_empty())
        }
    }
}

fn in_environment(
    release: &Release,
    paths: &[Option<PathBuf>],
    name: Option<&str>,
    files: &Files,
) -> Resource {
    let (mut values, mut gap) = (Values::base_for_release(release.place.clone()), None);
    let (mut sources, mut of_environment, mut placeholders) = (
        vec![Arc::clone(&release.place.source)],
        None,
        BTreeSet::new(),
    );
    for (layer, path) in release.values_sources.iter().zip(paths) {
        let place = match layer {
            ValuesSource::Inline(inline) => {
                values = values.merged_with(inline);
                continue;
            }
            ValuesSource::ChartDefaults(_) if path.is_none() => continue,
            ValuesSource::File(file)
            | ValuesSource::RepositoryFile(file)
            | ValuesSource::ChartDefaults(file) => &file.place,
        };
        let text = path
            .as_ref()
            .map(|path| path.to_string_lossy().into_owned())
            .unwrap_or_default();
        let placeholder =
            heuristics::split_at_placeholder(&text).map(|(_, marker, _)| marker.to_owned());
        let path = placeholder
            .as_ref()
            .zip(name)
            .map_or(text.clone(), |(marker, name)| text.replace(marker, name));
        let layer = match files.take(path.as_ref()) {
            Some(file) => {
                sources.push(Arc::clone(&file.source));
                of_environment = placeholder
                    .as_ref()
                    .map(|_| Arc::clone(&file.source))
                    .or(of_environment);
                files::values_in(&file)
                    .map_err(|unread| gap = gap.take().or(Some(*unread)))
                    .ok()
            }
            None if release.skips_missing_files => None,
            None => Some(Values::unknown(
                place.clone(),
                "this values file is not in the input",
            )),
        };
        placeholders.extend(placeholder);
        let is_ambiguous = placeholders.len() > 1;
        let ambiguous = is_ambiguous.then(|| {
            Values::unknown(
                place.clone(),
                "we cannot tell which of these files go together",
            )
        });
        values = layer
            .iter()
            .chain(&ambiguous)
            .fold(values, Values::merged_with);
    }
    if let Some(patch) = release.patches.iter().find(|patch| {
        patch
            .patched_fields(None)
            .iter()
            .any(PatchedField::may_change_chart_output)
    }) {
        values = values.merged_with(&Values::unknown(
            patch.place.clone(),
            "this patch may change the ConfigMap or the autoscaler's flags",
        ));
    }
    values.place = release.place.clone();
    let mut part = Resource::of_values(
        &values,
        release.namespace.clone(),
        &sources,
        release.command,
    )
    .beneath(gap, &sources);
    if let Some(ConfigMap {
        form:
            Form::HelmValues(Chart {
                release_without_groups: lacks_groups,
                ..
            }),
        ..
    }) = &mut part.configmap
    {
        *lacks_groups = (!values.selects_groups).then(|| release.place.clone());
    }
    part.anchors.splice(
        ..0,
        of_environment
            .iter()
            .chain([&release.place.source])
            .cloned(),
    );
    // Only its values show that a release of an unknown chart is ours.
    let needed = if release.is_known_autoscaler {
        1
    } else {
        sources.len()
    };
    Resource {
        paths: sources
            .into_iter()
            .take(needed)
            .chain(of_environment)
            .collect(),
        ..part
    }
}

/// The resources that one ConfigMap, Deployment or release stands for.
pub(super) fn resources_of(item: &ConfigItem, files: &Files) -> Vec<Resource> {
    match item {
        ConfigItem::ConfigMap(configmap) => {
            let cluster_name = configmap
                .metadata()
                .and_then(|metadata| metadata.labels.get(kops::CLUSTER_LABEL))
                .cloned();
            vec![Resource {
                configmap: Some(configmap.clone()),
                cluster_name,
                ..Resource::in_file(&configmap.place.source)
            }]
        }
        ConfigItem::Deployment(deployment) => {
            let autoscaler = Some(Located {
                value: deployment.autoscaler.clone(),
                place: deployment.place.clone(),
            });
            vec![Resource {
                autoscaler,
                cluster_name: deployment.cluster_name.clone(),
                ..Resource::in_file(&deployment.place.source)
            }]
        }
        ConfigItem::Release(release) => parts(release, files),
    }
}
