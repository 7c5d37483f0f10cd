//! Large inputs and many clusters fit in limited memory and a limited number of open files.

use serde_json::json;

use crate::input_limits::past_the_limits;
use crate::support::mock::Mock;
use crate::support::*;

#[test]
#[ignore = "needs bash and timeout"]
fn refusals_and_many_clusters_fit_in_little_memory() {
    let dir = Dir::new();
    dir.write("payload", "1: [a]");
    let confined = |command: &str| {
        dir.bash(&format!(
            "ulimit -v 1048576; {}",
            command.replace("RUN", "timeout 60 kops-priority")
        ))
    };
    for (input, arguments, cause) in past_the_limits() {
        dir.write("input", input);
        confined(&format!("RUN {arguments}")).refuses(cause);
    }
    dir.write(
        "input",
        (0..3000)
            .map(|n| fleet().replace("c.io", &format!("c{n}.io")))
            .collect::<String>(),
    );
    confined("RUN check input").quiet();
    confined("RUN render /dev/zero").refuses("limit of 64 MiB");
    for (input, code) in [
        (fleet() + &"  a: 1\n".repeat(900_000), 1),
        (
            format!("10: ['(?i){}']", r"[\x00-\x{10FFFF}]".repeat(3000)),
            0,
        ),
        (
            configmap("10: [a]\n10: [b]") + &"# kops-priority: allow no-patterns\n".repeat(200_000),
            1,
        ),
        (
            (0..200_000)
                .map(|n| format!("%TAG !t{n}! x\n"))
                .collect::<String>()
                + &fleet(),
            0,
        ),
    ] {
        dir.write("input", input);
        confined("RUN check input --format json").exits(code);
    }
    confined("RUN render - < <(yes)").refuses("limit of 64 MiB");
    dir.write(
        "input",
        group("a", &format!("x: [{}]", "a,".repeat(2_000_000))),
    );
    confined("RUN render input").refuses("limit of 2000000");
}

#[test]
#[ignore = "needs bash"]
fn many_clusters_need_little_memory_and_few_files() {
    let (dir, server) = (Dir::new(), Mock::answering(200, json_configmap("1: [a]")));
    let failing = Mock::answering(500, "");
    let names: Vec<String> = (0..120).map(|n| format!("c{n}.io")).collect();
    names
        .iter()
        .for_each(|name| _ = dir.write(&format!("{name}.yaml"), fleet().replace("c.io", name)));
    let context = |name: &String| json!({"name": name, "context": {"cluster": if name.ends_with("00.io") { "failing" } else { "answering" }, "user": "a"}});
    let clusters = [("answering", server.address), ("failing", failing.address)].map(
        |(name, address)| json!({"name": name, "cluster": {"server": format!("http://localhost:{}", address.port())}}),
    );
    let contexts = Vec::from_iter(names.iter().map(context));
    dir.write(
        ".kube/config",
        json!({"clusters": clusters, "contexts": contexts, "users": [{"name": "a", "user": {}}]})
            .to_string(),
    );
    let run = dir
        .bash("ulimit -v 500000 -n 256; kops-priority diff . -A --request-timeout 0 --format json")
        .exits(2);
    let mut errors = run.rows("clusters", |row| row["error"].clone());
    errors.retain(|error| !error.is_null());
    assert!(
        errors.len() == 1 && run.stdout.matches("\"drift\"").count() == 119,
        "{errors:#?}"
    );
}
