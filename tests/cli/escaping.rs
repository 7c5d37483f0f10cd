//! File names and patterns stay text in every output format, whatever characters they contain.

use serde_json::json;

use crate::support::*;

const FILE: &str = "a\n::error::b,%0A|`\x1b[31m.yaml";
const PATTERN: &str = "x\n::error::y%0A|``z\x1b]0;\u{202E}\u{200F} ::b";

fn run(arguments: &str) -> Run {
    let dir = Dir::new();
    dir.write(FILE, json_configmap(&format!("1: [{}]", json!(PATTERN))))
        .write("live", "2: [.*]");
    let group = format!("--group={PATTERN}");
    let mut arguments: Vec<&str> = arguments.split(' ').collect();
    arguments.extend([FILE, &group, "--group=other"]);
    dir.run_with(&arguments)
}

#[test]
fn nothing_reaches_a_terminal_or_a_runner_as_a_command() {
    for arguments in [
        "check",
        "explain",
        "explain --format markdown",
        "diff --live live",
        "diff --live live --format markdown",
        "simulate --unavailable z",
    ] {
        let run = run(arguments)
            .prints("\\n::error::y")
            .hides("\x1b")
            .hides("\u{202E}");
        assert!(
            !(run.stdout + &run.stderr)
                .lines()
                .any(|line| line.trim_start().starts_with("::")),
            "{arguments}"
        );
    }
}

#[test]
fn no_format_passes_on_a_command_or_a_control_character() {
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
fn a_github_annotation_is_one_line() {
    let run = run("check --format github").exits(1).hides("\x1b");
    assert_eq!(
        run.stdout.lines().count(),
        self::run("check --format json").rules().len()
    );
    run.prints("file=a%0A%3A%3Aerror%3A%3Ab%2C%250A|`")
        .prints("x%0A::error::y%250A|");
}

#[test]
fn markdown_keeps_its_cells_and_its_code_spans() {
    run("explain --format markdown").prints("| ``` x\\n::error::y%0A\\|``z");
}

#[test]
fn json_formats_carry_the_text_unchanged() {
    assert_eq!(
        run("explain --format json").json()["groups"][0]["pattern"],
        PATTERN
    );
    assert_eq!(
        run("diff --live live --format json").json()["changes"][1]["pattern"],
        PATTERN
    );
    assert!(
        run("check --format json")
            .rows("findings", |finding| finding["file"] == FILE)
            .contains(&true)
    );
    run("check --format gitlab").prints(&json!(FILE).to_string());
    run("check --format sarif").prints("\"a%0A%3A%3Aerror%3A%3Ab%2C%250A%7C%60%1B%5B31m.yaml\"");
}
