//! Sets of characters: `[a-z]`, `\d`, `[[:alpha:]]`, `\pL`.

use std::sync::LazyLock;

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

use super::character::code_point;
use super::{Error, ErrorKind, consumed, eat, next};
use crate::text::diagnostic::Result;
use crate::text::limits;

/// Each character that has another case, paired with each of those, and sorted. `regex` folds a
/// range character by character, which takes milliseconds for a wide one.
static OTHER_CASES: LazyLock<Vec<(char, char)>> = LazyLock::new(|| {
    let characters = |class: &ClassUnicode| {
        class
            .iter()
            .flat_map(|range| range.start()..=range.end())
            .collect::<Vec<char>>()
    };
    let cased = lookup(r"\p{Changes_When_Casemapped}").expect("regex has Unicode's tables");
    let pairs = |character: char| {
        let mut class = ClassUnicode::new([ClassUnicodeRange::new(character, character)]);
        class.case_fold_simple();
        characters(&class)
            .into_iter()
            .filter(move |&other| other != character)
            .map(move |other| (character, other))
    };
    characters(&cased).into_iter().flat_map(pairs).collect()
});

/// Reads a class, from after its `[`.
pub(super) fn bracketed(rest: &mut &str, ignore_case: bool) -> Result<ClassUnicode, Error> {
    let negated = eat(rest, "^");
    let mut ranges: Vec<ClassUnicodeRange> = Vec::new();
    // A `]` that comes first is a member.
    loop {
        let member = match posix(rest, ignore_case)? {
            Some(member) => member,
            None => shorthand(rest, ignore_case)?.map_or_else(|| range(rest, ignore_case), Ok)?,
        };
        ranges.extend(member.iter());
        if ranges.len() > limits::PATTERN_SIZE {
            return Err(ErrorKind::TooLarge.of(rest));
        }
        if eat(rest, "]") {
            return Ok(finish(ClassUnicode::new(ranges), false, negated));
        }
    }
}

fn range(rest: &mut &str, ignore_case: bool) -> Result<ClassUnicode, Error> {
    let start = *rest;
    let low = code_point(rest)?;
    let has_end = rest.len() > 1 && !rest.starts_with("-]") && eat(rest, "-");
    let high = if has_end { code_point(rest)? } else { low };
    if high < low {
        return Err(ErrorKind::ClassRange.of(consumed(start, rest)));
    }
    Ok(between(low, high, ignore_case))
}

/// The characters from `low` to `high`. Surrogates are left out, as no text holds them.
pub(super) fn between(low: u32, high: u32, ignore_case: bool) -> ClassUnicode {
    let (low, high) = (
        char::from_u32(low).unwrap_or('\u{E000}'),
        char::from_u32(high).unwrap_or('\u{D7FF}'),
    );
    finish(
        ClassUnicode::new((low <= high).then(|| ClassUnicodeRange::new(low, high))),
        ignore_case,
        false,
    )
}

fn finish(mut class: ClassUnicode, ignore_case: bool, negated: bool) -> ClassUnicode {
    if ignore_case {
        class.union(&ClassUnicode::new(class.iter().flat_map(other_cases)));
    }
    if negated {
        class.negate();
    }
    class
}

/// The other cases of a range's characters, as far as they lie outside it.
fn other_cases(range: &ClassUnicodeRange) -> impl Iterator<Item = ClassUnicodeRange> {
    let (low, high) = (range.start(), range.end());
    let inside = OTHER_CASES[OTHER_CASES.partition_point(|&(character, _)| character < low)..]
        .iter()
        .take_while(move |&&(character, _)| character <= high);
    inside
        .filter(move |(_, other)| !(low..=high).contains(other))
        .map(|&(_, other)| ClassUnicodeRange::new(other, other))
}

