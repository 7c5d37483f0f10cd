pub mod edits;
pub mod fields;
pub mod hypershift;
pub mod karpenter;
pub mod kops;
pub mod manifest;
