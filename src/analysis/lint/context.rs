//! The input of a rule: one copy of the priorities, matched against its cluster's node groups.

use std::cell::OnceCell;

use crate::analysis::evaluation::Evaluation;
use crate::analysis::pods::{PodClass, PodClasses};
use crate::analysis::priority_config::{Origin, PriorityConfig};
use crate::analysis::simulate::{Forecast, Outage};
use crate::model::cluster::Cluster;
use crate::model::manifests::ClusterManifests;
use crate::model::ranking::Ranking;
use crate::text::source::Place;

/// The part that the checked copy of the priorities plays in its cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CheckMode {
    /// The cluster gets this copy.
    InEffect,
    /// `render` is about to write this copy, so it is treated as the copy in effect.
    Rendering,
    /// This is an additional copy, on which the rules about the cluster as a whole do not run.
    OtherCopy,
}

/// Everything that a rule may look at.
pub(super) struct RuleContext<'a> {
    pub cluster: &'a Cluster,
    pub config: &'a PriorityConfig<'a>,
    pub mode: CheckMode,
    /// The ranking that the author meant, even if the autoscaler would not load the payload.
    pub ranking: &'a Ranking<'a>,
    /// Whether auto-discovery, or a manifest that could not be checked, may add more node groups.
    pub may_lack_groups: bool,
    /// Whether this copy is a ConfigMap in the input that other clusters get too.
    pub is_shared: bool,
    // These are expensive and several rules need them, so they are computed once, on first use.
    pod_classes: OnceCell<PodClasses<'a>>,
    forecasts: OnceCell<Vec<Forecast<'a>>>,
}

impl<'a> RuleContext<'a> {
    pub(crate) fn new(evaluation: &'a Evaluation<'a>, mode: CheckMode) -> Self {
        Self {
            cluster: evaluation.cluster,
            config: &evaluation.config,
            mode,
            ranking: evaluation.ranking_as_written(),
            may_lack_groups: evaluation
                .cluster
                .may_lack_discovered_groups(evaluation.config.autoscaler),
            is_shared: false,
            pod_classes: OnceCell::new(),
            forecasts: OnceCell::new(),
        }
    }

    /// Returns the context for the same copy, matched against other node groups.
    pub(crate) fn with_ranking<'b>(&self, ranking: &'b Ranking<'b>) -> RuleContext<'b>
    where
        'a: 'b,
    {
        RuleContext {
            ranking,
            pod_classes: OnceCell::new(),
            forecasts: OnceCell::new(),
            cluster: self.cluster,
            config: self.config,
            mode: self.mode,
            may_lack_groups: self.may_lack_groups,
            is_shared: self.is_shared,
        }
    }

    /// Returns whether this copy is known to decide which group grows: the cluster gets it, the
    /// autoscaler uses it, and nothing that we could not read may change the outcome.
    pub(crate) fn priorities_decide(&self) -> bool {
        if self.mode == CheckMode::OtherCopy {
            return false;
        }
        let autoscaler = self.config.autoscaler;
        let is_wanted = autoscaler.uses_priorities() || self.cluster.has_priorities();
        is_wanted && self.is_fully_known() && self.config.is_in_use()
    }

    fn is_fully_known(&self) -> bool {
        self.config.payload.has_all_patterns()
            && !self.may_lack_groups
            && !self.cluster.has_unresolved_details()
            && !self.config.autoscaler.has_unknown_flags
            && !self.priorities_may_be_in_unchecked_file()
    }

    /// Returns whether we may have fallen back on the manifests only because the real ConfigMap
    /// is in a file that could not be checked.
    fn priorities_may_be_in_unchecked_file(&self) -> bool {
        !self.cluster.has_priorities()
            && !self.cluster.kops_writes_configmap()
            && !self.cluster.unchecked_files.is_empty()
    }

    /// Returns whether any node group is known to be Spot or On-Demand.
    pub(crate) fn knows_markets(&self) -> bool {
        let groups = &self.ranking.groups;
        groups.iter().any(|group| group.market().is_some())
    }

    /// Returns the manifests if this copy's patterns were generated from their groups, and `None`
    /// if someone wrote the patterns.
    pub(crate) fn generated_from(&self) -> Option<&'a ClusterManifests> {
        if !matches!(self.config.origin, Origin::Kops | Origin::Rendered) {
            return None;
        }
        let manifests = self.cluster.manifests.as_ref()?;
        if manifests.custom_config().is_some() {
            return None;
        }
        Some(manifests)
    }

    /// Returns the index that tells which node groups suit each class of pods.
    pub(crate) fn pod_classes(&self) -> &PodClasses<'a> {
        self.pod_classes.get_or_init(|| {
            PodClasses::new(self.ranking, self.config.autoscaler, &self.cluster.pods)
        })
    }

    /// Returns what happens to each class of pods if no Spot capacity is left. The classes that
    /// the node groups imply come first, followed by the workloads of `--pod`.
    pub(crate) fn forecasts(&self) -> &[Forecast<'a>] {
        self.forecasts.get_or_init(|| self.simulate_spot_outage())
    }

    fn simulate_spot_outage(&self) -> Vec<Forecast<'a>> {
        let pod_classes = self.pod_classes();
        let mut classes = pod_classes.standard();
        classes.extend(pod_classes.workloads());
        let outage = Outage::spot(self.config.autoscaler);
        outage.forecasts(pod_classes.fit_all(&classes), self.ranking, self.config)
    }

    /// Returns where the workload is defined, if `class` stands for a workload of `--pod`.
    pub(crate) fn workload_place(&self, class: &PodClass) -> Option<Place> {
        match class.base_class() {
            PodClass::Workload(index, _) => Some(self.cluster.pods[*index].place.clone()),
            _ => None,
        }
    }
}
