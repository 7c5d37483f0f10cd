//! The literal parts of a Terraform file. Nothing is evaluated.

mod nesting;
mod tree;

use std::iter;
use std::path::Path;
use std::sync::Arc;

use hcl_edit::Span as _;
use hcl_edit::expr::Expression;
use hcl_edit::structure::{Block, Body};
use serde_json::json;

use self::tree::{of_body, scalar, span};
use super::helm::{Layer, Release, Values};
use super::mentions;
use crate::formats::contents::{Contents, Item};
use crate::formats::object::Object;
use crate::model::configmap::{KEY, NAME_PART};
use crate::model::unchecked;
use crate::model::unchecked::{Scope, UncheckedCause, UncheckedFile};
use crate::text::diagnostic::{Diagnostic, Kind, Result};
use crate::text::source::{Located, Place, Source, Span};
use crate::text::words;
use crate::text::yaml::{Entry, Excerpt, Field, Node, Quoting, Value};

pub const FETCH: &str = "check the cluster's copy with `kops-priority check --fetch`";

pub fn is_named_like_one(path: &Path) -> bool {
    path.extension().is_some_and(|ending| {
        ["tf", "tofu", "tfvars", "hcl"]
            .iter()
            .any(|known| ending == *known)
    })
}

/// Is this key of a payload one of a map in Terraform, and not one in a string?
pub fn is_encoded_key(key: &Place) -> bool {
    let after = key.source.text[key.span.end()..].trim_start_matches(['"', ' ']);
    key.source.path().is_some_and(is_named_like_one) && after.starts_with('=')
}

/// Adds each block that is ours, or why it cannot be judged.
pub fn read(file: &mut Contents) -> Result<()> {
    let source = &Arc::clone(&file.source);
    nesting::check(source)?;
    let body = hcl_edit::parser::parse_body(&source.text).map_err(|error| {
        let place = source.place(Span::at(
            source.text.floor_char_boundary(error.location().offset()),
        ));
        Diagnostic::error(format!(
            "cannot read this as Terraform: {}",
            error.message()
        ))
        .of_kind(Kind::Syntax)
        .at(place)
        .help("run `terraform validate`")
    })?;
    let is_off = |block: &Block| {
        block
            .body
            .get_attribute("count")
            .and_then(|count| count.value.as_number()?.as_u64())
            == Some(0)
    };
    // Terragrunt's `inputs`, and the variables in a `.tfvars` file, go to a module that we do not see.
    let mut others: Vec<Place> = body
        .attributes()
        .map(|attribute| source.place(span(attribute.span())))
        .collect();
    for block in body
        .blocks()
        .filter(|block| !is_off(block) && !["variable", "output"].contains(&block.ident.as_str()))
    {
        match add_resource(block, &body, file) {
            Ok(true) => {}
            Ok(false) => others.push(source.place(span(block.span()))),
            Err(error) => file.add_gap(gap(source, error, Scope::Configuration)),
        }
    }
    for place in others
        .into_iter()
        .filter(|place| mentions::in_text(&without_comments(place.text())))
    {
        file.add_gap(gap(source, words::unrendered(place), Scope::Configuration));
    }
    let mut of_kops = body
        .blocks()
        .filter(|block| ["kops_cluster", "kops_instance_group"].contains(&kind(block)));
    if let Some(block) = of_kops.next() {
        let error = Diagnostic::error(
            "not judged: this cluster is described in Terraform, and we read only its manifests",
        );
        let error = error
            .at(source.place(span(block.ident.span())))
            .help(unchecked::pipe_in("kops get all -o yaml"));
        file.add_gap(UncheckedFile::new(
            source,
            error,
            UncheckedCause::Unfinished,
            Scope::Configuration,
        ));
    }
    Ok(())
}

/// A reader's error as a gap. In Terraform, what it takes for a placeholder is a value that is not literal.
pub fn gap(source: &Arc<Source>, error: Diagnostic, topic: Scope) -> UncheckedFile {
    match &error.place {
        Some(place)
            if error.kind == Kind::Template && source.path().is_some_and(is_named_like_one) =>
        {
            UncheckedFile::unsupported(
                place,
                "the priorities or the settings in this Terraform are not literal, and we evaluate nothing",
                FETCH,
            )
        }
        _ => UncheckedFile::of_error(source, error, topic),
    }
}

