//! `why` orders the lines of a log by their own timestamps, and counts a repeated line once.

use serde_json::{Value, json};

use crate::why::{attempts, causes, log, log_line, scale_up, why_json};

#[test]
fn an_export_may_be_newest_first_with_ties_in_order_of_arrival() {
    let export = "\
time,message
2026-12-25T16:10:31.000Z,I1225 16:10:31.000000 1 a.go:1] Starting main loop
2026-12-25T16:10:21.300Z,I1225 16:10:21.300000 1 a.go:1] Scale-up: setting group a size to 1
2026-12-25T16:10:21.200Z,I1225 16:10:21.200200 1 a.go:1] priority expander: a chosen as the highest available
2026-12-25T16:10:21.200Z,I1225 16:10:21.200300 1 a.go:1] Best option to resize: a
2026-12-25T16:10:21.200Z,I1225 16:10:21.200400 1 a.go:1] Final scale-up plan: [{a 0->1 (max: 10)}]
2026-12-25T16:10:21.100Z,I1225 16:10:21.100000 1 a.go:1] Upcoming 0 nodes
2026-12-25T16:10:21.000Z,I1225 16:10:21.000000 1 a.go:1] Starting main loop
";
    assert_eq!(attempts(&why_json(export).exits(0)), ["a unknown"]);
}

#[test]
fn shuffled_and_repeated_lines_give_the_same_result() {
    let log = log("fallback-never-3");
    let mut lines: Vec<&str> = log.lines().chain(log.lines()).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut lines);
    let shuffled = why_json(lines.join("\n"));
    let original = why_json(&log);
    assert_eq!(attempts(&shuffled), attempts(&original));
    assert_eq!(causes(&shuffled), causes(&original));
}

#[test]
fn indented_json_takes_the_time_from_the_enclosing_record() {
    let records = json!([
        {"payload": {"message": "Scale-up timed out for node group a after 15m1s"}, "at": "2026-12-25T16:25:02Z"},
        {"at": "2026-12-25T16:10:01Z", "payload": {"message": "Scale-up: setting group a size to 1"}},
    ]);
    let run = why_json(format!("{records:#}"));
    assert_eq!(attempts(&run), ["a timed-out"]);
    assert_eq!(
        run.rows("attempts", |attempt| attempt["time"].clone()),
        [Value::from("2026-12-25T16:10:01Z")]
    );
}

#[test]
fn a_line_that_is_too_far_out_of_order_prevents_an_all_clear() {
    let log = log_line(5, "Starting main loop").repeat(20_001) + &scale_up(0, "a");
    why_json(log).exits(2).prints("too far out of order");
}
