//! The command line: arguments in, exit code out. Each command opens the workspace, calls the code that does its work,
//! and prints the result.

pub(crate) mod arguments;

mod commands;
mod console;
mod each_cluster;
mod exit;
mod run;
mod suggestion;

pub use self::run::main;
