//! Extracts node group ids from the text around a *phrase*, which is the fixed text that identifies
//! a log message, such as `Best option to resize: `.

use crate::model::observation::GroupId;
use crate::text::limits;

/// The text on either side of a phrase.
pub(crate) struct LineParts<'a> {
    /// The text before the phrase, including the klog header, if the line has one.
    pub before: &'a str,
    pub(super) after: &'a str,
}

impl LineParts<'_> {
    /// Returns the group id between the phrase and the next `terminator`.
    pub(super) fn id_until(&self, terminator: &str) -> Option<GroupId> {
        let (id, _) = self.after.split_once(terminator)?;
        parse_id(id)
    }

    /// Returns the group id between the last `label` and the phrase. The label is the text that
    /// introduces the id, such as `Node group `.
    pub(super) fn id_after_label(&self, label: &str) -> Option<GroupId> {
        let (_, id) = self.before.rsplit_once(label)?;
        parse_id(id)
    }

    /// Returns the group id that follows the phrase and ends the message. The id stops at a quote
    /// or a backslash, in case the line is unparsed JSON. It also stops at a word that starts with
    /// punctuation, in case someone has appended a comment such as `<-- wrong group`.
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
