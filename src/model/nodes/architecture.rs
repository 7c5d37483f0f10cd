//! The CPU architecture of a node.
//!
//! No kops manifest states it, so it is inferred from the way that each cloud names its machines.

use serde::Serialize;

/// The prefixes of the Arm machine types on GCE, and on Hetzner (`cax`).
const ARM_PREFIXES: [&str; 5] = ["t2a-", "c4a-", "n4a-", "a4x-", "cax"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Architecture {
    Amd64,
    Arm64,
}

impl Architecture {
    /// Infers the architecture from the name of a machine type on any cloud.
    pub fn from_machine_type(machine_type: &str) -> Self {
        if is_arm(machine_type) {
            Self::Arm64
        } else {
            Self::Amd64
        }
    }

    /// Returns the value of the node label `kubernetes.io/arch`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Amd64 => "amd64",
            Self::Arm64 => "arm64",
        }
    }
}

fn is_arm(machine_type: &str) -> bool {
    // On AWS, a `g` right after the generation means Graviton, as in m7g, c6gn and g5g.
    if let Some((family, _size)) = machine_type.split_once('.') {
        let after_generation = family
            .trim_start_matches(char::is_alphabetic)
            .trim_start_matches(char::is_numeric);
        return family == "a1" || after_generation.starts_with('g');
    }
    // On Azure, a `p` in the size means Arm, as in Standard_D2ps_v5.
    if let Some(name) = machine_type.strip_prefix("Standard_") {
        let size = name.split_once('_').map_or(name, |(size, _version)| size);
        return size.contains('p');
    }
    ARM_PREFIXES
        .iter()
        .any(|prefix| machine_type.starts_with(prefix))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_of_a_machine_type_reveals_its_architecture() {
        for (machine_type, expected) in [
            ("m7g.xlarge", "arm64"),
            ("c6gn.large", "arm64"),
            ("g5g.xlarge", "arm64"),
            ("im4gn.large", "arm64"),
            ("a1.large", "arm64"),
            ("t2a-standard-4", "arm64"),
            ("cax21", "arm64"),
            ("Standard_D2ps_v5", "arm64"),
            ("g5.xlarge", "amd64"),
            ("g4dn.xlarge", "amd64"),
            ("m6a.large", "amd64"),
            ("n2-standard-8", "amd64"),
            ("cpx21", "amd64"),
            ("Standard_D2s_v5", "amd64"),
        ] {
            let architecture = Architecture::from_machine_type(machine_type);
            assert_eq!(architecture.name(), expected, "{machine_type}");
        }
    }
}
