//! Paths and standard input to named text, and places in that text.

mod place;
mod read;
mod walk;

pub use place::{Place, Position, Source, Span, normalised};
pub use read::{Contents, File, STDIN, contents, read};
pub use walk::walk;
