//! The parser of HCL recurses, so nesting is bounded before it starts. Text in a string or a comment is no nesting.

use std::sync::Arc;

use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::limits;
use crate::text::source::{Source, Span};

/// What is open at some point of the text.
#[derive(Clone, Copy)]
enum Open<'a> {
    /// A bracket, or the `${` of an interpolation.
    Code,
    Quote,
    /// With the word that ends it.
    Heredoc(&'a str),
}

pub(super) fn check(source: &Arc<Source>) -> Result<()> {
    too_deep_at(&source.text).map_or(Ok(()), |at| {
        let error = Diagnostic::error(format!(
            "this passes the limit of {} levels of nesting",
            limits::YAML_DEPTH
        ));
        Err(error
            .at(source.place(Span::at(at)))
            .help("simplify the file"))
    })
}

fn too_deep_at(text: &str) -> Option<usize> {
    // A chain of operators nests too, as do `%{ if }` and `%{ for }`.
    let (mut open, mut operators, mut directives, mut at) = (Vec::new(), 0, 0_usize, 0);
    while at < text.len() {
        let rest = &text[at..];
        let line = || rest.split('\n').next().unwrap_or_default();
        let mut length = 1;
        match (open.last().copied().unwrap_or(Open::Code), rest.as_bytes()) {
            (Open::Code, [b'#', ..] | [b'/', b'/', ..]) => length = line().len(),
            (Open::Code, [b'/', b'*', ..]) => {
                length = rest.find("*/").map_or(rest.len(), |end| end + 2)
            }
            (Open::Code, [b'<', b'<', ..]) => {
                open.push(Open::Heredoc(
                    line().trim_start_matches(['<', '-']).trim_end(),
                ));
                length = line().len();
            }
            (Open::Code, [b'"', ..]) => open.push(Open::Quote),
            (Open::Code, [b'(' | b'[' | b'{', ..]) => open.push(Open::Code),
            (Open::Code, [b')' | b']' | b'}', ..]) | (Open::Quote, [b'"', ..]) => drop(open.pop()),
            (Open::Code, [b'=' | b'!' | b'<' | b'>', b'=', ..]) => {
                (operators, length) = (operators + 1, 2)
            }
            (
                Open::Code,
                [
                    b'!' | b'?' | b'+' | b'&' | b'|' | b'%' | b'-' | b'*' | b'/' | b'<' | b'>',
                    ..,
                ],
            ) => operators += 1,
            (Open::Code, [b'=' | b',', ..]) => operators = 0,
            (Open::Code, _) => {}
            (Open::Quote, [b'\\', ..]) => length = 2,
            (_, [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..]) => length = 3,
            (_, [sign @ (b'$' | b'%'), b'{', ..]) => {
                match rest[2..].trim_start_matches(['~', ' ']).as_bytes() {
                    [b'i', b'f', ..] | [b'f', b'o', b'r', ..] if *sign == b'%' => directives += 1,
                    [b'e', b'n', b'd', ..] if *sign == b'%' => {
                        directives = directives.saturating_sub(1)
                    }
                    _ => {}
                }
                open.push(Open::Code);
                length = 2;
            }
            (Open::Heredoc(end), [b'\n', ..])
                if rest[1..]
                    .lines()
                    .next()
                    .is_some_and(|next| next.trim() == end) =>
            {
                open.pop();
            }
            _ => {}
        }
        if open.len() + directives > limits::YAML_DEPTH || operators > 10 * limits::YAML_DEPTH {
            return Some(at);
        }
        at = text.ceil_char_boundary(at + length);
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_code_nests() {
        let many = |part: &str| part.repeat(2000);
        for text in [
            format!("a = \"{}\"", many("(\\\"é$${")),
            format!("a = <<-E\n{}  E\nb = [1]", many("  - (a|b[\n")),
            format!("# {0}\n/* {0} */", many("[")),
            many("a = \"${b}%{ if c }d%{ endif }\"\n"),
        ] {
            assert_eq!(too_deep_at(&text), None, "{text:.40}");
        }
        for text in [
            many("["),
            many("\"${"),
            many("!"),
            many("\"a\"+"),
            format!("<<E\n{}", many("%{ if a }")),
        ] {
            assert!(too_deep_at(&text).is_some(), "{text:.40}");
        }
    }
}
