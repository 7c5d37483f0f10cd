//! Result values to text: a folder per command, and in it a file per format.
//!
//! Users' text is escaped here and nowhere else.

pub mod check;
pub mod diff;
pub mod explain;
pub mod patch;
pub mod render;
pub mod review;
pub mod rows;
pub mod simulate;
pub mod terminal;
pub mod why;

mod fallback;
mod markdown;
mod names;
mod timeline;

use serde::Serialize;

/// JSON is printed to terminals and CI logs too, so what they would act on is written as an escape.
pub fn json(value: &impl Serialize) -> String {
    let text = serde_json::to_string_pretty(value).expect("our values have only strings for keys");
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\n' => out.push(character),
            _ if terminal::is_active(character) => {
                out += &format!("\\u{:04x}", u32::from(character))
            }
            _ => out.push(character),
        }
    }
    out.replace("##[", "#\\u0023[")
        .replace("##vso[", "#\\u0023vso[")
        + "\n"
}
