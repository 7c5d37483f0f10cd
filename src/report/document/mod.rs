//! The document model that all reports for people are written in, and its two renderers.
//!
//! A [`Document`] is a sequence of [`Block`]s, such as paragraphs and tables. The text in a block
//! is an [`Inline`], which records which parts are our own words and which came from users. A
//! document holds unescaped text only. [`text`] and [`markdown`] lay it out and escape it.

pub(crate) mod markdown;
pub(crate) mod text;

mod block;
mod diff;
mod inline;
mod timeline;

pub(crate) use self::block::{Block, Document, HeaderStyle, Table};
pub(crate) use self::diff::{Diff, DiffLine};
pub(crate) use self::inline::{Inline, code, message, plain};
pub(crate) use self::timeline::{Activity, Interval, Timeline, TimelineRow};
