//! What kops's and HyperShift's manifests have in common.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::model::autoscaler::{Layer, Setting, Timer};
use crate::model::unchecked::{Scope, UncheckedFile};
use crate::text::diagnostic::{Diagnostic, Result, Severity};
use crate::text::go::duration;
use crate::text::prose;
use crate::text::source::Place;
use crate::text::yaml::Field;

/// A manifest that has been read.
pub struct Manifest<T> {
    pub name: String,
    /// Where its name is written.
    pub place: Place,
    /// Where its document starts in that file.
    pub start: usize,
    /// Of the parts that make two manifests of one name differ.
    pub fingerprint: u64,
    pub body: T,
}

impl<T> Manifest<T> {
    /// Reads the name, and has `read` make the body out of `spec`.
    pub fn read(root: Field, read: impl FnOnce(Field) -> Result<T>) -> Result<Self> {
        let field = root.section("metadata")?.get("name");
        let name = field.required_name()?.to_owned();
        let spec = root.section("spec")?;
        let body = read(spec)?;
        Ok(Self {
            name,
            place: field.place(),
            start: root.place().span.start(),
            fingerprint: spec.node().map_or(0, |node| node.fingerprint()),
            body,
        })
    }
}

/// Sorts by name and keeps one of each, since a file may be given along with a copy of it. Gives an error for each
/// that differs from its namesake, and tells whether either of the two `matters`.
pub fn unique<T>(
    manifests: &mut Vec<Manifest<T>>,
    noun: &str,
    matters: fn(&T) -> bool,
) -> Vec<(Diagnostic, bool)> {
    manifests.sort_by(|a, b| (&a.name, &a.place).cmp(&(&b.name, &b.place)));
    manifests.dedup_by(|a, b| a.name == b.name && a.fingerprint == b.fingerprint);
    let twin = |[first, second]: &[Manifest<T>; 2]| {
        let error = Diagnostic::error(format!(
            "{noun} {} differs from the one at {}",
            prose::quote(&first.name),
            first.place
        ));
        let help = "if these are two variants of one cluster, give one at a time; if one is a copy, mend its name or \
            its cluster's label";
        (
            error.at(second.place.clone()).about(&first.name).help(help),
            matters(&first.body) || matters(&second.body),
        )
    };
    let twins = manifests
        .array_windows()
        .filter(|[a, b]| a.name == b.name)
        .map(twin)
        .collect();
    manifests.dedup_by(|a, b| a.name == b.name);
    twins
}

/// One gap for the twins on which a priority depends, since they have one cause, and a warning for each other.
pub fn report_twins(
    twins: Vec<(Diagnostic, bool)>,
    gaps: &mut Vec<UncheckedFile>,
    notices: &mut Vec<Diagnostic>,
) {
    let (grave, mild): (Vec<_>, Vec<_>) = twins.into_iter().partition(|(_, matters)| *matters);
    notices.extend(
        mild.into_iter()
            .map(|(twin, _)| twin.at_most(Severity::Warning)),
    );
    let Some((mut first, _)) = grave.first().cloned() else {
        return;
    };
    if grave.len() > 1 {
        first.message += &format!(
            ", and {} too",
            prose::count(grave.len() - 1, "other manifest")
        );
    }
    gaps.extend(
        first
            .place
            .clone()
            .map(|place| UncheckedFile::of_error(&place.source, first, Scope::Manifests)),
    );
}

/// The one timer that a manifest can set.
pub fn timers(settings: Field, layer: Layer) -> Result<BTreeMap<Timer, Setting<Duration>>> {
    let field = settings.get("maxNodeProvisionTime");
    let invalid = |error| {
        Diagnostic::error(format!("`{}`: {error}", field.name))
            .at(field.place())
            .help("write it like 15m")
    };
    let time = field
        .string()?
        .filter(|text| !text.is_empty())
        .map(duration::parse)
        .transpose()
        .map_err(invalid)?;
    Ok(time
        .map(|time| (Timer::ProvisionTime, layer.at(field.place(), time)))
        .into_iter()
        .collect())
}
