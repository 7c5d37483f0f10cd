//! The node group IDs that the autoscaler uses on each cloud, which the patterns must match.

use crate::render::payload;
use crate::support::*;

#[test]
fn hetzner_ids_are_the_bare_names() {
    let manifests = fleet().replace("aws", "hetzner");
    assert_eq!(
        payload(&manifests, ""),
        "10:\n  - ^ondemand$\n50:\n  - ^spot$"
    );
}

#[test]
fn gce_has_an_id_per_zone_and_shortens_long_names() {
    let long = "preemptible-highmem-batch-workers-for-the-night-shift";
    let manifests = cluster()
        .replace("aws", "gce\n  project: p")
        .replace("1.33.4", "1.36.0")
        + &group(long, "autoscalePriority: 9\nzones: [us-test1-a]")
        + &group("nodes", "zones: [us-test1-a, us-test1-b]");
    let run = pipe(
        manifests.replace("c.io", "ha-gce.example.com"),
        "explain - --format json",
    )
    .quiet();
    let zones = "https://www.googleapis.com/compute/v1/projects/p/zones";
    let expected = [
        format!("{zones}/us-test1-a/instanceGroups/a-{long}--m7e5ul 9"),
        format!("{zones}/us-test1-a/instanceGroups/a-nodes-ha-gce-example-com 0"),
        format!("{zones}/us-test1-b/instanceGroups/b-nodes-ha-gce-example-com 0"),
    ];
    assert_eq!(run.ladder(), expected);
    let before_all_zones_were_registered = manifests
        .replace("c.io", "ha-gce.example.com")
        .replace("1.36.0", "1.35.0");
    assert_eq!(
        pipe(before_all_zones_were_registered, "explain - --format json").ladder(),
        expected[..2]
    );
}

#[test]
fn other_clouds_are_assumed_or_refused() {
    pipe(fleet().replace("aws", "azure"), "render -")
        .exits(0)
        .says("assumed to be <group>.<cluster>");
    pipe(fleet().replace("aws", "openstack"), "render -").refuses("OpenStack");
}
