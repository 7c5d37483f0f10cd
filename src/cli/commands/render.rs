use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::analysis::lint;
use crate::analysis::lint::{CheckMode, Finding};
use crate::analysis::priority_config::PriorityConfig;
use crate::analysis::warnings::Warnings;
use crate::cli::arguments::{Input, Metadata, Render, RenderFormat, ReportFormat};
use crate::cli::console::Console;
use crate::cli::each_cluster::{CLUSTER, Reply};
use crate::cli::{Answer, arguments, each_cluster};
use crate::formats::configmaps::configmap::Rendered;
use crate::formats::configmaps::previous_output::PreviousOutput;
use crate::formats::configmaps::rendered;
use crate::formats::installs::helm;
use crate::formats::manifests::karpenter;
use crate::formats::manifests::karpenter::Weights;
use crate::io::read;
use crate::io::read::STDIN;
use crate::model::cluster::{Cluster, PatternStyle};
use crate::model::configmap::ExtraMetadata;
use crate::model::manifests::Scaler;
use crate::model::unchecked::Scope;
use crate::render::{guards, lost_priorities, output_file};
use crate::report::rows::Body;
use crate::text::diagnostic::{Diagnostic, Kind};
use crate::text::{limits, yaml};
use crate::workspace::options;
use crate::workspace::project::Entry;

pub fn run(arguments: &Render, console: &Console) -> Result<Answer> {
    let Render { input, check, .. } = arguments;
    input.require("render")?;
    options::refuse_stdin_twice(&input.paths)?;
    let flag = output_flag(arguments);
    if *check && flag.is_none() && input.project().is_none() {
        bail!(
            Diagnostic::error("--check needs a file to compare with")
                .help("give it with --output FILE")
        );
    }
    if input.all_clusters
        && flag.map_or(input.project().is_none(), |path| {
            !each_cluster::is_for_each(path)
        })
    {
        bail!(
            Diagnostic::error(format!(
                "with -A, each cluster needs a file of its own: give -o with {CLUSTER} in it"
            ))
            .help(format!("such as -o 'priorities/{CLUSTER}.yaml'"))
        );
    }
    let mut assembly = input.load(input.selection(), None)?;
    let outputs: Vec<PathBuf> = assembly
        .clusters
        .iter()
        .flatten()
        .filter_map(|cluster| output_path(arguments, cluster).ok()?)
        .collect();
    output_file::refuse_shared(&outputs)?;
    output_file::forget_empty_outputs(&mut assembly, &outputs);
    each_cluster::answer(
        assembly,
        input,
        ReportFormat::Text,
        console,
        async |cluster, remarks| render_cluster(arguments, &cluster, console, remarks),
    )
}

/// The value of `-o`, unless that means standard output.
fn output_flag(arguments: &Render) -> Option<&Path> {
    arguments
        .output
        .as_deref()
        .filter(|&path| path != Path::new(STDIN))
}

fn output_path(arguments: &Render, cluster: &Cluster) -> Result<Option<PathBuf>, Diagnostic> {
    let Render { input, check, .. } = arguments;
    let of_entry = input
        .entry(cluster.entry.as_deref())
        .and_then(|entry| entry.output.as_deref());
    let path = output_flag(arguments).or(of_entry.filter(|_| input.all_clusters || *check));
    path.map(|path| each_cluster::fill_in(path, cluster))
        .transpose()
}

fn render_cluster(
    arguments: &Render,
    cluster: &Cluster,
    console: &Console,
    remarks: &mut Warnings,
) -> Result<Reply> {
    let input = &arguments.input;
    remarks.require_judged(cluster, Scope::Manifests)?;
    remarks.require_readable_priorities(cluster)?;
    let entry = input.entry(cluster.entry.as_deref());
    let format = arguments
        .format
        .or(entry.and_then(|entry| entry.format))
        .unwrap_or(RenderFormat::Yaml);
    if input.all_clusters && !sets_priorities(cluster, format) {
        if let Ok(Some(path)) = output_path(arguments, cluster) {
            guards::require_no_tiers_in(&path, input, cluster)?;
        }
        return Ok(Reply::NotApplicable(Diagnostic::error(
            "its manifests set no priority",
        )));
    }
    let extras = arguments.metadata.extras(entry);
    if let Some(path) = output_path(arguments, cluster)? {
        return render_to_file(
            arguments,
            cluster,
            (format, &extras),
            &path,
            console,
            remarks,
        );
    }
    if input.all_clusters || arguments.check {
        bail!(
            Diagnostic::error("its entry in the project file has no `output`")
                .help("add one, or give -o")
        );
    }
    let Rendering { mut text, findings } = render(format, &extras, cluster, remarks)?;
    require_no_loss(input, cluster, format, None, remarks)?;
    remarks.warnings(findings);
    // A bare payload is exact to the byte, so only a terminal gets a last line break.
    if !text.ends_with('\n') && io::stdout().is_terminal() {
        text.push('\n');
    }
    Ok(Reply::Given {
        is_well: true,
        summary: String::new(),
        body: Body::Text(text),
    })
}

