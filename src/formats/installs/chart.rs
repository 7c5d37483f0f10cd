//! Recognizes the cluster-autoscaler Helm chart, by a reference to it or by its `Chart.yaml`.

use std::sync::Arc;

use crate::formats::object;
use crate::text::source::Source;
use crate::text::yaml::Field;

/// The name of the chart. An umbrella chart has the values for this chart under the same key.
pub(super) const NAME: &str = "cluster-autoscaler";

/// The key of the value from which the chart makes the priority ConfigMap.
pub(crate) const PRIORITIES_KEY: &str = "expanderPriorities";

/// The names under which the chart has been published.
const PUBLISHED_NAMES: [&str; 2] = [NAME, "cluster-autoscaler-chart"];

/// The repository that the published chart gives as its `home` and among its `sources`.
const UPSTREAM_REPOSITORY: &str = "github.com/kubernetes/autoscaler";

/// How a chart in the user's repository is related to the autoscaler's chart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ChartKind {
    /// A copy of the autoscaler's chart.
    Vendored,
    /// A chart that depends on the autoscaler's. If it is conditional, the value
    /// `cluster-autoscaler.enabled` decides whether the dependency is installed.
    Umbrella { is_conditional: bool },
}

impl ChartKind {
    /// Classifies a chart by its `Chart.yaml` or `requirements.yaml`. Returns `None` for any other
    /// chart, and for a file that cannot be parsed.
    pub(crate) fn from_metadata(source: &Arc<Source>) -> Option<Self> {
        let document = object::documents(source).next()?.ok()?;
        let root = document.root();
        let mut dependencies = root.get("dependencies").items();
        if let Some(dependency) = dependencies.find(|&chart| has_published_name(chart)) {
            let conditions = dependency.get("condition").text().unwrap_or_default();
            let is_conditional = conditions
                .split(',')
                .any(|condition| condition.trim() == "cluster-autoscaler.enabled");
            return Some(Self::Umbrella { is_conditional });
        }
        // The name alone is not enough, because teams give it to charts of their own.
        let is_copy = has_upstream_origin(root) || is_in_charts_directory(source);
        (has_published_name(root) && is_copy).then_some(Self::Vendored)
    }
}

fn has_published_name(chart: Field) -> bool {
    let name = chart.get("name").text().unwrap_or_default();
    PUBLISHED_NAMES.contains(&name)
}

fn has_upstream_origin(chart: Field) -> bool {
    let urls = chart.get("sources").items().chain([chart.get("home")]);
    urls.filter_map(Field::text)
        .any(|url| url.contains(UPSTREAM_REPOSITORY))
}

fn is_in_charts_directory(metadata: &Source) -> bool {
    let above_chart = metadata.path().and_then(|path| path.ancestors().nth(2));
    above_chart.is_some_and(|directory| directory.ends_with("charts"))
}

/// Returns whether a chart's name, path or URL refers to the autoscaler's chart.
pub(crate) fn is_autoscaler_chart(reference: &str) -> bool {
    reference.contains(NAME)
}
