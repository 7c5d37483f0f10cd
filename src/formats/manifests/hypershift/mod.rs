//! HyperShift's HostedCluster and NodePool manifests to a `ClusterManifests`.

use super::manifest;
use super::manifest::Manifest;
use crate::formats::object::Object;
use crate::formats::spelling::{KnownField, Type, misspelled_keys};
use crate::model::autoscaler::{Autoscaler, Chain, Layer, Setting};
use crate::model::manifests::{ClusterManifests, Group, Scaler, Size};
use crate::model::nodes::{Architecture, Market, Nodes, Taint};
use crate::model::unchecked::UncheckedFile;
use crate::text::diagnostic::{Diagnostic, Kind, Result};
use crate::text::go::scalar::Resolved;
use crate::text::prose;
use crate::text::source::Located;
use crate::text::yaml::Field;

const API_GROUP: &str = "hypershift.openshift.io";
pub const ANNOTATION: &str = "kops-priority/autoscale-priority";

const POOL_ANNOTATIONS: &[KnownField] = &[(ANNOTATION, Type::QuotedInteger)];
const POOL_FIELDS: &[KnownField] = &[(
    "autoScaling",
    Type::Struct(&[("min", Type::Int32), ("max", Type::Int32)]),
)];

/// Either of these turns the autoscaler off.
const OFF_SWITCHES: [&str; 2] = [
    "hypershift.openshift.io/disable-cluster-autoscaler",
    "hypershift.openshift.io/disable-machine-management",
];

#[derive(Default)]
pub struct Manifests {
    pub clusters: Vec<Manifest<HostedCluster>>,
    pub pools: Vec<Manifest<NodePool>>,
}

/// Which hosted cluster a manifest is about.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub name: String,
    /// `None` if the manifest leaves it to `kubectl`.
    pub namespace: Option<String>,
}

pub struct HostedCluster {
    pub key: Key,
    autoscaler: Autoscaler,
}

pub struct NodePool {
    pub cluster: Key,
    /// The kind of the Cluster API object that the autoscaler scales.
    scaled_kind: &'static str,
    /// Without ids, as the namespace may still be unknown.
    group: Group,
}

/// Is this meant for HyperShift? A pool with a slip in its `apiVersion` is, if its fields say so.
pub fn is_ours(object: Object) -> bool {
    let is_near = object.api_group().is_empty() || object.api_group().contains("hypershift");
    object.api_group() == API_GROUP
        || (is_near
            && object.kind == "NodePool"
            && object.root.get("spec").get("clusterName").has_key())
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
            "NodePool" => self.pools.push(node_pool(object.root, warnings)?),
            _ => {}
        }
        Ok(())
    }

    /// For the manifests of one cluster, of which there must be some.
    pub fn into_fleet(
        mut self,
        key: &Key,
        gaps: &mut Vec<UncheckedFile>,
        notices: &mut Vec<Diagnostic>,
    ) -> Result<ClusterManifests> {
        let mut twins = manifest::unique(&mut self.clusters, "cluster", |_| true);
        twins.extend(manifest::unique(&mut self.pools, "pool", |_| true));
        manifest::report_twins(twins, gaps, notices);
        let (place, mut autoscaler) = match self.clusters.pop() {
            Some(cluster) => (cluster.place, cluster.body.autoscaler),
            None => (self.pools[0].place.clone(), Autoscaler::default()),
        };
        autoscaler.balances = Some(Setting {
            value: true,
            layer: Layer::HostedCluster,
            place: None,
        });
        let Some(namespace) = &key.namespace else {
            let error = Diagnostic::error(
                "this manifest has no namespace, which is part of each pool's id",
            );
            return Err(error
                .at(place)
                .help("add `metadata.namespace`; it is often `clusters`"));
        };
        let namespace = format!("{namespace}-{}", key.name.replace('.', "-"));
        let with_id = |Manifest { name, body, .. }: Manifest<NodePool>| {
            body.group
                .known_as(format!("{}/{namespace}/{name}", body.scaled_kind))
        };
        let groups = self.pools.into_iter().map(with_id).collect();
        Ok(ClusterManifests {
            name: key.name.clone(),
            place,
            kops: None,
            groups,
            autoscaler,
        })
    }
}

fn key(root: Field, name: Field) -> Result<Key> {
    let namespace = root
        .get("metadata")
        .get("namespace")
        .object_name()?
        .map(str::to_owned);
    Ok(Key {
        name: name.required_name()?.to_owned(),
        namespace,
    })
}

fn hosted_cluster(root: Field) -> Result<Manifest<HostedCluster>> {
    Manifest::read(root, |spec| {
        let (layer, settings) = (Layer::HostedCluster, spec.section("autoscaling")?);
        let field = settings.get("expanders");
        let names = field.list()?.filter_map(|name| {
            name.one_of(&["Priority", "LeastWaste", "Random"])
                .transpose()
        });
        let names = names
            .collect::<Result<Vec<_>>>()?
            .join(",")
            .replace("LeastWaste", "least-waste")
            .to_lowercase();
        let annotations = root.get("metadata").get("annotations");
        let off_switch = OFF_SWITCHES
            .iter()
            .map(|name| annotations.get(name))
            .find(|switch| switch.has_key());
        let autoscaler = Autoscaler {
            runs: Some(layer.at(
                off_switch.unwrap_or(settings).key_place(),
                off_switch.is_none(),
            )),
            chain: Some(layer.at(
                field.key_place(),
                Chain::parse(if names.is_empty() {
                    "priority,least-waste"
                } else {
                    &names
                }),
            )),
            timers: manifest::timers(settings, layer)?,
            ..Autoscaler::default()
        };
        Ok(HostedCluster {
            key: key(root, root.get("metadata").get("name"))?,
            autoscaler,
        })
    })
}

