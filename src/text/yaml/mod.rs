//! Reads, edits and writes YAML. JSON is read as a subset of YAML.
//!
//! The reader is our own for two reasons. It must accept exactly what Go's `yaml.v2` accepts, which
//! is neither YAML 1.2 nor what the current libyaml accepts. It must also locate every value, even
//! inside a string that contains more YAML. `docs/architecture.md` compares the alternatives.
//!
//! Reading has three stages:
//!
//! 1. `scanner` splits the text into tokens, with help from `cursor`, `scalars` and `tag`.
//! 2. `parser` builds a `tree` of [`Node`]s for each document, within the limits of `budget`.
//! 3. [`Field`] navigates a tree, and `typed` converts its values or reports why it cannot.
//!
//! [`Excerpt`] locates YAML that is embedded in a string, [`Editor`] changes a file in place, and
//! [`mod@write`] produces new YAML.
//!
//! The code uses YAML's own terms. A *scalar* is a single value, and it is *plain* if it has no
//! quotes. A *collection* is a list or a map. It is in *block* style if indentation shows its
//! structure, and in *flow* style if brackets do. An *anchor* (`&name`) labels a node, an *alias*
//! (`*name`) repeats that node, and a *merge key* (`<<`) copies the entries of other maps. The
//! *payload* is the YAML text in the `priorities` key of the ConfigMap.

mod budget;
mod cursor;
mod dialect;
mod editor;
mod error;
mod excerpt;
mod field;
mod parser;
mod scalar_text;
mod scalars;
mod scanner;
mod tag;
mod token;
mod tree;
mod typed;
mod typo;
pub(crate) mod write;

pub use dialect::Dialect;
pub(crate) use editor::Editor;
pub(crate) use error::{Cause, SyntaxError};
pub use excerpt::Excerpt;
pub use field::Field;
pub(crate) use parser::Document;
pub use parser::Documents;
pub(crate) use scalar_text::ScalarText;
pub(crate) use tree::{Entry, Node, Quoting, Scalar, Value};
pub(crate) use typo::is_typo;
