//! The variants of YAML that the reader accepts.

/// How strictly the reader follows Go's `yaml.v2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Accepts exactly what the autoscaler accepts in its ConfigMap.
    Payload,
    /// Also accepts what other tools write into files: JSON's escape sequences, other YAML versions
    /// in a directive, a byte order mark at the start of any line, and the banner of
    /// `kops get cluster --full`.
    File,
    /// Accepts what `File` does, and also every character from U+0020 upward, as JSON strings do.
    Json,
}

impl Dialect {
    /// Chooses between `File` and `Json` by how the text starts.
    pub(super) fn for_file(text: &str) -> Self {
        if text.trim_start().starts_with(['{', '[']) {
            Self::Json
        } else {
            Self::File
        }
    }
}
