use std::io::{self, IsTerminal};
use std::path::Path;

use anyhow::{Result, bail};

use super::arguments::{self, Metadata, Render, RenderFormat, ReportFormat};
use super::console::Console;
use super::each::{self, CLUSTER, Reply};
use super::output::{self, Output};
use super::project::Entry;
use super::remarks::Remarks;
use super::{Answer, input};
use crate::analysis::lint::{self, Case, Role};
use crate::formats::configmap::Rendered;
use crate::formats::karpenter::Weights;
use crate::formats::{hypershift, karpenter};
use crate::io::read::STDIN;
use crate::model::cluster::Cluster;
use crate::model::configmap::Extras;
use crate::model::fleet::{Platform, Scaler};
use crate::model::gap::Topic;
use crate::report::rows::Body;
use crate::text::diagnostic::{Diagnostic, Kind};
use crate::text::{limits, yaml};

pub fn run(arguments: &Render, console: &Console) -> Result<Answer> {
    let Render { input, check, .. } = arguments;
    input.require("render")?;
    input::refuse_stdin_twice(&input.paths)?;
    let flag = arguments.output.as_deref().filter(|&path| path != Path::new(STDIN));
    if *check && flag.is_none() && input.project().is_none() {
        bail!(Diagnostic::error("--check needs a file to compare with").help("give it with --output FILE"));
    }
    if input.all_clusters && flag.map_or(input.project().is_none(), |path| !each::is_for_each(path)) {
        bail!(
            Diagnostic::error(format!("with -A, each cluster needs a file of its own: give -o with {CLUSTER} in it"))
                .help(format!("such as -o 'priorities/{CLUSTER}.yaml'"))
        );
    }
    let output = |cluster: &Cluster| {
        let of_entry = input.entry(cluster.name.as_deref()).and_then(|entry| entry.output.as_deref());
        flag.or(of_entry.filter(|_| input.all_clusters || *check)).map(|path| each::fill_in(path, cluster)).transpose()
    };
    let assembly = input.load(input.selection(), None)?;
    output::refuse_shared(assembly.clusters.iter().flatten().filter_map(|cluster| output(cluster).ok()?))?;
    each::answer(assembly, input, ReportFormat::Text, console, async |cluster, remarks| {
        remarks.require_judged(&cluster, Topic::Manifests)?;
        let entry = input.entry(cluster.name.as_deref());
        let format = arguments.format.or(entry.and_then(|entry| entry.format)).unwrap_or(RenderFormat::Yaml);
        let (of_groups, of_pools) =
            (cluster.manifests_set_priorities(), format == RenderFormat::Karpenter && weighs_pools(&cluster));
        if input.all_clusters && !(if format == RenderFormat::Karpenter { of_pools } else { of_groups }) {
            let old = output(&cluster).ok().flatten().filter(|path| path.exists());
            let left = old.map(|path| format!(", so {} is left as it is", path.display())).unwrap_or_default();
            return Ok(Reply::NotApplicable(Diagnostic::error(format!("its manifests set no priority{left}"))));
        }
        let mut text = rendered(format, &arguments.metadata.extras(entry), &cluster, remarks)?;
        let Some(path) = &output(&cluster)? else {
            if input.all_clusters || *check {
                bail!(Diagnostic::error("its entry in the project file has no `output`").help("add one, or give -o"));
            }
            // A bare payload is exact to the byte, so only a terminal gets a last line break.
            if !text.ends_with('\n') && io::stdout().is_terminal() {
                text.push('\n');
            }
            return Ok(Reply::Given { is_well: true, summary: String::new(), body: Body::Text(text) });
        };
        let makes_directories = flag.is_none_or(each::is_for_each);
        let output = Output { path, text: &text, sets_priorities: of_groups || of_pools, makes_directories };
        if *check { output.check(console.paint, remarks) } else { output.write(remarks) }
    })
}