fn without_comments(text: &str) -> String {
    text.lines()
        .filter(|line| !line.trim_start().starts_with("//"))
        .flat_map(|line| [line, "\n"])
        .collect()
}

fn kind(block: &Block) -> &str {
    block
        .labels
        .first()
        .filter(|_| block.ident.as_str() == "resource")
        .map_or("", |label| label.as_str())
}

/// Tells whether the block was ours.
fn add_resource(block: &Block, module: &Body, file: &mut Contents) -> Result<bool> {
    let (source, kind) = (&Arc::clone(&file.source), kind(block));
    // Terraform merges the blocks of such a file into those of others.
    let stem = source
        .path()
        .and_then(Path::file_stem)
        .unwrap_or_default()
        .to_string_lossy();
    if stem == "override" || stem.ends_with("_override") {
        return Ok(false);
    }
    let tree = of_body(&block.body, source);
    let root = Field::root(source, &tree);
    let objects = match kind {
        "helm_release" => {
            let release = release(block, root, module)?;
            let is_ours = release.is_surely_ours;
            file.items.push(Item::Release(release));
            return Ok(is_ours);
        }
        "kubernetes_manifest" => Vec::from_iter(copy(root.get("manifest"))),
        "kubectl_manifest" => {
            let body = root
                .get("yaml_body")
                .excerpt()
                .filter(|body| body.text.contains("expander"));
            body.map_or(Ok(Vec::new()), |body| body.parse())?
        }
        _ if kind.starts_with("kubernetes_config_map") => Vec::from_iter(configmap(root)?),
        _ if kind.starts_with("kubernetes_deployment") => Vec::from_iter(deployment(root)?),
        _ => Vec::new(),
    };
    let before = file.items.len() + file.unchecked.len();
    for root in objects.iter().filter(|root| root.text().is_none()) {
        Object::all_in(Field::root(source, root))?
            .into_iter()
            .for_each(|object| file.add(object));
    }
    Ok(file.items.len() + file.unchecked.len() > before)
}

/// The one nested block of this name.
fn nested<'a>(block: Field<'a>, name: &'a str) -> Field<'a> {
    block.get(name).items().next().unwrap_or(block.get(name))
}

fn copy(field: Field) -> Option<Node<'static>> {
    field.node().map(|node| node.moved(&|span| span))
}

/// A map of the entries that have a value, which stands where `field` does.
fn map<const N: usize>(
    field: Field,
    entries: [(&str, Option<Node<'static>>); N],
) -> Option<Node<'static>> {
    let span = field.place().span;
    let entry = |(key, value): (&str, Option<Node<'static>>)| {
        Some(Entry {
            key: scalar(key, Quoting::Plain, span),
            value: value?,
            merged: false,
        })
    };
    Some(Node {
        span,
        value: Value::Map(entries.into_iter().filter_map(entry).collect()),
    })
}

fn text(field: Field, text: &str) -> Option<Node<'static>> {
    Some(scalar(text, Quoting::Plain, field.place().span))
}

/// The autoscaler's Deployment as Kubernetes spells it, as far as we read it.
fn deployment(root: Field) -> Result<Option<Node<'static>>> {
    let spec = nested(root, "spec");
    let containers = nested(nested(spec, "template"), "spec").get("container");
    let Some(scaler) = containers
        .items()
        .find(|container| container.place().text().contains("cluster-autoscaler"))
    else {
        return Ok(None);
    };
    if let Some(computed) = [scaler.get("command"), scaler.get("args")]
        .into_iter()
        .find(|list| list.text().is_some())
    {
        return Err(words::unrendered(computed.place()));
    }
    let template = map(
        root,
        [("spec", map(root, [("containers", copy(containers))]))],
    );
    let spec = map(
        root,
        [
            ("replicas", copy(spec.get("replicas"))),
            ("template", template),
        ],
    );
    Ok(map(
        root,
        [
            ("kind", text(root, "Deployment")),
            ("metadata", copy(nested(root, "metadata"))),
            ("spec", spec),
        ],
    ))
}

