//! Does a pod fit a group? The autoscaler tries it on a running node or, if there is none, on a template.

use std::fmt;

use k8s_openapi::api::core::v1::NodeSelectorRequirement;

use super::autoscaler::{Autoscaler, STATIC_TYPES};
use super::machines::Machine;
use super::node_group::NodeGroup;
use super::nodes::{Market, Nodes, TEMPLATE_TAGS, Taint};
use super::pod::{Label, Pod};
use super::resources::{CPU, MEMORY, MIB, Resources, STORAGE};
use super::version::Version;
use super::{machines, resources};

/// What kops's kube-proxy asks for, in thousandths of a CPU.
const KUBE_PROXY: u64 = 100;

/// One group, with what is the same for every pod that is tried on it.
pub struct Host<'a> {
    pub group: &'a NodeGroup<'a>,
    machines: Vec<Option<Machine>>,
    /// What DaemonSets and kube-proxy take.
    overhead: Resources,
    version: Version,
    /// The type of its template, if the autoscaler may not know it.
    pub unlisted_type: Option<&'a str>,
}

#[derive(Clone, Copy)]
pub enum Fit<'a> {
    Yes,
    Maybe(Reason<'a>),
    No(Reason<'a>),
}

#[derive(Clone, Copy)]
pub enum Reason<'a> {
    Taint(&'a Taint),
    Label(Option<&'a NodeSelectorRequirement>),
    Short {
        resource: &'a str,
        needs: u64,
        machine: &'a str,
        has: u64,
        taken: u64,
    },
    Tight {
        resource: &'a str,
        needs: u64,
        machine: &'a str,
        has: u64,
    },
    Untagged {
        resource: &'a str,
        needs: u64,
    },
    UnknownAmount {
        resource: &'a str,
        needs: u64,
        machine: &'a str,
    },
    UnlistedType(&'a str),
}

/// How a pod fits one group, on each of the two.
#[derive(Clone, Copy)]
pub struct Fits<'a> {
    /// On what the autoscaler sees now.
    pub seen: Fit<'a>,
    /// The same as `node`, for a group that is never empty.
    pub template: Fit<'a>,
    pub node: Fit<'a>,
}

impl<'a> Fit<'a> {
    pub fn reason(self) -> Option<Reason<'a>> {
        if let Self::Maybe(reason) | Self::No(reason) = self {
            Some(reason)
        } else {
            None
        }
    }

    pub fn is_yes(self) -> bool {
        matches!(self, Self::Yes)
    }

    pub fn is_no(self) -> bool {
        matches!(self, Self::No(_))
    }

    /// Where both must hold.
    fn and(self, other: Self) -> Self {
        if self.is_no() || other.is_yes() || (!self.is_yes() && !other.is_no()) {
            self
        } else {
            other
        }
    }

    /// Where a node may be like either.
    fn or_else(self, other: Self) -> Self {
        match (self, other) {
            (Self::Yes, Self::Yes) | (Self::No(_), Self::No(_)) => self,
            _ => self.reason().or(other.reason()).map_or(self, Self::Maybe),
        }
    }
}

impl Fits<'_> {
    /// Why the answer may be another, if it may.
    pub fn doubt(&self) -> Option<String> {
        match (self.template, self.node) {
            (Fit::Yes, Fit::Yes) | (Fit::No(_), Fit::No(_)) => None,
            (Fit::No(reason), _) => Some(format!("while the group is empty, the pod {reason}")),
            (Fit::Yes, Fit::No(reason)) => Some(format!("on a running node, the pod {reason}")),
            (Fit::Yes, Fit::Maybe(reason)) => {
                Some(format!("it depends on the node: the pod {reason}"))
            }
            (Fit::Maybe(reason), _) => Some(format!("the pod {reason}")),
        }
    }
}

impl<'a> Host<'a> {
    pub fn new(group: &'a NodeGroup<'a>, autoscaler: &Autoscaler, pods: &'a [Pod]) -> Self {
        let (machines, version) = (
            group.nodes.map_or(vec![None], Nodes::machines),
            autoscaler.version(),
        );
        let overhead = Resources([(CPU.to_owned(), KUBE_PROXY)].into());
        let mut host = Self {
            group,
            machines,
            overhead,
            version,
            unlisted_type: unlisted_type(group, autoscaler),
        };
        for daemon in pods.iter().filter(|pod| pod.is_daemon) {
            if !host.placement(daemon, false).is_no() {
                host.overhead.add(&daemon.requests);
            }
        }
        host
    }

