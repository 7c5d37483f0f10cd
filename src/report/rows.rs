//! What `-A` prints: a row for each cluster, then the details of those that are not well.

use std::iter;

use serde_json::{Value, json};

use super::markdown::{block, code, table};
use super::terminal::{BOLD, GREEN, RED, Terminal, columns, escape};
use crate::text::diagnostic::Diagnostic;

/// In place of a cluster's name, for the files that belong to none.
pub const OTHER_FILES: &str = "(other files)";

pub struct Row {
    pub cluster: String,
    pub status: Status,
}

pub enum Status {
    /// The summary is raw text.
    Answered {
        is_well: bool,
        summary: String,
        body: Body,
    },
    Skipped(String),
    Failed(Diagnostic),
}

/// One cluster's report, in the format that was asked for.
pub enum Body {
    Text(String),
    Json(Value),
}

impl Body {
    /// A JSON object, with its cluster's name first.
    pub fn json(cluster: Option<&str>, object: Value) -> Self {
        let mut fields = serde_json::Map::from_iter([("cluster".to_owned(), json!(cluster))]);
        if let Value::Object(others) = object {
            fields.extend(others);
        }
        Self::Json(fields.into())
    }

    pub fn into_text(self) -> String {
        match self {
            Self::Text(text) => text,
            Self::Json(value) => super::json(&value),
        }
    }
}

impl Status {
    fn summary(&self) -> String {
        match self {
            Self::Answered { summary, .. } => summary.clone(),
            Self::Skipped(reason) => format!("skipped: {reason}"),
            Self::Failed(error) => format!("error: {error}"),
        }
    }

    fn is_well(&self) -> bool {
        matches!(
            self,
            Self::Answered { is_well: true, .. } | Self::Skipped(_)
        )
    }
}

pub fn table_of(rows: &[Row], paint: Terminal) -> String {
    let cells = |row: &Row| {
        let color = if row.status.is_well() { GREEN } else { RED };
        vec![
            escape(&row.cluster).into_owned(),
            paint.with(color, escape(&row.status.summary())),
        ]
    };
    columns(
        &iter::once(vec!["CLUSTER".to_owned(), "RESULT".to_owned()])
            .chain(rows.iter().map(cells))
            .collect::<Vec<_>>(),
    )
    .join("\n")
        + "\n"
}

/// Errors are on standard error, with their details.
pub fn text(rows: Vec<Row>, paint: Terminal) -> String {
    let head = table_of(&rows, paint);
    let details = rows
        .into_iter()
        .filter_map(|Row { cluster, status }| match status {
            Status::Answered {
                is_well: false,
                body,
                ..
            } => Some(format!(
                "\n{}\n{}",
                paint.with(BOLD, format!("== {}", escape(&cluster))),
                body.into_text()
            )),
            _ => None,
        });
    iter::once(head).chain(details).collect()
}

pub fn markdown(rows: Vec<Row>) -> String {
    let summary = |status: &Status| {
        let summary = status.summary();
        let (word, rest) = summary
            .split_once(": ")
            .map_or((summary.as_str(), String::new()), |(word, rest)| {
                (word, format!(": {}", code(rest)))
            });
        if status.is_well() {
            format!("{word}{rest}")
        } else {
            format!("**{word}**{rest}")
        }
    };
    let head = table(
        &["cluster", "result"],
        rows.iter()
            .map(|row| vec![code(&row.cluster), summary(&row.status)]),
    );
    let details = rows.into_iter().filter_map(|Row { cluster, status }| {
        let text = match status {
            Status::Answered {
                is_well: false,
                body,
                ..
            } => body.into_text(),
            Status::Failed(error) => block("text", &Terminal::PLAIN.diagnostic(&error, None)),
            _ => return None,
        };
        Some(format!("\n### {}\n\n{text}", code(&cluster)))
    });
    iter::once(head).chain(details).collect()
}

pub fn json(rows: Vec<Row>) -> String {
    let (mut clusters, mut skipped) = (Vec::new(), Vec::new());
    for Row { cluster, status } in rows {
        match status {
            Status::Answered {
                body: Body::Json(object),
                ..
            } => clusters.push(object),
            Status::Answered {
                body: Body::Text(_),
                ..
            } => {
                unreachable!("each body is in the format that was asked for")
            }
            Status::Skipped(reason) => skipped.push(json!({"cluster": cluster, "reason": reason})),
            Status::Failed(error) => clusters
                .push(json!({"cluster": cluster, "status": "error", "error": error.located()})),
        }
    }
    super::json(&json!({"clusters": clusters, "skipped": skipped}))
}
