//! The list of commands, with the examples in their help.

use clap::{ColorChoice, Parser, Subcommand};

use super::commands::{
    CheckArgs, DiffArgs, ExplainArgs, ImportArgs, InitArgs, RenderArgs, ReviewArgs, SimulateArgs,
    WhyArgs,
};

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
    Render(RenderArgs),

    /// Compare it with the copy in the cluster
    #[command(after_help = "Examples:
  kops-priority diff cluster.yaml groups/
  kops-priority diff cluster.yaml groups/ --live saved.yaml --compare groups")]
    Diff(DiffArgs),

    /// Find what would keep the priorities from working
    #[command(after_help = "Examples:
  kops-priority check cluster.yaml groups/
  kops-priority check configmap.yaml --group spot-a --group ondemand-a
  kops-priority check --fetch --format github")]
    Check(CheckArgs),

    /// Show which group wins, and why
    #[command(after_help = "Examples:
  kops-priority explain cluster.yaml groups/
  kops-priority explain --fetch --format markdown")]
    Explain(ExplainArgs),

    /// Tell whether Spot falls back to On-Demand, and after how long
    #[command(after_help = "Examples:
  kops-priority simulate cluster.yaml groups/ --within 10m
  kops-priority simulate configmap.yaml --group spot-a --group ondemand-a --unavailable spot")]
    Simulate(SimulateArgs),

    /// Tell what a change does to each cluster, with no access to any
    #[command(after_help = "Examples:
  kops-priority review . --base main
  kops-priority review . --base main --format markdown")]
    Review(ReviewArgs),

    /// Tell from its log what the autoscaler did, and why
    #[command(after_help = "Examples:
  kops-priority why cluster.yaml groups/ --log autoscaler.log
  kops-priority why --fetch --since 12h")]
    Why(WhyArgs),

    /// Move today's priorities into the groups' manifests
    #[command(after_help = "Examples:
  kops-priority import cluster.yaml groups/ saved.yaml
  kops-priority import cluster.yaml groups/ --fetch --yes")]
    Import(ImportArgs),

    /// Print a project file that says which files are whose
    #[command(after_help = "Examples:
  kops-priority init .
  kops-priority init --yes")]
    Init(InitArgs),

    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },

    /// Print the manual page
    Man,
}
