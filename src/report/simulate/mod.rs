//! What `simulate` prints.

pub mod json;
pub mod text;
mod timeline;

use std::time::Duration;

use crate::analysis::simulate::{Outcome, Scenario, Timing};
use crate::model::fleet::Platform;

pub struct Report<'a> {
    /// Which copy it is of.
    pub label: &'a str,
    /// If not, it is run with no priorities.
    pub loads: bool,
    pub platform: Option<Platform>,
    pub scenario: Scenario<'a>,
    pub timing: Timing,
    pub outcome: Outcome,
    pub within: Option<Duration>,
}
