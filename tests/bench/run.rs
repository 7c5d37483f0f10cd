//! Times the `kops-priority` on `PATH` beside what users run without it, and prints the tables of
//! `docs/performance.md`. It needs curl, git, hyperfine, ripgrep, GNU time, yq, and `KUBEBUILDER_ASSETS`.

#[path = "../cli/support/apiserver.rs"]
mod apiserver;
mod fleet;
mod log;
mod measure;
mod monorepo;
mod readers;

use std::fs;
use std::net::TcpListener;

use apiserver::ApiServer;
use kops_priority::formats::guess;
use kops_priority::formats::logs::phrases;
use measure::Bench;
use serde_json::{Value, json};

const SIZES: [usize; 3] = [10, 1_000, 10_000];

fn write_fleets(bench: &Bench) {
    for size in SIZES {
        bench.write(&format!("{size}.yaml"), &fleet::fleet(size));
        let live = bench.output(&format!("kops-priority render {size}.yaml"), 0);
        bench.write(&format!("{size}.auto"), &live);
        bench.write(
            &format!("{size}.auto.drift"),
            &live.replace("    110:", "    5:"),
        );
        let payload = |text: &str| serde_yaml::from_str::<Value>(text).unwrap()["data"].clone();
        let [ours, theirs] =
            ["kops-priority render", "yq-render"].map(|tool| format!("{tool} {size}.yaml"));
        assert_eq!(
            payload(&bench.output(&ours, 0)),
            payload(&bench.output(&theirs, 0)),
            "not the same work"
        );
    }
}

fn heading(columns: &[&str]) {
    println!(
        "\n| {} |\n|{}",
        columns.join(" | "),
        " --- |".repeat(columns.len())
    );
}

/// Each command comes with its exit code.
fn compare(bench: &Bench, work: &str, ours: (&str, i32), theirs: (&str, i32)) {
    let (ours, theirs) = (
        bench.cost(&format!("kops-priority {}", ours.0), ours.1),
        bench.cost(theirs.0, theirs.1),
    );
    let speed = match theirs.milliseconds / ours.milliseconds {
        ratio @ 1.0.. => format!("{ratio:.1}x as fast"),
        ratio => format!("{:.1}x its time", 1.0 / ratio),
    };
    println!("| {work} | {ours} | {theirs} | {speed} |");
}

