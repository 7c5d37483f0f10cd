//! A line that is split at the phrase that identifies its message, and the group ids in its parts.

use crate::model::observation::GroupId;
use crate::text::limits;

/// The text on either side of a phrase.
pub(crate) struct LineParts<'a> {
    /// This includes the klog header, if the line has one.
    pub before: &'a str,
    pub(super) after: &'a str,
}

impl LineParts<'_> {
    /// Returns the group id between the phrase and the next `terminator`.
    pub(super) fn id_until(&self, terminator: &str) -> Option<GroupId> {
        let (id, _) = self.after.split_once(terminator)?;
        parse_id(id)
    }

    /// Returns the group id between the last `label` and the phrase.
    pub(super) fn id_labeled(&self, label: &str) -> Option<GroupId> {
        let (_, id) = self.before.rsplit_once(label)?;
        parse_id(id)
    }

    /// Returns the group id that follows the phrase and ends the message. It excludes the rest of
    /// a JSON string, and any comment that someone has appended, such as `<-- wrong group`.
    pub(super) fn trailing_id(&self) -> Option<GroupId> {
        let text = self.after.split(['"', '\\']).next()?;
        let words: Vec<&str> = text
            .split(' ')
            .take_while(|word| word.starts_with(char::is_alphanumeric))
            .collect();
        parse_id(&words.join(" "))
    }
}

/// Accepts any text as a group id, unless it is blank or too long.
pub(super) fn parse_id(text: &str) -> Option<GroupId> {
    let id = text.trim();
    if id.is_empty() || id.len() > limits::ID_BYTES {
        return None;
    }
    Some(id.into())
}
