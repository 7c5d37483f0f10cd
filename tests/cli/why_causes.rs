//! `why` where the autoscaler never gets to choose, and where we cannot tell.

use serde_json::json;

use crate::support::*;
use crate::why::{causes, gzip, lines, log, of_log};

fn case(name: &str) -> Run {
    Dir::like(&format!("testdata/cases/why/{name}")).run("why . --format json")
}

#[test]
fn each_case_has_its_causes() {
    for (name, expected, words) in [
        (
            "loop-errors",
            "autoscaler-failing, no-template spot",
            "could not find instance type for spot.prod.example.com` (3 times)",
        ),
        ("no-template", "no-template spot", "m9i.large"),
        ("no-groups-found", "no-groups", "--nodes"),
        (
            "cloud-refusal",
            "autoscaler-failing",
            "we are unable to provision servers",
        ),
        ("limit-wordings", "cluster-limit", "[cpu]"),
        ("cluster-unhealthy", "cluster-limit", "Unhealthy"),
        ("stuck-after-failure", "stuck-upcoming spot", "minSize"),
        (
            "pasted-fragment",
            "at-max-size, does-not-fit",
            "1 Insufficient memory",
        ),
        (
            "from-zero-advice",
            "does-not-fit ondemand spot",
            "node-template/resources/ephemeral-storage",
        ),
        (
            "wrong-cluster",
            "backed-off spot-a spot-b spot-c",
            "The manifests are of another cluster",
        ),
    ] {
        assert_eq!(
            causes(&case(name).exits(1).prints(words)).join(", "),
            expected,
            "{name}"
        );
    }
    case("structured-log")
        .exits(2)
        .prints("a wording that we do not know");
    case("false-unmatched")
        .exits(2)
        .prints("disagree")
        .hides("matched no pattern");
}

#[test]
fn runs_on_aws_have_their_causes_and_the_reason_that_aws_gave() {
    for run in entries(project("testdata/recorded/aws/fallback")) {
        let result = Dir::like(run.to_str().unwrap())
            .run("why cluster.yaml autoscaler.log.gz --format json")
            .exits(1);
        let (expected, words) = match file_name(&run) {
            "reclaimed-min2-realtime" | "reclaimed-min2-silent" => {
                ("stuck-upcoming", "minSize of 2")
            }
            "silent-3-default" => ("going-round backed-off", ""),
            "zone-multi-ondemand" => ("backed-off does-not-fit", "only its first zone"),
            "failed-1" => ("backed-off", "MaxSpotInstanceCountExceeded"),
            "denied-1" => ("backed-off", "DescribeScalingActivities"),
            _ => ("backed-off", ""),
        };
        assert_eq!(
            result
                .rows("causes", |own| own["cause"].as_str().unwrap().to_owned())
                .join(" "),
            expected,
            "{run:?}"
        );
        result.prints(words).prints("\"doubts\": []");
    }
}

#[test]
fn a_death_is_a_cause_and_a_passing_error_is_quoted_once() {
    let start = lines(&[(0, "Cluster Autoscaler 1.33.0")]);
    for death in [
        "F0301 00:00:01.0 1 aws_cloud_provider.go:4] Failed to create AWS Manager: no region",
        "panic: runtime error: no region",
    ] {
        assert_eq!(
            causes(
                &of_log(format!("{start}{death}\n"))
                    .exits(1)
                    .prints("no region` (once)")
            ),
            ["autoscaler-failing"]
        );
    }
    let noise: String = (1..4)
        .map(|n| format!("E1225 23:59:0{n}.0 1 leaderelection.go:1] lease {n} is late\n"))
        .collect();
    let run = pipe(log("payload-sound") + &noise, "why --log - --format json")
        .exits(0)
        .prints("is late` (3 times)");
    assert_eq!(run.stdout.matches("is late").count(), 1);
}

#[test]
fn limits_and_missing_groups_are_told_by_events_too() {
    for (message, cause) in [
        (": 2 max cluster cpu limit reached", "cluster-limit"),
        (":", "no-groups"),
    ] {
        let row = format!(
            "5m  Normal  NotTriggerScaleUp  pod/web  pod didn't trigger scale-up{message}\n"
        );
        assert_eq!(causes(&pipe(row, "why - --format json").exits(1)), [cause]);
    }
}

#[test]
fn what_was_read_is_accounted_for() {
    let text = log("payload-sound");
    let text = text + &lines(&[(0, "2 other pods similar to a can't be scheduled on b")]);
    let read = &of_log(&text).exits(0).json()["read"];
    assert_eq!(
        [&read["lines"], &read["scans"]],
        [
            text.lines().count(),
            text.matches("Starting main loop").count()
        ]
    );
    assert!(read["from"].as_str() < read["to"].as_str());
}

#[test]
fn what_is_not_understood_is_never_no_cause() {
    let text = log("payload-sound");
    let cut: String = text.lines().map(|line| format!("{line:.90}\n")).collect();
    let structured =
        json!({"ts": 1.8e12, "msg": "Starting main loop", "iterationId": "a-1"}).to_string();
    for (text, doubt) in [
        (cut, "cut lines short"),
        (structured, "wording"),
        (
            text.replace("Autoscaler 1.30", "Autoscaler 1.40"),
            "1.22 to 1.36",
        ),
    ] {
        pipe(&text, "why --log -").exits(2).prints("Cannot tell");
        of_log(text).prints(doubt);
    }
    let dir = Dir::new();
    dir.write("a.log", &text)
        .write("b.log", "GET / 200\n")
        .run("why a.log b.log")
        .exits(2)
        .prints("is in b.log");
}

#[test]
fn a_broken_archive_is_an_error_and_an_unpacked_line_has_its_limit() {
    let packed = gzip(log("payload-sound").as_bytes());
    of_log(&packed[..packed.len() / 2]).refuses("broken or cut short");
    of_log(gzip(&vec![b'x'; 3 << 20])).refuses("longer than the limit");
}

#[test]
fn last_words_and_an_empty_cluster_are_causes() {
    for (line, cause) in [
        ("fatal error: concurrent map writes", "autoscaler-failing"),
        ("unknown flag: --foo", "autoscaler-failing"),
        (
            "W1225 16:59:00.000000 1 a.go:1] Cluster has no ready nodes.",
            "cluster-limit",
        ),
    ] {
        pipe(format!("{}{line}\n", log("payload-sound")), "why --log -")
            .exits(1)
            .prints(cause);
    }
}

#[test]
fn a_log_that_has_lost_what_matters_cannot_tell() {
    for width in [80, 100] {
        let cut = |line: &str| format!("{}\n", &line[..line.floor_char_boundary(width)]);
        pipe(
            log("fallback-timeout-1-json")
                .lines()
                .map(cut)
                .collect::<String>(),
            "why --log -",
        )
        .exits(2)
        .prints("cut");
    }
    let grepped: String = log("fallback-never-3")
        .split_inclusive('\n')
        .filter(|line| line.contains("priority.go"))
        .collect();
    pipe(grepped, "why --log -")
        .exits(2)
        .prints("lines are missing");
}
