//! No file is lost, no group vanishes, no secret is shown, and no answer depends on the size of the input.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};

use serde_json::json;

use crate::servers::kubeconfig;
use crate::support::mock::Mock;
use crate::support::*;

fn recorded() -> Dir {
    Dir::like("testdata/recorded/faults/safety")
}

#[test]
fn output_never_replaces_what_is_not_ours() {
    let dir = recorded();
    let ours = configmap("1: [a]");
    dir.write("template", ours.replace("[a]", "[{{ .name }}]"))
        .write("notes", format!("Apply {CONFIGMAP} by hand\n"));
    dir.write("comment", "# to do\n")
        .write("binary", b"\xFF\x00\x01")
        .write("ports", "80: [http]\nhost: a");
    dir.write("more-data", ours.clone() + "  other: x\n")
        .write("broken-pair", ours + "---\nkind: Deployment\n\t}");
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
        let before = fs::read(dir.path(name)).unwrap();
        dir.run(&format!("render base.yaml --format helm-values -o {name}"))
            .refuses("refusing to overwrite");
        assert_eq!(fs::read(dir.path(name)).unwrap(), before);
    }
}

#[test]
fn output_replaces_an_empty_broken_or_conflicted_file_of_ours() {
    let dir = recorded();
    let ours = dir.run("render base.yaml --label team=a").stdout;
    let conflict = ours.replace(
        "    10:\n",
        "<<<<<<< HEAD\n    10:\n=======\n    20:\n>>>>>>> other\n",
    );
    let json = dir.run("render base.yaml --format json").stdout;
    for old in [
        "",
        " \n",
        &conflict,
        &ours.replace("  namespace", "   namespace"),
        &json[..json.len() - 12],
    ] {
        dir.write("out", old)
            .run("render base.yaml --label team=a -o out")
            .quiet();
        assert_eq!(dir.read("out"), ours);
    }
}

#[test]
fn tiers_are_not_replaced_by_a_tie() {
    let dir = Dir::like("testdata/recorded/faults/safety/overwrite");
    let by_hand = dir.read("priority-expander.yaml");
    for old in [
        by_hand,
        json_configmap("50: [a]"),
        "expanderPriorities:\n  '50': [a]".to_owned(),
    ] {
        dir.write("out", &old)
            .run("render m.yaml -o out")
            .refuses("missing-priority");
        assert_eq!(dir.read("out"), old);
    }
}

#[test]
fn joined_documents_are_an_error_wherever_we_read() {
    let dir = recorded();
    dir.write("groups", "AutoScalingGroups: [a]\nAutoScalingGroups: [b]");
    dir.write(
        "values",
        "expanderPriorities: {1: [x]}\nexpanderPriorities: {10: [a.prod.example.com]}",
    );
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
    dir.run("render base.yaml list-kind-lower.yaml")
        .refuses("did you mean `List`?");
    dir.run("render same-name")
        .refuses("differs from the one at");
    assert!(
        dir.run("check payload-comment --format json")
            .exits(1)
            .rules()
            .contains(&"quoted-priority".to_owned())
    );

    let as_json = dir.run("check broken-json --format json").prints("cm.json");
    let as_yaml = dir
        .write("broken-json/cm.json", configmap("1: [a]") + "\t}")
        .run("check broken-json --format json");
    assert_eq!(
        (as_json.code, as_json.rules()),
        (as_yaml.code, as_yaml.rules())
    );
    assert_eq!(as_json.rules(), ["misread-input"]);

    for (text, cause) in [
        (
            ("# x\n".repeat(65 << 18) + &group("b", "")).into_bytes(),
            "limit of 64 MiB",
        ),
        (
            [group("b", "").as_bytes(), b"# caf\xE9\n"].concat(),
            "neither UTF-8 nor UTF-16",
        ),
        (
            b"apiVersion: kops.k8s.io/v1alpha2\nkind: Instan".to_vec(),
            "Instan",
        ),
    ] {
        dir.write("in/fleet.yaml", fleet())
            .write("in/b.yaml", text)
            .run("render in")
            .says(cause);
    }
    dir.write(
        "in/b.yaml",
        "apiVersion: v1\ndata:\n  priorities: |-\n    10:\n",
    )
    .run("explain in")
    .refuses("cut off");
}

#[test]
fn a_comment_never_decides_what_a_file_is() {
    let dir = Dir::new();
    dir.write("fleet.yaml", fleet())
        .write("other.toml", "# see kops.k8s.io/v1alpha2\n[a]\nb = [\n");
    dir.write(
        "copy.yaml",
        "# not a template: {{ .Values.x }}\n".to_owned() + &configmap("1: ['(']"),
    );
    assert_eq!(
        dir.run("check . --format json").exits(1).rules(),
        ["invalid-pattern"]
    );
}

