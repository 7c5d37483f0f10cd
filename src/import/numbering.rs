//! The numbers that `import` writes. A ConfigMap can hold any integer and leave a group unmatched,
//! but a manifest holds a 16-bit integer, and every group has one.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::priorities::LOWEST_EFFECTIVE_PRIORITY;

/// kops holds a priority in an int16.
pub(crate) const HIGHEST: i64 = i16::MAX as i64;

/// A group's priority before the import. It is `None` if no pattern matches the group with a
/// priority of at least [`LOWEST_EFFECTIVE_PRIORITY`].
pub(crate) type Rank = Option<i64>;

/// Maps each rank to the nearest number from [`LOWEST_EFFECTIVE_PRIORITY`] to [`HIGHEST`] that
/// preserves the order of the ranks.
pub(crate) fn numbers(ranks: BTreeSet<Rank>) -> BTreeMap<Rank, i64> {
    let for_unmatched = match ranks.iter().flatten().next() {
        Some(lowest) => (lowest - 1).min(0),
        None => 0,
    };
    // The first pass raises numbers that are too low, and the second lowers those that are too
    // high.
    let mut numbers = BTreeMap::new();
    let mut floor = LOWEST_EFFECTIVE_PRIORITY;
    for rank in ranks {
        let number = rank.unwrap_or(for_unmatched).max(floor);
        numbers.insert(rank, number);
        floor = number.saturating_add(1);
    }
    let mut ceiling = HIGHEST;
    for number in numbers.values_mut().rev() {
        *number = ceiling.min(*number);
        ceiling = *number - 1;
    }
    numbers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_change_only_where_they_must() {
        for (ranks, expected) in [
            (&[None, Some(10), Some(50)][..], &[0, 10, 50][..]),
            (&[None, Some(0)], &[-1, 0]),
            (&[None, Some(-1), Some(0), Some(9)], &[-1, 0, 1, 9]),
            (
                &[Some(5), Some(32_767), Some(i64::MAX - 1), Some(i64::MAX)],
                &[5, 32_765, 32_766, 32_767],
            ),
        ] {
            assert_eq!(
                Vec::from_iter(numbers(ranks.iter().copied().collect()).into_values()),
                expected
            );
        }
    }
}
