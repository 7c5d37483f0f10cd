//! Times the release binary beside what users run without it, and prints the tables of
//! `docs/performance.md`. It needs hyperfine, GNU time, yq, and `KUBEBUILDER_ASSETS`.

#[path = "../cli/support/apiserver.rs"]
mod apiserver;
mod fleet;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt, fs};

use apiserver::ApiServer;
use serde_json::Value;
use tempfile::TempDir;

const SIZES: [usize; 3] = [10, 1_000, 10_000];

#[derive(Clone, Copy)]
struct Cost {
    milliseconds: f64,
    megabytes: f64,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1} ms, {:.1} MB", self.milliseconds, self.megabytes)
    }
}

impl Cost {
    /// How many times `other` this is.
    fn over(self, other: Self) -> String {
        format!("{:.1}x | {:.1}x", self.milliseconds / other.milliseconds, self.megabytes / other.megabytes)
    }
}

struct Bench {
    directory: TempDir,
    /// Where the binary and the baseline are, then all else.
    path: Vec<PathBuf>,
}

impl Bench {
    fn new() -> Self {
        let project = Path::new(env!("CARGO_MANIFEST_DIR"));
        let mut build = Command::new(env!("CARGO"));
        // `cargo run` has set these for us, and a change in them would rebuild ring.
        for (name, _) in
            env::vars().filter(|(name, _)| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
        {
            build.env_remove(name);
        }
        assert!(build.args(["build", "--release", "--locked"]).current_dir(project).status().unwrap().success());
        let release = env::current_exe().unwrap().ancestors().nth(3).unwrap().join("release");
        let mut path = vec![release, project.join("tests/bench")];
        path.extend(env::var_os("KUBEBUILDER_ASSETS").map(PathBuf::from));
        path.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));

        let bench = Self { directory: tempfile::tempdir().unwrap(), path };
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
        bench
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.directory.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.directory.path().join(name)).unwrap()
    }

    fn command(&self, line: &str) -> Command {
        let words: Vec<&str> = line.split(' ').collect();
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).current_dir(&self.directory).env_clear();
        command.env("PATH", env::join_paths(&self.path).unwrap()).env("HOME", self.directory.path());
        command
    }

    fn output(&self, line: &str, code: i32) -> String {
        let output = self.command(line).output().unwrap_or_else(|error| panic!("{line}: {error}"));
        assert_eq!(output.status.code(), Some(code), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// The median time, and the peak resident memory of one run, which must exit with `code`.
    fn cost(&self, line: &str, code: i32) -> Cost {
        self.output(&format!("time --quiet --format %M --output memory {line}"), code);
        let mut hyperfine = self.command("hyperfine --shell none --warmup 2 --ignore-failure --export-json times");
        assert!(hyperfine.arg(line).output().unwrap().status.success());
        let times: Value = serde_json::from_str(&self.read("times")).unwrap();
        Cost {
            milliseconds: times["results"][0]["median"].as_f64().unwrap() * 1000.0,
            megabytes: self.read("memory").trim().parse::<f64>().unwrap() * 1024.0 / 1e6,
        }
    }
}

fn heading(columns: &[&str]) {
    println!("\n| {} |\n|{}", columns.join(" | "), " --- |".repeat(columns.len()));
}

fn against_other_tools(bench: &Bench) {
    heading(&["work", "kops-priority", "the other tool", "faster", "smaller"]);
    let row = |work: &str, ours: &str, theirs: &str| {
        let (ours, theirs) = (bench.cost(ours, 0), bench.cost(theirs, 0));
        println!("| {work} | {ours} | {theirs} | {} |", theirs.over(ours));
    };
    for size in SIZES {
        let work = format!("`render`, {size} groups, against yq");
        row(&work, &format!("kops-priority render {size}.yaml"), &format!("yq-render {size}.yaml"));
    }

    // A server that asks for no client certificate sends nothing after the handshake. A client with
    // Nagle's algorithm on then waits 40 ms for an acknowledgement, which the other kind hides.
    for (kind, server) in [("certificates", ApiServer::start as fn() -> _), ("tokens", || ApiServer::start_with(""))] {
        let server = server();
        bench.write("kubeconfig", &fs::read_to_string(server.path("kubeconfig")).unwrap());
        bench.output("kubectl --kubeconfig kubeconfig apply -f 10.auto", 0);
        row(
            &format!("`diff`, 10 groups, a server that takes {kind}, against `kubectl diff`"),
            "kops-priority diff 10.yaml --kubeconfig kubeconfig",
            "kubectl --kubeconfig kubeconfig diff -f 10.auto",
        );
    }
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
    against_other_tools(&bench);
    growth(&bench);
}
