//! `import`: plans the edits for each cluster, proves on a preview that they keep the ranking, and only then writes.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use anyhow::{Result, bail};
use indexmap::IndexSet;

use crate::analysis::lint;
use crate::analysis::lint::{CheckMode, Finding, Suppressions};
use crate::analysis::priority_config::{Origin, PriorityConfig};
use crate::analysis::warnings::Warnings;
use crate::cli::arguments::{Import, Input};
use crate::cli::console::Console;
use crate::cli::each_cluster::Done;
use crate::cli::{Answer, each_cluster, suggestion};
use crate::formats::state::saved;
use crate::import;
use crate::import::{Plan, Removal};
use crate::io::read;
use crate::io::walk::FoundFiles;
use crate::live::source;
use crate::live::source::Connector;
use crate::model::cluster::Cluster;
use crate::model::manifests::Scaler;
use crate::model::unchecked::Scope;
use crate::report::terminal::escape;
use crate::text::diagnostic::Diagnostic;
use crate::text::{prose, words};
use crate::workspace::discovery::Assembly;
use crate::workspace::editor::{Changes, Preview};
use crate::workspace::project::Project;

/// The rules whose findings mean that the payload does not give groups the priorities that it seems to. Importing it
/// would make that permanent.
const BLOCKING_RULES: [&str; 2] = ["wrong-location", "duplicate-priority"];

/// What there is to do for one cluster.
enum Outcome {
    Planned(Box<ClusterImport>),
    /// The manifests have priorities, and there are no others.
    AlreadyImported,
    NoPriorities,
}

struct ClusterImport {
    plan: Plan,
    /// A sentence that says where the priorities and the manifests came from.
    sources: String,
    /// False if a group whose manifest is not in the input may rank differently.
    covers_every_group: bool,
}

/// By the name of the cluster.
type Imports = BTreeMap<Option<String>, ClusterImport>;

pub fn run(arguments: &Import, console: &Console) -> Result<Answer> {
    let Import {
        input,
        cluster: options,
        yes,
        fetch,
    } = arguments;
    input.require("import")?;
    options.check(input)?;
    let tree = input.tree(PathBuf::new(), input.project())?;
    let walked = tree.walk(&input.project().map_or(input.paths.clone(), Project::roots))?;
    let files = FoundFiles {
        files: walked.files.clone(),
        directories: walked.directories.clone(),
        ..FoundFiles::default()
    };
    let mut assembly = input.assemble(walked, &tree, input.project(), input.selection(), None)?;
    if input.all_clusters {
        each_cluster::keep_named(&mut assembly)?;
    }
    if !fetch {
        assembly.warnings.extend(
            options
                .access
                .warning_if_unused("add --fetch to import its ConfigMap"),
        );
    }
    let suppressions = input.suppressions(input.project());
    let mut imports = plan_all(arguments, assembly, &suppressions, console)?;
    let changes = Changes::new(
        imports
            .values_mut()
            .flat_map(|import| import.plan.edits.drain(..)),
    )?;

    let edited = FoundFiles {
        files: files
            .files
            .into_iter()
            .map(|file| changes.on(file))
            .collect(),
        ..files
    };
    let edited = input.assemble(
        edited,
        &Preview(&tree, &changes),
        input.project(),
        input.selection(),
        None,
    )?;
    prove_all(&mut imports, &edited, input, &suppressions, console)?;
    if *yes {
        changes.write()?;
    }

    let mut report = changes.diff(console.paint);
    for import in imports.values() {
        report += &format!("{}\n", escape(&import.sources));
    }
    let conclusion = conclusion(arguments, &imports, changes.names().len(), &edited);
    console.print(&format!("{report}{}\n", escape(&conclusion)))?;
    Ok(Answer::Yes)
}

