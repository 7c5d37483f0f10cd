//! Input that is too large, too deep or too expensive gets an error that names the limit.

use crate::support::*;

/// A file, the arguments to run on it, and the cause that must be named.
pub fn past_the_limits() -> Vec<(String, &'static str, &'static str)> {
    let laughs: String = (1..30)
        .map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9)))
        .collect();
    let wide = format!(
        "a: &a {}\nb: [{}]",
        "x".repeat(50_000),
        "*a, ".repeat(50_000)
    );
    let lines =
        |count: usize, line: &dyn Fn(usize) -> String| (0..count).map(line).collect::<String>();
    let aliased = lines(147, &|n| {
        format!(
            "l{}: &l{0} {}*l{n}{}\n",
            n + 1,
            "[".repeat(90),
            "]".repeat(90)
        )
    });
    vec![
        (
            group("a", &format!("l0: &l0 [x]\n{aliased}")),
            "render input",
            "limit of 100 levels",
        ),
        (
            group(&"a".repeat(200_000), ""),
            "render input",
            "limit of 1024 bytes",
        ),
        (
            format!("1: ['{}[#%]']", "(.?){1000}".repeat(99)),
            "check input --group nodes-spot-us-east-1a.prod.example.com --group nodes-spot-us-east-1b.prod.example.com",
            "limit of 5000000 steps",
        ),
        (
            group("a", &format!("x: {}", "[".repeat(100_000))),
            "render input",
            "limit of 100 ",
        ),
        (
            group("a", &format!("x:\n{}", "- ".repeat(100_000))),
            "render input",
            "limit of 100 ",
        ),
        (
            group("a", &format!("a0: &a0 x\n{laughs}")),
            "render input",
            "limit of 1000000 ",
        ),
        (group("a", &wide), "render input", "limit of 1000000 "),
        (
            configmap(&format!("1: [{}]", "a".repeat(70_000))),
            "check input",
            "limit",
        ),
        (
            configmap(&format!("1: ['{}{}']", "(".repeat(500), ")".repeat(500))),
            "check input",
            "limit",
        ),
        (
            configmap(&format!("1: ['{}']", "[a-z]{1000}".repeat(200))),
            "check input",
            "limit",
        ),
        (
            configmap(&format!("1: [{}]", "a,".repeat(100_001))),
            "check input",
            "limit of 100000",
        ),
        (
            configmap(&format!(
                "1:\n{}",
                lines(6000, &|n| format!("- '{n}[a-z]{{1000}}'\n"))
            )),
            "check input",
            "limit",
        ),
        (
            lines(100_001, &|n| format!("g{n}\n")),
            "check payload --groups input",
            "limit of 100000",
        ),
        (
            "g".repeat(1025),
            "check payload --groups input",
            "limit of 1024 bytes",
        ),
    ]
}

#[test]
fn each_limit_is_named() {
    let dir = Dir::new();
    dir.write("payload", "1: [a]");
    for (input, arguments, cause) in past_the_limits() {
        dir.write("input", input).run(arguments).refuses(cause);
    }
    dir.write(&format!("{}a.yaml", "d/".repeat(70)), fleet())
        .run("render d")
        .refuses("limit of 64 directories");
    dir.write("input", format!("1: [{}]", ".,".repeat(5000)))
        .write(
            "ids",
            (0..5000).map(|n| format!("{n}\n")).collect::<String>(),
        );
    dir.run("check input --groups ids")
        .refuses("limit of 20000000 comparisons");
    dir.write("input", fleet() + &"#".repeat(64 << 20))
        .run("render input")
        .refuses("limit of 64 MiB");
}

#[test]
fn a_payload_too_big_for_the_api_server_or_for_kubectl_is_said() {
    let render = |count: usize| {
        let many: String = (0..count)
            .map(|n| groups(&[(&format!("g{n:0200}"), 1)]))
            .collect();
        pipe(cluster() + &many, "render -")
    };
    render(1_200).quiet();
    render(1_300).exits(0).says("--server-side");
    render(5_000).refuses("1 MiB");
}

#[test]
fn padding_changes_no_answer() {
    let wide = format!(
        "---\na: &a [{}]\nb: [{}]\n",
        "x,".repeat(1000),
        "*a,".repeat(900)
    );
    for padding in [String::new(), "#".repeat(200_000)] {
        pipe(fleet() + &format!("{padding}\n{wide}").repeat(4), "check -")
            .refuses("values from aliases");
        let separated =
            fleet() + &padding + "\n---\n--- # spot\n" + &group("b", "autoscalePriority: 1")[4..];
        assert_eq!(
            pipe(separated, "check - --format json").rules(),
            ["misread-input"]
        );
    }
}

#[test]
fn findings_are_bounded_and_the_rest_are_counted() {
    let repeated = pipe(fleet() + &"  a: 1\n".repeat(1001), "check - --format json")
        .exits(1)
        .prints("900 more");
    assert_eq!(repeated.rules(), ["misread-input"; 101]);
    let negative: String = (2..252).map(|n| format!("-{n}: [a{n}x]\n")).collect();
    assert_eq!(
        pipe(configmap(&negative), "check - --format json")
            .exits(1)
            .prints("150 more")
            .rules()
            .len(),
        101
    );
}
