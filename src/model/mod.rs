//! What we know of a cluster, whichever files it came from.

pub mod autoscaler;
pub mod cluster;
pub mod configmap;
pub mod fleet;
pub mod gap;
pub mod generate;
pub mod priorities;
pub mod ranking;
pub mod version;
