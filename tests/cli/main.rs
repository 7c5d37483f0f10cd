//! The tests of behaviour. Each runs the binary, as a user would.
//!
//! Those that need another program are ignored; `.ci/run` installs the programs and runs them.

#![cfg(unix)]

mod support;

mod all_clusters;
mod check;
mod cluster;
mod diff;
mod docs;
mod escaping;
mod explain;
mod groups;
mod helm;
mod hypershift;
mod karpenter;
mod limits;
mod output;
mod payloads;
mod properties;
mod reading;
mod render;
mod repositories;
mod rules;
mod safety;
mod servers;
mod simulate;
mod terraform;
mod upstream;
mod usage;
