//! The log, at verbosity 4, of an autoscaler that goes round three Spot groups for months.

use std::fs::File;
use std::io::{BufWriter, Seek, Write};
use std::path::Path;

use jiff::{SignedDuration, Timestamp};

const SCANS_PER_ATTEMPT: i64 = 90;
/// What a scan prints whatever happens. `why` reads only the third of these.
const CHATTER: [&str; 5] = [
    "Node ip-10-0-1-17.ec2.internal unremovable: cpu requested (87.3% of allocatable) is above the threshold",
    "Skipping ip-10-0-3-201.ec2.internal - node group min size reached (current: 1, min: 1)",
    "Pod default/web-0 can be moved to template-node-for-spot-0.prod.example.com-4061-upcoming-0",
    "Filtering out schedulables",
    "Scale down status: lastScaleUpTime=2026-01-01 00:00:00 +0000 UTC scaleDownInCooldown=true",
];

pub fn write(path: &Path, bytes: u64) {
    let (mut file, start) = (
        BufWriter::new(File::create(path).unwrap()),
        "2026-01-01T00:00:00Z".parse::<Timestamp>().unwrap(),
    );
    for scan in 0.. {
        let (time, attempt) = (
            start + SignedDuration::from_secs(scan * 10),
            scan / SCANS_PER_ATTEMPT,
        );
        let mut messages = vec!["Starting main loop".to_owned()];
        if scan % SCANS_PER_ATTEMPT == 0 {
            if file.stream_position().unwrap() >= bytes {
                return;
            }
            let [failed, next] =
                [attempt, attempt + 1].map(|n| format!("spot-{}.prod.example.com", n % 3));
            let until = (time + SignedDuration::from_mins(5)).strftime("%F %T +0000 UTC");
            messages.extend([
                format!("Scale-up timed out for node group {failed} after 15m0.3s"),
                format!(
                    "Disabling scale-up for node group {failed} until {until}; errorClass=Other; errorCode=timeout"
                ),
                format!("Node group {failed} is not ready for scaleup - backoff"),
                format!("priority expander: {next} chosen as the highest available"),
                format!("Best option to resize: {next}"),
                format!("Scale-up: setting group {next} size to 1"),
            ]);
        }
        let header = time
            .strftime("I%m%d %T.000000       1 static_autoscaler.go:1]")
            .to_string();
        for message in messages
            .iter()
            .map(String::as_str)
            .chain(CHATTER.into_iter().cycle().take(15))
        {
            writeln!(file, "{header} {message}").unwrap();
        }
    }
}
