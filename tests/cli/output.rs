//! `render -o FILE` and `--check`.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::time::SystemTime;

use crate::support::*;

const WRITE: &str = "render fleet.yaml -o out.yaml";
const OLD: &str = "1: [old]";

fn with_fleet() -> Dir {
    let dir = Dir::new();
    dir.write("fleet.yaml", fleet());
    dir
}

#[test]
fn writes_what_it_would_print() {
    let dir = with_fleet();
    assert_eq!(dir.run(WRITE).quiet().stdout, "");
    assert_eq!(dir.read("out.yaml"), dir.run("render fleet.yaml").stdout);
    assert_eq!(entries(dir.path("")).len(), 2);
}

#[test]
fn does_not_touch_an_unchanged_file() {
    let dir = with_fleet();
    dir.run(WRITE).quiet();
    File::open(dir.path("out.yaml"))
        .unwrap()
        .set_modified(SystemTime::UNIX_EPOCH)
        .unwrap();
    dir.run("render . -o out.yaml").quiet();
    assert_eq!(
        dir.path("out.yaml").metadata().unwrap().modified().unwrap(),
        SystemTime::UNIX_EPOCH
    );
}

#[test]
fn keeps_the_mode_and_follows_a_link() {
    let dir = with_fleet();
    dir.write("real/file", OLD);
    fs::set_permissions(dir.path("real/file"), Permissions::from_mode(0o640)).unwrap();
    symlink("real/file", dir.path("out.yaml")).unwrap();
    dir.run(WRITE).quiet();
    assert!(dir.path("out.yaml").is_symlink() && dir.read("real/file").contains("spot.c.io"));
    assert_eq!(
        dir.path("real/file")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o640
    );
}

#[test]
fn bad_input_leaves_the_old_file() {
    let dir = Dir::new();
    dir.write("fleet.yaml", cluster_with_custom("1: ['(']"))
        .write("out.yaml", OLD);
    dir.run(WRITE).refuses("invalid-pattern");
    assert_eq!(dir.read("out.yaml"), OLD);
}

#[test]
fn refuses_a_manifest_by_any_name_and_what_is_no_file() {
    let dir = with_fleet();
    symlink("fleet.yaml", dir.path("soft")).unwrap();
    fs::hard_link(dir.path("fleet.yaml"), dir.path("hard")).unwrap();
    for target in ["fleet.yaml", "soft", "hard"] {
        dir.pipe(fleet(), &format!("render - -o {target}"))
            .refuses("holds a manifest");
    }
    assert_eq!(dir.read("fleet.yaml"), fleet());
    dir.run("render fleet.yaml -o .")
        .refuses("not a regular file");
    dir.run("render fleet.yaml -o absent/out.yaml")
        .refuses("cannot write absent/out.yaml");
    symlink("loop", dir.path("loop")).unwrap();
    dir.run("render fleet.yaml -o loop")
        .refuses("symbolic links");
}

#[test]
fn check_tells_absent_stale_and_fresh_and_writes_nothing() {
    let (dir, check) = (with_fleet(), format!("{WRITE} --check"));
    dir.run(&check).exits(1).prints("does not exist");
    assert!(!dir.path("out.yaml").exists());

    dir.run(WRITE).quiet();
    let fresh = dir.read("out.yaml");
    dir.run(&check).quiet();
    dir.write("out.yaml", fresh.replace('\n', "\r\n"))
        .run(&check)
        .quiet();

    let stale = fresh.replace("50:", "60:");
    dir.write("out.yaml", &stale)
        .run(&check)
        .exits(1)
        .prints("-    60:\n+    50:")
        .prints("out of date");
    assert_eq!(dir.read("out.yaml"), stale);
}

