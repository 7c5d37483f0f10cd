//! Compares `check` of a kustomization with `check` of what the real kustomize builds from it.
//!
//! Each case states its expected outcome, so the cases also run without kustomize. With it, they
//! confirm that kustomize accepts the input and that its output has the same findings.

use crate::support::*;

#[derive(Clone, Copy, Debug)]
enum Expected {
    /// The overlay is checked, and exactly these rules report a warning or an error.
    Rules(&'static [&'static str]),
    NotChecked,
}

use Expected::{NotChecked, Rules};

const PASSES: Expected = Rules(&[]);
const WRONG_LOCATION: Expected = Rules(&["wrong-location"]);
const STOPPED: Expected = Rules(&["expander-not-priority"]);
/// The base has a quoted priority, which only 1.35 and later accept.
const OLD_VERSION: Expected = Rules(&["quoted-priority"]);

/// An overlay in `prod`, which includes `base` through `middle`.
struct Case {
    expected: Expected,
    overlay: String,
    /// Further files, which may replace those of the base.
    files: Vec<(&'static str, String)>,
}

fn case(expected: Expected, fields: &str) -> Case {
    Case {
        expected,
        overlay: format!("resources: [../middle]\n{fields}"),
        files: Vec::new(),
    }
}

impl Case {
    fn file(mut self, path: &'static str, text: &str) -> Self {
        self.files.push((path, text.to_owned()));
        self
    }

    /// Adds fields to the kustomization between the base and the overlay.
    fn after(self, fields: &str) -> Self {
        let text = format!("resources: [../base]\n{fields}");
        self.file("middle/kustomization.yaml", &text)
    }

