//! Lists the fields that a patch writes, in one notation for every kind of patch.
//!
//! A *field path* is a sequence of keys, each followed by a slash, with list positions left out:
//! `spec/template/spec/containers/args/`. One field contains another exactly if its path is a
//! prefix of the other's, and the empty path stands for the whole object.

use regex_automata::meta::Regex;

use crate::formats::installs::flags;
use crate::formats::installs::keys::AnyCase;
use crate::text::yaml::Field;

/// kustomize leaves an object with this annotation out of its output.
pub(crate) const LOCAL_CONFIG_ANNOTATION: &str = "config.kubernetes.io/local-config";

/// The objects that a patch applies to. A part that is `None` matches every object.
#[derive(Clone)]
pub(crate) struct Target {
    pub(super) kind: Option<String>,
    /// A name, or a regular expression for names.
    name: Option<String>,
}

impl Target {
    /// Parses the `target` of a patch or the `select` of a replacement, which may be absent.
    pub(super) fn from_selector(selector: Field) -> Self {
        let mut name = owned_text(selector.get_any_case("name"));
        if name.is_none() && selector.has_key() {
            name = Some(".*".to_owned());
        }
        Self {
            kind: owned_text(selector.get_any_case("kind")),
            name,
        }
    }

    /// Returns the target of one patch document. Without a selector, a patch applies to the object
    /// whose kind and name it has itself.
    pub(super) fn completed_from(&self, patch: Field) -> Self {
        let has_selector = self.name.is_some();
        if has_selector {
            return self.clone();
        }
        Self {
            kind: owned_text(patch.get("kind")),
            name: owned_text(patch.get("metadata").get("name")),
        }
    }

    /// Returns whether the target may include an object. An empty `name` stands for any name.
    ///
    /// Regular expressions are assumed to match. Names only have to contain one another, since an
    /// overlay may have added a prefix or a suffix.
    pub(crate) fn may_match(&self, kind: &str, name: &str) -> bool {
        let kind_matches = self
            .kind
            .as_deref()
            .is_none_or(|target| target == kind || may_match_as_regex(target, kind));
        let name_matches = self.name.as_deref().is_none_or(|target| {
            target.contains(name) || name.contains(target) || may_match_as_regex(target, name)
        });
        kind_matches && name_matches
    }
}

fn may_match_as_regex(pattern: &str, text: &str) -> bool {
    if pattern.contains(['*', '+', '|', '[', '?', '^', '$', '(', '{', '\\']) {
        return true;
    }
    // Dots are common in plain names, so a dot alone is no reason to assume a match.
    pattern.contains('.') && Regex::new(pattern).is_ok_and(|regex| regex.is_match(text))
}

/// One field that a patch writes or removes.
pub(crate) struct PatchedField {
    pub(in crate::formats::installs) target: Target,
    /// The field path, in the notation of this module.
    pub(in crate::formats::installs) path: String,
    /// The new value, if it is a scalar that the patch states.
    pub(in crate::formats::installs) value: Option<String>,
}

impl PatchedField {
    fn new(target: &Target, path: String, value: Option<&str>) -> Self {
        Self {
            target: target.clone(),
            path,
            value: value.map(str::to_owned),
        }
    }

    pub(super) fn whole_object(target: &Target) -> Self {
        Self::new(target, String::new(), None)
    }
}

/// Returns the fields for the `fieldPaths` of a replacement, such as `spec.containers.0.image`.
pub(super) fn from_dotted_paths(paths: &[String], target: &Target) -> Vec<PatchedField> {
    paths
        .iter()
        .map(|path| PatchedField::new(target, field_path(dotted_keys(path)), None))
        .collect()
}

/// Splits a dotted path. Brackets hold either a key with dots in it, or a selector of list items
/// such as `[name=a.b]`, which is left out.
fn dotted_keys(path: &str) -> Vec<&str> {
    let mut keys = Vec::new();
    let mut rest = path;
    while let Some((before, opened)) = rest.split_once('[')
        && let Some((inside, after)) = opened.split_once(']')
    {
        keys.extend(before.split('.'));
        if !inside.contains('=') {
            keys.push(inside);
        }
        rest = after;
    }
    keys.extend(rest.split('.'));
    keys
}

