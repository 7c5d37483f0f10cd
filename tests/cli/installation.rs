//! Each way to install what `.ci/dist` has built into the directory `DIST`.

use std::path::PathBuf;
use std::{env, fs};

use crate::docs::{named_file, script};
use crate::recipes::{add_staging, example_with_workloads, spoil, yaml};
use crate::review::COMMIT;
use crate::support::mock::Mock;
use crate::support::*;

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// Takes the build under test off the path, so that only an installed one can run.
const WITHOUT_OWN_BUILD: &str = "PATH=${PATH#*:}";

fn dist() -> PathBuf {
    env::var_os("DIST")
        .expect("DIST holds the output of .ci/dist")
        .into()
}

fn copy_of_dist() -> Dir {
    let dir = Dir::new();
    entries(dist()).iter().fold(&dir, |dir, path| {
        dir.write(file_name(path), fs::read(path).unwrap())
    });
    dir
}

fn file_in(dir: &Dir, ending: &str) -> PathBuf {
    entries(dir.path(""))
        .into_iter()
        .find(|path| file_name(path).ends_with(ending))
        .unwrap()
}

#[test]
#[ignore = "needs DIST, KUBEBUILDER_ASSETS and uv"]
fn the_page_on_installing_works() {
    let page = read(project("docs/install.md"));
    for section in page
        .split("\n## ")
        .filter(|section| !script(section).is_empty())
    {
        let installs = section.starts_with("The ");
        let then = if installs {
            format!("{WITHOUT_OWN_BUILD}; ~/.local/bin/kops-priority --version")
        } else {
            String::new()
        };
        copy_of_dist()
            .bash(&(script(section) + &then))
            .exits(0)
            .prints(if installs { VERSION } else { "Usage:" });
    }
}

#[test]
#[ignore = "needs DIST and curl"]
fn the_action_installs_only_what_has_the_right_sum() {
    let (files, dir) = (copy_of_dist(), Dir::like("testdata/example"));
    let server = Mock::files(files.path(""));
    let action: serde_json::Value =
        serde_yaml::from_str(&read(project(".github/actions/setup/action.yml"))).unwrap();
    let install = |version: &str| {
        dir.bash(&format!(
            "{WITHOUT_OWN_BUILD}; mkdir -p .temp; : >.path
            export RUNNER_TEMP=$PWD/.temp GITHUB_PATH=.path GITHUB_ACTION_PATH='{}' RELEASES=http://{}/a/b VERSION='{version}'
            {}
            PATH=$(cat .path):$PATH kops-priority check .",
            project(".github/actions/setup").display(),
            server.address,
            action["runs"]["steps"][0]["run"].as_str().unwrap(),
        ))
    };
    for version in [VERSION.to_owned(), format!("v{VERSION}")] {
        install(&version).exits(0).prints("no findings");
        assert!(server.requests()[0].starts_with(&format!("GET /a/b/v{VERSION}/SHA256SUMS ")));
    }
    install("9.9.9").exits(1).says("cannot download");
    install("../x").exits(1).says("must be a number");

    let sums = files.read("SHA256SUMS");
    for wrong in [
        sums.replace(".tar.gz", ".zip"),
        sums.replace(&sums[..64], &"0".repeat(64)),
    ] {
        files.write("SHA256SUMS", wrong);
        install(VERSION).exits(1).says("does not have the sum");
        assert_eq!(dir.read(".path"), "");
    }
}

#[test]
#[ignore = "needs DIST, curl, jq and git"]
fn the_gitlab_recipe_installs_reviews_and_keeps_one_comment() {
    let (server, (forge, comments), job) = (
        Mock::files(dist()),
        Mock::forge(),
        &yaml(".gitlab-ci.yml")["priorities"],
    );
    let variables = format!(
        "RELEASE=http://{} CI_API_V4_URL=http://{} ARCHIVE={} CI_MERGE_REQUEST_DIFF_BASE_SHA=HEAD
        CI_MERGE_REQUEST_PROJECT_ID=1 CI_MERGE_REQUEST_IID=7 TOKEN=t",
        server.address, forge.address, job["variables"]["ARCHIVE"]
    );
    let dir = example_with_workloads();
    dir.bash(COMMIT).exits(0);
    let run = |part: &str| {
        let lines: Vec<String> = serde_json::from_value(job[part].clone()).unwrap();
        dir.bash(&format!(
            "{WITHOUT_OWN_BUILD}; rm -rf .tools; {variables}\n{}",
            lines.join("\n")
        ))
    };
    run("script").exits(0);
    run("after_script").exits(0);
    spoil(&dir);
    run("script").exits(1);
    run("after_script").exits(0);
    let comments = comments.lock().unwrap();
    assert!(
        comments.len() == 2
            && comments[1]["body"]
                .to_string()
                .contains("lose their fallback")
    );
}

#[test]
#[ignore = "needs DIST, git, pre-commit, and a package index for pip"]
fn pre_commit_takes_the_wheel() {
    let (files, dir) = (copy_of_dist(), Dir::like("testdata/example"));
    add_staging(&dir);
    let config = named_file("docs/recipes.md", ".pre-commit-config.yaml");
    dir.write(
        ".pre-commit-config.yaml",
        config.replace("WHEEL", file_in(&files, ".whl").to_str().unwrap()),
    );
    let run = || {
        let mut command = dir.command("bash");
        command.envs(env::vars().filter(|(name, _)| name.starts_with("PIP_")));
        let script = format!(
            "{WITHOUT_OWN_BUILD}; git init -q; git add .pre-commit-config.yaml *; pre-commit run --all-files"
        );
        Run::of(command.args(["-c", &script]), b"")
    };
    run().exits(0);
    assert_eq!(
        dir.read("priorities/prod.example.com.yaml"),
        dir.run("render cluster.yaml groups/").stdout
    );
    spoil(&dir);
    run().exits(1).prints("slow-fallback");
}

#[test]
#[ignore = "needs OLD_BSDTAR"]
fn the_archive_is_made_with_the_tar_of_macos_too() {
    let dir = Dir::new();
    dir.link(
        "old/tar",
        &env::var("OLD_BSDTAR").expect("OLD_BSDTAR names a bsdtar of libarchive 3.5"),
    );
    dir.bash("old/tar --owner 0 -cf probe.tar old").exits(1);
    let script = format!(
        "archive=$(PATH=$PWD/old:$PATH '{}' '{BINARY}' target); tar -tzf $archive",
        project(".ci/archive").display()
    );
    dir.bash(&script)
        .exits(0)
        .prints(&format!("kops-priority-{VERSION}-target/kops-priority\n"))
        .prints("completions/_kops-priority");
}
