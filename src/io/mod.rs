//! The outside world: files, git and the API server.

pub mod lines;
pub mod read;
pub mod rewrite;
pub mod walk;
pub mod write;
