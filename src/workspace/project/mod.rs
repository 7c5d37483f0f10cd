//! The project file, `.kops-priority.yaml`. It has an *entry* for each cluster, which is a saved
//! command line: the cluster's files, and the settings to use for it. An entry is known by its
//! *key* under `clusters`.

mod exclude;
mod file;
mod find;
mod lookup;
mod output;
mod parse;

pub(crate) use self::file::{Entry, FILE_NAME, Project, RenderFormat};
pub(crate) use self::find::{Location, find_above, in_only_path, refuse_misnamed, repository_root};
pub(crate) use self::lookup::{Lookup, Walk, walk_work_tree};
pub(crate) use self::output::check_output;