    fn write(&self) -> Dir {
        let dir = Dir::new();
        dir.write("base/priorities.yaml", configmap("\"1\": [a]"));
        dir.write("base/scaler.yaml", autoscaler("v1.35.0"));
        dir.write(
            "base/kustomization.yaml",
            "resources: [priorities.yaml, scaler.yaml]",
        );
        dir.write("middle/kustomization.yaml", "resources: [../base]");
        dir.write("prod/kustomization.yaml", &self.overlay);
        for (path, text) in &self.files {
            dir.write(path, text);
        }
        dir
    }
}

fn autoscaler(tag: &str) -> String {
    deployment(
        tag,
        "--expander=priority,least-waste --max-node-provision-time=5m",
    )
}

fn json_patch(kind: &str, operation: &str) -> String {
    format!("patches:\n- target: {{kind: '{kind}'}}\n  patch: '- {operation}'")
}

fn generator(fields: &str) -> String {
    format!("configMapGenerator:\n- {{name: {CONFIGMAP}, namespace: kube-system, {fields}}}\n")
}

fn replacement(target: &str) -> String {
    format!("replacements:\n- source: {{kind: Deployment}}\n  targets: [{target}]")
}

fn inclusion_cases() -> Vec<Case> {
    let component = "kind: Component\nnamespace: other";
    let like_a_url = "example.com/cluster-autoscaler.yaml";
    vec![
        case(PASSES, ""),
        case(WRONG_LOCATION, "").file(
            "middle/kustomization.yaml",
            "bases: [../base]\nnamespace: other",
        ),
        case(WRONG_LOCATION, "components: [../part]").file("part/kustomization.yaml", component),
        case(OLD_VERSION, "")
            .file("base/scaler.yaml", "")
            .file(
                "base/example.com/cluster-autoscaler.yaml",
                &autoscaler("v1.33.0"),
            )
            .file(
                "base/kustomization.yaml",
                &format!("resources: [priorities.yaml, {like_a_url}]"),
            ),
    ]
}

fn name_and_replica_cases() -> Vec<Case> {
    vec![
        case(WRONG_LOCATION, "namespace: other"),
        case(PASSES, "namespace: kube-system").after("namespace: other"),
        case(WRONG_LOCATION, "namePrefix: dev-"),
        case(WRONG_LOCATION, "nameSuffix: -dev"),
        case(WRONG_LOCATION, "nameprefix: dev-"),
        case(PASSES, "replicas: [{name: scaler, count: 2}]"),
        case(STOPPED, "replicas: [{name: scaler, count: 0}]"),
        case(STOPPED, "REPLICAS: [{Name: scaler}]"),
        case(STOPPED, "replicas: [{name: dev-scaler, count: 0}]")
            .file("base/kustomization.yaml", "resources: [priorities.yaml]")
            .file("base/scaler.yaml", "")
            .file("named/scaler.yaml", &autoscaler("v1.35.0"))
            .file(
                "named/kustomization.yaml",
                "resources: [scaler.yaml]\nnamePrefix: dev-",
            )
            .file(
                "middle/kustomization.yaml",
                "resources: [../base, ../named]",
            ),
    ]
}

fn image_cases() -> Vec<Case> {
    let original = "name: example.com/cluster-autoscaler";
    let older = format!("images: [{{{original}, newTag: v1.33.0}}]");
    let mirrored = format!("images: [{{{original}, newName: 'mirror:5000/scaler'}}]");
    let pinned = format!("images: [{{{original}, digest: 'sha256:0a1b'}}]");
    vec![
        case(OLD_VERSION, &older),
        case(OLD_VERSION, &older).after(&pinned),
        case(PASSES, &older).after(&mirrored),
        case(
            OLD_VERSION,
            "images: [{name: 'mirror:5000/scaler', newtag: v1.33.0}]",
        )
        .after(&mirrored),
        case(PASSES, "images: [{name: mirror, newTag: v1.33.0}]").after(&mirrored),
        case(OLD_VERSION, "images: [{name: '.*scaler', newTag: v1.33.0}]"),
        case(
            OLD_VERSION,
            &format!("images: [{{{original}, newTag: v1.33.0, digest: 'sha256:0a1b'}}]"),
        ),
        case(
            NotChecked,
            &format!("images: [{{{original}, tagSuffix: -arm}}]"),
        ),
    ]
}

fn generator_cases() -> Vec<Case> {
    let literal = "literals: ['priorities=5: [a]']";
    let no_hash = "{disableNameSuffixHash: true}";
    let created = [
        (WRONG_LOCATION, generator(literal)),
        (PASSES, generator(&format!("{literal}, options: {no_hash}"))),
        (
            PASSES,
            generator(literal) + "generatoroptions: {disablenamesuffixhash: true}",
        ),
        (
            NotChecked,
            generator(&format!("envs: [p.env], options: {no_hash}")),
        ),
    ];
    let mut cases = Vec::new();
    for (expected, fields) in created {
        cases.push(
            case(expected, &fields)
                .file("base/priorities.yaml", "")
                .file("prod/p.env", "priorities={5: [a]}"),
        );
    }
    // With this version, the base's payload is a finding unless the generator replaces it.
    let changed = [
        (PASSES, format!("behavior: replace, {literal}")),
        (PASSES, "Behavior: merge, Files: [priorities=p]".to_owned()),
        (OLD_VERSION, "behavior: merge, literals: [a=b]".to_owned()),
        (NotChecked, "behavior: merge, envs: [p.env]".to_owned()),
    ];
    for (expected, fields) in changed {
        cases.push(
            case(expected, &generator(&fields))
                .file("base/scaler.yaml", &autoscaler("v1.33.0"))
                .file("prod/p", "5: [a]")
                .file("prod/p.env", "priorities={5: [a]}"),
        );
    }
    cases
}

fn patch_cases() -> Vec<Case> {
    let container = "/spec/template/spec/containers/0";
    let add_flag = format!("{{op: add, path: {container}/args/-, value: --expander=random}}");
    let add_resources = format!("{{op: add, path: {container}/resources, value: {{}}}}");
    let rename = "{op: replace, path: /metadata/name, value: other}";
    let renaming_patch = "patches:
- target: {kind: ConfigMap}
  patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: other}}'";
    let list_patch = format!(
        "apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: ConfigMap
  metadata: {{name: {CONFIGMAP}, namespace: kube-system}}
  $patch: delete"
    );
    vec![
        case(PASSES, &json_patch("Deployment", &add_resources)),
        case(NotChecked, &json_patch("Deployment", &add_flag)),
        case(NotChecked, &json_patch("Deploymen.", &add_flag)),
        case(NotChecked, &json_patch("Deployment", rename)),
        case(NotChecked, &json_patch("ConfigMap", rename)),
        case(
            NotChecked,
            &format!("PatchesJson6902: [{{Target: {{Name: scaler}}, Patch: '- {add_flag}'}}]"),
        ),
        case(PASSES, renaming_patch),
        case(
            NotChecked,
            &format!("{renaming_patch}\n  options: {{allowNameChange: true}}"),
        ),
        case(NotChecked, "patchesStrategicMerge: [p.yaml]").file("prod/p.yaml", &list_patch),
        case(NotChecked, &replacement("{select: {kind: ConfigMap}}")),
        case(
            PASSES,
            &replacement(
                "{select: {kind: Deployment}, fieldPaths: [spec.template.metadata.labels.app]}",
            ),
        ),
    ]
}

