//! Reading and writing local files. Nothing here knows what the files mean.
//!
//! - [`walk`] finds the relevant files under the paths that the user gave.
//! - [`read`] reads one file as text, and [`lines`] searches a stream that may not fit in memory.
//! - [`rewrite`] encodes an edited text like its file, and [`write`](mod@write) replaces a file
//!   atomically.

mod identity;
pub(crate) mod lines;
mod paths;
pub(crate) mod read;
pub(crate) mod rewrite;
pub(crate) mod walk;
pub(crate) mod write;
