//! Compares our parsers with Go's own libraries on generated input. `oracle.go` answers for Go.
//!
//! There are too many cases to start the binary for each, so these tests call the library.

mod generate;

use std::io::{Seek, Write};
use std::process::Command;

use fastrand::Rng;
use kops_priority::internals::{
    Excerpt, Pattern, Payload, RegexpErrorKind, Source, Version, match_all,
};
use serde_json::{Map, Value, json};

const MAX_DISAGREEMENTS_SHOWN: usize = 25;

/// The key of each YAML library in the oracle's answer, and an autoscaler minor version that uses the library.
const YAML_LIBRARIES: [(&str, u32); 2] = [("until_1_34", 34), ("from_1_35", 35)];

fn seeded_rng() -> Rng {
    Rng::with_seed(std::env::var("ORACLE_SEED").map_or(1, |seed| seed.parse().unwrap()))
}

/// Runs the oracle once, and returns its answer to each question.
fn ask_go(questions: impl Iterator<Item = Value>) -> Vec<Value> {
    let lines: Vec<String> = questions.map(|question| format!("{question}\n")).collect();
    let mut input = tempfile::tempfile().unwrap();
    input.write_all(lines.concat().as_bytes()).unwrap();
    input.rewind().unwrap();

    let oracle = std::env::var("ORACLE").expect("ORACLE names the built oracle.go");
    let output = Command::new(oracle).stdin(input).output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );

    let answers: Vec<Value> = serde_json::Deserializer::from_slice(&output.stdout)
        .into_iter()
        .map(Result::unwrap)
        .collect();
    assert_eq!(answers.len(), lines.len());
    answers
}

fn assert_no_disagreements(summary: &str, disagreements: &[String]) {
    println!("{summary}; {} disagree", disagreements.len());
    let shown = &disagreements[..disagreements.len().min(MAX_DISAGREEMENTS_SHOWN)];
    assert!(disagreements.is_empty(), "{}", shown.join("\n"));
}

fn matching_ids(pattern: &Pattern) -> Value {
    let indices = &match_all(&[pattern], &generate::IDS).unwrap()[0];
    indices.iter().map(|&index| generate::IDS[index]).collect()
}

#[test]
#[ignore = "needs ORACLE, a build of oracle.go"]
fn patterns_agree_with_go() {
    let mut rng = seeded_rng();
    let patterns: Vec<String> = (0..50_000).map(|_| generate::pattern(&mut rng)).collect();
    let answers = ask_go(
        patterns
            .iter()
            .map(|pattern| json!({"pattern": pattern, "ids": generate::IDS})),
    );

    let mut disagreements = Vec::new();
    let mut too_large = 0;
    for (text, answer) in patterns.iter().zip(&answers) {
        let ours = match Pattern::new(text) {
            Ok(pattern) => matching_ids(&pattern),
            Err(error) if error.kind == RegexpErrorKind::TooLarge => {
                too_large += 1;
                continue;
            }
            Err(_) => Value::Null,
        };
        if ours != answer["matches"] {
            disagreements.push(format!("{text:?}: we say {ours}, Go says {answer}"));
        }
    }

    let total = patterns.len();
    let compiled = answers
        .iter()
        .filter(|answer| answer["compiles"] == true)
        .count();
    let summary =
        format!("{total} patterns; {compiled} compile; {too_large} exceed our size limit");
    assert_no_disagreements(&summary, &disagreements);
}

/// Returns the patterns of each priority, or null if the payload does not load.
fn our_tiers(text: &str, minor: u32) -> Value {
    let payload = Payload::load(
        &Excerpt::from_source(&Source::remote("payload", text)),
        Version::Exactly(minor, None),
    )
    .unwrap();
    if !payload.loads() {
        return Value::Null;
    }
    let mut tiers = Map::new();
    for (priority, tier) in &payload.priorities.tiers {
        let patterns = tier.entries.iter().map(|entry| entry.pattern.text());
        tiers.insert(priority.to_string(), patterns.collect());
    }
    Value::Object(tiers)
}

/// Converts Go's answer to the form of [`our_tiers`].
fn go_tiers(answer: &Value) -> Value {
    let Some(mut tiers) = answer["tiers"].as_object().cloned() else {
        return Value::Null;
    };
    for patterns in tiers.values_mut() {
        // Go prints an empty list as null.
        if patterns.is_null() {
            *patterns = json!([]);
        }
    }
    Value::Object(tiers)
}

/// Where keys such as `10` and `"10"` collide, Go's answer is random, so ours only has to be one of its answers.
fn go_sometimes_answers(tiers: &Value, payload: &str, library: &str) -> bool {
    let answers = ask_go(std::iter::repeat_n(json!({"payload": payload}), 200));
    answers
        .iter()
        .any(|answer| go_tiers(&answer[library]) == *tiers)
}

#[test]
#[ignore = "needs ORACLE, a build of oracle.go"]
fn payloads_agree_with_go() {
    let mut rng = seeded_rng();
    let payloads: Vec<String> = (0..20_000).map(|_| generate::payload(&mut rng)).collect();
    let answers = ask_go(payloads.iter().map(|payload| json!({"payload": payload})));

    let mut disagreements = Vec::new();
    for (text, answer) in payloads.iter().zip(&answers) {
        for (library, minor) in YAML_LIBRARIES {
            let ours = our_tiers(text, minor);
            let theirs = &answer[library];
            if ours != go_tiers(theirs) && !go_sometimes_answers(&ours, text, library) {
                disagreements.push(format!(
                    "{text:?} {library}: we say {ours}, Go says {theirs}"
                ));
            }
        }
    }

    let total = payloads.len();
    let loading = answers
        .iter()
        .filter(|answer| answer["until_1_34"]["loads"] == true)
        .count();
    let summary = format!("{total} payloads with both YAML libraries; {loading} load until 1.34");
    assert_no_disagreements(&summary, &disagreements);
}