fn node_pool(root: Field, warnings: &mut Vec<Diagnostic>) -> Result<Manifest<NodePool>> {
    let metadata = root.section("metadata")?;
    let annotations = metadata.section("annotations")?;
    let priority = priority(annotations.get(ANNOTATION), warnings)?;
    let mut pool = Manifest::read(root, |spec| {
        for (warning, _) in misspelled_keys(annotations, POOL_ANNOTATIONS) {
            warnings.push(warning.of_kind(Kind::LostPriority));
        }
        let sections = metadata
            .entries()
            .filter(|section| section.name != annotations.name);
        let strays = sections
            .chain([metadata, spec, root])
            .map(|section| section.get(ANNOTATION));
        warnings.extend(strays.filter(|stray| stray.has_key()).map(|stray| {
            let warning = Diagnostic::warning("in this place, the priority is ignored")
                .of_kind(Kind::LostPriority);
            warning
                .at(stray.key_place())
                .help("move it to `metadata.annotations`")
        }));
        for (mut warning, _) in misspelled_keys(spec, POOL_FIELDS) {
            // The API server refuses a pool that has both `replicas` and `autoScaling`.
            if spec.get("replicas").node().is_some() {
                warning = warning
                    .fixed_by([])
                    .help("did you mean `autoScaling`? If so, remove `replicas` too");
            }
            warnings.push(warning);
        }

        let scaling = spec.section("autoScaling")?;
        let in_place = spec
            .section("management")?
            .get("upgradeType")
            .one_of(&["Replace", "InPlace"])?
            == Some("InPlace");
        let name = metadata.get("name");
        let group = Group {
            name: name.required()?.to_owned(),
            place: name.place(),
            cloud_groups: Vec::new(),
            scaler: if scaling.node().is_some() {
                Scaler::Autoscaler
            } else {
                Scaler::TurnedOff
            },
            priority,
            listed_by_kops: false,
            lacks_priority: !annotations.get(ANNOTATION).has_key(),
            min_size_place: scaling.get("min").key_place(),
            nodes: nodes(spec)?,
            size: Size {
                min: scaling.get("min").integer()?,
                max: scaling.get("max").integer()?,
            },
        };
        let scaled_kind = if in_place {
            "MachineSet"
        } else {
            "MachineDeployment"
        };
        Ok(NodePool {
            cluster: key(root, spec.get("clusterName"))?,
            scaled_kind,
            group,
        })
    })?;
    // The priority lies outside `spec`, and two copies must agree on it too.
    pool.fingerprint = pool
        .fingerprint
        .wrapping_add_signed(pool.body.group.priority());
    Ok(pool)
}

fn nodes(spec: Field) -> Result<Nodes> {
    let platform = spec.section("platform")?;
    let (aws, gcp) = (platform.get("aws"), platform.get("gcp"));
    let markets = [
        aws.get("placement").get("marketType").string()?,
        gcp.get("provisioningModel").string()?,
    ];
    let is_spot = markets
        .iter()
        .any(|market| matches!(market, Some("Spot" | "Preemptible")));
    let types = [
        aws.get("instanceType"),
        gcp.get("machineType"),
        platform.get("azure").get("vmSize"),
    ];
    let text = |field: Field| field.text().unwrap_or_default().to_owned();
    let taint = |taint: Field| {
        Taint::new(
            &text(taint.get("key")),
            &text(taint.get("value")),
            &text(taint.get("effect")),
        )
    };
    Ok(Nodes {
        market: Some(if is_spot {
            Market::Spot
        } else {
            Market::OnDemand
        }),
        machine_types: types
            .iter()
            .filter_map(|field| field.text())
            .map(str::to_owned)
            .collect(),
        architecture: Some(if spec.get("arch").text() == Some("arm64") {
            Architecture::Arm64
        } else {
            Architecture::Amd64
        }),
        zones: gcp
            .get("zone")
            .text()
            .map(str::to_owned)
            .into_iter()
            .collect(),
        labels: spec
            .get("nodeLabels")
            .entries()
            .map(|label| (label.name.to_owned(), text(label)))
            .collect(),
        taints: spec.get("taints").list()?.filter_map(taint).collect(),
        ..Nodes::default()
    })
}

fn priority(annotation: Field, warnings: &mut Vec<Diagnostic>) -> Result<Option<Located<i64>>> {
    if !annotation.has_key() {
        return Ok(None);
    }
    let text = annotation.text().unwrap_or_default();
    let Ok(value) = text.parse() else {
        let error = Diagnostic::error(format!(
            "`{ANNOTATION}` must be an integer, but it is {}",
            prose::quote(text)
        ));
        return Err(error
            .at(annotation.place())
            .help("write a whole number in quotes, as in \"50\""));
    };
    if annotation
        .node()
        .and_then(|node| node.scalar())
        .is_some_and(|scalar| scalar.resolve() != Resolved::Text)
    {
        let warning = Diagnostic::warning("kubectl refuses an annotation that is not a string");
        warnings.push(
            warning
                .at(annotation.place())
                .help(format!("write \"{value}\", with the quotes")),
        );
    }
    Ok((value != 0).then(|| Located {
        value,
        place: annotation.key_place(),
    }))
}
