//! `render -o FILE` writes the file atomically, and `--check` reports whether it is up to date.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::time::SystemTime;

use crate::support::*;

pub const WRITE: &str = "render fleet.yaml -o out.yaml";
const OLD: &str = "1: [old]";

pub fn with_fleet() -> Dir {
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
