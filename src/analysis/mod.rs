//! Pure functions from a cluster to a result.

pub mod evaluation;
pub mod explain;
pub mod lint;
pub mod pods;
pub mod priority_config;
pub mod review;
pub mod simulate;
pub mod warnings;
pub mod why;
