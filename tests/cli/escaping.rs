//! File names and patterns stay text in every output format, whatever characters they contain.

use serde_json::json;

use crate::support::*;

/// A file name with a line break, a GitHub workflow command, Markdown and a terminal escape.
const FILE: &str = "a\n::error::b,%0A|`\x1b[31m.yaml";

/// A pattern and group ID with the same, and with characters that change the text's direction.
const PATTERN: &str = "x\n::error::y%0A|``z\x1b]0;\u{202E}\u{200F} ::b";

fn run_with_unsafe_text(arguments: &str) -> Run {
    let dir = Dir::new();
    dir.write(FILE, json_configmap(&format!("1: [{}]", json!(PATTERN))))
        .write("live", "2: [.*]");
    let group = format!("--group={PATTERN}");
    let mut arguments: Vec<&str> = arguments.split(' ').collect();
    arguments.extend([FILE, &group, "--group=other"]);
    dir.run_with(&arguments)
}

#[test]
fn text_and_markdown_contain_no_terminal_escape_or_workflow_command() {
    for arguments in [
        "check",
        "explain",
        "explain --format markdown",
        "diff --live live",
        "diff --live live --format markdown",
        "simulate --unavailable z",
    ] {
        let run = run_with_unsafe_text(arguments)
            .prints("\\n::error::y")
            .hides("\x1b")
            .hides("\u{202E}");
        for line in run.stdout.lines().chain(run.stderr.lines()) {
            // GitHub Actions runs a line that starts with `::` as a command.
            assert!(!line.trim_start().starts_with("::"), "{arguments}: {line}");
        }
    }
}

#[test]
fn no_format_of_check_passes_on_a_log_command_or_a_control_character() {
    let input = configmap("1: ['##[error]a', \"\\u009B\u{202E}\u{200F}\"] # ##[group]");
    for format in ["text", "json", "github", "gitlab", "sarif"] {
        let run = pipe(&input, &format!("check - --group z --format {format}"))
            .exits(1)
            .prints("error]a");
        run.hides("##[")
            .hides("\u{9B}")
            .hides("\u{202E}")
            .hides("\u{200F}");
    }
}

#[test]
fn each_github_annotation_is_one_line() {
    let findings = run_with_unsafe_text("check --format json").rules();
    let run = run_with_unsafe_text("check --format github")
        .exits(1)
        .hides("\x1b");
    assert_eq!(run.stdout.lines().count(), findings.len());
    run.prints("file=a%0A%3A%3Aerror%3A%3Ab%2C%250A|`")
        .prints("x%0A::error::y%250A|");
}

#[test]
fn markdown_keeps_its_cells_and_its_code_spans() {
    run_with_unsafe_text("explain --format markdown").prints("| ``` x\\n::error::y%0A\\|``z");
}

#[test]
fn json_carries_a_pattern_unchanged() {
    let explanation = run_with_unsafe_text("explain --format json").json();
    assert_eq!(explanation["groups"][0]["pattern"], PATTERN);
    let diff = run_with_unsafe_text("diff --live live --format json").json();
    assert_eq!(diff["changes"][1]["pattern"], PATTERN);
}

#[test]
fn json_and_gitlab_carry_a_file_name_unchanged() {
    let files = run_with_unsafe_text("check --format json")
        .rows("findings", |finding| finding["file"].clone());
    assert!(files.contains(&json!(FILE)), "{files:?}");
    run_with_unsafe_text("check --format gitlab").prints(&json!(FILE).to_string());
}

#[test]
fn sarif_percent_encodes_a_file_name() {
    run_with_unsafe_text("check --format sarif")
        .prints("\"a%0A%3A%3Aerror%3A%3Ab%2C%250A%7C%60%1B%5B31m.yaml\"");
}
