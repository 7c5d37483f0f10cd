//! The inside of the `kops-priority` command. The command line is the only interface that is
//! promised; these modules are public for the tests and the fuzz targets alone.
//!
//! `docs/architecture.md` shows how data flows through them.

#![doc(hidden)]

pub mod analysis;
pub mod cli;
pub mod diff;
pub mod formats;
pub mod generate;
pub mod import;
pub mod io;
pub mod live;
pub mod model;
pub mod render;
pub mod report;
pub mod text;
pub mod workspace;
