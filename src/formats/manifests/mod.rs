//! Reads and edits the manifests that define a cluster and its node groups.
//!
//! A *manifest* is one Kubernetes-style object: a kops Cluster or InstanceGroup, or a HyperShift
//! HostedCluster or NodePool. [`kops`] and [`hypershift`] work in two steps. They first read each
//! manifest by itself, because the manifests of a cluster may be spread over many files. Once the
//! caller has sorted these by cluster, they combine each cluster's into a `ClusterManifests`.

mod duplicates;
pub(crate) mod edits;
pub(crate) mod fields;
pub(crate) mod hypershift;
pub(crate) mod karpenter;
pub(crate) mod keys;
pub(crate) mod kops;
pub(crate) mod manifest;
mod timers;
mod unresolved;
