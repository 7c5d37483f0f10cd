//! A file whose real content is elsewhere, or locked. Nothing in it tells whether that content is ours.

use std::sync::Arc;

use crate::text::diagnostic::Diagnostic;
use crate::text::source::{Source, Span};

pub const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/";

/// How each starts, what it is, and how to get the real file.
const KINDS: [(&str, &str, &str); 3] = [
    (LFS_POINTER, "a Git LFS pointer", "run `git lfs pull`"),
    (
        "\0GITCRYPT\0",
        "still locked by git-crypt",
        "run `git-crypt unlock`",
    ),
    (
        "$ANSIBLE_VAULT;",
        "still locked by Ansible Vault",
        "run `ansible-vault decrypt` on it",
    ),
];

pub fn is_one(text: &str) -> bool {
    KINDS.iter().any(|(start, ..)| text.starts_with(start))
}

/// The error for where the real content is needed; `None` for any other file.
pub fn read(source: &Arc<Source>) -> Option<Diagnostic> {
    let (_, what, remedy) = KINDS
        .iter()
        .find(|(start, ..)| source.text.starts_with(start))?;
    let error = Diagnostic::error(format!(
        "{} is {what}, so what it holds cannot be read",
        source.name
    ));
    Some(error.at(source.place(Span::at(0))).help(*remedy))
}
