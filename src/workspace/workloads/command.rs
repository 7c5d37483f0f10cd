//! Suggests a command that checks the output of kustomize or Helm, in place of the files that we
//! cannot evaluate.

use std::path::Path;

use crate::io::read::{self, STDIN};
use crate::text::prose::shell_quote;
use crate::workspace::options::InputOptions;

/// The `check` command for the same clusters as the current run, without its `--pod`.
pub(super) struct CheckCommand {
    text: String,
    reads_stdin: bool,
}

impl CheckCommand {
    pub(super) fn new(options: &InputOptions) -> Self {
        let mut words = vec!["kops-priority check".to_owned()];
        words.extend(options.paths.iter().map(|path| quote_path(path)));
        if let Some(name) = &options.cluster_name {
            words.push(format!("--cluster {}", shell_quote(name)));
        }
        if let Some(path) = &options.config {
            words.push(format!("--config {}", quote_path(path)));
        }
        if options.no_config {
            words.push("--no-config".to_owned());
        }
        for glob in &options.exclude {
            words.push(format!("--exclude {}", shell_quote(glob)));
        }
        Self {
            text: words.join(" "),
            reads_stdin: options.paths.iter().any(|path| path == Path::new(STDIN)),
        }
    }

    /// Returns the help text for a directory that `tool` turns into plain objects.
    pub(super) fn help(&self, tool: &str, directory: &Path) -> String {
        let mut directory = read::relative(directory);
        if directory.as_os_str().is_empty() {
            directory.push(".");
        }
        let build = format!("{tool} {}", quote_path(directory.components().as_path()));
        if self.reads_stdin {
            format!("check the result with `{} --pod <({build})`", self.text)
        } else {
            format!("check the result with `{build} | {} --pod -`", self.text)
        }
    }
}

fn quote_path(path: &Path) -> String {
    shell_quote(&path.display().to_string())
}
