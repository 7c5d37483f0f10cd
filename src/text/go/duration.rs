//! Go's duration syntax: `90s`, `1.5h`, `1h30m`.

use std::time::Duration;

use crate::text::diagnostic::Result;

const SECOND: u128 = 1_000_000_000;
const UNITS: [(&str, u128); 8] = [
    ("h", 3600 * SECOND),
    ("m", 60 * SECOND),
    ("s", SECOND),
    ("ms", 1_000_000),
    ("us", 1000),
    ("µs", 1000),
    ("μs", 1000),
    ("ns", 1),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    Syntax,
    Negative,
    TooLong,
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Syntax => {
                "not a duration; write a number and a unit (h, m, s), as in 90s, 15m or 1h30m"
            }
            Self::Negative => "a duration cannot be negative here",
            Self::TooLong => "longer than the 292 years that Go's durations can hold",
        })
    }
}

impl std::error::Error for Error {}

pub fn parse(text: &str) -> Result<Duration, Error> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Ok(Duration::ZERO);
    }
    let is_numeric = |character: char| character.is_ascii_digit() || character == '.';
    let mut nanos: u128 = 0;
    loop {
        let (number, tail) = rest.split_at(
            rest.find(|character| !is_numeric(character))
                .ok_or(Error::Syntax)?,
        );
        let (unit, tail) = tail.split_at(tail.find(is_numeric).unwrap_or(tail.len()));
        let (_, unit) = UNITS
            .iter()
            .find(|(name, _)| *name == unit)
            .ok_or(Error::Syntax)?;
        nanos = nanos.saturating_add(scale(number, *unit)?);
        rest = tail;
        if rest.is_empty() {
            break;
        }
    }
    match i64::try_from(nanos) {
        Ok(1..) if text.starts_with('-') => Err(Error::Negative),
        Ok(nanos) => Ok(Duration::from_nanos(nanos.unsigned_abs())),
        Err(_) => Err(Error::TooLong),
    }
}

/// `number`, which is digits and dots, times `unit`.
fn scale(number: &str, unit: u128) -> Result<u128, Error> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if fraction.contains('.') || (whole.is_empty() && fraction.is_empty()) {
        return Err(Error::Syntax);
    }
    let value = |digits: &str| {
        digits.bytes().fold(0_u128, |sum, digit| {
            sum.saturating_mul(10).saturating_add((digit - b'0').into())
        })
    };
    let fraction = &fraction[..fraction.len().min(18)];
    Ok(value(whole)
        .saturating_mul(unit)
        .saturating_add(value(fraction) * unit / 10_u128.pow(fraction.len() as u32)))
}

/// The shortest spelling that `parse` reads back: `1h30m`, `46m30s`, `0.5s`.
pub fn format(duration: Duration) -> String {
    let seconds = duration.as_secs();
    let fraction = format!(".{:09}", duration.subsec_nanos());
    let parts = [
        (seconds / 3600).to_string() + "h",
        (seconds / 60 % 60).to_string() + "m",
        format!(
            "{}{}s",
            seconds % 60,
            fraction.trim_end_matches('0').trim_end_matches('.')
        ),
    ];
    let text: String = parts
        .into_iter()
        .filter(|part| !matches!(part.as_str(), "0h" | "0m" | "0s"))
        .collect();
    if text.is_empty() {
        "0s".to_owned()
    } else {
        text
    }
}
