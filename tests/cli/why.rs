//! `why`, on runs of a real cluster-autoscaler 1.30.0 and on logs as people have them.

use serde_json::{Value, json};

use crate::support::*;

pub fn recorded(run: &str, file: &str) -> String {
    testdata::read(&format!("recorded/autoscaler/{run}/{file}"))
}

pub fn log(run: &str) -> String {
    recorded(run, "autoscaler.log")
}

fn in_run(run: &str, arguments: &str) -> Run {
    Dir::like(&format!("testdata/recorded/autoscaler/{run}")).run(&format!("why {arguments}"))
}

pub fn of_log(text: impl AsRef<[u8]>) -> Run {
    pipe(text, "why --log - --format json")
}

fn short(id: &Value) -> &str {
    id.as_str()
        .unwrap()
        .trim_start_matches("MachineDeployment/default/")
        .trim_end_matches(".prod.example.com")
}

/// Each as its name and its groups, sorted.
pub fn causes(run: &Run) -> Vec<String> {
    run.rows("causes", |cause| {
        let mut groups: Vec<&str> = cause["groups"]
            .as_array()
            .unwrap()
            .iter()
            .map(short)
            .collect();
        groups.sort();
        [&[cause["cause"].as_str().unwrap()], &groups[..]]
            .concat()
            .join(" ")
    })
}

pub fn attempts(run: &Run) -> Vec<String> {
    run.rows("attempts", |own| {
        format!(
            "{} {}",
            short(&own["group"]),
            own["outcome"].as_str().unwrap()
        )
    })
}

/// Messages, each after a header with this many minutes.
pub fn lines(messages: &[(u32, &str)]) -> String {
    messages
        .iter()
        .map(|(minute, text)| {
            format!(
                "I0301 {:02}:{:02}:00.000000       1 x.go:1] {text}\n",
                minute / 60,
                minute % 60
            )
        })
        .collect()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    std::io::Read::read_to_end(
        &mut flate2::read::GzEncoder::new(bytes, flate2::Compression::fast()),
        &mut packed,
    )
    .unwrap();
    packed
}

/// Each group is tried, and times out 15 minutes later. `pause` minutes pass before the next.
fn failing_in_turn(groups: &[&str], pause: u32) -> String {
    let turn = |(group, n): (&&str, u32)| {
        let start = n * (15 + pause);
        lines(&[
            (start, &format!("Scale-up: setting group {group} size to 1")),
            (
                start + 15,
                &format!("Scale-up timed out for node group {group} after 15m0.1s"),
            ),
        ])
    };
    groups.iter().zip(0..).map(turn).collect()
}

#[test]
fn each_recorded_run_has_its_causes_with_or_without_the_configmap() {
    const SPOT: &str = "spot-a spot-b spot-c";
    for (run, expected) in [
        ("payload-sound", ""),
        ("chain-least-waste", ""),
        ("payload-anchored-bare-name", ""),
        ("payload-quoted-keys", "payload-rejected"),
        ("payload-empty", "payload-rejected"),
        ("payload-broken-while-running", "payload-rejected"),
        ("payload-missing", "priorities-unused"),
        (
            "payload-unmatched-group",
            "group-unmatched gpu spot-b spot-c",
        ),
        ("fallback-quick-1", "backed-off spot-a"),
        ("fallback-refused-3", "backed-off SPOT"),
        ("fallback-advice-backoff-3", "backed-off SPOT"),
        ("fallback-balanced-3", "backed-off SPOT"),
        ("fallback-timeout-3", "going-round SPOT, backed-off SPOT"),
        ("fallback-never-3", "going-round SPOT, backed-off SPOT"),
        ("top-at-max", "at-max-size spot-a"),
        ("top-tainted", "does-not-fit spot-a"),
        (
            "nothing-fits",
            "at-max-size ondemand, does-not-fit gpu SPOT",
        ),
        ("balance-one-pod", "balanced ondemand"),
    ] {
        let paths = if run == "payload-missing" {
            ""
        } else {
            "priority-configmap.yaml"
        };
        for paths in ["", paths] {
            let result = in_run(run, &format!("{paths} --log autoscaler.log --format json"))
                .exits((!expected.is_empty()).into());
            assert_eq!(
                causes(&result).join(", "),
                expected.replace("SPOT", SPOT),
                "{run} {paths}"
            );
            let text = log(run);
            for line in result
                .rows("causes", |cause| {
                    cause["evidence"].as_array().unwrap().clone()
                })
                .concat()
            {
                let real = text
                    .lines()
                    .nth(line["line"].as_u64().unwrap() as usize - 1)
                    .unwrap();
                assert!(
                    line["file"] == "autoscaler.log"
                        && real.contains(line["text"].as_str().unwrap().trim_end_matches("..."))
                );
            }
        }
    }
}

