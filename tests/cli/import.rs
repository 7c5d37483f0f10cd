//! Today's priorities into the manifests.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::*;

fn plain(names: &[&str]) -> String {
    names.iter().map(|name| group(name, "")).collect()
}

fn with(manifests: &str, payload: &str) -> Dir {
    let dir = Dir::new();
    dir.write("m.yaml", manifests).write("cm.yaml", configmap(payload));
    dir
}

/// Imports, and gives each group with its priority by the manifests alone.
#[track_caller]
fn imported(dir: &Dir, options: &str) -> Vec<String> {
    dir.run(&format!("import . --yes {options}")).exits(0);
    dir.run("explain m.yaml --format json").ladder()
}

#[test]
fn it_shows_a_diff_and_writes_only_when_told() {
    let manifests = cluster() + &plain(&["ondemand", "spot"]);
    let dir = with(&manifests, "10: [.*]\n50: [spot]");
    dir.run("import .")
        .quiet()
        .prints("@@ -18,6 +18,7 @@")
        .prints(" spec:\n+  autoscalePriority: 10\n   role: Node\n")
        .prints("--yes");
    assert_eq!(dir.read("m.yaml"), manifests);
    fs::set_permissions(dir.path("m.yaml"), fs::Permissions::from_mode(0o640)).unwrap();
    assert_eq!(imported(&dir, ""), ["spot.c.io 50", "ondemand.c.io 10"]);
    assert_eq!(fs::metadata(dir.path("m.yaml")).unwrap().permissions().mode() & 0o777, 0o640);
    dir.run("import . --yes").quiet().prints("already. Next: kops-priority diff . --compare groups").hides("@@");
}

#[test]
#[ignore = "needs git"]
fn the_diff_is_a_patch() {
    let manifests = cluster_with_custom("'10': [.*]\n'50':\n- spot") + &plain(&["a", "b", "spot"]) + &sized("c", 3, "");
    let dir = Dir::new();
    dir.write("m.yaml", manifests)
        .bash("cp m.yaml old; kops-priority import m.yaml | git apply -p0; mv m.yaml patched; mv old m.yaml")
        .exits(0);
    imported(&dir, "--exclude patched");
    assert_eq!(dir.read("patched"), dir.read("m.yaml"));
}

#[test]
fn every_source_serves() {
    let (manifests, expected) = (cluster() + &plain(&["a", "b"]), ["b.c.io 7", "a.c.io 3"]);
    let dir = Dir::new();
    dir.write("m.yaml", &manifests)
        .write("values.yaml", "extraArgs: {expander: priority}\nexpanderPriorities: {3: [^a], 7: [^b]}");
    assert_eq!(imported(&dir, ""), expected);
    let dir = with(&manifests, "1: [.*]");
    assert_eq!(imported(dir.write(".live", configmap("3: [^a]\n7: [^b]")), "--live .live"), expected);

    let custom = cluster_with_custom("# why\n'3': [^a]\n'7':\n- ^b # best").replace("Config: false", "Config: true");
    let dir = Dir::new();
    assert_eq!(imported(dir.write("m.yaml", custom + &plain(&["a", "b"])), ""), expected);
    assert!(
        dir.read("m.yaml").starts_with(&(cluster_left_to_kops() + "---"))
            && dir.read("m.yaml").matches("autoscale: true").count() == 2
    );
    dir.run("import . --yes").quiet().prints("already");
}

#[test]
fn it_says_what_will_not_be_as_it_was() {
    let dir = with(&(cluster() + &plain(&["a", "b", "c", "rest"])), "0: [^a]\n40000: [^b]\n99999: [^c, gone]");
    dir.run("import .")
        .exits(0)
        .says("40000 becomes 32766 and 99999 becomes 32767")
        .says("`gone` at 99999")
        .says("`rest`");
    assert_eq!(imported(&dir, ""), ["c.c.io 32767", "b.c.io 32766", "a.c.io 0", "rest.c.io -1"]);
}

#[test]
fn what_cannot_be_proved_changes_no_file() {
    let aliased = "---\nkind: List\nitems:\n".to_owned()
        + &["a}, spec: &shared {role: Node}", "b}, spec: *shared"]
            .map(|rest| {
                format!("- {{apiVersion: kops.k8s.io/v1alpha2, kind: InstanceGroup, metadata: {{name: {rest}}}\n")
            })
            .concat();
    for (manifests, payload, cause) in [
        (cluster() + &plain(&["a"]), "'1': [a]", "would not load"),
        (cluster() + &plain(&["a"]), "1: [elsewhere]", "gives no group"),
        (cluster() + &plain(&["a"]) + &group("b", "maxSize: {{ .size }}"), "1: [a]", "template"),
        (cluster_left_to_kops() + &plain(&["nodes", "gpu-nodes"]), "1: [.*]\n2: [^nodes]", "cannot be kept"),
        (cluster() + &aliased, "1: [^a]", "set `autoscalePriority: 1` by hand"),
    ] {
        let dir = with(&manifests, payload);
        dir.run("import . --yes").refuses(cause);
        assert_eq!(dir.read("m.yaml"), manifests);
    }
    let manifests = cluster() + &plain(&["a"]);
    pipe(&manifests, "import -").refuses("nothing to import");
    let dir = with(&manifests, "1: [.*]");
    dir.pipe(plain(&["b"]), "import . - --yes").refuses("standard input is never edited").says("written: none");
    assert_eq!((dir.read("m.yaml"), entries(dir.path("")).len()), (manifests, 2));
}

