use crate::analysis::why::Diagnosis;
use crate::report::markdown::{block, inline};
use crate::report::terminal::{Terminal, escape, paragraph};

/// Whatever may hold a log's words goes into a code block.
pub fn write(account: &Diagnosis) -> String {
    let mut sections = vec![format!("**{}**\n", super::verdict(account))];
    for cause in &account.causes {
        let lines: String = super::evidence(cause)
            .iter()
            .map(|line| format!("\n{line}"))
            .collect();
        sections.push(format!("### {}\n", cause.kind.name()));
        sections.push(block(
            "text",
            &format!(
                "{}\n",
                (paragraph(&escape(&cause.message), "") + &lines).trim_end()
            ),
        ));
        sections.extend(
            super::help(account, cause)
                .into_iter()
                .map(|help| inline(&help) + "\n"),
        );
        sections.extend(
            super::remedies(account, cause)
                .map(|remedies| block("text", &super::remedy_table(remedies))),
        );
    }
    let caveats: String = super::notes(account)
        .map(|caveat| paragraph(&escape(caveat), ""))
        .collect();
    for (title, text) in [
        (
            "Attempts",
            super::timeline(account, Terminal::PLAIN).unwrap_or_default(),
        ),
        ("Notes", caveats),
    ] {
        if !text.is_empty() {
            sections.push(format!("### {title}\n\n{}", block("text", &text)));
        }
    }
    sections.join("\n")
}
