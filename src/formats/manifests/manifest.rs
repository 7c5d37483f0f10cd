//! The parts that every kind of manifest has: a name, a location and a `spec`.

use crate::text::diagnostic::Result;
use crate::text::source::Place;
use crate::text::yaml::Field;

/// A manifest that has been read. `T` holds whatever is specific to its kind.
pub(crate) struct Manifest<T> {
    pub name: String,
    /// Where the name is written. Other modules identify the manifest by this place.
    pub place: Place,
    /// The byte offset at which the manifest starts in its file.
    pub start: usize,
    /// A hash of the contents, which shows whether two manifests of the same name are copies.
    pub(super) fingerprint: u64,
    pub body: T,
}

impl<T> Manifest<T> {
    /// Reads the manifest at `root`, and passes its `spec` to `read_body`.
    pub(super) fn read(root: Field, read_body: impl FnOnce(Field) -> Result<T>) -> Result<Self> {
        let name_field = root.get_map("metadata")?.get("name");
        let name = name_field.required_name()?.to_owned();
        let spec = root.get_map("spec")?;
        let body = read_body(spec)?;
        Ok(Self {
            name,
            place: name_field.place(),
            start: root.place().span.start(),
            fingerprint: spec.node().map_or(0, |node| node.fingerprint()),
            body,
        })
    }
}
