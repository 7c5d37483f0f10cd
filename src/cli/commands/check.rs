use std::{env, mem};

use anyhow::Result;

use crate::analysis::lint;
use crate::analysis::lint::rules::misread_input;
use crate::analysis::lint::{CheckResult, Finding, Suppressions};
use crate::analysis::warnings::Warnings;
use crate::cli::arguments::{Check, CheckFormat, FailOn, JudgeOptions};
use crate::cli::console::Console;
use crate::cli::each_cluster::Done;
use crate::cli::{Answer, each_cluster};
use crate::model::cluster::Cluster;
use crate::model::unchecked::{Scope, UncheckedCause};
use crate::report::check::{Report, github, gitlab, json, sarif, text};
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::workspace::fixes;

/// One cluster's findings, and its files that are broken.
pub struct Examined {
    pub checked: CheckResult,
    pub broken: Vec<Finding>,
    /// Why there was nothing to check.
    pub idle: Option<Diagnostic>,
}

impl FailOn {
    pub fn severity(self) -> Severity {
        match self {
            Self::Note => Severity::Note,
            Self::Warning => Severity::Warning,
            Self::Error => Severity::Error,
        }
    }
}

pub fn run(
    Check {
        judged,
        fail_on,
        format,
        fix,
        verbose,
    }: &Check,
    console: &Console,
) -> Result<Answer> {
    if *fix {
        fixes::run(judged, console)?;
    }
    let input = &judged.input;
    let suppressions = input.suppressions(input.open_project()?);
    let (all, warnings) = examine_all(judged, &suppressions, console)?;
    console.say(warnings);
    let (mut report, mut broken, mut idle) = (Report::default(), Vec::new(), Vec::new());
    let is_only = all.len() == 1;
    for Done {
        name,
        remarks,
        result,
    } in all
    {
        console.remark(&remarks);
        report.clusters.extend(name.clone());
        match result {
            Ok(mut examined) => {
                console.say(examined.checked.notes.drain(..));
                broken.extend(examined.broken);
                idle.extend(examined.idle.filter(|_| is_only || name.is_some()));
                report.add(examined.checked);
            }
            Err(error) => {
                console.say([error.clone()]);
                report.errors.push((name, error));
            }
        }
    }
    let broken = lint::sort_and_truncate(broken);
    console.say(broken.iter().map(|finding| finding.diagnostic.clone()));
    report.errors.extend(
        broken
            .iter()
            .map(|finding| (finding.cluster.clone(), finding.diagnostic.clone())),
    );
    console.say(suppressions.apply(&mut report.findings));
    fixes::withhold_invalid(&mut report.findings);
    report
        .skipped
        .retain(|(_, rule)| !suppressions.allows_everywhere(rule));
    // A broken file is in the report for programs too, so that a code host shows it on its line.
    report
        .findings
        .extend(broken.into_iter().filter(|_| *format != CheckFormat::Text));
    report.findings = lint::sort_and_truncate(report.findings);

    let is_idle = report.judged.is_empty() && report.also_checked.is_empty();
    if is_idle && *format == CheckFormat::Text && report.unjudged.is_empty() {
        console.remark(&Vec::from_iter(
            report
                .findings
                .drain(..)
                .map(|finding| (finding.diagnostic, Some(finding.rule.name))),
        ));
    }
    if is_idle && report.errors.is_empty() {
        let error = idle.pop().unwrap_or_else(|| {
            Diagnostic::error("nothing to check: no file in the input can be judged")
        });
        console.say([error.clone()]);
        report.errors.push((None, error));
    }
    if is_idle && *format != CheckFormat::Json && report.findings.is_empty() {
        return Ok(Answer::CannotTell);
    }
    console.say(
        idle.into_iter()
            .map(|reason| reason.at_most(Severity::Warning)),
    );
    if *format != CheckFormat::Text {
        console.say(report.scope(*verbose).into_iter().map(Diagnostic::note));
    }
    console.print(&match format {
        CheckFormat::Text if input.all_clusters => {
            text::rows(&report, console.paint) + &text::write(&report, *verbose, console.paint)
        }
        CheckFormat::Text => text::write(&report, *verbose, console.paint),
        CheckFormat::Json => json::write(&report),
        CheckFormat::Github => github::write(&report),
        CheckFormat::Gitlab => gitlab::write(&report, &env::current_dir()?),
        CheckFormat::Sarif => sarif::write(&report, &env::current_dir()?),
    })?;
    let is_well = report
        .findings
        .iter()
        .all(|finding| finding.diagnostic.severity < fail_on.severity());
    Ok(if report.errors.is_empty() {
        Answer::of(is_well)
    } else {
        Answer::CannotTell
    })
}

/// Each cluster's findings, and the warnings that are about no one cluster.
pub fn examine_all(
    judged: &JudgeOptions,
    suppressions: &Suppressions,
    console: &Console,
) -> Result<(Vec<Done<Examined>>, Vec<Diagnostic>)> {
    let selection = if judged.adds_to_cluster() {
        judged.input.selection()
    } else {
        judged.input.selection_or_all()
    };
    let (mut assembly, completer) = judged.load("check", selection)?;
    let warnings = mem::take(&mut assembly.warnings);
    let work = async |cluster: Cluster, remarks: &mut Warnings| {
        Ok(examine(
            &completer.complete(cluster, remarks).await?,
            suppressions,
        )?)
    };
    Ok((
        each_cluster::run(assembly, suppressions, console, work)?,
        warnings,
    ))
}

pub fn examine(cluster: &Cluster, suppressions: &Suppressions) -> Result<Examined, Diagnostic> {
    let mut checked = lint::check(cluster, suppressions)?;
    let broken = |topic: Scope| {
        let gaps = cluster
            .unchecked_files
            .iter()
            .filter(|gap| gap.cause == UncheckedCause::Broken && gap.scope == topic);
        gaps.map(|gap| misread_input::RULE.finding(gap.diagnostic.clone(), cluster))
            .collect::<Vec<Finding>>()
    };
    // A broken manifest cannot be allowed, since a group would be lost with it.
    let mut allowable = broken(Scope::Configuration);
    checked.notes.extend(suppressions.apply(&mut allowable));
    let idle =
        (checked.is_idle() && checked.unjudged.is_empty()).then(|| cluster.nothing_to("check"));
    Ok(Examined {
        checked,
        broken: [broken(Scope::Manifests), allowable].concat(),
        idle,
    })
}
