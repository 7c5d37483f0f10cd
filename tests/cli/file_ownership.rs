//! Every command that replaces a file keeps its owner, group and mode.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};

use crate::support::*;

fn owner_and_mode(dir: &Dir, name: &str) -> String {
    let metadata = fs::metadata(dir.path(name)).unwrap();
    format!(
        "{}:{} {:o}",
        metadata.uid(),
        metadata.gid(),
        metadata.mode()
    )
}

/// Runs a command that replaces `file.yaml`, checks its owner and mode, and returns its new text.
#[track_caller]
fn replace_file(old_text: &str, arguments: &str) -> String {
    let dir = Dir::new();
    dir.write("file.yaml", old_text);
    // Only root may give a file away. For any other user, the file stays the user's own.
    if fs::metadata(dir.path("file.yaml")).unwrap().uid() == 0 {
        chown(dir.path("file.yaml"), Some(1234), Some(5678)).unwrap();
    }
    fs::set_permissions(dir.path("file.yaml"), Permissions::from_mode(0o640)).unwrap();
    let before = owner_and_mode(&dir, "file.yaml");
    dir.pipe(fleet(), arguments).exits(0);
    assert_eq!(owner_and_mode(&dir, "file.yaml"), before);
    dir.read("file.yaml")
}

#[test]
fn import_keeps_the_owner_group_and_mode() {
    let old = cluster_with_custom("'10': [a]") + &group("a", "");
    let new = replace_file(&old, "import . --yes");
    assert_eq!(to_json(&new), to_json(&(cluster() + &groups(&[("a", 10)]))));
}

#[test]
fn a_fix_keeps_the_owner_group_and_mode() {
    let old = cluster() + &group("a", "autoScalePriority: 10");
    let new = replace_file(&old, "check . --fix");
    assert_eq!(new, cluster() + &groups(&[("a", 10)]));
}

#[test]
fn render_keeps_the_owner_group_and_mode() {
    let new = replace_file(&configmap("0: [old]"), "render - -o file.yaml");
    assert_eq!(to_json(&new), to_json(&configmap(PAYLOAD)));
}
