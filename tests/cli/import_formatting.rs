//! `import` preserves the syntax, encoding, line endings and comments of the files that it edits.

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::import::plain;
use crate::support::*;

/// One document in block YAML, flow YAML, JSON or indented JSON.
fn spelled(document: &str, style: usize) -> String {
    let value = &to_json(document)[0];
    match style {
        0 => document.replace("spec:\n", "spec: # mine\n  # ünïcode\n"),
        1 => format!(
            "---\n{}\n",
            value
                .to_string()
                .replace("\":", ": ")
                .replace("{\"", "{")
                .replace(",\"", ", ")
        ),
        2 => format!("---\n{value}\n"),
        _ => format!("---\n{value:#}\n"),
    }
}

fn saved(text: &str, encoding: usize, is_crlf: bool, has_last_break: bool) -> Vec<u8> {
    let text = if has_last_break {
        text
    } else {
        text.trim_end()
    }
    .replace('\n', if is_crlf { "\r\n" } else { "\n" });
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
    let first = cluster().replace(
        "    enabled",
        "    customPriorityExpanderConfig: {'5': [\n      a, # ]\n    ]}\n    enabled",
    );
    for (custom, style) in [cluster_with_custom("'5': [a]"), first]
        .iter()
        .flat_map(|own| [0, 2, 3].map(|style| (own, style)))
    {
        let dir = Dir::new();
        dir.write("cluster.yaml", spelled(custom, style))
            .write("m.yaml", plain(&["a"]))
            .run("import . --yes")
            .exits(0);
        assert_eq!(dir.read("cluster.yaml"), spelled(&cluster(), style));
    }
}
