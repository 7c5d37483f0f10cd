//! `init`: the project file that says what a run without one infers.

mod outputs;
mod paths;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use self::outputs::Output;
use self::paths::Directories;
use super::discovery::entries::{ConfigMapFiles, has_configmap_source};
use super::discovery::installations;
use super::discovery::installations::Installation;
use super::discovery::layout::{ClusterInputs, Layout};
use super::project;
use super::project::FILE_NAME;
use crate::cli::Answer;
use crate::cli::arguments::Init;
use crate::cli::console::Console;
use crate::formats::guess;
use crate::formats::installs::overlay;
use crate::io::walk::Tree;
use crate::io::{read, write};
use crate::report::terminal::escape;
use crate::text::diagnostic::{Diagnostic, Kind};
use crate::text::source::Source;
use crate::text::yaml::write::pattern as scalar;

struct Entry {
    manifests: Vec<PathBuf>,
    /// The files of the autoscaler and its ConfigMap, in order.
    others: Vec<PathBuf>,
    comments: BTreeSet<String>,
    has_groups: bool,
    has_configmap_source: bool,
    /// The file with its only ConfigMap, if that is an object which no other cluster gets.
    configmap: Option<Arc<Source>>,
    output: Option<Output>,
}

/// One way in which a cluster's autoscaler is installed.
#[derive(Default)]
struct Variant {
    files: Vec<PathBuf>,
    /// For each of its ConfigMaps, the file if no other cluster gets it.
    configmaps: Vec<Option<Arc<Source>>>,
}

pub fn run(
    Init {
        paths,
        exclude,
        yes,
    }: &Init,
    console: &Console,
) -> Result<Answer> {
    let paths = if paths.is_empty() {
        &[PathBuf::from(".")][..]
    } else {
        paths
    };
    if let Some(outside) = paths
        .iter()
        .find(|path| *path == Path::new(read::STDIN) || read::relative(path).starts_with(".."))
    {
        let error = Diagnostic::error(format!(
            "{} is not under the working directory",
            outside.display()
        ));
        bail!(error.help("run this in the directory where the project file is to be"));
    }
    let tree = Tree::new(PathBuf::new(), exclude, guess::FILTER)?;
    let layout = Layout::infer(tree.walk(paths)?, &tree, None);
    let mut entries = BTreeMap::new();
    let strays = [&layout.unclaimed, &layout.foreign]
        .into_iter()
        .filter(|share| layout.clusters.is_empty() || !share.is_empty());
    let configmap_files = ConfigMapFiles::new(&layout);
    for share in layout.clusters.iter().chain(strays) {
        add(share, &configmap_files, &mut entries);
    }
    outputs::choose(&mut entries);
    if entries.is_empty() {
        bail!(
            Diagnostic::error(
                "nothing to list: the input has no manifest, priority ConfigMap or Helm values that can be judged"
            )
            .help("run this where they are; `kops-priority check .` tells what is not judged")
        );
    }
    let text = write(
        &entries,
        &Vec::from_iter(paths.iter().map(|path| read::relative(path))),
        exclude,
    );
    console.say(layout.warnings);
    if !yes {
        return console.print(&text).map(|()| Answer::Yes);
    }
    if Path::new(FILE_NAME).symlink_metadata().is_ok() {
        bail!(
            Diagnostic::error(format!("there is a {FILE_NAME} already"))
                .help("leave out --yes to see what we would write")
        );
    }
    project::refuse_misnamed(&read::absolute(Path::new(".")), &tree)?;
    write::replace(Path::new(FILE_NAME), text.as_bytes())
        .with_context(|| format!("cannot write {FILE_NAME}"))?;
    console
        .print(&format!("wrote {FILE_NAME}; look it over, and commit it\n"))
        .map(|()| Answer::Yes)
}

