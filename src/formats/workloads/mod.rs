//! Reads the files given to `--pod`, in order to work out which node groups a pod fits on.
//!
//! A *workload* is a Pod or any object that creates pods, such as a Deployment. Its *pod spec* is
//! the map that holds `containers`. [`pod`] is the entry point.

mod daemon;
pub(crate) mod kustomization;
pub(crate) mod patch;
pub(crate) mod pod;
mod pod_spec;
pub(crate) mod priority_class;
mod requests;
mod validation;
pub(crate) mod workload;
