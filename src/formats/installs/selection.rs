//! Reads the flags that tell the autoscaler which groups to scale.
//!
//! A value that cannot be read only makes the selection incomplete, since the priorities can be
//! checked without it.

use std::collections::BTreeMap;

use super::flags::{AUTO_DISCOVERY, Flag, NODES};
use super::word::Resolution;
use crate::model::autoscaler::{GroupSelection, Layer, NamedGroup, Setting};

/// Returns the groups that the flags select, or `None` if there is no such flag.
pub(super) fn from_flags(flags: &[Flag], layer: Layer) -> Option<Setting<GroupSelection>> {
    let first = flags.iter().find(|flag| flag.selects_groups())?;
    let mut selection = GroupSelection::default();
    for flag in flags {
        let was_read = match flag.name.as_str() {
            NODES => add_named_group(flag, &mut selection),
            AUTO_DISCOVERY => add_required_tags(flag, &mut selection),
            _ => continue,
        };
        if was_read.is_none() {
            selection.is_incomplete = true;
        }
    }
    Some(layer.setting_at(first.place.clone(), selection))
}

fn add_named_group(flag: &Flag, selection: &mut GroupSelection) -> Option<()> {
    let (min_size, rest) = literal_value(flag)?.split_once(':')?;
    let (max_size, name) = rest.split_once(':')?;
    // On GCE the name is a URL. On Hetzner it follows a machine type and a region.
    let id = if name.contains("://") {
        name
    } else {
        name.rsplit(':').next()?
    };
    selection.named.push(NamedGroup {
        id: id.to_owned(),
        min_size: min_size.parse().ok(),
        max_size: max_size.parse().ok(),
        place: flag.place.clone(),
    });
    Some(())
}

fn add_required_tags(flag: &Flag, selection: &mut GroupSelection) -> Option<()> {
    let mut tags = BTreeMap::new();
    for tag in literal_value(flag)?.strip_prefix("asg:tag=")?.split(',') {
        let (key, value) = tag.split_once('=').unwrap_or((tag, ""));
        if key.is_empty() {
            return None;
        }
        tags.insert(key.to_owned(), value.to_owned());
    }
    selection.required_tags.push(tags);
    Some(())
}

/// Returns the value if it is written out in full. One from `env` may be a secret, and the
/// autoscaler's own examples have `<YOUR CLUSTER NAME>` for a script to replace.
fn literal_value(flag: &Flag) -> Option<&str> {
    let value = flag.value.as_deref()?;
    let is_literal =
        flag.resolution == Resolution::Known && !flag.is_from_env && !value.contains(['<', '$']);
    is_literal.then_some(value)
}
