use crate::analysis::lint::{Rule, RuleContext, glob};
use crate::analysis::priority_config::Origin;
use crate::model::priorities::FlawKind;
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::yaml::Cause;
use crate::text::{limits, prose};

pub static RULE: Rule = Rule {
    name: "invalid-payload",
    severity: Severity::Error,
    summary: "YAML or a shape that the autoscaler rejects",
    about: "The payload must be a map from integers to lists of strings, of 1 MiB at most. On any other, the \
        autoscaler keeps no last good copy: it drops all priorities and only emits the event \
        `PriorityConfigMapInvalid`.",
    needs: None,
    check,
};

const SHAPE: &str = "write each priority as an integer key, and under it each pattern on a line of its own, after `- `";

fn check(case: &RuleContext) -> Vec<Diagnostic> {
    case.flaws(|flaw| {
        Some(match flaw {
            FlawKind::Empty if case.config.origin == Origin::Kops => case
                .voids("kops lists only groups that have the field `autoscale`, so its payload is empty")
                .help("add `autoscale: true` to each group"),
            FlawKind::Empty => case.voids("its payload is empty").help(SHAPE),
            FlawKind::NotText { found } => Diagnostic::error(format!(
                "the API server will refuse this ConfigMap: its payload must be a string, but is {found}"
            ))
            .help("write `priorities: |-`, with the payload indented below it"),
            FlawKind::TooBig { bytes } => {
                let most = limits::PAYLOAD_BYTES;
                Diagnostic::error(format!(
                    "the API server will refuse this ConfigMap: its payload has {bytes} bytes, and the limit is \
                     {most} (1 MiB)"
                ))
                .help("cover many groups with one pattern, such as .*-spot-.*")
            }
            FlawKind::Syntax { cause, line } => {
                let entry = line.trim().trim_start_matches("- ").trim();
                let help = glob::help(entry)
                    .filter(|_| *cause == Cause::Alias)
                    .unwrap_or_else(|| case.quoting_help(cause.help()));
                case.voids(&format!("it is not YAML: {}", cause.message())).help(help)
            }
            FlawKind::NotMap { found } => case.voids(&format!("its payload must be a map, but is {found}")).help(SHAPE),
            FlawKind::NotList { found } => {
                case.voids(&format!("a tier must be a list, but this is {found}")).help(SHAPE)
            }
            FlawKind::NotPattern { found } => case
                .voids(&format!("a pattern must be a string, but YAML reads this as {found}"))
                .help(case.quoting_help("put the pattern in single quotes")),
            FlawKind::BadKey { text } => case
                .voids(&format!("the priority {} is no integer", prose::quote(text)))
                .help("write a whole number, such as 10; the highest wins"),
            _ => return None,
        })
    })
}