#[test]
#[ignore = "needs mkfifo"]
fn a_file_that_changes_meanwhile_is_left_alone_and_so_are_the_others() {
    let dir = with(&(cluster() + &plain(&["a"])), "1: [.*]");
    dir.write("z.yaml", plain(&["z"]));
    // The live copy is opened after the manifests have been read.
    let script = "mkfifo live; (exec 3>live; echo '# new' >>z.yaml; cat cm.yaml >&3) & kops-priority import m.yaml z.yaml --live live --yes";
    dir.bash(script)
        .refuses("z.yaml: it has changed since we read it")
        .says("written: none; not written: m.yaml and z.yaml");
    assert!(!dir.read("m.yaml").contains("autoscalePriority") && dir.read("z.yaml").ends_with("# new\n"));
}

#[test]
fn all_clusters_are_imported_or_none() {
    let dir = Dir::new();
    for (name, payload) in [("c", "5: [.*]"), ("d", "'5': [.*]")] {
        dir.write(&format!("{name}/m.yaml"), (cluster() + &plain(&["a"])).replace("c.io", &format!("{name}.io")));
        dir.write(&format!("{name}/cm.yaml"), configmap(payload));
    }
    dir.run("import . -A --yes").refuses("d.io: ");
    assert!(!dir.read("c/m.yaml").contains("autoscalePriority"));
    dir.write("d/cm.yaml", configmap("5: [.*]")).run("import . -A --yes").exits(0).prints("Edited 2 files");
}

#[test]
fn a_pool_of_hypershift_gets_its_annotation() {
    let pool = |name: &str, more: &str| {
        format!(
            "---\napiVersion: hypershift.openshift.io/v1beta1\nkind: NodePool\nmetadata:\n  name: {name}\n  namespace: ns\n{more}spec: {{clusterName: c, autoScaling: {{min: 1, max: 3}}}}\n"
        )
    };
    let dir = with(&(pool("a", "") + &pool("b", "  annotations:\n    team: x\n")), "3: [a$]\n7: [b$]");
    assert_eq!(imported(&dir, ""), ["MachineDeployment/ns-c/b 7", "MachineDeployment/ns-c/a 3"]);
}

/// One document in block YAML, flow YAML, JSON or indented JSON.
fn spelled(document: &str, style: usize) -> String {
    let value = &to_json(document)[0];
    match style {
        0 => document.replace("spec:\n", "spec: # mine\n  # ünïcode\n"),
        1 => format!("---\n{}\n", value.to_string().replace("\":", ": ").replace("{\"", "{").replace(",\"", ", ")),
        2 => format!("---\n{value}\n"),
        _ => format!("---\n{value:#}\n"),
    }
}

fn saved(text: &str, encoding: usize, is_crlf: bool, has_last_break: bool) -> Vec<u8> {
    let text = if has_last_break { text } else { text.trim_end() }.replace('\n', if is_crlf { "\r\n" } else { "\n" });
    let marked = format!("\u{FEFF}{text}");
    match encoding {
        0 => text.into(),
        1 => marked.into(),
        2 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    }
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_ranking_stays_and_so_does_every_other_byte(
        groups in prop::collection::vec((0..4_usize, prop::option::of(prop_oneof![-1..3_i64, 32_760..32_775_i64])), 1..6),
        (encoding, is_crlf, has_last_break) in (0..4_usize, any::<bool>(), any::<bool>()),
    ) {
        let mut tiers: std::collections::BTreeMap<i64, Vec<String>> = [(1, vec!["^first".to_owned()])].into();
        let mut text = cluster() + &plain(&["first"]);
        for (n, (style, priority)) in groups.into_iter().enumerate() {
            text += &spelled(&group(&format!("g{n}"), "maxSize: 3"), style);
            priority.into_iter().for_each(|priority| tiers.entry(priority).or_default().push(format!("^g{n}")));
        }
        let (dir, old) = (Dir::new(), saved(&text, encoding, is_crlf, has_last_break));
        dir.write("m.yaml", &old).write("cm.yaml", configmap(&serde_yaml::to_string(&tiers).unwrap()));
        dir.run("import . --yes").exits(0);
        dir.run("diff m.yaml --live cm.yaml --compare groups").exits(0);

        let new = fs::read(dir.path("m.yaml")).unwrap();
        let mut undone = encoding_rs::UTF_8.decode(&new).0.into_owned();
        prop_assert_eq!(&saved(&undone.replace('\r', ""), encoding, is_crlf, has_last_break), &new);
        let added = regex_automata::meta::Regex::new(r#"\r?\n  autoscalePriority: -?\d+|"?autoscalePriority"?: -?\d+,\s+"#).unwrap();
        while let Some(found) = added.find(&undone) {
            undone.replace_range(found.range(), "");
        }
        prop_assert_eq!(saved(&undone.replace('\r', ""), encoding, is_crlf, has_last_break), old);
    }
}

#[test]
fn a_custom_config_goes_whole_in_every_spelling() {
    let first = cluster()
        .replace("    enabled", "    customPriorityExpanderConfig: {'5': [\n      a, # ]\n    ]}\n    enabled");
    for (custom, style) in
        [cluster_with_custom("'5': [a]"), first].iter().flat_map(|own| [0, 2, 3].map(|style| (own, style)))
    {
        let dir = Dir::new();
        dir.write("cluster.yaml", spelled(custom, style)).write("m.yaml", plain(&["a"])).run("import . --yes").exits(0);
        assert_eq!(dir.read("cluster.yaml"), spelled(&cluster(), style));
    }
}

#[test]
fn it_warns_of_a_source_that_may_not_be_the_one_in_force() {
    let misnamed = configmap("2: [a]").replace(CONFIGMAP, "my-priority-expander");
    Dir::new().write("m.yaml", plain(&["a"]) + &misnamed).run("import .").exits(0).says("wrong-location");
}
