//! Repositories as teams lay them out, each sound and faulty. Their truth is what the real tools render.

use serde_json::Value;

use crate::snapshots::assert_snapshot;
use crate::support::*;

/// The name of each layout, with the rules that can report its fault. A sound layout has none.
fn layouts() -> Vec<(String, Vec<String>)> {
    let mut layouts = Vec::new();
    for line in read(project("testdata/layouts/expected.tsv")).lines() {
        let mut cells = line
            .split('\t')
            .filter(|cell| *cell != "sound")
            .map(str::to_owned);
        layouts.push((cells.next().unwrap(), cells.collect()));
    }
    layouts
}

/// The names of the layouts, without `.sound` or `.faulty`.
fn shapes() -> Vec<String> {
    layouts()
        .iter()
        .filter_map(|(name, _)| name.strip_suffix(".faulty"))
        .map(str::to_owned)
        .collect()
}

/// The rules of the warnings and errors.
fn alarms(run: &Run) -> Vec<String> {
    run.findings()
        .iter()
        .filter(|own| !own.starts_with("note"))
        .map(|own| own.split(' ').nth(1).unwrap().to_owned())
        .collect()
}

/// The exit code of a run that answered "no" or "cannot tell". Success, a panic or a signal fails the test.
#[track_caller]
fn failure_code(run: &Run) -> i32 {
    match run.code {
        Some(code @ (1 | 2)) => code,
        _ => panic!("expected exit code 1 or 2: {run:#?}"),
    }
}

fn describe_finding(finding: &Value) -> String {
    let severity = finding["severity"].as_str().unwrap();
    let rule = finding["rule"].as_str().unwrap();
    let file = finding["file"].as_str().unwrap_or("(no file)");
    format!("  {severity} {rule} {file}:{}\n", finding["line"])
}

/// The snapshot pins each result. The assertions keep a wrong result out of a renewed snapshot.
#[test]
fn no_layout_gets_a_false_all_clear_or_a_false_alarm() {
    let dir = Dir::like("testdata/layouts");
    let must_be_judged = read(project("testdata/layouts/judged.txt"));
    let mut results = String::new();
    for (name, expected) in layouts() {
        let run = Run::of(
            dir.command(BINARY)
                .current_dir(dir.path(&name))
                .args(["check", ".", "--format", "json"]),
            b"",
        );
        let alarms = alarms(&run);
        let code = if expected.is_empty() && alarms.is_empty() {
            assert_eq!(run.code, Some(0), "{name}");
            0
        } else {
            let is_right = alarms.iter().any(|rule| expected.contains(rule));
            let is_unjudged =
                !alarms.is_empty() && alarms.iter().all(|rule| rule == "misread-input");
            let may_doubt = must_be_judged
                .lines()
                .all(|shape| Some(shape) != name.split('.').next());
            assert!(is_right || (is_unjudged && may_doubt), "{name}: {alarms:?}");
            failure_code(&run)
        };
        results += &format!("{name}: exit {code}\n");
        results.extend(run.rows("findings", describe_finding));
    }
    assert_snapshot("layouts-check.txt", &results);
}

#[test]
fn no_change_from_sound_to_faulty_passes_a_review() {
    let dir = Dir::like("testdata/layouts");
    let mut results = String::new();
    for shape in shapes() {
        let run = dir.run(&format!("review {shape}.faulty --base-path {shape}.sound"));
        results += &format!("{shape}: exit {}\n", failure_code(&run));
    }
    assert_snapshot("layouts-review.txt", &results);
}

#[test]
#[ignore = "needs git"]
fn a_review_against_a_commit_has_the_same_exit_codes() {
    let dir = Dir::like("testdata/layouts");
    let mut results = String::new();
    for shape in shapes() {
        let change = format!(
            "cd {shape}.sound; {}; mv .git ../{shape}.faulty; cd ../{shape}.faulty",
            crate::review::COMMIT
        );
        dir.bash(&change).exits(0);
        let run = dir.run(&format!("review {shape}.faulty --base main"));
        results += &format!("{shape}: exit {}\n", failure_code(&run));
    }
    assert_eq!(results, read(project("tests/snapshots/layouts-review.txt")));
}

#[test]
fn each_case_has_its_right_result() {
    let check = |case: &str, options: &str| {
        Dir::like(&format!("testdata/cases/input/{case}")).run(&format!("check . {options}"))
    };
    for (case, code, expected) in [
        (
            "values-of-two-environments",
            1,
            &["no-patterns", "expander-not-priority"][..],
        ),
        ("placeholder-drops-group", 1, &["misread-input"]),
        ("tf-directive-as-payload", 2, &["misread-input"]),
        ("tf-mentions-the-name", 0, &[]),
        ("tf-values-file", 0, &[]),
        ("configmap-by-kubectl", 1, &["misread-input"]),
        ("vendored-chart", 2, &[]),
        ("stray-group-stops-cluster", 1, &["misread-input"]),
        ("helm-custom-args", 1, &["expander-not-priority"]),
        ("helm-capi-namespace", 1, &["wrong-location"]),
        ("expander-least-nodes", 1, &["invalid-expander"]),
    ] {
        assert_eq!(
            alarms(&check(case, "--format json").exits(code)),
            expected,
            "{case}"
        );
    }
    check("broken-not-template", "--fail-on error")
        .exits(2)
        .says("indentation");
    check("nothing-judged-exit", "--fail-on error").exits(2);
    check("kops-terraform-provider", "")
        .exits(2)
        .prints("kops get");
    check("jsonnet-as-yaml", "").hides("indentation");
    check("second-overlay-missed", "")
        .prints("envs/blue")
        .prints("envs/green");
    assert_eq!(
        check("copies-of-one-cluster", "")
            .exits(2)
            .stderr
            .matches("two variants")
            .count(),
        1
    );
    for case in ["helm-no-deployment", "no-priorities-no-findings"] {
        check(case, "").exits(0).prints("1 note");
    }
    let dir = Dir::like("testdata/cases/input");
    dir.run("render owner-by-a-word --cluster prod.example.com")
        .refuses("--namespace");
    dir.run("simulate simulate-exit-no-expander").exits(1);
    dir.run("explain explain-own-pattern-idle")
        .exits(0)
        .hides("no known group");
    let seconds = |file: &str| {
        let options = "--group spot --group ondemand --unavailable spot --format json";
        dir.run(&format!(
            "simulate helm-default-cloud/{file}.yaml {options}"
        ))
        .json()["fails_after_seconds"]
            .clone()
    };
    assert_eq!([seconds("values"), seconds("explicit")], [60, 60]);
    dir.run("check glob-help/priorities.yaml --groups glob-help/ids")
        .prints("write .*pool-2.*");
}
