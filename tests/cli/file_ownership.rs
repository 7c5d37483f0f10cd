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
