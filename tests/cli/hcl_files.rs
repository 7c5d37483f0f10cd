//! Terraform and Terragrunt files whose content could be mistaken for something else.

use crate::support::*;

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
