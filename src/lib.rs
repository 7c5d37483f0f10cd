//! The inside of the `kops-priority` command. The command line is the only interface that we promise to keep.
//!
//! `docs/architecture.md` shows how data flows through the modules, and defines the terms that they use.

#![doc(hidden)]
#![warn(unreachable_pub)]

mod analysis;
mod cli;
mod diff;
mod formats;
mod generate;
mod import;
mod io;
mod live;
mod model;
mod render;
mod report;
mod text;
mod workspace;

pub use cli::main;

/// What the fuzz targets, the oracle tests, the benchmark and the tests of the docs need. Everything else is private to
/// the crate, so that the compiler reports dead code.
pub mod internals {
    pub use crate::analysis::lint::{Need, RULES, Rule};
    pub use crate::analysis::why::{Diagnosis, LogCollector};
    pub use crate::cli::arguments::Cli;
    pub use crate::formats::configmaps::overwrite::foreign_content;
    pub use crate::formats::file_filter::{FILTER, all_keywords};
    pub use crate::formats::logs::search_phrases;
    pub use crate::formats::state::events::read as read_events;
    pub use crate::formats::state::groups::read as read_groups;
    pub use crate::formats::state::saved::read_configmap;
    pub use crate::io::walk::{FileTree, FoundFiles};
    pub use crate::model::autoscaler::Autoscaler;
    pub use crate::model::cluster::PatternStyle;
    pub use crate::model::priorities::{Pattern, Payload, match_all};
    pub use crate::model::version::Version;
    pub use crate::report::terminal::is_active;
    pub use crate::report::{Format, Printed, Terminal};
    pub use crate::text::diagnostic::Diagnostic;
    pub use crate::text::go::duration::{format as format_duration, parse as parse_duration};
    pub use crate::text::go::regexp::ErrorKind as RegexpErrorKind;
    pub use crate::text::source::{Source, Span};
    pub use crate::text::yaml::write::document as write_yaml;
    pub use crate::text::yaml::{Dialect, Documents, Excerpt, Field};
    pub use crate::workspace::discovery::{Plan, Selection, load};
}
