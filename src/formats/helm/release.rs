//! Releases of the chart in Flux, Argo CD and helmfile.

use std::path::{Path, PathBuf};

use super::{Values, is_chart};
use crate::formats::object::Object;
use crate::text::diagnostic::Result;
use crate::text::source::{Located, Place};
use crate::text::yaml::Field;
use crate::text::{source, words};

/// One installation of the chart.
pub struct Release {
    pub place: Place,
    pub namespace: Option<Located<String>>,
    /// In the order in which Helm gets them.
    pub sources: Vec<ValuesSource>,
}

pub enum ValuesSource {
    Inline(Box<Values>),
    /// A file, by its absolute path.
    File(PathBuf),
    /// A file in some repository, by the end of its path.
    InRepository(PathBuf),
}

impl From<Values> for ValuesSource {
    fn from(values: Values) -> Self {
        Self::Inline(Box::new(values))
    }
}

impl Release {
    /// `None` unless the chart's name or its values show that it is the autoscaler's.
    pub fn of(chart: Field, namespace: Field, sources: Vec<ValuesSource>) -> Option<Self> {
        let is_ours = |source: &ValuesSource| matches!(source, ValuesSource::Inline(values) if values.has_priorities() || values.has_expander());
        let namespace = namespace.located().filter(|namespace| words::placeholder(&namespace.value).is_none());
        (chart.text().is_some_and(is_chart) || sources.iter().any(is_ours)).then(|| Self {
            place: chart.place(),
            namespace,
            sources,
        })
    }

    /// Where it has values that are neither written out nor in a file.
    pub fn unseen(&self) -> Option<&Place> {
        self.sources.iter().find_map(|source| match source {
            ValuesSource::Inline(values) if values.has_unseen => Some(&values.place),
            _ => None,
        })
    }

    /// All its values as one. `file` gives those of a file, if that could be read.
    pub fn values<'a>(&'a self, mut file: impl FnMut(&ValuesSource) -> Option<&'a Values>) -> Values {
        let unseen = Values::unseen(self.place.clone());
        self.sources.iter().fold(Values::of_release(self.place.clone()), |all, source| match source {
            ValuesSource::Inline(values) => all.overlaid(values),
            other => all.overlaid(file(other).unwrap_or(&unseen)),
        })
    }
}

impl ValuesSource {
    /// Values as a map, or as YAML in a string.
    pub fn inline(field: Field) -> Result<Option<Self>> {
        let Some(excerpt) = field.excerpt() else {
            return field.node().map(|_| Values::read(field).map(Self::from)).transpose();
        };
        let Some(root) = excerpt.parse()?.into_iter().next() else { return Ok(None) };
        if root.text().is_some() {
            return Ok(Some(Values::unseen(field.place()).into()));
        }
        Values::read(Field::root(field.source, &root)).map(|values| Some(values.into()))
    }

    /// From a list of `name` and `value`.
    pub fn parameters(list: Field) -> Result<Vec<Self>> {
        list.items()
            .map(|item| Values::set(item.get("name").text().unwrap_or_default(), item.get("value")).map(Self::from))
            .collect()
    }
}

/// The autoscaler's releases in one object.
pub fn releases(object: Object) -> Result<Vec<Release>> {
    let (root, spec) = (object.root, object.root.get("spec"));
    let found: Result<Vec<Option<Release>>> = match object.kind {
        "HelmRelease" => flux(root).map(|release| vec![release]),
        "Application" => argo(spec),
        "ApplicationSet" => argo(spec.get("template").get("spec")),
        "" => root.get("releases").items().map(helmfile).collect(),
        _ => Ok(Vec::new()),
    };
    Ok(found?.into_iter().flatten().collect())
}

fn flux(root: Field) -> Result<Option<Release>> {
    let spec = root.get("spec");
    let namespace =
        Some(spec.get("targetNamespace")).filter(|own| own.has_key()).unwrap_or(root.get("metadata").get("namespace"));
    let unseen = spec.get("valuesFrom").items().map(|item| Values::unseen(item.place()).into());
    let sources = unseen.chain(ValuesSource::inline(spec.get("values"))?).collect();
    Ok(Release::of(spec.get("chart").get("spec").get("chart"), namespace, sources))
}

fn argo(spec: Field) -> Result<Vec<Option<Release>>> {
    let release = |source: Field| {
        let helm = source.get("helm");
        let file = |name: &str| {
            // `$name/` starts at the top of another source's repository.
            let path = name.strip_prefix('$').and_then(|rest| rest.split_once('/')).map_or_else(
                || Path::new(source.get("path").text().unwrap_or_default()).join(name),
                |(_, rest)| rest.into(),
            );
            ValuesSource::InRepository(source::normalised(&path))
        };
        let mut sources: Vec<ValuesSource> = helm.get("valueFiles").items().filter_map(Field::text).map(file).collect();
        // Beside `valuesObject`, Argo CD ignores `values`.
        sources.extend(ValuesSource::inline(
            Some(helm.get("valuesObject")).filter(|own| own.has_key()).unwrap_or(helm.get("values")),
        )?);
        sources.extend(ValuesSource::parameters(helm.get("parameters"))?);
        Ok(Release::of(source.get("chart"), spec.get("destination").get("namespace"), sources))
    };
    spec.get("sources").items().chain([spec.get("source")]).map(release).collect()
}

fn helmfile(release: Field) -> Result<Option<Release>> {
    let mut sources = Vec::new();
    for values in release.get("values").items() {
        match values.text() {
            Some(path) => sources.push(ValuesSource::File(values.source.resolve(path))),
            None => sources.extend(ValuesSource::inline(values)?),
        }
    }
    sources.extend(ValuesSource::parameters(release.get("set"))?);
    let installed = release.get("installed");
    sources.extend((installed.boolean() == Ok(Some(false))).then(|| Values::uninstalled(installed.place()).into()));
    Ok(Release::of(release.get("chart"), release.get("namespace"), sources))
}
