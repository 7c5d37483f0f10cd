//! Decides whether to report a file that cannot be parsed at all.
//!
//! Repositories are full of templates and other invalid YAML that has nothing to do with the
//! autoscaler. A file that was found in a directory is therefore reported only if its text or its
//! name looks relevant. A file that the user named is always reported.

use std::sync::Arc;

use super::configmaps::bare;
use super::installs::{helm, mentions};
use super::{file_names, keywords, template};
use crate::model::unchecked::{Scope, UncheckedFile};
use crate::text::diagnostic::Diagnostic;
use crate::text::heuristics;
use crate::text::source::Source;

/// Records that `error` kept the file from being parsed, or returns `None` if it looks unrelated.
pub(super) fn to_unchecked(source: &Arc<Source>, error: Diagnostic) -> Option<UncheckedFile> {
    let scope = if keywords::mentions_manifest(&source.text) {
        Scope::Manifests
    } else if !source.is_discovered()
        || looks_like_configuration(source)
        || looks_like_payload(source)
    {
        Scope::Configuration
    } else {
        return None;
    };
    let error = blame_template(source, error);
    Some(UncheckedFile::from_error(source, error, scope))
}

fn looks_like_configuration(source: &Source) -> bool {
    let text = &source.text;
    let may_be_data = source.path().is_some_and(file_names::is_named_like_data)
        || text.contains(helm::PRIORITIES_KEY)
        || text.contains("priorities: |");
    may_be_data && mentions::text_has_mention(text)
}

fn looks_like_payload(source: &Arc<Source>) -> bool {
    source.path().is_some_and(file_names::is_named_like_payload) && bare::read(source).is_some()
}

/// Replaces a syntax error in a template with the more useful advice to render the template.
fn blame_template(source: &Arc<Source>, error: Diagnostic) -> Diagnostic {
    if template::may_have_caused(&error)
        && let Some(action) = template::first_action(&source.text)
    {
        return heuristics::unrendered_template_error(source.place_of(action));
    }
    error
}
