//! The ways to accept a finding: `--fail-on`, `--allow` and allow comments.

use crate::support::*;

#[test]
fn the_exit_code_follows_the_threshold() {
    let [note, warning, error] = ["\"1\": [a]", "-5: [a]", "1: a"].map(configmap);
    for (text, by_default, on_error) in [(note, 0, 0), (warning, 1, 0), (error, 1, 1)] {
        pipe(&text, "check - --autoscaler-version 1.35")
            .exits(by_default)
            .hides("no findings");
        pipe(&text, "check - --autoscaler-version 1.35 --fail-on error").exits(on_error);
    }
}

#[test]
fn a_flag_or_a_comment_silences_one_rule() {
    let comment = "# kops-priority: allow negative-priority";
    let lines = |text: String| {
        pipe(text, CHECK).rows("findings", |finding| finding["line"].as_u64().unwrap())
    };
    assert_eq!(lines(configmap("-5: [a]\n-6: [b]")), [9, 10]);
    assert_eq!(
        lines(configmap(&format!(
            "-5: [a] {comment} for a reason\n-6: [b]"
        ))),
        [10]
    );
    assert_eq!(
        lines(configmap(&format!("-5: [a]\n{comment}\n-6: [b]"))),
        [9]
    );
    assert_eq!(
        lines(format!("{comment}\n{}", configmap("-5: [a]\n-6: [yes]"))),
        [11]
    );

    pipe(configmap("-5: [a]"), "check - --allow negative-priority").exits(0);
    pipe(configmap("-5: [a]"), "check - --allow negative").refuses("negative-priority");
    pipe(
        configmap("-5: [a] # kops-priority: allow negative"),
        "check -",
    )
    .exits(1)
    .says("no rule `negative`");
}

#[test]
fn allow_cannot_make_render_write_what_would_not_load() {
    pipe(
        cluster_with_custom("1: ['(']"),
        "render - --allow invalid-pattern",
    )
    .refuses("would not load");
}
