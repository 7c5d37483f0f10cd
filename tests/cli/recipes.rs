//! Runs each recipe of `docs/recipes.md`, as far as it can be run without GitHub, GitLab or Terraform.

use serde::Deserialize;
use serde_json::Value;

use crate::cluster::start;
use crate::docs::{named_file, named_files, script};
use crate::review::COMMIT;
use crate::support::*;

const PAGE: &str = "docs/recipes.md";

/// Writes the files of one section, and runs its commands.
fn follow(dir: &Dir, heading: &str) -> Run {
    let page = read(project(PAGE));
    let section = page.split("\n## ").find(|section| section.starts_with(heading)).unwrap();
    named_files(section).fold(dir, |dir, (name, block)| dir.write(name, block)).bash(&script(section)).exits(0)
}

/// The last document of a file.
pub fn yaml(name: &str) -> Value {
    Value::deserialize(serde_yaml::Deserializer::from_str(&named_file(PAGE, name)).last().unwrap()).unwrap()
}

/// What a workflow's one job runs, once actionlint has passed it.
fn job(dir: &Dir, name: &str) -> String {
    dir.write(name, named_file(PAGE, name)).bash(&format!("actionlint {name}")).exits(0);
    let workflow = yaml(name);
    let steps = workflow["jobs"].as_object().unwrap().values().flat_map(|job| job["steps"].as_array().unwrap());
    let lines: Vec<&str> = steps.filter_map(|step| step["run"].as_str()).collect();
    format!("export RUNNER_TEMP=.temp GITHUB_STEP_SUMMARY=.summary; mkdir -p .temp; : >.summary\n{}", lines.join("\n"))
}

pub fn add_staging(dir: &Dir) {
    let manifests =
        [vec![project("testdata/example/cluster.yaml")], entries(project("testdata/example/groups"))].concat();
    dir.write(
        "staging/all.yaml",
        manifests.iter().map(read).collect::<Vec<_>>().join("---\n").replace("prod.", "staging."),
    );
}

/// Leaves the example's Spot groups no fallback.
pub fn spoil(dir: &Dir) {
    dir.write("groups/ondemand-a.yaml", dir.read("groups/ondemand-a.yaml").replace("maxSize: 10", "maxSize: 0"));
}

#[test]
#[ignore = "needs KUBEBUILDER_ASSETS and make"]
fn one_cluster() {
    let (_server, dir) = start("testdata/example");
    follow(&dir, "One cluster");
    dir.bash("make check").exits(2).prints("does not exist");
    dir.bash("make render check").exits(0).prints("no findings");
    dir.bash("make diff").exits(2).prints("missing");
    dir.bash("make apply diff").exits(0).prints("in sync");
    dir.write("groups/spot-a.yaml", dir.read("groups/spot-a.yaml").replace(": 50", ": 60"));
    dir.bash("make check").exits(2).prints("out of date");
    dir.bash("make diff").exits(2).prints("drift");
}

#[test]
#[ignore = "needs bash"]
fn a_monorepo() {
    let dir = Dir::like("testdata/example");
    add_staging(&dir);
    let template = dir.read("cluster.yaml").replace("prod.example.com", "{{ .name }}");
    dir.write("templates/cluster.yaml", &template)
        .write("staging/cluster.tmpl.yaml", &template)
        .run("check .")
        .exits(1);
    follow(&dir, "A monorepo");
    assert!(dir.read("priorities/staging.example.com.yaml").contains("- spot-a.staging.example.com"));
}

#[test]
#[ignore = "needs git and actionlint"]
fn pull_requests() {
    let dir = Dir::like("testdata/example");
    let job = job(&dir, ".github/workflows/priorities.yml");
    dir.bash(COMMIT).exits(0);
    add_staging(&dir);
    dir.bash(&format!("{COMMIT}\n{job}")).exits(0);
    assert!(dir.read(".summary").contains("`staging.example.com`: added"));
    spoil(&dir);
    dir.bash(&format!("{COMMIT}\n{job}")).exits(1);
    assert!(dir.read(".summary").contains("→ never"));
}

