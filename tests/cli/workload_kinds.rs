//! `--pod` reads every object that has a pod template, and reports those that it cannot read.

use crate::support::*;

#[test]
fn what_may_be_a_workload_is_read_or_named() {
    let explain = |rest: &str| {
        let pods = format!(
            "kind: Pod\nmetadata: {{name: web}}\nspec: {{containers: [{{name: a}}]}}\n---\nmetadata: {{name: job}}\n{rest}"
        );
        Dir::new()
            .write("pods", pods)
            .pipe(fleet(), "explain - --pod pods --format json")
    };
    let template = "template: {spec: {containers: [{name: a}]}}";
    let names = |run: Run| run.rows("pods", |pod| pod["name"].clone());
    let keda = format!(
        "apiVersion: keda.sh/v1alpha1\nkind: ScaledJob\nspec: {{jobTargetRef: {{{template}}}}}"
    );
    assert_eq!(names(explain(&keda).quiet()), ["web", "job"]);
    assert_eq!(
        names(explain("kind: Service\nspec: {selector: {a: b}}").quiet()),
        ["web"]
    );
    explain("apiVersion: a.io/v1\nkind: Spark\nspec: {driver: {image: a}}")
        .exits(0)
        .says("this `Spark` is not read");
    for (spec, cause) in [
        (
            template.replace("template", "tempalte"),
            "did you mean `template`?",
        ),
        ("replicas: 2".to_owned(), "has no `template`"),
        (
            template.replace("containers", "nodeselector: {a: b}, containers"),
            "did you mean `nodeSelector`?",
        ),
        (
            template.replace("name: a", "resources: {request: {cpu: 1}}"),
            "did you mean `requests`?",
        ),
        (
            format!("nodeSelector: {{a: b}}, {template}"),
            "indent it like `containers`",
        ),
    ] {
        explain(&format!("kind: Deployment\nspec: {{{spec}}}"))
            .refuses(cause)
            .says("pods:7:");
    }
}