/// One entry for a cluster, or one for each way in which its autoscaler is installed.
fn add(
    share: &ClusterInputs,
    configmap_files: &ConfigMapFiles,
    entries: &mut BTreeMap<String, Entry>,
) {
    let path = |source: &Arc<Source>| source.path().map(read::relative);
    let mut ways: BTreeMap<Vec<PathBuf>, Variant> = BTreeMap::new();
    let installations = installations::pair(
        &share.parts,
        share.fleet.is_some(),
        installations::Alike::Each,
    );
    let has_own =
        share.fleet.is_some() && installations.iter().any(|found| found.configmap.is_some());
    for Installation {
        configmap,
        deployment,
        chart,
    } in installations
    {
        // When only its patterns show which cluster an overlay is for, every cluster has a claim to its Deployment.
        if has_own
            && configmap.is_none()
            && deployment.is_some_and(|part| configmap_files.comes_with_configmap(part))
        {
            continue;
        }
        let mut autoscaler: Vec<PathBuf> = deployment
            .iter()
            .chain(&chart)
            .flat_map(|part| &part.paths)
            .filter_map(path)
            .collect();
        if chart.is_some_and(|part| part.gap().is_some()) {
            autoscaler.sort_by_key(|path| path.file_stem().is_none_or(|stem| stem != "values"));
        }
        let of_configmap: Vec<PathBuf> = configmap
            .iter()
            .flat_map(|part| &part.paths)
            .filter_map(|source| configmap_path(source, share))
            .collect();
        // Overlays without an autoscaler are alternatives too.
        let key = if autoscaler.is_empty() && share.fleet.is_none() {
            of_configmap.clone()
        } else {
            autoscaler
        };
        if !key.is_empty() || !of_configmap.is_empty() {
            let way = ways.entry(key.clone()).or_insert(Variant {
                files: key,
                configmaps: Vec::new(),
            });
            way.files.extend(of_configmap);
            way.configmaps
                .extend(configmap.map(|part| configmap_files.exclusive(part).cloned()));
        }
    }
    if ways.is_empty() && !share.manifest_files.is_empty() {
        ways.insert(Vec::new(), Variant::default());
    }
    let guesses = share
        .notices
        .iter()
        .filter(|notice| notice.kind == Kind::Assumed)
        .map(|notice| format!("A guess: {notice}."));
    let gaps = share
        .gaps
        .iter()
        .chain(share.parts.iter().filter_map(|part| part.gap()));
    let mut comments: BTreeSet<String> = guesses
        .chain(gaps.map(|gap| format!("{}: {}.", gap.source.name, gap.diagnostic)))
        .collect();
    let is_split = ways.len() > 1;
    if is_split && share.name.is_some() {
        comments.insert(
            "A guess: this cluster has several autoscalers, so each has an entry.".to_owned(),
        );
    }
    let of_manifests = share
        .manifest_files
        .iter()
        .chain(share.gaps.iter().map(|gap| &gap.source));
    let manifests: Vec<PathBuf> = of_manifests.filter_map(path).collect();
    for (
        key,
        Variant {
            files: others,
            configmaps,
        },
    ) in ways
    {
        let mut comments = comments.clone();
        if key.len() > 1 {
            comments
                .insert("A guess: the files are in the order that their names suggest.".to_owned());
        }
        let variant = others
            .get(key.len().saturating_sub(1))
            .filter(|_| is_split || share.name.is_none())
            .map(|path| variant(path));
        let name = share
            .name
            .iter()
            .cloned()
            .chain(variant)
            .collect::<Vec<_>>()
            .join("-");
        let names = (1..).map(|turn| {
            if turn == 1 {
                name.clone()
            } else {
                format!("{name}-{turn}")
            }
        });
        let name = names
            .into_iter()
            .find(|name| !entries.contains_key(name))
            .unwrap_or(name.clone());
        let entry = Entry {
            manifests: manifests.clone(),
            others,
            comments,
            has_groups: matches!(&share.fleet, Some(Ok(fleet)) if !fleet.groups.is_empty()),
            has_configmap_source: has_configmap_source(share),
            configmap: if let [only] = &configmaps[..] {
                only.clone()
            } else {
                None
            },
            output: None,
        };
        entries.insert(name, entry);
    }
}

/// Naming a ConfigMap that may never be applied would hide that doubt, so its overlay's directory is listed instead.
fn configmap_path(source: &Arc<Source>, share: &ClusterInputs) -> Option<PathBuf> {
    let path = read::relative(source.path()?);
    if share
        .parts
        .iter()
        .filter_map(|part| part.gap())
        .all(|gap| !Arc::ptr_eq(&gap.source, source))
    {
        return Some(path);
    }
    let is_beside_kustomization = overlay::FILE_NAMES
        .iter()
        .any(|name| source.resolve(name).exists());
    path.parent()
        .filter(|directory| is_beside_kustomization && *directory != Path::new(""))
        .map(Path::to_owned)
}

/// The `prod` of `values-prod.yaml` or of `overlays/prod/kustomization.yaml`.
fn variant(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let directory = path
        .parent()
        .and_then(Path::file_name)
        .map(|name| name.to_string_lossy());
    let name = if ["values", "kustomization", "main"].contains(&&*stem) {
        directory.unwrap_or("default".into())
    } else {
        stem
    };
    name.trim_start_matches("values-").replace(
        |character: char| !character.is_ascii_alphanumeric() && character != '.',
        "-",
    )
}

fn write(entries: &BTreeMap<String, Entry>, given: &[PathBuf], exclude: &[String]) -> String {
    let mut globs = exclude.to_vec();
    for output in entries
        .values()
        .filter_map(|entry| entry.output.as_ref())
        .filter(|output| output.is_excluded)
    {
        globs.push(output.path.display().to_string());
    }
    let mut text = String::new();
    if !globs.is_empty() {
        text += "exclude:\n";
        text.extend(globs.iter().map(|glob| format!("  - {}\n", scalar(glob))));
    }
    text += "clusters:\n";
    let directories = Directories::new(entries, given);
    for (name, entry) in entries {
        text.extend(
            entry
                .comments
                .iter()
                .map(|comment| format!("  # {}\n", escape(comment))),
        );
        text += &format!("  {}:\n    files:\n", scalar(name));
        for path in directories.files_of(entry) {
            text += &format!("      - {}\n", scalar(&path.to_string_lossy()));
        }
        if let Some(output) = &entry.output {
            text += &format!("    output: {}\n", scalar(&output.path.to_string_lossy()));
            if output.is_json {
                text += "    format: json\n";
            }
        }
    }
    text
}
