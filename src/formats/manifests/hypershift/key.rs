//! Identifies the hosted cluster that a HyperShift manifest belongs to.

use crate::text::diagnostic::Result;
use crate::text::yaml::Field;

/// The name and the namespace of a HostedCluster.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key {
    pub name: String,
    /// The namespace, or `None` if the manifest leaves it to `kubectl`.
    pub namespace: Option<String>,
}

impl Key {
    /// Reads the cluster's name from `name_field`, and its namespace from the manifest at `root`.
    /// A NodePool is always in the same namespace as its HostedCluster.
    pub(super) fn read(root: Field, name_field: Field) -> Result<Self> {
        let namespace = root.get("metadata").get("namespace").object_name()?;
        Ok(Self {
            name: name_field.required_name()?.to_owned(),
            namespace: namespace.map(str::to_owned),
        })
    }

    /// Returns the namespace in which HyperShift creates the objects that the autoscaler scales.
    pub(super) fn control_plane_namespace(&self) -> Option<String> {
        let namespace = self.namespace.as_ref()?;
        Some(format!("{namespace}-{}", self.name.replace('.', "-")))
    }
}
