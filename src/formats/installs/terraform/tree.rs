//! Converts HCL to the tree that the YAML parser produces, with spans that point into the HCL.

use std::collections::BTreeMap;
use std::ops::Range;

use hcl_edit::Span as _;
use hcl_edit::expr::{Expression, FuncCall, Object, ObjectKey};
use hcl_edit::structure::Body;
use hcl_edit::template::Element;

use crate::text::source::{Source, Span};
use crate::text::yaml::{Entry, Node, Quoting, Scalar, Value};

/// Converts the body of a block to a map.
///
/// A nested block can be repeated, so all nested blocks with the same name become one list.
pub(super) fn from_body(body: &Body, source: &Source) -> Node<'static> {
    let mut entries = Vec::new();
    for attribute in body.attributes() {
        let key = plain(attribute.key.as_str(), to_span(attribute.key.span()));
        entries.push(entry(key, from_expression(&attribute.value, source)));
    }

    let mut blocks_by_name: BTreeMap<&str, Vec<Node>> = BTreeMap::new();
    for block in body.blocks() {
        let blocks = blocks_by_name.entry(block.ident.as_str()).or_default();
        blocks.push(from_body(&block.body, source));
    }
    let span = to_span(body.span());
    for (name, blocks) in blocks_by_name {
        let list = Node {
            span: blocks[0].span,
            value: Value::List(blocks.into()),
        };
        entries.push(entry(plain(name, span), list));
    }
    map(entries, span)
}

fn from_expression(expression: &Expression, source: &Source) -> Node<'static> {
    let expression = unwrap(expression);
    let span = to_span(expression.span());
    let text = &source.text[span.range()];
    match expression {
        Expression::Null(_) | Expression::Bool(_) | Expression::Number(_) => plain(text, span),
        Expression::String(string) => scalar(string.value(), Quoting::Double, span),
        // In a template, each `${...}` stays as it is written, which makes it a placeholder.
        Expression::StringTemplate(_) => scalar(text.trim_matches('"'), Quoting::Double, span),
        Expression::HeredocTemplate(heredoc) => {
            let content = heredoc_content(text, heredoc.indent().is_some());
            scalar(&content, Quoting::Block, span)
        }
        Expression::Array(array) => {
            let items = array.iter().map(|item| from_expression(item, source));
            Node {
                span,
                value: Value::List(items.collect()),
            }
        }
        Expression::Object(object) => map(object_entries(object, source), span),
        Expression::FuncCall(call) => match encoded_map(call, source) {
            // The span covers the whole call, by which `encoded_payload` recognizes such a map.
            Some(value) => Node { span, value },
            None => unresolved(text, span),
        },
        _ => unresolved(text, span),
    }
}

/// Removes what does not change an expression's value: parentheses, and a string around a single
/// interpolation, as in `"${file("a")}"`. Terraform before 0.12 required that string.
pub(super) fn unwrap(expression: &Expression) -> &Expression {
    match expression {
        Expression::Parenthesis(parenthesis) => unwrap(parenthesis.inner()),
        Expression::StringTemplate(template) => match template.as_single_element() {
            Some(Element::Interpolation(interpolation)) => unwrap(&interpolation.expr),
            _ => expression,
        },
        _ => expression,
    }
}

fn object_entries(object: &Object, source: &Source) -> Vec<Entry<'static>> {
    let mut entries = Vec::new();
    for (key, value) in object.iter() {
        let key = match key {
            ObjectKey::Ident(name) => plain(name.as_str(), to_span(name.span())),
            ObjectKey::Expression(expression) => from_expression(expression, source),
        };
        entries.push(entry(key, from_expression(value.expr(), source)));
    }
    entries
}

/// Returns the argument of `yamlencode` or `jsonencode`, provided that it is a literal map.
fn encoded_map(call: &FuncCall, source: &Source) -> Option<Value<'static>> {
    let is_encoder = matches!(call.name.name.as_str(), "yamlencode" | "jsonencode");
    if !is_encoder || call.args.len() != 1 {
        return None;
    }
    match from_expression(call.args.get(0)?, source).value {
        map @ Value::Map(_) => Some(map),
        _ => None,
    }
}

/// Returns the lines between a heredoc's markers. `<<-` also removes their common indentation.
fn heredoc_content(heredoc: &str, strips_indent: bool) -> String {
    let mut lines: Vec<&str> = heredoc.lines().skip(1).collect();
    lines.pop();
    let indent = if strips_indent {
        common_indent(&lines)
    } else {
        0
    };
    let mut content = String::new();
    for line in lines {
        content.push_str(line.get(indent..).unwrap_or_default());
        content.push('\n');
    }
    content
}

fn common_indent(lines: &[&str]) -> usize {
    lines
        .iter()
        .filter(|line| !line.trim().is_empty())
        .map(|line| line.len() - line.trim_start_matches([' ', '\t']).len())
        .min()
        .unwrap_or(0)
}

/// Returns the unresolved scalar for an expression that is not literal.
///
/// The same expression always gives the same text, so two uses of one variable are equal.
fn unresolved(expression: &str, span: Span) -> Node<'static> {
    let name = expression.replace(
        |character: char| !character.is_alphanumeric() && character != '.',
        "_",
    );
    Node {
        span,
        value: Value::Scalar(Scalar::unresolved(format!("${{{name}}}"))),
    }
}

pub(super) fn to_span(range: Option<Range<usize>>) -> Span {
    match range {
        Some(range) => Span::new(range.start, range.end),
        None => Span::default(),
    }
}

/// Builds an unquoted scalar.
pub(super) fn plain(text: &str, span: Span) -> Node<'static> {
    scalar(text, Quoting::Plain, span)
}

fn scalar(text: &str, quoting: Quoting, span: Span) -> Node<'static> {
    Node {
        span,
        value: Value::Scalar(Scalar::new(text.to_owned().into(), quoting)),
    }
}

pub(super) fn entry(key: Node<'static>, value: Node<'static>) -> Entry<'static> {
    Entry {
        key,
        value,
        merged: false,
    }
}

pub(super) fn map(entries: Vec<Entry<'static>>, span: Span) -> Node<'static> {
    Node {
        span,
        value: Value::Map(entries.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_indented_heredoc_loses_its_common_indentation() {
        let heredoc = "<<-EOT\n    10:\n\n      - a\n  EOT";
        assert_eq!(heredoc_content(heredoc, true), "10:\n\n  - a\n");
        assert_eq!(heredoc_content(heredoc, false), "    10:\n\n      - a\n");
    }
}