#[test]
fn attempts_have_their_time_priority_and_outcome() {
    let result = in_run(
        "fallback-quick-1",
        "priority-configmap.yaml --log autoscaler.log --format json",
    )
    .exits(1);
    assert_eq!(
        result.rows("attempts", |own| json!([
            own["time"],
            own["group"],
            own["priority"],
            own["outcome"]
        ])),
        [
            json!([
                "2026-12-25T16:15:03.434167Z",
                "spot-a.prod.example.com",
                50,
                "failed"
            ]),
            json!([
                "2026-12-25T16:15:10.564037Z",
                "ondemand.prod.example.com",
                10,
                "succeeded"
            ]),
        ]
    );
    for (run, expected) in [
        ("fallback-timeout-1", "spot-a timed-out, ondemand succeeded"),
        (
            "fallback-timeout-1-json",
            "spot-a timed-out, ondemand succeeded",
        ),
        (
            "fallback-timeout-1-v2",
            "spot-a timed-out, ondemand unknown",
        ),
        (
            "fallback-timeout-1-default-v",
            "spot-a timed-out, ondemand unknown",
        ),
        (
            "fallback-refused-3",
            "spot-b failed, spot-c failed, spot-a failed, ondemand succeeded",
        ),
        ("balance-one-pod", "ondemand succeeded"),
        ("nothing-fits", ""),
    ] {
        assert_eq!(attempts(&of_log(log(run))).join(", "), expected, "{run}");
    }
    for run in [
        "payload-sound",
        "payload-missing",
        "payload-quoted-keys",
        "payload-unmatched-group",
        "fallback-never-3",
        "top-at-max",
        "top-tainted",
    ] {
        let text = log(run);
        let real = text.lines().filter_map(|line| {
            line.split_once("] Scale-up: setting group ")?
                .1
                .split(' ')
                .next()
        });
        assert_eq!(
            of_log(&text).rows("attempts", |own| own["group"].clone()),
            real.collect::<Vec<_>>(),
            "{run}"
        );
    }
}

#[test]
fn going_round_gets_remedies_on_the_timers_that_were_seen() {
    pipe(log("fallback-never-3"), "why --log -")
        .prints("backoffs of 30s to 3m and a scan every 1s")
        .prints("by timeout (1m30s)")
        .prints("with things as they are                never")
        .prints("with an initial backoff of 4m          4m33s");
}

#[test]
fn a_retry_is_going_round_only_if_it_kept_a_lower_tier_waiting() {
    let goes_round = |groups: &[&str], pause: u32, payload: &str| {
        let dir = Dir::new();
        let path = if payload.is_empty() {
            ""
        } else {
            dir.write("map", configmap(payload));
            "map"
        };
        let result = dir
            .pipe(
                failing_in_turn(groups, pause),
                &format!("why {path} --log - --format json"),
            )
            .exits(1);
        causes(&result)[0].starts_with("going-round")
    };
    let tiers = "50: [a$, b$]\n40: [c$]\n10: [d$]";
    assert!(goes_round(&["a", "b", "a"], 0, tiers) && goes_round(&["a", "b", "a"], 0, ""));
    assert!(goes_round(&["spot-a", "spot-c", "spot-a"], 0, tiers));
    assert!(
        !goes_round(&["a", "c", "a"], 0, tiers) && !goes_round(&["a", "b", "a"], 0, "50: [a, b]")
    );
    assert!(!goes_round(&["a", "b", "a"], 30, tiers) && !goes_round(&["a", "a"], 0, tiers));
    assert!(!goes_round(&["spot", "ondemand", "spot"], 0, ""));

    let restart = lines(&[
        (30, "Cluster Autoscaler 1.34.0"),
        (30, "Scale-up: setting group a size to 1"),
    ]);
    assert_eq!(
        causes(&of_log(failing_in_turn(&["a", "b"], 0) + &restart)),
        ["backed-off a b"]
    );
}