/// With no room for a single byte, the write fails if the signal is ignored, and kills us if not.
#[test]
#[ignore = "needs bash"]
fn a_failed_or_killed_write_leaves_the_old_file() {
    let dir = with_fleet();
    dir.write("out.yaml", OLD);
    dir.bash(&format!("trap '' XFSZ; ulimit -f 0; kops-priority {WRITE}"))
        .refuses("left as it was");
    assert_eq!(
        (dir.read("out.yaml").as_str(), entries(dir.path("")).len()),
        (OLD, 2)
    );

    assert_eq!(
        dir.bash(&format!("ulimit -f 0 -c 0; exec kops-priority {WRITE}"))
            .code,
        None
    );
    assert_eq!(dir.read("out.yaml"), OLD);
    dir.run("render . -o out.yaml").quiet();
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_under_standard_output_is_an_error() {
    let full = File::options().write(true).open("/dev/full").unwrap();
    let dir = with_fleet();
    let output = dir
        .command(BINARY)
        .args(["render", "fleet.yaml"])
        .stdout(full)
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write to standard output"));
}

#[test]
fn refuses_a_file_that_holds_other_work() {
    let dir = with_fleet();
    for (text, loss) in [
        (
            "replicaCount: 2\nextraArgs: {expander: priority}".to_owned(),
            "other Helm values",
        ),
        (
            configmap("1: [a]") + "---\nkind: Deployment",
            "other Kubernetes objects",
        ),
        (
            configmap("1: [a]").replace(CONFIGMAP, "settings"),
            "other Kubernetes objects",
        ),
        (
            read(project("testdata/karpenter/pools.yaml")),
            "other Kubernetes objects",
        ),
    ] {
        dir.write("out.yaml", &text).run(WRITE).refuses(loss);
        assert_eq!(dir.read("out.yaml"), text);
    }
}

#[test]
fn replaces_its_own_output_in_any_format() {
    let dir = Dir::new();
    dir.write("fleet.yaml", fleet() + &group("pool", "manager: Karpenter"));
    for format in [
        "yaml",
        "json",
        "priorities",
        "helm-values",
        "karpenter",
        "yaml",
    ] {
        dir.run(&format!("{WRITE} --format {format}")).exits(0);
        dir.run(&format!("{WRITE} --format {format} --check"))
            .exits(0);
    }
}

#[test]
fn refuses_a_file_that_only_looks_like_its_output() {
    let dir = with_fleet();
    for text in [
        "80: http\n443: https\n".to_owned(),
        configmap("1: [a]") + &configmap("1: [b]"),
    ] {
        dir.write("old", &text)
            .pipe(fleet(), "render - -o old")
            .refuses("refusing to overwrite");
        assert_eq!(dir.read("old"), text);
    }
}

#[test]
fn keeps_the_labels_annotations_and_leading_comment_of_the_old_file() {
    let old = "\
# Owned by the platform team.
---
apiVersion: v1
kind: ConfigMap
metadata:
  labels: {team: platform, tier: old, app.kubernetes.io/managed-by: kops, k8s-app: cluster-autoscaler}
  annotations:
    note: it's ours
    kubectl.kubernetes.io/last-applied-configuration: '{}'
  name: cluster-autoscaler-priority-expander
data:
  # Spot first.
  priorities: '50: [.*spot.*]'
";
    let new = "\
# Owned by the platform team.
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: cluster-autoscaler-priority-expander
  namespace: kube-system
  labels:
    team: platform
    tier: new
  annotations:
    note: it's ours
data:
  priorities: |-
    10:
      - ondemand.c.io
    50:
      - spot.c.io
";
    let dir = with_fleet();
    dir.write("out.yaml", old)
        .run(&format!("{WRITE} --label tier=new"))
        .exits(0)
        .says("this comment is dropped");
    assert_eq!(dir.read("out.yaml"), new);
    dir.run(&format!("{WRITE} --check")).quiet();
    dir.run(&format!("{WRITE} --check --label tier=newer"))
        .exits(1);
}

#[test]
fn check_ignores_what_users_added_however_they_wrote_it() {
    let dir = with_fleet();
    dir.run(WRITE).quiet();
    let edited = dir.read("out.yaml").replace(
        "metadata:\n",
        "metadata:\n  labels: {k8s-app: \"scaler\"}\n",
    );
    dir.write("out.yaml", format!("# Generated.\n{edited}"))
        .run(&format!("{WRITE} --check"))
        .quiet();
    dir.run(WRITE).quiet();
    assert_eq!(dir.read("out.yaml"), format!("# Generated.\n{edited}"));

    dir.write("out.yaml", edited.replace("50:", "60:"))
        .run(&format!("{WRITE} --check"))
        .exits(1);
}

#[test]
fn refuses_a_format_that_has_no_place_for_what_users_added() {
    let dir = with_fleet();
    dir.run(&format!("{WRITE} --label team=a")).quiet();
    let old = format!("# Ours.\n{}", dir.read("out.yaml"));
    dir.write("out.yaml", &old);
    dir.run(&format!("{WRITE} --format priorities"))
        .refuses("no place for its labels");
    dir.run(&format!("{WRITE} --format json"))
        .refuses("no place for its comment");
    assert_eq!(dir.read("out.yaml"), old);
}
