//! The documents of one file, each handed to the reader for its kind.

use std::sync::Arc;

use super::guess::mentions_manifest;
use super::{Failure, Input};
use crate::configmap::{self, ConfigMap};
use crate::diagnostic::{Diagnostic, Result};
use crate::object::{self, Object};
use crate::source::{Source, Span};
use crate::yaml::{self, Documents, Field, SyntaxError};
use crate::{helm, hypershift, kops};

impl Input {
    pub(super) fn of_documents(source: &Arc<Source>) -> Result<Self, Failure> {
        let mut input = Self::default();
        let mut is_first = true;
        for document in Documents::new(&source.text, yaml::Dialect::File) {
            let document = document.map_err(|error| Failure::Unreadable(syntax_error(source, &error)))?;
            let root = Field::root(source, &document.root);
            check_separated(root)?;
            for object in Object::all_in(root) {
                input.add(object, document.marker.filter(|_| !is_first))?;
            }
            is_first &= document.root.is_null();
        }
        Ok(input)
    }

    /// `separator` is the `---` between this object's document and the one before.
    fn add(&mut self, object: Object, separator: Option<Span>) -> Result<()> {
        let is_kops = kops::is_ours(object);
        if is_kops {
            self.kops.add(object, &mut self.misread)?;
            self.misread.extend(separator.and_then(|marker| unseen_separator(object.root.source, marker)));
        } else if hypershift::is_ours(object) {
            self.hypershift.add(object, &mut self.misread)?;
        } else if configmap::is_ours(object)? {
            self.configmaps.push(ConfigMap::of_object(object));
        } else if let Some(values) = helm::values(object.root) {
            match helm::read(values)? {
                Some(configmap) => self.configmaps.push(configmap),
                None => self.helm_expander = helm::expander(values),
            }
            self.misread.extend(values.misspelt(&[helm::KEY]).map(|(field, meant)| object::misspelt_key(field, meant)));
        } else {
            self.is_understood |= !object.kind.is_empty();
            return Ok(());
        }
        self.is_understood = true;
        let has_rule = |map: Field, key: &str| map.name == helm::KEY || (is_kops && kops::repeat_has_rule(map, key));
        object::repeated_keys(object.root, &has_rule, &mut self.misread);
        Ok(())
    }
}

/// In a manifest with placeholders near the fault, they are its likely cause.
fn syntax_error(source: &Arc<Source>, error: &SyntaxError) -> Diagnostic {
    match error.nearby_lines(source).into_iter().find(|line| yaml::is_template(line)) {
        Some(line) if mentions_manifest(&source.text) && !matches!(error.cause, yaml::Cause::Limit(..)) => {
            Field::unrendered(source.place_of(&line[line.find(['{', '$', '%']).unwrap_or(0)..]))
        }
        _ => error.diagnostic(source),
    }
}

/// Two objects with no `---` between them parse as one map, in which the second replaces the first.
fn check_separated(root: Field) -> Result<()> {
    let repeats: Vec<_> = root
        .overridden()
        .into_iter()
        .filter(|(lost, _)| ["apiVersion", "kind", "metadata", "spec"].contains(&lost.name))
        .collect();
    let shows_ours = |field: Field| match field.name {
        "apiVersion" => field.text().is_some_and(mentions_manifest),
        "metadata" => field.get("name").text().is_some_and(|name| name.contains(configmap::NAME_PART)),
        _ => false,
    };
    match &repeats[..] {
        [(first, _), _, ..] if root.entries().any(shows_ours) => {
            let again = root.entries().filter(|field| field.name == first.name).nth(1);
            Err(Diagnostic::error(format!(
                "a `---` is missing: `{}` is given twice, so only the last object would count",
                first.name
            ))
            .at(again.map(Field::key_place))
            .help("put a line with `---` between the objects"))
        }
        _ => Ok(()),
    }
}

/// kops splits a file only at lines that are exactly `---`.
fn unseen_separator(source: &Arc<Source>, marker: Span) -> Option<Diagnostic> {
    let rest = &source.text[marker.end()..];
    (!rest.starts_with('\n') && !rest.starts_with("\r\n")).then(|| {
        Diagnostic::warning(
            "kops drops the document after this `---` in silence, as more follows it on the line; we read it",
        )
        .at(source.place(marker))
        .help("leave `---` alone on its line, without even a space")
    })
}
