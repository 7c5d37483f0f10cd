//! Generates random patterns and payloads that exercise the edge cases of Go's regexp and YAML grammars.
//!
//! Alternatives are written as one string, separated by spaces. `␣` stands for a space within an alternative, and a
//! leading, trailing or doubled space adds the empty string as an alternative.

use fastrand::Rng;

fn pick(rng: &mut Rng, alternatives: &str) -> String {
    let alternatives: Vec<&str> = alternatives.split(' ').collect();
    rng.choice(alternatives).unwrap().replace('␣', " ")
}

fn one_in(rng: &mut Rng, n: u8) -> bool {
    rng.u8(0..n) == 0
}

const ATOMS: &str =
    r"a b s k spot nodes - _ / 1 5 . . .* .* \. \- \_ ^ $ ö ß K ſ ٣ ␣ , : & ~ < > # ] }";
const SYNTAX: &str = r"* + ? *? +? ?? | | ( ( ) ) (?: (?i) (?i: (?-i) (?s) (?m) (?U) (?is-m: (?x) (?-) (?) (?P<n> (?<n> (?P<> (?P=n) (?= (?! (?<! (?# [ [ [^ ] ] a-z 0-9 z-a - && -- ~~ [:alpha:] [:^digit:] [:word:] [:nope:] [: :] { } {2} {0} {1,} {0,2} {2,1} {,2} {02} {1000} {1001} {30} {40,}";
const ESCAPES: &str = r"\ \\ \d \D \s \S \w \W \b \B \A \z \Z \Q \E \C \pL \PL \pN \pX \p \p{Lu} \p{^Ll} \P{^Nd} \p{Greek} \p{latin} \p{Latn} \p{Any} \p{ASCII} \p{Letter} \p{LC} \p{Cs} \p{Cn} \p{Assigned} \p{Alphabetic} \p{Nope} \p{ \x61 \x6 \x{61} \x{} \x{D800} \x{110000} \141 \0 \1 \18 \8 \777 \a \e \n \t \v \u0061 \< \␣ \ö \]";

/// The group ids that each pattern is matched against.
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
    // Patterns with much syntax rarely compile, so its share varies.
    let syntax_tenths = rng.u8(0..6);
    let mut pattern = String::new();
    for _ in 0..rng.usize(1..7) {
        pattern += &match rng.u8(0..12) {
            0 => character_class(rng, syntax_tenths),
            1 => alternation(rng, syntax_tenths),
            _ => token(rng, syntax_tenths),
        };
    }
    pattern
}

fn token(rng: &mut Rng, syntax_tenths: u8) -> String {
    match rng.u8(0..10) {
        roll if roll < syntax_tenths => pick(rng, SYNTAX),
        9 => pick(rng, ESCAPES),
        _ => pick(rng, ATOMS),
    }
}

fn character_class(rng: &mut Rng, syntax_tenths: u8) -> String {
    let members: String = (0..3).map(|_| token(rng, syntax_tenths)).collect();
    format!("[{members}]")
}

fn alternation(rng: &mut Rng, syntax_tenths: u8) -> String {
    let left = token(rng, syntax_tenths) + &token(rng, syntax_tenths);
    let right = token(rng, syntax_tenths);
    let repetition = pick(rng, "* + ? {2} {40} ");
    format!("({left}|{right}){repetition}")
}

const KEYS: &str = r#"010 08 0x1F 0o7 0b11 0b-1 -0b1 1_000 +5 -5 -0 1.5 10.0 1e2 1e6 .5 5. -.inf .nan 1e400 9223372036854775807 9223372036854775808 9223372036854775808.0 -9223372036854775809 16777217.0 ~ null yes high "10" '20' "+7" "010" "" "␣1" !!int␣"30" !!str␣40 !!float␣41 !␣42 !x␣43 &k␣44 *k << 2024-01-01 1:30 ?␣45"#;
const ENTRIES: &str = r#"a b .*spot.* ^a\.b$ a? a:b a: a:␣b a␣#b a#b a,b a␣b [a] [a-z]+x a[b] {a} a{2} *spot* *v &v␣c &v !spot !!str␣1 !!int␣x !!null␣~ !!binary␣YQ== !!binary␣Y !!timestamp␣2024-01-01 !<x>␣a !e!x␣a !a%41␣b !a%4␣b (?i)x (a ?a ?␣a :a -a - -␣a @a %a `a |a >a ~ null Null yes n Off 010 0x10 1_0 1.10 1e3 1e6 0.00001 .5 .1_0 +5 .inf -.inf .nan 18446744073709551615 99999999999999999999 2024-01-01 << '' "" 'a''b' 'a\.b' "a\.b" "a\\.b" "\x41\u00e9" "\/" "\'" "\ud83d\ude00" "\b" "\_" "a␣␣b" ö 😀 {{␣x␣}} ${X}"#;
const PREAMBLES: &str =
    "---\n #c\n \u{FEFF} %YAML␣1.1\n---\n %YAML␣1.2\n---\n %TAG␣!e!␣tag:x,\n---\n ␣";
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

