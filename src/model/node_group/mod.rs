//! The groups as the autoscaler sees them: what the manifests say, with what a cluster or a cloud reports.

use std::collections::{BTreeSet, HashMap};

use super::manifests::{CloudGroup, ClusterManifests, Group, Scaler, Size, UNKNOWN_PART};
use super::nodes::{Architecture, Market, Nodes, Taint};
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::limits;
use crate::text::source::Place;

/// A group from `--group`, `--groups` or the autoscaler's status.
#[derive(Clone)]
pub struct ListedGroup {
    pub id: String,
    pub place: Option<Place>,
    pub size: Size,
    /// How many nodes it is meant to have now.
    pub target: Option<i32>,
    pub nodes: Option<Nodes>,
    /// Set if the autoscaler itself lists it.
    pub state: Option<State>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    Ready,
    /// With the code of the failure, where the status gives one.
    BackedOff(Option<String>),
    Unhealthy,
}

/// One id that the expander can pick.
#[derive(Clone, Copy)]
pub struct NodeGroup<'a> {
    pub id: &'a str,
    pub group: Option<&'a Group>,
    pub place: Option<&'a Place>,
    pub nodes: Option<&'a Nodes>,
    pub zones: &'a [String],
    pub size: Size,
    pub target: Option<i32>,
    pub state: Option<&'a State>,
    pub registration: Registration,
}

/// Does the autoscaler know of a group? Patterns are made for it either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Registration {
    Registered,
    /// A zone of a GCE group that kops does not pass on.
    LeftOutByKops,
    MissingFromStatus,
}

impl ListedGroup {
    pub fn new(id: &str, place: Option<Place>) -> Self {
        Self {
            id: id.to_owned(),
            place,
            size: Size::default(),
            target: None,
            nodes: None,
            state: None,
        }
    }

    /// Has it grown as far as it may? One of a fixed size never grows.
    pub fn is_full(&self) -> bool {
        self.size.max.is_some() && self.size.min < self.size.max && self.target >= self.size.max
    }
}

impl<'a> NodeGroup<'a> {
    pub fn is_registered(&self) -> bool {
        self.registration == Registration::Registered
    }

    /// From 1.36, kops leaves out only a zone whose share of `maxSize` is 0.
    pub fn needs_newer_kops(&self) -> bool {
        self.registration == Registration::LeftOutByKops && self.size.max != Some(0)
    }

    /// Where its priority is set, or else where it is named.
    pub fn priority_place(&self) -> Option<Place> {
        self.group
            .map(Group::priority_place)
            .or(self.place.cloned())
    }

    /// The autoscaler passes over a group that is at its maximum size, as one of a fixed size always is.
    pub fn can_grow(&self) -> bool {
        self.is_registered()
            && self
                .size
                .max
                .is_none_or(|most| most > self.target.or(self.size.min).unwrap_or(0))
    }

    /// Why it cannot grow, in words that follow its name.
    pub fn hindrance(&self) -> Option<String> {
        match (self.size, self.target) {
            _ if self.can_grow() => None,
            _ if !self.is_registered() => Some("is not registered with the autoscaler".to_owned()),
            (
                Size {
                    min,
                    max: Some(max),
                },
                Some(target),
            ) if min < Some(max) => Some(format!("is full now, at {target} of {max} nodes")),
            (Size { min, max }, _) => Some(format!(
                "cannot grow, as its minimum size is {} and its maximum {}",
                min.unwrap_or(0),
                max?
            )),
        }
    }

    pub fn market(&self) -> Option<Market> {
        self.nodes?.market
    }

    pub fn is_spot(&self) -> bool {
        self.market().is_some_and(Market::is_spot)
    }

    pub fn architecture(&self) -> Option<Architecture> {
        self.nodes?.architecture
    }

