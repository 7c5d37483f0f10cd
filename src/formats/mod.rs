//! Parsers and writers for the formats of other programs, in folders by subject.
//!
//! Start reading at [`contents`], which passes each object in a file to the parser for its format
//! and collects what the parsers return. [`object`] finds the Kubernetes objects in a file, and
//! [`file_filter`] decides which files in a directory are worth parsing at all.
//!
//! Three terms recur in these modules:
//!
//! - The *payload* is the YAML text under the ConfigMap's `priorities` key.
//! - A file is *named* if the user passed it as an argument, and *discovered* if it was found in
//!   a directory. A discovered file may be unrelated, so it is only reported if it looks relevant.
//! - A *placeholder* is a part of a template that has not been filled in, such as `{{ .name }}` or
//!   `${name}`.

mod cluster_names;
pub(crate) mod configmaps;
pub(crate) mod contents;
mod document;
mod duplicate_keys;
mod encoded_payload;
pub(crate) mod file_filter;
pub(crate) mod file_names;
mod format;
pub(crate) mod installs;
mod keywords;
pub(crate) mod locked_file;
pub(crate) mod logs;
pub(crate) mod manifests;
mod notices;
pub(crate) mod object;
pub(crate) mod parse_error;
mod spelling;
pub(crate) mod state;
pub(crate) mod template;
mod unreadable;
pub(crate) mod workloads;
