use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::arguments::{self, Input, ReportFormat};
use super::check::{self, Examined};
use super::console::Console;
use super::{Answer, input};
use crate::analysis::lint::{self, Allowances};
use crate::analysis::review::{Effects, Review, State, Status};
use crate::assemble::{Assembly, Options, Stopped};
use crate::io::git::Revision;
use crate::io::read::{self, STDIN};
use crate::model::cluster::Cluster;
use crate::report::review::{json, markdown, text};
use crate::text::diagnostic::Diagnostic;

/// The base may be an error, since the change may be its fix.
struct Sides {
    base: Result<Assembly, Diagnostic>,
    head: Assembly,
}

pub fn run(arguments: &arguments::Review, console: &Console) -> Result<Answer> {
    let arguments::Review { input, base, base_path, fail_on, format } = arguments;
    input::require_paths("review --base main", input)?;
    input::refuse_stdin_twice(input.paths.iter().chain(base_path))?;
    let options = input.options(input.selection_or_all(), None);
    let Sides { base, mut head } = match base {
        Some(revision) => since(revision, input, &options)?,
        None => beside(base_path, input, &options)?,
    };
    let allowances = Allowances::new(&input.allow);
    let mut notes = std::mem::take(&mut head.warnings);
    let head = states(head, &allowances, &mut notes);
    let base = match base {
        Ok(base) => states(base, &allowances, &mut Vec::new()),
        Err(error) => vec![State { errors: vec![error], ..State::default() }],
    };
    console.say(notes.into_iter().chain(head.iter().flat_map(|state| state.errors.clone())));

    let review = Review::new(base, head, fail_on.severity());
    if review.clusters.is_empty() {
        bail!(
            Diagnostic::error("nothing to review: the input has no manifest, priority ConfigMap or Helm values")
                .help("give the directory that holds them")
        );
    }
    console.print(&match format {
        ReportFormat::Text => text::write(&review, console.paint),
        ReportFormat::Json => json::write(&review),
        ReportFormat::Markdown => markdown::write(&review),
    })?;
    Ok(if review.count(Status::Error) > 0 { Answer::CannotTell } else { Answer::of(!review.is_worse()) })
}

/// For `--base-path`.
fn beside(paths: &[PathBuf], input: &Input, options: &Options) -> Result<Sides> {
    let tree = input.tree(PathBuf::new())?;
    let base = input::assembled(tree.walk(paths)?, |path| tree.referenced(path), options);
    Ok(Sides { base, head: input.load(options)? })
}

/// For `--base`. A path may be missing on one side, as the change may add or delete it.
fn since(revision: &str, input: &Input, options: &Options) -> Result<Sides> {
    if input.paths.iter().any(|path| path == Path::new(STDIN)) {
        bail!(Diagnostic::error("standard input has no git revision").help("give the old version with --base-path"));
    }
    // Git knows its work tree by the real path, which the working directory is too.
    let real = |path: &PathBuf| {
        path.canonicalize().ok().filter(|_| path.is_absolute()).unwrap_or_else(|| read::absolute(path))
    };
    let paths: Vec<PathBuf> = input.paths.iter().map(real).collect();
    let mut revision = Revision::open(revision, &paths[0])?;

    let tree = input.tree(PathBuf::new())?;
    let mut walked = tree.walk(&input.paths.iter().filter(|path| path.exists()).cloned().collect::<Vec<_>>())?;
    let here = read::absolute(Path::new("."));
    let unrelated: HashSet<PathBuf> = walked.unrelated.iter().map(|path| here.join(path)).collect();
    walked.warnings.extend(revision.copy(&paths, &unrelated)?);
    if let Some(path) = paths.iter().find(|path| !path.exists() && !revision.location(path).exists()) {
        bail!(read::unreadable(&read::relative(path), &"it is neither in the work tree nor in the base"));
    }

    let old_tree = input.tree(revision.location(&here))?;
    let old_paths: Vec<PathBuf> = paths
        .iter()
        .filter(|path| revision.location(path).exists())
        .map(|path| Path::new(".").join(read::relative(path)))
        .collect();
    let referenced = |path: &Path| revision.copy_file(path).ok().and_then(|()| old_tree.referenced(path));
    Ok(Sides {
        base: old_tree.walk(&old_paths).and_then(|walked| input::assembled(walked, referenced, options)),
        head: input::assembled(walked, |path| tree.referenced(path), options)?,
    })
}

fn states(assembly: Assembly, allowances: &Allowances, notes: &mut Vec<Diagnostic>) -> Vec<State> {
    let mut judge = |cluster: &Cluster| -> Result<Option<State>, Diagnostic> {
        let Examined { mut checked, broken, idle } = check::examine(cluster, allowances)?;
        notes.extend(allowances.apply(&mut checked.findings));
        lint::sort(&mut checked.findings);
        let errors = lint::bound(broken).into_iter().map(|finding| finding.diagnostic).collect();
        let is_nothing = idle.is_some() && checked.findings.is_empty() && cluster.fleet.is_none();
        let state =
            State { name: cluster.name.clone(), findings: checked.findings, errors, effects: Effects::of(cluster)? };
        Ok((!is_nothing).then_some(state))
    };
    let state = |cluster: Result<Cluster, Stopped>| {
        let judged =
            cluster.and_then(|own| judge(&own).map_err(|error| Stopped { name: own.name, errors: vec![error] }));
        judged.unwrap_or_else(|Stopped { name, errors }| Some(State { name, errors, ..State::default() }))
    };
    assembly.clusters.into_iter().filter_map(state).collect()
}
