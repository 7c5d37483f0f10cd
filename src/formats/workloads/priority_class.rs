//! Reads PriorityClasses, which decide whether the autoscaler adds a node for a pod at all.

use crate::formats::object::Object;
use crate::text::diagnostic::Result;

pub(super) const KIND: &str = "PriorityClass";

#[derive(Clone)]
pub(crate) struct PriorityClass {
    name: String,
    value: i64,
    is_global_default: bool,
}

impl PriorityClass {
    pub(super) fn read(object: Object) -> Result<Self> {
        Ok(Self {
            name: object.name().text().unwrap_or_default().to_owned(),
            value: object.root.get("value").integer()?.unwrap_or(0),
            is_global_default: object.root.get("globalDefault").boolean()? == Some(true),
        })
    }
}

/// Returns the priority of a pod with this `priorityClassName`, if `classes` reveal it. Of several
/// classes that apply, the lowest counts.
pub(crate) fn priority(class_name: Option<&str>, classes: &[PriorityClass]) -> Option<i64> {
    classes
        .iter()
        .filter(|class| match class_name {
            Some(name) => class.name == name,
            None => class.is_global_default,
        })
        .map(|class| class.value)
        .min()
}