fn rendered(format: RenderFormat, extras: &Extras, cluster: &Cluster, remarks: &mut Remarks) -> Result<String> {
    let has_extras = !extras.labels.is_empty() || !extras.annotations.is_empty();
    if has_extras && !matches!(format, RenderFormat::Yaml | RenderFormat::Json) {
        remarks.push(Diagnostic::warning("--label and --annotation have no place in this format"));
    }
    for (key, _) in extras.labels.iter().filter(|(_, value)| !value.is_empty() && !arguments::is_label_name(value)) {
        let warning = Diagnostic::warning(format!("the API server will refuse the value of the label {key}"));
        remarks.push(warning.help("use up to 63 letters, digits, `-`, `_` and `.`, or use --annotation"));
    }

    Ok(match format {
        RenderFormat::Karpenter => {
            let pools = karpenter::partial_pools(&weights(cluster, remarks)?);
            pools.iter().map(|pool| yaml::write::document(pool, None)).collect::<Result<Vec<_>, _>>()?.join("---\n")
        }
        RenderFormat::Priorities => payload(cluster, remarks)?,
        RenderFormat::HelmValues => crate::formats::helm::write(&payload(cluster, remarks)?)?,
        RenderFormat::Yaml | RenderFormat::Json => {
            cluster.notices_of(Kind::GuessedNamespace).next().map_or(Ok(()), Err)?;
            let payload = payload(cluster, remarks)?;
            let object = Rendered::new(&payload, cluster.autoscaler.namespace(), extras);
            if object.annotation_bytes() > limits::ANNOTATION_BYTES {
                let warning = Diagnostic::warning(
                    "this ConfigMap is too big for client-side `kubectl apply`, which keeps a copy in an annotation",
                );
                remarks.push(warning.help("apply it with --server-side"));
            }
            if format == RenderFormat::Json {
                serde_json::to_string_pretty(&object)? + "\n"
            } else {
                object.to_yaml()?
            }
        }
    })
}

fn payload(cluster: &Cluster, remarks: &mut Remarks) -> Result<String> {
    let subject = cluster.rendered()?;
    remarks.insist_it_loads(cluster, &subject)?;
    if let Some(fleet) = cluster.fleet.as_ref().filter(|fleet| !fleet.sets_priorities()) {
        let help = match fleet.platform() {
            Platform::Kops => "set spec.autoscalePriority on the groups that you prefer; the highest wins".to_owned(),
            Platform::HyperShift => {
                format!("annotate the pools that you prefer with {}; the highest wins", hypershift::ANNOTATION)
            }
        };
        remarks.push(
            Diagnostic::warning("no priority is set anywhere in the manifests, so all groups tie at 0").help(help),
        );
    }
    remarks.warnings(Case::new(cluster, &subject, &cluster.groups()?, Role::Rendering)?.findings(lint::RULES));
    Ok(subject.payload.text)
}

pub fn weighs_pools(cluster: &Cluster) -> bool {
    cluster.fleet.iter().flat_map(|fleet| fleet.scaled_by(Scaler::Karpenter)).any(|group| group.priority.is_some())
}

/// The weights that the manifests ask for.
pub fn weights(cluster: &Cluster, remarks: &mut Remarks) -> Result<Weights> {
    let fleet = cluster.fleet_to_render()?;
    remarks.warnings(lint::beside_karpenter(cluster));
    let (weights, notes) = karpenter::weights(fleet)?;
    remarks.extend(notes);
    Ok(weights)
}

impl Metadata {
    /// The flags win over an entry.
    pub fn extras(&self, entry: Option<&Entry>) -> Extras {
        let (mut labels, mut annotations) =
            entry.map(|entry| (entry.labels.clone(), entry.annotations.clone())).unwrap_or_default();
        labels.extend(self.label.iter().cloned());
        annotations.extend(self.annotation.iter().cloned());
        Extras { labels, annotations }
    }
}
