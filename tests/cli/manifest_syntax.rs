//! The encodings and the YAML and JSON syntax that input files may use.

use serde_json::json;

use crate::manifest_errors::recorded_faults;
use crate::support::*;

pub const RENDER_PAYLOAD: &str = "render - --format priorities";

/// Checks that the input gives the same payload as `fleet()`, with no warning.
#[track_caller]
fn assert_reads_as_fleet(input: impl AsRef<[u8]>) {
    assert_eq!(pipe(input, RENDER_PAYLOAD).quiet().stdout, PAYLOAD);
}

#[test]
fn line_endings_do_not_matter() {
    assert_reads_as_fleet(fleet().replace('\n', "\r\n"));
    assert_reads_as_fleet(fleet().trim_end());
}

#[test]
fn a_byte_order_mark_may_start_the_file_or_any_document() {
    assert_reads_as_fleet(format!("\u{FEFF}{}", fleet()));
    assert_reads_as_fleet(fleet().replace("---\n", "---\n\u{FEFF}"));
}

#[test]
fn utf_16_is_read_in_either_byte_order() {
    let text = format!("\u{FEFF}{}", fleet().replace('\n', "\r\n"));
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<u8> = text.encode_utf16().flat_map(to_bytes).collect();
        assert_reads_as_fleet(bytes);
    }
}

#[test]
fn empty_documents_and_end_markers_are_ignored() {
    assert_reads_as_fleet(fleet().replace("---\n", "---\n# nothing\n---\n") + "---\n");
    assert_reads_as_fleet(fleet().replace("\n---\n", "\n...\n---\n"));
}

#[test]
fn json_may_be_an_array_or_a_sequence_of_objects() {
    let objects = to_json(&fleet());
    assert_reads_as_fleet(format!("{:#}", json!(objects)));
    let one_on_each_line: String = objects.iter().map(|object| format!("{object}\n")).collect();
    assert_reads_as_fleet(one_on_each_line);
}

#[test]
fn the_items_of_a_list_are_read() {
    let objects = to_json(&fleet());
    let list = json!({"apiVersion": "v1", "kind": "List", "items": objects});
    assert_reads_as_fleet(list.to_string());
    assert_reads_as_fleet(serde_yaml::to_string(&list).unwrap());
    assert_reads_as_fleet(json!({"items": objects}).to_string());
}

#[test]
fn older_and_newer_api_versions_are_read() {
    assert_reads_as_fleet(fleet().replace("kops.k8s.io/v1alpha2", "kops/v1alpha2"));
    // In v1alpha3, `cloudProvider` is a mapping.
    assert_reads_as_fleet(
        fleet()
            .replace("v1alpha2", "v1alpha3")
            .replace("aws", "{aws: {}}"),
    );
}

#[test]
fn objects_of_other_kinds_are_ignored() {
    let others = "---
apiVersion: kops.k8s.io/v1alpha2
kind: SSHCredential
---
apiVersion: v1
kind: Pod
";
    assert_reads_as_fleet(fleet() + others);
}

#[test]
fn scalars_follow_yaml_1_1() {
    for (written, read) in [
        ("010", 8),
        ("1_000", 1000),
        ("30.0", 30),
        ("0x10", 16),
        ("+7", 7),
        ("null", 0),
    ] {
        let manifests = cluster()
            + &group(
                "a",
                &format!("autoscalePriority: {written}\nautoscale: yes"),
            );
        let manifests = manifests + &group("b", "autoscale: off");
        let run = pipe(
            manifests,
            &format!("{RENDER_PAYLOAD} --allow missing-priority"),
        );
        assert_eq!(run.exits(0).stdout, format!("{read}:\n  - a.c.io"));
    }
}

#[test]
fn anchors_and_merge_keys_are_followed() {
    let spec = "x: &base {autoscalePriority: 7, maxSize: 3}\n<<: *base\nmaxSize: 4";
    assert_eq!(
        pipe(cluster() + &group("a", spec), RENDER_PAYLOAD)
            .quiet()
            .stdout,
        "7:\n  - a.c.io"
    );
}

#[test]
fn a_large_file_loses_no_document_and_keeps_its_line_numbers() {
    let manifests = cluster()
        + &(0..2000)
            .map(|n| groups(&[(&format!("g{n:04}"), 7)]))
            .collect::<String>();
    let expected: String = (0..2000).map(|n| format!("\n  - g{n:04}.c.io")).collect();
    assert_eq!(
        pipe(&manifests, RENDER_PAYLOAD).quiet().stdout,
        format!("7:{expected}")
    );
    pipe(manifests + &group("last", "maxSize: many"), RENDER_PAYLOAD).refuses("<stdin>:20022:12");
}

#[test]
fn json_may_contain_characters_that_yaml_forbids_or_treats_as_line_breaks() {
    recorded_faults()
        .run("diff base.yaml --live live-del.json")
        .quiet()
        .prints("in sync");
    let live = json_configmap(PAYLOAD).replace("spot.c.io", "spot.c.io\u{85}x");
    Dir::new()
        .write("live", live)
        .pipe(fleet(), "diff - --live live")
        .exits(1);
}

#[test]
fn tagged_scalars_load_as_in_go() {
    let dir = recorded_faults();
    dir.run("check payload-timestamp.yaml")
        .exits(1)
        .prints("invalid-payload");
    dir.run("check payload-binary.yaml --autoscaler-version 1.33")
        .exits(1)
        .prints("not UTF-8");
    dir.run("check payload-binary.yaml --autoscaler-version 1.35")
        .exits(0);
}