/// The same for the ConfigMap.
fn configmap(root: Field) -> Result<Option<Node<'static>>> {
    let (metadata, data) = (nested(root, "metadata"), root.get("data"));
    let name = metadata.get("name");
    if !name.text().is_some_and(|name| name.contains(NAME_PART)) && !data.get(KEY).has_key() {
        return Ok(None);
    }
    if let Some(unknown) = [data, data.get(KEY)]
        .into_iter()
        .find(|field| field.text().and_then(words::placeholder).is_some())
    {
        return Err(words::unrendered(unknown.place()));
    }
    // Unlike kubectl, the provider does not take the namespace from elsewhere.
    let metadata = map(
        name,
        [
            ("name", copy(name)),
            (
                "namespace",
                copy(metadata.get("namespace")).or(text(name, "default")),
            ),
        ],
    );
    Ok(map(
        root,
        [
            ("kind", text(root, "ConfigMap")),
            ("metadata", metadata),
            ("data", copy(data)),
        ],
    ))
}

/// The payload that `yamlencode` or `jsonencode` makes of a map; `None` for any other map. Both quote every key.
pub fn encoded(map: Field) -> Option<Excerpt> {
    let tier = |tier: Field| {
        let head = format!(
            "{}:{}",
            json!(tier.name),
            tier.text()
                .map_or(String::new(), |text| format!(" {}", json!(text)))
        );
        let items = tier
            .items()
            .map(|item| (format!("- {}", json!(item.text())), item.place()));
        iter::once((head, tier.key_place()))
            .chain(items)
            .collect::<Vec<_>>()
    };
    let is_encoded = ["yamlencode(", "jsonencode("]
        .iter()
        .any(|call| map.place().text().starts_with(call));
    is_encoded.then(|| Excerpt::of_lines(map.entries().flat_map(tier)))
}

fn release(block: &Block, root: Field, module: &Body) -> Result<Release> {
    let listed = block
        .body
        .get_attribute("values")
        .and_then(|values| values.value.as_array());
    let mut layers = Vec::new();
    for (expression, field) in listed.into_iter().flatten().zip(root.get("values").items()) {
        match file_of(expression, module, root.source) {
            Some(path) => layers.push(Layer::File(Located {
                value: path,
                place: field.place(),
            })),
            None => layers.extend(Layer::inline(field)?),
        }
    }
    let sets = ["set", "set_sensitive", "set_list", "set_wo"].map(|name| root.get(name));
    layers.extend(sets.into_iter().flat_map(Layer::parameters));
    let computed = sets
        .into_iter()
        .chain([root.get("values")])
        .filter(|list| list.text().is_some());
    let computed = computed
        .chain(root.get("dynamic").items())
        .chain(sets[0].items().filter(|item| item.text().is_some()));
    layers.extend(computed.map(|field| {
        Values::unread(
            field.place(),
            "these values are computed, and we evaluate nothing",
        )
        .into()
    }));
    layers.extend(Layer::unread(root, &["postrender"]));
    let mut release = Release::new(
        root.get("chart"),
        root.get("namespace"),
        layers,
        "helm get manifest RELEASE",
    );
    release.namespace.get_or_insert_with(|| Located {
        value: "default".to_owned(),
        place: root.get("chart").place(),
    });
    Ok(release)
}

/// The path in `file("…")` or `templatefile("…", …)`, or of the `local_file` whose content is meant.
fn file_of(expression: &Expression, module: &Body, source: &Source) -> Option<String> {
    let path = match expression.as_func_call() {
        Some(call) => call
            .args
            .get(0)
            .filter(|_| ["file", "templatefile"].contains(&call.name.name.as_str()))?,
        None => {
            let name = source.text[expression.span()?]
                .strip_prefix("data.local_file.")?
                .strip_suffix(".content")?;
            let block = module
                .get_blocks("data")
                .find(|block| block.has_exact_labels(&["local_file", name]))?;
            &block.body.get_attribute("filename")?.value
        }
    };
    Some(
        source.text[path.span()?]
            .strip_prefix('"')?
            .strip_suffix('"')?
            .to_owned(),
    )
}
