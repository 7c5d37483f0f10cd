//! Compares the namespace of a ConfigMap with the one that its autoscaler reads.

use crate::formats::parse_error;
use crate::model::autoscaler::{Autoscaler, DEFAULT_NAMESPACE, Layer};
use crate::model::configmap::{ConfigMap, Form};
use crate::model::unchecked::UncheckedFile;
use crate::text::heuristics;

/// Takes away each namespace that is not known. That is a gap, unless one release or one expression gives it to both.
pub(super) fn settle_namespaces(
    configmap: Option<&mut ConfigMap>,
    autoscaler: &mut Autoscaler,
) -> Option<UncheckedFile> {
    let is_unknown = |namespace: &str| heuristics::find_placeholder(namespace).is_some();
    let is_stated = autoscaler
        .namespace
        .as_ref()
        .is_some_and(|setting| setting.layer == Layer::Flag);
    let unknown = autoscaler
        .namespace
        .take_if(|setting| is_unknown(&setting.value));
    let configmap = configmap?;
    if let Some(setting) = &autoscaler.namespace
        && setting.layer == Layer::Helm
        && setting.value != DEFAULT_NAMESPACE
        && matches!(configmap.form, Form::HelmValues(_))
        && configmap.namespace().is_none()
    {
        let reason =
            "the chart puts the ConfigMap in the release's namespace, which may not be this one";
        return Some(UncheckedFile::unsupported(
            setting.place.as_ref()?,
            reason,
            "give the release's namespace with --namespace",
        ));
    }
    let actual = configmap.namespace()?.clone();
    if unknown.is_none()
        && !is_unknown(&actual.value)
        && (is_stated || !autoscaler.has_unknown_flags)
    {
        return None;
    }
    configmap.set_namespace(None);
    let of_release = actual.value.contains("Release_Namespace")
        || actual.value.contains("Release.Namespace")
        || actual.value.starts_with("${helm_release.");
    if is_stated
        || autoscaler.has_unknown_flags
        || of_release
        || unknown
            .as_ref()
            .is_some_and(|other| other.value == actual.value)
    {
        return None;
    }
    let place = unknown
        .and_then(|other| other.place)
        .unwrap_or(actual.place);
    let reason =
        "this namespace is not literal, so the autoscaler may not look where the ConfigMap is";
    Some(UncheckedFile::unsupported(
        &place,
        reason,
        &format!("write it out, or {}", parse_error::FETCH_HELP),
    ))
}