/// Returns the fields for a JSON patch, which is a list of operations.
pub(super) fn from_json_patch(patch: Field, target: &Target) -> Vec<PatchedField> {
    let mut patched = Vec::new();
    for operation in patch.items() {
        let verb = match operation.get("op").text() {
            Some("test") => continue,
            Some(verb) if !sets_local_config(operation) => verb,
            _ => return vec![PatchedField::whole_object(target)],
        };
        let pointer = operation.get("path").text().unwrap_or_default();
        let value = operation.get("value");
        let path = field_path(pointer.split('/'));

        // Adding an item to a list leaves the other items as they are, so only the new one counts.
        let adds_item = verb == "add" && pointer.rsplit('/').next().is_some_and(is_list_position);
        if !adds_item {
            patched.push(PatchedField::new(target, path, value.text()));
        } else if value.text().is_some_and(is_untracked_flag) {
            continue;
        } else {
            collect_merged_fields(value, path, target, &mut patched);
        }
        if let Some(from) = operation.get("from").text() {
            patched.push(PatchedField::new(target, field_path(from.split('/')), None));
        }
    }
    patched
}

/// Returns the fields for a strategic merge patch, which is a partial object.
pub(super) fn from_merge_patch(patch: Field, target: &Target) -> Vec<PatchedField> {
    if sets_local_config(patch.get("metadata")) {
        return vec![PatchedField::whole_object(target)];
    }
    let mut patched = Vec::new();
    for field in patch.entries() {
        let path = match field.name {
            // These say which object is meant, and can change only its labels and annotations.
            "apiVersion" | "kind" | "metadata" => continue,
            key if is_directive(key) => String::new(),
            key => field_path([key]),
        };
        collect_merged_fields(field, path, target, &mut patched);
    }
    patched
}

/// Adds the fields that are written when `value` is merged into the field at `path`.
fn collect_merged_fields(
    value: Field,
    path: String,
    target: &Target,
    patched: &mut Vec<PatchedField>,
) {
    // A list whose items have names is merged item by item. Any other list is replaced.
    if value.items().any(|item| item.get("name").has_key()) {
        for item in value.items() {
            collect_merged_fields(item, path.clone(), target, patched);
        }
        return;
    }
    let is_replaced =
        value.entries().next().is_none() || value.entries().any(|entry| is_directive(entry.name));
    if is_replaced {
        patched.push(PatchedField::new(target, path, value.text()));
        return;
    }
    for entry in value.entries() {
        collect_merged_fields(entry, format!("{path}{}/", entry.name), target, patched);
    }
}

/// Recognizes keys such as `$patch`, which may delete or replace the map that they are in.
fn is_directive(key: &str) -> bool {
    key.starts_with('$')
}

/// Returns whether a part of a patch names the annotation that drops an object from the output.
fn sets_local_config(part: Field) -> bool {
    part.descendants().any(|field| {
        // A JSON pointer writes a slash in a key as `~1`.
        let pointer = field.text().unwrap_or_default().replace("~1", "/");
        field.name == LOCAL_CONFIG_ANNOTATION || pointer.ends_with(LOCAL_CONFIG_ANNOTATION)
    })
}

fn field_path<'a>(segments: impl IntoIterator<Item = &'a str>) -> String {
    let mut path = String::new();
    for segment in segments {
        if !is_list_position(segment) {
            path.push_str(segment);
            path.push('/');
        }
    }
    path
}

/// Recognizes `0`, `-` and `*`, and also the empty segment that starts a JSON pointer.
fn is_list_position(segment: &str) -> bool {
    segment == "*"
        || segment
            .bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b'-')
}

fn is_untracked_flag(argument: &str) -> bool {
    if !argument.starts_with("--") {
        return false;
    }
    let name = argument.trim_start_matches('-').split('=').next();
    !flags::may_be_tracked(name.unwrap_or_default())
}

fn owned_text(field: Field) -> Option<String> {
    field.text().map(str::to_owned)
}
