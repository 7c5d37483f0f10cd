//! Finds the autoscaler's container in a pod spec, and works out the flags that it starts with.

use std::collections::{HashMap, HashSet};

use super::flags::{self, Flag};
use super::word::Word;
use crate::text::limits;
use crate::text::source::Located;
use crate::text::yaml::Field;

const PROGRAM: &str = "cluster-autoscaler";

/// The argument after one of these shell options is a script.
const SCRIPT_OPTIONS: [&str; 3] = ["-c", "-ec", "-xc"];

/// The values of a container's environment variables, by name.
type Environment<'a> = HashMap<&'a str, Word>;

/// Returns the container that runs the autoscaler.
///
/// No label or container name is common to all installers, but the name of the program is.
pub(super) fn find_autoscaler(pod_spec: Field<'_>) -> Option<Field<'_>> {
    let mut containers = pod_spec.get("containers").items();
    containers.find(|&container| starts_program(container) || uses_image_entrypoint(container))
}

/// Returns whether the command line names the program before its first flag.
fn starts_program(container: Field) -> bool {
    expanded_arguments(container)
        .iter()
        .take_while(|argument| !argument.value.text.starts_with("--"))
        .any(|argument| last_path_segment(&argument.value.text) == PROGRAM)
}

/// Returns whether the container only passes `args` to what seems to be the autoscaler's image.
fn uses_image_entrypoint(container: Field) -> bool {
    if container.get("command").node().is_some() || !container.get("args").has_key() {
        return false;
    }
    let image = container.get("image").text().unwrap_or_default();
    let image_name = last_path_segment(image).split([':', '@']).next();
    image_name == Some(PROGRAM) || container.get("name").text() == Some(PROGRAM)
}

fn last_path_segment(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Returns the container's flags, with environment variables filled in.
pub(super) fn flags(container: Field) -> Vec<Flag> {
    let literal_arguments = literal_arguments(container);
    let mut literal_values = HashSet::new();
    for argument in &literal_arguments {
        literal_values.insert(argument.value.as_str());
        if let Some((_flag, value)) = argument.value.split_once('=') {
            literal_values.insert(value);
        }
    }

    let mut flags = flags::from_words(&expanded_arguments(container));
    for flag in &mut flags {
        if let Some(value) = &flag.value {
            flag.is_from_env = !literal_values.contains(value.as_str());
        }
    }
    flags
}

/// Returns the command line with each `$(NAME)` replaced by the value from `env`.
fn expanded_arguments(container: Field) -> Vec<Located<Word>> {
    let environment = environment(container);
    let mut words = Vec::new();
    for argument in literal_arguments(container) {
        words.push(Located {
            value: expand(&argument.value, &environment),
            place: argument.place,
        });
    }
    words
}

/// Returns the command line as it is written, except that a shell script is split into words.
fn literal_arguments(container: Field) -> Vec<Located<String>> {
    let mut arguments: Vec<Located<String>> = Vec::new();
    let command = container.get("command").items();
    for item in command.chain(container.get("args").items()) {
        let text = item.text().unwrap_or_default();
        let is_script = arguments
            .last()
            .is_some_and(|previous| SCRIPT_OPTIONS.contains(&previous.value.as_str()));
        if is_script {
            arguments.extend(text.split_whitespace().map(|word| Located {
                value: word.replace(['"', '\''], ""),
                place: item.place(),
            }));
        } else {
            arguments.push(Located {
                value: text.to_owned(),
                place: item.place(),
            });
        }
    }
    arguments
}

/// Reads `env`. A variable whose value is not in the manifest is unresolved.
fn environment(container: Field<'_>) -> Environment<'_> {
    let mut environment = Environment::new();
    for variable in container.get("env").items() {
        let name = variable.get("name").text().unwrap_or_default();
        let value_from = variable.get("valueFrom");
        let field_path = value_from.get("fieldRef").get("fieldPath").text();
        let value = if field_path == Some("metadata.namespace") {
            Word::pod_namespace(reference_to(name))
        } else if value_from.has_key() {
            Word::unresolved(reference_to(name))
        } else {
            let literal = variable.get("value").text().unwrap_or_default();
            expand(literal, &environment)
        };
        environment.insert(name, value);
    }
    environment
}

/// Expands `$(NAME)` and `$$` as the kubelet does.
///
/// A name that `env` lacks may still be defined by `envFrom`, so it is unresolved.
fn expand(text: &str, environment: &Environment) -> Word {
    let mut expanded = Word::default();
    // The text since the last reference. It may have a placeholder of a template or of a shell.
    let mut written = String::new();
    let mut rest = text;
    while let Some((before, after_dollar)) = rest.split_once('$') {
        // Variables that each repeat the previous one would double in size at every step.
        if expanded.text.len() > limits::ID_BYTES {
            break;
        }
        written.push_str(before);
        if let Some(reference) = after_dollar.strip_prefix('(')
            && let Some((name, after_reference)) = reference.split_once(')')
        {
            expanded.push(&Word::parse(&written));
            written.clear();
            match environment.get(name) {
                Some(value) => expanded.push(value),
                None => expanded.push(&Word::unresolved(reference_to(name))),
            }
            rest = after_reference;
        } else {
            written.push('$');
            rest = after_dollar.strip_prefix('$').unwrap_or(after_dollar);
        }
    }
    written.push_str(rest);
    expanded.push(&Word::parse(&written));
    expanded
}

/// Returns a reference to a variable as a manifest writes it.
fn reference_to(variable: &str) -> String {
    format!("$({variable})")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::installs::word::Resolution;

    #[test]
    fn variables_are_expanded_as_by_the_kubelet() {
        let environment = Environment::from([("FIRST", Word::parse("priority"))]);
        let word = expand("$(FIRST),$(unknown) $$(FIRST) $5", &environment);
        assert_eq!(word.text, "priority,$(unknown) $(FIRST) $5");
        assert!(word.is_known_up_to("priority,".len()));
        assert_eq!(word.resolution_from(0), Resolution::Unresolved);
    }

    #[test]
    fn only_the_whole_variable_is_the_namespace_of_the_pod() {
        let environment = Environment::from([("NS", Word::pod_namespace(reference_to("NS")))]);
        for (text, expected) in [
            ("$(NS)", Resolution::PodNamespace),
            ("$(NS)-system", Resolution::Unresolved),
            ("team-$(NS)", Resolution::Unresolved),
        ] {
            assert_eq!(expand(text, &environment).resolution_from(0), expected);
        }
    }
}
