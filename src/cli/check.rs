use anyhow::Result;

use super::console::Console;
use super::{Answer, gather};
use crate::analysis::lint;
use crate::analysis::lint::{Case, Role};
use crate::assemble::Selection;
use crate::cli::arguments::{Check, CheckFormat, FailOn};
use crate::model::cluster::Cluster;
use crate::model::fleet::{Fleet, Scaler};
use crate::report::check::{Report, github, gitlab, json, sarif, text};
use crate::text::diagnostic::{Diagnostic, Severity};

pub fn run(arguments: &Check, console: &mut Console) -> Result<Answer> {
    let setups = gather::judged("check", &arguments.judged, Selection::All, console)?;
    let mut report = Report::default();
    let mut idle = Vec::new();
    for setup in &setups {
        if !examine(setup, &mut report, console)? {
            idle.push(setup.nothing_to("check"));
        }
    }
    if idle.len() == setups.len() {
        return Err(idle.swap_remove(0).into());
    }
    console.pending.extend(idle.into_iter().map(|error| error.at_most(Severity::Warning)));

    console.allowances.apply(&mut report.findings, &mut console.pending);
    report.skipped.retain(|rule| !console.allowances.allows_everywhere(rule));
    report.findings = lint::bound(report.findings);
    report.findings.append(&mut console.misread);
    lint::sort(&mut report.findings);

    if arguments.format != CheckFormat::Text {
        console.pending.extend(report.scope().into_iter().map(Diagnostic::note));
    }
    console.print(&match arguments.format {
        CheckFormat::Text => text::write(&report, console.paint),
        CheckFormat::Json => json::write(&report),
        CheckFormat::Github => github::write(&report),
        CheckFormat::Gitlab => gitlab::write(&report, &std::env::current_dir()?),
        CheckFormat::Sarif => sarif::write(&report, &std::env::current_dir()?),
    })?;
    let threshold = match arguments.fail_on {
        FailOn::Warning => Severity::Warning,
        FailOn::Error => Severity::Error,
    };
    Ok(Answer::of(report.findings.iter().all(|finding| finding.diagnostic.severity < threshold)))
}

/// Adds one cluster's findings to the report, and tells whether it had anything to check.
fn examine(setup: &Cluster, report: &mut Report, console: &mut Console) -> Result<bool> {
    let groups = setup.groups()?;
    let judged = setup.in_effect(&mut console.pending)?;
    if let Some(subject) = &judged {
        report.findings.extend(Case::new(setup, subject, &groups, Role::InEffect)?.findings(lint::RULES));
        report.judged.push(subject.label.clone());
    }
    let own = judged.as_ref().and_then(|subject| subject.configmap);
    for configmap in setup.configmaps.iter().filter(|&other| !own.is_some_and(|own| std::ptr::eq(own, other))) {
        let subject = setup.written(configmap)?;
        report.findings.extend(Case::new(setup, &subject, &groups, Role::Other)?.findings(lint::RULES));
        report.also_checked.push(subject.label);
    }
    let has_payload = judged.is_some() || !setup.configmaps.is_empty();
    if has_payload && groups.is_empty() {
        report.skipped.extend(lint::RULES.iter().filter(|rule| rule.needs_groups).map(|rule| rule.name));
    }

    // Groups that are all Karpenter's or turned off make no payload, but may still ask for a priority.
    let has_nodes =
        |fleet: &&Fleet| fleet.groups.iter().any(|group| group.scaler != Scaler::NotNodes || group.priority.is_some());
    let bare_fleet = setup.fleet.as_ref().filter(|_| judged.is_none()).filter(has_nodes);
    if let Some(fleet) = bare_fleet {
        report.findings.extend(lint::without_payload(fleet, false));
        report.judged.push(format!("the manifests of {}, where the autoscaler manages no group", fleet.name));
    }
    Ok(has_payload || bare_fleet.is_some())
}
