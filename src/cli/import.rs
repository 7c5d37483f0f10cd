use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::Answer;
use super::arguments::{ClusterOptions, Import, Input};
use super::console::Console;
use super::each::{self, Done};
use super::editor::{Changes, Preview};
use super::project::Project;
use super::remarks::Remarks;
use super::remote::{self, Connector};
use crate::analysis::import::{self, Plan};
use crate::analysis::lint::{self, Case, Role};
use crate::assemble::Assembly;
use crate::formats::saved;
use crate::io::walk::Walked;
use crate::model::cluster::{Cluster, Origin};
use crate::model::gap::Topic;
use crate::report::terminal::printable;
use crate::text::diagnostic::Diagnostic;
use crate::text::{prose, words};

pub fn run(arguments: &Import, console: &Console) -> Result<Answer> {
    let Import { input, cluster: options, yes, .. } = arguments;
    input.require("import")?;
    options.check(input)?;
    let tree = input.tree(PathBuf::new(), input.project())?;
    let walked = tree.walk(&input.project().map_or(input.paths.clone(), Project::roots))?;
    let files = Walked { files: walked.files.clone(), directories: walked.directories.clone(), ..Walked::default() };
    let mut assembly = input.assemble(walked, &tree, input.project(), input.selection(), None)?;
    if input.all_clusters {
        each::keep_named(&mut assembly)?;
    }
    let mut plans = plans(arguments, assembly, console)?;
    let changes = Changes::new(plans.values_mut().flat_map(|plan| plan.edits.drain(..)))?;

    let edited = Walked { files: files.files.into_iter().map(|file| changes.on(file)).collect(), ..files };
    let edited = input.assemble(edited, &Preview(&tree, &changes), input.project(), input.selection(), None)?;
    let is_for_kops = edited.clusters.iter().flatten().any(Cluster::kops_writes);
    for cluster in edited.clusters.iter().flatten().filter(|cluster| !cluster.lacks_manifests()) {
        plans.remove(&cluster.name).map_or(Ok(()), |plan| plan.prove(cluster))?;
    }
    if !plans.is_empty() {
        bail!(
            Diagnostic::error("the manifests would not be sound after the edits, so no file is changed")
                .help("set the priorities by hand")
        );
    }
    if *yes {
        changes.write()?;
    }
    let files = prose::count(changes.names().len(), "file");
    let last = match (changes.names().len(), yes) {
        (0, _) => format!("The manifests have these priorities already. Next: {}", next(input, is_for_kops)),
        (_, true) => format!("Edited {files}; every group ranks as before. Next: {}", next(input, is_for_kops)),
        (_, false) => format!("Every group would rank as before. To edit {files}, run this command again with --yes."),
    };
    console.print(&format!("{}{}\n", changes.diff(console.paint), printable(&last))).map(|()| Answer::Yes)
}

/// By the name of the cluster. If one fails, all do.
fn plans(arguments: &Import, assembly: Assembly, console: &Console) -> Result<HashMap<Option<String>, Plan>> {
    let Import { input, cluster: options, fetch, .. } = arguments;
    let connector = Connector::new(&options.access, input);
    let all = each::run(assembly, &input.allowances(input.project()), console, async |mut cluster, remarks| {
        if *fetch {
            let connection = connector.connect(&cluster, remarks).await?;
            remote::fetch_settings(&connection, &mut cluster, remarks).await?;
            cluster.live = Some(remote::fetched_copy(&connection, &cluster).await?);
        }
        Ok((plan(options, &mut cluster, remarks)?, cluster.manifests_set_priorities()))
    })?;
    let (mut plans, mut failures, mut has_priorities) = (HashMap::new(), Vec::new(), false);
    for Done { name, remarks, result } in all {
        console.remark(&remarks);
        let of_cluster = |error: Diagnostic| match name.as_ref().filter(|_| input.all_clusters) {
            Some(name) => Diagnostic { message: format!("{name}: {error}"), ..error },
            None => error,
        };
        match result {
            Ok((Some(mut plan), _)) => {
                console.say(plan.remarks.drain(..).map(of_cluster));
                plans.insert(name, plan);
            }
            Ok((None, true)) => has_priorities = true,
            Ok((None, false)) => console
                .say(input.all_clusters.then(|| of_cluster(Diagnostic::note("skipped, as it has no priorities")))),
            Err(error) => failures.push(of_cluster(error)),
        }
    }
    if plans.is_empty() && failures.is_empty() && !has_priorities {
        let error = Diagnostic::error(
            "nothing to import: the input has no priority ConfigMap, Helm values or customPriorityExpanderConfig",
        );
        failures.push(error.help("give the file that has the priorities too, or take the cluster's copy with --fetch"));
    }
    let last = failures.pop();
    console.say(failures);
    last.map_or(Ok(plans), |error| Err(error.into()))
}

fn plan(options: &ClusterOptions, cluster: &mut Cluster, remarks: &mut Remarks) -> Result<Option<Plan>> {
    options.add_groups(cluster, remarks)?;
    if let Some(source) = options.saved_answer(cluster)? {
        cluster.learn(&saved::autoscaler(&source)?);
        cluster.live = Some(remote::saved_copy(&source, cluster, remarks)?);
    }
    remarks.require_judged(cluster, if cluster.live.is_some() { Topic::Manifests } else { Topic::Configuration })?;
    let Some(subject) = import::source(cluster)? else { return Ok(None) };
    if let Some(place) = subject.payload.placeholder().and_then(|flaw| flaw.place.clone()) {
        bail!(words::unrendered(place));
    }
    remarks.insist_it_loads(cluster, &subject)?;
    remarks.warnings(Case::new(cluster, &subject, &[], Role::Other)?.findings(lint::ESSENTIAL));
    if let Some(fleet) = &cluster.fleet
        && fleet.custom().is_some()
        && subject.origin == Origin::Input
    {
        let warning = format!("customPriorityExpanderConfig is removed, and {} counts in its place", subject.label);
        remarks.push(
            Diagnostic::warning(warning).at(fleet.place.clone()).help("to import it instead, leave that file out"),
        );
    }
    Ok(Some(Plan::new(cluster, &subject)?))
}

fn next(input: &Input, is_for_kops: bool) -> String {
    let paths = input.paths.iter().map(|path| path.to_string_lossy()).filter(|path| path != "-");
    let config = input.config.iter().flat_map(|path| ["--config".into(), path.to_string_lossy()]);
    let cluster = input.cluster_name.iter().flat_map(|name| ["--cluster".into(), name.into()]);
    let words = paths.chain(config).chain(cluster).chain(input.all_clusters.then(|| "-A".into()));
    let arguments: String = words.map(|word| format!(" {}", prose::shell_word(&word))).collect();
    let first = if is_for_kops { "`kops replace` and `kops update cluster`, then " } else { "" };
    format!("{first}kops-priority diff{arguments} --compare groups")
}
