//! A Cluster manifest.

use std::collections::BTreeMap;

use super::ids::Cloud;
use super::nodes::ClusterNodes;
use crate::formats::manifests::manifest;
use crate::formats::manifests::manifest::Manifest;
use crate::formats::spelling::{KnownField, Type, misspelled_key, misspelled_keys};
use crate::model::autoscaler::{Autoscaler, Chain, Layer, STATIC_TYPES};
use crate::model::manifests::{Custom, Kops};
use crate::model::priorities::{MapReader, Payload};
use crate::model::version;
use crate::model::version::Version;
use crate::text::diagnostic::{Diagnostic, Kind, Result};
use crate::text::source::Located;
use crate::text::yaml::{Excerpt, Field};
use crate::text::{words, yaml};

pub const CUSTOM: &str = "customPriorityExpanderConfig";
pub const CREATE: &str = "createPriorityExpanderConfig";
const V1ALPHA2_FIELDS: &[KnownField] = &spec_fields(Type::String);
const V1ALPHA3_FIELDS: &[KnownField] = &spec_fields(Type::Struct(&[]));
const AUTOSCALER_FIELDS: &[KnownField] = &[
    ("enabled", Type::Boolean),
    ("expander", Type::OneOf(EXPANDERS)),
    ("image", Type::String),
    ("balanceSimilarNodeGroups", Type::Boolean),
    ("maxNodeProvisionTime", Type::Duration),
    (CREATE, Type::Boolean),
    (CUSTOM, Type::Tiers),
];
const EXPANDERS: &[&str] = &["priority", "least-waste", "most-pods", "price", "random"];

const fn spec_fields(cloud_provider: Type) -> [KnownField; 3] {
    [
        ("cloudProvider", cloud_provider),
        ("clusterAutoscaler", Type::Struct(AUTOSCALER_FIELDS)),
        ("kubernetesVersion", Type::String),
    ]
}

pub struct ClusterSpec {
    pub cloud: Cloud,
    pub autoscaler: Autoscaler,
    pub kops: Kops,
    pub nodes: ClusterNodes,
}

pub(super) fn read(root: Field, warnings: &mut Vec<Diagnostic>) -> Result<Manifest<ClusterSpec>> {
    Manifest::read(root, |spec| {
        let settings = spec.section("clusterAutoscaler")?;
        let is_v1alpha3 = root
            .get("apiVersion")
            .text()
            .is_some_and(|version| version.ends_with("/v1alpha3"));
        let of_spec = misspelled_keys(
            spec,
            if is_v1alpha3 {
                V1ALPHA3_FIELDS
            } else {
                V1ALPHA2_FIELDS
            },
        );
        for (warning, meant) in of_spec
            .into_iter()
            .chain(misspelled_keys(settings, AUTOSCALER_FIELDS))
        {
            warnings.push(warning.of_kind(if meant == CUSTOM {
                Kind::LostPriority
            } else {
                Kind::Other
            }));
        }
        for map in root.descendants().filter(|map| map.name != settings.name) {
            for stray in map
                .entries()
                .filter(|field| yaml::is_typo(CUSTOM, field.name))
            {
                let meant = format!("spec.clusterAutoscaler.{CUSTOM}");
                warnings.push(misspelled_key(stray, &meant).of_kind(Kind::LostPriority));
            }
        }

        let cloud = Cloud::read(spec)?;
        let kubernetes_minor = kubernetes_minor(spec.get("kubernetesVersion"))?;
        let autoscaler = autoscaler(spec, &cloud, kubernetes_minor.as_ref())?;
        let create = settings.get(CREATE);
        let writes = create.boolean()? != Some(false)
            && autoscaler.runs.as_ref().is_some_and(|runs| runs.value)
            && autoscaler.expanders() == Some(vec!["priority"]);
        let kops = Kops {
            writes_configmap: writes.then(|| create.key_place()),
            kubernetes_minor,
            custom: custom(settings.section(CUSTOM)?)?,
        };
        Ok(ClusterSpec {
            cloud,
            autoscaler,
            kops,
            nodes: ClusterNodes::read(spec)?,
        })
    })
}

fn autoscaler(
    spec: Field,
    cloud: &Cloud,
    kubernetes_minor: Option<&Located<u32>>,
) -> Result<Autoscaler> {
    let layer = Layer::Cluster;
    let settings = spec.get("clusterAutoscaler");
    let [enabled, expander, image, balances] =
        ["enabled", "expander", "image", "balanceSimilarNodeGroups"].map(|name| settings.get(name));
    let static_types = settings.get("awsUseStaticInstanceList");
    let has_static_types = static_types.text() == Some("true");
    let version = match image.string()? {
        Some(name) => Some(layer.at(image.place(), Version::of_image(name))),
        None => kubernetes_minor
            .map(|minor| layer.at(minor.place.clone(), Version::AtMost(minor.value))),
    };
    Ok(Autoscaler {
        runs: Some(layer.at(enabled.place(), enabled.boolean()? == Some(true))),
        chain: Some(layer.at(
            expander.place(),
            Chain::parse(expander.one_of(EXPANDERS)?.unwrap_or("random")),
        )),
        version,
        cloud: cloud
            .name()
            .map(|name| layer.at(spec.get("cloudProvider").place(), name.to_owned())),
        balances: balances
            .boolean()?
            .map(|value| layer.at(balances.place(), value)),
        others: has_static_types.then(|| {
            layer.at(
                static_types.place(),
                vec![(STATIC_TYPES.to_owned(), "true".to_owned())],
            )
        }),
        timers: manifest::timers(settings, layer)?,
        ..Autoscaler::default()
    })
}

/// The version may also be the URL of a build.
fn kubernetes_minor(field: Field) -> Result<Option<Located<u32>>> {
    let minor = field
        .string()?
        .and_then(|text| text.rsplit('/').find_map(version::minor_of));
    Ok(minor.map(|value| Located {
        value,
        place: field.place(),
    }))
}

fn custom(map: Field) -> Result<Option<Custom>> {
    let mut tiers = BTreeMap::new();
    for (tier, entry) in map
        .entries()
        .zip(map.node().into_iter().flat_map(|node| node.entries()))
    {
        if words::placeholder(tier.name).is_some() {
            return Err(words::unrendered(tier.key_place()));
        }
        let key = entry
            .key
            .scalar()
            .map(|key| key.json_text())
            .unwrap_or_default();
        let mut lines = vec![(format!("{key}:"), tier.key_place())];
        for item in tier.list()? {
            lines.push((
                format!(
                    "- {}",
                    item.named("a pattern").string()?.unwrap_or_default()
                ),
                item.place(),
            ));
        }
        tiers.insert(key, lines);
    }
    if tiers.is_empty() {
        return Ok(None);
    }
    let as_kops_writes = Excerpt::of_lines(tiers.into_values().flatten());
    Ok(Some(Custom {
        place: map.key_place(),
        payload: Payload::from_map(map, MapReader::Kops)?,
        as_kops_writes,
    }))
}
