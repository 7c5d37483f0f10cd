//! Terraform and Terragrunt files whose content could be mistaken for something else.

use crate::support::*;

#[test]
fn brackets_in_comments_and_heredocs_do_not_count_as_nesting() {
    let brackets = "(".repeat(200);
    let patterns: String = (0..1500)
        .map(|n| format!("      - ^pool-{n}-(a|b)[.]\n"))
        .collect();
    let terraform = format!(
        r#"# {brackets}
resource "kubernetes_config_map" "a" {{
  metadata {{
    name      = "{CONFIGMAP}"
    namespace = "kube-system"
  }}
  data = {{
    priorities = <<-E
    10:
{patterns}  E
  }}
}}
"#
    );
    Dir::new()
        .write("main.tf", terraform)
        .run("check .")
        .quiet()
        .prints("no findings");
}

/// Checks `fleet()` beside a Terragrunt file that mentions kops and has this extra input.
fn check_with_terragrunt(extra_input: &str) -> Run {
    let terragrunt = format!(
        r#"include {{
  path = find_in_parent_folders()
}}
inputs = {{
  api = "kops.k8s.io/v1alpha2"
  {extra_input}
}}
"#
    );
    Dir::new()
        .write("fleet.yaml", fleet())
        .write("terragrunt.hcl", terragrunt)
        .run("check .")
}

#[test]
fn a_terragrunt_file_that_only_mentions_kops_is_ignored() {
    check_with_terragrunt("").quiet();
}

#[test]
fn a_terragrunt_file_with_priorities_is_read_as_hcl() {
    check_with_terragrunt("expanderPriorities = local.tiers")
        .exits(1)
        .hides("as YAML");
}
