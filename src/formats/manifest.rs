//! What kops's and HyperShift's manifests have in common.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::model::autoscaler::{Layer, Setting, Timer};
use crate::model::gap::{Gap, Topic};
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::go::duration;
use crate::text::source::Place;
use crate::text::yaml::Field;
use crate::text::{limits, prose};

/// A manifest that has been read.
pub struct Manifest<T> {
    pub name: String,
    /// Where its name is written.
    pub place: Place,
    /// Where its document starts in that file.
    pub start: usize,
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
            start: root.place().span.start(),
            fingerprint: spec.node().map_or(0, |node| node.fingerprint()),
            ignored_keys,
            body,
        })
    }
}

/// Sorts by name and keeps one of each, since a file may be given along with a copy of it.
/// Two that differ are a gap.
pub fn unique<T>(manifests: &mut Vec<Manifest<T>>, noun: &str) -> Vec<Gap> {
    manifests.sort_by(|a, b| (&a.name, &a.place).cmp(&(&b.name, &b.place)));
    manifests.dedup_by(|a, b| a.name == b.name && a.fingerprint == b.fingerprint);
    let gap = |[first, second]: &[Manifest<T>; 2]| {
        let error =
            Diagnostic::error(format!("{noun} {} differs from the one at {}", prose::quote(&first.name), first.place));
        Gap::of_error(&second.place.source, error.at(second.place.clone()).help("rename one of them"), Topic::Manifests)
    };
    let gaps = manifests.array_windows().filter(|[a, b]| a.name == b.name).take(limits::FINDINGS).map(gap).collect();
    manifests.dedup_by(|a, b| a.name == b.name);
    gaps
}

/// The one timer that a manifest can set.
pub fn timers(settings: Field, layer: Layer) -> Result<BTreeMap<Timer, Setting<Duration>>> {
    let field = settings.get("maxNodeProvisionTime");
    let invalid =
        |error| Diagnostic::error(format!("`{}`: {error}", field.name)).at(field.place()).help("write it like 15m");
    let time = field.string()?.filter(|text| !text.is_empty()).map(duration::parse).transpose().map_err(invalid)?;
    Ok(time.map(|time| (Timer::ProvisionTime, layer.at(field.place(), time))).into_iter().collect())
}
