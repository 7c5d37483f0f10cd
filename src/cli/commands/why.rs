use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::analysis::evaluation::Evaluation;
use crate::analysis::lint;
use crate::analysis::lint::Suppressions;
use crate::analysis::priority_config::PriorityConfig;
use crate::analysis::warnings::Warnings;
use crate::analysis::why::{Diagnosis, LogCollector};
use crate::cli::arguments::{ReportFormat, Why};
use crate::cli::console::Console;
use crate::cli::{Answer, each_cluster, judged};
use crate::formats::logs;
use crate::formats::state::events;
use crate::formats::state::events::Saved;
use crate::io::read;
use crate::live::api;
use crate::live::source::Connector;
use crate::model::cluster::Cluster;
use crate::model::unchecked::Scope;
use crate::report::why::{json, markdown, text};
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::prose;
use crate::workspace::discovery::{Assembly, Selection};
use crate::workspace::options;
use crate::workspace::project::Project;
use crate::workspace::workloads::Workloads;

pub fn run(arguments: &Why, console: &Console) -> Result<Answer> {
    let Why {
        input,
        log,
        fetch,
        access,
        ..
    } = arguments;
    if input.all_clusters {
        bail!(
            Diagnostic::error("a log is of one cluster, so why cannot go with -A")
                .help("pick one with --cluster NAME")
        );
    }
    if log.is_empty() && !fetch {
        input.require("why --log autoscaler.log")?;
    }
    options::refuse_stdin_twice(input.paths.iter().chain(log).chain(&arguments.pod))?;
    // A shell turns `--log *.log` into one log and several paths.
    let (mut logs, paths): (Vec<PathBuf>, Vec<PathBuf>) =
        input.paths.iter().cloned().partition(|path| is_log(path));
    logs.extend_from_slice(log);
    let (mut assembly, saved, found) = load(arguments, &paths)?;
    if logs.is_empty() && !fetch && input.cluster_name.is_none() {
        logs = found;
    }
    if !fetch && access.names_a_cluster() {
        assembly.warnings.push(
            Diagnostic::warning("the cluster is not read").help("add --fetch to read its log"),
        );
    }

    console.say(assembly.warnings);
    let suppressions = input.suppressions(input.project());
    let mut remarks = Warnings::new(&suppressions);
    let cluster =
        each_cluster::open(assembly.clusters.remove(0), &mut remarks).map_err(anyhow::Error::from);
    let result = cluster
        .and_then(|cluster| answer(arguments, cluster, (&logs, &saved), console, &mut remarks));
    console.remark(&remarks.list);
    let (answer, report) = result?;
    console.print(&report)?;
    Ok(answer)
}

fn is_log(path: &Path) -> bool {
    [".log", ".log.gz"]
        .iter()
        .any(|end| path.to_string_lossy().ends_with(end))
        && !path.is_dir()
}

/// The cluster in the paths, the events and the status among them, and the logs at the top of their directories.
fn load(
    Why {
        input, settings, ..
    }: &Why,
    paths: &[PathBuf],
) -> Result<(Assembly, Vec<Saved>, Vec<PathBuf>)> {
    let tree = input.tree(PathBuf::new(), input.open_project()?)?;
    let (mut walked, mut all, mut others) = (
        tree.walk(&input.project().map_or(paths.to_vec(), Project::roots))?,
        Vec::new(),
        Vec::new(),
    );
    for file in walked.files {
        let saved = if file.damage.is_none() {
            events::read(&file.source)?
        } else {
            Saved::default()
        };
        let (holds_nothing_else, is_empty) = (
            saved.holds_nothing_else,
            saved.events.is_empty() && saved.groups.is_empty(),
        );
        if is_empty && !file.source.is_found() && logs::is_in(&file.source.text) {
            bail!(
                Diagnostic::error(format!("{} is a log", file.source.name))
                    .help("give it with --log")
            );
        }
        if !is_empty && input.cluster_name.is_some() && file.source.is_found() {
            let note = Diagnostic::note(format!(
                "skipped {}, as it does not say which cluster it is of",
                file.source.name
            ));
            walked
                .warnings
                .push(note.help("name it on the command line to have it read"));
        } else {
            all.push(saved);
        }
        if !holds_nothing_else {
            others.push(file);
        }
    }
    walked.files = others;
    let is_at_top = |path: &&PathBuf| {
        path.parent()
            .is_some_and(|parent| paths.iter().any(|given| given == parent))
    };
    let mut logs: Vec<PathBuf> = walked
        .unrelated
        .iter()
        .filter(is_at_top)
        .filter(|path| is_log(path))
        .cloned()
        .collect();
    logs.sort();
    let selection = input
        .cluster_name
        .clone()
        .map_or(Selection::Only { takes_all: false }, Selection::Named);
    Ok((
        input.assemble(walked, &tree, input.project(), selection, Some(settings))?,
        all,
        logs,
    ))
}

