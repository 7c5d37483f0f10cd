//! Runs each recipe of `docs/recipes.md`, as far as it can be run without GitHub, GitLab or Terraform.

use serde::Deserialize;
use serde_json::Value;

use crate::cluster::start;
use crate::docs::{named_file, named_files, script};
use crate::review::COMMIT;
use crate::support::mock::Mock;
use crate::support::*;

const PAGE: &str = "docs/recipes.md";

/// Writes the files of one section, and gives its commands.
fn prepare(dir: &Dir, page: &str, heading: &str) -> String {
    let page = read(project(page));
    let section = page
        .split("\n## ")
        .find(|section| section.starts_with(heading))
        .unwrap();
    for (name, block) in named_files(section) {
        dir.write(name, block);
    }
    script(section)
}

fn follow(dir: &Dir, heading: &str) -> Run {
    dir.bash(&prepare(dir, PAGE, heading)).exits(0)
}

/// The last document of a file.
pub fn yaml(name: &str) -> Value {
    Value::deserialize(
        serde_yaml::Deserializer::from_str(&named_file(PAGE, name))
            .last()
            .unwrap(),
    )
    .unwrap()
}

/// What a workflow's one job runs, once actionlint has passed it. Each step runs, and any may fail the job.
fn job(dir: &Dir, page: &str, name: &str) -> String {
    dir.write(name, named_file(page, name))
        .bash(&format!("actionlint {name}"))
        .exits(0);
    let workflow: Value = serde_yaml::from_str(&dir.read(name)).unwrap();
    let steps = workflow["jobs"]
        .as_object()
        .unwrap()
        .values()
        .flat_map(|job| job["steps"].as_array().unwrap());
    let steps = steps.filter_map(|step| step["run"].as_str());
    let steps: String = steps
        .map(|step| format!("bash -eo pipefail <<'STEP' || status=$?\n{step}\nSTEP\n"))
        .collect();
    format!(
        "export RUNNER_TEMP=.temp GITHUB_STEP_SUMMARY=.summary; mkdir -p .temp; : >.summary; status=0\n{steps}exit $status"
    )
}

pub fn add_staging(dir: &Dir) {
    let manifests = [
        vec![project("testdata/example/cluster.yaml")],
        entries(project("testdata/example/groups")),
    ]
    .concat();
    dir.write(
        "staging/all.yaml",
        manifests
            .iter()
            .map(read)
            .collect::<Vec<_>>()
            .join("---\n")
            .replace("prod.", "staging."),
    );
}

/// Leaves the example's Spot groups no fallback.
pub fn spoil(dir: &Dir) {
    for file in ["a", "b", "c"].map(|zone| format!("groups/ondemand-{zone}.yaml")) {
        dir.write(&file, dir.read(&file).replace("maxSize: 10", "maxSize: 0"));
    }
}

pub fn example_with_workloads() -> Dir {
    let dir = Dir::like("testdata/example");
    dir.write(
        "workloads/web.yaml",
        crate::fit::workload("web", &crate::fit::needs("memory: 1Gi")),
    );
    dir
}

#[test]
#[ignore = "needs KUBEBUILDER_ASSETS and make"]
fn a_makefile() {
    let (_server, dir) = start("testdata/example");
    follow(&dir, "A Makefile");
    dir.bash("make check").exits(2).prints("does not exist");
    dir.bash("make render check").exits(0).prints("no findings");
    dir.bash("make diff").exits(2).prints("missing");
    dir.bash("make apply-prod.example.com diff")
        .exits(0)
        .prints("in sync");
    dir.write(
        "groups/spot-a.yaml",
        dir.read("groups/spot-a.yaml").replace(": 50", ": 60"),
    );
    dir.bash("make check").exits(2).prints("out of date");
    dir.bash("make diff").exits(2).prints("drift");
}

