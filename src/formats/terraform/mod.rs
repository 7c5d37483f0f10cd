//! The literal parts of a Terraform file. Nothing is evaluated.

mod nesting;
mod tree;

use std::iter;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hcl_edit::Span as _;
use hcl_edit::expr::Expression;
use hcl_edit::structure::Block;
use serde_json::json;

use self::tree::{UNKNOWN, of_body, scalar, span};
use super::guess;
use super::helm::{Release, Values, ValuesSource};
use crate::model::configmap::{ConfigMap, Content, Datum, Form, KEY, Metadata, NAME_PART};
use crate::model::gap::{Gap, GapCause, Topic};
use crate::text::diagnostic::{Diagnostic, Kind, Result};
use crate::text::source::{Located, Place, Source, Span};
use crate::text::words;
use crate::text::yaml::{Entry, Excerpt, Field, Node, Quoting, Value};

const FETCH: &str = "check the cluster's copy with `kops-priority check --fetch`";

/// What one block holds.
pub enum Resource {
    ConfigMap(ConfigMap),
    Release(Release),
    /// Kubernetes objects, as a map or as YAML in a string.
    Objects(Vec<Node<'static>>),
}

pub fn is_named_like_one(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ["tf", "tofu", "tfvars", "hcl"].iter().any(|known| ending == *known))
}

/// For a file in Terraform's JSON syntax that has priorities in it.
pub fn gap_of_json(source: &Arc<Source>) -> Option<Gap> {
    (source.name.ends_with(".tf.json") && guess::mentions_priorities(&source.text)).then(|| {
        let error = Diagnostic::error("Terraform's JSON syntax cannot be judged").at(source.place(Span::at(0)));
        Gap::new(source, error.help(FETCH), GapCause::Unfinished, Topic::Configuration)
    })
}

/// Is this key of a payload one of a map in Terraform, and not one in a string?
pub fn is_encoded_key(key: &Place) -> bool {
    let after = key.source.text[key.span.end()..].trim_start_matches(['"', ' ']);
    key.source.path().is_some_and(is_named_like_one) && after.starts_with('=')
}

/// Each block that is ours, or why it cannot be judged.
pub fn read(source: &Arc<Source>) -> Result<Vec<Result<Resource>>> {
    nesting::check(source)?;
    let body = hcl_edit::parser::parse_body(&source.text).map_err(|error| {
        let place = source.place(Span::at(source.text.floor_char_boundary(error.location().offset())));
        Diagnostic::error(format!("cannot read this as Terraform: {}", error.message()))
            .of_kind(Kind::Syntax)
            .at(place)
            .help("run `terraform validate`")
    })?;
    let read = |block: &Block| {
        let place = source.place(span(block.span()));
        let resource = resource(block, source).transpose();
        // A block of any other kind may hand priorities to a module that we do not see.
        let is_suspect =
            block.ident.as_str() != "variable" && guess::mentions_priorities(&without_comments(place.text()));
        resource.or_else(|| is_suspect.then(|| Err(words::unrendered(place))))
    };
    let is_off = |block: &Block| {
        block.body.get_attribute("count").and_then(|count| count.value.as_number()?.as_u64()) == Some(0)
    };
    // Terragrunt's `inputs`, and the variables in a `.tfvars` file, go to a module that we do not see.
    let inputs = body.attributes().map(|attribute| source.place(span(attribute.span())));
    let inputs =
        inputs.filter(|place| guess::mentions_priorities(place.text())).map(|place| Err(words::unrendered(place)));
    Ok(body.blocks().filter(|block| !is_off(block)).filter_map(read).chain(inputs).collect())
}

/// A reader's error as a gap. What it takes for a placeholder is here a value that is not literal.
pub fn gap(source: &Arc<Source>, error: Diagnostic) -> Gap {
    if error.kind != Kind::Template || !source.path().is_some_and(is_named_like_one) {
        return Gap::of_error(source, error, Topic::Configuration);
    }
    let error = Diagnostic::error(
        "this Terraform cannot be judged: the priorities or the settings are not literal, and we evaluate nothing",
    )
    .at(error.place)
    .help(FETCH);
    Gap::new(source, error, GapCause::Unfinished, Topic::Configuration)
}

fn without_comments(text: &str) -> String {
    text.lines().filter(|line| !line.trim_start().starts_with("//")).flat_map(|line| [line, "\n"]).collect()
}

fn resource(block: &Block, source: &Arc<Source>) -> Result<Option<Resource>> {
    let kind = block.labels.first().filter(|_| block.ident.as_str() == "resource").map_or("", |label| label.as_str());
    let tree = of_body(&block.body, source);
    let root = Field::root(source, &tree);
    match kind {
        "helm_release" => Ok(release(block, root)?.map(Resource::Release)),
        "kubernetes_manifest" => Ok(root
            .get("manifest")
            .node()
            .filter(|node| node.text().is_none())
            .map(|node| Resource::Objects(vec![node.moved(&|span| span)]))),
        "kubectl_manifest" => {
            let body =
                root.get("yaml_body").excerpt().filter(|body| body.text != UNKNOWN && body.text.contains("expander"));
            body.map(|body| body.parse().map(Resource::Objects)).transpose()
        }
        _ if kind.starts_with("kubernetes_config_map") => Ok(configmap(root)?.map(Resource::ConfigMap)),
        _ if kind.starts_with("kubernetes_deployment") => Ok(deployment(root)?.map(|own| Resource::Objects(vec![own]))),
        _ => Ok(None),
    }
}

