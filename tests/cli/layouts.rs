//! Repositories as teams lay them out, each sound and faulty. Their truth is what the real tools render.

use crate::support::*;

/// Each layout with the rules that must fire.
fn layouts() -> Vec<(String, Vec<String>)> {
    let layout = |line: &str| {
        let mut cells = line
            .split('\t')
            .filter(|cell| *cell != "sound")
            .map(str::to_owned);
        (cells.next().unwrap(), cells.collect())
    };
    read(project("testdata/layouts/expected.tsv"))
        .lines()
        .map(layout)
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

#[test]
fn no_layout_gets_a_false_all_clear_or_a_false_alarm() {
    let (dir, must_be_judged) = (
        Dir::like("testdata/layouts"),
        read(project("testdata/layouts/judged.txt")),
    );
    for (name, expected) in layouts() {
        let run = Run::of(
            dir.command(BINARY)
                .current_dir(dir.path(&name))
                .args(["check", ".", "--format", "json"]),
            b"",
        );
        let alarms = alarms(&run);
        let is_right = if expected.is_empty() {
            run.code == Some(0)
        } else {
            alarms.iter().any(|rule| expected.contains(rule))
        };
        let is_unjudged = run.code != Some(0)
            && !alarms.is_empty()
            && alarms.iter().all(|rule| rule == "misread-input");
        let may_doubt = must_be_judged
            .lines()
            .all(|shape| Some(shape) != name.split('.').next());
        assert!(is_right || (is_unjudged && may_doubt), "{name}: {alarms:?}");
    }
}

#[test]
fn no_change_from_sound_to_faulty_passes_a_review() {
    let dir = Dir::like("testdata/layouts");
    for shape in layouts()
        .iter()
        .filter_map(|(name, _)| name.strip_suffix(".faulty"))
    {
        assert_ne!(
            dir.run(&format!("review {shape}.faulty --base-path {shape}.sound"))
                .code,
            Some(0),
            "{shape}"
        );
    }
}

#[test]
#[ignore = "needs git"]
fn nor_does_it_in_a_repository() {
    let dir = Dir::like("testdata/layouts");
    for shape in layouts()
        .iter()
        .filter_map(|(name, _)| name.strip_suffix(".faulty"))
    {
        let change = format!(
            "cd {shape}.sound; {}; mv .git ../{shape}.faulty; cd ../{shape}.faulty",
            crate::review::COMMIT
        );
        dir.bash(&change).exits(0);
        assert_ne!(
            dir.run(&format!("review {shape}.faulty --base main")).code,
            Some(0),
            "{shape}"
        );
    }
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