#[test]
fn going_round_is_told_from_what_other_pods_bring_about() {
    let grow = |group: &str| format!("Scale-up: setting group {group} size to 1");
    let fail = |group: &str| format!("Scale-up timed out for node group {group} after 15m0.1s");
    let done = |group: &str| format!("Scale up in group {group} finished successfully in 2m");
    let goes_round = |between: &[(u32, String)], after: &[(u32, String)]| {
        let start = [
            (0, "Starting main loop".into()),
            (0, grow("spot-a")),
            (15, fail("spot-a")),
            (15, grow("spot-b")),
        ];
        let all = [
            &start,
            between,
            &[(30, fail("spot-b"))],
            after,
            &[(33, grow("spot-a"))],
        ]
        .concat();
        let text = lines(
            &all.iter()
                .map(|(minute, text)| (*minute, text.as_str()))
                .collect::<Vec<_>>(),
        );
        causes(&of_log(text))[0] == "going-round spot-a spot-b"
    };
    let nothing = [30, 31, 32].map(|minute| (minute, "No expansion options".to_owned()));
    assert!(goes_round(
        &[(20, grow("ondemand-gpu")), (22, done("ondemand-gpu"))],
        &[]
    ));
    assert!(goes_round(&[(15, grow("spot-b"))], &[]) && goes_round(&nothing, &nothing[..1]));
    assert!(
        !goes_round(&[], &[(30, grow("ondemand")), (32, done("ondemand"))])
            && !goes_round(&[], &nothing)
    );
}

#[test]
fn a_failure_is_not_of_an_attempt_long_before() {
    let text = lines(&[
        (0, "Scale-up: setting group a size to 1"),
        (300, "Scale-up timed out for node group a after 15m0.1s"),
        (300, "Skipping node group spot - max size reached"),
        (400, "Best option to resize: ondemand"),
    ]);
    assert_eq!(
        attempts(&of_log(&text)),
        ["a unknown", "a timed-out", "ondemand unknown"]
    );
    assert_eq!(causes(&of_log(&text)), ["backed-off a"]);
}

#[test]
fn a_failure_is_told_with_what_came_after() {
    of_log(log("fallback-quick-1")).prints("Then ondemand.prod.example.com was tried.");
    of_log(log("fallback-never-3")).prints("no attempt on another group after that");
    of_log(lines(&[(
        0,
        "Node group a is not ready for scaleup - unhealthy",
    )]))
    .prints("a became unhealthy");
}

#[test]
fn the_manifests_and_the_pod_tell_whether_a_group_is_for_other_pods() {
    let text = lines(&[
        (0, "Skipping node group spot-gpu.c.io - max size reached"),
        (0, "Best option to resize: ondemand.c.io"),
    ]);
    of_log(&text)
        .exits(1)
        .prints("at-max-size")
        .prints("the manifests and --pod would tell");
    let dir = Dir::new();
    dir.write(
        "m.yaml",
        cluster()
            + &spot("spot-gpu", 50, "taints: ['a=b:NoSchedule']")
            + &sized("ondemand", 10, ""),
    );
    dir.write("web", crate::fit::workload("web", "containers: []"))
        .write(
            "job",
            crate::fit::workload(
                "job",
                "containers: [], tolerations: [{key: a, operator: Exists}]",
            ),
        );
    dir.pipe(&text, "why m.yaml --log -")
        .exits(0)
        .prints("perhaps preferred");
    dir.pipe(&text, "why m.yaml --log - --pod web")
        .exits(0)
        .hides("perhaps");
    dir.pipe(&text, "why m.yaml --log - --pod job")
        .exits(1)
        .prints("at-max-size");
    of_log(lines(&[
        (
            0,
            "Skipping node group a.masters.example.com - max size reached",
        ),
        (0, "No expansion options"),
    ]))
    .exits(0);
}

#[test]
fn no_cause_is_no_all_clear_where_the_input_hints_at_more() {
    in_run(
        "payload-anchored-bare-name",
        "priority-configmap.yaml --log autoscaler.log",
    )
    .exits(0)
    .prints("The pattern `^spot-a$` has a higher priority, 50,");
    let (dir, text) = (Dir::new(), lines(&[(0, "Best option to resize: a")]));
    dir.write("map", configmap("10: [a]\n-5: [b]"));
    dir.pipe(&text, "why map --log -")
        .exits(0)
        .prints("finds fault with the input too: negative-priority");
    dir.pipe(&text, "why map --log - --allow negative-priority")
        .exits(0)
        .hides("finds fault");
}

