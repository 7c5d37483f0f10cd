//! The commands. Each module has a `run` function that takes the command's arguments and returns
//! its exit code, except that `shell` holds two commands and `inspection` holds shared code.

pub(crate) mod check;
pub(crate) mod diff;
pub(crate) mod explain;
pub(crate) mod import;
pub(crate) mod init;
pub(crate) mod render;
pub(crate) mod review;
pub(crate) mod shell;
pub(crate) mod simulate;
pub(crate) mod why;

mod inspection;