fn render_to_file(
    arguments: &Render,
    cluster: &Cluster,
    (format, requested): (RenderFormat, &ExtraMetadata),
    path: &Path,
    console: &Console,
    remarks: &mut Warnings,
) -> Result<Reply> {
    let previous = output_file::read_previous(path)?;
    let previous = previous.as_ref();
    let kept = previous.map(PreviousOutput::metadata).unwrap_or_default();
    let comment = previous.and_then(PreviousOutput::leading_comment);

    if comment.is_some() && format == RenderFormat::Json {
        let error = output_file::refusal(path, "JSON has no place for its comment");
        bail!(
            error
                .at(comment)
                .help("delete the comment, or use another file")
        );
    }

    let mut extras = if format.has_metadata() {
        kept.clone()
    } else {
        ExtraMetadata::default()
    };
    extras.extend(requested);
    let header = comment
        .as_ref()
        .map(|comment| comment.text().replace("\r\n", "\n"))
        .unwrap_or_default();
    let Rendering { text, findings } = render(format, &extras, cluster, remarks)?;
    let text = header + &text;

    if let Some(previous) = previous {
        // The line endings of a Windows checkout do not count, and neither does the way users wrote their additions.
        let has_additions = comment.is_some() || extras != *requested;
        if previous.source.text.replace("\r\n", "\n") == text
            || (has_additions && previous.has_same_data(&text))
        {
            remarks.warnings(findings);
            return Ok(output_file::success(
                if arguments.check {
                    "fresh"
                } else {
                    "unchanged"
                },
                path,
            ));
        }
        // Going by content also covers a hard link, and a manifest that came through standard input.
        if let Some(loss) = rendered::other_work(&previous.source) {
            bail!(
                output_file::refusal(path, &format!("it holds {loss}"))
                    .help("give -o a file of its own")
            );
        }
        if !kept.is_empty() && !format.has_metadata() {
            let error = output_file::refusal(
                path,
                "this format has no place for its labels and annotations",
            );
            bail!(error.help("delete them from the file, or use another file"));
        }
    }
    require_no_loss(&arguments.input, cluster, format, previous, remarks)?;
    remarks.warnings(findings);
    remarks.extend(previous.and_then(PreviousOutput::dropped_comment));
    if arguments.check {
        return Ok(output_file::report_stale(
            path,
            previous,
            &text,
            console.paint,
        ));
    }
    output_file::write(
        path,
        &text,
        output_flag(arguments).is_none_or(each_cluster::is_for_each),
    )
}

fn sets_priorities(cluster: &Cluster, format: RenderFormat) -> bool {
    if format == RenderFormat::Karpenter {
        weighs_pools(cluster)
    } else {
        cluster.manifests_set_priorities()
    }
}

/// Fails if applying the rendering could take a priority away from a group.
fn require_no_loss(
    input: &Input,
    cluster: &Cluster,
    format: RenderFormat,
    previous: Option<&PreviousOutput>,
    remarks: &mut Warnings,
) -> Result<()> {
    if format != RenderFormat::Karpenter && cluster.style != PatternStyle::Kops {
        guards::require_some_priority(input, cluster, previous, remarks)?;
        return Ok(guards::require_hand_written_imported(
            input, cluster, previous, remarks,
        )?);
    }
    // These two show what kops would write and what the pools weigh, even with no priority set. Only a file with
    // tiers is protected from them.
    match previous.and_then(|previous| previous.source.path()) {
        Some(path) if !cluster.manifests_set_priorities() && !sets_priorities(cluster, format) => {
            Ok(guards::require_no_tiers_in(
                &read::relative(path),
                input,
                cluster,
            )?)
        }
        _ => Ok(()),
    }
}

