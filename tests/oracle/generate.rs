//! Seeded patterns and payloads, made to sit on the edges of Go's grammars.

use fastrand::Rng;

fn pick(rng: &mut Rng, words: &str) -> String {
    rng.choice(words.split(' ').collect::<Vec<_>>())
        .unwrap()
        .replace('␣', " ")
}

const ATOMS: &str =
    r"a b s k spot nodes - _ / 1 5 . . .* .* \. \- \_ ^ $ ö ß K ſ ٣ ␣ , : & ~ < > # ] }";
const SYNTAX: &str = r"* + ? *? +? ?? | | ( ( ) ) (?: (?i) (?i: (?-i) (?s) (?m) (?U) (?is-m: (?x) (?-) (?) (?P<n> (?<n> (?P<> (?P=n) (?= (?! (?<! (?# [ [ [^ ] ] a-z 0-9 z-a - && -- ~~ [:alpha:] [:^digit:] [:word:] [:nope:] [: :] { } {2} {0} {1,} {0,2} {2,1} {,2} {02} {1000} {1001} {30} {40,}";
const ESCAPES: &str = r"\ \\ \d \D \s \S \w \W \b \B \A \z \Z \Q \E \C \pL \PL \pN \pX \p \p{Lu} \p{^Ll} \P{^Nd} \p{Greek} \p{latin} \p{Latn} \p{Any} \p{ASCII} \p{Letter} \p{LC} \p{Cs} \p{Cn} \p{Assigned} \p{Alphabetic} \p{Nope} \p{ \x61 \x6 \x{61} \x{} \x{D800} \x{110000} \141 \0 \1 \18 \8 \777 \a \e \n \t \v \u0061 \< \␣ \ö \]";

pub const IDS: [&str; 22] = [
    "nodes.prod.example.com",
    "gpu-nodes.a",
    "spot-1a",
    "Spot2",
    "MachineDeployment/a-b/k",
    "a",
    "aa",
    "ab",
    "b",
    "",
    "A_5",
    "a{,2}",
    "a&b",
    "[b]",
    "<a>",
    "größe",
    "٣",
    "two words",
    "a\nb",
    "\u{212A}ſ",
    "λ",
    "-:\\\t",
];

pub fn pattern(rng: &mut Rng) -> String {
    let syntax_share = rng.u8(0..6);
    let piece = |rng: &mut Rng| match rng.u8(0..10) {
        roll if roll < syntax_share => pick(rng, SYNTAX),
        9 => pick(rng, ESCAPES),
        _ => pick(rng, ATOMS),
    };
    (0..rng.usize(1..7))
        .map(|_| match rng.u8(0..12) {
            0 => format!("[{}{}{}]", piece(rng), piece(rng), piece(rng)),
            1 => format!(
                "({}{}|{}){}",
                piece(rng),
                piece(rng),
                piece(rng),
                pick(rng, "* + ? {2} {40} ")
            ),
            _ => piece(rng),
        })
        .collect()
}

const KEYS: &str = r#"010 08 0x1F 0o7 0b11 0b-1 -0b1 1_000 +5 -5 -0 1.5 10.0 1e2 1e6 .5 5. -.inf .nan 1e400 9223372036854775807 9223372036854775808 9223372036854775808.0 -9223372036854775809 16777217.0 ~ null yes high "10" '20' "+7" "010" "" "␣1" !!int␣"30" !!str␣40 !!float␣41 !␣42 !x␣43 &k␣44 *k << 2024-01-01 1:30 ?␣45"#;
const ENTRIES: &str = r#"a b .*spot.* ^a\.b$ a? a:b a: a:␣b a␣#b a#b a,b a␣b [a] [a-z]+x a[b] {a} a{2} *spot* *v &v␣c &v !spot !!str␣1 !!int␣x !!null␣~ !!binary␣YQ== !!binary␣Y !!timestamp␣2024-01-01 !<x>␣a !e!x␣a !a%41␣b !a%4␣b (?i)x (a ?a ?␣a :a -a - -␣a @a %a `a |a >a ~ null Null yes n Off 010 0x10 1_0 1.10 1e3 1e6 0.00001 .5 .1_0 +5 .inf -.inf .nan 18446744073709551615 99999999999999999999 2024-01-01 << '' "" 'a''b' 'a\.b' "a\.b" "a\\.b" "\x41\u00e9" "\/" "\'" "\ud83d\ude00" "\b" "\_" "a␣␣b" ö 😀 {{␣x␣}} ${X}"#;
const NOISE: [&str; 34] = [
    " ", "  ", "\t", "\n", "\n\n", "\n ", "\n    ", "\r\n", "\r", "\u{85}", "\u{2028}", "\u{FEFF}",
    "\u{1}", "#", " # c", "- ", ": ", ":", ",", "[", "]", "{", "}", "'", "\"", "\\", "? ",
    "\n---\n", "\n...\n", "--- ", "|", ">-", "&a ", "*a",
];

