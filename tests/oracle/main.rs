//! Compares our parsers with Go's own libraries on generated input. `oracle.go` answers for Go.
//!
//! There are too many cases to start the binary for each, so these call the library.

mod generate;

use std::io::{Seek, Write};
use std::process::Command;

use fastrand::Rng;
use kops_priority::model::priorities::{Pattern, Payload, matching};
use kops_priority::model::version::Version;
use kops_priority::text::source::Source;
use kops_priority::text::yaml::Excerpt;
use serde_json::{Map, Value, json};

fn rng() -> Rng {
    Rng::with_seed(std::env::var("ORACLE_SEED").map_or(1, |seed| seed.parse().unwrap()))
}

fn ask(questions: impl Iterator<Item = Value>) -> Vec<Value> {
    let mut input = tempfile::tempfile().unwrap();
    input
        .write_all(
            questions
                .map(|question| format!("{question}\n"))
                .collect::<String>()
                .as_bytes(),
        )
        .unwrap();
    input.rewind().unwrap();
    let output = Command::new(std::env::var("ORACLE").expect("ORACLE names the built oracle.go"))
        .stdin(input)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::Deserializer::from_slice(&output.stdout)
        .into_iter()
        .map(Result::unwrap)
        .collect()
}

fn conclude(summary: &str, disagreements: &[String]) {
    println!("{summary}; {} disagree", disagreements.len());
    assert!(
        disagreements.is_empty(),
        "{}",
        disagreements[..disagreements.len().min(25)].join("\n")
    );
}

#[test]
#[ignore = "needs ORACLE, a build of oracle.go"]
fn patterns_agree_with_go() {
    let mut rng = rng();
    let patterns: Vec<String> = (0..50_000).map(|_| generate::pattern(&mut rng)).collect();
    let answers = ask(patterns
        .iter()
        .map(|pattern| json!({"pattern": pattern, "ids": generate::IDS})));
    assert_eq!(answers.len(), patterns.len());

    let (mut disagreements, mut too_large) = (Vec::new(), 0);
    for (text, answer) in patterns.iter().zip(&answers) {
        let ours = match Pattern::new(text) {
            Ok(pattern) => matching(&[&pattern], &generate::IDS).unwrap()[0]
                .iter()
                .map(|&id| generate::IDS[id])
                .collect(),
            Err(error) if error.kind == kops_priority::text::go::regexp::ErrorKind::TooLarge => {
                too_large += 1;
                continue;
            }
            Err(_) => Value::Null,
        };
        if ours != answer["matches"] {
            disagreements.push(format!("{text:?}: we say {ours}, Go says {answer}"));
        }
    }
    let compiled = answers
        .iter()
        .filter(|answer| answer["compiles"] == true)
        .count();
    conclude(
        &format!(
            "{} patterns; {compiled} compile; {too_large} pass our size limit",
            patterns.len()
        ),
        &disagreements,
    );
}

/// The tiers, or null if the payload does not load.
fn our_tiers(text: &str, minor: u32) -> Value {
    let payload = Payload::load(
        &Excerpt::whole(&Source::remote("payload", text)),
        Version::Exactly(minor, None),
    )
    .unwrap();
    let tiers = payload.priorities.tiers.iter();
    let tiers = tiers.map(|(priority, tier)| {
        (
            priority.to_string(),
            tier.entries
                .iter()
                .map(|entry| entry.pattern.text())
                .collect(),
        )
    });
    if payload.loads() {
        Value::Object(tiers.collect())
    } else {
        Value::Null
    }
}

fn go_tiers(answer: &Value) -> Value {
    let list = |tier: &Value| {
        if tier.is_null() {
            json!([])
        } else {
            tier.clone()
        }
    };
    answer["tiers"].as_object().map_or(Value::Null, |tiers| {
        tiers
            .iter()
            .map(|(key, tier)| (key.clone(), list(tier)))
            .collect::<Map<_, _>>()
            .into()
    })
}

#[test]
#[ignore = "needs ORACLE, a build of oracle.go"]
fn payloads_agree_with_go() {
    let mut rng = rng();
    let payloads: Vec<String> = (0..20_000).map(|_| generate::payload(&mut rng)).collect();
    let answers = ask(payloads.iter().map(|payload| json!({"payload": payload})));
    assert_eq!(answers.len(), payloads.len());

    let mut disagreements = Vec::new();
    for (text, answer) in payloads.iter().zip(&answers) {
        for (generation, minor) in [("until_1_34", 34), ("from_1_35", 35)] {
            let ours = our_tiers(text, minor);
            // Where keys such as `10` and `"10"` collide, Go's answer is random, and ours must be one of them.
            let is_ever_given = || {
                ask((0..200).map(|_| json!({"payload": text})))
                    .iter()
                    .any(|again| go_tiers(&again[generation]) == ours)
            };
            if ours != go_tiers(&answer[generation]) && !is_ever_given() {
                disagreements.push(format!(
                    "{text:?} {generation}: we say {ours}, Go says {}",
                    answer[generation]
                ));
            }
        }
    }
    let loading = answers
        .iter()
        .filter(|answer| answer["until_1_34"]["loads"] == true)
        .count();
    conclude(
        &format!(
            "{} payloads in both generations; {loading} load until 1.34",
            payloads.len()
        ),
        &disagreements,
    );
}
