//! The tests of behaviour. Each runs the binary, as a user would.
//!
//! Those that need another program are ignored; `.ci/run` installs the programs and runs them.

#![cfg(unix)]

mod support;

mod adoption;
mod all_clusters;
mod check;
mod cluster;
mod diff;
mod docs;
mod escaping;
mod explain;
mod fit;
mod fix;
mod gate;
mod groups;
mod helm;
mod help_lines;
mod hypershift;
mod import;
mod karpenter;
mod layouts;
mod limits;
mod losses;
mod lost_priorities;
mod output;
mod overlays;
mod payloads;
mod pods;
mod project_file;
mod properties;
mod reading;
mod real_tools;
mod recipes;
mod recorded_runs;
mod release;
mod render;
mod repositories;
mod review;
mod rules;
mod safety;
mod servers;
mod settings;
mod simulate;
mod snapshots;
mod strain;
mod terraform;
mod upstream;
mod usage;
mod why;
mod why_causes;
mod why_fetch;
