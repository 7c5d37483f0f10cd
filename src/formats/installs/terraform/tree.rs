//! Terraform's expressions as the same tree as YAML gives, with spans in the `.tf` file, so that the
//! readers of objects and of Helm values serve here too.

use std::collections::BTreeMap;

use hcl_edit::Span as _;
use hcl_edit::expr::{Expression, ObjectKey};
use hcl_edit::structure::Body;

use crate::text::source::{Source, Span};
use crate::text::yaml::{Entry, Node, Quoting, Scalar, Value};

pub fn span(range: Option<std::ops::Range<usize>>) -> Span {
    range.map_or(Span::default(), |range| Span::new(range.start, range.end))
}

pub fn scalar(text: &str, quoting: Quoting, span: Span) -> Node<'static> {
    Node {
        span,
        value: Value::Scalar(Scalar::new(text.to_owned().into(), quoting)),
    }
}

/// A map of its attributes, and of a list for each kind of nested block.
pub fn of_body(body: &Body, source: &Source) -> Node<'static> {
    let key = |name: &str, range| scalar(name, Quoting::Plain, span(range));
    let mut blocks: BTreeMap<&str, Vec<Node>> = BTreeMap::new();
    for block in body.blocks() {
        blocks
            .entry(block.ident.as_str())
            .or_default()
            .push(of_body(&block.body, source));
    }
    let attributes = body.attributes().map(|attribute| {
        (
            key(attribute.key.as_str(), attribute.key.span()),
            of_expression(&attribute.value, source),
        )
    });
    let blocks = blocks.into_iter().map(|(name, all)| {
        (
            key(name, body.span()),
            Node {
                span: all[0].span,
                value: Value::List(all.into()),
            },
        )
    });
    Node {
        span: span(body.span()),
        value: Value::Map(
            attributes
                .chain(blocks)
                .map(|(key, value)| Entry {
                    key,
                    value,
                    merged: false,
                })
                .collect(),
        ),
    }
}

fn of_expression(expression: &Expression, source: &Source) -> Node<'static> {
    let whole = span(expression.span());
    let value = match expression {
        Expression::String(text) => return scalar(text.value(), Quoting::Double, whole),
        Expression::Null(_) | Expression::Bool(_) | Expression::Number(_) => {
            return scalar(&source.text[whole.range()], Quoting::Plain, whole);
        }
        Expression::HeredocTemplate(heredoc) => {
            return scalar(
                &heredoc_text(&source.text[whole.range()], heredoc.indent().is_some()),
                Quoting::Block,
                whole,
            );
        }
        Expression::StringTemplate(_) => {
            return scalar(
                source.text[whole.range()].trim_matches('"'),
                Quoting::Double,
                whole,
            );
        }
        Expression::Parenthesis(inner) => return of_expression(inner.inner(), source),
        Expression::FuncCall(call)
            if ["yamlencode", "jsonencode"].contains(&call.name.name.as_str())
                && call.args.len() == 1 =>
        {
            match call
                .args
                .get(0)
                .map(|argument| of_expression(argument, source).value)
            {
                Some(map @ Value::Map(_)) => map,
                _ => return unknown(whole, source),
            }
        }
        Expression::Array(items) => Value::List(
            items
                .iter()
                .map(|item| of_expression(item, source))
                .collect(),
        ),
        Expression::Object(entries) => {
            let key = |key: &ObjectKey| match key {
                ObjectKey::Ident(name) => scalar(name.as_str(), Quoting::Plain, span(name.span())),
                ObjectKey::Expression(key) => of_expression(key, source),
            };
            Value::Map(
                entries
                    .iter()
                    .map(|(key_span, value)| Entry {
                        key: key(key_span),
                        value: of_expression(value.expr(), source),
                        merged: false,
                    })
                    .collect(),
            )
        }
        _ => return unknown(whole, source),
    };
    Node { span: whole, value }
}

/// The lines between a heredoc's markers. An interpolation stays as it is written, and so is a placeholder.
fn heredoc_text(written: &str, is_indented: bool) -> String {
    let mut lines: Vec<&str> = written.lines().skip(1).collect();
    lines.pop();
    let indents = lines
        .iter()
        .filter(|line| !line.trim().is_empty())
        .map(|line| line.len() - line.trim_start_matches([' ', '\t']).len());
    let indent = indents.min().filter(|_| is_indented).unwrap_or(0);
    lines
        .iter()
        .flat_map(|line| [line.get(indent..).unwrap_or_default(), "\n"])
        .collect()
}

/// What is not literal is a placeholder, which is the same for the same expression.
fn unknown(expression: Span, source: &Source) -> Node<'static> {
    let text: String = source.text[expression.range()]
        .chars()
        .map(|character| {
            if character.is_alphanumeric() || "._".contains(character) {
                character
            } else {
                '_'
            }
        })
        .collect();
    scalar(&format!("${{{text}}}"), Quoting::Plain, expression)
}
