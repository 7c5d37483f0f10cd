//! The groups of options that several commands have, and their conversion to the options of `workspace` and `live`.
//!
//! The structs have no doc comments, because clap would show one in place of the command's own description.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::values;
use crate::live::{AccessOptions, LiveOptions};
use crate::model::autoscaler::{Autoscaler, ExpanderChain, Setting, Timer};
use crate::model::cluster::PatternStyle;
use crate::model::configmap::ExtraMetadata;
use crate::model::kops_version::KopsVersion;
use crate::model::namespace::Namespace;
use crate::model::version::Version;
use crate::workspace::project::Entry;
use crate::workspace::{InputOptions, names};

#[derive(Args)]
#[command(next_help_heading = "The autoscaler's settings, in place of those in the input")]
pub struct SettingArgs {
    /// Its expanders, such as priority,least-waste
    #[arg(long, value_name = "CHAIN")]
    pub expander: Option<String>,

    /// Whether it spreads a scale-up over similar groups
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub balance_similar_node_groups: Option<bool>,

    /// The ConfigMap to which it writes its status [default: cluster-autoscaler-status]
    #[arg(long, value_name = "NAME")]
    pub status_config_map_name: Option<String>,

    /// How long a scale-up may take [default: 15m]
    #[arg(long, value_name = "DURATION", value_parser = values::positive_duration, allow_hyphen_values = true)]
    pub max_node_provision_time: Option<Duration>,

    /// How often the autoscaler looks [default: 10s]
    #[arg(long, value_name = "DURATION", value_parser = values::positive_duration, allow_hyphen_values = true)]
    pub scan_interval: Option<Duration>,

    /// The backoff after a first failure [default: 5m]
    #[arg(long, value_name = "DURATION", value_parser = values::positive_duration, allow_hyphen_values = true)]
    pub initial_node_group_backoff_duration: Option<Duration>,

    /// The most that it doubles to [default: 30m]
    #[arg(long, value_name = "DURATION", value_parser = values::positive_duration, allow_hyphen_values = true)]
    pub max_node_group_backoff_duration: Option<Duration>,

    /// How long a failure is remembered [default: 3h]
    #[arg(long, value_name = "DURATION", value_parser = values::positive_duration, allow_hyphen_values = true)]
    pub node_group_backoff_reset_timeout: Option<Duration>,
}

#[derive(Args)]
pub struct InputArgs {
    /// Files, directories, or - for standard input
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,

    /// Pick one of several clusters or project file entries, or name the cluster when the input has groups only
    #[arg(long = "cluster", value_name = "NAME", help_heading = "Input")]
    pub cluster_name: Option<String>,

    /// Take every cluster in the input; {cluster} in a file or a context stands for each one's name
    #[arg(
        short = 'A',
        long,
        conflicts_with = "cluster_name",
        help_heading = "Input"
    )]
    pub all_clusters: bool,

    /// Leave these out of directories, written as in .gitignore; repeatable
    #[arg(long, value_name = "GLOB", help_heading = "Input")]
    pub exclude: Vec<String>,

    /// The project file [default: the nearest .kops-priority.yaml in or above the working directory]
    #[arg(
        long,
        value_name = "FILE",
        conflicts_with = "no_config",
        help_heading = "Input"
    )]
    pub config: Option<PathBuf>,

    /// Ignore the project file
    #[arg(long, help_heading = "Input")]
    pub no_config: bool,

    /// How generated patterns are spelled [default: auto]
    #[arg(long, help_heading = "Input")]
    pub style: Option<PatternStyle>,

    /// The namespace of the autoscaler, and so of the ConfigMap [default: from the input, else kube-system]
    #[arg(short, long, value_name = "NS", value_parser = names::parse_namespace, help_heading = "Input")]
    pub namespace: Option<String>,

    /// The autoscaler's version [default: from the input, else every version]
    #[arg(long, value_name = "X.Y", help_heading = "Input")]
    pub autoscaler_version: Option<Version>,

    /// The version of kops that updates the cluster [default: from the input, else every version]
    #[arg(long, value_name = "X.Y", help_heading = "Input")]
    pub kops_version: Option<KopsVersion>,

    /// Silence one rule's findings; repeatable
    #[arg(long, value_name = "RULE", value_parser = values::rule_names(), value_delimiter = ',', hide_possible_values = true, help_heading = "Input")]
    pub allow: Vec<String>,
}

#[derive(Args)]
pub struct MetadataArgs {
    /// A label for the ConfigMap; repeatable
    #[arg(long, value_name = "K=V", value_parser = values::key_and_value)]
    pub label: Vec<(String, String)>,

    /// An annotation for the ConfigMap; repeatable
    #[arg(long, value_name = "K=V", value_parser = values::key_and_value)]
    pub annotation: Vec<(String, String)>,
}

#[derive(Args)]
pub struct LiveArgs {
    /// A saved copy of the live ConfigMap; - is standard input
    #[arg(long, value_name = "FILE", help_heading = "Cluster")]
    pub live: Option<PathBuf>,

