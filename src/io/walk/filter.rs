//! The predicates that decide which of the files in a directory are worth parsing.

use std::path::Path;

use crate::io::read::Interest;

/// Selects the files to read. The caller supplies these functions, because this module knows
/// nothing about file formats.
#[derive(Clone, Copy)]
pub struct FileFilter {
    /// Decides from the path alone, before the file is opened.
    pub by_name: fn(&Path) -> Interest,
    /// Decides from the text, or a part of it, when `by_name` is undecided.
    pub by_text: fn(&Path, &str) -> Interest,
    /// Returns whether a file with this name could be input. Failing to read such a file, or one
    /// that `by_name` wants, is an error. Any other unreadable file is skipped.
    pub is_named_like_data: fn(&Path) -> bool,
    /// Returns whether a file with this name could define node groups. Such a file is kept even
    /// when it is empty or a broken link, so that the caller can report that groups may be missing.
    pub may_hold_groups: fn(&Path) -> bool,
}
