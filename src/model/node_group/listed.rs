//! Node groups that are known from a source other than the manifests.

use crate::model::manifests::Size;
use crate::model::nodes::Nodes;
use crate::text::source::Place;

/// A group from `--group`, `--groups` or the autoscaler's status ConfigMap.
#[derive(Clone)]
pub struct ListedGroup {
    pub id: String,
    pub place: Option<Place>,
    pub size: Size,
    /// How many nodes the group is currently meant to have.
    pub target_size: Option<i32>,
    pub nodes: Option<Nodes>,
    /// The group's state, if the autoscaler's status lists the group.
    pub state: Option<State>,
}

/// Whether the autoscaler is currently willing to scale a group up, according to its status.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    Ready,
    /// A scale-up failed recently. This holds the error code, if the status gives one.
    BackedOff(Option<String>),
    Unhealthy,
}

impl ListedGroup {
    /// Creates a group of which only the id is known.
    pub fn new(id: &str, place: Option<Place>) -> Self {
        Self {
            id: id.to_owned(),
            place,
            size: Size::default(),
            target_size: None,
            nodes: None,
            state: None,
        }
    }

    /// Returns whether the group has grown to its maximum size. A group of a fixed size never
    /// grows, so it does not count as full.
    pub fn is_full(&self) -> bool {
        let Some(max) = self.size.max else {
            return false;
        };
        let is_resizable = self.size.min.is_none_or(|min| min < max);
        is_resizable && self.target_size.is_some_and(|target| target >= max)
    }
}
