//! A seeded property test: after one group is damaged, `render` fails or gives the same ranking.

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::lost_priorities::PAYLOAD_ONLY;
use crate::support::*;

/// Something that happens to one group of a valid repository.
#[derive(Clone, Debug)]
enum Damage {
    /// Swaps two neighboring letters of `autoscalePriority`.
    SwapLetters(usize),
    DropLetter(usize),
    IndentPriority,
    OutdentPriority,
    RepeatPriority,
    /// The priority is only in a hand-written ConfigMap.
    NotImported,
    BrokenLink,
    EmptyFile,
    /// The project file lists the other groups' files.
    NotListed,
}

fn damage() -> impl Strategy<Value = Damage> {
    prop_oneof![
        (0..FIELD.len() - 1).prop_map(Damage::SwapLetters),
        (0..FIELD.len()).prop_map(Damage::DropLetter),
        Just(Damage::IndentPriority),
        Just(Damage::OutdentPriority),
        Just(Damage::RepeatPriority),
        Just(Damage::NotImported),
        Just(Damage::BrokenLink),
        Just(Damage::EmptyFile),
        Just(Damage::NotListed),
    ]
}

const FIELD: &str = "autoscalePriority";

fn apply(damage: &Damage, dir: &Dir, name: &str, priority: i64) {
    let file = format!("groups/{name}.yaml");
    let mut key = FIELD.as_bytes().to_vec();
    let manifest = match damage {
        Damage::SwapLetters(at) => {
            key.swap(*at, at + 1);
            group(
                name,
                &format!("{}: {priority}", String::from_utf8(key).unwrap()),
            )
        }
        Damage::DropLetter(at) => {
            key.remove(*at);
            group(
                name,
                &format!("{}: {priority}", String::from_utf8(key).unwrap()),
            )
        }
        Damage::IndentPriority => group(name, &format!("kubelet:\n  {FIELD}: {priority}")),
        Damage::OutdentPriority => group(name, "") + &format!("{FIELD}: {priority}\n"),
        Damage::RepeatPriority => group(name, &format!("{FIELD}: {priority}\n{FIELD}: 1")),
        Damage::NotImported => {
            dir.write(
                "priorities.yaml",
                configmap(&format!("{priority}: ['^{name}']")),
            );
            group(name, "")
        }
        Damage::EmptyFile => String::new(),
        Damage::BrokenLink => {
            fs::remove_file(dir.path(&file)).unwrap();
            dir.link(&file, "moved.yaml");
            return;
        }
        Damage::NotListed => {
            let others = entries(dir.path("groups"))
                .into_iter()
                .filter(|path| !path.ends_with(&file));
            let listed: String = others
                .map(|path| format!(", groups/{}", file_name(&path)))
                .collect();
            dir.write(
                ".kops-priority.yaml",
                format!("clusters: {{c.io: {{files: [cluster.yaml{listed}]}}}}"),
            );
            return;
        }
    };
    dir.write(&file, manifest);
}

proptest! {
    #![proptest_config(Config { cases: 120, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_damaged_repository_is_refused_or_ranks_as_before(
        priorities in proptest::collection::btree_map("[a-z]{2,6}-[a-c]", 1..100_i64, 2..6),
        victim in any::<prop::sample::Index>(),
        damage in damage(),
    ) {
        let dir = Dir::new();
        dir.write("cluster.yaml", cluster());
        for (name, priority) in &priorities {
            dir.write(&format!("groups/{name}.yaml"), group(name, &format!("{FIELD}: {priority}")));
        }
        let before = dir.run(PAYLOAD_ONLY).exits(0).stdout;

        let (name, priority) = priorities.iter().nth(victim.index(priorities.len())).unwrap();
        apply(&damage, &dir, name, *priority);
        let after = dir.run(PAYLOAD_ONLY);
        let expected = if after.code == Some(0) { (Some(0), before) } else { (Some(2), String::new()) };
        prop_assert_eq!((after.code, after.stdout), expected);
    }
}
