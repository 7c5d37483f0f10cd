//! Condenses any number of observations into a *history* of bounded size.
//!
//! The history consists of the scale-up `attempts`, the `symptoms` that may point to a cause, and
//! the unrecognized `errors`. It does not know the priorities, so it records what happened without
//! deciding whether that was a problem.

mod attempts;
mod decision;
mod errors;
mod progress;
mod recorder;
mod symptoms;

pub(crate) use self::attempts::{Attempt, Outcome, time_between};
pub(crate) use self::errors::ClassifiedErrors;
pub(crate) use self::progress::Stall;
pub(crate) use self::recorder::History;
pub(crate) use self::symptoms::{Choice, Occurrence, Symptom};
