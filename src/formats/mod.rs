//! One outside format each, read into the model or written from it.

pub mod bare;
pub mod configmap;
pub mod describe;
pub mod groups;
pub mod guess;
pub mod helm;
pub mod hypershift;
pub mod karpenter;
pub mod kops;
pub mod manifest;
pub mod object;
pub mod rendered;
pub mod saved;