    pub fn taints(&self) -> &'a BTreeSet<Taint> {
        static NONE: BTreeSet<Taint> = BTreeSet::new();
        self.nodes.map_or(&NONE, |nodes| &nodes.taints)
    }

    /// By its present size where that is known, and else by its minimum.
    pub fn is_empty(&self) -> bool {
        self.target.or(self.size.min).unwrap_or(0) == 0
    }

    pub fn can_be_empty(&self) -> bool {
        self.is_empty() || self.size.min.unwrap_or(0) == 0
    }

    /// A group that the autoscaler does not manage, whose nodes are there or not.
    pub fn unmanaged(group: &'a Group) -> Self {
        let (nodes, size) = (
            &group.nodes,
            Size {
                min: Some(1),
                max: Some(1),
            },
        );
        let (target, state, registration) = (None, None, Registration::Registered);
        Self {
            id: &group.name,
            group: Some(group),
            place: Some(&group.place),
            nodes: Some(nodes),
            zones: &nodes.zones,
            size,
            target,
            state,
            registration,
        }
    }

    /// Adds what is reported of it. Sizes change outside the manifests, so there the report counts.
    fn update(&mut self, listed: &'a ListedGroup) {
        if self.id.contains(UNKNOWN_PART) {
            self.id = &listed.id;
        }
        if self.nodes.is_none() {
            (self.nodes, self.zones) = (
                listed.nodes.as_ref(),
                listed.nodes.as_ref().map_or(&[][..], |nodes| &nodes.zones),
            );
        }
        self.size = Size {
            min: listed.size.min.or(self.size.min),
            max: listed.size.max.or(self.size.max),
        };
        self.target = listed.target.or(self.target);
        self.state = listed.state.as_ref().or(self.state);
    }
}

/// Every id that the autoscaler is meant to manage, sorted.
pub fn candidates<'a>(
    fleet: Option<&'a ClusterManifests>,
    listed: &'a [ListedGroup],
) -> Result<Vec<NodeGroup<'a>>> {
    let bare = |id: &'a str, place: Option<&'a Place>| NodeGroup {
        id,
        group: None,
        place,
        nodes: None,
        zones: &[],
        size: Size::default(),
        target: None,
        state: None,
        registration: Registration::Registered,
    };
    let members = fleet
        .into_iter()
        .flat_map(|fleet| &fleet.groups)
        .flat_map(|group| group.cloud_groups.iter().map(move |member| (group, member)));
    let of_member = |(group, member): (&'a Group, &'a CloudGroup)| NodeGroup {
        group: Some(group),
        nodes: Some(&group.nodes),
        zones: if member.zone.is_some() {
            member.zone.as_slice()
        } else {
            &group.nodes.zones
        },
        size: member.size,
        registration: if member.is_registered {
            Registration::Registered
        } else {
            Registration::LeftOutByKops
        },
        ..bare(&member.id, Some(&group.place))
    };
    let mut all: Vec<NodeGroup> = members.map(of_member).collect();

    // On GCE the manifests may lack the project, so an id counts from its zone on.
    let key = |id: &'a str| id.split_once("/zones/").map_or(id, |(_, rest)| rest);
    let mut positions: HashMap<&str, usize> = all
        .iter()
        .enumerate()
        .map(|(at, candidate)| (key(candidate.id), at))
        .collect();
    for reported in listed {
        let at = *positions.entry(key(&reported.id)).or_insert(all.len());
        if at == all.len() {
            all.push(bare(&reported.id, reported.place.as_ref()));
        }
        all[at].update(reported);
    }
    if listed.iter().any(|reported| reported.state.is_some()) {
        for candidate in &mut all {
            candidate.registration = match (candidate.state, candidate.registration) {
                (Some(_), _) => Registration::Registered,
                (None, Registration::Registered) => Registration::MissingFromStatus,
                (None, other) => other,
            };
        }
    }
    all.retain(|candidate| {
        candidate
            .group
            .is_none_or(|group| group.scaler == Scaler::Autoscaler)
    });
    all.sort_by_key(|candidate| candidate.id);
    all.dedup_by_key(|candidate| candidate.id);

    if let Some(long) = all
        .iter()
        .find(|candidate| candidate.id.len() > limits::ID_BYTES)
    {
        let message = format!(
            "this group's id is longer than the limit of {} bytes",
            limits::ID_BYTES
        );
        return Err(Diagnostic::error(message)
            .at(long.place.cloned())
            .help("check that it is an id; no cloud allows one that long"));
    }
    if all.len() > limits::GROUPS {
        let message = format!(
            "{} groups are more than the limit of {}",
            all.len(),
            limits::GROUPS
        );
        return Err(Diagnostic::error(message).help("give the groups of one cluster only"));
    }
    Ok(all)
}