/// The one nested block of this name.
fn nested<'a>(block: Field<'a>, name: &'a str) -> Field<'a> {
    block.get(name).items().next().unwrap_or(block.get(name))
}

/// The autoscaler's Deployment as Kubernetes spells it, as far as we read it.
fn deployment(root: Field) -> Result<Option<Node<'static>>> {
    const HARMLESS: [&str; 2] = ["\"--nodes=", "\"--node-group-auto-discovery="];
    let spec = nested(root, "spec");
    let containers = nested(nested(spec, "template"), "spec").get("container");
    let Some(own) = containers.items().find(|own| own.place().text().contains("cluster-autoscaler")) else {
        return Ok(None);
    };
    let mut words = ["command", "args"].into_iter().flat_map(|key| own.get(key).items().chain([own.get(key)]));
    let is_harmless = |word: &Field| HARMLESS.iter().any(|start| word.place().text().starts_with(start));
    if let Some(unknown) = words.find(|word| word.text() == Some(UNKNOWN) && !is_harmless(word)) {
        return Err(words::unrendered(unknown.place()));
    }
    let span = root.place().span;
    let copy = |field: Field| field.node().map(|node| node.moved(&|span| span));
    let map = |entries: Vec<(&str, Option<Node<'static>>)>| {
        let entry = |(key, value): (&str, Option<Node<'static>>)| {
            Some(Entry { key: scalar(key, Quoting::Plain, span), value: value?, merged: false })
        };
        Some(Node { span, value: Value::Map(entries.into_iter().filter_map(entry).collect()) })
    };
    let template = map(vec![("spec", map(vec![("containers", copy(containers))]))]);
    Ok(map(vec![
        ("kind", Some(scalar("Deployment", Quoting::Plain, span))),
        ("metadata", copy(nested(root, "metadata"))),
        ("spec", map(vec![("replicas", copy(spec.get("replicas"))), ("template", template)])),
    ]))
}

fn configmap(root: Field) -> Result<Option<ConfigMap>> {
    let (metadata, data) = (nested(root, "metadata"), root.get("data"));
    let name = metadata.get("name");
    if !name.text().is_some_and(|name| name.contains(NAME_PART)) && !data.get(KEY).has_key() {
        return Ok(None);
    }
    let is_unknown = |field: Field| field.text().is_some_and(|text| words::placeholder(text).is_some());
    if let Some(unknown) = [data, data.get(KEY)].into_iter().find(|&field| is_unknown(field)) {
        return Err(words::unrendered(unknown.place()));
    }
    let is_encoded = |field: Field| !field.place().text().starts_with(['{', '[']);
    let datum = |field: Field| {
        let content = match field.excerpt() {
            Some(excerpt) => Content::Text(excerpt),
            None if is_encoded(field) => Content::Text(as_encoded(field)),
            None => Content::Other("a map"),
        };
        Datum { key: Located { value: field.name.to_owned(), place: field.key_place() }, content }
    };
    let known = |field: Field| field.located().filter(|_| !is_unknown(field));
    let data = data.entries().map(datum).collect();
    let form = known(name).map_or(Form::Bare, |name| {
        let (labels, annotations) = Default::default();
        // Unlike kubectl, the provider does not take the namespace from elsewhere.
        let unset = Located { value: "default".to_owned(), place: name.place.clone() };
        let namespace = metadata.get("namespace");
        let namespace = if namespace.node().is_some() { known(namespace) } else { Some(unset) };
        Form::Object(Metadata { name, hashed: None, namespace, labels, annotations })
    });
    Ok(Some(ConfigMap { form, place: name.place(), data }))
}

/// The payload that `yamlencode` and `jsonencode` make of a map. Both put every key in quotes.
fn as_encoded(map: Field) -> Excerpt {
    let tier = |tier: Field| {
        let head = (
            format!("{}:{}", json!(tier.name), tier.text().map_or(String::new(), |text| format!(" {}", json!(text)))),
            tier.key_place(),
        );
        iter::once(head)
            .chain(tier.items().map(|item| (format!("- {}", json!(item.text())), item.place())))
            .collect::<Vec<_>>()
    };
    Excerpt::of_lines(map.entries().flat_map(tier))
}

fn release(block: &Block, root: Field) -> Result<Option<Release>> {
    let listed = block.body.get_attribute("values").and_then(|values| values.value.as_array());
    let mut sources = Vec::new();
    if listed.is_none() && root.get("values").has_key() {
        sources.push(Values::unseen(root.get("values").place()).into());
    }
    for (expression, field) in listed.into_iter().flatten().zip(root.get("values").items()) {
        match file_of(expression, root.source) {
            Some(path) => sources.push(ValuesSource::File(path)),
            None => sources.extend(ValuesSource::inline(field)?),
        }
    }
    let set = root.get("set");
    sources.extend(ValuesSource::parameters(set)?);
    let computed = root.get("dynamic").items().chain(set.text().map(|_| set));
    sources.extend(computed.map(|field| Values::unseen(field.place()).into()));
    Ok(Release::of(root.get("chart"), root.get("namespace"), sources))
}

/// The path in `file("${path.module}/values.yaml")`.
fn file_of(expression: &Expression, source: &Source) -> Option<PathBuf> {
    let call = expression.as_func_call().filter(|call| call.name.name.as_str() == "file")?;
    let path = source.text[call.args.get(0)?.span()?].trim_matches('"');
    Some(path.trim_start_matches("${path.module}/")).filter(|path| !path.contains('$')).map(|path| source.resolve(path))
}