fn entry(rng: &mut Rng) -> String {
    if rng.bool() {
        pick(rng, "a b .*spot.* c.d")
    } else {
        pick(rng, ENTRIES)
    }
}

fn tier(rng: &mut Rng) -> String {
    let indent = pick(rng, " ␣ ␣␣ ␣␣␣␣");
    let count = rng.usize(0..3);
    match rng.u8(0..14) {
        0 | 1 => format!(
            " [{}]",
            (0..count)
                .map(|_| entry(rng))
                .collect::<Vec<_>>()
                .join(&pick(rng, ", ,␣ ,\n␣"))
        ),
        2 => format!(
            " {}",
            pick(
                rng,
                "a ~ [] {} *v &v␣[x] {7:␣[m]} [{8:␣[n]},␣{8:␣[o]}] !!seq␣[t]"
            )
        ),
        3 => {
            let header = pick(rng, "| |- |+ > >- >+ |2 >1- |␣#c");
            let lines: String = (0..=count)
                .map(|_| {
                    format!(
                        "\n{indent}{}{}",
                        pick(rng, "␣␣ ␣␣ ␣␣␣ ␣ "),
                        pick(rng, "a b␣c  \tx #d")
                    )
                })
                .collect();
            format!("\n{indent}- {header}{lines}")
        }
        4 => {
            let quote = pick(rng, "' \" ");
            format!(
                "\n{indent}- {quote}a{}{indent}  b{quote}",
                pick(rng, "\n ␣\n \n\n \\\n \\\n\n \n\t \u{2028}")
            )
        }
        _ => (0..=count)
            .map(|_| format!("\n{indent}- {}", entry(rng)))
            .collect(),
    }
}

pub fn payload(rng: &mut Rng) -> String {
    let key = |rng: &mut Rng| {
        if rng.u8(0..4) == 0 {
            pick(rng, KEYS)
        } else {
            rng.u8(0..100).to_string()
        }
    };
    let mut text = if rng.u8(0..10) == 0 {
        let pairs: Vec<String> = (0..rng.usize(0..3))
            .map(|_| format!("{}:{}[{}]", key(rng), pick(rng, "␣ ␣ "), entry(rng)))
            .collect();
        format!("{{{}}}", pairs.join(", "))
    } else {
        (0..rng.usize(1..4))
            .map(|_| format!("{}:{}\n", key(rng), tier(rng)))
            .collect()
    };
    if rng.u8(0..12) == 0 {
        text.insert_str(
            0,
            &pick(
                rng,
                "---\n #c\n \u{FEFF} %YAML␣1.1\n---\n %YAML␣1.2\n---\n %TAG␣!e!␣tag:x,\n---\n ␣",
            ),
        );
    }
    for _ in 0..rng.i8(-2..3) {
        let at = text.floor_char_boundary(rng.usize(0..=text.len()));
        if rng.u8(0..4) == 0 && at < text.len() {
            text.remove(at);
        } else {
            text.insert_str(at, rng.choice(NOISE).unwrap());
        }
    }
    text
}
