//! No file is lost, no group vanishes, and no answer depends on the size of the input.

use serde_json::json;

use crate::support::*;

fn recorded() -> Dir {
    Dir::like("testdata/recorded/faults/safety")
}

#[test]
fn output_never_replaces_what_is_not_ours() {
    let dir = recorded();
    let ours = configmap("1: [a]");
    dir.write("template", ours.replace("[a]", "[{{ .name }}]")).write("notes", format!("Apply {CONFIGMAP} by hand\n"));
    dir.write("comment", "# to do\n").write("binary", b"\xFF\x00\x01").write("ports", "80: [http]\nhost: a");
    dir.write("more-data", ours.clone() + "  other: x\n").write("broken-pair", ours + "---\nkind: Deployment\n\t}");
    for name in [
        "values.yaml",
        "deployment-conflict.yaml",
        "template",
        "notes",
        "comment",
        "binary",
        "ports",
        "more-data",
        "broken-pair",
    ] {
        let before = std::fs::read(dir.path(name)).unwrap();
        dir.run(&format!("render base.yaml --format helm-values -o {name}")).refuses("refusing to overwrite");
        assert_eq!(std::fs::read(dir.path(name)).unwrap(), before);
    }
}

#[test]
fn output_replaces_an_empty_broken_or_conflicted_file_of_ours() {
    let dir = recorded();
    let ours = dir.run("render base.yaml --label team=a").stdout;
    let conflict = ours.replace("    10:\n", "<<<<<<< HEAD\n    10:\n=======\n    20:\n>>>>>>> other\n");
    let json = dir.run("render base.yaml --format json").stdout;
    for old in ["", " \n", &conflict, &ours.replace("  namespace", "   namespace"), &json[..json.len() - 12]] {
        dir.write("out", old).run("render base.yaml --label team=a -o out").quiet();
        assert_eq!(dir.read("out"), ours);
    }
}

#[test]
fn tiers_are_not_replaced_by_a_tie() {
    let dir = Dir::like("testdata/recorded/faults/safety/overwrite");
    let by_hand = dir.read("priority-expander.yaml");
    for old in [by_hand, json_configmap("50: [a]"), "expanderPriorities:\n  '50': [a]".to_owned()] {
        dir.write("out", &old).run("render m.yaml -o out").refuses("the manifests set no priority");
        assert_eq!(dir.read("out"), old);
    }
    dir.write("out", configmap("0: [gone]")).run("render m.yaml -o out").exits(0);
}

#[test]
fn joined_documents_are_an_error_wherever_we_read() {
    let dir = recorded();
    dir.write("groups", "AutoScalingGroups: [a]\nAutoScalingGroups: [b]");
    dir.write("values", "expanderPriorities: {1: [x]}\nexpanderPriorities: {10: [a.prod.example.com]}");
    for arguments in [
        "render base.yaml two-lists.yaml",
        "diff base.yaml --live live-joined.yaml",
        "diff base.yaml --live values",
        "diff base.yaml --live two-lists.yaml",
        "explain base.yaml --groups groups",
    ] {
        dir.run(arguments).refuses("a `---` is missing");
    }
}

#[test]
fn a_file_of_ours_is_never_skipped_in_silence() {
    let dir = recorded();
    dir.run("render base.yaml list-kind-lower.yaml").refuses("did you mean `List`?");
    dir.run("render same-name").refuses("differs from the one at");
    assert!(dir.run("check payload-comment --format json").exits(1).rules().contains(&"quoted-priority".to_owned()));

    let as_json = dir.run("check broken-json --format json").prints("cm.json");
    let as_yaml = dir.write("broken-json/cm.json", configmap("1: [a]") + "\t}").run("check broken-json --format json");
    assert_eq!((as_json.code, as_json.rules()), (as_yaml.code, as_yaml.rules()));
    assert_eq!(as_json.rules(), ["misread-input"]);

    for (text, cause) in [
        (("# x\n".repeat(65 << 18) + &group("b", "")).into_bytes(), "limit of 64 MiB"),
        ([group("b", "").as_bytes(), b"# caf\xE9\n"].concat(), "neither UTF-8 nor UTF-16"),
        (b"apiVersion: kops.k8s.io/v1alpha2\nkind: Instan".to_vec(), "Instan"),
    ] {
        dir.write("in/fleet.yaml", fleet()).write("in/b.yaml", text).run("render in").says(cause);
    }
    dir.write("in/b.yaml", "apiVersion: v1\ndata:\n  priorities: |-\n    10:\n").run("explain in").refuses("cut off");
}