    pub fn fits(&self, pod: &'a Pod) -> Fits<'a> {
        let on = |is_template: bool| {
            let amounts = pod.requests.0.iter().filter(|(_, needs)| **needs > 0);
            amounts.fold(
                self.placement(pod, is_template),
                |fit, (resource, &needs)| {
                    if fit.is_no() {
                        fit
                    } else {
                        fit.and(self.room(resource, needs, is_template))
                    }
                },
            )
        };
        let node = on(false);
        let unlisted = self
            .unlisted_type
            .map_or(Fit::Yes, |name| Fit::Maybe(Reason::UnlistedType(name)));
        let template = if self.group.can_be_empty() {
            on(true).and(unlisted)
        } else {
            node
        };
        Fits {
            seen: if self.group.is_empty() {
                template
            } else {
                node
            },
            template,
            node,
        }
    }

    /// What the input does not tell of a group is taken to suit the pod.
    fn placement(&self, pod: &'a Pod, is_template: bool) -> Fit<'a> {
        let Some(nodes) = self.group.nodes else {
            return Fit::Yes;
        };
        let absent = if is_template {
            &nodes.template.missing_taints
        } else {
            &nodes.template.extra_taints
        };
        if let Some(taint) = nodes
            .taints
            .iter()
            .find(|taint| !absent.contains(taint) && !pod.tolerates(taint))
        {
            return Fit::No(Reason::Taint(taint));
        }
        if !pod.selects() {
            return Fit::Yes;
        }
        let is_first_only = is_template && nodes.template.is_of_aws;
        let each = |all: &'a [String]| {
            all.iter()
                .map(String::as_str)
                .map(Label::Is)
                .chain(all.is_empty().then_some(Label::Unknown))
        };
        let zones = if is_first_only {
            nodes.template.zone.as_slice()
        } else {
            self.group.zones
        };
        let types = if nodes.least.is_some() {
            &[]
        } else {
            &nodes.machine_types[..if is_first_only {
                nodes.machine_types.len().min(1)
            } else {
                nodes.machine_types.len()
            }]
        };
        let on = |zone: Label<'a>, machine: Label<'a>| {
            let label = |key: &str| self.label(nodes, key, zone, machine, is_template);
            match pod.unmet(&label, false) {
                None => Fit::Yes,
                Some(unknown) => pod
                    .unmet(&label, true)
                    .map_or(Fit::Maybe(Reason::Label(unknown)), |unmet| {
                        Fit::No(Reason::Label(unmet))
                    }),
            }
        };
        each(zones)
            .flat_map(|zone| each(types).map(move |machine| on(zone, machine)))
            .reduce(Fit::or_else)
            .unwrap_or(Fit::Yes)
    }

    fn label(
        &self,
        nodes: &'a Nodes,
        key: &str,
        zone: Label<'a>,
        machine: Label<'a>,
        is_template: bool,
    ) -> Label<'a> {
        if let Some(value) = nodes.labels.get(key)
            && (!is_template
                || nodes
                    .template
                    .missing_labels
                    .iter()
                    .all(|missing| missing != key))
        {
            return Label::Is(value);
        }
        let is_from_tags = is_template && nodes.template.is_of_aws;
        let lacks_ebs = matches!(
            self.version,
            Version::Exactly(26, Some(..5))
                | Version::Exactly(27, Some(..4))
                | Version::Exactly(28, Some(0))
        ) || self.version.minor().is_some_and(|minor| minor < 26);
        match key {
            _ if is_from_tags && key.contains("beta.kubernetes.io/") => Label::Absent,
            "kubernetes.io/arch" if is_template && nodes.template.is_amd64 => Label::Is("amd64"),
            "kubernetes.io/arch" | "beta.kubernetes.io/arch" => {
                nodes.architecture.map_or(Label::Unknown, |architecture| {
                    Label::Is(architecture.name())
                })
            }
            "kubernetes.io/os" | "beta.kubernetes.io/os" => Label::Is("linux"),
            "topology.ebs.csi.aws.com/zone" if is_from_tags && lacks_ebs => Label::Absent,
            "topology.kubernetes.io/zone"
            | "failure-domain.beta.kubernetes.io/zone"
            | "topology.ebs.csi.aws.com/zone"
            | "topology.gke.io/zone" => zone,
            "topology.kubernetes.io/region" | "failure-domain.beta.kubernetes.io/region" => {
                match zone {
                    Label::Is(zone) => Label::Is(
                        zone.trim_end_matches(char::is_alphabetic)
                            .trim_end_matches('-'),
                    ),
                    other => other,
                }
            }
            "node.kubernetes.io/instance-type" | "beta.kubernetes.io/instance-type" => machine,
            "node-role.kubernetes.io/node" => Label::Is(""),
            "node-role.kubernetes.io/spot-worker"
                if nodes.template.is_of_aws
                    && !is_template
                    && nodes.market.is_some_and(Market::is_spot) =>
            {
                Label::Is("true")
            }
            "kubernetes.io/hostname" => Label::Is("a name that is yet to be given"),
            "topology.k8s.aws/zone-id" if !is_template => Label::Unknown,
            _ => Label::Absent,
        }
    }

