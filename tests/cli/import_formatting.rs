//! `import` preserves the syntax, encoding, line endings and comments of the files that it edits.

use std::collections::BTreeMap;
use std::fs;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use regex_automata::meta::Regex;

use crate::support::*;

#[derive(Clone, Copy, Debug)]
enum Syntax {
    BlockYaml,
    FlowYaml,
    CompactJson,
    IndentedJson,
}

impl Syntax {
    const ALL: [Self; 4] = [
        Self::BlockYaml,
        Self::FlowYaml,
        Self::CompactJson,
        Self::IndentedJson,
    ];

    /// Rewrites one document in this syntax.
    fn write(self, document: &str) -> String {
        let value = &to_json(document)[0];
        match self {
            Self::BlockYaml => document.replace("spec:\n", "spec: # mine\n  # ünïcode\n"),
            Self::FlowYaml => {
                // This is JSON without the quotes around its keys.
                let flow = value
                    .to_string()
                    .replace("\":", ": ")
                    .replace("{\"", "{")
                    .replace(",\"", ", ");
                format!("---\n{flow}\n")
            }
            Self::CompactJson => format!("---\n{value}\n"),
            Self::IndentedJson => format!("---\n{value:#}\n"),
        }
    }
}

#[derive(Clone, Copy, Debug)]
enum Encoding {
    Utf8,
    Utf8WithBom,
    Utf16Le,
    Utf16Be,
}

/// How an editor saves a file.
#[derive(Clone, Copy, Debug)]
struct FileFormat {
    encoding: Encoding,
    uses_crlf: bool,
    ends_with_newline: bool,
}

impl FileFormat {
    /// Encodes text, whatever line endings it has.
    fn encode(self, text: &str) -> Vec<u8> {
        let mut text = text.replace('\r', "");
        if !self.ends_with_newline {
            text.truncate(text.trim_end().len());
        }
        if self.uses_crlf {
            text = text.replace('\n', "\r\n");
        }
        let with_bom = format!("\u{FEFF}{text}");
        match self.encoding {
            Encoding::Utf8 => text.into(),
            Encoding::Utf8WithBom => with_bom.into(),
            Encoding::Utf16Le => with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Be => with_bom.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

fn file_format() -> impl Strategy<Value = FileFormat> {
    let encoding = prop::sample::select(&[
        Encoding::Utf8,
        Encoding::Utf8WithBom,
        Encoding::Utf16Le,
        Encoding::Utf16Be,
    ]);
    (encoding, any::<bool>(), any::<bool>()).prop_map(|(encoding, uses_crlf, ends_with_newline)| {
        FileFormat {
            encoding,
            uses_crlf,
            ends_with_newline,
        }
    })
}

/// No priority, or one near either end of the range that kops accepts.
fn optional_priority() -> impl Strategy<Value = Option<i64>> {
    prop::option::of(prop_oneof![-1..3_i64, 32_760..32_775_i64])
}

/// Removes the fields that `import` adds, in any syntax.
fn without_priorities(text: &str) -> String {
    let field =
        Regex::new(r#"\r?\n  autoscalePriority: -?\d+|"?autoscalePriority"?: -?\d+,\s+"#).unwrap();
    let mut text = text.to_owned();
    while let Some(found) = field.find(&text) {
        text.replace_range(found.range(), "");
    }
    text
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn import_keeps_the_ranking_and_changes_nothing_but_the_priorities(
        groups in prop::collection::vec((prop::sample::select(&Syntax::ALL), optional_priority()), 1..6),
        format in file_format(),
    ) {
        // The group `first` ensures that there is something to import.
        let mut tiers = BTreeMap::from([(1, vec!["^first".to_owned()])]);
        let mut manifests = cluster() + &group("first", "");
        for (n, (syntax, priority)) in groups.into_iter().enumerate() {
            manifests += &syntax.write(&group(&format!("g{n}"), "maxSize: 3"));
            if let Some(priority) = priority {
                tiers.entry(priority).or_default().push(format!("^g{n}"));
            }
        }
        let before = format.encode(&manifests);
        let dir = Dir::new();
        dir.write("m.yaml", &before);
        dir.write("cm.yaml", configmap(&serde_yaml::to_string(&tiers).unwrap()));

        dir.run("import . --yes").exits(0);
        dir.run("diff m.yaml --live cm.yaml --compare groups").exits(0);

        let after = fs::read(dir.path("m.yaml")).unwrap();
        // `decode` switches to UTF-16 if the file starts with its byte order mark.
        let (text, _, _) = encoding_rs::UTF_8.decode(&after);
        prop_assert_eq!(&format.encode(&text), &after, "the file format changed");
        prop_assert_eq!(format.encode(&without_priorities(&text)), before);
    }
}

#[test]
fn a_custom_config_is_removed_completely_in_every_syntax() {
    let as_last_field = cluster_with_custom("'5': [a]");
    // This one spans several lines, and has a bracket in a comment.
    let as_first_field = cluster().replace(
        "    enabled",
        "    customPriorityExpanderConfig: {'5': [\n      a, # ]\n    ]}\n    enabled",
    );
    for custom in [as_last_field, as_first_field] {
        for syntax in [Syntax::BlockYaml, Syntax::CompactJson, Syntax::IndentedJson] {
            let dir = Dir::new();
            dir.write("cluster.yaml", syntax.write(&custom))
                .write("m.yaml", group("a", ""));
            dir.run("import . --yes").exits(0);
            assert_eq!(dir.read("cluster.yaml"), syntax.write(&cluster()));
        }
    }
}
