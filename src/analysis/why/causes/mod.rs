//! Finds the *causes*: the reasons why pods did not get nodes from the preferred group.
//!
//! Each cause has a function that looks for its symptoms in a [`CauseContext`] and returns at most
//! one [`Cause`]. To add a cause, write such a function in a new file, add a variant to
//! [`CauseKind`], and list the function in [`find_all`].

mod autoscaler_failing;
mod backed_off;
mod balanced;
mod blocked_start;
mod builder;
mod cause;
mod cluster_limit;
mod context;
mod expendable_pod;
mod failure_advice;
mod fit_advice;
mod going_round;
mod group_unmatched;
mod never_backed_off;
mod no_groups;
mod no_template;
mod payload_rejected;
mod priorities_unused;
mod skipped_groups;
mod stuck_upcoming;

pub(crate) use self::cause::{Cause, CauseKind};
pub(crate) use self::context::CauseContext;

/// Returns the causes that the input shows, most serious first.
pub(crate) fn find_all(context: &CauseContext) -> Vec<Cause> {
    let causes = [
        // With these, the autoscaler does not get as far as choosing a group.
        autoscaler_failing::find(context).or_else(|| blocked_start::find(context)),
        no_template::find(context),
        no_groups::find(context),
        cluster_limit::find(context),
        stuck_upcoming::find(context),
        // With these, it chooses without the priorities.
        payload_rejected::find(context),
        priorities_unused::find(context),
        // With these, it follows the priorities, but the result is not what the user wanted.
        never_backed_off::find(context),
        going_round::find(context),
        backed_off::find(context),
        skipped_groups::find_at_max_size(context),
        skipped_groups::find_does_not_fit(context),
        balanced::find(context),
        group_unmatched::find(context),
        // This may be intended, so it comes last.
        expendable_pod::find(context),
    ];
    causes.into_iter().flatten().collect()
}
