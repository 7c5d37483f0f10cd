//! What one file holds, with each document handed to the reader for its kind.

use std::path::Path;
use std::sync::Arc;

use super::deployment::Deployment;
use super::helm::{Release, Values, ValuesSource};
use super::kustomize::Kustomization;
use super::object::{self, Object};
use super::terraform::Resource;
use super::{bare, configmap, deployment, describe, guess, helm, hypershift, kops, kustomize, stand_in, terraform};
use crate::io::read::File;
use crate::model::autoscaler::Layer;
use crate::model::configmap::ConfigMap;
use crate::model::gap::{Gap, Topic};
use crate::text::bounded::Bounded;
use crate::text::diagnostic::{Diagnostic, Kind, Result, Severity};
use crate::text::source::{Source, Span};
use crate::text::words;
use crate::text::yaml::Field;

/// Everything of ours in a file.
pub struct Contents {
    pub source: Arc<Source>,
    /// Is the source's text the whole file?
    pub is_whole: bool,
    pub kops: kops::Manifests,
    pub hypershift: hypershift::Manifests,
    pub configmaps: Vec<ConfigMap>,
    pub values: Vec<Values>,
    pub releases: Vec<Release>,
    pub deployments: Vec<Deployment>,
    pub kustomizations: Vec<Kustomization>,
    /// What could not be judged, each with the clusters that it names.
    pub gaps: Vec<(Gap, Vec<String>)>,
    /// What kops, kubectl or we do not read as it is meant.
    pub misread: Vec<Diagnostic>,
}

impl Contents {
    pub fn empty(source: &Arc<Source>) -> Self {
        Self {
            source: Arc::clone(source),
            is_whole: true,
            kops: kops::Manifests::default(),
            hypershift: hypershift::Manifests::default(),
            configmaps: Vec::new(),
            values: Vec::new(),
            releases: Vec::new(),
            deployments: Vec::new(),
            kustomizations: Vec::new(),
            gaps: Vec::new(),
            misread: Vec::new(),
        }
    }

    pub fn read(File { source, damage }: File) -> Self {
        if let Some(error) = stand_in::read(&source) {
            let gap = (!source.is_found()).then(|| (Gap::of_error(&source, error, Topic::Manifests), Vec::new()));
            return Self { is_whole: false, gaps: gap.into_iter().collect(), ..Self::empty(&source) };
        }
        let (mut contents, is_whole) = (Self::empty(&source), damage.is_none());
        match damage.map_or_else(|| contents.add_all(), Err) {
            Ok(()) => contents,
            Err(error) => {
                Self { is_whole, gaps: unreadable(&source, error).into_iter().collect(), ..Self::empty(&source) }
            }
        }
    }

    /// The other files that it needs.
    pub fn references(&self) -> impl Iterator<Item = &Path> {
        let generators = self.kustomizations.iter().flat_map(|own| &own.generators);
        let values = self.releases.iter().flat_map(|release| &release.sources);
        let values =
            values.filter_map(|source| if let ValuesSource::File(path) = source { Some(path.as_path()) } else { None });
        generators.flat_map(|generator| &generator.files).map(|(_, path)| path.as_path()).chain(values)
    }

    /// `None` if there is nothing of ours in it.
    pub fn topic(&self) -> Option<Topic> {
        let manifests = self.kops.clusters.len()
            + self.kops.groups.len()
            + self.hypershift.clusters.len()
            + self.hypershift.pools.len();
        if manifests > 0 || self.gaps.iter().any(|(gap, _)| gap.topic == Topic::Manifests) {
            return Some(Topic::Manifests);
        }
        let others =
            self.configmaps.len() + self.values.len() + self.releases.len() + self.deployments.len() + self.gaps.len();
        (others > 0).then_some(Topic::Configuration)
    }

    /// Fails if the file as a whole cannot be read.
    fn add_all(&mut self) -> Result<()> {
        let source = &Arc::clone(&self.source);
        let path = source.path().unwrap_or(Path::new(""));
        if terraform::is_named_like_one(path) {
            return terraform::read(source)
                .map(|resources| resources.into_iter().for_each(|resource| self.add_resource(resource)));
        }
        if let Some(gap) = terraform::gap_of_json(source) {
            self.gaps.push((gap, Vec::new()));
            return Ok(());
        }
        if let Some(described) = describe::read(source) {
            self.configmaps.extend(described.into_iter().filter(ConfigMap::is_ours));
            return Ok(());
        }
        if let Some(payload) =
            (!source.is_found() || guess::is_named_like_a_payload(path)).then(|| bare::read(source)).flatten()
        {
            self.configmaps.push(payload);
            return Ok(());
        }

        let (mut misread, mut has_objects) = (Bounded::default(), false);
        for (index, document) in object::documents(source).enumerate() {
            let document = document?;
            for object in Object::all_in(document.root())? {
                has_objects |= !object.kind.is_empty();
                self.add(object, document.marker().filter(|_| index > 0));
                misread.extend(self.misread.drain(..));
            }
        }
        self.misread = misread.into_vec();
        if !source.is_found()
            && !has_objects
            && self.topic().is_none()
            && self.kustomizations.is_empty()
            && self.misread.is_empty()
        {
            self.misread.push(nothing_read(source));
        }
        Ok(())
    }

