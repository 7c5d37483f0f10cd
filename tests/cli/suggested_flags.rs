//! A flag that a message suggests must be one that its command takes.

use std::path::Path;

use clap::CommandFactory;
use kops_priority::cli::arguments::Cli;

use crate::support::*;
use crate::usage::COMMANDS;

/// Those of the autoscaler, kubectl, kops and Helm.
const OF_OTHER_PROGRAMS: [&str; 7] = [
    "--server-side",
    "--admin",
    "--v",
    "--nodes",
    "--node-group-auto-discovery",
    "--max-nodes-total",
    "--set",
];

fn takes(command: &str, flag: &str) -> bool {
    let mut cli = Cli::command();
    cli.build();
    cli.find_subcommand(command)
        .unwrap()
        .get_arguments()
        .any(|argument| {
            argument
                .get_long()
                .is_some_and(|long| flag == format!("--{long}"))
                || argument
                    .get_short()
                    .is_some_and(|short| flag == format!("-{short}") && !argument.is_hide_set())
        })
}

/// Each flag in a text, with the command of ours that it is quoted with, if there is one.
fn flags(text: &str) -> Vec<(Option<&str>, &str)> {
    let mut found = Vec::new();
    for (index, part) in text.split('`').enumerate() {
        let command = part
            .trim_start_matches("kops-priority ")
            .split(' ')
            .next()
            .filter(|word| index % 2 == 1 && COMMANDS.contains(word));
        let is_foreign = index % 2 == 1 && command.is_none() && !part.starts_with('-');
        let words = part.split(|c: char| c != '-' && !c.is_ascii_alphanumeric());
        let is_flag = |word: &&str| {
            *word == "-A"
                || word
                    .strip_prefix("--")
                    .is_some_and(|name| name.starts_with(char::is_lowercase))
        };
        found.extend(
            words
                .filter(is_flag)
                .filter(|word| !is_foreign && !OF_OTHER_PROGRAMS.contains(word))
                .map(|flag| (command, flag)),
        );
    }
    found
}

fn sources(directory: &Path) -> Vec<String> {
    let of_entry = |path: std::path::PathBuf| {
        if path.is_dir() {
            sources(&path)
        } else {
            vec![read(&path)]
        }
    };
    entries(directory)
        .into_iter()
        .filter(|path| file_name(path) != "git.rs" && file_name(path) != "git")
        .flat_map(of_entry)
        .collect()
}

#[test]
fn each_flag_in_a_message_exists() {
    let all = sources(&project("src"));
    let lines = all
        .iter()
        .flat_map(|text| text.split("#[cfg(test)]").next().unwrap().lines());
    let texts = lines
        .filter(|line| !line.trim_start().starts_with("//"))
        .flat_map(|line| line.split('"').skip(1).step_by(2));
    let found: Vec<_> = texts.flat_map(flags).collect();
    assert!(found.len() > 50);
    for (command, flag) in found {
        assert!(
            command.map_or_else(
                || COMMANDS.iter().any(|any| takes(any, flag)),
                |command| takes(command, flag)
            ),
            "{flag}"
        );
    }
}

#[test]
fn a_message_that_commands_share_fits_each_of_them() {
    let inputs = [
        ("two.yaml", fleet() + &fleet().replace("c.io", "d.io")),
        (
            "unlabelled.yaml",
            group("a", "").replace("kops.k8s.io/cluster", "team"),
        ),
        (
            "old.yaml",
            cluster_left_to_kops().replace("1.33.4", "1.27.1") + &group("a", "autoscale: true"),
        ),
        ("template.yaml", configmap("1: [${name}]")),
        (
            "misplaced.yaml",
            configmap("1: [a]").replace("kube-system", "other"),
        ),
        (
            "main.tf",
            "module \"a\" {\n expanderPriorities = var.a\n}".to_owned(),
        ),
        ("empty.yaml", String::new()),
    ];
    let mut count = 0;
    for (name, text) in inputs {
        let dir = Dir::new();
        dir.write(&format!("in/{name}"), text)
            .write("old/none", "")
            .write("log", "Starting main loop");
        for command in COMMANDS {
            let options = match command {
                "review" => "--base-path old",
                "why" => "--log log",
                _ => "",
            };
            let run = dir.run(&format!("{command} in {options}"));
            for (quoted, flag) in (run.stdout + &run.stderr).lines().flat_map(flags) {
                assert!(
                    takes(quoted.unwrap_or(command), flag),
                    "{command} on {name} suggests {flag}"
                );
                count += 1;
            }
        }
    }
    assert!(count > 20);
}
