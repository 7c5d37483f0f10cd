//! Keys that look like a misspelling of a known field, and the fix that renames them.
//!
//! An unknown key is ignored, but a known field with a value of the wrong type keeps the whole manifest from loading.
//! So a key is renamed only if its value has the type of the field.

use std::collections::HashMap;

use crate::text::diagnostic::Diagnostic;
use crate::text::edit::Edit;
use crate::text::go::duration;
use crate::text::prose;
use crate::text::yaml::{self, Field, Value};

/// The name of a field, and the type of its value.
pub type KnownField = (&'static str, Type);

pub enum Type {
    Boolean,
    Int16,
    Int32,
    Int64,
    String,
    OneOf(&'static [&'static str]),
    Duration,
    /// An integer written as a string, as in an annotation.
    QuotedInteger,
    StringList,
    StringMap,
    /// A map from priorities to lists of patterns.
    Tiers,
    /// The same, or a string that holds the payload.
    TiersOrString,
    /// A map. Only the listed fields are checked.
    Struct(&'static [KnownField]),
}

impl Type {
    /// A null counts as an absent field, as it does in Go.
    fn accepts(&self, value: Field) -> bool {
        match self {
            Self::Boolean => value.boolean().is_ok(),
            Self::Int16 => value.integer::<i16>().is_ok(),
            Self::Int32 => value.integer::<i32>().is_ok(),
            Self::Int64 => value.integer::<i64>().is_ok(),
            Self::String => value.string().is_ok(),
            Self::OneOf(choices) => value.one_of(choices).is_ok(),
            Self::Duration => value
                .string()
                .is_ok_and(|text| text.is_none_or(|text| duration::parse(text).is_ok())),
            Self::QuotedInteger => {
                matches!(value.string(), Ok(Some(text)) if text.parse::<i64>().is_ok())
            }
            Self::StringList => value.strings().is_ok(),
            Self::StringMap => {
                is_map(value) && value.entries().all(|entry| Self::String.accepts(entry))
            }
            Self::Tiers => {
                is_map(value) && value.entries().all(|tier| Self::StringList.accepts(tier))
            }
            Self::TiersOrString => Self::Tiers.accepts(value) || Self::String.accepts(value),
            Self::Struct(fields) => {
                is_map(value)
                    && fields
                        .iter()
                        .all(|(name, kind)| kind.accepts(value.get(name)))
            }
        }
    }

    fn description(&self) -> String {
        match self {
            Self::Boolean => "true or false".to_owned(),
            Self::Int16 => format!("a whole number from {} to {}", i16::MIN, i16::MAX),
            Self::Int32 | Self::Int64 => "a whole number".to_owned(),
            Self::String => "a string".to_owned(),
            Self::OneOf(choices) => format!("one of: {}", choices.join(", ")),
            Self::Duration => "a duration, such as 15m".to_owned(),
            Self::QuotedInteger => "a whole number in quotes".to_owned(),
            Self::StringList => "a list of strings".to_owned(),
            Self::StringMap => "a map of strings".to_owned(),
            Self::Tiers | Self::TiersOrString => {
                "a map from priorities to lists of patterns".to_owned()
            }
            Self::Struct(_) => "a map whose fields have the right types".to_owned(),
        }
    }
}

fn is_map(value: Field) -> bool {
    value
        .node()
        .is_none_or(|node| matches!(node.value, Value::Map(_)))
}

pub fn misspelled_key(field: Field, meant: &str) -> Diagnostic {
    Diagnostic::warning(format!(
        "{} is not a field, and is ignored in silence",
        prose::quote(field.name)
    ))
    .at(field.key_place())
    .about(field.name)
    .help(format!("did you mean `{meant}`?"))
}

/// A warning for each key of `map` that looks like a misspelling of one of `known`, with the name that was meant.
pub fn misspelled_keys(
    map: Field,
    known: &'static [KnownField],
) -> Vec<(Diagnostic, &'static str)> {
    let mut misspelt = Vec::new();
    let mut spellings: HashMap<&str, usize> = HashMap::new();
    for field in map.entries() {
        let exact = known.iter().find(|(name, _)| *name == field.name);
        let Some((meant, kind)) = exact.or_else(|| similar_fields(field, known).next()) else {
            continue;
        };
        *spellings.entry(meant).or_default() += 1;
        if exact.is_none() {
            misspelt.push((field, *meant, kind));
        }
    }

    let mut warnings = Vec::new();
    for (field, meant, kind) in misspelt {
        let mut warning = misspelled_key(field, meant);
        // With two values for one field, or two fields for one key, the user has to choose.
        let is_unambiguous = spellings[meant] == 1 && similar_fields(field, known).count() == 1;
        if !kind.accepts(field) {
            warning = warning.help(format!(
                "did you mean `{meant}`? Its value must be {}",
                kind.description()
            ));
        } else if is_unambiguous {
            warning = warning.fixed_by(rename(field, meant));
        }
        warnings.push((warning, meant));
    }
    warnings
}

fn similar_fields(
    field: Field,
    known: &'static [KnownField],
) -> impl Iterator<Item = &'static KnownField> {
    known
        .iter()
        .filter(move |(name, _)| yaml::is_typo(name, field.name))
}

/// Keeps the key's quotes. `None` if the key is written with escapes.
fn rename(field: Field, name: &str) -> Option<Edit> {
    let key = field.key_place();
    let written = key.text().matches(field.name).next()?;
    Some(Edit::new(key.source.place_of(written), name))
}
