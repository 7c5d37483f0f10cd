//! Go's behaviour, where we must agree with it.

pub mod duration;
pub mod regexp;
pub mod scalar;
