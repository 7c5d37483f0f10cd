//! Generates the log, at verbosity 4, of an autoscaler that retries three failing Spot groups in turn for months.

use std::fs::File;
use std::io::{BufWriter, Seek, Write};
use std::path::Path;

use jiff::{SignedDuration, Timestamp};

const SCANS_PER_ATTEMPT: i64 = 90;
const ROUTINE_LINES_PER_SCAN: usize = 15;

/// The messages that every scan prints. `why` reads only the third.
const ROUTINE_MESSAGES: [&str; 5] = [
    "Node ip-10-0-1-17.ec2.internal unremovable: cpu requested (87.3% of allocatable) is above the threshold",
    "Skipping ip-10-0-3-201.ec2.internal - node group min size reached (current: 1, min: 1)",
    "Pod default/web-0 can be moved to template-node-for-spot-0.prod.example.com-4061-upcoming-0",
    "Filtering out schedulables",
    "Scale down status: lastScaleUpTime=2026-01-01 00:00:00 +0000 UTC scaleDownInCooldown=true",
];

/// Writes a log of at least this many bytes.
pub fn write(path: &Path, bytes: u64) {
    let mut file = BufWriter::new(File::create(path).unwrap());
    let start: Timestamp = "2026-01-01T00:00:00Z".parse().unwrap();
    for scan in 0.. {
        let time = start + SignedDuration::from_secs(scan * 10);
        let mut messages = vec!["Starting main loop".to_owned()];
        if scan % SCANS_PER_ATTEMPT == 0 {
            if file.stream_position().unwrap() >= bytes {
                return;
            }
            messages.extend(failure_and_retry(scan / SCANS_PER_ATTEMPT, time));
        }

        let header = time
            .strftime("I%m%d %T.000000       1 static_autoscaler.go:1]")
            .to_string();
        for message in messages {
            writeln!(file, "{header} {message}").unwrap();
        }
        for message in ROUTINE_MESSAGES.iter().cycle().take(ROUTINE_LINES_PER_SCAN) {
            writeln!(file, "{header} {message}").unwrap();
        }
    }
}

/// Returns the messages with which one attempt times out and the next group is tried.
fn failure_and_retry(attempt: i64, time: Timestamp) -> [String; 6] {
    let failed = group_of(attempt);
    let next = group_of(attempt + 1);
    let until = (time + SignedDuration::from_mins(5)).strftime("%F %T +0000 UTC");
    [
        format!("Scale-up timed out for node group {failed} after 15m0.3s"),
        format!(
            "Disabling scale-up for node group {failed} until {until}; errorClass=Other; errorCode=timeout"
        ),
        format!("Node group {failed} is not ready for scaleup - backoff"),
        format!("priority expander: {next} chosen as the highest available"),
        format!("Best option to resize: {next}"),
        format!("Scale-up: setting group {next} size to 1"),
    ]
}

fn group_of(attempt: i64) -> String {
    format!("spot-{}.prod.example.com", attempt % 3)
}
