//! The formats from which `--groups` reads node group IDs and sizes.

use serde_json::json;

use crate::support::*;

const STATUS_YAML: &str = "time: 2026-01-01 00:00:00
autoscalerStatus: Running
nodeGroups:
- name: a
  health:
    maxSize: 3
- name: b
  health:
    maxSize: 0
";

const STATUS_TEXT: &str = "Cluster-autoscaler status at 2026-01-01 00:00:00:
Cluster-wide:
  Health:      Healthy (ready=2 unready=0)

NodeGroups:
  Name:        a
  Health:      Healthy (ready=1 cloudProviderTarget=1 (minSize=0, maxSize=3))
  ScaleUp:     NoActivity (ready=1 cloudProviderTarget=1)

  Name:        b
  Health:      Healthy (ready=0 cloudProviderTarget=0 (minSize=0, maxSize=0))
";

pub fn status_configmap(status: &str) -> String {
    configmap(status)
        .replace("priority-expander", "status")
        .replace("priorities", "status")
}

fn explain(groups: &str) -> Run {
    Dir::new()
        .write("payload", "1: [a]")
        .pipe(groups, "explain payload --groups - --format json")
}

#[test]
fn lists_give_the_ids() {
    for list in [
        "a\nb",
        "\u{FEFF}# ids\r\n a \r\n\r\nb # second\r\n",
        "a\tb\n",
        r#"["a", "b"]"#,
    ] {
        assert_eq!(
            explain(list).quiet().ladder(),
            ["a 1", "b null"],
            "{list:?}"
        );
    }
}

#[test]
fn aws_and_the_autoscaler_give_the_sizes_too() {
    let aws = json!({"AutoScalingGroups": [
        {"AutoScalingGroupName": "a", "MaxSize": 3},
        {"AutoScalingGroupName": "b", "MaxSize": 0},
    ]});
    let mut forms = vec![format!("{aws:#}"), aws["AutoScalingGroups"].to_string()];
    for status in [STATUS_YAML, STATUS_TEXT] {
        let object = status_configmap(status);
        forms.extend([status.to_owned(), to_json(&object)[0].to_string(), object]);
    }
    for form in forms {
        let sizes = explain(&form)
            .quiet()
            .rows("groups", |group| json!([group["id"], group["max_size"]]));
        assert_eq!(sizes, [json!(["a", 3]), json!(["b", 0])], "{form}");
    }
}

#[test]
fn a_file_without_ids_is_an_error() {
    for nothing in [
        "",
        r#"{"AutoScalingGroups": []}"#,
        "error: You must be logged in",
    ] {
        explain(nothing).refuses("names no node group");
    }
    explain(r#"[{"AutoScalingGroupName": "a"}, {"MaxSize": 3}]"#)
        .refuses("`AutoScalingGroupName` is missing");
}
