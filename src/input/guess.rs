//! What a file may be, told from its name and its words, before it is parsed or after that has failed.

use std::path::Path;

use crate::{configmap, helm};

/// Prose and scripts may quote a manifest, or name the ConfigMap, without being either.
pub(super) fn is_no_data(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = [".gotmpl", ".tmpl", ".tpl", ".j2"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(&name);
    [".md", ".markdown", ".rst", ".adoc", ".sh", ".mk", "Makefile"].iter().any(|end| name.ends_with(end))
}

/// Many files have numbers for keys, so in a directory only the name makes one a payload.
pub(super) fn is_named_like_a_payload(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().to_lowercase().contains("priorit"))
}

/// A quick look, which spares us parsing most of a large repository.
pub(super) fn may_be_ours(text: &str) -> bool {
    ["kops", "hypershift", "riorit", "InstanceGroup", "clusterAutoscaler"].iter().any(|mark| text.contains(mark))
}

pub(super) fn mentions_manifest(text: &str) -> bool {
    ["kops.k8s.io/v1", "kops/v1alpha", "hypershift.openshift.io/v1"].iter().any(|mark| text.contains(mark))
}

pub(super) fn mentions_priorities(text: &str) -> bool {
    text.contains(configmap::NAME_PART) || text.contains(helm::KEY)
}

/// Is a file that does not parse a slip in a priority ConfigMap or in Helm values?
pub(super) fn is_broken_copy(text: &str) -> bool {
    let has_line = |start: &str| text.lines().any(|line| line.trim_start().starts_with(start));
    (has_line("priorities:") || has_line("expanderPriorities:")) && !crate::yaml::is_template(text)
}

/// Values may hold placeholders too, so they are no template.
pub(super) fn is_helm_template(text: &str) -> bool {
    !text.contains(helm::KEY) && [".Values", ".Release", "{{ include", "{{-"].iter().any(|mark| text.contains(mark))
        || text.contains(".Values.expanderPriorities")
}