fn answer(
    arguments: &Why,
    mut cluster: Cluster,
    (logs, saved): (&[PathBuf], &[Saved]),
    console: &Console,
    remarks: &mut Warnings,
) -> Result<(Answer, String)> {
    remarks.require_judged(&cluster, Scope::Configuration)?;
    Workloads::new(&arguments.input, &arguments.pod)?.add_to(
        &mut cluster,
        arguments.input.project(),
        None,
    )?;
    let mut inquiry = LogCollector::new(arguments.since);
    let open = |path: &PathBuf| {
        inquiry.open(
            &read::name_of(path),
            read::open(path, path).map_err(|error| read::unreadable(path, &error))?,
        )
    };
    for log in LogCollector::in_order(logs.iter().map(open).collect::<Result<_, Diagnostic>>()?) {
        inquiry.read(log)?;
    }
    saved
        .iter()
        .for_each(|saved| inquiry.add(saved.clone(), &mut cluster));
    if arguments.fetch {
        let connection = api::wait(
            Connector::new(&arguments.access, &arguments.input).connect(&cluster, remarks),
        )??;
        crate::live::history::add(&connection, &mut inquiry, &mut cluster, remarks)?;
    }
    // A log names only some of the groups, so the rules must not see it.
    let findings = findings(
        &cluster,
        &arguments.input.suppressions(arguments.input.project()),
    )?;
    let reading = inquiry.finish(&mut cluster)?;

    let subject = PriorityConfig::in_effect(&cluster)?
        .map(|subject| judged::with_remarks(subject, &cluster, remarks))
        .transpose()?;
    let evaluation = subject
        .map(|config| Evaluation::new(&cluster, config))
        .transpose()?;
    let mut account = Diagnosis::new(reading, &cluster, evaluation.as_ref())?;
    account.caveats.extend(findings);
    let report = match arguments.format {
        ReportFormat::Text => text::write(&account, console.paint),
        ReportFormat::Json => json::write(&account),
        ReportFormat::Markdown => markdown::write(&account),
    };
    let is_unsure = account.causes.is_empty() && !account.doubts.is_empty();
    Ok((
        if is_unsure {
            Answer::CannotTell
        } else {
            Answer::of(account.causes.is_empty())
        },
        report,
    ))
}

/// The autoscaler may do just what the priorities say, and they may still be wrong.
fn findings(cluster: &Cluster, suppressions: &Suppressions) -> Result<Option<String>> {
    let mut findings = lint::check(cluster, suppressions)?.findings;
    suppressions.apply(&mut findings);
    let grave = findings
        .iter()
        .filter(|finding| finding.diagnostic.severity >= Severity::Warning);
    let rules: BTreeSet<&str> = grave.map(|finding| finding.rule.name).collect();
    Ok((!rules.is_empty()).then(|| {
        format!(
            "`kops-priority check` finds fault with the input too: {}.",
            prose::list(rules, 5)
        )
    }))
}
