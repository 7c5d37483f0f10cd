//! The time of a line. The autoscaler's own header has neither year nor zone.

use std::time::Duration;

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

const DAY: SignedDuration = SignedDuration::from_hours(24);
const HALF_A_YEAR: SignedDuration = SignedDuration::from_hours(181 * 24);

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Stamp {
    /// `I1225 16:15:01.372527`.
    Header {
        month: i8,
        day: i8,
        time: Time,
    },
    Exact(Timestamp),
}

/// Gives the headers of one log their year and zone, line by line.
#[derive(Clone, Copy)]
pub struct Calendar {
    last: DateTime,
    offset: Offset,
}

impl Stamp {
    /// The header in the text before a message, else what kubectl or the container runtime has put there.
    pub fn in_prefix(prefix: &str) -> Option<Self> {
        header(prefix)
            .map(|(_, stamp)| stamp)
            .or_else(|| exact(prefix).map(Self::Exact))
    }

    /// How long it is from here to the time that `text` starts with, as Go prints one.
    pub fn time_until(self, text: &str) -> Option<Duration> {
        let (until, offset) = go_time(text)?;
        let length = match self {
            Self::Header { time, .. } => Some(time.duration_until(until.time())).map(|length| {
                if length.is_negative() {
                    length + DAY
                } else {
                    length
                }
            }),
            Self::Exact(time) => offset
                .to_timestamp(until)
                .ok()
                .map(|until| time.duration_until(until)),
        };
        length?.try_into().ok()
    }
}

impl Calendar {
    /// For a log that shows no date: UTC, and a start in the twelve months before `now`.
    pub fn assumed(now: Timestamp) -> Self {
        Self {
            last: Offset::UTC.to_datetime(now).saturating_sub(HALF_A_YEAR),
            offset: Offset::UTC,
        }
    }

    /// From a line that has a full date: in its prefix, or as the end of a backoff.
    pub fn of_line(prefix: &str, text: &str) -> Option<Self> {
        let of_backoff =
            || go_time(text.split_once(" until ")?.1).map(|(last, offset)| Self { last, offset });
        of_backoff().or_else(|| {
            let mut in_utc = Self {
                last: Offset::UTC.to_datetime(exact(prefix)?),
                offset: Offset::UTC,
            };
            // The two times differ by the zone, which is a number of quarter hours, and a little delay.
            let lead = in_utc
                .time_of(header(prefix)?.1)?
                .duration_since(exact(prefix)?)
                .as_secs();
            let zone = (lead + 450).div_euclid(900) * 900;
            let offset = if (lead - zone).abs() < 60 {
                Offset::from_seconds(zone.try_into().ok()?).ok()
            } else {
                None
            };
            Some(Self {
                offset: offset.unwrap_or(Offset::UTC),
                ..in_utc
            })
        })
    }

    /// A header is of the year that puts it nearest to the line before.
    pub fn time_of(&mut self, stamp: Stamp) -> Option<Timestamp> {
        let (month, day, time) = match stamp {
            Stamp::Header { month, day, time } => (month, day, time),
            Stamp::Exact(time) => return Some(time),
        };
        let in_year = |step: i16| {
            Date::new(self.last.year() + step, month, day)
                .ok()
                .map(|date| date.to_datetime(time))
        };
        self.last = [0, 1, -1]
            .into_iter()
            .filter_map(in_year)
            .min_by_key(|candidate| candidate.duration_since(self.last).abs())?;
        self.offset.to_timestamp(self.last).ok()
    }
}

/// The letter for the severity, and the time.
pub fn header(prefix: &str) -> Option<(char, Stamp)> {
    // A line that was copied from a web page has no-break spaces.
    let mut words = prefix.split_whitespace();
    let (letter, date) = words.find_map(|word| {
        let (start, digits) = word.split_at_checked(word.len().checked_sub(4)?)?;
        start
            .chars()
            .next_back()
            .filter(|letter| matches!(letter, 'I' | 'W' | 'E' | 'F'))
            .zip(digits.parse::<u16>().ok())
    })?;
    Some((
        letter,
        Stamp::Header {
            month: (date / 100) as i8,
            day: (date % 100) as i8,
            time: words.next()?.parse().ok()?,
        },
    ))
}

fn exact(prefix: &str) -> Option<Timestamp> {
    prefix
        .split_ascii_whitespace()
        .filter(|word| word.len() >= "2026-01-01T00:00Z".len())
        .find_map(|word| word.parse().ok())
}

/// `2026-12-25 16:15:39.532250005 +0100 CET`.
fn go_time(text: &str) -> Option<(DateTime, Offset)> {
    let mut words = text.split(' ');
    let time = words
        .next()?
        .parse::<Date>()
        .ok()?
        .to_datetime(words.next()?.parse().ok()?);
    let zone: i16 = words.next()?.parse().ok()?;
    Some((
        time,
        Offset::from_seconds(i32::from(zone / 100 * 60 + zone % 100) * 60).ok()?,
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn times(mut calendar: Calendar, prefixes: &[&str]) -> Vec<String> {
        prefixes
            .iter()
            .map(|prefix| {
                calendar
                    .time_of(Stamp::in_prefix(prefix).unwrap())
                    .unwrap()
                    .to_string()
            })
            .collect()
    }

    #[test]
    fn a_log_without_dates_is_a_recent_one_and_runs_on_past_new_year() {
        let calendar = Calendar::assumed("2027-01-02T00:00:00Z".parse().unwrap());
        assert_eq!(
            times(calendar, &["I1231 23:59:59.0 1", "W0101 00:00:01.0 1"]),
            ["2026-12-31T23:59:59Z", "2027-01-01T00:00:01Z"]
        );
        assert_eq!(
            times(calendar, &["I0301 10:00:00.0 1"]),
            ["2026-03-01T10:00:00Z"]
        );
    }

    #[test]
    fn a_full_date_gives_the_year_and_the_zone() {
        let of_backoff =
            Calendar::of_line("", "a until 2020-01-01 00:04:00.5 -0330 NST m=+1").unwrap();
        assert_eq!(
            times(of_backoff, &["I1231 23:59:00.0 1"]),
            ["2020-01-01T03:29:00Z"]
        );
        let prefix = "[pod/a/b] 2021-06-01T10:00:00.2Z I0601 12:00:00.0 1 main.go:1] ";
        assert_eq!(
            times(Calendar::of_line(prefix, "").unwrap(), &[prefix]),
            ["2021-06-01T10:00:00Z"]
        );
    }

    #[test]
    fn a_backoff_may_end_after_midnight() {
        let length = Stamp::in_prefix("W1231 23:58:00.0 1")
            .unwrap()
            .time_until("2027-01-01 00:03:00 +0000 UTC");
        assert_eq!(length, Some(Duration::from_mins(5)));
    }
}
