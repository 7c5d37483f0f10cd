//! What we know of a cluster, whichever files it came from.

pub mod autoscaler;
pub mod candidate;
pub mod cluster;
pub mod configmap;
pub mod fit;
pub mod fleet;
pub mod gap;
pub mod generate;
pub mod machines;
pub mod nodes;
pub mod observation;
pub mod pod;
pub mod priorities;
pub mod ranking;
pub mod resources;
pub mod version;