fn key(rng: &mut Rng) -> String {
    if one_in(rng, 4) {
        pick(rng, KEYS)
    } else {
        rng.u8(0..100).to_string()
    }
}

/// Generates the text that follows the colon of a priority.
fn tier(rng: &mut Rng) -> String {
    let indent = pick(rng, " ␣ ␣␣ ␣␣␣␣");
    let count = rng.usize(0..3);
    match rng.u8(0..14) {
        0 | 1 => flow_sequence(rng, count),
        2 => unusual_value(rng),
        3 => block_scalar_entry(rng, &indent, count + 1),
        4 => multiline_entry(rng, &indent),
        _ => block_sequence(rng, &indent, count + 1),
    }
}

fn flow_sequence(rng: &mut Rng, length: usize) -> String {
    let entries: Vec<String> = (0..length).map(|_| entry(rng)).collect();
    let separator = pick(rng, ", ,␣ ,\n␣");
    format!(" [{}]", entries.join(&separator))
}

fn block_sequence(rng: &mut Rng, indent: &str, length: usize) -> String {
    (0..length)
        .map(|_| format!("\n{indent}- {}", entry(rng)))
        .collect()
}

fn unusual_value(rng: &mut Rng) -> String {
    let value = pick(
        rng,
        "a ~ [] {} *v &v␣[x] {7:␣[m]} [{8:␣[n]},␣{8:␣[o]}] !!seq␣[t]",
    );
    format!(" {value}")
}

fn block_scalar_entry(rng: &mut Rng, indent: &str, lines: usize) -> String {
    let header = pick(rng, "| |- |+ > >- >+ |2 >1- |␣#c");
    let mut entry = format!("\n{indent}- {header}");
    for _ in 0..lines {
        let extra_indent = pick(rng, "␣␣ ␣␣ ␣␣␣ ␣ ");
        let content = pick(rng, "a b␣c  \tx #d");
        entry += &format!("\n{indent}{extra_indent}{content}");
    }
    entry
}

fn multiline_entry(rng: &mut Rng, indent: &str) -> String {
    let quote = pick(rng, "' \" ");
    let line_break = pick(rng, "\n ␣\n \n\n \\\n \\\n\n \n\t \u{2028}");
    format!("\n{indent}- {quote}a{line_break}{indent}  b{quote}")
}

fn flow_mapping(rng: &mut Rng) -> String {
    let mut pairs = Vec::new();
    for _ in 0..rng.usize(0..3) {
        pairs.push(format!(
            "{}:{}[{}]",
            key(rng),
            pick(rng, "␣ ␣ "),
            entry(rng)
        ));
    }
    format!("{{{}}}", pairs.join(", "))
}

fn block_mapping(rng: &mut Rng) -> String {
    (0..rng.usize(1..4))
        .map(|_| format!("{}:{}\n", key(rng), tier(rng)))
        .collect()
}

/// Removes a character or inserts noise, at a random position.
fn corrupt(rng: &mut Rng, text: &mut String) {
    let position = text.floor_char_boundary(rng.usize(0..=text.len()));
    if one_in(rng, 4) && position < text.len() {
        text.remove(position);
    } else {
        text.insert_str(position, rng.choice(NOISE).unwrap());
    }
}

pub fn payload(rng: &mut Rng) -> String {
    let mut text = if one_in(rng, 10) {
        flow_mapping(rng)
    } else {
        block_mapping(rng)
    };
    if one_in(rng, 12) {
        text.insert_str(0, &pick(rng, PREAMBLES));
    }
    // Three in five payloads are left intact.
    let corruptions = rng.i8(-2..3).max(0);
    for _ in 0..corruptions {
        corrupt(rng, &mut text);
    }
    text
}
