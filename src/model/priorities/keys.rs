//! Converts the key of a tier to a priority.
//!
//! Any of four programs may read a key, and each has its own rules: the autoscaler's two parsers,
//! kops, and the Helm chart. Each function here returns `None` if its program rejects the key.

use crate::model::version::Parser;
use crate::text::go::scalar::{self, Resolved};
use crate::text::yaml::Scalar;

/// The smallest float that is too large for an `i64`.
const TWO_TO_THE_63: f64 = i64::MAX as f64;

/// A tool that turns a YAML map in its own input into a payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapReader {
    /// kops reads `customPriorityExpanderConfig`.
    Kops,
    /// The Helm chart reads `expanderPriorities`.
    Helm,
}

/// Reads a key as `reader` does, or as the autoscaler's `parser` does if there is no such tool.
pub(super) fn read_key(key: &Scalar, parser: Parser, reader: Option<MapReader>) -> Option<i64> {
    match (reader, parser) {
        (Some(MapReader::Kops), _) => read_as_kops(key),
        (Some(MapReader::Helm), _) => Some(read_as_helm(key)),
        (None, Parser::YamlV2) => read_as_yaml_v2(key),
        (None, Parser::SigsYaml) => key.coerce_to_string().parse().ok(),
    }
}

/// kops writes the key without quotes, so it is resolved as YAML a second time.
fn read_as_kops(key: &Scalar) -> Option<i64> {
    match scalar::resolve(&key.coerce_to_string()) {
        Resolved::Int(number) => number.try_into().ok(),
        Resolved::Float(number) if number.fract() == 0.0 && number.abs() < TWO_TO_THE_63 => {
            Some(number as i64)
        }
        _ => None,
    }
}

/// The chart passes the key to the template function `int`, which returns 0 for invalid input.
fn read_as_helm(key: &Scalar) -> i64 {
    match scalar::parse_integer(&key.coerce_to_string()) {
        Some(number) => number.try_into().unwrap_or(0),
        None => 0,
    }
}

/// yaml.v2 converts any number to an integer, but it never converts a string.
fn read_as_yaml_v2(key: &Scalar) -> Option<i64> {
    match key.resolve() {
        Resolved::Null => Some(0),
        Resolved::Int(number) => number.try_into().ok(),
        // This one value passes yaml.v2's range check, and then overflows in the conversion.
        Resolved::Float(TWO_TO_THE_63) => Some(i64::MIN),
        Resolved::Float(number) if number < TWO_TO_THE_63 => Some(number as i64),
        Resolved::Float(_) | Resolved::Bool(_) | Resolved::Text => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::yaml::Quoting;

    /// Returns what yaml.v2, sigs.k8s.io/yaml, kops and Helm make of a key, in that order.
    fn readings(text: &str, quoting: Quoting) -> [Option<i64>; 4] {
        let key = Scalar::new(text.into(), quoting);
        [
            read_key(&key, Parser::YamlV2, None),
            read_key(&key, Parser::SigsYaml, None),
            read_key(&key, Parser::SigsYaml, Some(MapReader::Kops)),
            read_key(&key, Parser::SigsYaml, Some(MapReader::Helm)),
        ]
    }

    #[test]
    fn each_program_reads_a_key_by_its_own_rules() {
        assert_eq!(readings("010", Quoting::Plain), [Some(8); 4]);
        assert_eq!(
            readings("10", Quoting::Double),
            [None, Some(10), Some(10), Some(10)]
        );
        assert_eq!(
            readings("1.5", Quoting::Plain),
            [Some(1), None, None, Some(0)]
        );
        assert_eq!(
            readings("high", Quoting::Plain),
            [None, None, None, Some(0)]
        );
    }
}