fn one_cluster(bench: &Bench) {
    for size in SIZES {
        let work = format!("`render`, {size} groups, against yq");
        compare(
            bench,
            &work,
            (&format!("render {size}.yaml"), 0),
            (&format!("yq-render {size}.yaml"), 0),
        );
    }

    // A server that asks for no client certificate sends nothing after the handshake. A client with
    // Nagle's algorithm on then waits 40 ms for an acknowledgement, which the other kind hides.
    for (kind, server) in [
        ("certificates", ApiServer::start as fn() -> _),
        ("tokens", || ApiServer::start_with("")),
    ] {
        let server = server();
        let kubeconfig = fs::read_to_string(server.path("kubeconfig")).unwrap();
        bench.write("kubeconfig", &kubeconfig);
        bench.output("kubectl --kubeconfig kubeconfig apply -f 10.auto", 0);
        compare(
            bench,
            &format!("`diff`, 10 groups, a server that takes {kind}, against `kubectl diff`"),
            ("diff 10.yaml --kubeconfig kubeconfig", 0),
            ("kubectl --kubeconfig kubeconfig diff -f 10.auto", 0),
        );
        let config: Value = serde_yaml::from_str(&kubeconfig).unwrap();
        let [address, token] = [
            &config["clusters"][0]["cluster"]["server"],
            &config["users"][0]["user"]["token"],
        ]
        .map(|field| field.as_str().unwrap());
        let url = format!(
            "{address}/api/v1/namespaces/kube-system/configmaps/cluster-autoscaler-priority-expander"
        );
        let curl = format!(
            "curl --silent --fail --cacert {} --oauth2-bearer {token} {url}",
            server.path("apiserver.crt").display()
        );
        compare(
            bench,
            "the same, against one `curl` of the ConfigMap",
            ("diff 10.yaml --kubeconfig kubeconfig", 0),
            (&curl, 0),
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

    let entry = |name: String| format!("  {name}: {{files: [clusters/{name}]}}\n");
    bench.write(
        "large/stated.yaml",
        &format!(
            "clusters:\n{}",
            (0..50).map(monorepo::name).map(entry).collect::<String>()
        ),
    );
    compare(
        bench,
        "the same with a project file",
        ("check --config large/stated.yaml --fail-on error", 0),
        ("rg -l -F -f marks large", 0),
    );

    for command in [
        "init -q",
        "add .",
        "-c user.name=bench -c user.email=bench@example.com -c gc.auto=0 commit -qm base",
    ] {
        bench.output(&format!("git -C large {command}"), 0);
    }
    let name = monorepo::name(0);
    let changed = fleet::fleet(11).replace("prod.example.com", &name);
    bench.write(&format!("large/clusters/{name}/cluster.yaml"), &changed);
    let review = "review large --base HEAD --fail-on error";
    compare(
        bench,
        "`review` of a change there, against `check`",
        (review, 0),
        (&format!("kops-priority {check}"), 0),
    );
}

/// All contexts lead to one server, so all clusters but the first have drifted.
fn many_clusters(bench: &Bench) {
    monorepo::write(bench, "hundred", 100, 0);
    monorepo::write(bench, "thousand", 1_000, 0);
    let check = |root: &str| format!("check {root} --fail-on error");
    let work = "`check`, 1,000 clusters, against 100";
    compare(
        bench,
        work,
        (&check("thousand"), 0),
        (&format!("kops-priority {}", check("hundred")), 0),
    );

    let (server, silent) = (
        ApiServer::start_with(""),
        TcpListener::bind("127.0.0.1:0").unwrap(),
    );
    let mut config: Value =
        serde_yaml::from_str(&fs::read_to_string(server.path("kubeconfig")).unwrap()).unwrap();
    let mut hanging = config["clusters"][0].clone();
    (hanging["name"], hanging["cluster"]["server"]) = (
        json!("silent"),
        json!(format!("https://{}", silent.local_addr().unwrap())),
    );
    config["clusters"].as_array_mut().unwrap().push(hanging);
    for (file, silent_ones) in [("answering", 0), ("hanging", 10)] {
        let context = |n: usize| {
            let cluster = if n.is_multiple_of(10) && n / 10 < silent_ones {
                "silent"
            } else {
                "local"
            };
            json!({"name": monorepo::name(n), "context": {"cluster": cluster, "user": "admin"}})
        };
        (config["contexts"], config["current-context"]) =
            ((0..100).map(context).collect(), json!(monorepo::name(0)));
        bench.write(file, &config.to_string());
    }
    bench.output(
        &format!(
            "kubectl --kubeconfig answering apply -f hundred/clusters/{}/priorities.yaml",
            monorepo::name(0)
        ),
        0,
    );
    let each = "for own in hundred/clusters/*; do kubectl --kubeconfig answering --context ${own##*/} diff -f $own/priorities.yaml; done";
    bench.write("loop", each);
    let work = "`diff -A`, 100 clusters, against a loop of `kubectl diff`";
    compare(
        bench,
        work,
        ("diff hundred -A --kubeconfig answering", 1),
        ("sh loop", 1),
    );
    let work = "the same when 10 never answer, against one timeout of 2 s";
    compare(
        bench,
        work,
        (
            "diff hundred -A --kubeconfig hanging --request-timeout 2s",
            2,
        ),
        ("sleep 2", 0),
    );
}

fn workloads_and_import(bench: &Bench) {
    bench.write("100.yaml", &fleet::fleet(100));
    let check = |count: usize| format!("check 100.yaml --pod apps-{count}");
    [1_000, 10_000]
        .into_iter()
        .for_each(|count| readers::write_workloads(bench, &format!("apps-{count}"), count));
    let files: String = (0..100)
        .map(|file| format!(" apps-1000/{file}.yaml"))
        .collect();
    compare(
        bench,
        "`check`, 1,000 workloads and 100 groups, against yq reading them",
        (&check(1_000), 0),
        (&format!("yq .kind 100.yaml{files}"), 0),
    );
    compare(
        bench,
        "10,000 workloads, against 1,000",
        (&check(10_000), 0),
        (&format!("kops-priority {}", check(1_000)), 0),
    );

    let unranked: String = fleet::fleet(1_000)
        .split_inclusive('\n')
        .filter(|line| !line.contains("autoscalePriority"))
        .collect();
    bench.write("unranked.yaml", &unranked);
    compare(
        bench,
        "`import`, 1,000 groups, against `render`",
        ("import unranked.yaml --live 1000.auto", 0),
        ("kops-priority render 1000.yaml", 0),
    );
}

fn readers(bench: &Bench) {
    heading(&["`check` of", "500", "5000", "time grows", "memory grows"]);
    for (what, file, one) in readers::SAMPLES {
        let [small, large] = [500, 5_000].map(|count| {
            bench.write(file, &(0..count).map(one).collect::<String>());
            bench.cost(&format!("kops-priority check {file}"), 0)
        });
        println!("| {what} | {small} | {large} | {} |", large.over(small));
    }
}

fn fixes(bench: &Bench) {
    heading(&[
        "work",
        "1000 fixes",
        "5000 fixes",
        "time grows",
        "memory grows",
    ]);
    // Each run needs a fresh copy, since it fixes the file.
    bench.write(
        "fix",
        "cp \"$1\" fixed.yaml && exec kops-priority check fixed.yaml --fix",
    );
    let [small, large] = [1_000, 5_000].map(|size| {
        bench.write(
            "misspelled.yaml",
            &fleet::fleet(size).replace("maxSize:", "MaxSize:"),
        );
        bench.cost("sh fix misspelled.yaml", 0)
    });
    println!(
        "| `check --fix`, one file | {small} | {large} | {} |",
        large.over(small)
    );
}

fn long_log(bench: &Bench) {
    log::write(&bench.path("long.log"), 1_000_000_000);
    bench.write("messages", &phrases().join("\n"));
    compare(
        bench,
        "`why`, a log of 1 GB, against `rg -c`",
        ("why --log long.log", 1),
        ("rg -c -F -f messages long.log", 0),
    );
    fs::remove_file(bench.path("long.log")).unwrap();
}

fn growth(bench: &Bench) {
    heading(&[
        "work",
        "1000 groups",
        "10000 groups",
        "time grows",
        "memory grows",
    ]);
    for (work, arguments, code) in [
        ("`render --style anchored`", "render --style anchored", 0),
        ("`diff --live`, in sync", "diff --live LIVE", 0),
        ("`diff --live`, a tier moved", "diff --live LIVE.drift", 1),
        ("`check`", "check", 0),
        ("`explain`", "explain", 0),
        (
            "`simulate`, all but one group failing",
            "simulate --unavailable pool-0*[1-9]",
            1,
        ),
    ] {
        let [small, large] = [1_000, 10_000].map(|size| {
            bench.cost(
                &format!(
                    "kops-priority {} {size}.yaml",
                    arguments.replace("LIVE", &format!("{size}.auto"))
                ),
                code,
            )
        });
        println!("| {work} | {small} | {large} | {} |", large.over(small));
    }
}

fn main() {
    let (bench, chosen) = (Bench::new(), std::env::args().nth(1));
    write_fleets(&bench);
    heading(&["work", "kops-priority", "the other", "ratio"]);
    let parts = [
        ("one", one_cluster as fn(&Bench)),
        ("repository", large_repository),
        ("clusters", many_clusters),
        ("workloads", workloads_and_import),
        ("log", long_log),
        ("growth", growth),
        ("readers", readers),
        ("fixes", fixes),
    ];
    parts
        .iter()
        .filter(|(name, _)| chosen.as_ref().is_none_or(|chosen| chosen == name))
        .for_each(|(_, part)| part(&bench));
}
