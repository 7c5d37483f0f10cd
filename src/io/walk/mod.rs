//! Finds and reads the input files under the paths that the user gave.
//!
//! A file that the user *names* is always read. A file that is *found* in a directory is read only
//! if it is not hidden, is not left out by `--exclude` or an ignore file, and passes a
//! [`FileFilter`].
//!
//! `tree` is the entry point. For each named directory it runs a `search`, which follows symbolic
//! links, and which uses `scan` to read the files of a directory in parallel.

mod excludes;
mod file_system;
mod filter;
mod found_files;
mod ignore_files;
mod reader;
mod scan;
mod search;
mod tree;

pub(crate) use file_system::FileSystem;
pub(crate) use filter::FileFilter;
pub use found_files::FoundFiles;
pub(crate) use ignore_files::IGNORE_FILE;
pub use tree::FileTree;