impl RenderFormat {
    fn has_metadata(self) -> bool {
        matches!(self, Self::Yaml | Self::Json)
    }
}

/// The output, and the findings to warn of if it is written.
struct Rendering {
    text: String,
    findings: Vec<Finding>,
}

fn render(
    format: RenderFormat,
    extras: &ExtraMetadata,
    cluster: &Cluster,
    remarks: &mut Warnings,
) -> Result<Rendering> {
    if !extras.is_empty() && !format.has_metadata() {
        remarks.push(Diagnostic::warning(
            "--label and --annotation have no place in this format",
        ));
    }
    for (key, _) in extras
        .labels
        .iter()
        .filter(|(_, value)| !value.is_empty() && !arguments::is_label_name(value))
    {
        let warning = Diagnostic::warning(format!(
            "the API server will refuse the value of the label {key}"
        ));
        remarks.push(
            warning.help("use up to 63 letters, digits, `-`, `_` and `.`, or use --annotation"),
        );
    }

    if format == RenderFormat::Karpenter {
        let pools = karpenter::partial_pools(&weights(cluster, remarks)?);
        let documents = pools
            .iter()
            .map(|pool| yaml::write::document(pool, None))
            .collect::<Result<Vec<_>, _>>()?;
        return Ok(Rendering {
            text: documents.join("---\n"),
            findings: Vec::new(),
        });
    }

    if format.has_metadata() {
        cluster
            .notices_of(Kind::GuessedNamespace)
            .next()
            .map_or(Ok(()), Err)?;
    }
    let subject = PriorityConfig::rendered(cluster)?;
    remarks.insist_it_loads(cluster, &subject)?;
    guards::require_no_lost_tier(cluster, &subject, remarks)?;
    let mut findings = crate::analysis::warnings::run_rules(
        cluster,
        &subject,
        &cluster.node_groups()?,
        CheckMode::Rendering,
        lint::RULES,
    )?;
    findings.extend(
        remarks
            .not_allowed(lost_priorities::when_none_is_set(cluster))
            .into_iter()
            .next(),
    );
    let payload = subject.payload.text;
    let text = match format {
        RenderFormat::Priorities => payload,
        RenderFormat::HelmValues => helm::write(&payload)?,
        _ => configmap_text(
            &Rendered::new(&payload, cluster.autoscaler.namespace(), extras),
            format,
            remarks,
        )?,
    };
    Ok(Rendering { text, findings })
}

fn configmap_text(
    object: &Rendered,
    format: RenderFormat,
    remarks: &mut Warnings,
) -> Result<String> {
    if object.annotation_bytes() > limits::ANNOTATION_BYTES {
        let warning = Diagnostic::warning(
            "this ConfigMap is too big for client-side `kubectl apply`, which keeps a copy in an annotation",
        );
        remarks.push(warning.help("apply it with --server-side"));
    }
    if format == RenderFormat::Json {
        return Ok(serde_json::to_string_pretty(object)? + "\n");
    }
    Ok(object.to_yaml()?)
}

pub fn weighs_pools(cluster: &Cluster) -> bool {
    cluster
        .manifests
        .iter()
        .flat_map(|fleet| fleet.scaled_by(Scaler::Karpenter))
        .any(|group| group.priority.is_some())
}

/// The weights that the manifests ask for.
pub fn weights(cluster: &Cluster, remarks: &mut Warnings) -> Result<Weights> {
    let fleet = cluster.require_manifests()?;
    remarks.warnings(lint::beside_karpenter(cluster));
    let (weights, notes) = karpenter::weights(fleet)?;
    remarks.extend(notes);
    Ok(weights)
}

impl Metadata {
    /// The flags win over an entry.
    pub fn extras(&self, entry: Option<&Entry>) -> ExtraMetadata {
        let (mut labels, mut annotations) = entry
            .map(|entry| (entry.labels.clone(), entry.annotations.clone()))
            .unwrap_or_default();
        labels.extend(self.label.iter().cloned());
        annotations.extend(self.annotation.iter().cloned());
        ExtraMetadata {
            labels,
            annotations,
        }
    }
}
