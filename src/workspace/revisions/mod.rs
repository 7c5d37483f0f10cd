//! The two sides that `review` compares: the *base* is the files before a change, and the *head*
//! those after it. Each side is read with its own project file.

mod base;
mod from_git;
mod from_paths;
mod side;

pub(crate) use self::from_git::read_since;
pub(crate) use self::from_paths::read_with_copy;