/// If one cluster fails, no cluster is imported.
fn plan_all(
    arguments: &Import,
    assembly: Assembly,
    suppressions: &Suppressions,
    console: &Console,
) -> Result<Imports> {
    let Import {
        input,
        cluster: options,
        fetch,
        ..
    } = arguments;
    let connector = Connector::new(&options.access, input);
    let all = each_cluster::run(
        assembly,
        suppressions,
        console,
        async |mut cluster, remarks| {
            if *fetch {
                add_live_state(&connector, &mut cluster, remarks).await?;
            }
            plan(arguments, &mut cluster, remarks)
        },
    )?;

    let mut imports = Imports::new();
    let mut failures = Vec::new();
    let mut is_already_imported = false;
    for Done {
        name,
        remarks,
        result,
    } in all
    {
        let remarks = remarks
            .into_iter()
            .map(|(remark, rule)| (with_cluster_name(remark, &name, input), rule));
        console.remark(&remarks.collect::<Vec<_>>());
        match result {
            Ok(Outcome::Planned(import)) => {
                imports.insert(name, *import);
            }
            Ok(Outcome::AlreadyImported) => is_already_imported = true,
            Ok(Outcome::NoPriorities) if input.all_clusters => {
                console.say([with_cluster_name(
                    Diagnostic::note("skipped, as it has no priorities to import"),
                    &name,
                    input,
                )]);
            }
            Ok(Outcome::NoPriorities) => {}
            Err(error) => failures.push(with_cluster_name(error, &name, input)),
        }
    }
    if imports.is_empty() && failures.is_empty() && !is_already_imported {
        let error = Diagnostic::error(
            "nothing to import: the input has no priority ConfigMap, Helm values or customPriorityExpanderConfig",
        );
        failures.push(error.help(
            "give the file that has the priorities too, or take the cluster's copy with --fetch",
        ));
    }
    let last = failures.pop();
    console.say(failures);
    last.map_or(Ok(imports), |error| Err(error.into()))
}

fn with_cluster_name(diagnostic: Diagnostic, name: &Option<String>, input: &Input) -> Diagnostic {
    match name {
        Some(name) if input.all_clusters => Diagnostic {
            message: format!("{name}: {diagnostic}"),
            ..diagnostic
        },
        _ => diagnostic,
    }
}

async fn add_live_state(
    connector: &Connector<'_>,
    cluster: &mut Cluster,
    remarks: &mut Warnings<'_>,
) -> Result<()> {
    let connection = connector.connect(cluster, remarks).await?;
    source::fetch_settings(&connection, cluster, remarks).await?;
    cluster.live = Some(source::fetched_copy(&connection, cluster).await?);
    // The status only adds groups to the proof, so the import does not depend on it.
    if let Err(error) = source::fetch_status(&connection, cluster, remarks).await {
        remarks.push(source::going_on_without(source::GROUP_IDS, error));
    }
    Ok(())
}

fn plan(arguments: &Import, cluster: &mut Cluster, remarks: &mut Warnings) -> Result<Outcome> {
    let Import {
        input,
        cluster: options,
        ..
    } = arguments;
    options.add_groups(cluster, remarks)?;
    if let Some(source) = options.saved_answer(cluster)? {
        cluster.merge_settings(&saved::autoscaler(&source)?);
        cluster.live = Some(source::saved_copy(&source, cluster, remarks)?);
    }
    remarks.require_judged(
        cluster,
        if cluster.live.is_some() {
            Scope::Manifests
        } else {
            Scope::Configuration
        },
    )?;
    remarks.require_readable_priorities(cluster)?;
    if input.all_clusters && cluster.manifests.is_none() {
        return Ok(Outcome::NoPriorities);
    }
    let Some(subject) = import::source(cluster)? else {
        let has_priorities = cluster
            .require_manifests()?
            .scaled_by(Scaler::Autoscaler)
            .any(|group| !group.lacks_priority);
        return Ok(if has_priorities {
            Outcome::AlreadyImported
        } else {
            Outcome::NoPriorities
        });
    };
    check_source(cluster, &subject, remarks)?;

    let mut plan = Plan::new(cluster, &subject)?;
    // A group that the project file does not list has stopped the import already.
    let removal = Removal::new(cluster, &subject, input.project().is_some())?;
    remarks.stop_at(removal.findings)?;
    remarks.extend(removal.warnings);
    remarks.extend(plan.remarks.drain(..));
    Ok(Outcome::Planned(Box::new(ClusterImport {
        plan,
        sources: describe_sources(cluster, &subject, input)?,
        covers_every_group: !removal.may_affect_unknown_groups,
    })))
}