#[test]
fn a_group_that_would_have_lost_anyway_is_no_cause() {
    let text = lines(&[
        (0, "Skipping node group low - max size reached"),
        (
            0,
            "Pod web can't be scheduled on big, predicate checking error: taint",
        ),
        (0, "Node group old is not ready for scaleup - unhealthy"),
        (0, "Best option to resize: high"),
    ]);
    let dir = Dir::new();
    dir.write("map", configmap("50: [high]\n10: [.*]"))
        .pipe(&text, "why map --log -")
        .exits(0)
        .hides("perhaps");
    dir.write("map", configmap("5: [high]\n10: [low, big, old]"));
    assert_eq!(
        causes(&dir.pipe(&text, "why map --log - --format json")),
        ["backed-off old", "at-max-size low", "does-not-fit big"]
    );
    of_log(&text)
        .prints("Full, and perhaps preferred, which the manifests and --pod would tell: low.");
}

#[test]
fn unused_priorities_are_told_by_the_flag_the_refusal_or_the_deployment() {
    let choice = lines(&[(1, "Best option to resize: a")]);
    for (line, cause) in [
        (
            "FLAG: --expander=\"least-waste\"",
            "its expanders are `least-waste`",
        ),
        (
            "failed to list *v1.ConfigMap: configmaps is forbidden: User \"a\" cannot list resource",
            "may not read ConfigMaps",
        ),
    ] {
        of_log(lines(&[(0, line)]) + &choice)
            .exits(1)
            .prints("priorities-unused")
            .prints(cause);
    }
    let mended = lines(&[
        (0, "FLAG: --expander=\"random\""),
        (0, "FLAG: --expander=\"priority,random\""),
    ]);
    of_log(mended + &choice).exits(0);
    let dir = Dir::new();
    dir.write("scaler.yaml", deployment("v1.30.0", "--expander=random"));
    dir.pipe(&choice, "why scaler.yaml --log -")
        .exits(1)
        .prints("priorities-unused")
        .prints("--> scaler.yaml\n  15 | ");
    dir.pipe(log("payload-sound"), "why scaler.yaml --log -")
        .exits(0);
}

#[test]
fn a_log_reads_the_same_however_it_was_saved() {
    let gist = |text: &[u8]| {
        let result = of_log(text).exits(1);
        (
            causes(&result),
            attempts(&result),
            result.rows("attempts", |own| {
                own["time"].as_str().unwrap()[..19].to_owned()
            }),
        )
    };
    for run in ["fallback-timeout-3", "fallback-timeout-1-json"] {
        let text = log(run);
        let time = |line: &str| {
            if line.starts_with('{') {
                "2026-12-25T17:00:00Z".to_owned()
            } else {
                format!("2026-12-25T{}Z", &line[6..21])
            }
        };
        let each = |wrap: &dyn Fn(&str) -> String| {
            text.lines()
                .map(|line| wrap(line) + "\n")
                .collect::<String>()
                .into_bytes()
        };
        for (name, saved) in [
            ("kubectl", each(&|line| format!("[pod/scaler-1/main] {} {line}", time(line)))),
            ("CRI", each(&|line| format!("{} stderr F {line}", time(line)))),
            (
                "Docker",
                each(&|line| json!({"log": format!("{line}\n"), "stream": "stderr", "time": time(line)}).to_string()),
            ),
            ("gzip", gzip(text.as_bytes())),
            ("newest first", text.lines().rev().map(|line| format!("{line}\n")).collect::<String>().into_bytes()),
            ("twice", each(&|line| format!("{line}\n{line}"))),
            (
                "coloured",
                each(&|line| {
                    format!("\x1b[36mpod\x1b[0m {}", line.replace("group", "\x1b[01;31m\x1b[Kgroup\x1b[m\x1b[K"))
                }),
            ),
            (
                "CSV",
                [
                    b"time,message,pod\n".to_vec(),
                    each(&|line| format!("{},\"{}\",a", time(line), line.replace('"', "\"\""))),
                ]
                .concat(),
            ),
            ("nested", each(&|line| json!({"at": time(line), "_source": {"pod": "a", "body": line}}).to_string())),
            (
                "indented",
                format!("{:#}", json!({"events": Vec::from_iter(text.lines().map(|line| json!({"message": line})))}))
                    .into_bytes(),
            ),
            (
                "one line",
                json!(Vec::from_iter(text.lines().map(|line| json!({"line": line})))).to_string().into_bytes(),
            ),
            (
                "grep -n",
                text.lines()
                    .zip(1..)
                    .map(|(line, n)| format!("a.log:{n}:{line}\n--\n"))
                    .collect::<String>()
                    .into_bytes(),
            ),
            ("CRLF", each(&|line| format!("{line}\r"))),
            ("CR", text.replace('\n', "\r").into_bytes()),
            ("no-break spaces", each(&|line| line.replacen("   ", "\u{a0}\u{a0} ", 1))),
            ("quoted", each(&|line| format!("> {line}  "))),
            ("UTF-16", format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
            ("noise", [b"\0\xff\n", text.trim_end().as_bytes()].concat()),
        ] {
            assert_eq!(gist(&saved), gist(text.as_bytes()), "{run}: {name}");
        }
    }
}

#[test]
fn logs_are_taken_oldest_first_and_an_overlap_counts_once() {
    let text = log("fallback-never-3");
    let all: Vec<&str> = text.split_inclusive('\n').collect();
    let dir = Dir::new();
    dir.write("old.log", all[..120].concat())
        .write("new.log", all[120..].concat())
        .write("copy.log", all[50..200].concat());
    for logs in [
        "--log new.log --log old.log",
        "--log copy.log new.log old.log",
    ] {
        assert_eq!(
            attempts(&dir.run(&format!("why {logs} --format json"))),
            attempts(&of_log(&text)),
            "{logs}"
        );
    }
}

#[test]
fn a_night_may_run_into_the_new_year() {
    let text = "I1231 23:50:00.000000 1 x.go:1] Scale-up: setting group a size to 1
W0101 00:05:00.000000 1 x.go:1] Disabling scale-up for node group a until 2021-01-01 00:10:00 +0000 UTC m=+1; errorClass=Other; errorCode=timeout
I0101 00:05:10.000000 1 x.go:1] Scale-up: setting group b size to 1";
    assert_eq!(
        of_log(text).rows("attempts", |own| own["time"].clone()),
        ["2020-12-31T23:50:00Z", "2021-01-01T00:05:10Z"]
    );
    pipe(text, "why --log -").prints("2020-12-31 23:50:00 to 2021-01-01 00:05:10");
    pipe(text, "why --log - --since 12h").refuses("its last message is of 2021-01-01T00:05:10Z");
}

