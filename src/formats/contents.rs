//! What one file holds, with each document handed to the reader for its kind.

use std::path::Path;
use std::sync::Arc;

use super::configmaps::{bare, configmap};
use super::installs::deployment::Deployment;
use super::installs::helm::{Release, Values};
use super::installs::overlay::Overlay;
use super::installs::{deployment, helm, mentions, overlay, terraform};
use super::manifests::{hypershift, kops};
use super::object::Object;
use super::state::describe;
use super::{guess, locked_file, object, template};
use crate::io::read::File;
use crate::model::configmap::ConfigMap;
use crate::model::unchecked::{Scope, UncheckedFile};
use crate::text::bounded::Bounded;
use crate::text::diagnostic::{Diagnostic, Kind, Result, Severity};
use crate::text::edit::Edit;
use crate::text::source::{Source, Span};
use crate::text::words;
use crate::text::yaml::Field;

/// How one kind of document is found and read.
pub struct Format {
    /// A file in a directory is parsed only if it has one of the marks of some format.
    pub marks: &'static [&'static str],
    pub topic: Scope,
    /// Adds what an object holds to its file's contents, and tells whether the object was of this format.
    pub read: fn(Object, &mut Contents) -> Result<bool>,
}

const KOPS: Format = Format {
    marks: &["kops", "InstanceGroup", "riorit"],
    topic: Scope::Manifests,
    read: |object, file| {
        if kops::is_ours(object) {
            file.kops.add(object, &mut file.notices).map(|()| true)
        } else {
            Ok(false)
        }
    },
};

const HYPERSHIFT: Format = Format {
    marks: &["hypershift"],
    topic: Scope::Manifests,
    read: |object, file| {
        if hypershift::is_ours(object) {
            file.hypershift
                .add(object, &mut file.notices)
                .map(|()| true)
        } else {
            Ok(false)
        }
    },
};

/// The first that knows an object gets it.
pub const FORMATS: [Format; 8] = [
    KOPS,
    HYPERSHIFT,
    configmap::FORMAT,
    deployment::FORMAT,
    overlay::FORMAT,
    helm::VALUES,
    helm::RELEASES,
    mentions::FORMAT,
];

/// Everything of ours in a file.
pub struct Contents {
    pub source: Arc<Source>,
    /// Is the source's text the whole file?
    pub is_whole: bool,
    pub kops: kops::Manifests,
    pub hypershift: hypershift::Manifests,
    pub items: Vec<Item>,
    pub overlays: Vec<Overlay>,
    pub values: Vec<Values>,
    /// What could not be judged, each with the clusters that it names.
    pub unchecked: Vec<(UncheckedFile, Vec<String>)>,
    /// What kops, kubectl or we do not read as it is meant.
    pub notices: Vec<Diagnostic>,
}

/// Something that is applied to a cluster, perhaps after an overlay has changed it.
#[derive(Clone)]
pub enum Item {
    ConfigMap(ConfigMap),
    Deployment(Box<Deployment>),
    Release(Release),
}

impl Contents {
    pub fn empty(source: &Arc<Source>) -> Self {
        Self {
            source: Arc::clone(source),
            is_whole: true,
            kops: kops::Manifests::default(),
            hypershift: hypershift::Manifests::default(),
            items: Vec::new(),
            overlays: Vec::new(),
            values: Vec::new(),
            unchecked: Vec::new(),
            notices: Vec::new(),
        }
    }

    pub fn read(File { source, damage }: File) -> Self {
        if let Some(error) = locked_file::read(&source) {
            let gap = (!source.is_found()).then(|| {
                (
                    UncheckedFile::of_error(&source, error, Scope::Manifests),
                    Vec::new(),
                )
            });
            return Self {
                is_whole: false,
                unchecked: gap.into_iter().collect(),
                ..Self::empty(&source)
            };
        }
        let (mut contents, is_whole) = (Self::empty(&source), damage.is_none());
        match damage.map_or_else(|| contents.add_all(), Err) {
            Ok(()) => contents,
            Err(error) => Self {
                is_whole,
                unchecked: unreadable(&source, error).into_iter().collect(),
                ..Self::empty(&source)
            },
        }
    }

