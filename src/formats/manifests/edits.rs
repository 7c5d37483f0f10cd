//! The edits that give a manifest what it lacks. Each file is parsed once for all of them.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;

use super::hypershift::ANNOTATION;
use super::kops::{CUSTOM, PRIORITY};
use crate::formats::object;
use crate::formats::object::Object;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::edit::Edit;
use crate::text::source::{Place, Source, Span};
use crate::text::yaml::Editor;

pub enum ManifestChange {
    Group {
        priority: Option<i64>,
        needs_autoscale: bool,
    },
    NoCustomConfig,
}

/// The edits for each manifest, which is known by the place of its name.
pub fn grant(wishes: &[(&Place, ManifestChange)]) -> Vec<Result<Vec<Edit>>> {
    let not_found = |(place, _): &(&Place, ManifestChange)| {
        Err(
            Diagnostic::error("cannot edit this manifest where it stands")
                .at((*place).clone())
                .help("edit it by hand"),
        )
    };
    let mut results: Vec<Result<Vec<Edit>>> = wishes.iter().map(not_found).collect();
    for (source, indices) in by_file(wishes.iter().map(|(place, _)| *place)) {
        let by_name: HashMap<Span, usize> = indices
            .into_iter()
            .map(|index| (wishes[index].0.span, index))
            .collect();
        for document in object::documents(source).map_while(Result::ok) {
            let editor = Editor::new(document.root());
            for object in Object::all_in(document.root()).unwrap_or_default() {
                if let Some(&index) = by_name.get(&object.name().place().span) {
                    results[index] = edits(&editor, object, &wishes[index].1);
                }
            }
        }
    }
    results
}

fn edits(editor: &Editor, object: Object, wish: &ManifestChange) -> Result<Vec<Edit>> {
    let (metadata, spec) = (object.root.get("metadata"), object.root.get("spec"));
    match *wish {
        ManifestChange::NoCustomConfig => {
            Ok(vec![editor.remove(spec.get("clusterAutoscaler"), CUSTOM)?])
        }
        ManifestChange::Group {
            priority: Some(priority),
            ..
        } if object.kind == "NodePool" => match metadata.get("annotations") {
            annotations if annotations.entries().next().is_some() => {
                editor.set(annotations, &[(ANNOTATION, format!("\"{priority}\""))])
            }
            _ => editor.set(
                metadata,
                &[(
                    "annotations",
                    format!("{{\"{ANNOTATION}\": \"{priority}\"}}"),
                )],
            ),
        },
        ManifestChange::Group {
            priority,
            needs_autoscale,
        } => {
            let autoscale = needs_autoscale.then(|| ("autoscale", "true".to_owned()));
            editor.set(
                spec,
                &Vec::from_iter(
                    autoscale
                        .into_iter()
                        .chain(priority.map(|number| (PRIORITY, number.to_string()))),
                ),
            )
        }
    }
}

/// Takes away each fix that would reach another place too, through an alias or a merge key.
pub fn withhold_shared(mut fixed: Vec<&mut Diagnostic>) {
    fixed.retain(|finding| {
        finding
            .fix
            .first()
            .is_some_and(|edit| !edit.place.text().is_empty())
    });
    let places: Vec<Place> = fixed
        .iter()
        .map(|finding| finding.fix[0].place.clone())
        .collect();
    for (source, indices) in by_file(&places) {
        if !source.text.contains('*') {
            continue;
        }
        let documents = object::documents(source).map_while(Result::ok);
        let editors: Vec<(usize, Editor)> = documents
            .map(|document| {
                (
                    document.root().place().span.start(),
                    Editor::new(document.root()),
                )
            })
            .collect();
        for index in indices {
            let span = places[index].span;
            if editors[..editors.partition_point(|(start, _)| *start <= span.start())]
                .last()
                .is_some_and(|(_, editor)| editor.is_shared(span))
            {
                fixed[index].fix.clear();
                fixed[index]
                    .help
                    .iter_mut()
                    .for_each(|help| *help += " (by hand, as an alias shares this with others)");
            }
        }
    }
}

/// Each file, with the positions of the places that are in it.
fn by_file<'a>(
    places: impl IntoIterator<Item = &'a Place>,
) -> impl Iterator<Item = (&'a Arc<Source>, Vec<usize>)> {
    let mut files: IndexMap<&str, (&Arc<Source>, Vec<usize>)> = IndexMap::new();
    for (index, Place { source, .. }) in places.into_iter().enumerate() {
        files
            .entry(&source.name)
            .or_insert((source, Vec::new()))
            .1
            .push(index);
    }
    files.into_values()
}