fn label_transformer(path: &str) -> String {
    format!(
        "apiVersion: builtin
kind: LabelTransformer
metadata: {{name: labels}}
labels: {{priorities: none}}
fieldSpecs: [{{kind: ConfigMap, path: {path}, create: true}}]"
    )
}

fn other_field_cases() -> Vec<Case> {
    let transformers = "transformers: [t.yaml]";
    let plugin = format!(
        "apiVersion: builtin
kind: ConfigMapGenerator
metadata: {{name: {CONFIGMAP}, namespace: kube-system}}
behavior: merge
literals: [priorities=none]"
    );
    vec![
        case(PASSES, "labels: [{pairs: {team: a}}]"),
        case(PASSES, "commonLabels: {a: b}\ncommonAnnotations: {a: b}"),
        case(PASSES, "secretGenerator: [{name: a, literals: [a=b]}]"),
        case(PASSES, "vars: []"),
        case(PASSES, transformers).file("prod/t.yaml", &label_transformer("metadata/labels")),
        case(NotChecked, transformers).file("prod/t.yaml", &label_transformer("data")),
        case(NotChecked, "generators: [g.yaml]").file("prod/g.yaml", &plugin),
        case(
            NotChecked,
            "labels: [{pairs: {priorities: none}, fields: [{path: data}]}]",
        ),
        case(
            NotChecked,
            "commonAnnotations: {config.kubernetes.io/local-config: 'true'}",
        ),
        case(NotChecked, "namespace: kube-system\nNamespace: other"),
        case(NotChecked, "configurations: [c.yaml]").file("prod/c.yaml", "namePrefix: []"),
        case(
            NotChecked,
            "imageTags: [{name: example.com/cluster-autoscaler, newTag: v1.33.0}]",
        ),
    ]
}

fn all_cases() -> Vec<Case> {
    let groups = [
        inclusion_cases(),
        name_and_replica_cases(),
        image_cases(),
        generator_cases(),
        patch_cases(),
        other_field_cases(),
    ];
    groups.into_iter().flatten().collect()
}

fn assert_outcome(run: &Run, case: &Case) {
    let context = format!("{}\n{:#?}\n{run:#?}", case.overlay, case.files);
    let is_checked = run.json()["unjudged"][0].is_null();
    match case.expected {
        Rules(rules) => {
            assert!(is_checked, "{context}");
            assert_eq!(run.rules_above_note(), rules, "{context}");
            assert_eq!(run.code == Some(0), rules.is_empty(), "{context}");
        }
        NotChecked => {
            assert!(!is_checked, "{context}");
            assert_eq!(run.rules_above_note(), ["misread-input"], "{context}");
            assert!(matches!(run.code, Some(1 | 2)), "{context}");
        }
    }
}

#[test]
fn each_overlay_has_its_expected_outcome() {
    for case in all_cases() {
        assert_outcome(&case.write().run("check . --format json"), &case);
    }
}

#[test]
#[ignore = "needs kustomize"]
fn the_output_of_kustomize_has_the_same_outcome() {
    for case in all_cases() {
        let dir = case.write();
        let built = dir.bash("kustomize build prod");
        assert_eq!(built.code, Some(0), "{}\n{built:#?}", case.overlay);
        if let Rules(_) = case.expected {
            assert_outcome(&dir.pipe(built.stdout, "check - --format json"), &case);
        }
    }
}

/// These cases are not given to kustomize, which would reject them or try to download something.
#[test]
fn unknown_fields_and_files_that_are_not_local_are_not_checked() {
    for case in [
        case(NotChecked, "fieldOfTheFuture: true"),
        case(NotChecked, "").after("fieldOfTheFuture: true"),
        case(NotChecked, "components: [https://example.com/part]"),
        case(NotChecked, "").after("bases: ['git@example.org:cluster-autoscaler']"),
    ] {
        assert_outcome(&case.write().run("check . --format json"), &case);
    }
}

#[test]
fn the_fields_of_a_flux_kustomization_are_followed_or_reported() {
    for (expected, field) in [
        (PASSES, "interval: 5m"),
        (WRONG_LOCATION, "targetNamespace: other"),
        (WRONG_LOCATION, "components: [part]"),
        (NotChecked, "nameprefix: dev-"),
        (NotChecked, "fieldOfTheFuture: true"),
    ] {
        let flux = format!(
            "apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
spec: {{path: ./prod, {field}}}"
        );
        let case = case(expected, "").file("flux/prod.yaml", &flux).file(
            "prod/part/kustomization.yaml",
            "kind: Component\nnamespace: other",
        );
        assert_outcome(&case.write().run("check . --format json"), &case);
    }
}
