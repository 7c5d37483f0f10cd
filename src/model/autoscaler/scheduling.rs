//! The flags that change which pods and taints the autoscaler takes into account.

use super::config::Autoscaler;

const PRIORITY_CUTOFF_FLAG: &str = "expendable-pods-priority-cutoff";
const STARTUP_TAINT_FLAG: &str = "startup-taint";
const IGNORE_TAINT_FLAG: &str = "ignore-taint";
const STATUS_TAINT_FLAG: &str = "status-taint";
const STARTUP_TAINT_PREFIX_FLAG: &str = "startup-taint-prefix";

pub(crate) const SCHEDULING_FLAGS: [&str; 5] = [
    PRIORITY_CUTOFF_FLAG,
    STARTUP_TAINT_FLAG,
    IGNORE_TAINT_FLAG,
    STATUS_TAINT_FLAG,
    STARTUP_TAINT_PREFIX_FLAG,
];

const DEFAULT_PRIORITY_CUTOFF: i64 = -10;

impl Autoscaler {
    /// Returns the lowest pod priority for which the autoscaler adds a node.
    pub fn priority_cutoff(&self) -> i64 {
        let value = self.flag_values(PRIORITY_CUTOFF_FLAG).last();
        value
            .and_then(|text| text.parse().ok())
            .unwrap_or(DEFAULT_PRIORITY_CUTOFF)
    }

    /// Returns whether a flag tells the autoscaler to try pods as if this taint were not there.
    pub fn disregards_taint(&self, key: &str) -> bool {
        for flag in [STARTUP_TAINT_FLAG, IGNORE_TAINT_FLAG, STATUS_TAINT_FLAG] {
            if self.flag_values(flag).any(|value| value == key) {
                return true;
            }
        }
        self.flag_values(STARTUP_TAINT_PREFIX_FLAG)
            .any(|prefix| key.starts_with(prefix))
    }
}
