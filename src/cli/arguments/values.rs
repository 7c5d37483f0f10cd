//! Parsers for the values of options. clap shows their errors after the option's name.

use std::path::PathBuf;
use std::time::Duration;

use clap::ValueEnum;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::analysis::lint::RULES;
use crate::report::Format;
use crate::text::go::duration;
use crate::workspace::names;
use crate::workspace::project::RenderFormat;

pub(crate) fn rule_names() -> PossibleValuesParser {
    PossibleValuesParser::new(
        RULES
            .iter()
            .map(|rule| PossibleValue::new(rule.name).help(rule.summary)),
    )
}

/// For a command that has no Markdown report.
pub(crate) fn text_or_json() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(["text", "json"]).try_map(|name| Format::from_str(&name, false))
}

/// kubectl and kops users type `-o yaml` by habit, which would create a file of that name.
pub(crate) fn output_file(text: &str) -> Result<PathBuf, String> {
    if RenderFormat::from_str(text, true).is_ok() {
        return Err(format!(
            "-o names a file; for the format, write --format {text} (or ./{text} for a file of that name)"
        ));
    }
    Ok(text.into())
}

/// A label or an annotation.
pub(crate) fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    names::check_metadata_key(key)?;
    Ok((key.to_owned(), value.to_owned()))
}

pub(crate) fn positive_duration(text: &str) -> Result<Duration, String> {
    let duration = duration::parse(text).map_err(|error| error.to_string())?;
    if duration.is_zero() {
        return Err("it must be more than zero".to_owned());
    }
    Ok(duration)
}

/// As in kubectl, a bare number is seconds.
pub(crate) fn timeout(text: &str) -> Result<Duration, duration::Error> {
    match text.parse::<u32>() {
        Ok(seconds) => Ok(Duration::from_secs(seconds.into())),
        Err(_) => duration::parse(text),
    }
}
