//! What `review` prints.

pub mod json;
pub mod markdown;
mod story;
pub mod text;

use self::story::ClusterSummary;
use crate::analysis::review::{Difference, Review, Status};
use crate::text::prose;

impl Status {
    fn name(self) -> &'static str {
        match self {
            Self::Unchanged => "unchanged",
            Self::Changed => "changed",
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Error => "error",
        }
    }
}

/// The clusters that change, the worst first.
fn stories(review: &Review) -> Vec<ClusterSummary<'_>> {
    let mut stories: Vec<ClusterSummary> = review
        .clusters
        .iter()
        .filter(|difference| difference.status != Status::Unchanged)
        .map(ClusterSummary::of)
        .collect();
    stories.sort_by_key(|story| {
        (
            !story.cluster.is_worse,
            story.cluster.status != Status::Error,
            !story.is_notable,
        )
    });
    stories
}

/// The whole in a sentence. It comes first only if no cluster has more to say.
fn verdict(review: &Review, stories: &[ClusterSummary]) -> String {
    let count = |is_counted: &dyn Fn(&Difference) -> bool| {
        review
            .clusters
            .iter()
            .filter(|difference| is_counted(difference))
            .count()
    };
    let (worse, errors, all) = (
        count(&|cluster| cluster.is_worse),
        count(&|cluster| !cluster.is_worse && cluster.status == Status::Error),
        review.clusters.len(),
    );
    let of_all = |number: usize| {
        if all == 1 {
            String::new()
        } else {
            format!(" for {number} of {all} clusters")
        }
    };
    let others = [
        Status::Changed,
        Status::Added,
        Status::Removed,
        Status::Unchanged,
    ]
    .map(|status| (review.count(status), status.name()));
    let others = prose::list(
        others
            .iter()
            .filter(|(number, _)| *number > 0)
            .map(|&(number, what)| format!("{} {what}", prose::count(number, "cluster"))),
        4,
    );
    match (worse, errors) {
        (0, 0) if stories.iter().any(|story| story.is_notable) => {
            format!("Worth a look, though nothing fails: {others}.")
        }
        (0, 0) if count(&|cluster| cluster.is_partial) > 0 => {
            format!("No worse in the files that can be judged: {others}.")
        }
        (0, 0) => format!("No worse: {others}."),
        (0, _) => format!("Cannot tell{}.", of_all(errors)),
        (_, 0) => format!("Worse{}.", of_all(worse)),
        _ => format!("Worse{}, and cannot tell for {errors}.", of_all(worse)),
    }
}
