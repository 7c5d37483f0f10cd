//! The inside of the `kops-priority` command. The command line is the only interface that is
//! promised; these modules are public for the tests and the fuzz targets alone.
//!
//! `docs/architecture.md` shows how data flows through them.

#![doc(hidden)]

pub mod diagnostic;
pub mod go;
pub mod limits;
pub mod prose;
pub mod source;
pub mod yaml;