    /// `None` if there is nothing of ours in it.
    pub fn scope(&self) -> Option<Scope> {
        let (kops, hosted) = (&self.kops, &self.hypershift);
        let manifests =
            kops.clusters.len() + kops.groups.len() + hosted.clusters.len() + hosted.pools.len();
        if manifests > 0
            || self
                .unchecked
                .iter()
                .any(|(gap, _)| gap.scope == Scope::Manifests)
        {
            return Some(Scope::Manifests);
        }
        let is_ours =
            |item: &Item| !matches!(item, Item::Release(release) if !release.is_surely_ours);
        (self.items.iter().any(is_ours) || self.values.len() + self.unchecked.len() > 0)
            .then_some(Scope::Configuration)
    }

    /// How many manifests, objects and sets of values were read.
    pub fn resource_count(&self) -> usize {
        let kops = self.kops.clusters.len() + self.kops.groups.len();
        let hypershift = self.hypershift.clusters.len() + self.hypershift.pools.len();
        kops + hypershift + self.items.len() + self.overlays.len() + self.values.len()
    }

    /// For a file that was named.
    pub fn holds_nothing(&self) -> bool {
        self.notices
            .iter()
            .any(|notice| notice.kind == Kind::NothingRead)
    }

    pub fn add_gap(&mut self, gap: UncheckedFile) {
        self.unchecked.push((gap, Vec::new()));
    }

    /// Fails if the file as a whole cannot be read.
    fn add_all(&mut self) -> Result<()> {
        let source = &Arc::clone(&self.source);
        let path = source.path().unwrap_or(Path::new(""));
        if terraform::is_named_like_one(path) {
            return terraform::read(self);
        }
        if let Some(described) = describe::read(source) {
            self.items.extend(
                described
                    .into_iter()
                    .filter(ConfigMap::is_ours)
                    .map(Item::ConfigMap),
            );
            return Ok(());
        }
        if let Some(payload) = (!source.is_found() || guess::is_named_like_a_payload(path))
            .then(|| bare::read(source))
            .flatten()
        {
            self.items.push(Item::ConfigMap(payload));
            return Ok(());
        }
        self.add_documents(&source.text).or_else(|error| {
            let Some(masked) = template::masked(&source.text, &error) else {
                return Err(error);
            };
            *self = Self::empty(source);
            self.add_documents(&masked).map_err(|_| error)
        })
    }

    fn add_documents(&mut self, text: &str) -> Result<()> {
        let source = &Arc::clone(&self.source);
        let mut notices = Vec::new();
        let mut bounded = Bounded::default();
        let mut has_objects = false;
        for (index, document) in object::documents_in(source, text).enumerate() {
            let document = document?;
            for object in Object::all_in(document.root())? {
                has_objects |= !object.kind.is_empty();
                if index > 0 && kops::is_ours(object) {
                    self.notices.extend(
                        document
                            .marker()
                            .and_then(|marker| unseen_separator(source, marker)),
                    );
                }
                self.add(object);
                for notice in self.notices.drain(..) {
                    // `--fix` needs every fix, and no lost priority may hide in a count. Reports limit these later.
                    if !notice.fix.is_empty()
                        || notice.kind == Kind::LostPriority
                        || bounded.has_room_for(&notice)
                    {
                        notices.push(notice);
                    }
                }
            }
        }
        notices.extend(bounded.counts());
        self.notices = notices;
        if !source.is_found()
            && !has_objects
            && self.scope().is_none()
            && self.overlays.len() + self.notices.len() == 0
        {
            self.notices.push(nothing_read(source));
        }
        Ok(())
    }

