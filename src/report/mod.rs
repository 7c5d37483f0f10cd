//! Result values to text: a folder per command, and in it a file per format.
//!
//! Users' text is escaped here and nowhere else.

pub mod check;
pub mod diff;
pub mod explain;
pub mod simulate;
pub mod terminal;

mod markdown;

use serde::Serialize;

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("our values have only strings for keys") + "\n"
}
