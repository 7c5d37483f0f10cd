//! The project file, `.kops-priority.yaml`. It has an *entry* for each cluster, which is a saved command line: the
//! cluster's files, and the settings to use for it. An entry is known by its *key* under `clusters`.

mod exclude;
mod file;
mod find;
mod lookup;
mod output;
mod parse;

pub use self::file::{Entry, FILE_NAME, Project, RenderFormat};
pub use self::find::{Location, find_above, in_only_path, refuse_misnamed, repository_root};
pub use self::lookup::{Lookup, Walk, walk_work_tree};
pub use self::output::check_output;
