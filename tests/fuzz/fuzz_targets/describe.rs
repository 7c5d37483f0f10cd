//! `kubectl describe` text, and all else that `--live` and `--groups` take, never panics.
#![no_main]

use kops_priority::internals::{Source, Version, read_configmap, read_groups};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let source = Source::remote("saved", text);
    if let Ok((Some(configmap), _)) = read_configmap(&source, "kube-system") {
        let flaws = configmap
            .load(Version::Unknown)
            .map(|payload| payload.flaws)
            .unwrap_or_default();
        for place in flaws.into_iter().filter_map(|flaw| flaw.place) {
            assert!(place.text().len() <= text.len() && place.position().column > 0);
        }
    }
    let _ = read_groups(&source);
});
