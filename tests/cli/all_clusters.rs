//! `-A` runs a command for every cluster, and `{cluster}` gives each one its own files and context.

use std::sync::mpsc;
use std::time::Duration;

use serde_json::Value;

use crate::cluster::start;
use crate::input_files::two_clusters;
use crate::kubeconfig::kubeconfig;
use crate::support::mock::Mock;
use crate::support::*;

const RENDER: &str = "render . -A -o out/{cluster}/cm.yaml";

fn add(dir: &Dir, name: &str, manifests: &str) {
    dir.write(
        &format!("clusters/{name}/fleet.yaml"),
        manifests.replace("c.io", name),
    );
}

fn statuses(run: &Run) -> Vec<String> {
    run.rows("clusters", |row| {
        format!(
            "{} {}",
            row["cluster"].as_str().unwrap(),
            row["status"].as_str().unwrap()
        )
    })
}

#[test]
fn render_writes_a_file_for_each_cluster_that_sets_priorities() {
    let dir = Dir::new();
    ["a.io", "b.io"]
        .iter()
        .for_each(|name| add(&dir, name, &fleet()));
    add(&dir, "plain.io", &(cluster() + &group("nodes", "")));
    dir.run(&format!("{RENDER} --check"))
        .exits(1)
        .prints("a.io      stale")
        .prints("== b.io");
    dir.run(RENDER)
        .exits(0)
        .prints("written")
        .says("plain.io is skipped");
    assert_eq!(
        dir.read("out/b.io/cm.yaml"),
        dir.run("render . --cluster b.io").stdout
    );
    assert!(!dir.path("out/plain.io").exists());
    dir.run(&format!("{RENDER} --check"))
        .exits(0)
        .prints("fresh");
    dir.run("check . -A")
        .exits(0)
        .prints("a.io      no findings")
        .prints("the ConfigMap in out/b.io/cm.yaml");

    add(&dir, "a.io", &(fleet() + &group("bad", "maxSize: many")));
    add(&dir, "b.io", &fleet().replace(": 50", ": 60"));
    dir.run(RENDER).exits(2).prints("a.io      error");
    assert!(dir.read("out/b.io/cm.yaml").contains("60:"));
}

#[test]
fn a_name_never_leads_out_of_the_path() {
    for name in ["../up", "a/b", "..", "/tmp/x"] {
        let dir = Dir::new();
        dir.write("in/fleet.yaml", fleet().replace("c.io", name))
            .run("render in -A -o in/out/{cluster}/x")
            .exits(2)
            .says("cannot stand for");
        assert_eq!(
            (entries(dir.path("")).len(), entries(dir.path("in")).len()),
            (1, 1)
        );
    }
}

#[test]
fn what_is_one_clusters_is_not_taken_for_all() {
    for (arguments, cause) in [
        ("render - -A", "give -o with {cluster}"),
        ("render - -A -o out", "give -o with {cluster}"),
        ("diff - -A --live saved", "--live needs {cluster}"),
        ("diff - -A --context prod", "--context needs {cluster}"),
        ("check - -A --groups ids", "--groups needs {cluster}"),
        ("check - -A --group a", "cannot go with -A"),
        ("diff - -A --in-cluster", "cannot be used with"),
    ] {
        pipe(fleet(), arguments).refuses(cause);
    }
    pipe(configmap("1: [a]"), "diff - -A").refuses("found no cluster");
}

#[test]
fn each_cluster_has_a_row_and_the_exit_code_is_the_highest() {
    let dir = Dir::new();
    for (name, live) in [("a.io", PAYLOAD), ("b.io", "1: [x]")] {
        add(&dir, name, &fleet());
        dir.write(&format!(".live/{name}"), live.replace("c.io", name));
    }
    add(
        &dir,
        "by-hand.io",
        &(cluster() + &group("nodes", "") + &configmap("7: [.*]")),
    );
    dir.write(".live/by-hand.io", "7: [.*]");
    let diff = |format: &str| {
        dir.run(&format!(
            "diff . -A --live .live/{{cluster}} --format {format}"
        ))
    };
    assert_eq!(
        statuses(&diff("json").exits(1)),
        ["a.io in-sync", "b.io drift", "by-hand.io in-sync"]
    );
    assert!(
        diff("text")
            .hides("== a.io")
            .prints("== b.io")
            .stdout
            .starts_with("CLUSTER")
    );

    add(&dir, "c.io", &fleet());
    assert_eq!(statuses(&diff("json").exits(2))[3], "c.io error");
    let run = diff("markdown")
        .exits(2)
        .prints("| `a.io` | in sync: ")
        .prints("| `c.io` | **error**")
        .prints("### `b.io`");
    assert!(run.stdout.starts_with("| cluster |"));

    let names = |run: Run| {
        run.exits(0)
            .rows("clusters", |row: &Value| row["cluster"].clone())
    };
    assert_eq!(
        names(dir.run("explain . -A --format json")),
        ["a.io", "b.io", "by-hand.io", "c.io"]
    );
    add(
        &dir,
        "c.io",
        &(cluster() + &spot("spot", 50, "") + &sized("ondemand", 10, "")),
    );
    assert_eq!(names(dir.run("simulate . -A --format json")), ["c.io"]);
}

