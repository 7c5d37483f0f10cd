//! Determines the type of an unquoted YAML scalar as Go's `yaml.v2` does.
//!
//! YAML calls this step *resolving* a scalar. The library follows YAML 1.1, in which `yes` and
//! `off` are booleans, and it reads numbers with Go's syntax, in which `010` is 8 and `1_000` is
//! 1000.

use std::borrow::Cow;
use std::ops::Range;

use k8s_openapi::jiff::civil::Date;

/// The decimal exponents for which Go's `%g` does not use scientific notation.
const PLAIN_NOTATION_EXPONENTS: Range<i32> = -4..6;

/// The type of a scalar, with its value unless it is a string.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Resolved {
    Null,
    Bool(bool),
    /// An integer that fits in an `int64` or a `uint64`.
    Int(i128),
    Float(f64),
    /// A string, whose value is the scalar's own text.
    Text,
}

impl Resolved {
    /// Returns the string that `sigs.k8s.io/yaml` makes of this value when a string is required, or
    /// `None` if the value is a string already.
    pub(in crate::text) fn coerce_to_string(self) -> Option<String> {
        match self {
            Self::Null => Some(String::new()),
            Self::Bool(value) => Some(value.to_string()),
            Self::Int(number) => Some(number.to_string()),
            // The library formats floats with 32-bit precision.
            Self::Float(number) => Some(format_float(number as f32)),
            Self::Text => None,
        }
    }
}

/// Formats a number like Go's `%g`, with the fewest digits that read back as the same number.
fn format_float(number: f32) -> String {
    if number.is_infinite() {
        let sign = if number > 0.0 { '+' } else { '-' };
        return format!("{sign}Inf");
    }
    let scientific = format!("{number:e}");
    if let Some((mantissa, exponent)) = scientific.split_once('e')
        && let Ok(exponent) = exponent.parse::<i32>()
        && !PLAIN_NOTATION_EXPONENTS.contains(&exponent)
    {
        return format!("{mantissa}e{exponent:+03}");
    }
    number.to_string()
}

pub(in crate::text) fn is_null(text: &str) -> bool {
    matches!(text, "" | "~" | "null" | "Null" | "NULL")
}

/// Resolves the text of a scalar that has neither quotes nor a tag.
pub(crate) fn resolve(text: &str) -> Resolved {
    if is_null(text) {
        return Resolved::Null;
    }
    match text {
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => {
            Resolved::Bool(true)
        }
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
            Resolved::Bool(false)
        }
        ".nan" | ".NaN" | ".NAN" => Resolved::Float(f64::NAN),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Resolved::Float(f64::INFINITY),
        "-.inf" | "-.Inf" | "-.INF" => Resolved::Float(f64::NEG_INFINITY),
        _ => parse_number(text).unwrap_or(Resolved::Text),
    }
}

fn parse_number(text: &str) -> Option<Resolved> {
    // Underscores may stand anywhere in a number, unless it starts with a dot.
    match text.as_bytes().first()? {
        b'0'..=b'9' | b'+' | b'-' => {}
        b'.' if underscores_are_between_digits(text) => {}
        _ => return None,
    }
    let text = if text.contains('_') {
        Cow::Owned(text.replace('_', ""))
    } else {
        Cow::Borrowed(text)
    };

    if let Some(number) = parse_integer(&text) {
        return Some(Resolved::Int(number));
    }
    // Rust also parses `inf` and `nan`, and overflows to infinity. For Go, those are all strings.
    if let Ok(number) = text.parse::<f64>()
        && number.is_finite()
    {
        return Some(Resolved::Float(number));
    }
    // Go tries binary once more, and this time allows a sign after the prefix, as in `0b-1`.
    let number = i64::from_str_radix(text.strip_prefix("0b")?, 2).ok()?;
    Some(Resolved::Int(number.into()))
}

fn underscores_are_between_digits(text: &str) -> bool {
    text.match_indices('_').all(|(offset, _)| {
        text[..offset].ends_with(is_digit) && text[offset + 1..].starts_with(is_digit)
    })
}

