//! Sets of characters: `[a-z]`, `\d`, `[[:alpha:]]`, `\pL`.

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

use super::escape::code_point;
use super::{Error, ErrorKind, consumed, eat, next};

/// Reads a class, from after its `[`.
pub(super) fn bracketed(rest: &mut &str, ignore_case: bool) -> Result<ClassUnicode, Error> {
    let negated = eat(rest, "^");
    let mut class = ClassUnicode::empty();
    // A `]` that comes first is a member.
    loop {
        let member = match posix(rest, ignore_case)? {
            Some(member) => member,
            None => shorthand(rest, ignore_case)?.map_or_else(|| range(rest, ignore_case), Ok)?,
        };
        class.union(&member);
        if eat(rest, "]") {
            return Ok(finish(class, false, negated));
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
    let (low, high) = (char::from_u32(low).unwrap_or('\u{E000}'), char::from_u32(high).unwrap_or('\u{D7FF}'));
    finish(ClassUnicode::new((low <= high).then(|| ClassUnicodeRange::new(low, high))), ignore_case, false)
}

fn finish(mut class: ClassUnicode, ignore_case: bool, negated: bool) -> ClassUnicode {
    if ignore_case {
        class.case_fold_simple();
    }
    if negated {
        class.negate();
    }
    class
}

fn posix(rest: &mut &str, ignore_case: bool) -> Result<Option<ClassUnicode>, Error> {
    let Some((name, tail)) = rest.strip_prefix("[:").and_then(|inner| inner.split_once(":]")) else { return Ok(None) };
    let is_word = name.trim_start_matches('^').bytes().all(|byte| byte.is_ascii_lowercase());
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
    let &[b'\\', letter, ..] = rest.as_bytes() else { return Ok(None) };
    let mut negated = letter.is_ascii_uppercase();
    let ranges: &[(char, char)] = match letter.to_ascii_lowercase() {
        b'd' => &[('0', '9')],
        b's' => &[('\t', '\n'), ('\x0C', '\r'), (' ', ' ')],
        b'w' => &[('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')],
        b'p' => &[],
        _ => return Ok(None),
    };
    *rest = &rest[2..];
    let mut class = ClassUnicode::new(ranges.iter().map(|&(low, high)| ClassUnicodeRange::new(low, high)));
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
    const FOUR_LETTER_SCRIPTS: [&str; 8] = ["ahom", "cham", "kawi", "lisu", "miao", "modi", "newa", "thai"];
    let is_code = name.len() == 4 && name != "toto" && !FOUR_LETTER_SCRIPTS.contains(&name.as_str());
    lookup(&format!(r"\p{{gc={name}}}")).or_else(|| lookup(&format!(r"\p{{sc={name}}}")).filter(|_| !is_code))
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
