//! A seeded property test: a repository's findings do not depend on how its plan is made.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::support::*;

const CLUSTERS: [&str; 3] = ["dev", "prod", "staging"];

const PAYLOADS: [&str; 5] = [
    "50: [^spot]\n10: [^steady]",
    "\"50\": [^spot]\n10: [^steady]",
    "50: [^spot]",
    "50: [^spot]\n20: [^gone]\n10: [^steady]",
    "50: ['*spot']\n10: [^steady]",
];

#[derive(Clone, Debug)]
struct ClusterFiles {
    sets_priorities: bool,
    install: Install,
    payload: &'static str,
    expander: &'static str,
}

#[derive(Clone, Copy, Debug)]
enum Install {
    /// kops runs the autoscaler, and the cluster has no ConfigMap of its own.
    Addon,
    ConfigMapBeside,
    ConfigMapNamedAfterCluster,
    HelmValues,
    Overlay,
}

/// The top-level directories. Their names start with these letters, in some order.
struct Directories(Vec<char>);

impl Directories {
    fn manifests(&self) -> String {
        format!("{}1", self.0[0])
    }

    fn installs(&self) -> String {
        format!("{}2", self.0[1])
    }

    fn shared(&self) -> String {
        format!("{}3", self.0[2])
    }
}

fn cluster_files() -> impl Strategy<Value = ClusterFiles> {
    let install = select(vec![
        Install::Addon,
        Install::ConfigMapBeside,
        Install::ConfigMapNamedAfterCluster,
        Install::HelmValues,
        Install::Overlay,
    ]);
    let expander = select(vec!["priority", "priority", "least-waste"]);
    (any::<bool>(), install, select(&PAYLOADS[..]), expander).prop_map(
        |(sets_priorities, install, payload, expander)| ClusterFiles {
            sets_priorities,
            install,
            payload,
            expander,
        },
    )
}

fn manifests(name: &str, files: &ClusterFiles) -> String {
    let mut text = cluster().replace(
        "expander: priority",
        &format!("expander: {}", files.expander),
    );
    if matches!(files.install, Install::HelmValues | Install::Overlay) {
        text.truncate(text.find("  clusterAutoscaler").unwrap());
    }
    for (group_name, priority) in [("spot", 50), ("steady", 10)] {
        text += &if files.sets_priorities {
            sized(group_name, priority, "")
        } else {
            group(group_name, "minSize: 0\nmaxSize: 9")
        };
    }
    text.replace("c.io", &format!("{name}.example.com"))
}

fn write_cluster(dir: &Dir, directories: &Directories, name: &str, files: &ClusterFiles) {
    let home = format!("{}/{name}", directories.manifests());
    let installs = directories.installs();
    let configmap = configmap(files.payload);
    dir.write(&format!("{home}/cluster.yaml"), manifests(name, files));
    match files.install {
        Install::Addon => dir,
        Install::ConfigMapBeside => dir.write(&format!("{home}/priorities.yaml"), configmap),
        Install::ConfigMapNamedAfterCluster => {
            dir.write(&format!("{installs}/{name}.yaml"), configmap)
        }
        Install::HelmValues => {
            let values = format!(
                "autoDiscovery: {{clusterName: {name}.example.com}}\n\
                 extraArgs: {{expander: {}}}\n\
                 expanderPriorities: {:?}\n",
                files.expander, files.payload
            );
            dir.write(&format!("{installs}/helm/{name}/values.yaml"), values)
        }
        Install::Overlay => {
            let overlay = format!("{installs}/overlays/{name}");
            let flags = format!("--expander={}", files.expander);
            dir.write(&format!("{overlay}/cm.yaml"), configmap)
                .write(&format!("{overlay}/ca.yaml"), deployment("v1.33.0", &flags))
                .write(
                    &format!("{overlay}/kustomization.yaml"),
                    "resources: [cm.yaml, ca.yaml]\n",
                )
        }
    };
}

/// Describes each finding of `check`. The severity of `stale-configmap` is left out, because it
/// depends on whether a project file names that ConfigMap as an output.
fn findings(dir: &Dir, arguments: &str) -> BTreeSet<String> {
    let run = dir.run(&format!("check {arguments} --format json"));
    assert_eq!(run.json()["errors"], serde_json::json!([]));
    let descriptions = run.rows("findings", |finding| {
        let rule = finding["rule"].as_str().unwrap();
        let severity = finding["severity"].as_str().unwrap();
        let severity = if rule == "stale-configmap" {
            ""
        } else {
            severity
        };
        format!(
            "{severity} {rule} {} {}",
            finding["location"], finding["message"]
        )
    });
    descriptions.into_iter().collect()
}

proptest! {
    #![proptest_config(Config {
        cases: 100,
        rng_seed: RngSeed::Fixed(28),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn selecting_a_cluster_or_running_init_changes_no_finding(
        clusters in prop::collection::vec(cluster_files(), 1..=CLUSTERS.len()),
        shared in prop::option::of(select(&PAYLOADS[..])),
        letters in Just(vec!['a', 'm', 'z']).prop_shuffle(),
    ) {
        let dir = Dir::new();
        let directories = Directories(letters);
        for (name, files) in CLUSTERS.iter().zip(&clusters) {
            write_cluster(&dir, &directories, name, files);
        }
        if let Some(payload) = shared {
            dir.write(&format!("{}/priorities.yaml", directories.shared()), configmap(payload));
        }
        let of_all = findings(&dir, ".");

        let mut of_each = BTreeSet::new();
        for name in &CLUSTERS[..clusters.len()] {
            of_each.extend(findings(&dir, &format!(". --cluster {name}.example.com")));
        }
        prop_assert_eq!(&of_each, &of_all);

        let mut reversed: Vec<String> =
            entries(dir.path("")).iter().map(|path| file_name(path).to_owned()).collect();
        reversed.reverse();
        prop_assert_eq!(&findings(&dir, &reversed.join(" ")), &of_all);

        dir.run("init --yes").exits(0);
        prop_assert_eq!(&findings(&dir, ""), &of_all, "{}", dir.read(".kops-priority.yaml"));
    }
}