fn is_digit(character: char) -> bool {
    character.is_ascii_digit()
}

/// Parses an integer as it is written in Go source, including `0x10`, `0o10`, `010` and `0b10`.
///
/// A number with a sign must fit in an `int64`, and one without a sign in a `uint64`.
pub(crate) fn parse_integer(text: &str) -> Option<i128> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    // `from_str_radix` would accept a sign here, but Go does not.
    if digits.starts_with('+') {
        return None;
    }

    let mut number = i128::from(u64::from_str_radix(digits, radix).ok()?);
    if text.starts_with('-') {
        number = -number;
    }
    let has_sign = unsigned.len() < text.len();
    if has_sign && i64::try_from(number).is_err() {
        return None;
    }
    Some(number)
}

/// Returns whether `text` is a date such as `2024-1-31`, with or without a time of day.
pub(in crate::text) fn is_timestamp(text: &str) -> bool {
    let Some((date, time)) = text.split_once(['T', 't', ' ']) else {
        return is_date(text);
    };
    // Go requires a time zone after a `T`, and forbids one after a space.
    let needs_zone = text.contains(['T', 't']);
    is_date(date) && is_time_of_day(time) && has_time_zone(time) == needs_zone
}

fn is_date(text: &str) -> bool {
    let has_four_digit_year = text.find('-') == Some(4);
    if !has_four_digit_year || text.len() > "2024-01-31".len() {
        return false;
    }
    let Some([year, month, day]) = parse_three_numbers(text, '-') else {
        return false;
    };
    match (i8::try_from(month), i8::try_from(day)) {
        (Ok(month), Ok(day)) => Date::new(year, month, day).is_ok(),
        _ => false,
    }
}

/// Checks the hour, minute and second, and ignores a fraction or a time zone after them.
fn is_time_of_day(text: &str) -> bool {
    let end = text.find(['.', ',', 'Z', '+', '-']).unwrap_or(text.len());
    match parse_three_numbers(&text[..end], ':') {
        Some([hour, minute, second]) => hour < 24 && minute < 60 && second < 60,
        None => false,
    }
}

/// Returns whether `time` ends with `Z` or with an offset such as `+01:00`.
fn has_time_zone(time: &str) -> bool {
    time.ends_with('Z') || matches!(time.as_bytes(), [.., b'+' | b'-', _, _, b':', _, _])
}

fn parse_three_numbers(text: &str, separator: char) -> Option<[i16; 3]> {
    let mut numbers = Vec::new();
    for part in text.split(separator) {
        if !part.chars().all(is_digit) {
            return None;
        }
        numbers.push(part.parse().ok()?);
    }
    numbers.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scalars_resolve_as_in_yaml_1_1_with_go_numbers() {
        for (text, expected) in [
            ("~", Resolved::Null),
            ("off", Resolved::Bool(false)),
            ("010", Resolved::Int(8)),
            ("1_000", Resolved::Int(1000)),
            ("-0x10", Resolved::Int(-16)),
            ("0b-1", Resolved::Int(-1)),
            ("08", Resolved::Float(8.0)),
            ("1e3", Resolved::Float(1000.0)),
            ("1e999", Resolved::Text),
            ("._5", Resolved::Text),
        ] {
            assert_eq!(resolve(text), expected, "{text}");
        }
    }

    #[test]
    fn very_large_and_small_floats_use_scientific_notation() {
        assert_eq!(format_float(100_000.0), "100000");
        assert_eq!(format_float(1_000_000.0), "1e+06");
        assert_eq!(format_float(0.000_015), "1.5e-05");
        assert_eq!(format_float(f32::NEG_INFINITY), "-Inf");
    }

    #[test]
    fn a_timestamp_has_a_zone_only_after_a_t() {
        for text in ["2024-1-31", "2024-01-31T10:00:00Z", "2024-01-31 10:00:00"] {
            assert!(is_timestamp(text), "{text}");
        }
        for text in ["2024-2-30", "2024-01-31T10:00:00", "2024-01-31 10:00:00Z"] {
            assert!(!is_timestamp(text), "{text}");
        }
    }
}
