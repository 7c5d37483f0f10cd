use crate::analysis::lint::{Rule, RuleContext};
use crate::model::priorities::FlawKind;
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::prose::quote;

pub static RULE: Rule = Rule {
    name: "surprising-scalar",
    severity: Severity::Warning,
    summary: "a key or an entry that YAML reads as something else",
    about: "The key `010` is octal 8. From autoscaler 1.35 the entries `yes` and `1.10` become `true` and `1.1`. An \
        empty entry matches every group. An entry that is indented under the one before it is folded into that one. \
        `\\b` in double quotes is a backspace. Whatever follows a second `---` is never read.",
    needs: None,
    check,
};

fn check(case: &RuleContext) -> Vec<Diagnostic> {
    case.flaws(|flaw| {
        let (message, help): (String, String) = match flaw {
            FlawKind::OddKey { text, priority } => (
                format!("the key {} is read as priority {priority}", quote(text)),
                "write the number that you mean in plain decimal".into(),
            ),
            FlawKind::OddEntry { text, reading } => (
                format!(
                    "YAML does not take {} for text, so from cluster-autoscaler 1.35 on, or through Helm, the \
                     pattern is {}",
                    quote(text),
                    quote(reading)
                ),
                case.quoting_help(format!("write '{text}', with the quotes")),
            ),
            FlawKind::EmptyEntry => (
                "this entry is empty, so it matches every group".into(),
                "remove it, quote what YAML takes for a comment or a tag, or write .* if you mean that".into(),
            ),
            FlawKind::FoldedEntry { text } => (
                format!("these entries are folded into the one pattern {}", quote(text)),
                "put every `-` of the list in the same column".into(),
            ),
            FlawKind::ControlCharacter { text } => (
                format!("the pattern {} holds a control character or a line break, which no id does", quote(text)),
                "write it on one line in single quotes, where a backslash is itself".into(),
            ),
            FlawKind::SecondDocument => (
                "the autoscaler stops reading the payload before this".into(),
                "remove the `---` above it, or indent it like the first key".into(),
            ),
            _ => return None,
        };
        Some(Diagnostic::warning(message).help(help))
    })
}
