//! The command line, which is the interface that we promise. The doc comments are `--help`.

use std::cell::OnceCell;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum, ValueHint};

use crate::analysis::lint::RULES;
use crate::analysis::simulate::DEFAULT_SEED;
use crate::model::priorities::Pattern;
use crate::model::version::Version;
use crate::text::diagnostic::Result;
use crate::text::go::duration;
use crate::workspace::project::Project;

const EXIT_CODES: &str = "Exit codes: 0 all is well, 1 the answer is no, 2 could not tell.";

/// Render, diff, check and explain the ConfigMap of cluster-autoscaler's priority expander
#[derive(Parser)]
#[command(version, max_term_width = 100, after_help = format!("Examples:
  kops-priority render cluster.yaml groups/ | kubectl --context prod.example.com apply -f -
  kops-priority diff cluster.yaml groups/
  kops-priority check cluster.yaml groups/
  kops-priority explain cluster.yaml groups/
  kops-priority simulate cluster.yaml groups/ --unavailable spot

{EXIT_CODES}"))]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,

    /// When to use colour; auto honours NO_COLOR
    #[arg(
        long,
        global = true,
        value_name = "WHEN",
        default_value = "auto",
        display_order = 100
    )]
    pub color: ColorChoice,
}

#[derive(Subcommand)]
pub enum Command {
    /// Write the ConfigMap that the manifests ask for
    #[command(after_help = "Examples:
  kops-priority render cluster.yaml groups/ | kubectl --context prod.example.com apply -f -
  kops-priority render cluster.yaml groups/ -o priority-expander.yaml
  kops-priority render cluster.yaml groups/ -o priority-expander.yaml --check
  kops-priority render . -A -o 'priorities/{cluster}.yaml'")]
    Render(Render),

    /// Compare it with the copy in the cluster
    #[command(after_help = "Examples:
  kops-priority diff cluster.yaml groups/
  kops-priority diff cluster.yaml groups/ --live saved.yaml --compare groups")]
    Diff(Diff),

    /// Find what would keep the priorities from working
    #[command(after_help = "Examples:
  kops-priority check cluster.yaml groups/
  kops-priority check configmap.yaml --group spot-a --group ondemand-a
  kops-priority check --fetch --format github")]
    Check(Check),

    /// Show which group wins, and why
    #[command(after_help = "Examples:
  kops-priority explain cluster.yaml groups/
  kops-priority explain --fetch --format markdown")]
    Explain(Explain),

    /// Tell whether Spot falls back to On-Demand, and after how long
    #[command(after_help = "Examples:
  kops-priority simulate cluster.yaml groups/ --within 10m
  kops-priority simulate configmap.yaml --group spot-a --group ondemand-a --unavailable spot")]
    Simulate(Simulate),

    /// Tell what a change does to each cluster, with no access to any
    #[command(after_help = "Examples:
  kops-priority review . --base main
  kops-priority review . --base main --format markdown")]
    Review(Review),

    /// Tell from its log what the autoscaler did, and why
    #[command(after_help = "Examples:
  kops-priority why cluster.yaml groups/ --log autoscaler.log
  kops-priority why --fetch --since 12h")]
    Why(Why),

    /// Move today's priorities into the groups' manifests
    #[command(after_help = "Examples:
  kops-priority import cluster.yaml groups/ saved.yaml
  kops-priority import cluster.yaml groups/ --fetch --yes")]
    Import(Import),

    /// Print a project file that says which files are whose
    #[command(after_help = "Examples:
  kops-priority init .
  kops-priority init --yes")]
    Init(Init),

    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },

    /// Print the manual page
    Man,
}

#[derive(Args)]
pub struct Render {
    #[command(flatten)]
    pub input: Input,

    /// Write to FILE, atomically and only if it changes
    #[arg(short, long, value_name = "FILE", value_parser = output_file, value_hint = ValueHint::FilePath)]
    pub output: Option<PathBuf>,

    /// Write nothing, and exit 1 with a diff if FILE is stale or absent
    #[arg(long)]
    pub check: bool,

    /// What to write [default: yaml]
    #[arg(long)]
    pub format: Option<RenderFormat>,

    #[command(flatten)]
    pub metadata: Metadata,
}

#[derive(Args)]
pub struct Import {
    #[command(flatten)]
    pub input: Input,

    /// Edit the files; without it, only the diff is shown
    #[arg(short, long)]
    pub yes: bool,

    /// Take the priorities from the cluster's ConfigMap
    #[arg(long, conflicts_with = "live", help_heading = "Cluster")]
    pub fetch: bool,

    #[command(flatten)]
    pub cluster: ClusterOptions,
}

#[derive(Args)]
pub struct Init {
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
pub struct Diff {
    #[command(flatten)]
    pub input: Input,

