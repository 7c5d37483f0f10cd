//! Looks up the keys of a kustomization.
//!
//! kustomize decodes its own files with Go's JSON package, which ignores the letter case of keys.
//! That does not extend to Kubernetes objects or to the content of a patch.

use crate::text::yaml::Field;

pub(super) trait AnyCase<'a> {
    /// Looks up a key in a map, in any letter case.
    fn get_any_case(self, name: &'a str) -> Self;
}

impl<'a> AnyCase<'a> for Field<'a> {
    fn get_any_case(self, name: &'a str) -> Self {
        self.entries()
            .filter(|entry| entry.name.eq_ignore_ascii_case(name))
            .last()
            .unwrap_or_else(|| self.get(name))
    }
}
