//! What the nodes of a group are like, as far as that decides which pods they can run and what
//! they cost.
//!
//! [`Nodes`] describes a running node. While a group is empty, the autoscaler has no such node to
//! look at, and builds a *template* from the cloud's description of the group instead.
//! [`NodeTemplate`] records where the two differ.

mod architecture;
mod autoscaler_view;
mod market;
mod spec;
mod taint;

pub(crate) use architecture::Architecture;
pub(crate) use market::Market;
pub(crate) use spec::{NodeTemplate, Nodes, TEMPLATE_TAG_PREFIX};
pub(crate) use taint::Taint;
