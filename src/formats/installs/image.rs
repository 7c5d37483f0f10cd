//! Parses the entries of an overlay's `images`, and applies them to an image reference.

use regex_automata::meta::Regex;

use super::keys::AnyCase;
use crate::text::source::Place;
use crate::text::yaml::Field;

/// An entry of `images`.
pub(crate) struct ImageEdit {
    /// Where the new tag or digest is written, or else the entry.
    pub place: Place,
    /// The images to change. kustomize treats this as a regular expression.
    pattern: String,
    new_name: Option<String>,
    /// What replaces both the tag and the digest, such as `:v1.33.0` or `@sha256:0a1b`.
    new_version: Option<String>,
}

impl ImageEdit {
    pub(super) fn parse(entry: Field) -> Option<Self> {
        if let Some(text) = entry.text() {
            return Some(Self::from_argo_text(text, entry.place()));
        }
        let tag = entry.get_any_case("newTag");
        let digest = entry.get_any_case("digest");
        let mut place = entry.place();
        let mut version = String::new();
        if let Some(text) = non_empty(digest.text()) {
            place = digest.place();
            version = format!("@{text}");
        }
        if let Some(text) = non_empty(tag.text()) {
            place = tag.place();
            version = format!(":{text}{version}");
        }
        Some(Self {
            place,
            pattern: entry.get_any_case("name").text()?.to_owned(),
            new_name: non_empty(entry.get_any_case("newName").text()),
            new_version: non_empty(Some(&version)),
        })
    }

    /// Parses Argo CD's notation, which is `name:tag` or `name=newName:tag`.
    fn from_argo_text(text: &str, place: Place) -> Self {
        let (old_name, reference) = match text.split_once('=') {
            Some((old_name, reference)) => (Some(old_name), reference),
            None => (None, text),
        };
        let (name, version) = split_reference(reference);
        Self {
            place,
            pattern: old_name.unwrap_or(name).to_owned(),
            new_name: old_name.and(non_empty(Some(name))),
            new_version: non_empty(Some(version)),
        }
    }

    /// Returns whether this entry applies to an image, or `None` if its name is not a valid pattern.
    pub(crate) fn matches(&self, reference: &str) -> Option<bool> {
        let pattern = format!("^{}(:[^:@/]*)?(@sha256:[^:@/]*)?$", self.pattern);
        Some(Regex::new(&pattern).ok()?.is_match(reference))
    }

    pub(crate) fn changes_version(&self) -> bool {
        self.new_version.is_some()
    }

    /// Returns the reference that results from applying this entry.
    pub(crate) fn apply(&self, reference: &str) -> String {
        let (name, version) = split_reference(reference);
        let name = self.new_name.as_deref().unwrap_or(name);
        let version = self.new_version.as_deref().unwrap_or(version);
        format!("{name}{version}")
    }
}

/// Splits an image reference into its name and the rest, which is a tag, a digest, both or neither.
fn split_reference(reference: &str) -> (&str, &str) {
    // A colon before the last slash belongs to the registry's port.
    let last_segment = reference.rfind('/').unwrap_or(0);
    match reference[last_segment..].find([':', '@']) {
        Some(offset) => reference.split_at(last_segment + offset),
        None => (reference, ""),
    }
}

fn non_empty(text: Option<&str>) -> Option<String> {
    text.filter(|text| !text.is_empty()).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::object;
    use crate::text::source::Source;

    fn edited(reference: &str, entry: &str) -> String {
        let source = Source::remote("test", entry);
        let document = object::documents(&source).next().unwrap().unwrap();
        let edit = ImageEdit::parse(document.root()).unwrap();
        if edit.matches(reference).unwrap() {
            edit.apply(reference)
        } else {
            reference.to_owned()
        }
    }

    #[test]
    fn a_port_is_not_a_tag() {
        assert_eq!(edited("r:50/a", "{name: 'r:50/a', newTag: b}"), "r:50/a:b");
        assert_eq!(edited("r:50/a", "{name: r, newTag: b}"), "r:50/a");
        assert_eq!(edited("a:v1", "a=r:50/a"), "r:50/a:v1");
    }

    #[test]
    fn a_tag_and_a_digest_replace_each_other() {
        assert_eq!(edited("a:v1@sha256:0", "{name: a, newTag: v2}"), "a:v2");
        assert_eq!(edited("a:v1", "a@sha256:0"), "a@sha256:0");
        assert_eq!(
            edited("a", "{name: a, newTag: v2, digest: 'sha256:0'}"),
            "a:v2@sha256:0"
        );
    }
}