    /// A fault in one object spoils no other.
    pub fn add(&mut self, object: Object) {
        for Format { read, topic, .. } in &FORMATS {
            match read(object, self) {
                Ok(false) => continue,
                Ok(true) if self.scope().is_none() => {}
                Ok(true) => {
                    let has_rule = |map: Field, key: &str| {
                        map.name == helm::KEY
                            || (*topic == Scope::Manifests && kops::repeat_has_rule(map, key))
                    };
                    object::repeated_keys(object.root, &has_rule, &mut self.notices);
                }
                Err(error) => self.unchecked.push((
                    terraform::gap(&self.source, error, *topic),
                    Vec::from_iter(cluster_named_by(object)),
                )),
            }
            return;
        }
        if object.kind.is_empty() && bare::has_number_key(object.root) && self.scope().is_some() {
            let warning = Diagnostic::warning(
                "skipped this document: a bare payload must have a file to itself",
            );
            self.notices.push(
                warning
                    .at(object.root.place())
                    .help("move it, or put it into a ConfigMap"),
            );
        }
    }
}

fn cluster_named_by(object: Object) -> Option<String> {
    let name = match object.kind {
        "Cluster" | "HostedCluster" => object.name(),
        "NodePool" => object.root.get("spec").get("clusterName"),
        _ => object
            .root
            .get("metadata")
            .get("labels")
            .get(kops::CLUSTER_LABEL),
    };
    name.object_name().ok().flatten().map(str::to_owned)
}

/// `None` for a file in a directory that shows no sign of being ours.
fn unreadable(source: &Arc<Source>, error: Diagnostic) -> Option<(UncheckedFile, Vec<String>)> {
    let text = &source.text;
    let is_payload = || {
        source.path().is_some_and(guess::is_named_like_a_payload) && bare::read(source).is_some()
    };
    let may_be_data = source.path().is_some_and(guess::is_named_like_data)
        || text.contains(helm::KEY)
        || text.contains("priorities: |");
    let topic = if guess::mentions_manifest(text) {
        Scope::Manifests
    } else if !source.is_found() || (may_be_data && mentions::in_text(text)) || is_payload() {
        Scope::Configuration
    } else {
        return None;
    };
    let placeholder = if matches!(error.kind, Kind::Syntax | Kind::Template) {
        template::first_action(text)
    } else {
        None
    };
    let error = placeholder.map_or(error, |part| words::unrendered(source.place_of(part)));
    Some((
        UncheckedFile::of_error(source, error, topic),
        guess::cluster_names(text),
    ))
}

/// A shell's `*.yaml` names unrelated files too, and those get only a note.
fn nothing_read(source: &Arc<Source>) -> Diagnostic {
    let is_suspect = words::content_lines(&source.text).any(guess::has_mark)
        || source.path().is_some_and(guess::is_named_like_a_payload);
    let severity = if is_suspect {
        Severity::Warning
    } else {
        Severity::Note
    };
    Diagnostic::new(
        severity,
        "nothing is read from this file: it holds no object, payload or Helm values",
    )
    .of_kind(Kind::NothingRead)
    .at(source.place(Span::at(0)))
    .help("an object needs its `kind`, and a payload needs numbers for keys")
}

/// kops splits a file only at lines that are exactly `---`.
fn unseen_separator(source: &Arc<Source>, marker: Span) -> Option<Diagnostic> {
    let rest = &source.text[marker.end()..];
    let more = rest.trim_start_matches([' ', '\t']);
    let blanks = source.place(Span::new(
        marker.end(),
        marker.end() + rest.len() - more.len(),
    ));
    (!rest.starts_with('\n') && !rest.starts_with("\r\n")).then(|| {
        Diagnostic::warning(
            "kops drops the document after this `---` in silence, as more follows it on the line; we read it",
        )
        .at(source.place(marker))
        .help("leave `---` alone on its line, without even a space")
        .fixed_by([Edit::new(blanks, if more.starts_with(['\r', '\n']) { "" } else { "\n" })])
    })
}
