//! One file for each command. Each has a `run` function that takes the command's arguments and returns its exit code.

pub mod check;
pub mod diff;
pub mod explain;
pub mod import;
pub mod init;
pub mod render;
pub mod review;
pub mod shell;
pub mod simulate;
pub mod why;

mod inspection;
