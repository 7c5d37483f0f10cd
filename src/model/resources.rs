//! Amounts of CPU, memory and other resources.
//!
//! Kubernetes writes an amount as a *quantity*, such as `500m` or `1.5Gi`. Here every amount is an
//! integer that counts thousandths of the resource's unit: millicores, or thousandths of a byte.

use std::collections::BTreeMap;

pub(crate) const CPU: &str = "cpu";
pub(crate) const MEMORY: &str = "memory";
pub(crate) const GPU: &str = "nvidia.com/gpu";
pub(super) const EPHEMERAL_STORAGE: &str = "ephemeral-storage";

/// The amount that stands for one CPU, one GPU or one byte.
pub(crate) const UNIT: u64 = 1000;
pub(crate) const MIB: u64 = UNIT << 20;
pub(crate) const GIB: u64 = UNIT << 30;

/// The suffixes of a quantity that are powers of 1024, with their exponents.
const BINARY_SUFFIXES: [(&str, i32); 6] = [
    ("Ki", 1),
    ("Mi", 2),
    ("Gi", 3),
    ("Ti", 4),
    ("Pi", 5),
    ("Ei", 6),
];

/// The suffixes of a quantity that are powers of 1000, with their exponents.
const DECIMAL_SUFFIXES: [(&str, i32); 10] = [
    ("n", -3),
    ("u", -2),
    ("m", -1),
    ("", 0),
    ("k", 1),
    ("M", 2),
    ("G", 3),
    ("T", 4),
    ("P", 5),
    ("E", 6),
];

/// Amounts by the name of their resource.
#[derive(Clone, Default)]
pub struct Resources(pub BTreeMap<String, u64>);

impl Resources {
    /// Returns the amount of a resource, which is 0 if it is not listed.
    pub fn get(&self, name: &str) -> u64 {
        self.0.get(name).copied().unwrap_or(0)
    }

    /// Adds each amount of `other`.
    pub fn add(&mut self, other: &Self) {
        for (name, &amount) in &other.0 {
            let sum = self.get(name).saturating_add(amount);
            self.0.insert(name.clone(), sum);
        }
    }

    /// Raises each amount to at least that of `other`.
    pub fn raise_to(&mut self, other: &Self) {
        for (name, &amount) in &other.0 {
            let larger = self.get(name).max(amount);
            self.0.insert(name.clone(), larger);
        }
    }
}

/// Parses a quantity such as `500m`, `1.5Gi` or `1e3`. Returns `None` if it is invalid or negative.
pub(crate) fn parse_quantity(text: &str) -> Option<u64> {
    let text = text.strip_prefix('+').unwrap_or(text);
    let suffix = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let number: f64 = text[..text.len() - suffix.len()].parse().ok()?;
    Some((number * suffix_amount(suffix)?).round() as u64)
}

/// Returns the amount that the number 1 stands for when it has this suffix.
fn suffix_amount(suffix: &str) -> Option<f64> {
    if let Some(&(_, exponent)) = BINARY_SUFFIXES.iter().find(|(name, _)| *name == suffix) {
        return Some(1024_f64.powi(exponent) * UNIT as f64);
    }
    if let Some(&(_, exponent)) = DECIMAL_SUFFIXES.iter().find(|(name, _)| *name == suffix) {
        // `UNIT` is one more power of 1000.
        return Some(1000_f64.powi(exponent + 1));
    }
    let exponent: i16 = suffix.strip_prefix(['e', 'E'])?.parse().ok()?;
    Some(10_f64.powi(exponent.into()) * UNIT as f64)
}

/// Formats an amount of a resource the way people write it, such as `3900m`, `4` or `96Gi`.
pub(crate) fn format_quantity(resource: &str, amount: u64) -> String {
    if amount >= GIB && amount.is_multiple_of(GIB) {
        format!("{}Gi", amount / GIB)
    } else if amount >= MIB && resource != CPU {
        format!("{}Mi", amount.div_ceil(MIB))
    } else if amount.is_multiple_of(UNIT) {
        (amount / UNIT).to_string()
    } else {
        format!("{amount}m")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantities_are_read_as_kubernetes_reads_them() {
        for (text, amount) in [
            ("500m", 500),
            ("0.1", 100),
            ("+2", 2000),
            ("1.5Gi", 1536 * MIB),
            ("8G", 8_000_000_000_000),
            ("12e3", 12_000_000),
        ] {
            assert_eq!(parse_quantity(text), Some(amount), "{text}");
        }
        for text in ["", "12GB", "1 Gi", "1gi", "1K", "-1", "Mi", "1.2.3", "1e"] {
            assert_eq!(parse_quantity(text), None, "{text}");
        }
    }

    #[test]
    fn amounts_are_formatted_in_the_usual_units() {
        assert_eq!(format_quantity(CPU, 3900), "3900m");
        assert_eq!(format_quantity(CPU, 4 * UNIT), "4");
        assert_eq!(format_quantity(MEMORY, 96 * GIB), "96Gi");
        assert_eq!(format_quantity(MEMORY, 1536 * MIB), "1536Mi");
    }
}
