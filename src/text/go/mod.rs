//! Parsers that must agree with Go's libraries, because kops and the autoscaler are written in Go.

pub(crate) mod duration;
pub(crate) mod regexp;
pub(crate) mod scalar;