fn posix(rest: &mut &str, ignore_case: bool) -> Result<Option<ClassUnicode>, Error> {
    let Some((name, tail)) = rest
        .strip_prefix("[:")
        .and_then(|inner| inner.split_once(":]"))
    else {
        return Ok(None);
    };
    let is_word = name
        .trim_start_matches('^')
        .bytes()
        .all(|byte| byte.is_ascii_lowercase());
    let positive = name.strip_prefix('^').unwrap_or(name);
    // `regex` reads a name that it does not know as a list of characters, with a colon among them.
    let class = lookup(&format!("[[:{positive}:]]"))
        .filter(|class| is_word && Some(class) != lookup(&format!("[:{positive}]")).as_ref());
    let class = class.ok_or_else(|| ErrorKind::ClassName.of(consumed(rest, tail)))?;
    *rest = tail;
    Ok(Some(finish(class, ignore_case, positive != name)))
}

/// Reads `\d`, `\pL` and their kin, if one comes next. `\d`, `\s` and `\w` are ASCII in Go.
pub(super) fn shorthand(rest: &mut &str, ignore_case: bool) -> Result<Option<ClassUnicode>, Error> {
    let start = *rest;
    let &[b'\\', letter, ..] = rest.as_bytes() else {
        return Ok(None);
    };
    let mut negated = letter.is_ascii_uppercase();
    let ranges: &[(char, char)] = match letter.to_ascii_lowercase() {
        b'd' => &[('0', '9')],
        b's' => &[('\t', '\n'), ('\x0C', '\r'), (' ', ' ')],
        b'w' => &[('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')],
        b'p' => &[],
        _ => return Ok(None),
    };
    *rest = &rest[2..];
    let mut class = ClassUnicode::new(
        ranges
            .iter()
            .map(|&(low, high)| ClassUnicodeRange::new(low, high)),
    );
    if ranges.is_empty() {
        let mut name = unicode_name(rest).unwrap_or_default();
        negated ^= eat(&mut name, "^");
        class = unicode(name).ok_or_else(|| ErrorKind::ClassName.of(consumed(start, rest)))?;
    }
    Ok(Some(finish(class, ignore_case, negated)))
}

fn unicode_name<'p>(rest: &mut &'p str) -> Option<&'p str> {
    let start = *rest;
    if next(rest)? != '{' {
        return Some(consumed(start, rest));
    }
    let (name, tail) = rest.split_once('}')?;
    *rest = tail;
    Some(name)
}

/// A general category or a script. Go ignores case, spaces, dashes and underscores in the name.
fn unicode(name: &str) -> Option<ClassUnicode> {
    let name = name.replace([' ', '-', '_'], "").to_ascii_lowercase();
    if name.starts_with("is") || !name.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return None;
    }
    if matches!(name.as_str(), "cs" | "surrogate") {
        return Some(ClassUnicode::empty());
    }
    // `regex` also knows each script by a four-letter code, which Go does not.
    const FOUR_LETTER_SCRIPTS: [&str; 8] = [
        "ahom", "cham", "kawi", "lisu", "miao", "modi", "newa", "thai",
    ];
    let is_code =
        name.len() == 4 && name != "toto" && !FOUR_LETTER_SCRIPTS.contains(&name.as_str());
    lookup(&format!(r"\p{{gc={name}}}"))
        .or_else(|| lookup(&format!(r"\p{{sc={name}}}")).filter(|_| !is_code))
}

/// Borrows a table from `regex`, by a pattern of our own making.
fn lookup(pattern: &str) -> Option<ClassUnicode> {
    match regex_syntax::parse(pattern).ok()?.into_kind() {
        HirKind::Class(Class::Unicode(class)) => Some(class),
        HirKind::Literal(literal) => {
            let point = str::from_utf8(&literal.0).ok()?.chars().next()?.into();
            Some(between(point, point, false))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folding_agrees_with_regex_all_over_unicode() {
        for low in (0..0x2_0000).step_by(37) {
            let mut expected = between(low, low + 36, false);
            expected.case_fold_simple();
            assert_eq!(between(low, low + 36, true), expected, "from {low:X}");
        }
    }
}
