//! Choosing a cluster with `--cluster` when the input has several, or names none.

use crate::manifest_syntax::RENDER;
use crate::support::*;

pub fn unlabeled(name: &str) -> String {
    groups(&[(name, 70)]).replace("  labels:\n    kops.k8s.io/cluster: c.io\n", "")
}

#[test]
fn several_clusters_need_a_choice() {
    let both = fleet() + &fleet().replace("c.io", "d.io");
    pipe(&both, RENDER)
        .refuses("`c.io` and `d.io`")
        .says("--cluster");
    pipe(&both, "render - --cluster d.io")
        .quiet()
        .prints("spot.d.io")
        .hides("c.io");
    pipe(&both, "render - --cluster e.io").refuses("no cluster `e.io`");
}

#[test]
fn the_flag_names_the_cluster_of_unlabelled_groups() {
    let unlabelled = groups(&[("a", 5)]).replace("  labels:\n    kops.k8s.io/cluster: c.io\n", "");
    pipe(&unlabelled, RENDER).refuses("--cluster");
    pipe(&unlabelled, "render - --cluster d.io")
        .exits(0)
        .prints("a.d.io");
}
