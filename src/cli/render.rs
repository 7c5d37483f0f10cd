use std::io::{self, IsTerminal};
use std::path::Path;

use anyhow::{Result, bail};

use super::console::Console;
use super::{Answer, gather, output};
use crate::analysis::lint;
use crate::analysis::lint::{Case, Role};
use crate::cli::arguments;
use crate::cli::arguments::{Render, RenderFormat};
use crate::formats::configmap::Rendered;
use crate::formats::karpenter::Weights;
use crate::formats::{helm, hypershift, karpenter};
use crate::io::read;
use crate::model::cluster::Cluster;
use crate::model::fleet::{Platform, Scaler};
use crate::text::diagnostic::Diagnostic;
use crate::text::{limits, yaml};

pub fn run(arguments: &Render, console: &mut Console) -> Result<Answer> {
    gather::check_paths("render", &arguments.input, None, true)?;
    let setup = gather::one(&arguments.input, console)?;
    let extras = gather::extras(&arguments.metadata);
    let has_extras = !extras.labels.is_empty() || !extras.annotations.is_empty();
    if has_extras && !matches!(arguments.format, RenderFormat::Yaml | RenderFormat::Json) {
        console.pending.push(Diagnostic::warning("--label and --annotation have no place in this format"));
    }

    for (key, _) in extras.labels.iter().filter(|(_, value)| !value.is_empty() && !arguments::is_label_name(value)) {
        let warning = Diagnostic::warning(format!("the API server will refuse the value of the label {key}"));
        console.pending.push(warning.help("use up to 63 letters, digits, `-`, `_` and `.`, or use --annotation"));
    }

    let text = match arguments.format {
        RenderFormat::Karpenter => {
            let pools = karpenter::partial_pools(&weights(&setup, console)?);
            pools.iter().map(|pool| yaml::write::document(pool, None)).collect::<Result<Vec<_>, _>>()?.join("---\n")
        }
        RenderFormat::Priorities => payload(&setup, console)?,
        RenderFormat::HelmValues => helm::write(&payload(&setup, console)?)?,
        RenderFormat::Yaml | RenderFormat::Json => {
            let payload = payload(&setup, console)?;
            let object = Rendered::new(&payload, &setup.namespace, &extras);
            if object.annotation_bytes() > limits::ANNOTATION_BYTES {
                let warning = Diagnostic::warning(
                    "this ConfigMap is too big for client-side `kubectl apply`, which keeps a copy in an annotation",
                );
                console.pending.push(warning.help("apply it with --server-side"));
            }
            if arguments.format == RenderFormat::Json {
                serde_json::to_string_pretty(&object)? + "\n"
            } else {
                object.to_yaml()?
            }
        }
    };

    let fleet = setup.fleet_to_render()?;
    let weighs_pools = fleet.scaled_by(Scaler::Karpenter).any(|group| group.priority.is_some());
    let sets_priorities = fleet.sets_priorities() || (arguments.format == RenderFormat::Karpenter && weighs_pools);
    match (arguments.output.as_deref().filter(|&path| path != Path::new(read::STDIN)), arguments.check) {
        (Some(path), true) => return output::check(path, &text, sets_priorities, console),
        (Some(path), false) => output::write(path, &text, sets_priorities)?,
        (None, true) => bail!(Diagnostic::error("--check needs a file to compare with").help("give it with -o FILE")),
        // A bare payload is exact to the byte, so only a terminal gets a last line break.
        (None, false) if !text.ends_with('\n') && io::stdout().is_terminal() => console.print(&(text + "\n"))?,
        (None, false) => console.print(&text)?,
    }
    Ok(Answer::Yes)
}

fn payload(setup: &Cluster, console: &mut Console) -> Result<String> {
    let subject = setup.rendered()?;
    gather::insist_it_loads(setup, &subject, console)?;
    if let Some(fleet) = setup.fleet.as_ref().filter(|fleet| !fleet.sets_priorities()) {
        let help = match fleet.platform {
            Platform::Kops => "set spec.autoscalePriority on the groups that you prefer; the highest wins".to_owned(),
            Platform::HyperShift => {
                format!("annotate the pools that you prefer with {}; the highest wins", hypershift::ANNOTATION)
            }
        };
        console.pending.push(Diagnostic::warning("no priority is set anywhere, so all groups tie at 0").help(help));
    }
    let groups = setup.groups()?;
    let findings = Case::new(setup, &subject, &groups, Role::Rendering)?.findings(lint::RULES);
    console.warnings(findings);
    Ok(subject.payload.text)
}

/// The weights that the manifests ask for, with what there is to say about them.
pub fn weights(setup: &Cluster, console: &mut Console) -> Result<Weights> {
    let fleet = setup.fleet_to_render()?;
    console.warnings(lint::without_payload(fleet, true));
    Ok(karpenter::weights(fleet, &mut console.pending)?)
}