#[test]
fn since_leaves_out_what_is_older() {
    let line = |hours: u64, group: &str| {
        let time = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() - hours * 3600;
        format!(
            "{}\n",
            json!({"ts": time * 1000, "msg": format!("Scale-up: setting group {group} size to 1")})
        )
    };
    let result = pipe(
        line(5, "old") + &line(1, "new"),
        "why --log - --since 3h --format json",
    )
    .exits(0);
    assert_eq!(attempts(&result), ["new unknown"]);
}

#[test]
fn an_excerpt_from_a_bug_report_is_enough() {
    let text = log("fallback-never-3");
    let kept = text
        .lines()
        .filter(|line| line.contains("Best option") || line.contains("not ready for scaleup"));
    let with_headers: String = kept.clone().map(|line| format!("{line}\n...\n")).collect();
    let bare: String = kept
        .map(|line| format!("{}\n", line.split_once("] ").unwrap().1))
        .collect();
    for excerpt in [with_headers, bare] {
        let result = of_log(excerpt).exits(1);
        assert_eq!(causes(&result), causes(&of_log(&text)));
        assert_eq!(
            attempts(&result).join(" "),
            attempts(&of_log(&text))
                .join(" ")
                .replace("timed-out", "failed")
        );
    }
}

#[test]
fn events_and_the_status_tell_what_they_can() {
    for file in ["events.yaml", "events.txt"] {
        let result = in_run("fallback-quick-1", &format!("{file} --format json"))
            .exits(1)
            .prints("events are thinned");
        assert_eq!(
            (causes(&result), attempts(&result)),
            (
                vec!["backed-off spot-a".into()],
                vec!["spot-a failed".into(), "ondemand unknown".into()]
            )
        );
        in_run("payload-quoted-keys", file)
            .exits(1)
            .prints("payload-rejected");
    }
    assert_eq!(
        causes(&in_run(
            "fallback-quick-1",
            "status-configmap.yaml --format json"
        )),
        ["backed-off spot-a"]
    );
    in_run("top-at-max", "status-configmap.yaml")
        .exits(2)
        .prints("Full, by the autoscaler's status");
    let all = in_run("fallback-quick-1", ". --log autoscaler.log --format json");
    assert_eq!(attempts(&all), ["spot-a failed", "ondemand succeeded"]);
    in_run("fallback-quick-1", ". --cluster other.example.com").refuses("skipped events.yaml");
    pipe(
        recorded("fallback-quick-1", "events.yaml").replace("\"2026-12-25T16:15:03Z\"", "soon"),
        "why -",
    )
    .refuses("<stdin>:3");
}

