//! One outside format each, read into the model or written from it.

pub mod aws;
pub mod bare;
pub mod configmap;
pub mod contents;
pub mod deployment;
pub mod describe;
pub mod events;
pub mod flags;
pub mod groups;
pub mod guess;
pub mod helm;
pub mod hypershift;
pub mod karpenter;
pub mod kops;
pub mod kustomize;
pub mod log;
pub mod manifest;
pub mod object;
pub mod pod;
pub mod rendered;
pub mod saved;
pub mod stand_in;
pub mod status;
pub mod terraform;
pub mod workload;
