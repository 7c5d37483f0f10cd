//! The options of each command.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueHint};

use super::shared::{AccessArgs, InputArgs, InspectArgs, LiveArgs, MetadataArgs, SettingArgs};
use super::values;
use crate::analysis::simulate::DEFAULT_SEED;
use crate::diff::Compare;
use crate::model::priorities::Pattern;
use crate::report::Format;
use crate::report::check::CheckFormat;
use crate::text::diagnostic::Severity;
use crate::text::go::duration;
use crate::workspace::project::RenderFormat;

#[derive(Args)]
pub struct RenderArgs {
    #[command(flatten)]
    pub input: InputArgs,

    /// Write to FILE, atomically and only if it changes
    #[arg(short, long, value_name = "FILE", value_parser = values::output_file, value_hint = ValueHint::FilePath)]
    pub output: Option<PathBuf>,

    /// Write nothing, and exit 1 with a diff if FILE is stale or absent
    #[arg(long)]
    pub check: bool,

    /// What to write [default: yaml]
    #[arg(long)]
    pub format: Option<RenderFormat>,

    #[command(flatten)]
    pub metadata: MetadataArgs,
}

#[derive(Args)]
pub struct ImportArgs {
    #[command(flatten)]
    pub input: InputArgs,

    /// Edit the files; without it, only the diff is shown
    #[arg(short, long)]
    pub yes: bool,

    /// Take the priorities from the cluster's ConfigMap
    #[arg(long, conflicts_with = "live", help_heading = "Cluster")]
    pub fetch: bool,

    #[command(flatten)]
    pub live: LiveArgs,
}

#[derive(Args)]
pub struct InitArgs {
    /// Files and directories [default: .]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,

    /// Leave these out of directories, written as in .gitignore; repeatable
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,

    /// Write it to .kops-priority.yaml, unless there is one
    #[arg(short, long)]
    pub yes: bool,
}

#[derive(Args)]
pub struct DiffArgs {
    #[command(flatten)]
    pub input: InputArgs,

    /// What must be the same: each pattern's priority, the groups' ranking, or the bytes
    #[arg(long, default_value = "rules")]
    pub compare: Compare,

    /// Compare the weights of Karpenter's NodePools instead
    #[arg(long, conflicts_with_all = ["compare", "label", "annotation", "group", "groups"])]
    pub karpenter: bool,

    /// How to print the result
    #[arg(long, default_value = "text")]
    pub format: Format,

    #[command(flatten)]
    pub metadata: MetadataArgs,

    #[command(flatten)]
    pub live: LiveArgs,
}

#[derive(Args)]
pub struct CheckArgs {
    #[command(flatten)]
    pub inspect: InspectArgs,

    /// The mildest finding that makes the exit code 1
    #[arg(long, value_name = "SEVERITY", default_value = "warning")]
    pub fail_on: Severity,

    /// Mend what has exactly one remedy, and report what is left
    #[arg(long)]
    pub fix: bool,

    /// Also say why each file was read or skipped, and which rules lacked input
    #[arg(short, long)]
    pub verbose: bool,

    /// How to print the findings
    #[arg(long, default_value = "text")]
    pub format: CheckFormat,
}

#[derive(Args)]
pub struct ExplainArgs {
    #[command(flatten)]
    pub inspect: InspectArgs,

    /// How to print the ladder
    #[arg(long, default_value = "text")]
    pub format: Format,
}

#[derive(Args)]
pub struct SimulateArgs {
    #[command(flatten)]
    pub inspect: InspectArgs,

    /// Groups that cannot get machines; repeatable [default: the manifests' Spot groups]
    #[arg(long, value_name = "REGEX", value_parser = Pattern::new)]
    pub unavailable: Vec<Pattern>,

    /// Also exit 1 if a fallback can take longer than this
    #[arg(long, value_name = "DURATION", value_parser = duration::parse, allow_hyphen_values = true)]
    pub within: Option<Duration>,

    /// Seed for the random choices among tied groups
    #[arg(long, default_value_t = DEFAULT_SEED)]
    pub seed: u64,

    /// How to print the result
    #[arg(long, default_value = "text", value_parser = values::text_or_json())]
    pub format: Format,

    /// How long a failure takes to be seen [default: by the cloud and the version, else the provision time]
    #[arg(long, value_name = "DURATION", value_parser = values::positive_duration, allow_hyphen_values = true)]
    pub fails_after: Option<Duration>,
}

#[derive(Args)]
pub struct ReviewArgs {
    #[command(flatten)]
    pub input: InputArgs,

    /// Compare with the same paths at this git revision
    #[arg(long, value_name = "REV", required_unless_present = "base_path")]
    pub base: Option<String>,

    /// Compare with these files or directories instead; repeatable
    #[arg(long, value_name = "PATH", conflicts_with = "base")]
    pub base_path: Vec<PathBuf>,

    /// Workloads to answer for, as a file or a directory; repeatable
    #[arg(long, value_name = "PATH")]
    pub pod: Vec<PathBuf>,

    /// The mildest new finding that makes the exit code 1
    #[arg(long, value_name = "SEVERITY", default_value = "warning")]
    pub fail_on: Severity,

    /// How to print the result
    #[arg(long, default_value = "text")]
    pub format: Format,
}

#[derive(Args)]
#[command(mut_arg("all_clusters", |argument| argument.hide(true)))]
pub struct WhyArgs {
    #[command(flatten)]
    pub input: InputArgs,

    /// The autoscaler's log; - is standard input; repeatable
    #[arg(long, value_name = "FILE")]
    pub log: Vec<PathBuf>,

    /// The workloads that waited, as a file or a directory; repeatable
    #[arg(long, value_name = "PATH")]
    pub pod: Vec<PathBuf>,

    /// Leave out what is older than this, such as 12h
    #[arg(long, value_name = "DURATION", value_parser = values::positive_duration, allow_hyphen_values = true)]
    pub since: Option<Duration>,

    /// How to print the result
    #[arg(long, default_value = "text")]
    pub format: Format,

    /// Read the autoscaler's log, events, settings and ConfigMaps from the cluster
    #[arg(long, help_heading = "Cluster")]
    pub fetch: bool,

    #[command(flatten)]
    pub access: AccessArgs,

    #[command(flatten)]
    pub settings: SettingArgs,
}
