//! Works out which files belong to which cluster, and loads the clusters.
//!
//! There are three steps, each of which depends only on its arguments:
//!
//! 1. [`Plan::infer`] parses the files and lists each cluster's manifests and resources. A project
//!    file is another way to get a plan (`entries`), and `init` prints one.
//! 2. [`Plan::select`] keeps the clusters that the command works on.
//! 3. [`load`] turns any plan into clusters. It knows nothing of where the plan came from.

mod assignment;
mod builds;
pub(crate) mod decisions;
pub(crate) mod entries;
mod files;
mod gather;
mod infer;
pub(crate) mod installations;
mod loader;
mod manifests;
mod missing_groups;
mod namespaces;
mod nearest;
mod owners;
mod plan;
mod releases;
pub(crate) mod resource;
mod selection;
mod stacks;

pub use self::loader::load;
pub(crate) use self::loader::{Assembly, Stopped};
pub use self::plan::Plan;
pub(crate) use self::plan::{ClusterId, ClusterPlan, Settings};
pub use self::selection::Selection;
