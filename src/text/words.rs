//! What can be told of a text without parsing it: its comments, and the placeholders of templates.

use crate::text::diagnostic::{Diagnostic, Kind};
use crate::text::source::Place;

/// Does this line hold more than blanks and a comment?
pub fn is_content(line: &str) -> bool {
    !without_comment(line).trim().is_empty()
}

/// The lines of a text that hold something, each without its comment.
pub fn content_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines()
        .map(without_comment)
        .filter(|line| !line.trim().is_empty())
}

fn without_comment(line: &str) -> &str {
    let starts_comment = |&at: &usize| at == 0 || line[..at].ends_with([' ', '\t']);
    &line[..line
        .match_indices('#')
        .map(|(at, _)| at)
        .find(starts_comment)
        .unwrap_or(line.len())]
}

/// The key and the value of a line of YAML or of indented JSON, without their quotes.
pub fn key_and_value(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    Some((
        key.trim_start_matches([' ', '\t', '-', '{', '"', '\''])
            .trim_end_matches([' ', '"', '\'']),
        value.trim_matches([' ', '\t', '"', '\'', ',', '}']),
    ))
}

/// The text from the first placeholder on: `{{ .name }}`, `${name}`, `%{ if }`, `$NAME` or `$(NAME)`.
/// What makes sense in a regexp, such as `a$|b`, `\$A`, `[$A]` and `a{2}`, is none.
pub fn placeholder(text: &str) -> Option<&str> {
    let mut in_class = false;
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match (byte, &text.as_bytes()[at + 1..]) {
            (b'\\', _) => drop(bytes.next()),
            (b'[', [b'^' | b'$', ..]) => in_class = true,
            (b']', _) => in_class = false,
            (b'{', [b'{', next, ..]) | (b'$' | b'%', [b'{', next, ..])
                if !next.is_ascii_digit() =>
            {
                return Some(&text[at..]);
            }
            (b'{', [b'%', b' ' | b'-', ..]) => return Some(&text[at..]),
            (b'$', [b'A'..=b'Z', ..] | [b'(', b'A'..=b'Z', ..]) if !in_class => {
                return Some(&text[at..]);
            }
            _ => {}
        }
    }
    None
}

/// The error for a placeholder at `place`.
pub fn unrendered(place: Place) -> Diagnostic {
    Diagnostic::error("this is an unrendered template: a placeholder has not been filled in")
        .of_kind(Kind::Template)
        .at(place)
        .help(
            "render it first (with kops toolbox template, helm template, envsubst or Terraform), and pipe the result \
             into `kops-priority check -`",
        )
}

/// What stands before the first placeholder in brackets, that placeholder, and what follows it.
pub fn around_placeholder(text: &str) -> Option<(&str, &str, &str)> {
    let rest = placeholder(text)?;
    let (_, closer) = [("{{", "}}"), ("${", "}"), ("$(", ")")]
        .into_iter()
        .find(|(opener, _)| rest.starts_with(opener))?;
    let (placeholder, after) = rest.split_at(rest.find(closer)? + closer.len());
    Some((&text[..text.len() - rest.len()], placeholder, after))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_are_told_from_regexps() {
        for text in [
            "${fleet}-a.*",
            "a.$CLUSTER",
            "$(NAME)",
            "{{ .name }}",
            "{{.name}}",
            "%{ if a }",
            "[a-z]${x}",
        ] {
            assert!(placeholder(text).is_some(), "{text}");
        }
        for text in [
            "a$", "a$|B", "(a$)", r"\$HOME", "[$A]", "a${2}", "a{2}", "$b",
        ] {
            assert_eq!(placeholder(text), None, "{text}");
        }
    }

    #[test]
    fn a_comment_starts_after_a_blank() {
        assert_eq!(
            content_lines("# a\nb#c # d\n\n  #e").collect::<Vec<_>>(),
            ["b#c "]
        );
    }
}