/// Both jobs run with no more rights than the recipe's Role gives.
#[test]
#[ignore = "needs KUBEBUILDER_ASSETS and actionlint"]
fn nightly_drift() {
    let (server, dir) = start("testdata/example");
    follow(&dir, "Nightly drift");
    dir.write(".ci", dir.read(".kube/config").replace("admin-token", "ci-token"));
    let job = format!("export KUBECONFIG_TEXT=$(cat .ci)\n{}", job(&dir, ".github/workflows/drift.yml"));

    let token = dir.bash("kubectl -n kube-system create token kops-priority").exits(0).stdout;
    let arguments =
        yaml("cronjob.yaml")["spec"]["jobTemplate"]["spec"]["template"]["spec"]["containers"][0]["args"].take();
    let arguments: Vec<String> = serde_json::from_value(arguments).unwrap();
    let cron_job = format!("{}; kops-priority {}", server.as_a_pod(token.trim()), arguments.join(" "));

    dir.bash(&job).exits(1);
    dir.bash(&cron_job).exits(1);
    dir.write(".scaler", deployment("v1.33.0", "--expander=priority"));
    dir.bash("kops-priority render cluster.yaml groups/ | kubectl apply -f - -f .scaler").exits(0);
    dir.bash(&job).exits(0);
    dir.bash(&cron_job).exits(0).hides("403");
    add_staging(&dir);
    dir.bash(&job).exits(2);
    assert!(dir.read(".summary").contains("in sync") && dir.read(".summary").contains("no context"));
}

#[test]
#[ignore = "needs KUBEBUILDER_ASSETS"]
fn kustomize() {
    let dir = Dir::like("testdata/example");
    follow(&dir, "kustomize").prints("addons/");
    dir.bash("kubectl kustomize addons | kops-priority diff cluster.yaml groups/ --live -").quiet();
    dir.write("addons/kustomization.yaml", dir.read("addons/kustomization.yaml").replace("true", "false"));
    dir.run("check .").exits(1).prints("wrong-location");
}

#[test]
#[ignore = "needs bash"]
fn terraform() {
    follow(&Dir::like("testdata/example"), "Terraform").prints("no findings");
}

#[test]
#[ignore = "needs bash"]
fn from_a_hand_written_configmap() {
    let dir = Dir::like("testdata/example");
    follow(&dir, "From a hand-written").prints("in sync");
    assert_eq!(dir.read("by-hand.yaml"), dir.run("render cluster.yaml groups/").stdout);
}

#[test]
#[ignore = "needs git and pre-commit"]
fn the_hooks_of_this_repository() {
    let hooks = Dir::new();
    hooks
        .write(".pre-commit-hooks.yaml", read(project(".pre-commit-hooks.yaml")))
        .bash(&format!("{COMMIT}; git tag v"))
        .exits(0);
    for (hook, file) in [("render", "priority-expander.yaml"), ("render-all", "priorities/prod.example.com.yaml")] {
        let dir = Dir::like("testdata/example");
        if hook == "render-all" {
            add_staging(&dir);
        }
        let ids =
            [hook, "check"].map(|id| serde_json::json!({"id": format!("kops-priority-{id}"), "language": "system"}));
        dir.write(
            ".pre-commit-config.yaml",
            serde_json::json!({"repos": [{"repo": hooks.path(""), "rev": "v", "hooks": ids}]}).to_string(),
        );
        let run = || dir.bash("git init -q; git add .pre-commit-config.yaml *; pre-commit run --all-files");
        run().exits(0);
        assert_eq!(dir.read(file), dir.run("render cluster.yaml groups/").stdout);
        dir.write(
            "groups/spot-a.yaml",
            dir.read("groups/spot-a.yaml").replace("autoscalePriority", "autoScalePriority"),
        );
        run().exits(1).prints("files were modified").prints("ignored-priority");
    }
}
