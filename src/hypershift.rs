//! HyperShift's HostedCluster and NodePool manifests to a `Fleet`.

use std::collections::BTreeSet;

use crate::diagnostic::{Diagnostic, Result};
use crate::fleet::{Autoscaler, Expander, Fleet, Group, Located, Market, Platform, Scaler};
use crate::go::scalar::Resolved;
use crate::manifest::{self, Manifest};
use crate::object::{Object, misspelt_key};
use crate::prose;
use crate::yaml::Field;

pub const ANNOTATION: &str = "kops-priority/autoscale-priority";

#[derive(Default)]
pub struct Manifests {
    clusters: Vec<Manifest<HostedCluster>>,
    pools: Vec<Manifest<NodePool>>,
}

/// Which hosted cluster a manifest is about.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub name: String,
    /// Empty if the manifest leaves it to `kubectl`.
    pub namespace: String,
}

struct HostedCluster {
    key: Key,
    autoscaler: Autoscaler,
}

struct NodePool {
    cluster: Key,
    /// The kind of the Cluster API object that the autoscaler scales.
    scaled_kind: &'static str,
    /// Without ids, as the namespace may still be unknown.
    group: Group,
}

pub fn is_ours(object: Object) -> bool {
    object.api_group() == "hypershift.openshift.io"
}

impl Manifests {
    pub fn add(&mut self, object: Object, warnings: &mut Vec<Diagnostic>) -> Result<()> {
        match object.checked_kind(&["HostedCluster", "NodePool"])? {
            "HostedCluster" => self.clusters.push(hosted_cluster(object.root)?),
            "NodePool" => self.pools.push(node_pool(object.root, warnings)?),
            _ => {}
        }
        Ok(())
    }

    pub fn extend(&mut self, other: Self) {
        self.clusters.extend(other.clusters);
        self.pools.extend(other.pools);
    }

    pub fn is_empty(&self) -> bool {
        self.clusters.is_empty() && self.pools.is_empty()
    }

    /// The clusters. A manifest without a namespace gets the one that the others of its cluster agree on.
    pub fn settle_keys(&mut self) -> Result<BTreeSet<Key>> {
        let clusters = self.clusters.iter_mut().map(|cluster| (&mut cluster.body.key, &cluster.place));
        let mut keys: Vec<_> =
            clusters.chain(self.pools.iter_mut().map(|pool| (&mut pool.body.cluster, &pool.place))).collect();
        let known: BTreeSet<Key> =
            keys.iter().filter(|(key, _)| !key.namespace.is_empty()).map(|(key, _)| (**key).clone()).collect();
        for (key, place) in keys.iter_mut().filter(|(key, _)| key.namespace.is_empty()) {
            let namesakes: Vec<&Key> = known.iter().filter(|other| other.name == key.name).collect();
            let [only] = namesakes[..] else {
                let error = Diagnostic::error("this manifest has no namespace, which is part of each pool's id");
                return Err(error.at(place.clone()).help("add `metadata.namespace`; it is often `clusters`"));
            };
            key.namespace.clone_from(&only.namespace);
        }
        Ok(known)
    }

    /// Takes out the manifests of one of the settled keys.
    pub fn take_fleet(&mut self, key: &Key) -> Result<Fleet> {
        let cluster =
            manifest::unique(self.clusters.extract_if(.., |cluster| cluster.body.key == *key).collect(), "cluster")?
                .pop();
        let mut pools =
            manifest::unique(self.pools.extract_if(.., |pool| pool.body.cluster == *key).collect(), "pool")?;
        let (place, autoscaler) = match cluster {
            Some(cluster) => (cluster.place, cluster.body.autoscaler),
            None => (pools[0].place.clone(), Autoscaler { balances: true, ..Autoscaler::default() }),
        };
        let slips = pools.iter_mut().flat_map(|pool| pool.slips.drain(..)).collect();
        let namespace = format!("{}-{}", key.namespace, key.name.replace('.', "-"));
        let with_id = |Manifest { name, body, .. }: Manifest<NodePool>| Group {
            ids: vec![format!("{}/{namespace}/{name}", body.scaled_kind)],
            ..body.group
        };
        let groups = pools.into_iter().map(with_id).collect();
        Ok(Fleet {
            name: key.name.clone(),
            platform: Platform::HyperShift,
            place,
            groups,
            autoscaler,
            slips,
            caveats: Vec::new(),
        })
    }
}