#[test]
#[ignore = "needs git, helm and kustomize"]
fn rendered_output() {
    let dir = Dir::like("testdata/example");
    let objects =
        |payload: &str| configmap(payload) + &deployment("v1.33.0", "--expander=priority");
    dir.write("overlay/kustomization.yaml", "resources: [all.yaml]")
        .write("overlay/all.yaml", objects("40: [ondemand]\n50: [spot]"));
    dir.write(
        "values.yaml",
        "extraArgs: {expander: priority}\nexpanderPriorities: '{40: [ondemand], 50: [spot]}'",
    );
    dir.bash(&format!(
        "cp -r '{}' chart; {COMMIT}",
        project("testdata/chart").display()
    ))
    .exits(0);
    // No package has kops.
    let kops = "kops() { for file in cluster.yaml groups/*; do echo ---; cat $file; done; }";
    let script = prepare(&dir, PAGE, "Rendered output");
    dir.bash(&format!("{kops}\n{script}"))
        .exits(0)
        .prints("no findings")
        .prints("nchanged");
    assert_eq!(
        dir.read("priority-expander.yaml"),
        dir.run("render cluster.yaml groups/").stdout
    );
    dir.write("overlay/all.yaml", objects("40: [ondemand]\n'50': [spot]"));
    dir.bash(&script[script.find("rendered=").unwrap()..])
        .exits(1)
        .prints("quoted-priority");
}

#[test]
#[ignore = "needs git, curl, jq and actionlint"]
fn pull_requests() {
    let (dir, (forge, comments)) = (example_with_workloads(), Mock::forge());
    let variables = format!(
        "export GITHUB_API_URL=http://{} GITHUB_REPOSITORY=a/b NUMBER=7 TOKEN=t",
        forge.address
    );
    let job = format!(
        "{COMMIT}\n{variables}\n{}",
        job(&dir, PAGE, ".github/workflows/priorities.yml")
    );
    dir.bash(COMMIT).exits(0);
    dir.bash(&job).exits(0);
    assert!(
        comments.lock().unwrap()[1]["body"]
            .to_string()
            .contains("nchanged")
    );
    spoil(&dir);
    dir.bash(&job).exits(1);
    assert!(dir.read(".summary").contains("lose their fallback"));
    let comments = comments.lock().unwrap();
    assert!(
        comments.len() == 2
            && comments[1]["body"]
                .as_str()
                .unwrap()
                .ends_with(&dir.read(".summary"))
    );
}

#[test]
#[ignore = "needs KUBEBUILDER_ASSETS, git and actionlint"]
fn the_readme_leads_from_a_hand_written_configmap_to_a_required_check() {
    let (_server, dir) = start("testdata/example");
    dir.write("priority-expander.yaml", configmap("20: [spot]\n10: [.*]"));
    dir.bash("sed -i /autoscalePriority/d groups/*; kubectl apply -f priority-expander.yaml")
        .exits(0);
    dir.bash(&prepare(&dir, "README.md", "If you have a ConfigMap"))
        .exits(0)
        .prints("in sync");
    assert!(
        dir.read("groups/spot-a.yaml")
            .contains("autoscalePriority: 20")
    );

    let job = format!(
        "{COMMIT}\n{}",
        job(&dir, "README.md", ".github/workflows/review.yml")
    );
    dir.bash(COMMIT).exits(0);
    dir.bash(&job).exits(0);
    spoil(&dir);
    dir.bash(&job).exits(1);
    assert!(dir.read(".summary").contains("lose their fallback"));
}

#[test]
#[ignore = "needs git"]
fn the_questions_in_the_readme_get_those_answers() {
    let readme = read(project("README.md"));
    let rows: Vec<&str> = readme
        .lines()
        .filter(|line| line.contains("? | `"))
        .collect();
    assert_eq!(rows.len(), 5);
    for row in rows {
        let (dir, code) = (
            Dir::like("testdata/example"),
            Vec::from_iter(row.split('`')),
        );
        dir.write("job.yaml", read(project("testdata/workloads/shop.yaml")));
        dir.write("autoscaler.log", crate::why::log("fallback-quick-1"))
            .bash(COMMIT)
            .exits(0);
        match code[1].split(' ').next().unwrap() {
            "check" => {
                _ = dir.write(
                    "priorities.yaml",
                    read(project("testdata/quoted-keys.yaml")),
                )
            }
            "review" => spoil(&dir),
            _ => {}
        }
        let answer = dir
            .run(code[1])
            .stdout
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        assert!(answer.contains(code[3]), "{row}\n{answer}");
    }
}

