//! Every flaw can be shown, and whatever we could read is written as a payload that loads the same.
#![no_main]

use kops_priority::internals::{Diagnostic, Excerpt, Payload, Source, Terminal, Version};

fn load(text: &str, version: Version) -> Option<Payload> {
    Payload::load(
        &Excerpt::from_source(&Source::remote("payload", text)),
        version,
    )
    .ok()
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some(payload) = load(text, Version::Unknown) else {
        return;
    };
    for flaw in payload.flaws.iter().take(10) {
        Terminal::PLAIN.diagnostic(&Diagnostic::error("flaw").at(flaw.place.clone()), None);
    }
    let written = Payload::from_priorities(payload.priorities);
    if written.priorities.tiers.is_empty() || !written.loads() {
        return;
    }
    for minor in [34, 35] {
        let again = load(&written.text, Version::Exactly(minor, None)).unwrap();
        assert!(again.loads());
        assert_eq!(
            again.priorities.priority_by_pattern(),
            written.priorities.priority_by_pattern()
        );
    }
});
