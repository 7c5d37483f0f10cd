//! Helpers for the error messages that several parts of the client share.

use std::error::Error;

use crate::text::diagnostic::Diagnostic;

/// Returns the error for a context whose settings prevent us from even trying to connect.
pub(super) fn unusable_context(context: &str, cause: &str) -> Diagnostic {
    Diagnostic::error(format!("cannot use context {context}: {cause}"))
}

/// Returns the message of the innermost error. The outer ones only name the layers of the client.
pub(super) fn root_cause(mut error: &(dyn Error + 'static)) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}