#[test]
fn a_placeholder_is_called_a_template_and_a_dollar_is_not() {
    for name in ["$NAME", "${name}", "a-$name", "'{{ .name }}'"] {
        pipe(cluster() + &group(name, ""), "render -").refuses("unrendered template");
    }
    pipe(
        fleet().replace("cluster: c.io", "cluster: $CLUSTER"),
        "render -",
    )
    .refuses("unrendered template");
    let dir = recorded();
    let run = dir
        .run("check placeholder-as-text.yaml --group a-cheap --format json")
        .exits(1)
        .prints("${fleet}");
    assert_eq!(run.rules(), ["misread-input"; 2]);
    dir.run("explain placeholder-as-text.yaml")
        .refuses("unrendered template");
    pipe(
        configmap("1: ['a$|b$', 'c[$A]?']"),
        "check - --group a --group c",
    )
    .exits(0)
    .prints("no findings");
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

#[test]
fn padding_changes_no_answer() {
    let wide = format!(
        "---\na: &a [{}]\nb: [{}]\n",
        "x,".repeat(1000),
        "*a,".repeat(900)
    );
    for padding in [String::new(), "#".repeat(200_000)] {
        pipe(fleet() + &format!("{padding}\n{wide}").repeat(4), "check -")
            .refuses("values from aliases");
        let separated =
            fleet() + &padding + "\n---\n--- # spot\n" + &group("b", "autoscalePriority: 1")[4..];
        assert_eq!(
            pipe(separated, "check - --format json").rules(),
            ["misread-input"]
        );
    }
}

#[test]
fn findings_are_bounded_and_the_rest_are_counted() {
    let repeated = pipe(fleet() + &"  a: 1\n".repeat(1001), "check - --format json")
        .exits(1)
        .prints("900 more");
    assert_eq!(repeated.rules(), ["misread-input"; 101]);
    let negative: String = (2..252).map(|n| format!("-{n}: [a{n}x]\n")).collect();
    assert_eq!(
        pipe(configmap(&negative), "check - --format json")
            .exits(1)
            .prints("150 more")
            .rules()
            .len(),
        101
    );
}

#[test]
fn sarif_is_as_github_takes_it() {
    let dir = Dir::new();
    dir.write("in/a.yaml", configmap("1: ['a{2}']"));
    let run = |format: &str| {
        dir.run_with(&[
            "check",
            dir.path("in/a.yaml")
                .canonicalize()
                .unwrap()
                .to_str()
                .unwrap(),
            "--group",
            "b",
            "--format",
            format,
        ])
        .exits(1)
    };
    let sarif = &run("sarif").prints("a{{2}}").json()["runs"][0];
    let uri = |result: &serde_json::Value| {
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].clone()
    };
    assert_eq!(
        sarif["results"]
            .as_array()
            .unwrap()
            .iter()
            .map(uri)
            .collect::<Vec<_>>(),
        [json!(CONFIGMAP), json!("in/a.yaml")]
    );
    assert!(
        sarif["tool"]["driver"]["rules"]
            .as_array()
            .unwrap()
            .iter()
            .all(|rule| rule["help"]["text"].is_string())
    );
    assert_eq!(run("gitlab").json()[1]["location"]["path"], "in/a.yaml");
}

fn owner_and_mode(dir: &Dir, name: &str) -> String {
    let metadata = fs::metadata(dir.path(name)).unwrap();
    format!(
        "{}:{} {:o}",
        metadata.uid(),
        metadata.gid(),
        metadata.mode()
    )
}

#[test]
fn a_replaced_file_keeps_its_owner_group_and_mode() {
    for (arguments, old, new) in [
        (
            "import . --yes",
            cluster_with_custom("'10': [a]") + &group("a", ""),
            "autoscalePriority: 10",
        ),
        (
            "check . --fix",
            cluster() + &group("a", "autoScalePriority: 10"),
            "autoscalePriority: 10",
        ),
        ("render - -o file.yaml", configmap("0: [old]"), "spot.c.io"),
    ] {
        let dir = Dir::new();
        dir.write("file.yaml", old);
        // Only root may give a file away. For any other user, the file stays the user's own.
        if fs::metadata(dir.path("file.yaml")).unwrap().uid() == 0 {
            chown(dir.path("file.yaml"), Some(1234), Some(5678)).unwrap();
        }
        fs::set_permissions(dir.path("file.yaml"), Permissions::from_mode(0o640)).unwrap();
        let before = owner_and_mode(&dir, "file.yaml");
        dir.pipe(fleet(), arguments).exits(0);
        assert!(dir.read("file.yaml").contains(new), "{arguments}");
        assert_eq!(owner_and_mode(&dir, "file.yaml"), before, "{arguments}");
    }
}

