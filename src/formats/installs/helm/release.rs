//! Releases of the chart in Flux, Argo CD and helmfile.

use super::{Values, is_chart};
use crate::formats::contents::{Format, Item};
use crate::formats::installs::patch::Patch;
use crate::formats::object::Object;
use crate::model::unchecked::Scope;
use crate::text::diagnostic::Result;
use crate::text::source::{Located, Place};
use crate::text::yaml::Field;

pub const FORMAT: Format = Format {
    marks: &["utoscaler"],
    topic: Scope::Configuration,
    read: |object, file| {
        let found = releases(object)?;
        let is_ours = found.iter().any(|release| release.is_surely_ours);
        file.items.extend(found.into_iter().map(Item::Release));
        Ok(is_ours)
    },
};

/// One installation of a chart.
#[derive(Clone)]
pub struct Release {
    pub place: Place,
    /// Of the object that describes it, if there is one.
    pub kind: String,
    pub name: String,
    /// If neither the chart's name nor inline values show it to be the autoscaler's, its values files may.
    pub is_surely_ours: bool,
    pub namespace: Option<Located<String>>,
    /// Is `namespace` only that of the object, which an overlay may change?
    pub follows_object: bool,
    /// In the order in which Helm gets them.
    pub layers: Vec<Layer>,
    /// Is a values file that is absent no error?
    pub skips_missing_files: bool,
    /// What is done to the chart's output.
    pub patches: Vec<Patch>,
    /// The command that prints what it installs.
    pub command: &'static str,
}

#[derive(Clone)]
pub enum Layer {
    Inline(Box<Values>),
    /// A path, which may have a placeholder for the environment.
    File(Located<String>),
    /// The same from the top of some repository.
    InRepository(Located<String>),
    /// The chart's own `values.yaml`, if this is the path of a chart in the repository.
    OfChart(Located<String>),
}

impl From<Values> for Layer {
    fn from(values: Values) -> Self {
        Self::Inline(Box::new(values))
    }
}

impl Release {
    pub fn new(
        chart: Field,
        namespace: Field,
        mut layers: Vec<Layer>,
        command: &'static str,
    ) -> Self {
        let is_ours = |layer: &Layer| matches!(layer, Layer::Inline(values) if values.has_priorities() || values.has_expander());
        layers.splice(
            ..0,
            chart
                .located()
                .filter(|reference| chart.name == "path" || reference.value.contains('/'))
                .map(Layer::OfChart),
        );
        Self {
            place: chart.place(),
            kind: String::new(),
            name: String::new(),
            is_surely_ours: (chart.name != "path" && chart.text().is_some_and(is_chart))
                || layers.iter().any(is_ours),
            namespace: namespace.located(),
            follows_object: false,
            layers,
            skips_missing_files: false,
            patches: Vec::new(),
            command,
        }
    }

    /// Its inline values as one.
    pub fn inline_values(&self) -> Values {
        let overlay = |all: Values, layer: &Layer| {
            if let Layer::Inline(values) = layer {
                all.overlaid(values)
            } else {
                all
            }
        };
        self.layers
            .iter()
            .fold(Values::of_release(self.place.clone()), overlay)
    }
}

impl Layer {
    /// Values as a map, or as YAML in a string.
    pub fn inline(field: Field) -> Result<Option<Self>> {
        let Some(excerpt) = field.excerpt() else {
            return field
                .node()
                .map(|_| Values::read(field).map(Self::from))
                .transpose();
        };
        let Some(root) = excerpt.parse()?.into_iter().next() else {
            return Ok(None);
        };
        Values::read(Field::root(field.source, &root)).map(|values| Some(values.into()))
    }

    /// From a list of `name` and `value`.
    pub fn parameters(list: Field) -> impl Iterator<Item = Self> {
        list.items().map(|item| {
            Values::set(
                item.get("name").text().unwrap_or_default(),
                item.get("value"),
            )
            .into()
        })
    }

    /// For each of the fields `names` that `map` has.
    pub fn unread<'a>(map: Field<'a>, names: &'a [&'a str]) -> impl Iterator<Item = Self> {
        let is_set = |field: &Field| {
            field.text().is_some() || field.items().chain(field.entries()).next().is_some()
        };
        let layer = |field: Field| {
            Values::unread(
                field.key_place(),
                &format!("we do not read `{}`", field.name),
            )
            .into()
        };
        names
            .iter()
            .map(move |name| map.get(name))
            .filter(is_set)
            .map(layer)
    }
}

/// The releases in one object.
pub fn releases(object: Object) -> Result<Vec<Release>> {
    let found: Result<Vec<Release>> = match object.kind {
        "HelmRelease" => flux(object.root).map(|release| vec![release]),
        "" => object
            .root
            .get("releases")
            .items()
            .map(|release| helmfile(release, object.root))
            .collect(),
        _ => argo_sources(object)
            .map(|(source, namespace)| argo(source, namespace))
            .collect(),
    };
    let name = object.name().text().unwrap_or_default();
    Ok(found?
        .into_iter()
        .map(|release| Release {
            kind: object.kind.to_owned(),
            name: name.to_owned(),
            ..release
        })
        .collect())
}

