//! Which files and directories are read, which are ignored, and which stop a command.

use std::os::unix::fs::{PermissionsExt, symlink};

use crate::manifest_errors::recorded;
use crate::support::*;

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

const STAND_INS: [(&[u8], &str); 3] = [
    (
        b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 312\n",
        "git lfs pull",
    ),
    (b"\0GITCRYPT\0\x9f\x02\xff", "git-crypt unlock"),
    (
        b"$ANSIBLE_VAULT;1.1;AES256\n6162\n",
        "ansible-vault decrypt",
    ),
];

pub fn two_clusters() -> Dir {
    let dir = Dir::new();
    dir.write("a/fleet.yaml", fleet().replace("c.io", "a.io"))
        .write("b/fleet.yaml", fleet().replace("c.io", "b.io"));
    dir
}

#[test]
fn a_locked_file_among_groups_stops_their_cluster_alone() {
    for (content, remedy) in STAND_INS {
        let dir = two_clusters();
        dir.write("secrets/db.yaml", content)
            .write("a/logo.png", content)
            .run("render . --cluster a.io")
            .quiet();
        dir.write("a/gpu.yaml", content)
            .run("render . --cluster a.io")
            .refuses("a/gpu.yaml")
            .says(remedy);
        dir.run("check .").exits(2).says(remedy);
        dir.run("render . --cluster b.io").quiet();
        dir.run("render . --cluster a.io --exclude a/gpu.yaml")
            .quiet();
        dir.run("render b secrets/db.yaml").refuses(remedy);
    }
    let sops = "apiVersion: ENC[AES256_GCM,data:a]\nkind: ENC[AES256_GCM,data:b]\nspec:\n  autoscalePriority: ENC[AES256_GCM,data:c]\n";
    two_clusters()
        .write("a/gpu.yaml", sops)
        .run("render . --cluster a.io")
        .refuses("locked by SOPS");
}

#[test]
fn a_directory_that_two_clusters_link_to_is_read_for_both() {
    let dir = two_clusters();
    dir.write(
        ".shared/cm.yaml",
        configmap("50: [spot.a.io]\n10: [ondemand.a.io]"),
    )
    .link(".shared/loop", ".");
    dir.link("a/addons", "../.shared")
        .link("b/addons", "../.shared")
        .link("b/up", "..");
    let run = dir.run("check . --format json").exits(1);
    let mut clusters = run.rows("findings", |finding| finding["cluster"].clone());
    clusters.dedup();
    assert_eq!(clusters, ["b.io"]);
}

#[test]
#[ignore = "needs mkfifo and timeout"]
fn an_ignore_file_that_is_a_pipe_is_refused() {
    for place in [".", "in", "in/deep"] {
        let dir = Dir::new();
        dir.write("in/deep/fleet.yaml", fleet());
        dir.bash(&format!(
            "mkfifo {place}/.kops-priorityignore; timeout 20 kops-priority check in"
        ))
        .refuses("is not a regular file");
    }
}

#[test]
#[ignore = "needs setpriv"]
fn a_file_that_we_may_not_read_counts_only_if_it_may_be_ours() {
    // Root may read anything, unless it gives up that right.
    let render = "if [ $EUID = 0 ]; then as='setpriv --bounding-set -dac_override,-dac_read_search'; fi; ${as-} kops-priority render .";
    for (name, code) in [
        ("id_rsa.pem", 0),
        ("id_rsa", 0),
        ("gpu.yaml", 2),
        ("instancegroup/gpu", 2),
    ] {
        let dir = Dir::new();
        std::fs::set_permissions(
            dir.write("fleet.yaml", fleet()).write(name, "").path(name),
            PermissionsExt::from_mode(0o0),
        )
        .unwrap();
        dir.bash(render).exits(code);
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
