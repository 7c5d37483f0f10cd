//! The state of a running cluster, from its API server or from files in which the user has saved it. We only ever read.

pub mod api;
pub mod history;

mod fetch;
mod options;
mod source;

pub use self::options::{AccessOptions, LiveOptions};
pub use self::source::LiveSource;
