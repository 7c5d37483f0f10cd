//! Detects a key or a pattern that YAML reads differently than it looks.
//!
//! For example, the key `010` is the octal number 8, and an empty list item is a pattern that
//! matches every group. The payload still loads, so the autoscaler silently uses the wrong order.

use crate::analysis::lint::context::RuleContext;
use crate::analysis::lint::flaws;
use crate::analysis::lint::rule::{AppliesTo, Rule};
use crate::model::priorities::FlawKind;
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::prose::quote;

pub(crate) static RULE: Rule = Rule {
    name: "surprising-scalar",
    severity: Severity::Warning,
    summary: "a key or an entry that YAML reads as something else",
    description: "The key `010` is octal 8. From autoscaler 1.35 the entries `yes` and `1.10` become \
        `true` and `1.1`. An empty entry matches every group. An entry that is indented under the \
        one before it is folded into that one. `\\b` in double quotes is a backspace. Whatever \
        follows a second `---` is never read.",
    needs: None,
    applies_to: AppliesTo::AnyCopy,
    check,
};

fn check(context: &RuleContext) -> Vec<Diagnostic> {
    flaws::diagnose(context, |flaw| describe(context, flaw))
}

fn describe(context: &RuleContext, flaw: &FlawKind) -> Option<Diagnostic> {
    let warning = match flaw {
        FlawKind::SurprisingKey { text, priority } => {
            let message = format!("the key {} is read as priority {priority}", quote(text));
            Diagnostic::warning(message).help("write the number that you mean in plain decimal")
        }
        FlawKind::SurprisingEntry { text, reading } => {
            let message = format!(
                "YAML does not take {} for text, so from cluster-autoscaler 1.35 on, or through \
                 Helm, the pattern is {}",
                quote(text),
                quote(reading)
            );
            let help = flaws::quoting_help(context, format!("write '{text}', with the quotes"));
            Diagnostic::warning(message).help(help)
        }
        FlawKind::EmptyEntry => {
            let help = "remove it, quote what YAML takes for a comment or a tag, or write .* if \
                        you mean that";
            Diagnostic::warning("this entry is empty, so it matches every group").help(help)
        }
        FlawKind::FoldedEntry { text } => {
            let pattern = quote(text);
            let message = format!("these entries are folded into the one pattern {pattern}");
            Diagnostic::warning(message).help("put every `-` of the list in the same column")
        }
        FlawKind::ControlCharacter { text } => {
            let message = format!(
                "the pattern {} holds a control character or a line break, which no id does",
                quote(text)
            );
            Diagnostic::warning(message)
                .help("write it on one line in single quotes, where a backslash is itself")
        }
        FlawKind::SecondDocument => {
            Diagnostic::warning("the autoscaler stops reading the payload before this")
                .help("remove the `---` above it, or indent it like the first key")
        }
        _ => return None,
    };
    Some(warning)
}
