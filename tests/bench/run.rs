//! Times the `kops-priority` on `PATH` beside what users run without it, and prints the tables of
//! `docs/performance.md`. It needs git, hyperfine, ripgrep, GNU time, yq, and `KUBEBUILDER_ASSETS`.

#[path = "../cli/support/apiserver.rs"]
mod apiserver;
mod fleet;
mod log;
mod measure;
mod monorepo;

use std::fs;
use std::net::TcpListener;

use apiserver::ApiServer;
use kops_priority::formats::{guess, log::message};
use measure::Bench;
use serde_json::{Value, json};

const SIZES: [usize; 3] = [10, 1_000, 10_000];

fn write_fleets(bench: &Bench) {
    for size in SIZES {
        bench.write(&format!("{size}.yaml"), &fleet::fleet(size));
        for style in ["auto", "anchored"] {
            let live = bench.output(&format!("kops-priority render {size}.yaml --style {style}"), 0);
            bench.write(&format!("{size}.{style}"), &live);
            bench.write(&format!("{size}.{style}.drift"), &live.replace("    110:", "    5:"));
        }
        let payload = |text: &str| serde_yaml::from_str::<Value>(text).unwrap()["data"].clone();
        let [ours, theirs] = ["kops-priority render", "yq-render"].map(|tool| format!("{tool} {size}.yaml"));
        assert_eq!(payload(&bench.output(&ours, 0)), payload(&bench.output(&theirs, 0)), "not the same work");
    }
}

fn heading(columns: &[&str]) {
    println!("\n| {} |\n|{}", columns.join(" | "), " --- |".repeat(columns.len()));
}

/// Each command comes with its exit code.
fn compare(bench: &Bench, work: &str, ours: (&str, i32), theirs: (&str, i32)) {
    let (ours, theirs) = (bench.cost(&format!("kops-priority {}", ours.0), ours.1), bench.cost(theirs.0, theirs.1));
    let speed = match theirs.milliseconds / ours.milliseconds {
        ratio @ 1.0.. => format!("{ratio:.1}x as fast"),
        ratio => format!("{:.1}x its time", 1.0 / ratio),
    };
    println!("| {work} | {ours} | {theirs} | {speed} |");
}

fn one_cluster(bench: &Bench) {
    for size in SIZES {
        let work = format!("`render`, {size} groups, against yq");
        compare(bench, &work, (&format!("render {size}.yaml"), 0), (&format!("yq-render {size}.yaml"), 0));
    }

    // A server that asks for no client certificate sends nothing after the handshake. A client with
    // Nagle's algorithm on then waits 40 ms for an acknowledgement, which the other kind hides.
    for (kind, server) in [("certificates", ApiServer::start as fn() -> _), ("tokens", || ApiServer::start_with(""))] {
        let server = server();
        bench.write("kubeconfig", &fs::read_to_string(server.path("kubeconfig")).unwrap());
        bench.output("kubectl --kubeconfig kubeconfig apply -f 10.auto", 0);
        compare(
            bench,
            &format!("`diff`, 10 groups, a server that takes {kind}, against `kubectl diff`"),
            ("diff 10.yaml --kubeconfig kubeconfig", 0),
            ("kubectl --kubeconfig kubeconfig diff -f 10.auto", 0),
        );
    }
}

fn large_repository(bench: &Bench) {
    monorepo::write(bench, "large", 50, 20_000);
    bench.write("marks", &Vec::from_iter(guess::marks()).join("\n"));
    let check = "check large --fail-on error";
    compare(
        bench,
        "`check`, 50 clusters among 20,000 files, against `rg -l`",
        (check, 0),
        ("rg -l -F -f marks large", 0),
    );

    for command in
        ["init -q", "add .", "-c user.name=bench -c user.email=bench@example.com -c gc.auto=0 commit -qm base"]
    {
        bench.output(&format!("git -C large {command}"), 0);
    }
    let name = monorepo::name(0);
    let changed = fleet::fleet(11).replace("prod.example.com", &name);
    bench.write(&format!("large/clusters/{name}/cluster.yaml"), &changed);
    let review = "review large --base HEAD --fail-on error";
    compare(bench, "`review` of a change there, against `check`", (review, 0), (&format!("kops-priority {check}"), 0));
}

