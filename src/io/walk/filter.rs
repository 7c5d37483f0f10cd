//! The tests that decide which of the files in a directory are worth parsing.

use std::path::Path;

use crate::io::read::Interest;

/// The caller supplies these tests, because this module knows nothing about file formats.
#[derive(Clone, Copy)]
pub struct FileFilter {
    /// Decides from the path alone, before the file is opened.
    pub by_name: fn(&Path) -> Interest,
    /// Decides from the text, or a part of it, when `by_name` is undecided.
    pub by_text: fn(&Path, &str) -> Interest,
    /// Returns whether a file with this name could matter. If such a file cannot be opened, that
    /// is an error, while any other file is skipped.
    pub is_named_like_data: fn(&Path) -> bool,
    /// Returns whether a file with this name could define groups. If so, it is kept even when it
    /// is empty or a broken link, because groups may then be missing.
    pub may_hold_groups: fn(&Path) -> bool,
}
