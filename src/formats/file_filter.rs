//! Guesses which files in a directory are worth parsing, first by name and then by content.
//!
//! The guesses themselves are in `file_names`, `keywords` and `cluster_names`. This module combines
//! them into the filter for the directory walk, and re-exports those that other modules need.

use std::path::Path;

pub(crate) use super::cluster_names::cluster_names_in_text;
pub(crate) use super::file_names::is_named_like_data;
pub use super::keywords::all_keywords;
pub(crate) use super::keywords::mentions_manifest;
use super::{file_names, keywords, locked_file};
use crate::io::read::Interest;
use crate::io::walk::FileFilter;

/// A file is treated as binary if it has a NUL among this many bytes at its start.
const HEAD_BYTES: usize = 1024;

/// Selects the files to parse during a directory walk.
pub const FILTER: FileFilter = FileFilter {
    by_name: interest_by_name,
    by_text: interest_by_text,
    is_named_like_data,
    may_hold_groups: file_names::may_hold_groups,
};

fn interest_by_name(path: &Path) -> Interest {
    if file_names::is_prose_code_or_backup(path) || file_names::is_generated_by_kops(path) {
        Interest::Unwanted
    } else if file_names::is_named_like_payload(path) || file_names::is_kustomization(path) {
        Interest::Wanted
    } else {
        Interest::Undecided
    }
}

fn interest_by_text(path: &Path, text: &str) -> Interest {
    if locked_file::is_locked(text) {
        return wanted_only_if(is_named_like_data(path));
    }
    let head = &text[..text.floor_char_boundary(HEAD_BYTES)];
    if head.contains('\0') {
        // This may be UTF-16. It may also be a program such as kops itself, which contains every
        // keyword somewhere, so only the start of the file counts.
        return wanted_only_if(keywords::contains_keyword(&head.replace('\0', "")));
    }
    if head.starts_with("#!/") {
        Interest::Unwanted
    } else if keywords::contains_keyword(text) {
        Interest::Wanted
    } else {
        Interest::Undecided
    }
}

/// Makes a final decision, so that the rest of an unwanted file is not read.
fn wanted_only_if(is_wanted: bool) -> Interest {
    if is_wanted {
        Interest::Wanted
    } else {
        Interest::Unwanted
    }
}
