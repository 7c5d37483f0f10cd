//! Scans the text of scalars, with one module for each style of scalar.
//!
//! Each `scan` function starts at the scalar's first byte, and returns its value with escapes
//! replaced and line breaks folded.

pub(super) mod block;
mod folding;
pub(super) mod plain;
pub(super) mod quoted;
