//! The documents of one file, each handed to the reader for its kind.

use std::sync::Arc;

use super::{Failure, Input};
use crate::formats::object::Object;
use crate::formats::{bare, configmap, helm, hypershift, kops, object};
use crate::text::bounded::Bounded;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::source::{Source, Span};
use crate::text::yaml::Field;

impl Input {
    pub(super) fn of_documents(source: &Arc<Source>) -> Result<Self, Failure> {
        let mut input = Self::default();
        let mut misread = Bounded::default();
        for (index, document) in object::documents(source).enumerate() {
            let document = document.map_err(Failure::Unreadable)?;
            for object in Object::all_in(document.root()).map_err(Failure::Unreadable)? {
                input.add(object, document.marker().filter(|_| index > 0))?;
                misread.extend(input.misread.drain(..));
            }
        }
        input.misread = misread.into_vec();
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
            self.configmaps.push(configmap::of_object(object));
        } else if let Some(values) = helm::values(object.root) {
            match helm::read(values)? {
                Some(configmap) => self.configmaps.push(configmap),
                None => self.helm_expander = helm::expander(values),
            }
            self.misread.extend(values.misspelt(&[helm::KEY]).map(|(field, meant)| object::misspelt_key(field, meant)));
        } else if bare::has_number_key(object.root) && object.kind.is_empty() && self.is_understood {
            let warning = Diagnostic::warning("skipped this document: a bare payload must have a file to itself");
            self.misread.push(warning.at(object.root.place()).help("move it, or put it into a ConfigMap"));
            return Ok(());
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
