//! Reads the literal parts of a Terraform file. Nothing is evaluated.
//!
//! `tree` converts HCL to the tree that the YAML parser produces, so that the parsers for
//! Kubernetes objects and Helm values work on Terraform too. An expression that is not literal
//! becomes a placeholder in that tree. Start reading at `blocks`, which goes through a whole file.

mod blocks;
mod helm_release;
mod kubernetes;
mod nesting;
mod tree;

pub(in crate::formats) use self::blocks::{BlockContent, find_mention, parse};
pub(crate) use crate::formats::file_names::is_terraform as is_named_like_one;
use crate::text::source::Place;

/// Returns whether a key of a payload is written as the key of a Terraform map, as in
/// `yamlencode({ 10 = [...] })`, rather than inside a string.
pub(crate) fn is_encoded_key(key: &Place) -> bool {
    let after_key = key.source.text[key.span.end()..].trim_start_matches(['"', ' ']);
    key.source.path().is_some_and(is_named_like_one) && after_key.starts_with('=')
}