fn key(root: Field, name: Field) -> Result<Key> {
    let namespace = root.get("metadata").get("namespace").string()?.unwrap_or_default();
    Ok(Key { name: name.required()?.to_owned(), namespace: namespace.to_owned() })
}

fn hosted_cluster(root: Field) -> Result<Manifest<HostedCluster>> {
    Manifest::read(root, |spec, _| {
        let settings = spec.section("autoscaling")?;
        let field = settings.get("expanders");
        let names = field
            .list()?
            .filter_map(|name| name.one_of(&["Priority", "LeastWaste", "Random"]).transpose())
            .collect::<Result<Vec<_>>>()?;
        let expander = if names.is_empty() || names.contains(&"Priority") {
            Expander::Priority
        } else {
            Expander::Other(Located { value: names.join(","), place: field.key_place() })
        };
        let autoscaler = Autoscaler {
            expander,
            balances: true,
            provision_time: manifest::provision_time(settings)?,
            ..Autoscaler::default()
        };
        Ok(HostedCluster { key: key(root, root.get("metadata").get("name"))?, autoscaler })
    })
}

fn node_pool(root: Field, warnings: &mut Vec<Diagnostic>) -> Result<Manifest<NodePool>> {
    let metadata = root.section("metadata")?;
    let annotations = metadata.section("annotations")?;
    let wish = wish(annotations.get(ANNOTATION), warnings)?;
    let mut pool = Manifest::read(root, |spec, slips| {
        slips.extend(annotations.misspelt(&[ANNOTATION]).map(|(field, meant)| misspelt_key(field, meant)));
        if let Some(label) = Some(metadata.get("labels").get(ANNOTATION)).filter(|label| label.has_key()) {
            slips.push(
                Diagnostic::warning("as a label, this priority is ignored")
                    .at(label.key_place())
                    .help("move it to `annotations`"),
            );
        }
        warnings.extend(spec.misspelt(&["autoScaling"]).map(|(field, meant)| misspelt_key(field, meant)));

        let (scaling, platform) = (spec.section("autoScaling")?, spec.section("platform")?);
        let (aws, gcp) = (platform.get("aws"), platform.get("gcp"));
        let markets = [aws.get("placement").get("marketType").string()?, gcp.get("provisioningModel").string()?];
        let is_spot = markets.iter().any(|market| matches!(market, Some("Spot" | "Preemptible")));
        let types = [aws.get("instanceType"), gcp.get("machineType"), platform.get("azure").get("vmSize")];
        let in_place =
            spec.section("management")?.get("upgradeType").one_of(&["Replace", "InPlace"])? == Some("InPlace");
        let name = metadata.get("name");
        let group = Group {
            name: name.required()?.to_owned(),
            place: name.place(),
            ids: Vec::new(),
            scaler: if scaling.node().is_some() { Scaler::Autoscaler } else { Scaler::TurnedOff },
            wish,
            listed_by_kops: false,
            market: if is_spot { Market::Spot } else { Market::OnDemand },
            machine_types: types.iter().filter_map(|field| field.text()).map(str::to_owned).collect(),
            min_size: scaling.get("min").integer()?,
            max_size: scaling.get("max").integer()?,
        };
        let scaled_kind = if in_place { "MachineSet" } else { "MachineDeployment" };
        Ok(NodePool { cluster: key(root, spec.get("clusterName"))?, scaled_kind, group })
    })?;
    // The priority lies outside `spec`, and two copies must agree on it too.
    pool.fingerprint = pool.fingerprint.wrapping_add_signed(pool.body.group.priority());
    Ok(pool)
}

fn wish(annotation: Field, warnings: &mut Vec<Diagnostic>) -> Result<Option<Located<i64>>> {
    if !annotation.has_key() {
        return Ok(None);
    }
    let text = annotation.text().unwrap_or_default();
    let Ok(value) = text.parse() else {
        let error = Diagnostic::error(format!("`{ANNOTATION}` must be an integer, but it is {}", prose::quote(text)));
        return Err(error.at(annotation.place()).help("write a whole number in quotes, as in \"50\""));
    };
    if annotation.node().and_then(|node| node.scalar()).is_some_and(|scalar| scalar.resolve() != Resolved::Text) {
        let warning = Diagnostic::warning("kubectl refuses an annotation that is not a string");
        warnings.push(warning.at(annotation.place()).help(format!("write \"{value}\", with the quotes")));
    }
    Ok((value != 0).then(|| Located { value, place: annotation.key_place() }))
}
