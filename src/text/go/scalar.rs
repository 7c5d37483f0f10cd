//! What an unquoted YAML scalar means to Go's `yaml.v2`: YAML 1.1, with Go's number syntax.

use std::borrow::Cow;

use k8s_openapi::jiff::civil::Date;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Resolved {
    Null,
    Bool(bool),
    /// Anything that fits an `int64` or a `uint64`.
    Int(i128),
    Float(f64),
    Text,
}

pub fn is_null(text: &str) -> bool {
    matches!(text, "" | "~" | "null" | "Null" | "NULL")
}

pub fn resolve(text: &str) -> Resolved {
    match text {
        _ if is_null(text) => Resolved::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => {
            Resolved::Bool(true)
        }
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
            Resolved::Bool(false)
        }
        ".nan" | ".NaN" | ".NAN" => Resolved::Float(f64::NAN),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Resolved::Float(f64::INFINITY),
        "-.inf" | "-.Inf" | "-.INF" => Resolved::Float(f64::NEG_INFINITY),
        _ => number(text).unwrap_or(Resolved::Text),
    }
}

fn number(text: &str) -> Option<Resolved> {
    match text.as_bytes()[0] {
        b'0'..=b'9' | b'+' | b'-' => {}
        b'.' if underscores_separate_digits(text) => {}
        _ => return None,
    }
    let digits: Cow<str> = if text.contains('_') {
        text.replace('_', "").into()
    } else {
        text.into()
    };
    integer(&digits)
        .map(Resolved::Int)
        .or_else(|| float(&digits))
        .or_else(|| {
            // Go tries binary once more, and this time lets a sign follow the prefix.
            i64::from_str_radix(digits.strip_prefix("0b")?, 2)
                .ok()
                .map(|number| Resolved::Int(number.into()))
        })
}

fn underscores_separate_digits(text: &str) -> bool {
    let is_digit = |character: char| character.is_ascii_digit();
    text.match_indices('_')
        .all(|(at, _)| text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit))
}

/// An integer as in Go source: `0x10`, `0o10`, `010` and `0b10` too.
pub fn integer(text: &str) -> Option<i128> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    let magnitude = i128::from(
        u64::from_str_radix(digits, radix)
            .ok()
            .filter(|_| !digits.starts_with('+'))?,
    );
    let number = if text.starts_with('-') {
        -magnitude
    } else {
        magnitude
    };
    (unsigned.len() == text.len() || i64::try_from(number).is_ok()).then_some(number)
}

fn float(text: &str) -> Option<Resolved> {
    // Rust also reads `inf` and `nan`, and overflows to infinity; Go takes all those for text.
    text.parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
        .map(Resolved::Float)
}

/// Is this a date such as `2024-1-31`, with or without a time?
pub fn is_timestamp(text: &str) -> bool {
    fn numbers(text: &str, separator: char) -> Option<[i16; 3]> {
        let number = |part: &str| {
            part.parse()
                .ok()
                .filter(|_| part.bytes().all(|byte| byte.is_ascii_digit()))
        };
        text.split(separator)
            .map(number)
            .collect::<Option<Vec<i16>>>()?
            .try_into()
            .ok()
    }
    let (date, time) = text.split_once(['T', 't', ' ']).unwrap_or((text, "0:0:0"));
    // Go wants a zone after a `T`, and none after a space.
    let has_zone =
        time.ends_with('Z') || matches!(time.as_bytes(), [.., b'+' | b'-', _, _, b':', _, _]);
    let is_date = |[year, month, day]: [i16; 3]| {
        month.max(day) < 32 && Date::new(year, month as i8, day as i8).is_ok()
    };
    let is_time = |[hour, minute, second]: [i16; 3]| hour < 24 && minute.max(second) < 60;
    let clock = time
        .split(['.', ',', 'Z', '+', '-'])
        .next()
        .unwrap_or_default();
    date.find('-') == Some(4)
        && date.len() <= 10
        && has_zone == text.contains(['T', 't'])
        && numbers(date, '-').is_some_and(is_date)
        && numbers(clock, ':').is_some_and(is_time)
}

impl Resolved {
    /// How `sigs.k8s.io/yaml` spells a value that it has to turn into a string; `None` for text.
    pub fn printed(self) -> Option<String> {
        match self {
            Self::Null => Some(String::new()),
            Self::Bool(value) => Some(value.to_string()),
            Self::Int(number) => Some(number.to_string()),
            Self::Float(number) => Some(print_float(number as f32)),
            Self::Text => None,
        }
    }
}

/// Go's `%g`, with the fewest digits that give the same number back.
fn print_float(number: f32) -> String {
    if number.is_infinite() {
        return if number > 0.0 { "+Inf" } else { "-Inf" }.to_owned();
    }
    let scientific = format!("{number:e}");
    match scientific
        .split_once('e')
        .and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?)))
    {
        Some((digits, exponent)) if !(-4..6).contains(&exponent) => {
            format!("{digits}e{exponent:+03}")
        }
        _ => number.to_string(),
    }
}
