//! Manifests as users have them.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::support::*;

const RENDER: &str = "render - --format priorities";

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
fn what_kops_would_misread_is_said() {
    let misspelt = fleet().replace("autoscalePriority: 50", "autoScalePriority: 50");
    pipe(misspelt, RENDER)
        .refuses("did you mean `autoscalePriority`?")
        .says("<stdin>:32:3");
    let twice = cluster() + &group("a", "autoscalePriority: 1\nautoscalePriority: 2");
    pipe(twice, RENDER).refuses("given twice");
    for separator in ["--- # next\n", "--- \n"] {
        pipe(fleet().replace("---\n", separator), RENDER)
            .exits(0)
            .prints(PAYLOAD)
            .says("kops drops the document");
    }
    pipe(fleet().replace("---\n", ""), RENDER).refuses("a `---` is missing");
    pipe(
        fleet() + &group("x", "").replace("InstanceGroup", "NodeGroup"),
        RENDER,
    )
    .exits(0)
    .says("kops has no kind `NodeGroup`");
}

#[test]
fn what_kops_refuses_is_an_error_with_place_and_remedy() {
    for (spec, cause, column) in [
        ("autoscalePriority: \"30\"", "in quotes is a string", 22),
        ("autoscalePriority: 30.5", "must be a whole number", 22),
        ("autoscalePriority: 40000", "out of range", 22),
        ("autoscale: \"true\"", "must be true or false", 14),
        ("manager: karpenter", "did you mean `Karpenter`?", 12),
        ("maxSize: ${max}", "template", 12),
        ("maxSize: {{ .max }}", "template", 12),
        ("maxSize:\u{A0}3\nminSize: 1", "no-break space", 11),
        ("subnets: [a", "not closed", 12),
    ] {
        pipe(group("a", spec), RENDER)
            .refuses(cause)
            .says(&format!("<stdin>:10:{column}"))
            .says("help:");
    }
    pipe(group("a", "").replace("Node", "node"), RENDER).refuses("did you mean `Node`?");
    pipe(group("a", "").replace("v1alpha2", "v9"), RENDER).refuses("`apiVersion` cannot be");
    pipe(
        group("a", "").replace("InstanceGroup", "Instancegroup"),
        RENDER,
    )
    .refuses("did you mean `InstanceGroup`?");
}

#[test]
fn a_copy_of_a_group_counts_once_and_a_different_one_is_an_error() {
    assert_eq!(pipe(fleet() + &fleet(), RENDER).quiet().stdout, PAYLOAD);
    pipe(fleet() + &groups(&[("spot", 51)]), RENDER)
        .refuses("differs from the one at <stdin>:27:9");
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

#[test]
fn a_directory_may_hold_anything_else() {
    let dir = Dir::new();
    dir.write("cluster.yaml", cluster())
        .write(
            "deep/down/groups.yml",
            groups(&[("ondemand", 10), ("spot", 50)]),
        )
        .write("earlier.yaml", configmap("1: [old]"))
        .write(
            "README.md",
            format!("# Notes\n{}---\nProse: more: text", group("quoted", "")),
        )
        .write(
            "Makefile",
            crate::docs::named_file("docs/recipes.md", "Makefile"),
        )
        .write("ports.yaml", "80: [http] # for kops")
        .write(
            "chart/templates/service.yaml",
            "{{- if .Values.on }}\nkind: Service\n{{- end }}\n",
        )
        .write(
            "chart/README.md.gotmpl",
            "{{ template \"header\" . }}\nWith kops.k8s.io/v1alpha2: see: below\n",
        )
        .write("logo.png", b"\x89PNG\0\0kops")
        .write("main.tf", "resource \"a\" \"b\" {\n  kops = true\n}\n")
        .write(".hidden/group.yaml", group("hidden", ""));
    symlink("..", dir.path("deep/loop")).unwrap();
    assert_eq!(
        dir.run("render . --format priorities").quiet().stdout,
        PAYLOAD
    );
    dir.run("check .")
        .exits(1)
        .prints("judged the ConfigMap in earlier.yaml")
        .hides("ports.yaml");
}

#[test]
fn a_broken_file_in_a_directory_is_never_passed_over_if_it_may_be_ours() {
    let dir = Dir::new();
    dir.write("fleet.yaml", fleet())
        .write("copy.yaml", configmap("1: [a]") + "\t}");
    dir.run("render .")
        .exits(0)
        .says("skipped this file")
        .says("copy.yaml:10:");
    dir.write("broken.yaml", group("a", "\tmaxSize: ["))
        .run("render .")
        .refuses("broken.yaml:10:");
    let without_mark: Vec<u8> = group("a", "")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    dir.write("broken.yaml", without_mark)
        .run("render .")
        .refuses("broken.yaml is not a text file");
}

#[test]
fn a_state_store_counts_only_its_config_and_groups() {
    let dir = Dir::new();
    dir.write("c.io/config", cluster())
        .write("c.io/instancegroup/ondemand", groups(&[("ondemand", 10)]))
        .write("c.io/instancegroup/spot", groups(&[("spot", 50)]))
        .write(
            "c.io/cluster-completed.spec",
            cluster() + "  channel: stable\n",
        )
        .write("c.io/backups/spot", groups(&[("spot", 1)]));
    assert_eq!(
        dir.run("render . --format priorities").quiet().stdout,
        PAYLOAD
    );
}

#[test]
fn the_order_of_files_does_not_count() {
    let dir = Dir::new();
    dir.write("a", cluster_left_to_kops())
        .write("b", groups(&[("z", 5)]))
        .write("c", groups(&[("x", 5)]));
    let [forth, back] =
        ["render a b c", "render c b a b"].map(|arguments| dir.run(arguments).exits(0));
    assert_eq!((forth.stdout, forth.stderr), (back.stdout, back.stderr));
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
fn a_named_file_must_be_readable_text() {
    let dir = Dir::new();
    dir.run("render absent.yaml")
        .refuses("cannot read absent.yaml");
    dir.write("binary", b"\0\x01\x02")
        .run("render binary")
        .refuses("not a text file");
    dir.write("latin1", [fleet().as_bytes(), b"# caf\xE9\n"].concat())
        .run("render latin1")
        .refuses("latin1:33:6");
    dir.write("empty", "")
        .run("render empty")
        .refuses("nothing to render");
}

#[test]
#[ignore = "needs bash and mkfifo"]
fn a_named_pipe_is_read_and_one_in_a_directory_is_not() {
    let dir = Dir::new();
    dir.write("in/fleet.yaml", fleet());
    assert_eq!(
        dir.bash("kops-priority render <(cat in/fleet.yaml) --format priorities")
            .quiet()
            .stdout,
        PAYLOAD
    );
    assert_eq!(
        dir.bash("mkfifo in/pipe; timeout 20 kops-priority render in --format priorities")
            .quiet()
            .stdout,
        PAYLOAD
    );
}

#[test]
fn a_script_is_passed_over_and_a_broken_cluster_is_not_called_absent() {
    let dir = Dir::new();
    dir.write("all.yaml", fleet()).write(
        "create",
        format!("#!/bin/sh\ncat <<END\n{}END\n", group("$1", "")),
    );
    dir.run("render .").quiet();
    dir.write(
        "all.yaml",
        fleet().replace("expander: priority", "expander: [priority]"),
    );
    assert!(
        !dir.run("render .")
            .exits(2)
            .stderr
            .contains("no Cluster document")
    );
}
