//! What kustomizations say about other files.

use std::collections::HashMap;
use std::mem;
use std::path::PathBuf;

use crate::formats::contents::Contents;
use crate::formats::guess;
use crate::formats::kustomize::{self, Generator};
use crate::model::configmap::{Content, Datum};
use crate::model::gap::{Gap, Topic};
use crate::text::diagnostic::Diagnostic;
use crate::text::source::{Located, Span};
use crate::text::words;
use crate::text::yaml::Excerpt;

/// Makes a gap of each patch in a directory, and a ConfigMap of each generator and its files.
pub(super) fn apply(files: &mut [Contents]) {
    let by_path: HashMap<PathBuf, usize> =
        files.iter().enumerate().filter_map(|(index, file)| Some((file.source.path()?.to_owned(), index))).collect();
    let mut consumed = Vec::new();
    for index in 0..files.len() {
        for kustomization in mem::take(&mut files[index].kustomizations) {
            for &patch in kustomization.patch_files.iter().filter_map(|path| by_path.get(path)) {
                as_patch(&mut files[patch]);
            }
            for Generator { mut configmap, files: data } in kustomization.generators {
                let found: Option<Vec<usize>> = data.iter().map(|(_, path)| by_path.get(path).copied()).collect();
                let Some(found) = found.filter(|found| found.iter().all(|&file| files[file].is_whole)) else {
                    let error =
                        Diagnostic::error("a file of this generator cannot be read").at(configmap.place.clone());
                    let gap = Gap::of_error(
                        &configmap.place.source,
                        error.help("check the paths under `files`"),
                        Topic::Configuration,
                    );
                    files[index].gaps.push((gap, Vec::new()));
                    continue;
                };
                let datum = |((key, _), &file): ((Located<String>, PathBuf), &usize)| Datum {
                    key,
                    content: Content::Text(Excerpt::whole(&files[file].source)),
                };
                configmap.data.extend(data.into_iter().zip(&found).map(datum));
                files[index].configmaps.push(configmap);
                consumed.extend(found);
            }
        }
    }
    // Such a file is part of the generator's ConfigMap, and no payload of its own.
    for file in consumed {
        if files[file].topic() != Some(Topic::Manifests) {
            files[file] = Contents::empty(&files[file].source);
        }
    }
}

fn as_patch(file: &mut Contents) {
    const MARKS: [&str; 2] = ["expander", "/data/priorities"];
    let changes_expander =
        || words::content_lines(&file.source.text).any(|line| MARKS.iter().any(|mark| line.contains(mark)));
    let Some(topic) =
        file.topic().or_else(|| changes_expander().then_some(Topic::Configuration)).filter(|_| file.source.is_found())
    else {
        return;
    };
    let gap = kustomize::patch_gap(file.source.place(Span::at(0)), topic);
    *file = Contents { gaps: vec![(gap, guess::cluster_names(&file.source.text))], ..Contents::empty(&file.source) };
}