#[test]
fn a_comment_never_decides_what_a_file_is() {
    let dir = Dir::new();
    dir.write("fleet.yaml", fleet()).write("other.toml", "# see kops.k8s.io/v1alpha2\n[a]\nb = [\n");
    dir.write("copy.yaml", "# not a template: {{ .Values.x }}\n".to_owned() + &configmap("1: ['(']"));
    assert_eq!(dir.run("check . --format json").exits(1).rules(), ["invalid-pattern"]);
}

#[test]
fn a_placeholder_is_called_a_template_and_a_dollar_is_not() {
    for name in ["$NAME", "${name}", "a-$name", "'{{ .name }}'"] {
        pipe(cluster() + &group(name, ""), "render -").refuses("unrendered template");
    }
    pipe(fleet().replace("cluster: c.io", "cluster: $CLUSTER"), "render -").refuses("unrendered template");
    let dir = recorded();
    let run = dir.run("check placeholder-as-text.yaml --group a-cheap --format json").exits(1).prints("${fleet}");
    assert_eq!(run.rules(), ["misread-input"; 2]);
    dir.run("explain placeholder-as-text.yaml").refuses("unrendered template");
    pipe(configmap("1: ['a$|b$', 'c[$A]?']"), "check - --group a --group c").exits(0).prints("no findings");
}

#[test]
fn json_may_hold_what_yaml_may_not() {
    recorded().run("diff base.yaml --live live-del.json").quiet().prints("in sync");
    let live = json_configmap(PAYLOAD).replace("spot.c.io", "spot.c.io\u{85}x");
    Dir::new().write("live", live).pipe(fleet(), "diff - --live live").exits(1);
}

#[test]
fn tagged_scalars_load_as_in_go() {
    let dir = recorded();
    dir.run("check payload-timestamp.yaml").exits(1).prints("invalid-payload");
    dir.run("check payload-binary.yaml --autoscaler-version 1.33").exits(1).prints("not UTF-8");
    dir.run("check payload-binary.yaml --autoscaler-version 1.35").exits(0);
}

#[test]
fn padding_changes_no_answer() {
    let wide = format!("---\na: &a [{}]\nb: [{}]\n", "x,".repeat(1000), "*a,".repeat(900));
    for padding in [String::new(), "#".repeat(200_000)] {
        pipe(fleet() + &format!("{padding}\n{wide}").repeat(4), "check -").refuses("values from aliases");
        let separated = fleet() + &padding + "\n---\n--- # spot\n" + &group("b", "autoscalePriority: 1")[4..];
        assert_eq!(pipe(separated, "check - --format json").rules(), ["misread-input"]);
    }
}

#[test]
fn findings_are_bounded_and_the_rest_are_counted() {
    let repeated = pipe(fleet() + &"  a: 1\n".repeat(1001), "check - --format json").exits(1).prints("900 more");
    assert_eq!(repeated.rules(), ["misread-input"; 101]);
    let negative: String = (2..252).map(|n| format!("-{n}: [a{n}x]\n")).collect();
    assert_eq!(pipe(configmap(&negative), "check - --format json").exits(1).prints("150 more").rules().len(), 101);
}

#[test]
fn sarif_is_as_github_takes_it() {
    let dir = Dir::new();
    dir.write("in/a.yaml", configmap("1: ['a{2}']"));
    let run = |format: &str| {
        dir.run_with(&[
            "check",
            dir.path("in/a.yaml").canonicalize().unwrap().to_str().unwrap(),
            "--group",
            "b",
            "--format",
            format,
        ])
        .exits(1)
    };
    let sarif = &run("sarif").prints("a{{2}}").json()["runs"][0];
    let uri =
        |result: &serde_json::Value| result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].clone();
    assert_eq!(
        sarif["results"].as_array().unwrap().iter().map(uri).collect::<Vec<_>>(),
        [json!(CONFIGMAP), json!("in/a.yaml")]
    );
    assert!(sarif["tool"]["driver"]["rules"].as_array().unwrap().iter().all(|rule| rule["help"]["text"].is_string()));
    assert_eq!(run("gitlab").json()[1]["location"]["path"], "in/a.yaml");
}
