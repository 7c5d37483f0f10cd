//! The lowest layer of the crate: text, locations in it, and messages about it.
//!
//! - [`source`] holds the text of an input and locates ranges in it.
//! - [`diagnostic`] describes a problem at such a location, and [`edit`] a change to it.
//!   [`bounded`] limits how many diagnostics one file produces, and [`prose`] helps to word them.
//! - [`yaml`] and [`go`] parse text exactly as the Go libraries in kops and the autoscaler do.
//! - [`words`] inspects text that may not parse, such as a template.
//! - [`limits`] lists the size limits on all input.

pub mod diagnostic;
pub mod diagnostic_limit;
pub mod edit;
mod environment;
pub mod go;
pub mod heuristics;
pub mod limits;
mod line_index;
mod path;
pub mod prose;
pub mod source;
mod span;
pub mod yaml;
