//! From the arguments to clusters.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::arguments::{Input, SettingFlags, StyleName};
use crate::assemble;
use crate::assemble::{Assembly, Options, Selection};
use crate::formats::contents::Contents;
use crate::formats::guess;
use crate::io::read;
use crate::io::read::STDIN;
use crate::io::walk::{Tree, Walked};
use crate::model::autoscaler::{Autoscaler, Chain, Layer, Setting, Timer};
use crate::model::generate::PatternStyle;
use crate::text::diagnostic::{Diagnostic, Result};

/// Refuses to run without input.
pub fn require_paths(command: &str, input: &Input) -> Result<()> {
    if input.paths.is_empty() {
        return Err(Diagnostic::error("no input")
            .help(format!("give files, directories or -, as in: kops-priority {command} cluster.yaml groups/")));
    }
    Ok(())
}

pub fn refuse_stdin_twice<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    if paths.into_iter().filter(|path| *path == Path::new(STDIN)).count() > 1 {
        return Err(Diagnostic::error("standard input (-) can be read only once")
            .help("give the other one as a file, or as <(command)"));
    }
    Ok(())
}

impl Input {
    pub fn selection(&self) -> Selection {
        match &self.cluster_name {
            Some(name) => Selection::Named(name.clone()),
            None if self.all_clusters => Selection::All,
            None => Selection::Only { takes_all: true },
        }
    }

    /// For the commands that take several clusters without being asked to.
    pub fn selection_or_all(&self) -> Selection {
        self.cluster_name.clone().map_or(Selection::All, Selection::Named)
    }

    pub fn options(&self, selection: Selection, settings: Option<&SettingFlags>) -> Options {
        let style = match self.style {
            StyleName::Auto => PatternStyle::Auto,
            StyleName::Anchored => PatternStyle::Anchored,
            StyleName::Kops => PatternStyle::Kops,
        };
        let others = settings.map(SettingFlags::autoscaler).unwrap_or_default();
        let flags = Autoscaler {
            namespace: self.namespace.clone().map(flag),
            version: self.autoscaler_version.map(flag),
            ..others
        };
        Options { selection, style, flags }
    }

    pub fn tree(&self, root: PathBuf) -> Result<Tree> {
        Tree::new(root, &self.exclude, guess::FILTER)
    }

    /// The clusters in the paths, as they are on disk.
    pub fn load(&self, options: &Options) -> Result<Assembly> {
        let tree = self.tree(PathBuf::new())?;
        assembled(tree.walk(&self.paths)?, |path| tree.referenced(path), options)
    }
}

/// `referenced` reads a file that one of the others needs, by its absolute path.
pub fn assembled(
    walked: Walked,
    referenced: impl Fn(&Path) -> Option<read::File>,
    options: &Options,
) -> Result<Assembly> {
    let mut files: Vec<Contents> = walked.files.into_iter().map(Contents::read).collect();
    let known: HashSet<&Path> = files.iter().filter_map(|file| file.source.path()).collect();
    let missing: BTreeSet<&Path> =
        files.iter().flat_map(Contents::references).filter(|path| !known.contains(path)).collect();
    let more: Vec<Contents> = missing.into_iter().filter_map(referenced).map(Contents::read).collect();
    files.extend(more);

    let mut assembly = assemble::assemble(files, options)?;
    assembly.warnings.extend(walked.warnings);
    Ok(assembly)
}

impl SettingFlags {
    fn autoscaler(&self) -> Autoscaler {
        let timers = [
            (Timer::ProvisionTime, self.max_node_provision_time),
            (Timer::ScanInterval, self.scan_interval),
            (Timer::InitialBackoff, self.initial_node_group_backoff_duration),
            (Timer::MaxBackoff, self.max_node_group_backoff_duration),
            (Timer::BackoffReset, self.node_group_backoff_reset_timeout),
        ];
        Autoscaler {
            chain: self.expander.as_deref().map(Chain::parse).map(flag),
            balances: self.balance_similar_node_groups.map(flag),
            status_name: self.status_config_map_name.clone().map(flag),
            timers: timers.into_iter().filter_map(|(timer, time)| Some((timer, flag(time?)))).collect(),
            ..Autoscaler::default()
        }
    }
}

fn flag<T>(value: T) -> Setting<T> {
    Setting { value, layer: Layer::Flag, place: None }
}
