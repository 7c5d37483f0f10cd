//! A pattern that parses also compiles, and the shortcuts agree with the regex engine.
#![no_main]

use kops_priority::internals::{Pattern, match_all};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (text, id) = text
        .split_once('\n')
        .unwrap_or((text, "spot-a.example.com"));
    let Ok(pattern) = Pattern::new(text) else {
        return;
    };
    let is_match = pattern.matcher()(id);
    assert_eq!(
        is_match,
        !match_all(&[&pattern], &[id]).unwrap()[0].is_empty()
    );
    // In a group, no pattern takes the literal shortcut.
    if let Ok(grouped) = Pattern::new(&format!("(?:{text})")) {
        assert_eq!(is_match, grouped.matcher()(id));
    }
    if pattern.is_catch_all() && !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_graphic()) {
        assert!(is_match);
    }
});