    fn add_resource(&mut self, resource: Result<Resource>) {
        let source = &Arc::clone(&self.source);
        match resource {
            Ok(Resource::ConfigMap(configmap)) => self.configmaps.push(configmap),
            Ok(Resource::Release(release)) => {
                let gap = release.unseen().map(|place| terraform::gap(source, words::unrendered(place.clone())));
                self.gaps.extend(gap.map(|gap| (gap, Vec::new())));
                self.releases.push(release);
            }
            Ok(Resource::Objects(roots)) => {
                let objects =
                    roots.iter().flat_map(|root| Object::all_in(Field::root(source, root)).unwrap_or_default());
                objects.for_each(|object| self.add(object, None));
            }
            Err(error) => self.gaps.push((terraform::gap(source, error), Vec::new())),
        }
    }

    /// A fault in one object spoils no other. `separator` is the `---` before its document.
    fn add(&mut self, object: Object, separator: Option<Span>) {
        let is_kops = kops::is_ours(object);
        let (added, topic) = if is_kops {
            self.misread.extend(separator.and_then(|marker| unseen_separator(object.root.source, marker)));
            (self.kops.add(object, &mut self.misread).map(|()| true), Topic::Manifests)
        } else if hypershift::is_ours(object) {
            (self.hypershift.add(object, &mut self.misread).map(|()| true), Topic::Manifests)
        } else {
            (self.add_configuration(object), Topic::Configuration)
        };
        match added {
            Ok(false) => {}
            Ok(true) => {
                let has_rule =
                    |map: Field, key: &str| map.name == helm::KEY || (is_kops && kops::repeat_has_rule(map, key));
                object::repeated_keys(object.root, &has_rule, &mut self.misread);
            }
            Err(error) => self
                .gaps
                .push((Gap::of_error(&self.source, error, topic), cluster_named_by(object).into_iter().collect())),
        }
    }

    /// Tells whether the object was ours.
    fn add_configuration(&mut self, object: Object) -> Result<bool> {
        let root = object.root;
        if configmap::is_ours(object)? {
            self.configmaps.push(configmap::of_object(object));
        } else if let Some(deployment) = deployment::read(object, Layer::Deployment)? {
            self.deployments.push(deployment);
        } else if let Some(mut kustomization) = kustomize::read(object) {
            self.gaps.extend(kustomization.inline_patches.drain(..).map(|gap| (gap, Vec::new())));
            self.kustomizations.push(kustomization);
            return Ok(false);
        } else if object.kind.is_empty() && Values::are_in(root) {
            self.values.push(Values::read(root)?);
            self.misread.extend(
                Values::section(root).misspelt(&[helm::KEY]).map(|(field, meant)| object::misspelt_key(field, meant)),
            );
        } else if object.kind.is_empty() && bare::has_number_key(root) && self.topic().is_some() {
            let warning = Diagnostic::warning("skipped this document: a bare payload must have a file to itself");
            self.misread.push(warning.at(root.place()).help("move it, or put it into a ConfigMap"));
        } else {
            let before = self.releases.len();
            self.releases.extend(helm::releases(object)?);
            return Ok(self.releases.len() > before);
        }
        Ok(true)
    }
}

fn cluster_named_by(object: Object) -> Option<String> {
    let name = match object.kind {
        "Cluster" | "HostedCluster" => object.name(),
        "NodePool" => object.root.get("spec").get("clusterName"),
        _ => object.root.get("metadata").get("labels").get(kops::CLUSTER_LABEL),
    };
    name.object_name().ok().flatten().map(str::to_owned)
}

/// `None` for a file in a directory that shows no sign of being ours.
fn unreadable(source: &Arc<Source>, error: Diagnostic) -> Option<(Gap, Vec<String>)> {
    let text = &source.text;
    let is_payload = || source.path().is_some_and(guess::is_named_like_a_payload) && bare::read(source).is_some();
    let topic = match () {
        () if guess::mentions_manifest(text) => Topic::Manifests,
        () if !source.is_found() || guess::mentions_priorities(text) || is_payload() => Topic::Configuration,
        () => return None,
    };
    let may_be_template = matches!(error.kind, Kind::Syntax | Kind::Template);
    let first_placeholder = || words::content_lines(text).find_map(|line| line.find("{{").map(|at| &line[at..]));
    let error = may_be_template
        .then(first_placeholder)
        .flatten()
        .map_or(error, |part| words::unrendered(source.place_of(part)));
    Some((Gap::of_error(source, error, topic), guess::cluster_names(text)))
}

/// A shell's `*.yaml` names unrelated files too, and those get only a note.
fn nothing_read(source: &Arc<Source>) -> Diagnostic {
    let is_suspect = words::content_lines(&source.text).any(guess::has_mark)
        || source.path().is_some_and(guess::is_named_like_a_payload);
    let severity = if is_suspect { Severity::Warning } else { Severity::Note };
    Diagnostic::new(severity, "nothing is read from this file: it holds no object, payload or Helm values")
        .at(source.place(Span::at(0)))
        .help("an object needs its `kind`, and a payload needs numbers for keys")
}

/// kops splits a file only at lines that are exactly `---`.
fn unseen_separator(source: &Arc<Source>, marker: Span) -> Option<Diagnostic> {
    let rest = &source.text[marker.end()..];
    (!rest.starts_with('\n') && !rest.starts_with("\r\n")).then(|| {
        Diagnostic::warning(
            "kops drops the document after this `---` in silence, as more follows it on the line; we read it",
        )
        .at(source.place(marker))
        .help("leave `---` alone on its line, without even a space")
    })
}
