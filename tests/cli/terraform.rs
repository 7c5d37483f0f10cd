//! The literal parts of Terraform files.

use crate::support::*;

fn check(text: &str) -> Run {
    Dir::new()
        .write("main.tf", text)
        .write(".own.yaml", "extraArgs: {expander: price}")
        .run("check . --format json")
}

/// Its value starts on line 7, column 18.
fn with_payload(value: &str) -> String {
    format!(
        "resource \"kubernetes_config_map\" \"a\" {{\n  metadata {{\n    name = \"{CONFIGMAP}\"\n namespace = \"kube-system\"\n}}\n  data = {{\n    priorities = {value}\n  }}\n}}\n"
    )
}

#[test]
fn a_literal_payload_has_findings_at_its_own_lines() {
    for (value, expected) in [
        (
            "<<-EOT\n      10:\n        - a\n      20:\n        - (\n    EOT",
            "error invalid-pattern 11:11",
        ),
        ("<<EOT\n\"10\":\n- a\nEOT", "error quoted-priority 8:1"),
        (r#""10:\n- (""#, "error invalid-pattern 7:26"),
        (
            r#"jsonencode({ "10" = ["a"] })"#,
            "error quoted-priority 7:31",
        ),
    ] {
        for text in [
            with_payload(value),
            with_payload(value).replace('\n', "\r\n"),
        ] {
            assert_eq!(check(&text).exits(1).findings(), [expected], "{text}");
        }
    }
}

#[test]
fn what_is_not_literal_is_not_judged() {
    for value in [
        "var.tiers",
        "yamlencode(local.tiers)",
        "templatefile(\"a\", {})",
        "\"10: [${var.a}]\"",
        "<<EOT\n10:\n- ${var.a}\nEOT",
    ] {
        assert_eq!(
            check(&with_payload(value))
                .rules()
                .iter()
                .filter(|rule| *rule == "misread-input")
                .count(),
            1,
            "{value}"
        );
    }
    check("module \"a\" {\n  values = { expanderPriorities = var.a }\n}\n")
        .exits(2)
        .prints("not judged");
    check(&with_payload("["))
        .exits(2)
        .says("cannot read this as Terraform");
    check(&with_payload(&"[".repeat(100_000)))
        .exits(2)
        .says("limit of 100");
}

#[test]
fn the_values_of_a_release_are_read_in_each_form() {
    let release = |body: &str| {
        format!(
            "resource \"helm_release\" \"a\" {{\n  chart = \"cluster-autoscaler\"\n{body}\nset {{\nname = \"autoDiscovery.clusterName\"\nvalue = var.a\n}}\n}}\n"
        )
    };
    let set = "set {\nname = \"extraArgs.expander\"\nvalue = \"priority\"\n}";
    let heredoc = "<<-EOT\n  expanderPriorities: |\n    1:\n    - (\nEOT\n";
    assert_eq!(
        check(&release(&format!("values = [{heredoc}]\n{set}"))).findings(),
        ["error invalid-pattern 6:7"]
    );
    let chain = set.replace("priority", r"priority\\,least-waste");
    check(&release(&format!(
        "values = [\"expanderPriorities: {{1: [a]}}\"]\n{chain}"
    )))
    .exits(0);
    for unseen in [
        "values = [var.a]",
        "values = var.a",
        "dynamic \"set\" {\nfor_each = var.a\n}",
    ] {
        assert_eq!(
            check(&release(&format!("{unseen}\n{set}"))).rules(),
            ["misread-input"],
            "{unseen}"
        );
    }
    let encoded = "yamlencode({ expanderPriorities = { 1 = [\"a\"] } })";
    assert!(
        check(&release(&format!("values = [{encoded}]\n{set}")))
            .exits(0)
            .rules()
            .is_empty()
    );
    assert_eq!(
        check(&release(&format!(
            "values = [{encoded}, file(\"${{path.module}}/.own.yaml\")]"
        )))
        .findings(),
        ["warning expander-not-priority 1:23"]
    );
}

#[test]
fn the_help_for_an_encoded_payload_can_be_followed() {
    let check = |payload: &str| {
        let text = format!(
            "resource \"kubernetes_config_map\" \"a\" {{\n  metadata {{ name = \"{CONFIGMAP}\" }}\n  data = {{\n priorities = {payload}\n}}\n}}\n"
        );
        Dir::new().write("a.tf", text).run("check a.tf").exits(1)
    };
    check("yamlencode({ 10 = [\"a\"] })").prints("as a heredoc");
    check("<<E\n\"10\": [a]\nE").prints("without the quotes");
}

#[test]
fn a_configmap_is_where_the_provider_puts_it() {
    let sound = with_payload("\"10: [a]\"");
    assert_eq!(
        check(&sound.replace("namespace = \"kube-system\"", "")).rules(),
        ["wrong-location"]
    );
    check(&sound.replace("  data =", "count = 0\ndata ="))
        .exits(2)
        .says("nothing to check");
    let json = format!(
        "{{\"resource\": {{\"kubernetes_config_map\": {{\"a\": {{\"name\": \"{CONFIGMAP}\"}}}}}}}}"
    );
    Dir::new()
        .write("main.tf.json", json)
        .run("check .")
        .exits(2)
        .prints("--fetch");
}

#[test]
fn a_deployment_gives_the_settings() {
    for (flag, expected) in [
        ("\"--expander=priority\"", &[][..]),
        ("\"--expander=random\"", &["expander-not-priority"]),
        ("\"--expander=${var.a}\"", &["misread-input"]),
    ] {
        let container = format!(
            "container {{\ncommand = [\"./cluster-autoscaler\", \"--nodes=${{var.a}}\", {flag}]\n}}"
        );
        let deployment = format!(
            "resource \"kubernetes_deployment\" \"a\" {{\nspec {{\ntemplate {{\nspec {{\n{container}\n}}\n}}\n}}\n}}\n"
        );
        assert_eq!(
            check(&(with_payload("\"10: [a]\"") + &deployment)).rules(),
            expected,
            "{flag}"
        );
    }
}