    fn room(&self, resource: &'a str, needs: u64, is_template: bool) -> Fit<'a> {
        let nodes = self.group.nodes;
        let name = |index: usize| match nodes {
            Some(Nodes { least: Some(_), .. }) => "the least that `instanceRequirements` asks for",
            _ => nodes
                .and_then(|nodes| nodes.machine_types.get(index))
                .map_or("this group", String::as_str),
        };
        let is_from_tags = is_template && nodes.is_some_and(|nodes| nodes.template.is_of_aws);
        let tagged = nodes.and_then(|nodes| nodes.template.resources.0.get(resource).copied());
        let on = |(index, size): (usize, &Option<Machine>)| {
            let (machine, of_type) = (name(index), size.and_then(|size| size.amount(resource)));
            let of_disk = if resource == STORAGE && !is_from_tags {
                nodes.and_then(|nodes| nodes.disk)
            } else {
                None
            };
            let Some(has) = (if is_template {
                tagged.or(of_type).or(of_disk)
            } else {
                of_type.or(of_disk).or(tagged)
            }) else {
                let is_untagged = is_from_tags && Machine::default().amount(resource).is_none();
                return if is_untagged {
                    Fit::No(Reason::Untagged { resource, needs })
                } else {
                    Fit::Maybe(Reason::UnknownAmount {
                        resource,
                        needs,
                        machine,
                    })
                };
            };
            let reserved = nodes
                .filter(|_| !is_template)
                .map_or(0, |nodes| nodes.reserved.get(resource));
            let taken = self.overhead.get(resource).saturating_add(reserved);
            // What a running node has less than its nominal size: surely, and at most.
            let (least_lost, most_lost) = match resource {
                CPU if !is_template => (0, has / 50),
                MEMORY if !is_template => (100 * MIB, (has / 14).max(300 * MIB)),
                STORAGE if !is_template => (0, has / 7),
                _ => (0, 0),
            };
            let (left, short) = (
                has.saturating_sub(taken),
                Reason::Short {
                    resource,
                    needs,
                    machine,
                    has,
                    taken,
                },
            );
            if needs <= left.saturating_sub(most_lost) {
                Fit::Yes
            } else if !is_template && nodes.is_some_and(|nodes| nodes.least.is_some()) {
                Fit::Maybe(short)
            } else if needs > left {
                Fit::No(short)
            } else {
                let tight = Reason::Tight {
                    resource,
                    needs,
                    machine,
                    has,
                };
                if needs > left.saturating_sub(least_lost) {
                    Fit::No(tight)
                } else {
                    Fit::Maybe(tight)
                }
            }
        };
        let machines =
            self.machines
                .iter()
                .enumerate()
                .take(if is_template { 1 } else { usize::MAX });
        machines.map(on).reduce(Fit::or_else).unwrap_or(Fit::Yes)
    }
}

/// The type of an empty group, if the autoscaler goes by its built-in list and that may lack it.
pub fn unlisted_type<'a>(group: &NodeGroup<'a>, autoscaler: &Autoscaler) -> Option<&'a str> {
    autoscaler
        .values_of(STATIC_TYPES)
        .last()
        .filter(|value| *value == "true" && group.can_be_empty())?;
    let nodes = group
        .nodes
        .filter(|nodes| nodes.template.is_of_aws && nodes.least.is_none())?;
    nodes
        .machine_types
        .first()
        .map(String::as_str)
        .filter(|name| machines::may_be_unlisted(name, autoscaler.version()))
}

/// In words that follow "the pod".
impl fmt::Display for Reason<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let need = |resource: &str, needs: u64| {
            format!("needs {} of {resource}", resources::format(resource, needs))
        };
        match *self {
            Self::Taint(taint) => write!(f, "does not tolerate {taint}"),
            Self::Label(None) => write!(f, "has a node affinity that no new node can meet"),
            Self::Label(Some(NodeSelectorRequirement {
                key,
                operator,
                values,
            })) => match (operator.as_str(), values.as_deref().unwrap_or_default()) {
                ("In", [only]) => write!(f, "needs the label {key}={only}"),
                (_, []) => write!(f, "needs a node where {key} {operator}"),
                (_, values) => write!(
                    f,
                    "needs a node where {key} {operator} {}",
                    values.join(",")
                ),
            },
            Self::Short {
                resource,
                needs,
                machine,
                has,
                taken,
            } => {
                write!(
                    f,
                    "{}; {machine} has {}",
                    need(resource, needs),
                    resources::format(resource, has)
                )?;
                if needs <= has {
                    write!(
                        f,
                        ", of which {} is taken",
                        resources::format(resource, taken)
                    )
                } else {
                    Ok(())
                }
            }
            Self::Tight {
                resource,
                needs,
                machine,
                has,
            } => {
                write!(
                    f,
                    "{}; a running {machine} has a few per cent less than {}",
                    need(resource, needs),
                    resources::format(resource, has)
                )
            }
            Self::Untagged { resource, needs } => {
                write!(
                    f,
                    "{}; an empty group has none without the tag {TEMPLATE_TAGS}resources/{resource}",
                    need(resource, needs)
                )
            }
            Self::UnknownAmount {
                resource,
                needs,
                machine,
            } => {
                write!(
                    f,
                    "{}; we do not know what {machine} has",
                    need(resource, needs)
                )
            }
            Self::UnlistedType(name) => {
                write!(
                    f,
                    "may get no node, as the autoscaler's built-in list of types may lack {name}"
                )
            }
        }
    }
}