#[test]
fn a_second_import_finishes_an_interrupted_one() {
    let dir = Dir::new();
    let files = [
        (
            "cluster.yaml",
            cluster_with_custom("'10': [ondemand]\n'50': [spot]"),
        ),
        ("groups/ondemand.yaml", group("ondemand", "")),
        ("groups/spot.yaml", group("spot", "")),
    ];
    for (name, text) in &files {
        dir.write(name, text);
    }
    dir.run("import . --yes").exits(0).prints("Edited 3 files");
    let finished = Vec::from_iter(files.iter().map(|(name, _)| dir.read(name)));
    assert_eq!(finished[0], cluster());

    // The Cluster is written last, so an interruption leaves it as it was, and perhaps some groups too.
    for (unwritten, summary) in [
        (&files[..1], "Edited 1 file"),
        (&files[..2], "Edited 2 files"),
    ] {
        for (name, text) in unwritten {
            dir.write(name, text);
        }
        dir.run("import . --yes").exits(0).prints(summary);
        assert_eq!(
            Vec::from_iter(files.iter().map(|(name, _)| dir.read(name))),
            finished
        );
    }
    assert_eq!(
        dir.run("explain . --format json").exits(0).ladder(),
        ["spot.c.io 50", "ondemand.c.io 10"]
    );
}

const TOKEN: &str = "tok-EXAMPLE-123";

/// The autoscaler's Deployment in block YAML, with a token in its environment on line 18.
fn deployment_with_token(flags: &str) -> String {
    deployment("v1.33.0", flags)
        + &format!("        env:\n        - name: TOKEN\n          value: {TOKEN}\n")
}

fn one_line(yaml: &str) -> String {
    to_json(yaml)[0].to_string()
}

/// `check` reports `finding` for the file in every format, and no command shows the token.
#[track_caller]
fn keeps_the_token_secret(text: &str, code: i32, finding: &str) {
    let dir = Dir::new();
    dir.write("fleet.yaml", fleet()).write("input.yaml", text);
    for format in ["text", "json", "github", "gitlab", "sarif"] {
        let run = dir
            .run(&format!("check fleet.yaml input.yaml --format {format}"))
            .exits(code)
            .hides(TOKEN);
        assert!(
            run.stdout.contains(finding) || run.stderr.contains(finding),
            "{run:#?}"
        );
    }
    for command in [
        "check",
        "render",
        "explain",
        "explain --format markdown",
        "explain --format json",
        "simulate",
    ] {
        dir.pipe(text, &format!("{command} fleet.yaml -"))
            .hides(TOKEN);
    }
    dir.run("check fleet.yaml --live input.yaml").hides(TOKEN);
    dir.run("check fleet.yaml --pod input.yaml").hides(TOKEN);
    assert_eq!(dir.read("input.yaml"), text);
}

