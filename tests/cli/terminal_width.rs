//! Text output fits a terminal of 80 columns.

use crate::pod_classes::recorded;
use crate::support::*;

#[test]
fn long_names_fit_into_eighty_columns() {
    let dir = recorded();
    for command in ["explain", "simulate"] {
        let text = dir.run(&format!("{command} wide.yaml")).exits(0).stdout;
        assert!(
            text.lines().all(|line| line.chars().count() <= 80),
            "{text}"
        );
    }
    dir.run("explain wide.yaml")
        .prints("\n50        nodes-spot-us-east-1a  Spot       0-10  us-east-1a  4    16Gi\n");
    let narrow = Run::of(
        dir.command(BINARY)
            .env("COLUMNS", "80")
            .args(["check", "gpu-is-fallback.yaml"]),
        b"",
    );
    assert!(
        narrow.stdout.lines().all(|line| line.chars().count() <= 80),
        "{}",
        narrow.stdout
    );
}

#[test]
fn text_fits_a_terminal_even_with_the_ids_of_gce() {
    let spec = "autoscalePriority: 5\nzones: [us-central1-a]\nmachineType: n2-standard-8\nminSize: 1\nmaxSize: 20";
    let manifests =
        cluster().replace("aws", "gce\n  project: a-long-project-name") + &group("workers", spec);
    let run = pipe(manifests, "explain -")
        .quiet()
        .prints("a-workers-c-io")
        .prints("1-20")
        .prints("n2-standard-8");
    assert!(
        run.stdout.lines().all(|line| line.chars().count() <= 80),
        "{}",
        run.stdout
    );
}
