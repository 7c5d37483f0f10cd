//! Amounts of CPU, memory and other resources, as Kubernetes writes them.

use std::collections::BTreeMap;

pub const CPU: &str = "cpu";
pub const MEMORY: &str = "memory";
pub const GPU: &str = "nvidia.com/gpu";
pub const STORAGE: &str = "ephemeral-storage";

/// Amounts are in thousandths, so this is one CPU or one byte.
pub const UNIT: u64 = 1000;
pub const MIB: u64 = UNIT << 20;
pub const GIB: u64 = UNIT << 30;

/// By the name of the resource.
#[derive(Clone, Default)]
pub struct Resources(pub BTreeMap<String, u64>);

impl Resources {
    pub fn get(&self, name: &str) -> u64 {
        self.0.get(name).copied().unwrap_or(0)
    }

    pub fn add(&mut self, other: &Self) {
        for (name, &amount) in &other.0 {
            self.0
                .insert(name.clone(), self.get(name).saturating_add(amount));
        }
    }

    /// Takes the larger of each amount.
    pub fn raise_to(&mut self, other: &Self) {
        for (name, &amount) in &other.0 {
            self.0.insert(name.clone(), self.get(name).max(amount));
        }
    }
}

/// `None` unless it is a quantity that is not negative, such as `500m`, `1.5Gi` or `1e3`.
pub fn parse(text: &str) -> Option<u64> {
    let text = text.strip_prefix('+').unwrap_or(text);
    let (number, suffix) = text.split_at(
        text.find(|character: char| !character.is_ascii_digit() && character != '.')
            .unwrap_or(text.len()),
    );
    let position = |suffixes: &[&str]| {
        suffixes
            .iter()
            .position(|known| *known == suffix)
            .map(|at| at as i32)
    };
    let factor = match (
        position(&["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"]),
        position(&["n", "u", "m", "", "k", "M", "G", "T", "P", "E"]),
    ) {
        (Some(power), _) => 1024_f64.powi(power) * 1000.0,
        (_, Some(power)) => 1000_f64.powi(power - 2),
        _ => 10_f64.powi(suffix.strip_prefix(['e', 'E'])?.parse::<i16>().ok()?.into()) * 1000.0,
    };
    Some((number.parse::<f64>().ok()? * factor).round() as u64)
}

/// As people write it: `3900m`, `4`, `96Gi`.
pub fn format(name: &str, amount: u64) -> String {
    match amount {
        GIB.. if amount.is_multiple_of(GIB) => format!("{}Gi", amount / GIB),
        MIB.. if name != CPU => format!("{}Mi", amount.div_ceil(MIB)),
        _ if amount.is_multiple_of(UNIT) => (amount / UNIT).to_string(),
        _ => format!("{amount}m"),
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
            assert_eq!(parse(text), Some(amount), "{text}");
        }
        for text in ["", "12GB", "1 Gi", "1gi", "1K", "-1", "Mi", "1.2.3", "1e"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
