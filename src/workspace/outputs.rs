//! Keeps the files that `render` is about to write from being reported as damaged input.

use std::path::PathBuf;

use super::discovery::Assembly;
use crate::io::write;
use crate::model::unchecked::UncheckedFile;

/// Stops treating the empty files among `outputs` as unchecked. An empty file or a broken link
/// normally suggests a missing node group, but not if we are about to write to it.
pub(crate) fn forget_empty_outputs(assembly: &mut Assembly, outputs: &[PathBuf]) {
    for cluster in assembly.clusters.iter_mut().flatten() {
        cluster
            .unchecked_files
            .retain(|file| !is_empty_output(file, outputs));
    }
}

fn is_empty_output(file: &UncheckedFile, outputs: &[PathBuf]) -> bool {
    if !file.source.text.is_empty() {
        return false;
    }
    let Some(Ok(identity)) = file.source.path().map(write::identity) else {
        return false;
    };
    outputs
        .iter()
        .any(|output| write::identity(output).is_ok_and(|other| other == identity))
}