    /// A node group id that no manifest gives; repeatable
    #[arg(long, value_name = "ID", value_parser = clap::builder::NonEmptyStringValueParser::new(), help_heading = "Cluster")]
    pub group: Vec<String>,

    /// Node group ids: one per line, AWS's describe-auto-scaling-groups JSON, or the status ConfigMap
    #[arg(long, value_name = "FILE", help_heading = "Cluster")]
    pub groups: Vec<PathBuf>,

    #[command(flatten)]
    pub access: AccessArgs,
}

#[derive(Args)]
pub struct AccessArgs {
    /// The kubeconfig [default: $KUBECONFIG, else ~/.kube/config]
    #[arg(long, value_name = "FILE", help_heading = "Cluster")]
    pub kubeconfig: Option<PathBuf>,

    /// The context [default: the one that leads to the cluster, by its name, cluster entry or server]
    #[arg(long, value_name = "NAME", help_heading = "Cluster")]
    pub context: Option<String>,

    /// Use the service account of the pod that this runs in
    #[arg(long, conflicts_with_all = ["kubeconfig", "context", "all_clusters"], help_heading = "Cluster")]
    pub in_cluster: bool,

    /// How long to wait for the API server; 0 is for ever
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = values::timeout, allow_hyphen_values = true, help_heading = "Cluster")]
    pub request_timeout: Duration,
}

// What `check`, `explain` and `simulate` look at.
#[derive(Args)]
pub struct InspectArgs {
    /// Workloads to answer for, as a file or a directory; repeatable
    #[arg(long, value_name = "PATH")]
    pub pod: Vec<PathBuf>,

    #[command(flatten)]
    pub input: InputArgs,

    /// Read the ConfigMap, and the autoscaler's settings and status, from the cluster
    #[arg(long, conflicts_with = "live", help_heading = "Cluster")]
    pub fetch: bool,

    #[command(flatten)]
    pub live: LiveArgs,

    #[command(flatten)]
    pub settings: SettingArgs,
}

impl InputArgs {
    /// `autoscaler` has the settings that the command's other options give.
    pub fn options(&self, mut autoscaler: Autoscaler) -> InputOptions {
        autoscaler.namespace = self
            .namespace
            .clone()
            .map(Namespace::Literal)
            .map(Setting::from_flag);
        autoscaler.version = self.autoscaler_version.map(Setting::from_flag);
        InputOptions {
            kops_version: self.kops_version,
            paths: self.paths.clone(),
            cluster_name: self.cluster_name.clone(),
            all_clusters: self.all_clusters,
            exclude: self.exclude.clone(),
            config: self.config.clone(),
            no_config: self.no_config,
            style: self.style,
            autoscaler,
            allow: self.allow.clone(),
        }
    }
}

impl SettingArgs {
    pub fn autoscaler(&self) -> Autoscaler {
        let mut autoscaler = Autoscaler {
            expander_chain: self
                .expander
                .as_deref()
                .map(ExpanderChain::parse)
                .map(Setting::from_flag),
            balances: self.balance_similar_node_groups.map(Setting::from_flag),
            status_name: self.status_config_map_name.clone().map(Setting::from_flag),
            ..Autoscaler::default()
        };
        for (timer, duration) in [
            (Timer::ProvisionTime, self.max_node_provision_time),
            (Timer::ScanInterval, self.scan_interval),
            (
                Timer::InitialBackoff,
                self.initial_node_group_backoff_duration,
            ),
            (Timer::MaxBackoff, self.max_node_group_backoff_duration),
            (Timer::BackoffReset, self.node_group_backoff_reset_timeout),
        ] {
            if let Some(duration) = duration {
                autoscaler
                    .timers
                    .insert(timer, Setting::from_flag(duration));
            }
        }
        autoscaler
    }
}

impl MetadataArgs {
    /// The labels and annotations of an entry in the project file, with those of the command line winning.
    pub fn on_top_of(&self, entry: &Entry) -> ExtraMetadata {
        let mut metadata = ExtraMetadata {
            labels: entry.labels.clone(),
            annotations: entry.annotations.clone(),
        };
        metadata.labels.extend(self.label.iter().cloned());
        metadata.annotations.extend(self.annotation.iter().cloned());
        metadata
    }
}

impl LiveArgs {
    pub fn options(&self, fetch: bool) -> LiveOptions {
        LiveOptions {
            saved_copy: self.live.clone(),
            group_ids: self.group.clone(),
            group_files: self.groups.clone(),
            ..self.access.live_options(fetch)
        }
    }
}

impl AccessArgs {
    /// For a command that has no options for saved state.
    pub fn live_options(&self, fetch: bool) -> LiveOptions {
        let access = AccessOptions {
            kubeconfig: self.kubeconfig.clone(),
            context: self.context.clone(),
            in_cluster: self.in_cluster,
            request_timeout: self.request_timeout,
        };
        LiveOptions {
            saved_copy: None,
            group_ids: Vec::new(),
            group_files: Vec::new(),
            fetch,
            access,
        }
    }
}
