//! What kops's and HyperShift's manifests have in common.

use std::time::Duration;

use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::go::duration;
use crate::text::prose;
use crate::text::source::Place;
use crate::text::yaml::Field;

/// A manifest that has been read.
pub struct Manifest<T> {
    pub name: String,
    /// Where its name is written.
    pub place: Place,
    /// Of the parts that make two manifests of one name differ.
    pub fingerprint: u64,
    /// See `Fleet::ignored_keys`.
    pub ignored_keys: Vec<Diagnostic>,
    pub body: T,
}

impl<T> Manifest<T> {
    /// Reads the name, and has `read` make the body out of `spec`, noting any ignored keys.
    pub fn read(root: Field, read: impl FnOnce(Field, &mut Vec<Diagnostic>) -> Result<T>) -> Result<Self> {
        let field = root.section("metadata")?.get("name");
        let name = field.required_name()?.to_owned();
        let spec = root.section("spec")?;
        let mut ignored_keys = Vec::new();
        let body = read(spec, &mut ignored_keys)?;
        Ok(Self {
            name,
            place: field.place(),
            fingerprint: spec.node().map_or(0, |node| node.fingerprint()),
            ignored_keys,
            body,
        })
    }
}

/// The manifests of clusters and of their groups.
pub struct Manifests<C, G> {
    pub clusters: Vec<Manifest<C>>,
    pub groups: Vec<Manifest<G>>,
}

impl<C, G> Default for Manifests<C, G> {
    fn default() -> Self {
        Self { clusters: Vec::new(), groups: Vec::new() }
    }
}

impl<C, G> Manifests<C, G> {
    pub fn extend(&mut self, other: Self) {
        self.clusters.extend(other.clusters);
        self.groups.extend(other.groups);
    }

    pub fn is_empty(&self) -> bool {
        self.clusters.is_empty() && self.groups.is_empty()
    }

    /// Of the first cluster, or else of the first group. There must be one.
    pub fn place(&self) -> &Place {
        self.clusters.first().map_or_else(|| &self.groups[0].place, |cluster| &cluster.place)
    }
}

/// Sorts by name and keeps one of each, since a file may be given along with a copy of it.
pub fn unique<T>(mut manifests: Vec<Manifest<T>>, noun: &str) -> Result<Vec<Manifest<T>>> {
    manifests.sort_unstable_by(|a, b| (&a.name, &a.place).cmp(&(&b.name, &b.place)));
    manifests.dedup_by(|a, b| a.name == b.name && a.fingerprint == b.fingerprint);
    match manifests.array_windows().find(|[a, b]| a.name == b.name) {
        Some([first, second]) => Err(Diagnostic::error(format!(
            "{noun} {} differs from the one at {}",
            prose::quote(&first.name),
            first.place
        ))
        .at(second.place.clone())
        .help("rename one of them, or leave one file out")),
        None => Ok(manifests),
    }
}

pub fn provision_time(settings: Field) -> Result<Option<Duration>> {
    let field = settings.get("maxNodeProvisionTime");
    let invalid =
        |error| Diagnostic::error(format!("`{}`: {error}", field.name)).at(field.place()).help("write it like 15m");
    field.string()?.filter(|text| !text.is_empty()).map(duration::parse).transpose().map_err(invalid)
}
