//! Priorities or an expander in a place where we do not read them. They must not pass for absent.

use super::helm::KEY;
use super::terraform;
use crate::formats::contents::{Contents, Format};
use crate::formats::guess;
use crate::formats::object::Object;
use crate::model::configmap::{NAME, NAME_PART};
use crate::model::unchecked;
use crate::model::unchecked::{Scope, UncheckedFile};
use crate::text::diagnostic::Result;
use crate::text::words;
use crate::text::yaml::Field;

pub const FORMAT: Format = Format {
    marks: &["expander"],
    topic: Scope::Configuration,
    read,
};

fn read(object: Object, file: &mut Contents) -> Result<bool> {
    // These describe values, or report on them.
    let is_description = ["CustomResourceDefinition", "Event", "Pod", "ReplicaSet"]
        .contains(&object.kind)
        || object.root.get("$schema").has_key();
    let Some(place) = first_in(object.root)
        .filter(|_| object.root.is_collection() && !is_description)
        .map(Field::key_place)
    else {
        return Ok(false);
    };
    let help = if file.source.name.ends_with(".tf.json") {
        terraform::FETCH.to_owned()
    } else {
        unchecked::pipe_in("helm template")
    };
    file.add_gap(UncheckedFile::unsupported(
        &place,
        "this may set the priorities or the expander, in a place where we do not read them",
        &help,
    ));
    Ok(true)
}

/// The first value under `root` that sets the priorities or the expander, or holds text that does.
pub fn first_in(root: Field<'_>) -> Option<Field<'_>> {
    root.descendants()
        .find(|field| match (field.name, field.text()) {
            (KEY, None) => field.entries().next().is_some(),
            ("extraArgs", None) => field.get("expander").has_key(),
            (KEY | "extraArgs.expander", Some(text)) => !text.is_empty(),
            ("name", Some(text)) if text == NAME => root.source.name.ends_with(".tf.json"),
            ("description" | "kubectl.kubernetes.io/last-applied-configuration", _) | (_, None) => {
                false
            }
            (_, Some(text)) => text.contains("xpander") && sets_something(text),
        })
}

/// The same for a text that does not parse, or that we do not evaluate.
pub fn in_text(text: &str) -> bool {
    let is_cut_off = |line: &str| line.trim_start().starts_with("priorities: |");
    let is_ours = |line: &str| match words::key_and_value(&line.replace('=', ":")) {
        Some(("name", value)) => value.ends_with(NAME_PART),
        Some(("chart", value)) => super::helm::is_chart(value),
        _ => false,
    };
    let lines: Vec<String> = guess::lines(text).collect();
    lines.iter().any(|line| is_cut_off(line) || is_ours(line)) || sets_something(&lines.join("\n"))
}

fn sets_something(text: &str) -> bool {
    let has_key = |key: &str| {
        text.split(key)
            .skip(1)
            .any(|rest| rest.trim_start_matches(['"', ' ']).starts_with([':', '=']))
    };
    let creates_configmap = |line: &str| {
        line.contains(NAME) && ["create", "patch"].iter().any(|verb| line.contains(verb))
    };
    text.contains(KEY)
        || ["extraArgs.expander", "extraArgs/expander", "--expander="]
            .iter()
            .any(|mark| text.contains(mark))
        || (text.contains("extraArgs") && has_key("expander"))
        || text.lines().any(creates_configmap)
}
