//! The result of a walk.

use std::path::PathBuf;

use crate::io::read::InputFile;
use crate::text::diagnostic::Diagnostic;

/// The files that a walk has read, and what else it saw on the way.
#[derive(Clone, Default)]
pub struct FoundFiles {
    /// The wanted files, each once, in an order that does not depend on that of the arguments.
    pub files: Vec<InputFile>,
    /// The files that the filter did not want.
    pub unrelated: Vec<PathBuf>,
    /// The real locations of the ignore files that were applied.
    pub ignore_files: Vec<PathBuf>,
    /// The absolute paths of the directories that the user named.
    pub directories: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
}
