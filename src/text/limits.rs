//! Every bound on what we read. `docs/limits.md` states them for users.

pub const MIB: usize = 1 << 20;

pub const FILE_BYTES: usize = 64 * MIB;
pub const INPUT_BYTES: usize = 256 * MIB;
pub const DIRECTORY_DEPTH: usize = 64;

/// Those that one overlay takes in, each as often as it is reached.
pub const BUILD_FILES: usize = 10_000;
pub const YAML_DEPTH: usize = 100;
pub const YAML_VALUES_PER_DOCUMENT: usize = 2_000_000;
/// Counts values, and long text as several.
pub const YAML_ALIASED_PER_FILE: usize = 1_000_000;

pub const GROUPS: usize = 100_000;
/// Of a group's id, and of the name of a group or a cluster.
pub const ID_BYTES: usize = 1024;
/// The zones, node labels and taints that a Cluster gives to all its groups.
pub const SHARED_BY_GROUPS: usize = 100;
pub const PATTERNS: usize = 100_000;
pub const PATTERN_BYTES: usize = 64 << 10;
pub const PATTERN_DEPTH: usize = 100;
/// Characters and class ranges, with counted repeats written out.
pub const PATTERN_SIZE: usize = 100_000;
/// The sum of the sizes of the patterns that need a regex engine.
pub const PAYLOAD_PATTERN_SIZE: usize = 5_000_000;
/// Pairs of a pattern and a group that the index cannot rule out.
pub const COMPARISONS: usize = 20_000_000;
/// The optional parts of each pattern, times the bytes of the ids that it is tried on.
pub const MATCHING_STEPS: usize = 5_000_000;

/// Past this, the findings of one rule in one file are only counted.
pub const FINDINGS: usize = 100;

/// The API server's limit for a ConfigMap's data.
pub const PAYLOAD_BYTES: usize = MIB;
/// The API server's limit for annotations, where client-side apply keeps a copy of the object.
pub const ANNOTATION_BYTES: usize = 256 << 10;

/// A log may be of any size, but each line must fit in memory.
pub const LOG_LINE_BYTES: usize = MIB;
/// Of the lines that tell us anything, which are held in memory if the newest comes first.
pub const REVERSED_LOG_BYTES: usize = 64 * MIB;
/// Whose logs `why --fetch` reads. Only the leader among the replicas has anything to say.
pub const PODS: usize = 5;
/// Earlier attempts in a log are only counted.
pub const ATTEMPTS: usize = 10_000;
/// Different things that a log shows, such as one group being full while another is chosen.
pub const SIGNS: usize = 20_000;
