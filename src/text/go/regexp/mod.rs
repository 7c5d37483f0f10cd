//! Parses regular expressions in the syntax of Go's `regexp` package, which the autoscaler uses.
//!
//! Go and Rust differ in which patterns they accept and in what some patterns mean, so a user's
//! pattern never reaches Rust's parser. Instead, [`parse()`] builds the intermediate representation
//! of `regex_syntax` (`Hir`) directly. The autoscaler only asks whether a pattern matches, so
//! capture groups and lazy repeats are accepted but not recorded.

mod character;
mod class;
mod error;
mod escape;
mod input;
mod parse;

pub(crate) use error::Error;
pub use error::ErrorKind;
pub(crate) use escape::{escape, is_special};
pub(crate) use parse::{Regexp, parse};
