//! What we know of a cluster, whichever files it came from.

pub mod autoscaler;
pub mod cluster;
pub mod configmap;
pub mod fit;
pub mod machines;
pub mod manifests;
pub mod node_group;
pub mod nodes;
pub mod observation;
pub mod pod;
pub mod priorities;
pub mod ranking;
pub mod resources;
pub mod unchecked;
pub mod version;
