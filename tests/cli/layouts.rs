//! `check` and `review` on whole repositories that deploy the autoscaler with Helm, kustomize, Flux, Argo CD or Terraform.
//!
//! Each layout in `testdata/layouts` has a valid variant, `NAME.sound`, and one with a single fault, `NAME.faulty`.
//! Snapshots pin the exact results. The assertions keep a wrong result out of a renewed snapshot.

use serde_json::Value;

use crate::snapshots::assert_snapshot;
use crate::support::*;

/// A row of `expected.tsv`.
struct Layout {
    name: String,
    /// The rule that reports the fault of the faulty variant.
    rule: String,
    /// Whether it is acceptable to report that the files could not be checked.
    may_be_unchecked: bool,
}

impl Layout {
    fn is_acceptably_unchecked(&self, rules: &[String]) -> bool {
        self.may_be_unchecked
            && !rules.is_empty()
            && rules.iter().all(|rule| rule == "misread-input")
    }
}

fn layouts() -> Vec<Layout> {
    testdata::read("layouts/expected.tsv")
        .lines()
        .skip(1)
        .map(parse_layout)
        .collect()
}

fn parse_layout(row: &str) -> Layout {
    let cells: Vec<&str> = row.split('\t').collect();
    let [name, rule, may_be_unchecked @ ("yes" | "no")] = cells[..] else {
        panic!("invalid row in expected.tsv: {row}");
    };
    Layout {
        name: name.to_owned(),
        rule: rule.to_owned(),
        may_be_unchecked: may_be_unchecked == "yes",
    }
}

/// Returns the exit code of a run that answered "no" or "cannot tell". Success, a panic or a signal fails the test.
#[track_caller]
fn failure_code(run: &Run) -> i32 {
    match run.code {
        Some(code @ (1 | 2)) => code,
        _ => panic!("expected exit code 1 or 2: {run:#?}"),
    }
}

fn check_variant(dir: &Dir, variant: &str) -> Run {
    let mut command = dir.command(BINARY);
    command
        .current_dir(dir.path(variant))
        .args(["check", ".", "--format", "json"]);
    Run::of(&mut command, b"")
}

fn assert_fault_is_reported(layout: &Layout, run: &Run) {
    let rules = run.rules_above_note();
    assert!(
        rules.contains(&layout.rule) || layout.is_acceptably_unchecked(&rules),
        "{}.faulty: {rules:?}",
        layout.name
    );
    failure_code(run);
}

fn assert_no_false_alarm(layout: &Layout, run: &Run) {
    let rules = run.rules_above_note();
    if rules.is_empty() {
        assert_eq!(run.code, Some(0), "{}.sound", layout.name);
    } else {
        assert!(
            layout.is_acceptably_unchecked(&rules),
            "{}.sound: {rules:?}",
            layout.name
        );
        failure_code(run);
    }
}

fn describe_result(variant: &str, run: &Run) -> String {
    let findings = run.rows("findings", describe_finding).concat();
    format!("{variant}: exit {}\n{findings}", run.code.unwrap())
}

fn describe_finding(finding: &Value) -> String {
    let severity = finding["severity"].as_str().unwrap();
    let rule = finding["rule"].as_str().unwrap();
    let file = finding["file"].as_str().unwrap_or("(no file)");
    format!("  {severity} {rule} {file}:{}\n", finding["line"])
}

#[test]
fn no_layout_gets_a_false_all_clear_or_a_false_alarm() {
    let dir = Dir::like("testdata/layouts");
    let mut results = String::new();
    for layout in layouts() {
        let faulty = format!("{}.faulty", layout.name);
        let run = check_variant(&dir, &faulty);
        assert_fault_is_reported(&layout, &run);
        results += &describe_result(&faulty, &run);

        let valid = format!("{}.sound", layout.name);
        let run = check_variant(&dir, &valid);
        assert_no_false_alarm(&layout, &run);
        results += &describe_result(&valid, &run);
    }
    assert_snapshot("layouts-check.txt", &results);
}

#[test]
fn no_change_from_the_valid_to_the_faulty_variant_passes_a_review() {
    let dir = Dir::like("testdata/layouts");
    let mut results = String::new();
    for Layout { name, .. } in layouts() {
        let run = dir.run(&format!("review {name}.faulty --base-path {name}.sound"));
        results += &format!("{name}: exit {}\n", failure_code(&run));
    }
    assert_snapshot("layouts-review.txt", &results);
}

#[test]
#[ignore = "needs git"]
fn a_review_against_a_commit_has_the_same_exit_codes() {
    let dir = Dir::like("testdata/layouts");
    let commit = crate::review::COMMIT;
    let mut results = String::new();
    for Layout { name, .. } in layouts() {
        // The valid variant becomes the last commit, and the faulty one the working tree.
        dir.bash(&format!(
            "cd {name}.sound; {commit}; mv .git ../{name}.faulty"
        ))
        .exits(0);
        let run = dir.run(&format!("review {name}.faulty --base main"));
        results += &format!("{name}: exit {}\n", failure_code(&run));
    }
    assert_eq!(results, read(project("tests/snapshots/layouts-review.txt")));
}
