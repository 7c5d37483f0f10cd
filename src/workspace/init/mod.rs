//! `init`: drafts a project file that states what a run without one would infer.

mod draft;
mod entries;
mod entry;
mod outputs;
mod paths;

pub(crate) use self::draft::{Draft, DraftEntry, create_project_file};
