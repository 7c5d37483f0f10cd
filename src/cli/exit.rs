//! The exit codes, which mean the same for every command.

/// An exit code. With several clusters, the command exits with the highest of their codes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Exit {
    /// All is well, and the input was understood.
    Success = 0,
    /// The answer is no: there is drift, a finding, no fallback, and so on.
    Failure = 1,
    /// The usage or the input is wrong, or the cluster did not answer.
    CannotTell = 2,
}

impl Exit {
    pub(crate) fn success_if(condition: bool) -> Self {
        if condition {
            Self::Success
        } else {
            Self::Failure
        }
    }
}
