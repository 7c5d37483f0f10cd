//! Tells what a file is likely to contain from its path alone.

use std::borrow::Cow;
use std::path::Path;

/// The names under which kustomize looks for a kustomization.
pub(crate) const KUSTOMIZATION_FILES: [&str; 3] =
    ["kustomization.yaml", "kustomization.yml", "Kustomization"];

pub(super) fn is_kustomization(path: &Path) -> bool {
    KUSTOMIZATION_FILES.iter().any(|name| path.ends_with(name))
}

/// Returns whether a file is written in HCL, for Terraform, OpenTofu or Terragrunt.
pub(crate) fn is_terraform(path: &Path) -> bool {
    const EXTENSIONS: [&str; 4] = ["tf", "tofu", "tfvars", "hcl"];
    path.extension()
        .is_some_and(|extension| EXTENSIONS.iter().any(|known| extension == *known))
}

/// Returns whether the name suggests a bare payload.
///
/// Many unrelated files have numbers for keys, so a file in a directory also needs such a name.
pub(super) fn is_named_like_payload(path: &Path) -> bool {
    file_name(path).to_lowercase().contains("priorit")
}

/// Returns whether the name suggests a manifest or a configuration file.
///
/// Any extension counts, not only the last, so `nodes.yaml.tmpl` qualifies.
pub(crate) fn is_named_like_data(path: &Path) -> bool {
    const EXTENSIONS: [&str; 5] = ["yaml", "yml", "json", "tf", "tofu"];
    let name = file_name(path).to_lowercase();
    let mut extensions = name.split('.').skip(1);
    // The manifests in a kops state store have no extension.
    extensions.any(|extension| EXTENSIONS.contains(&extension))
        || is_in_directory(path, "instancegroup")
}

/// Returns whether a file is documentation, source code or a backup, or a template for one.
///
/// The first two may quote a manifest or name the ConfigMap without being either, and a backup is
/// not in use.
pub(super) fn is_prose_code_or_backup(path: &Path) -> bool {
    const TEMPLATE_SUFFIXES: [&str; 4] = [".gotmpl", ".tmpl", ".tpl", ".j2"];
    const PROSE: &[&str] = &[".md", ".markdown", ".rst", ".adoc", ".html", ".log"];
    const SCRIPTS: &[&str] = &[".sh", ".bash", ".mk", "Makefile"];
    const PROGRAMS: &[&str] = &[".go", ".py", ".rs", ".ts", ".js", ".java", ".rb"];
    const GENERATORS: &[&str] = &[".jsonnet", ".libsonnet", ".cue"];
    const BACKUPS: &[&str] = &[".patch", ".diff", ".bak", ".orig", "~"];

    let name = file_name(path);
    let rendered_name = TEMPLATE_SUFFIXES
        .iter()
        .find_map(|suffix| name.strip_suffix(suffix))
        .unwrap_or(&name);
    [PROSE, SCRIPTS, PROGRAMS, GENERATORS, BACKUPS]
        .into_iter()
        .flatten()
        .any(|suffix| rendered_name.ends_with(suffix))
}

/// Returns whether `kops update cluster --target=terraform` wrote a file.
///
/// That command writes completed specs and addons into `data/`, each named after its Terraform
/// resource.
pub(super) fn is_generated_by_kops(path: &Path) -> bool {
    const PROVIDER_PREFIXES: [&str; 6] = [
        "aws_",
        "google_",
        "azurerm_",
        "hcloud_",
        "digitalocean_",
        "scaleway_",
    ];
    let name = file_name(path);
    is_in_directory(path, "data")
        && PROVIDER_PREFIXES
            .iter()
            .any(|prefix| name.starts_with(prefix))
}

/// Returns whether a path could be the manifest of a node group, or a directory of such manifests.
pub(super) fn may_hold_groups(path: &Path) -> bool {
    if is_named_like_group_directory(&file_name(path).to_lowercase()) {
        return true;
    }
    is_named_like_data(path) && !is_prose_code_or_backup(path) && !is_terraform(path)
}

fn is_named_like_group_directory(name: &str) -> bool {
    const WORDS: [&str; 3] = ["group", "pool", "nodes"];
    if name.contains('.') {
        return false;
    }
    matches!(name, "ig" | "igs") || WORDS.iter().any(|word| name.contains(word))
}

fn is_in_directory(path: &Path, directory_name: &str) -> bool {
    path.parent()
        .is_some_and(|parent| parent.ends_with(directory_name))
}

fn file_name(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn manifests_and_their_directories_may_hold_groups() {
        for path in ["a.yaml", "a.YML.tmpl", "instancegroup/a", "igs", "pools"] {
            assert!(may_hold_groups(Path::new(path)), "{path}");
        }
        for path in ["a.yaml.bak", "groups.md", "main.tf", "config"] {
            assert!(!may_hold_groups(Path::new(path)), "{path}");
        }
    }
}
