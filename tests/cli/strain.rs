//! Ordinary limits of a machine, and ordinary files that are large or odd.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::mock::Mock;
use crate::support::*;

#[test]
#[ignore = "needs bash"]
fn many_clusters_need_little_memory_and_few_files() {
    let (dir, server) = (Dir::new(), Mock::answering(200, json_configmap("1: [a]")));
    let failing = Mock::answering(500, "");
    let names: Vec<String> = (0..120).map(|n| format!("c{n}.io")).collect();
    names
        .iter()
        .for_each(|name| _ = dir.write(&format!("{name}.yaml"), fleet().replace("c.io", name)));
    let context = |name: &String| json!({"name": name, "context": {"cluster": if name.ends_with("00.io") { "failing" } else { "answering" }, "user": "a"}});
    let clusters = [("answering", server.address), ("failing", failing.address)].map(
        |(name, address)| json!({"name": name, "cluster": {"server": format!("http://localhost:{}", address.port())}}),
    );
    let contexts = Vec::from_iter(names.iter().map(context));
    dir.write(
        ".kube/config",
        json!({"clusters": clusters, "contexts": contexts, "users": [{"name": "a", "user": {}}]})
            .to_string(),
    );
    let run = dir
        .bash("ulimit -v 500000 -n 256; kops-priority diff . -A --request-timeout 0 --format json")
        .exits(2);
    let mut errors = run.rows("clusters", |row| row["error"].clone());
    errors.retain(|error| !error.is_null());
    assert!(
        errors.len() == 1 && run.stdout.matches("\"drift\"").count() == 119,
        "{errors:#?}"
    );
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
fn text_in_terraform_is_no_nesting() {
    let payload: String = (0..1500)
        .map(|n| format!("      - ^pool-{n}-(a|b)[.]\n"))
        .collect();
    let text = format!(
        "# {}\nresource \"kubernetes_config_map\" \"a\" {{\n  metadata {{\n name = \"{CONFIGMAP}\"\n namespace = \"kube-system\"\n}}\n  data = {{\n priorities = <<-E\n    10:\n{payload}  E\n}}\n}}\n",
        "(".repeat(200)
    );
    Dir::new()
        .write("main.tf", text)
        .run("check .")
        .quiet()
        .prints("no findings");
}

#[test]
fn terragrunt_is_read_as_hcl() {
    let dir = Dir::new();
    let inputs = |rest: &str| {
        format!(
            "include {{\n  path = find_in_parent_folders()\n}}\ninputs = {{\n  api = \"kops.k8s.io/v1alpha2\"\n{rest}\n}}\n"
        )
    };
    dir.write("fleet.yaml", fleet())
        .write("terragrunt.hcl", inputs(""))
        .run("check .")
        .quiet();
    dir.write("terragrunt.hcl", inputs("expanderPriorities = local.tiers"))
        .run("check .")
        .exits(1)
        .hides("as YAML");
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
