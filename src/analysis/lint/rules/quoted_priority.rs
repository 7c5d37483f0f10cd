use std::collections::HashSet;

use crate::analysis::lint::{CheckMode, Rule, RuleContext};
use crate::analysis::priority_config::Origin;
use crate::formats::installs::terraform;
use crate::model::priorities::FlawKind;
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::edit::Edit;
use crate::text::source::Place;

pub static RULE: Rule = Rule {
    name: "quoted-priority",
    severity: Severity::Error,
    summary: "a quoted key in a payload",
    about: "Up to 1.34 the autoscaler rejects the whole payload if one key is a string; a payload written as JSON has \
        only such keys. From 1.35 it loads, and the finding is a note. Keys in `customPriorityExpanderConfig` and in \
        a Helm map may be quoted.\n\nkops 1.26.0 to 1.28.4 quote the keys themselves, so a Cluster on Kubernetes 1.28 \
        or older whose ConfigMap kops writes gets a note.",
    needs: None,
    check,
};

fn check(case: &RuleContext) -> Vec<Diagnostic> {
    let mut found = case.flaws(|flaw| {
        let FlawKind::QuotedKey { priority, rejected } = flaw else { return None };
        let diagnostic = match (rejected, case.config.autoscaler.version().parsers()) {
            (true, [_]) => case.voids("this quoted key is a string, and it needs an integer"),
            (true, _) => Diagnostic::error(
                "cluster-autoscaler before 1.35 will ignore this whole ConfigMap: this quoted key is a string, and \
                 it needs an integer",
            ),
            (false, _) => Diagnostic::note(
                "this quoted key loads, but cluster-autoscaler before 1.35 would ignore the whole ConfigMap",
            ),
        };
        let is_unknown = case.config.autoscaler.is_in_doubt && case.config.autoscaler.version().parsers().len() > 1;
        let diagnostic = if is_unknown { diagnostic.at_most(Severity::Note) } else { diagnostic };
        Some(diagnostic.help(format!("write {priority}: without the quotes")))
    });

    // Of two tiers with one priority, the autoscaler drops the first, so someone has to choose.
    let flaws = case.config.payload.flaws.iter().map(|flaw| &flaw.kind);
    let shared: HashSet<String> = flaws
        .filter(|flaw| matches!(flaw, FlawKind::Duplicate { .. }))
        .map(FlawKind::subject)
        .collect();
    for diagnostic in &mut found {
        if diagnostic
            .place
            .as_ref()
            .is_some_and(terraform::is_encoded_key)
        {
            diagnostic.help = Some(
                "yamlencode and jsonencode quote every key; write the payload as a heredoc"
                    .to_owned(),
            );
        } else if case.config.origin == Origin::Input && !shared.contains(&diagnostic.subjects[0]) {
            diagnostic.fix.extend(
                diagnostic
                    .place
                    .as_ref()
                    .and_then(|key| unquoted(key, &diagnostic.subjects[0])),
            );
        }
    }
    let fleet = if case.config.origin == Origin::Kops
        && case.role == CheckMode::InEffect
        && case.cluster.kops_writes()
    {
        case.cluster.manifests.as_ref()
    } else {
        None
    };
    let old = fleet
        .and_then(|fleet| fleet.kops.as_ref()?.kubernetes_minor.as_ref())
        .filter(|minor| minor.value <= 28);
    found.extend(old.map(|minor| {
        Diagnostic::note("kops before 1.28.5 quotes the keys of this ConfigMap, and then the autoscaler ignores it")
            .at(minor.place.clone())
            .help("run `kops-priority check --fetch` to see what the cluster has")
    }));
    found
}

/// In a string, the key's quotes may be escaped or doubled.
fn unquoted(key: &Place, priority: &str) -> Option<Edit> {
    let text = &key.source.text[key.span.start()..];
    let inner = text.trim_start_matches(['\\', '"', '\'']);
    let quote = Some(&text[..text.len() - inner.len()]).filter(|quote| !quote.is_empty())?;
    let rest = inner
        .trim_start_matches(|character: char| {
            character.is_ascii_alphanumeric() || "+-_.".contains(character)
        })
        .strip_prefix(quote)?;
    // Only after a quoted key may the space after the colon be left out.
    let (rest, colon) = rest
        .strip_prefix(':')
        .filter(|value| value.starts_with('['))
        .map_or((rest, ""), |value| (value, ": "));
    Some(Edit::new(
        key.source.place_of(&text[..text.len() - rest.len()]),
        &format!("{priority}{colon}"),
    ))
}
