//! The encodings and the YAML and JSON syntax that input files may use.

use serde_json::json;

use crate::manifest_errors::recorded;
use crate::support::*;

pub const RENDER: &str = "render - --format priorities";

#[test]
fn every_form_reads_like_the_clean_one() {
    let (clean, objects) = (fleet(), to_json(&fleet()));
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        format!("\u{FEFF}{}", clean.replace('\n', "\r\n"))
            .encode_utf16()
            .flat_map(order)
            .collect::<Vec<u8>>()
    };
    let list = json!({"apiVersion": "v1", "kind": "List", "items": objects});
    let others = "---\napiVersion: kops.k8s.io/v1alpha2\nkind: SSHCredential\n---\napiVersion: v1\nkind: Pod\n";
    let forms: [(&str, Vec<u8>); 16] = [
        ("CRLF", clean.replace('\n', "\r\n").into()),
        ("BOM", format!("\u{FEFF}{clean}").into()),
        (
            "joined files with BOMs",
            clean.replace("---\n", "---\n\u{FEFF}").into(),
        ),
        ("UTF-16LE", utf16(u16::to_le_bytes)),
        ("UTF-16BE", utf16(u16::to_be_bytes)),
        (
            "empty documents",
            (clean.replace("---\n", "---\n# nothing\n---\n") + "---\n").into(),
        ),
        (
            "end markers",
            clean.replace("\n---\n", "\n...\n---\n").into(),
        ),
        ("no last line break", clean.trim_end().into()),
        ("JSON array", format!("{:#}", json!(objects)).into()),
        (
            "JSON objects",
            objects
                .iter()
                .map(|object| format!("{object}\n"))
                .collect::<String>()
                .into(),
        ),
        ("JSON List", list.to_string().into()),
        ("items alone", json!({"items": objects}).to_string().into()),
        ("YAML List", serde_yaml::to_string(&list).unwrap().into()),
        (
            "old apiVersion",
            clean
                .replace("kops.k8s.io/v1alpha2", "kops/v1alpha2")
                .into(),
        ),
        (
            "v1alpha3",
            clean
                .replace("v1alpha2", "v1alpha3")
                .replace("aws", "{aws: {}}")
                .into(),
        ),
        ("other kinds", (clean.clone() + others).into()),
    ];
    for (name, bytes) in forms {
        println!("{name}");
        assert_eq!(pipe(bytes, RENDER).quiet().stdout, PAYLOAD);
    }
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
        let run = pipe(manifests, &format!("{RENDER} --allow missing-priority"));
        assert_eq!(run.exits(0).stdout, format!("{read}:\n  - a.c.io"));
    }
}

#[test]
fn anchors_and_merge_keys_are_followed() {
    let spec = "x: &base {autoscalePriority: 7, maxSize: 3}\n<<: *base\nmaxSize: 4";
    assert_eq!(
        pipe(cluster() + &group("a", spec), RENDER).quiet().stdout,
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
        pipe(&manifests, RENDER).quiet().stdout,
        format!("7:{expected}")
    );
    pipe(manifests + &group("last", "maxSize: many"), RENDER).refuses("<stdin>:20022:12");
}

#[test]
fn json_may_hold_what_yaml_may_not() {
    recorded()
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
    let dir = recorded();
    dir.run("check payload-timestamp.yaml")
        .exits(1)
        .prints("invalid-payload");
    dir.run("check payload-binary.yaml --autoscaler-version 1.33")
        .exits(1)
        .prints("not UTF-8");
    dir.run("check payload-binary.yaml --autoscaler-version 1.35")
        .exits(0);
}
