//! HyperShift's HostedCluster and NodePool manifests to a `Fleet`.

use std::collections::{BTreeMap, BTreeSet};

use crate::formats::manifest;
use crate::formats::manifest::Manifest;
use crate::formats::object::{Object, misspelt_key};
use crate::model::fleet::{Autoscaler, Expander, Fleet, Group, Market, Platform, Scaler};
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::go::scalar::Resolved;
use crate::text::prose;
use crate::text::source::{Located, Place};
use crate::text::yaml::Field;

const API_GROUP: &str = "hypershift.openshift.io";
pub const ANNOTATION: &str = "kops-priority/autoscale-priority";

pub type Manifests = manifest::Manifests<HostedCluster, NodePool>;

/// Which hosted cluster a manifest is about.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub name: String,
    /// Empty if the manifest leaves it to `kubectl`.
    pub namespace: String,
}

pub struct HostedCluster {
    key: Key,
    autoscaler: Autoscaler,
}

pub struct NodePool {
    cluster: Key,
    /// The kind of the Cluster API object that the autoscaler scales.
    scaled_kind: &'static str,
    /// Without ids, as the namespace may still be unknown.
    group: Group,
}

/// Is this meant for HyperShift? A pool with a slip in its `apiVersion` is, if its fields say so.
pub fn is_ours(object: Object) -> bool {
    let is_near = object.api_group().is_empty() || object.api_group().contains("hypershift");
    object.api_group() == API_GROUP
        || (is_near && object.kind == "NodePool" && object.root.get("spec").get("clusterName").has_key())
}

impl Manifests {
    pub fn add(&mut self, object: Object, warnings: &mut Vec<Diagnostic>) -> Result<()> {
        if object.api_group() != API_GROUP {
            let version = object.root.get("apiVersion");
            version.required()?;
            version.one_of(&["hypershift.openshift.io/v1beta1"])?;
        }
        match object.checked_kind(&["HostedCluster", "NodePool"])? {
            "HostedCluster" => self.clusters.push(hosted_cluster(object.root)?),
            "NodePool" => self.groups.push(node_pool(object.root, warnings)?),
            _ => {}
        }
        Ok(())
    }

    /// Each cluster's own. A manifest without a namespace gets the one that the others of its cluster agree on.
    pub fn by_cluster(self) -> Result<BTreeMap<Key, Self>> {
        let keys = self.clusters.iter().map(|cluster| &cluster.body.key);
        let keys = keys.chain(self.groups.iter().map(|pool| &pool.body.cluster));
        let known: BTreeSet<Key> = keys.filter(|key| !key.namespace.is_empty()).cloned().collect();
        let settled = |key: &Key, place: &Place| {
            let mut namesakes = known.range(key..).take_while(|other| other.name == key.name);
            match (namesakes.next(), namesakes.next()) {
                (Some(first), second) if first == key || second.is_none() => Ok(first.clone()),
                _ => Err(Diagnostic::error("this manifest has no namespace, which is part of each pool's id")
                    .at(place.clone())
                    .help("add `metadata.namespace`; it is often `clusters`")),
            }
        };
        let mut clusters: BTreeMap<Key, Self> = BTreeMap::new();
        for cluster in self.clusters {
            clusters.entry(settled(&cluster.body.key, &cluster.place)?).or_default().clusters.push(cluster);
        }
        for pool in self.groups {
            clusters.entry(settled(&pool.body.cluster, &pool.place)?).or_default().groups.push(pool);
        }
        Ok(clusters)
    }

    /// For one cluster's own.
    pub fn into_fleet(self, key: &Key) -> Result<Fleet> {
        let cluster = manifest::unique(self.clusters, "cluster")?.pop();
        let mut pools = manifest::unique(self.groups, "pool")?;
        let (place, autoscaler) = match cluster {
            Some(cluster) => (cluster.place, cluster.body.autoscaler),
            None => (pools[0].place.clone(), Autoscaler { balances: true, ..Autoscaler::default() }),
        };
        let ignored_keys = pools.iter_mut().flat_map(|pool| pool.ignored_keys.drain(..)).collect();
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
            ignored_keys,
            caveats: Vec::new(),
        })
    }
}

fn key(root: Field, name: Field) -> Result<Key> {
    let namespace = root.get("metadata").get("namespace").object_name()?.unwrap_or_default();
    Ok(Key { name: name.required_name()?.to_owned(), namespace: namespace.to_owned() })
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
    let priority = priority(annotations.get(ANNOTATION), warnings)?;
    let mut pool = Manifest::read(root, |spec, ignored_keys| {
        ignored_keys.extend(annotations.misspelt(&[ANNOTATION]).map(|(field, meant)| misspelt_key(field, meant)));
        let sections = metadata.entries().filter(|section| section.name != annotations.name);
        let strays = sections.chain([metadata, spec, root]).map(|section| section.get(ANNOTATION));
        ignored_keys.extend(strays.filter(|stray| stray.has_key()).map(|stray| {
            let warning = Diagnostic::warning("in this place, the priority is ignored");
            warning.at(stray.key_place()).help("move it to `metadata.annotations`")
        }));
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
            priority,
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

fn priority(annotation: Field, warnings: &mut Vec<Diagnostic>) -> Result<Option<Located<i64>>> {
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