/// All contexts lead to one server, so all clusters but the first have drifted.
fn many_clusters(bench: &Bench) {
    monorepo::write(bench, "hundred", 100, 0);
    monorepo::write(bench, "thousand", 1_000, 0);
    let check = |root: &str| format!("check {root} --fail-on error");
    let work = "`check`, 1,000 clusters, against 100";
    compare(bench, work, (&check("thousand"), 0), (&format!("kops-priority {}", check("hundred")), 0));

    let (server, silent) = (ApiServer::start_with(""), TcpListener::bind("127.0.0.1:0").unwrap());
    let mut config: Value = serde_yaml::from_str(&fs::read_to_string(server.path("kubeconfig")).unwrap()).unwrap();
    let mut hanging = config["clusters"][0].clone();
    (hanging["name"], hanging["cluster"]["server"]) =
        (json!("silent"), json!(format!("https://{}", silent.local_addr().unwrap())));
    config["clusters"].as_array_mut().unwrap().push(hanging);
    for (file, silent_ones) in [("answering", 0), ("hanging", 10)] {
        let context = |n: usize| {
            let cluster = if n.is_multiple_of(10) && n / 10 < silent_ones { "silent" } else { "local" };
            json!({"name": monorepo::name(n), "context": {"cluster": cluster, "user": "admin"}})
        };
        (config["contexts"], config["current-context"]) = ((0..100).map(context).collect(), json!(monorepo::name(0)));
        bench.write(file, &config.to_string());
    }
    bench.output(
        &format!("kubectl --kubeconfig answering apply -f hundred/clusters/{}/priorities.yaml", monorepo::name(0)),
        0,
    );
    let each = "for own in hundred/clusters/*; do kubectl --kubeconfig answering --context ${own##*/} diff -f $own/priorities.yaml; done";
    bench.write("loop", each);
    let work = "`diff -A`, 100 clusters, against a loop of `kubectl diff`";
    compare(bench, work, ("diff hundred -A --kubeconfig answering", 1), ("sh loop", 1));
    let work = "the same when 10 never answer, against one timeout of 2 s";
    compare(bench, work, ("diff hundred -A --kubeconfig hanging --request-timeout 2s", 2), ("sleep 2", 0));
}

fn long_log(bench: &Bench) {
    log::write(&bench.path("long.log"), 1_000_000_000);
    bench.write("messages", &message::phrases().join("\n"));
    compare(
        bench,
        "`why`, a log of 1 GB, against `rg -c`",
        ("why --log long.log", 1),
        ("rg -c -F -f messages long.log", 0),
    );
    fs::remove_file(bench.path("long.log")).unwrap();
}

fn growth(bench: &Bench) {
    heading(&["work", "style", "1000 groups", "10000 groups", "time grows", "memory grows", "time of `render`"]);
    for style in ["auto", "anchored"] {
        let mut render = None;
        for (work, arguments, code) in [
            ("`render`", "render", 0),
            ("`diff --live`, in sync", "diff --live LIVE", 0),
            ("`diff --live`, a tier moved", "diff --live LIVE.drift", 1),
            ("`check`", "check", 0),
            ("`explain`", "explain", 0),
            ("`simulate`, all but one group failing", "simulate --unavailable pool-0*[1-9]", 1),
        ] {
            let [small, large] = [1_000, 10_000].map(|size| {
                let arguments = arguments.replace("LIVE", &format!("{size}.{style}"));
                bench.cost(&format!("kops-priority {arguments} {size}.yaml --style {style}"), code)
            });
            let relative = large.milliseconds / render.get_or_insert(large).milliseconds;
            println!("| {work} | {style} | {small} | {large} | {} | {relative:.1}x |", large.over(small));
        }
    }
}

fn main() {
    let bench = Bench::new();
    write_fleets(&bench);
    heading(&["work", "kops-priority", "the other", "ratio"]);
    one_cluster(&bench);
    large_repository(&bench);
    many_clusters(&bench);
    long_log(&bench);
    growth(&bench);
}