#[test]
fn events_read_the_same_in_each_table_of_kubectl() {
    let table = recorded("fallback-quick-1", "events.txt");
    let rows = || table.lines().skip(1);
    let described = |row: &str| {
        let cells: Vec<&str> = row
            .split("  ")
            .map(str::trim)
            .filter(|cell| !cell.is_empty())
            .collect();
        format!(
            "  {}  {}  {} (x2 over 2d)  cluster-autoscaler  {}\n",
            cells[2], cells[3], cells[1], cells[5]
        )
    };
    for text in [
        format!("$ kubectl get events -A\n{table}"),
        rows()
            .map(|row| format!("{row}   14s   1   status.17a\n"))
            .collect(),
        rows()
            .collect::<Vec<_>>()
            .into_iter()
            .rev()
            .map(|row| row.replace("   ", "\u{a0} ") + "\n")
            .collect(),
        format!(
            "Name: web-0\nEvents:\n{}",
            rows().map(described).collect::<String>()
        ),
    ] {
        assert_eq!(
            attempts(&pipe(&text, "why - --format json")),
            ["spot-a failed", "ondemand unknown"],
            "{text}"
        );
    }
    let both = in_run("fallback-quick-1", "events.txt events.yaml --format json");
    assert_eq!(attempts(&both), ["spot-a failed", "ondemand unknown"]);
}

#[test]
fn a_log_among_the_paths_is_never_passed_over() {
    assert_eq!(
        causes(&in_run("fallback-never-3", ". --format json")),
        causes(&of_log(log("fallback-never-3")))
    );
    pipe(log("fallback-never-3"), "why -").refuses("give it with --log");
    for events in ["events.yaml", "events.txt"] {
        in_run("fallback-quick-1", &format!("--log {events}")).refuses("give it without --log");
    }
}

#[test]
fn a_quiet_log_proves_nothing() {
    in_run("status-initializing", "status-configmap.yaml")
        .exits(2)
        .hides("--v=4");
    in_run("status-initializing", "--log autoscaler.log")
        .exits(2)
        .prints("ends before")
        .prints("--v=4");
    pipe(
        "W0301 00:00:00.0 1 clusterstate.go:1] Failed to find readiness information\n",
        "why --log -",
    )
    .exits(0);
    in_run("payload-sound", "--log autoscaler.log")
        .exits(0)
        .hides("--v=4");
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    for text in ["", "GET / 200\njson: cannot unmarshal string\n"] {
        of_log(text).refuses("shows nothing of the autoscaler");
    }
    pipe(fleet(), "why -").refuses("give its log with --log");
    of_log("x".repeat(3 << 20)).refuses("a line is longer than the limit of 1 MiB");
    for (arguments, cause) in [
        ("--log absent", "cannot read absent"),
        ("--log .", "cannot read"),
        ("- --log -", "only once"),
        ("-A --log -", "one cluster"),
    ] {
        pipe("", &format!("why {arguments}")).refuses(cause);
    }
}

#[test]
fn a_long_night_folds_into_a_screen() {
    let attempt = |n: u32| {
        let group = format!("group-{}", n % 300);
        lines(&[
            (
                n / 10,
                &format!("Scale-up: setting group {group} size to 1"),
            ),
            (n / 10, &format!("Scale-up failed for group {group}: full")),
        ])
    };
    let result = pipe((0..10_500).map(attempt).collect::<String>(), "why --log -")
        .exits(1)
        .prints("not the 500 before them");
    assert!(result.stdout.lines().count() <= 66, "{}", result.stdout);
}

#[test]
fn text_from_a_log_stays_text() {
    let text = failing_in_turn(
        &[
            "a\x1b[2J\u{202e}",
            "```<b> ::error::x",
            "a\x1b[2J\u{202e}",
            "##[error]",
        ],
        0,
    );
    for format in ["text", "markdown", "json"] {
        let result = pipe(&text, &format!("why --log - --format {format}"))
            .exits(1)
            .hides("\x1b")
            .hides("\u{202e}")
            .hides("##[");
        assert!(
            !result
                .stdout
                .lines()
                .any(|line| line.trim_start().starts_with("::"))
        );
    }
    let markdown = pipe(&text, "why --log - --format markdown").stdout;
    assert!(
        markdown
            .split("````")
            .step_by(2)
            .all(|outside| !outside.contains("<b>")),
        "{markdown}"
    );
}