#[test]
fn an_excerpt_of_a_deployment_on_one_line_shows_only_the_flag() {
    let json = one_line(&deployment_with_token("--expander=random"));
    keeps_the_token_secret(&json, 1, "the expander is `random`");
    let run = Dir::new()
        .write("fleet.yaml", fleet())
        .write("scaler.json", json)
        .run("check .")
        .exits(1);
    snapbox::assert_data_eq!(
        run.stdout,
        snapbox::str![[r#"
warning[expander-not-priority]: the priorities will not be used: the expander is `random`
 --> scaler.json:1:332
  |
1 | ...                   "--expander=random"
  |                       ^^^^^^^^^^^^^^^^^^^
  |
  = help: pass --expander=priority, or a chain such as priority,least-waste

judged our rendering of c.io
1 warning

"#]]
    );
}

#[test]
fn the_evidence_of_why_shows_only_the_flag() {
    let dir = Dir::new();
    dir.write("fleet.yaml", fleet()).write(
        "scaler.json",
        one_line(&deployment_with_token("--expander=random")),
    );
    let log = "I0102 16:15:03.000000       1 orchestrator.go:1] Best option to resize: spot.c.io\n";
    for format in ["text", "json"] {
        dir.pipe(log, &format!("why . --log - --format {format}"))
            .exits(1)
            .prints("--expander=random")
            .hides(TOKEN);
    }
}

#[test]
fn an_excerpt_of_block_yaml_shows_the_whole_line_outside_env() {
    let yaml = deployment_with_token("--v=4 --expander=random");
    keeps_the_token_secret(&yaml, 1, "the expander is `random`");
    pipe(fleet() + &yaml, "check -")
        .exits(1)
        .prints(r#"["--v=4","--expander=random"]"#);
}

#[test]
fn a_fetched_deployment_keeps_its_environment_secret() {
    let scaler = one_line(&deployment_with_token("--expander=random"));
    let server = Mock::routing(move |path| match path {
        _ if path.contains("/deployments") => {
            (200, format!(r#"{{"kind":"List","items":[{scaler}]}}"#))
        }
        _ if path.contains(CONFIGMAP) => (200, json_configmap(PAYLOAD)),
        _ => (
            404,
            json!({"kind": "Status", "reason": "NotFound", "code": 404}).to_string(),
        ),
    });
    let dir = Dir::new();
    dir.write(".kube/config", kubeconfig("c.io", server.address))
        .write("fleet.yaml", fleet());
    dir.run("check fleet.yaml --fetch")
        .exits(1)
        .prints("the expander is `random`")
        .hides(TOKEN);
}

#[test]
fn an_error_on_a_line_of_the_environment_has_no_excerpt() {
    let yaml = deployment_with_token("--expander=priority");
    let annotation = format!(
        "metadata:\n  annotations:\n    last-applied: {}}}\nkind: Deployment\n",
        one_line(&yaml)
    );
    for broken in [
        yaml.replace("          value:", "\tvalue:"),
        yaml.replace("          value:", "       value:"),
        yaml.replace("value: ", "value: \""),
        yaml.replace("value: ", "value: *"),
        annotation,
        format!("extraArgs: {{expander: priority}}\nextraEnv:\n  A: b\n TOKEN: {TOKEN}\n"),
    ] {
        keeps_the_token_secret(&broken, 2, "cannot read this as YAML");
    }
    keeps_the_token_secret(
        &format!("{yaml}          value: {TOKEN}\n"),
        1,
        "is given twice",
    );
}

#[test]
fn values_patches_and_workloads_keep_their_environment_secret() {
    let values = format!("{{extraArgs: {{expander: random}}, extraEnv: {{TOKEN: {TOKEN}}}}}\n");
    keeps_the_token_secret(&values, 1, "the expander is `random`");

    let variables = format!("env: [{{name: TOKEN, value: {TOKEN}}}]");
    let container = format!("{{name: main, args: [--expander=random], {variables}}}");
    let patch = format!(
        "{{kind: Deployment, metadata: {{name: scaler}}, spec: {{template: {{spec: {{containers: [{container}]}}}}}}}}"
    );
    let dir = Dir::new();
    dir.write("fleet.yaml", fleet())
        .write("scaler.yaml", deployment("v1.33.0", "--expander=priority"));
    dir.write(
        "kustomization.yaml",
        format!("resources: [scaler.yaml]\npatches:\n- patch: '{patch}'\n"),
    );
    dir.run("check .")
        .exits(1)
        .prints("kustomization.yaml:3")
        .hides(TOKEN);

    let pod = format!(
        "{{kind: Pod, spec: {{containers: [{{{variables}, resources: {{limits: {{cpu: x}}}}}}]}}}}"
    );
    dir.pipe(pod, "check fleet.yaml --pod -")
        .refuses("`x` is no quantity")
        .hides(TOKEN);
}

#[test]
fn a_flag_that_is_filled_in_from_the_environment_is_not_quoted_unless_it_is_valid() {
    for flags in [
        "--scan-interval=$(TOKEN)",
        "--scan-interval $(TOKEN)",
        "--namespace=$(TOKEN)",
    ] {
        keeps_the_token_secret(
            &deployment_with_token(flags),
            2,
            "cannot run with the value from `env` for --",
        );
    }
    let chain = deployment_with_token("--expander=priority,$(TOKEN)");
    keeps_the_token_secret(&chain, 1, "there is no expander `<value from env>`");
    pipe(deployment_with_token("--scan-interval=soon"), "check -")
        .exits(2)
        .says("cannot run with `soon`");
}

#[test]
fn the_diff_of_a_fix_hides_the_environment_and_the_file_keeps_it() {
    for text in [
        format!(
            "extraArgs: {{expander: priority}}\nextraEnv:\n  TOKEN: {TOKEN}\nexpanderPriorities: |-\n  KEY: [a]\n"
        ),
        format!(
            "{{extraArgs: {{expander: priority}}, extraEnv: {{A: {TOKEN}}}, expanderPriorities: \"KEY: [a]\"}}\n"
        ),
    ] {
        let dir = Dir::new();
        dir.write("values.yaml", text.replace("KEY", "'10'"));
        dir.run("check .")
            .exits(1)
            .prints("--fix mends this")
            .hides(TOKEN);
        dir.run("check . --fix")
            .exits(0)
            .prints("no findings")
            .says("(line hidden")
            .hides(TOKEN);
        assert_eq!(dir.read("values.yaml"), text.replace("KEY", "10"));
    }
}