    /// What must be the same: each pattern's priority, the groups' ranking, or the bytes
    #[arg(long, default_value = "rules")]
    pub compare: CompareName,

    /// Compare the weights of Karpenter's NodePools instead
    #[arg(long, conflicts_with_all = ["compare", "label", "annotation", "group", "groups"])]
    pub karpenter: bool,

    /// How to print the result
    #[arg(long, default_value = "text")]
    pub format: ReportFormat,

    #[command(flatten)]
    pub metadata: Metadata,

    #[command(flatten)]
    pub cluster: ClusterOptions,
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pub judged: JudgeOptions,

    /// The mildest finding that makes the exit code 1
    #[arg(long, value_name = "SEVERITY", default_value = "warning")]
    pub fail_on: FailOn,

    /// Mend what has exactly one remedy, and report what is left
    #[arg(long)]
    pub fix: bool,

    /// Also list the rules that were skipped for want of input
    #[arg(short, long)]
    pub verbose: bool,

    /// How to print the findings
    #[arg(long, default_value = "text")]
    pub format: CheckFormat,
}

#[derive(Args)]
pub struct Explain {
    #[command(flatten)]
    pub judged: JudgeOptions,

    /// How to print the ladder
    #[arg(long, default_value = "text")]
    pub format: ReportFormat,
}

#[derive(Args)]
pub struct Simulate {
    #[command(flatten)]
    pub judged: JudgeOptions,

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
    #[arg(long, default_value = "text")]
    pub format: SimulateFormat,

    /// How long a failure takes to be seen [default: by the cloud and the version, else the provision time]
    #[arg(long, value_name = "DURATION", value_parser = positive, allow_hyphen_values = true)]
    pub fails_after: Option<Duration>,
}

#[derive(Args)]
pub struct Review {
    #[command(flatten)]
    pub input: Input,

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
    pub fail_on: FailOn,

    /// How to print the result
    #[arg(long, default_value = "text")]
    pub format: ReportFormat,
}

#[derive(Args)]
#[command(mut_arg("all_clusters", |argument| argument.hide(true)))]
pub struct Why {
    #[command(flatten)]
    pub input: Input,

    /// The autoscaler's log; - is standard input; repeatable
    #[arg(long, value_name = "FILE")]
    pub log: Vec<PathBuf>,

    /// The workloads that waited, as a file or a directory; repeatable
    #[arg(long, value_name = "PATH")]
    pub pod: Vec<PathBuf>,

    /// Leave out what is older than this, such as 12h
    #[arg(long, value_name = "DURATION", value_parser = positive, allow_hyphen_values = true)]
    pub since: Option<Duration>,

    /// How to print the result
    #[arg(long, default_value = "text")]
    pub format: ReportFormat,

    /// Read the autoscaler's log, events, settings and ConfigMaps from the cluster
    #[arg(long, help_heading = "Cluster")]
    pub fetch: bool,

    #[command(flatten)]
    pub access: AccessOptions,

    #[command(flatten)]
    pub settings: SettingFlags,
}

#[derive(Args)]
#[command(next_help_heading = "The autoscaler's settings, in place of those in the input")]
pub struct SettingFlags {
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
    #[arg(long, value_name = "DURATION", value_parser = positive, allow_hyphen_values = true)]
    pub max_node_provision_time: Option<Duration>,

    /// How often the autoscaler looks [default: 10s]
    #[arg(long, value_name = "DURATION", value_parser = positive, allow_hyphen_values = true)]
    pub scan_interval: Option<Duration>,

    /// The backoff after a first failure [default: 5m]
    #[arg(long, value_name = "DURATION", value_parser = positive, allow_hyphen_values = true)]
    pub initial_node_group_backoff_duration: Option<Duration>,

    /// The most that it doubles to [default: 30m]
    #[arg(long, value_name = "DURATION", value_parser = positive, allow_hyphen_values = true)]
    pub max_node_group_backoff_duration: Option<Duration>,

    /// How long a failure is remembered [default: 3h]
    #[arg(long, value_name = "DURATION", value_parser = positive, allow_hyphen_values = true)]
    pub node_group_backoff_reset_timeout: Option<Duration>,
}

#[derive(Args)]
pub struct Input {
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

    #[arg(skip)]
    pub project: OnceCell<Option<Project>>,

    /// How generated patterns are spelled [default: auto]
    #[arg(long, help_heading = "Input")]
    pub style: Option<StyleName>,

    /// The namespace of the autoscaler, and so of the ConfigMap [default: from the input, else kube-system]
    #[arg(short, long, value_name = "NS", value_parser = namespace, help_heading = "Input")]
    pub namespace: Option<String>,

    /// The autoscaler's version [default: from the input, else every version]
    #[arg(long, value_name = "X.Y", help_heading = "Input")]
    pub autoscaler_version: Option<Version>,

