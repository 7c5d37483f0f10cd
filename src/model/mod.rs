//! What is known about a cluster, independent of the file formats that it was read from.
//!
//! [`cluster::Cluster`] holds all of it. The other modules fall into three groups:
//!
//! - What the input says: [`manifests`], [`autoscaler`], [`version`], [`configmap`],
//!   [`kops_version`], [`namespace`], [`observation`] and [`unchecked`].
//! - Which node group the autoscaler prefers: [`priorities`], [`node_group`] and [`ranking`].
//! - Which node groups can run a pod: [`nodes`], [`machines`], [`resources`], [`pod`] and [`fit`].

pub(crate) mod autoscaler;
pub(crate) mod cluster;
pub(crate) mod configmap;
pub(crate) mod fit;
mod kops_evidence;
pub(crate) mod kops_version;
pub(crate) mod machines;
pub(crate) mod manifests;
pub(crate) mod namespace;
pub(crate) mod node_group;
pub(crate) mod nodes;
pub(crate) mod observation;
pub(crate) mod pod;
pub(crate) mod priorities;
pub(crate) mod ranking;
pub(crate) mod resources;
pub(crate) mod unchecked;
pub(crate) mod version;