fn flux(root: Field) -> Result<Release> {
    let (spec, target) = (root.get("spec"), root.get("spec").get("targetNamespace"));
    let namespace = if target.has_key() {
        target
    } else {
        root.get("metadata").get("namespace")
    };
    let chart = spec.get("chart").get("spec");
    let layers = Layer::unread(spec, &["valuesFrom"])
        .chain(Layer::unread(chart, &["valuesFiles"]))
        .chain(Layer::inline(spec.get("values"))?);
    let name = if chart.has_key() {
        chart.get("chart")
    } else {
        spec.get("chartRef").get("name")
    };
    let renderers = spec
        .get("postRenderers")
        .items()
        .map(|renderer| renderer.get("kustomize"));
    Ok(Release {
        follows_object: !target.has_key(),
        patches: renderers
            .flat_map(|edits| edits.get("patches").items())
            .map(Patch::read)
            .collect(),
        ..Release::new(
            name,
            namespace,
            layers.collect(),
            "helm get manifest RELEASE",
        )
    })
}

/// The sources of an Application or an ApplicationSet, each with the namespace of the destination.
pub fn argo_sources(object: Object<'_>) -> impl Iterator<Item = (Field<'_>, Field<'_>)> {
    let spec = match object.kind {
        "Application" => Some(object.root.get("spec")),
        "ApplicationSet" => Some(object.root.get("spec").get("template").get("spec")),
        _ => None,
    };
    spec.into_iter().flat_map(|spec| {
        let sources = spec
            .get("sources")
            .items()
            .chain([spec.get("source")])
            .filter(|source| source.has_key());
        sources.map(move |source| (source, spec.get("destination").get("namespace")))
    })
}

fn argo(source: Field, namespace: Field) -> Result<Release> {
    let (helm, path) = (source.get("helm"), source.get("path"));
    let file = |Located { value: name, place }: Located<String>| {
        // `$name/` starts at the top of another source's repository.
        let value = match name.strip_prefix('$').and_then(|rest| rest.split_once('/')) {
            Some((_, rest)) => rest.to_owned(),
            None if name.starts_with('/') => name,
            None => format!("{}/{name}", path.text().unwrap_or(".")),
        };
        Layer::InRepository(Located { value, place })
    };
    let mut layers: Vec<Layer> = helm
        .get("valueFiles")
        .items()
        .filter_map(Field::located)
        .map(file)
        .collect();
    // Beside `valuesObject`, Argo CD ignores `values`.
    layers.extend(Layer::inline(
        Some(helm.get("valuesObject"))
            .filter(|field| field.has_key())
            .unwrap_or(helm.get("values")),
    )?);
    layers.extend(
        Layer::parameters(helm.get("parameters")).chain(Layer::unread(helm, &["fileParameters"])),
    );
    let chart = if path.has_key() {
        path
    } else {
        source.get("chart")
    };
    let skips_missing_files = helm.get("ignoreMissingValueFiles").text() == Some("true");
    Ok(Release {
        skips_missing_files,
        ..Release::new(chart, namespace, layers, "argocd app manifests APP")
    })
}

fn helmfile(release: Field, root: Field) -> Result<Release> {
    const UNREAD: [&str; 7] = [
        "inherit",
        "valuesTemplate",
        "setTemplate",
        "installedTemplate",
        "strategicMergePatches",
        "jsonPatches",
        "transformers",
    ];
    let mut layers = Vec::new();
    // In an encrypted file the keys are plain, which is enough to see what it sets.
    for values in release
        .get("values")
        .items()
        .chain(release.get("secrets").items())
    {
        layers.extend(
            values
                .located()
                .map_or_else(|| Layer::inline(values), |path| Ok(Some(Layer::File(path))))?,
        );
    }
    layers.extend(
        Layer::parameters(release.get("set")).chain(Layer::parameters(release.get("setString"))),
    );
    layers.extend(Layer::unread(release, &UNREAD));
    let sets_values = |argument: &str| {
        let name = argument.trim_start_matches('-');
        name == "f"
            || ["set", "values", "post-renderer"]
                .iter()
                .any(|start| name.starts_with(start))
    };
    if root
        .get("helmDefaults")
        .get("args")
        .items()
        .filter_map(Field::text)
        .any(sets_values)
    {
        layers.extend(Layer::unread(root.get("helmDefaults"), &["args"]));
    }
    let installed = release.get("installed");
    if installed.boolean() == Ok(Some(false)) {
        layers.push(Values::uninstalled(installed.place()).into());
    }
    let skips_missing_files = release
        .get("missingFileHandler")
        .text()
        .is_some_and(|handler| handler != "Error");
    Ok(Release {
        skips_missing_files,
        ..Release::new(
            release.get("chart"),
            release.get("namespace"),
            layers,
            "helmfile template",
        )
    })
}
