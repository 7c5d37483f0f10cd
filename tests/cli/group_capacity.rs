//! Which groups can grow, according to the manifests, the autoscaler's status or the AWS CLI.

use serde_json::{Value, json};

use crate::pod_classes::recorded;
use crate::support::*;

#[test]
fn groups_are_taken_as_kops_makes_them() {
    let dir = recorded();
    let failing = |file: &str| {
        dir.run(&format!("simulate {file} --format json"))
            .rows("failing", Value::clone)
            .len()
    };
    assert_eq!(
        (failing("gce-share.yaml"), failing("base1-big.yaml")),
        (1, 3)
    );
    dir.run("simulate spot-full.yaml")
        .prints("spot cannot grow");
}

#[test]
fn the_status_tells_what_is_registered_full_and_backed_off() {
    let dir = Dir::like("testdata/recorded/faults/settings/on-call");
    let absent = dir
        .run("check m.yaml --groups status-od-absent.yaml --format json")
        .exits(1);
    assert!(absent.rules().contains(&"group-not-registered".to_owned()));
    for status in ["absent", "full"] {
        let run = dir
            .run(&format!(
                "simulate m.yaml --groups status-od-{status}.yaml --format json"
            ))
            .exits(1);
        assert_eq!(run.json()["falls_back"], "never");
    }
    for command in ["explain", "simulate"] {
        dir.run(&format!("{command} m.yaml --groups status-od-full.yaml"))
            .prints("full")
            .prints("acked off");
    }
}

#[test]
fn aws_json_tells_markets_sizes_and_which_groups_are_the_autoscalers() {
    let group = |name: &str, on_demand: u8, max: u8, tags: Value| {
        let distribution =
            json!({"OnDemandBaseCapacity": 0, "OnDemandPercentageAboveBaseCapacity": on_demand});
        json!({"AutoScalingGroupName": name, "MinSize": 0, "MaxSize": max, "DesiredCapacity": 2, "Tags": tags,
            "MixedInstancesPolicy": {"InstancesDistribution": distribution}})
    };
    let tags = json!([{"Key": "k8s.io/cluster-autoscaler/enabled", "Value": "true"}]);
    let dir = Dir::new();
    dir.write("cm.yaml", configmap("50: [first]\n10: [second]"));
    for (max, verdict) in [(9, "always"), (2, "never")] {
        let all = [
            group("first", 0, 9, tags.clone()),
            group("second", 100, max, tags.clone()),
            group("bastion", 100, 9, json!([])),
        ];
        dir.write("asg.json", json!({"AutoScalingGroups": all}).to_string());
        assert_eq!(
            dir.run("simulate cm.yaml --groups asg.json --format json")
                .json()["falls_back"],
            verdict
        );
        dir.run("check cm.yaml --groups asg.json")
            .says("left out `bastion`");
    }
}
