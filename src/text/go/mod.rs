//! Parsers that must agree with Go's libraries, because kops and the autoscaler are written in Go.

pub mod duration;
pub mod regexp;
pub mod scalar;