/// Both jobs run with no more rights than the recipe's Role gives.
#[test]
#[ignore = "needs KUBEBUILDER_ASSETS and actionlint"]
fn nightly_drift() {
    let (server, dir) = start("testdata/example");
    follow(&dir, "Nightly drift");
    dir.write(
        ".ci",
        dir.read(".kube/config").replace("admin-token", "ci-token"),
    );
    let job = format!(
        "export KUBECONFIG_TEXT=$(cat .ci)\n{}",
        job(&dir, PAGE, ".github/workflows/drift.yml")
    );

    let token = dir
        .bash("kubectl -n kube-system create token kops-priority")
        .exits(0)
        .stdout;
    let arguments =
        yaml("cronjob.yaml")["spec"]["jobTemplate"]["spec"]["template"]["spec"]["containers"][0]["args"].take();
    let arguments: Vec<String> = serde_json::from_value(arguments).unwrap();
    let cron_job = format!(
        "{}; kops-priority {}",
        server.as_a_pod(token.trim()),
        arguments.join(" ")
    );

    dir.bash(&job).exits(1);
    dir.bash(&cron_job).exits(1);
    dir.write(".scaler", deployment("v1.33.0", "--expander=priority"));
    dir.bash("kops-priority render cluster.yaml groups/ | kubectl apply -f - -f .scaler")
        .exits(0);
    dir.bash(&job).exits(0);
    dir.bash(&cron_job).exits(0).hides("403");
    add_staging(&dir);
    dir.bash(&job).exits(2);
    assert!(
        dir.read(".summary").contains("in sync") && dir.read(".summary").contains("no context")
    );
}

#[test]
#[ignore = "needs KUBEBUILDER_ASSETS"]
fn kustomize() {
    let dir = Dir::like("testdata/example");
    follow(&dir, "kustomize").prints("addons/");
    dir.bash("kubectl kustomize addons | kops-priority diff cluster.yaml groups/ --live -")
        .quiet();
    dir.write(
        "addons/kustomization.yaml",
        dir.read("addons/kustomization.yaml")
            .replace("true", "false"),
    );
    dir.run("check .").exits(1).prints("wrong-location");
}

#[test]
#[ignore = "needs bash"]
fn terraform() {
    follow(&Dir::like("testdata/example"), "Terraform").prints("no findings");
}

#[test]
#[ignore = "needs git and pre-commit"]
fn the_hooks_of_this_repository() {
    let hooks = Dir::new();
    hooks
        .write(
            ".pre-commit-hooks.yaml",
            read(project(".pre-commit-hooks.yaml")),
        )
        .bash(&format!("{COMMIT}; git tag v"))
        .exits(0);
    for (hook, file) in [
        ("render", "priority-expander.yaml"),
        ("render-all", "priorities/prod.example.com.yaml"),
    ] {
        let dir = Dir::like("testdata/example");
        if hook == "render-all" {
            add_staging(&dir);
        }
        let ids = [hook, "check", "fix"].map(
            |id| serde_json::json!({"id": format!("kops-priority-{id}"), "language": "system"}),
        );
        dir.write(
            ".pre-commit-config.yaml",
            serde_json::json!({"repos": [{"repo": hooks.path(""), "rev": "v", "hooks": ids}]})
                .to_string(),
        );
        let run = || {
            dir.bash("git init -q; git add .pre-commit-config.yaml *; pre-commit run --all-files")
        };
        run().exits(0);
        assert_eq!(
            dir.read(file),
            dir.run("render cluster.yaml groups/").stdout
        );
        dir.write(
            "groups/spot-a.yaml",
            dir.read("groups/spot-a.yaml")
                .replace("autoscalePriority", "autoScalePriority"),
        );
        run()
            .exits(1)
            .prints("files were modified")
            .prints("ignored-priority");
        assert!(dir.read("groups/spot-a.yaml").contains("autoscalePriority"));
    }
}
