//! Parses the `helm_release` resource of Terraform's Helm provider.

use hcl_edit::Span as _;
use hcl_edit::expr::Expression;
use hcl_edit::structure::Body;

use super::tree;
use crate::formats::installs::helm::{Release, Values, ValuesSource, fields};
use crate::text::diagnostic::Result;
use crate::text::source::Located;
use crate::text::yaml::{Field, ScalarText};

/// The blocks or lists that set single values, as `--set` does.
const PARAMETER_KEYS: [&str; 4] = ["set", "set_sensitive", "set_list", "set_wo"];

/// Parses a resource, which is given both as a tree and as the `body` that the tree was made from.
///
/// The tree has only a placeholder for a call such as `file(...)`, so paths come from `body`.
/// `module` is the whole file, in which references to data sources are looked up.
pub(super) fn parse(resource: Field, body: &Body, module: &Body) -> Result<Release> {
    let mut sources = listed_values(resource.get("values"), body, module)?;
    for key in PARAMETER_KEYS {
        sources.extend(ValuesSource::parse_parameters(resource.get(key)));
    }
    for field in computed_fields(resource) {
        sources.push(Values::computed(field.place()).into());
    }
    sources.extend(ValuesSource::unknown_field(
        resource,
        &fields::TERRAFORM_RELEASE,
    ));

    let chart = resource.get("chart");
    let namespace = resource.get("namespace");
    let mut release = Release::new(chart, namespace, sources, "helm get manifest RELEASE");
    for source in &mut release.values_sources {
        if let ValuesSource::File(path) | ValuesSource::ChartDefaults(path) = source {
            path.value = relative_to_module(&path.value);
        }
    }
    if release.namespace.is_none() {
        release.namespace = Some(Located {
            value: ScalarText::Known("default".to_owned()),
            place: chart.place(),
        });
    }
    Ok(release)
}

/// Fills in the references to the module's directory, from which relative paths start anyway.
fn relative_to_module(path: &str) -> String {
    path.replace("${path.module}", ".")
        .replace("${path.root}", ".")
}

/// Returns a source for each item of `values`, provided that it is written as a list.
fn listed_values(values: Field, body: &Body, module: &Body) -> Result<Vec<ValuesSource>> {
    let mut sources = Vec::new();
    let attribute = body.get_attribute("values");
    let Some(expressions) =
        attribute.and_then(|attribute| tree::unwrap(&attribute.value).as_array())
    else {
        return Ok(sources);
    };
    for (expression, item) in expressions.iter().zip(values.items()) {
        match values_file_path(expression, module, &values.source.text) {
            Some(path) => sources.push(ValuesSource::File(Located {
                value: path.to_owned(),
                place: item.place(),
            })),
            None => sources.extend(ValuesSource::parse_inline(item)?),
        }
    }
    Ok(sources)
}

/// Returns the fields that set values by means of an expression.
fn computed_fields(resource: Field<'_>) -> Vec<Field<'_>> {
    let mut computed = Vec::new();
    for key in PARAMETER_KEYS.into_iter().chain(["values"]) {
        if is_expression(&resource.get(key)) {
            computed.push(resource.get(key));
        }
    }
    computed.extend(resource.get("dynamic").items());
    computed.extend(resource.get("set").items().filter(is_expression));
    computed
}

/// Returns whether a field that should be a list or a map is computed. An expression appears in the
/// tree as a placeholder, which is a scalar.
fn is_expression(collection: &Field) -> bool {
    collection.text().is_some()
}

/// Returns the quoted path of the file whose content an expression evaluates to.
fn values_file_path<'a>(expression: &Expression, module: &Body, text: &'a str) -> Option<&'a str> {
    let expression = tree::unwrap(expression);
    let path = match expression.as_func_call() {
        Some(call) if matches!(call.name.name.as_str(), "file" | "templatefile") => {
            call.args.get(0)?
        }
        Some(_) => return None,
        None => local_file_name(&text[expression.span()?], module)?,
    };
    text[tree::unwrap(path).span()?]
        .strip_prefix('"')?
        .strip_suffix('"')
}

/// Returns the `filename` of the data source that `data.local_file.NAME.content` refers to.
fn local_file_name<'a>(reference: &str, module: &'a Body) -> Option<&'a Expression> {
    let name = reference
        .strip_prefix("data.local_file.")?
        .strip_suffix(".content")?;
    let data_source = module
        .get_blocks("data")
        .find(|block| block.has_exact_labels(&["local_file", name]))?;
    Some(&data_source.body.get_attribute("filename")?.value)
}
