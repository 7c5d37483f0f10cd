//! The whole migration from hand-written ConfigMaps to rendered ones, against real API servers.

use serde_json::{Value, json};

use crate::init::{HAND_WRITTEN, manifests_without_priorities};
use crate::support::apiserver::ApiServer;
use crate::support::*;

/// One cluster of the adoption test.
struct Target {
    name: &'static str,
    payload: &'static str,
    server: ApiServer,
}

impl Target {
    fn directory(&self) -> String {
        format!("clusters/{}", self.name)
    }

    fn apply(&self, dir: &Dir) {
        dir.bash(&format!(
            "kubectl --context {} apply -f {}/configmap.yaml",
            self.name,
            self.directory()
        ))
        .exits(0);
    }

    fn live_configmap(&self, dir: &Dir) -> Value {
        let command = format!(
            "kubectl --context {} -n kube-system get configmap {CONFIGMAP} -o json",
            self.name
        );
        dir.bash(&command).exits(0).json()
    }

    fn live_ranking(&self, dir: &Dir) -> Vec<String> {
        dir.run(&format!(
            "explain . --cluster {} --fetch --format json",
            self.name
        ))
        .exits(0)
        .ladder()
    }
}

/// A kubeconfig with a context named after each cluster.
fn kubeconfig(targets: &[Target]) -> String {
    let mut clusters = Vec::new();
    let mut contexts = Vec::new();
    for Target { name, server, .. } in targets {
        let own: Value = serde_yaml::from_str(&read(server.path("kubeconfig"))).unwrap();
        clusters.push(json!({"name": name, "cluster": own["clusters"][0]["cluster"]}));
        contexts.push(json!({"name": name, "context": {"cluster": name, "user": "admin"}}));
    }
    let users = json!([{"name": "admin", "user": {"token": "admin-token"}}]);
    json!({"apiVersion": "v1", "kind": "Config", "clusters": clusters, "contexts": contexts, "users": users})
        .to_string()
}

#[test]
#[ignore = "needs git, kubectl, kube-apiserver and etcd"]
fn two_clusters_move_from_hand_written_configmaps_without_a_hand_edit() {
    let targets = [
        Target {
            name: "prod.example.com",
            payload: HAND_WRITTEN,
            server: ApiServer::start(),
        },
        Target {
            name: "staging.example.com",
            payload: "5:\n  - ^spot\n20:\n  - ^ondemand",
            server: ApiServer::start(),
        },
    ];
    let dir = Dir::new();
    dir.write(".kube/config", kubeconfig(&targets))
        .write(".gitignore", ".kube\n");
    for target in &targets {
        let labels = format!(
            "  labels:\n    team: platform\n    cluster: {}\ndata:\n",
            target.name
        );
        let directory = target.directory();
        dir.write(
            &format!("{directory}/manifests.yaml"),
            manifests_without_priorities(target.name),
        );
        dir.write(
            &format!("{directory}/configmap.yaml"),
            configmap(target.payload).replace("data:\n  p", &(labels + "  p")),
        );
        target.apply(&dir);
    }
    dir.bash("git init -q; git add .; git -c user.name=test -c user.email=test@example.com commit -qm base").exits(0);
    let rankings: Vec<Vec<String>> = targets
        .iter()
        .map(|target| target.live_ranking(&dir))
        .collect();
    assert_eq!(
        rankings[0],
        ["spot.prod.example.com 50", "ondemand.prod.example.com 10"]
    );
    assert_eq!(
        rankings[1],
        [
            "ondemand.staging.example.com 20",
            "spot.staging.example.com 5"
        ]
    );

    dir.run("init --yes").exits(0);
    dir.run("import -A --yes").exits(0);
    dir.run("render -A").exits(0);
    dir.run("diff -A").exits(1);
    for target in &targets {
        target.apply(&dir);
    }
    dir.run("diff -A").exits(0).prints("in sync");

    let changed = dir.bash("git status --porcelain").exits(0).stdout;
    let expected = " M clusters/prod.example.com/configmap.yaml
 M clusters/prod.example.com/manifests.yaml
 M clusters/staging.example.com/configmap.yaml
 M clusters/staging.example.com/manifests.yaml
?? .kops-priority.yaml
";
    assert_eq!(changed, expected);
    for (target, ranking) in targets.iter().zip(rankings) {
        assert_eq!(target.live_ranking(&dir), ranking);
    }
    for target in &targets {
        let labels = &target.live_configmap(&dir)["metadata"]["labels"];
        assert_eq!(*labels, json!({"team": "platform", "cluster": target.name}));
    }
}
