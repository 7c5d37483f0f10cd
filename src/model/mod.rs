//! What is known about a cluster, independent of the file formats that it was read from.
//!
//! [`cluster::Cluster`] holds all of it. The other modules fall into three groups:
//!
//! - What the input says: [`manifests`], [`autoscaler`], [`version`], [`configmap`],
//!   [`observation`] and [`unchecked`].
//! - Which node group the autoscaler prefers: [`priorities`], [`node_group`] and [`ranking`].
//! - Which node groups can run a pod: [`nodes`], [`machines`], [`resources`], [`pod`] and [`fit`].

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
