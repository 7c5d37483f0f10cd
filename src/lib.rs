//! The inside of the `kops-priority` command. The command line is the only interface that is
//! promised; these modules are public for the tests and the fuzz targets alone.
//!
//! `docs/architecture.md` shows how data flows through them.

#![doc(hidden)]

pub mod bounded;
pub mod cli;
pub mod commands;
pub mod configmap;
pub mod diagnostic;
pub mod diff;
pub mod explain;
pub mod fleet;
pub mod go;
pub mod helm;
pub mod hypershift;
pub mod input;
pub mod karpenter;
pub mod kops;
pub mod limits;
pub mod lint;
pub mod live;
pub mod manifest;
pub mod object;
pub mod priorities;
pub mod prose;
pub mod report;
pub mod setup;
pub mod simulate;
pub mod source;
pub mod version;
pub mod words;
pub mod yaml;