/// Stops unless the autoscaler would read the payload as it is written.
fn check_source(cluster: &Cluster, subject: &PriorityConfig, remarks: &mut Warnings) -> Result<()> {
    if let Some(place) = subject
        .payload
        .placeholder()
        .and_then(|flaw| flaw.place.clone())
    {
        bail!(words::unrendered(place));
    }
    remarks.insist_it_loads(cluster, subject)?;
    let findings = crate::analysis::warnings::run_rules(
        cluster,
        subject,
        &[],
        CheckMode::Other,
        lint::ESSENTIAL,
    )?;
    let (mut blocking, others): (Vec<Finding>, Vec<Finding>) = findings
        .into_iter()
        .partition(|finding| BLOCKING_RULES.contains(&finding.rule.name));
    remarks.warnings(others);
    for Finding {
        rule, diagnostic, ..
    } in &mut blocking
    {
        let remedy = diagnostic
            .help
            .take()
            .map(|help| format!("{help}; or "))
            .unwrap_or_default();
        diagnostic.help = Some(format!(
            "{remedy}import it as it is with --allow {}",
            rule.name
        ));
    }
    Ok(remarks.stop_at(blocking)?)
}

/// Fails unless the edited files rank the groups of every imported cluster as before.
fn prove_all(
    imports: &mut Imports,
    edited: &Assembly,
    input: &Input,
    suppressions: &Suppressions,
    console: &Console,
) -> Result<()> {
    let mut unproved: HashSet<Option<String>> = imports.keys().cloned().collect();
    let mut findings = Vec::new();
    for cluster in edited
        .clusters
        .iter()
        .flatten()
        .filter(|cluster| !cluster.has_broken_manifest())
    {
        let Some(import) = imports.get_mut(&cluster.name) else {
            continue;
        };
        if let Some(finding) = import.plan.baseline.compare(cluster)? {
            import.covers_every_group = false;
            findings.push(Finding {
                diagnostic: with_cluster_name(finding.diagnostic, &cluster.name, input),
                ..finding
            });
        }
        unproved.remove(&cluster.name);
    }
    if !unproved.is_empty() {
        bail!(
            Diagnostic::error(
                "the manifests would not be valid after the edits, so no file is changed"
            )
            .help("set the priorities by hand")
        );
    }
    let mut remarks = Warnings::new(suppressions);
    let result = remarks.stop_at(findings);
    console.remark(&remarks.list);
    Ok(result?)
}

fn describe_sources(cluster: &Cluster, subject: &PriorityConfig, input: &Input) -> Result<String> {
    let fleet = cluster.require_manifests()?;
    let priorities = match (subject.origin, fleet.custom()) {
        (Origin::Kops | Origin::Rendered, Some(custom)) => {
            format!(
                "customPriorityExpanderConfig in {}",
                custom.place.source.name
            )
        }
        _ => subject.label.clone(),
    };
    let manifests = match input.project() {
        Some(project) => format!(
            "the files listed in {}",
            read::relative(&project.path).display()
        ),
        None => prose::list(manifest_files(cluster), 5),
    };
    Ok(format!(
        "Read the priorities from {priorities}, and the manifests of {} from {manifests}.",
        fleet.name
    ))
}

/// The names of the files that hold the cluster's manifests, starting with that of the Cluster.
fn manifest_files(cluster: &Cluster) -> IndexSet<String> {
    let Some(fleet) = &cluster.manifests else {
        return IndexSet::new();
    };
    let places = [&fleet.place]
        .into_iter()
        .chain(fleet.groups.iter().map(|group| &group.place));
    places.map(|place| place.source.name.clone()).collect()
}

fn conclusion(
    arguments: &Import,
    imports: &Imports,
    file_count: usize,
    edited: &Assembly,
) -> String {
    if file_count == 0 {
        return format!(
            "The manifests have these priorities already. Next: {}",
            next_steps(&arguments.input, edited)
        );
    }
    let files = prose::count(file_count, "file");
    let covers_every_group = imports.values().all(|import| import.covers_every_group);
    let group = if covers_every_group {
        "group"
    } else {
        "group whose manifest was read"
    };
    if arguments.yes {
        format!(
            "Edited {files}; every {group} ranks as before. Next: {}",
            next_steps(&arguments.input, edited)
        )
    } else {
        format!(
            "Every {group} would rank as before. To edit {files}, run this command again with --yes."
        )
    }
}

fn next_steps(input: &Input, edited: &Assembly) -> String {
    let files = edited
        .clusters
        .iter()
        .flatten()
        .flat_map(manifest_files)
        .collect();
    let diff = suggestion::diff_command(&input.paths, &files);
    if edited.clusters.iter().flatten().any(Cluster::kops_writes) {
        format!("`kops replace` and `kops update cluster`, then {diff}")
    } else {
        diff
    }
}
