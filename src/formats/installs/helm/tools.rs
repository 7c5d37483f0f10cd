//! Parses the Helm releases that Flux, Argo CD and helmfile declare.
//!
//! Each parser lists the sources of a release's values in the order in which its tool merges them.

use super::fields;
use super::release::{Release, ValuesSource};
use super::values::Values;
use crate::formats::installs::argo::{self, ApplicationSource};
use crate::formats::installs::patch::Patch;
use crate::formats::object::Object;
use crate::text::diagnostic::Result;
use crate::text::source::Located;
use crate::text::yaml::Field;

/// Returns the releases, of any chart, that an object declares.
pub(crate) fn parse_releases(object: Object) -> Result<Vec<Release>> {
    let mut releases = Vec::new();
    match object.kind {
        "HelmRelease" => releases.push(parse_flux_release(object.root)?),
        // A helmfile is not a Kubernetes object, so it has no kind.
        "" => {
            let defaults = object.root.get("helmDefaults");
            for entry in object.root.get("releases").items() {
                releases.push(parse_helmfile_release(entry, defaults)?);
            }
        }
        _ => {
            for source in argo::sources(object) {
                releases.push(parse_argo_release(&source, object.root)?);
            }
        }
    }
    for release in &mut releases {
        release.kind = object.kind.to_owned();
        release.name = object.name().text().unwrap_or_default().to_owned();
    }
    Ok(releases)
}

fn parse_flux_release(root: Field) -> Result<Release> {
    let spec = root.get("spec");
    let chart_spec = spec.get("chart").get("spec");
    let chart = if chart_spec.has_key() {
        chart_spec.get("chart")
    } else {
        spec.get("chartRef").get("name")
    };
    let target_namespace = spec.get("targetNamespace");
    let namespace = if target_namespace.has_key() {
        target_namespace
    } else {
        root.get("metadata").get("namespace")
    };

    let mut sources = Vec::new();
    sources.extend(ValuesSource::unknown_field(spec, &fields::FLUX_SPEC));
    sources.extend(ValuesSource::unknown_field(chart_spec, &fields::FLUX_CHART));
    // With this, the values that an earlier installation had stay in effect.
    let preserves_values = spec.get("upgrade").get("preserveValues");
    if preserves_values.boolean() == Ok(Some(true)) {
        sources.extend(ValuesSource::unsupported(preserves_values));
    }
    let mut patches = Vec::new();
    for renderer in spec.get("postRenderers").items() {
        let kustomize = renderer.get("kustomize");
        sources.extend(ValuesSource::unknown_field(
            renderer,
            &fields::FLUX_POST_RENDERER,
        ));
        sources.extend(ValuesSource::unknown_field(
            kustomize,
            &fields::FLUX_KUSTOMIZE,
        ));
        patches.extend(kustomize.get("patches").items().map(Patch::parse));
    }
    sources.extend(ValuesSource::parse_inline(spec.get("values"))?);

    let mut release = Release::new(chart, namespace, sources, "helm get manifest RELEASE");
    release.inherits_namespace = !target_namespace.has_key();
    release.patches = patches;
    Ok(release)
}

fn parse_argo_release(source: &ApplicationSource, root: Field) -> Result<Release> {
    let helm = source.spec.get("helm");
    let path = source.spec.get("path");
    let chart = if path.has_key() {
        path
    } else {
        source.spec.get("chart")
    };
    // Argo CD ignores `values` if there is a `valuesObject`.
    let inline_values = if helm.get("valuesObject").has_key() {
        helm.get("valuesObject")
    } else {
        helm.get("values")
    };

    let mut sources = Vec::new();
    for file in helm
        .get("valueFiles")
        .items()
        .filter_map(Field::located_text)
    {
        sources.push(ValuesSource::RepositoryFile(Located {
            value: argo_values_path(&file.value, path.text().unwrap_or(".")),
            place: file.place,
        }));
    }
    sources.extend(ValuesSource::parse_inline(inline_values)?);
    sources.extend(ValuesSource::parse_escaped_parameters(
        helm.get("parameters"),
    ));
    sources.extend(ValuesSource::unknown_field(helm, &fields::ARGO_HELM));
    sources.extend(ValuesSource::unknown_field(
        source.spec,
        &fields::ARGO_SOURCE,
    ));
    // An ApplicationSet can patch any field of the Applications that it generates.
    sources.extend(ValuesSource::unsupported(
        root.get("spec").get("templatePatch"),
    ));

    let mut release = Release::new(chart, source.namespace, sources, "argocd app manifests APP");
    release.skips_missing_files = helm.get("ignoreMissingValueFiles").text() == Some("true");
    Ok(release)
}

/// Converts an entry of `valueFiles` to a path from the root of its repository.
fn argo_values_path(entry: &str, chart_directory: &str) -> String {
    // `$name/` stands for the root of the repository of the source with that `ref`.
    if let Some(reference) = entry.strip_prefix('$')
        && let Some((_name, path)) = reference.split_once('/')
    {
        return path.to_owned();
    }
    if entry.starts_with('/') {
        return entry.to_owned();
    }
    format!("{chart_directory}/{entry}")
}

fn parse_helmfile_release(entry: Field, helm_defaults: Field) -> Result<Release> {
    let mut sources = Vec::new();
    // The keys in a file of secrets are not encrypted, which is enough to see what it sets.
    let secrets = entry.get("secrets").items();
    for item in entry.get("values").items().chain(secrets) {
        match item.located_text() {
            Some(path) => sources.push(ValuesSource::File(path)),
            None => sources.extend(ValuesSource::parse_inline(item)?),
        }
    }
    sources.extend(ValuesSource::parse_escaped_parameters(entry.get("set")));
    sources.extend(ValuesSource::parse_escaped_parameters(
        entry.get("setString"),
    ));
    sources.extend(ValuesSource::unknown_field(
        entry,
        &fields::HELMFILE_RELEASE,
    ));
    sources.extend(ValuesSource::unknown_field(
        helm_defaults,
        &fields::HELMFILE_DEFAULTS,
    ));
    let arguments = helm_defaults.get("args");
    if arguments
        .items()
        .filter_map(Field::text)
        .any(affects_output)
    {
        sources.extend(ValuesSource::unsupported(arguments));
    }
    let installed = entry.get("installed");
    if installed.boolean() == Ok(Some(false)) {
        sources.push(Values::zero_replicas(installed.place()).into());
    }

    let chart = entry.get("chart");
    let mut release = Release::new(chart, entry.get("namespace"), sources, "helmfile template");
    let missing_file_handler = entry.get("missingFileHandler").text().unwrap_or("Error");
    release.skips_missing_files = missing_file_handler != "Error";
    Ok(release)
}

/// Returns whether an argument of Helm sets values or post-processes what the chart renders.
fn affects_output(argument: &str) -> bool {
    const PREFIXES: [&str; 4] = ["set", "values", "reuse-values", "post-renderer"];
    let option = argument.trim_start_matches('-');
    option == "f" || PREFIXES.iter().any(|prefix| option.starts_with(prefix))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn argo_values_files_are_relative_to_the_chart_unless_they_say_otherwise() {
        assert_eq!(argo_values_path("a.yaml", "chart"), "chart/a.yaml");
        assert_eq!(argo_values_path("/env/a.yaml", "chart"), "/env/a.yaml");
        assert_eq!(argo_values_path("$git/env/a.yaml", "chart"), "env/a.yaml");
    }
}
