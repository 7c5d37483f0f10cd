//! Text and places in it, diagnostics, and the dialects of YAML and Go. Everything else builds on this.

pub mod bounded;
pub mod diagnostic;
pub mod edit;
mod environment;
pub mod go;
pub mod limits;
pub mod prose;
pub mod source;
pub mod words;
pub mod yaml;
