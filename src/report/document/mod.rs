//! The document model that all reports for people are written in, and its two renderers.
//!
//! A [`Document`] is a sequence of [`Block`]s, such as paragraphs and tables. The text in a block is
//! an [`Inline`], which records which parts are our own words and which came from users. A document
//! holds unescaped text only. [`text`] and [`markdown`] lay it out and escape it.

pub mod markdown;
pub mod text;

mod block;
mod diff;
mod inline;
mod timeline;

pub use self::block::{Block, Document, HeaderStyle, Table};
pub use self::diff::{Diff, DiffLine};
pub use self::inline::{Inline, code, message, plain};
pub use self::timeline::{Activity, Interval, Timeline, TimelineRow};
