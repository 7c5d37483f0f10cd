//! Parsers and writers for the formats of other programs, in folders by subject.
//!
//! Start reading at [`contents`], which passes each object in a file to the parser for its format
//! and collects what the parsers return. [`object`] finds the Kubernetes objects in a file, and
//! [`guess`] decides which files in a directory are worth parsing at all.
//!
//! Three terms recur in these modules:
//!
//! - The *payload* is the YAML text under the ConfigMap's `priorities` key.
//! - A file is *named* if the user passed it as an argument, and *found* if it turned up in a
//!   directory. A found file may be unrelated, so it is only reported if it looks relevant.
//! - A *placeholder* is a part of a template that has not been filled in, such as `{{ .name }}` or
//!   `${name}`.

mod cluster_names;
pub mod configmaps;
pub mod contents;
mod document;
mod duplicate_keys;
mod encoded_payload;
pub mod file_filter;
mod file_names;
mod format;
pub mod installs;
mod keywords;
pub mod locked_file;
pub mod logs;
pub mod manifests;
mod notices;
pub mod object;
pub mod parse_error;
mod spelling;
pub mod state;
pub mod template;
mod unreadable;
pub mod workloads;