#[test]
fn the_current_context_counts_only_in_a_clusters_own_kubeconfig() {
    let (dir, server) = (Dir::new(), Mock::answering(200, json_configmap(PAYLOAD)));
    add(&dir, "c.io", &fleet());
    dir.write(".configs/c.io", kubeconfig("other", server.address));
    dir.run("diff . -A --kubeconfig .configs/c.io")
        .exits(2)
        .prints("no context `c.io`");
    assert!(server.requests().is_empty());
    dir.run("diff . -A --kubeconfig .configs/{cluster}")
        .quiet()
        .prints("in sync");
}

/// A server that answers only after the server of the other cluster has received its request.
fn server_that_waits(
    cluster: &str,
    arrived: mpsc::Sender<()>,
    other_arrived: mpsc::Receiver<()>,
) -> Mock {
    let live = json_configmap(&PAYLOAD.replace("c.io", cluster));
    Mock::routing(move |_| {
        arrived.send(()).unwrap();
        // The limit only turns a deadlock into a failure. A passing run does not wait for it.
        match other_arrived.recv_timeout(Duration::from_secs(60)) {
            Ok(()) => (200, live.clone()),
            Err(_) => (
                403,
                "the other cluster was not asked while this one was waiting".to_owned(),
            ),
        }
    })
}

#[test]
fn a_hanging_cluster_does_not_stall_the_others() {
    let (a_sender, a_receiver) = mpsc::channel();
    let (b_sender, b_receiver) = mpsc::channel();
    let servers = [
        ("a.io", server_that_waits("a.io", a_sender, b_receiver)),
        ("b.io", server_that_waits("b.io", b_sender, a_receiver)),
    ];
    let dir = Dir::new();
    for (name, server) in &servers {
        add(&dir, name, &fleet());
        dir.write(
            &format!(".configs/{name}"),
            kubeconfig(name, server.address),
        );
    }
    let run = dir
        .run("diff . -A --kubeconfig .configs/{cluster} --request-timeout 0 --format json")
        .quiet();
    assert_eq!(statuses(&run), ["a.io in-sync", "b.io in-sync"]);
}

#[test]
#[ignore = "needs script"]
fn a_terminal_shows_the_wait() {
    let (dir, server) = (Dir::new(), Mock::hanging(""));
    add(&dir, "c.io", &fleet());
    dir.write(".kube/config", kubeconfig("c.io", server.address));
    let diff = "kops-priority diff . -A --request-timeout 1s";
    dir.bash(&format!("script -qec '{diff}' /dev/null"))
        .exits(2)
        .prints("waiting for 1 of 1 cluster");
    dir.bash(diff).exits(2).hides("waiting");
}

#[test]
#[ignore = "needs KUBEBUILDER_ASSETS"]
fn a_real_server_gives_each_cluster_its_own_status() {
    let (_server, dir) = start("testdata/example");
    dir.bash(
        "kops-priority render . | kubectl apply -f -
        kubectl config set-context drifted.io --cluster local --user admin
        kubectl config set-context forbidden.io --cluster local --user nobody",
    )
    .exits(0);
    ["drifted.io", "forbidden.io", "unknown.io"]
        .iter()
        .for_each(|name| add(&dir, name, &fleet()));
    let run = dir
        .run("diff . -A --format json")
        .exits(2)
        .prints("403")
        .prints("no context `unknown.io`");
    assert_eq!(
        statuses(&run),
        [
            "drifted.io drift",
            "forbidden.io error",
            "prod.example.com in-sync",
            "unknown.io error"
        ]
    );
}

#[test]
fn two_outputs_that_are_one_file_are_refused_before_any_is_written() {
    let ways: [fn(&Dir); 5] = [
        |dir| _ = dir.link("out/b.io/cm", "../a.io/cm"),
        |dir| _ = dir.link("out/b.io", "a.io"),
        |dir| _ = dir.write("out/a.io/cm", "").link("out/b.io", "a.io"),
        |dir| {
            _ = dir
                .write("out/one", "")
                .link("out/a.io/cm", "../one")
                .link("out/b.io/cm", "../one")
        },
        |dir| {
            std::fs::hard_link(
                dir.write("out/a.io/cm", "")
                    .write("out/b.io/x", "")
                    .path("out/a.io/cm"),
                dir.path("out/b.io/cm"),
            )
            .unwrap()
        },
    ];
    for link in ways {
        let dir = two_clusters();
        link(&dir);
        dir.run("render . -A -o out/{cluster}/cm")
            .refuses("out/a.io/cm and out/b.io/cm are one file");
        assert_eq!(
            std::fs::read(dir.path("out/a.io/cm")).unwrap_or_default(),
            b""
        );
    }
}