    /// Silence one rule's findings; repeatable
    #[arg(long, value_name = "RULE", value_parser = rule_names(), value_delimiter = ',', hide_possible_values = true, help_heading = "Input")]
    pub allow: Vec<String>,
}

#[derive(Args)]
pub struct Metadata {
    /// A label for the ConfigMap; repeatable
    #[arg(long, value_name = "K=V", value_parser = pair)]
    pub label: Vec<(String, String)>,

    /// An annotation for the ConfigMap; repeatable
    #[arg(long, value_name = "K=V", value_parser = pair)]
    pub annotation: Vec<(String, String)>,
}

#[derive(Args)]
pub struct ClusterOptions {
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
    pub access: AccessOptions,
}

#[derive(Args)]
pub struct AccessOptions {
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
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = timeout, allow_hyphen_values = true, help_heading = "Cluster")]
    pub request_timeout: Duration,
}

// What `check`, `explain` and `simulate` judge.
#[derive(Args)]
pub struct JudgeOptions {
    /// Workloads to answer for, as a file or a directory; repeatable
    #[arg(long, value_name = "PATH")]
    pub pod: Vec<PathBuf>,

    #[command(flatten)]
    pub input: Input,

    /// Read the ConfigMap, and the autoscaler's settings and status, from the cluster
    #[arg(long, conflicts_with = "live", help_heading = "Cluster")]
    pub fetch: bool,

    #[command(flatten)]
    pub cluster: ClusterOptions,

    #[command(flatten)]
    pub settings: SettingFlags,
}

impl AccessOptions {
    pub fn names_a_cluster(&self) -> bool {
        self.context.is_some() || self.kubeconfig.is_some() || self.in_cluster
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
#[cfg_attr(
    test,
    derive(schemars::JsonSchema),
    schemars(rename_all = "kebab-case")
)]
pub enum StyleName {
    Auto,
    Anchored,
    Kops,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum CompareName {
    Rules,
    Groups,
    Text,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum FailOn {
    Note,
    Warning,
    Error,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
#[cfg_attr(
    test,
    derive(schemars::JsonSchema),
    schemars(rename_all = "kebab-case")
)]
pub enum RenderFormat {
    Yaml,
    Json,
    Priorities,
    HelmValues,
    Karpenter,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ReportFormat {
    Text,
    Json,
    Markdown,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum CheckFormat {
    Text,
    Json,
    Github,
    Gitlab,
    Sarif,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SimulateFormat {
    Text,
    Json,
}

fn rule_names() -> PossibleValuesParser {
    PossibleValuesParser::new(
        RULES
            .iter()
            .map(|rule| PossibleValue::new(rule.name).help(rule.summary)),
    )
}

fn output_file(text: &str) -> Result<PathBuf, String> {
    match RenderFormat::from_str(text, true) {
        Ok(_) => Err(format!(
            "-o names a file; for the format, write --format {text} (or ./{text} for a file of that name)"
        )),
        Err(_) => Ok(text.into()),
    }
}

fn is_name(text: &str, longest: usize, punctuation: &str) -> bool {
    let is_alphanumeric = |character: char| character.is_ascii_alphanumeric();
    let has_good_ends = text.starts_with(is_alphanumeric) && text.ends_with(is_alphanumeric);
    has_good_ends
        && text.len() <= longest
        && text
            .chars()
            .all(|character| is_alphanumeric(character) || punctuation.contains(character))
}

/// The form of a label's value, and of its key after any prefix.
pub fn is_label_name(text: &str) -> bool {
    is_name(text, 63, "-_.")
}

pub fn namespace(text: &str) -> Result<String, &'static str> {
    let is_valid = is_name(text, 63, "-") && text == text.to_lowercase();
    is_valid
        .then(|| text.to_owned())
        .ok_or("a namespace is up to 63 lower-case letters, digits and dashes")
}

pub fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    let (prefix, name) = key
        .split_once('/')
        .map_or((None, key), |(prefix, name)| (Some(prefix), name));
    let is_valid = is_label_name(name) && prefix.is_none_or(|prefix| is_name(prefix, 253, "-."));
    is_valid
        .then(|| (key.to_owned(), value.to_owned()))
        .ok_or("a key is a name such as team or example.com/team")
}

fn positive(text: &str) -> Result<Duration, String> {
    let duration = duration::parse(text).map_err(|error| error.to_string())?;
    if duration.is_zero() {
        Err("it must be more than zero".to_owned())
    } else {
        Ok(duration)
    }
}

/// As in kubectl, a bare number is seconds.
fn timeout(text: &str) -> Result<Duration, duration::Error> {
    text.parse::<u32>().map_or_else(
        |_| duration::parse(text),
        |seconds| Ok(Duration::from_secs(seconds.into())),
    )
}
