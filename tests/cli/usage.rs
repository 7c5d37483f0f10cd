//! The command line itself: usage errors, color, closed pipes, help and completions.

use std::process::Stdio;

use crate::support::*;

pub const COMMANDS: [&str; 9] = [
    "render", "diff", "check", "explain", "simulate", "review", "why", "import", "init",
];

#[test]
fn no_input_shows_an_example_and_leaves_standard_input_alone() {
    for command in [
        "render",
        "diff",
        "check",
        "explain",
        "simulate",
        "review --base main",
        "why",
    ] {
        pipe(fleet(), command)
            .refuses(&format!("as in: kops-priority {command} "))
            .says(" cluster.yaml groups/");
    }
}

#[test]
fn mistakes_get_a_pointer() {
    for (arguments, pointer) in [
        ("render - -o yaml", "--format yaml"),
        ("explain - -o json", "use --format"),
        ("diff - --live -", "only once"),
        ("render - --check", "--output"),
        ("render - --label team", "KEY=VALUE"),
        ("render - --namespace ../x", "a namespace is"),
        ("check - --autoscaler-version latest", "like 1.33"),
        ("check - --fetch --live x", "cannot be used with"),
    ] {
        pipe(fleet(), arguments).refuses(pointer);
    }
}

#[test]
fn colour_follows_the_flag_and_the_environment() {
    let dir = Dir::new();
    dir.write("a", configmap("1: a"));
    let is_coloured = |choice: &str, variables: &[&str]| {
        let mut command = dir.command(BINARY);
        command
            .args(["check", "a", "--color", choice])
            .envs(variables.iter().map(|name| (name, "1")));
        Run::of(&mut command, b"").exits(1).stdout.contains('\x1b')
    };
    assert!(is_coloured("always", &["NO_COLOR"]) && is_coloured("auto", &["CLICOLOR_FORCE"]));
    assert!(!is_coloured("auto", &[]) && !is_coloured("never", &["CLICOLOR_FORCE"]));
    assert!(!is_coloured("auto", &["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn a_closed_pipe_ends_quietly_with_the_verdict() {
    let dir = Dir::new();
    dir.write("fleet", fleet()).write("live", "1: [a]");
    for (arguments, code) in [
        ("render fleet", 0),
        ("diff fleet --live live", 1),
        ("completions bash", 0),
        ("man", 0),
    ] {
        let (_, writer) = std::io::pipe().unwrap();
        let output = dir
            .command(BINARY)
            .args(arguments.split(' '))
            .stdin(Stdio::null())
            .stdout(writer)
            .output()
            .unwrap();
        assert_eq!(
            (output.status.code(), &output.stderr[..]),
            (Some(code), &[][..]),
            "{arguments}"
        );
    }
}

#[test]
fn it_describes_itself() {
    let dir = Dir::new();
    assert_eq!(
        dir.run("--version").quiet().stdout,
        concat!("kops-priority ", env!("CARGO_PKG_VERSION"), "\n")
    );
    for command in COMMANDS {
        dir.run(&format!("{command} --help"))
            .quiet()
            .prints(&format!("Examples:\n  kops-priority {command} "));
        dir.run("man")
            .quiet()
            .prints(&format!(".SH {}\n", command.to_uppercase()));
    }
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        dir.run(&format!("completions {shell}"))
            .quiet()
            .prints("fails-after");
    }
}
