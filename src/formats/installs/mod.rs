//! Parses the ways in which users install the autoscaler and its ConfigMap: a plain Deployment, the
//! Helm chart, kustomize and the tools built on it, and Terraform.
//!
//! No tool is run and no template is evaluated. The parsers read what is written literally, and
//! record anything else that could change the result as unknown, so that it cannot lead to a false
//! all-clear. Each parser sees a single file; `workspace::discovery` follows the references between
//! files.
//!
//! A flag or a Helm value is *tracked* if some check depends on it. All others are ignored.

mod argo;
mod chart;
mod container;
pub(crate) mod deployment;
mod flags;
mod generator;
pub(crate) mod helm;
mod image;
pub(super) mod item;
mod keys;
pub(crate) mod mentions;
pub(crate) mod overlay;
pub(crate) mod patch;
mod patch_effects;
mod selection;
mod settings;
pub(crate) mod terraform;
mod word;
