//! The state of a running cluster, from its API server or from files in which the user has saved
//! it. We only ever read.

pub(crate) mod api;
pub(crate) mod history;

mod fetch;
mod options;
mod source;

pub(crate) use self::options::{AccessOptions, LiveOptions};
pub(crate) use self::source::LiveSource;
