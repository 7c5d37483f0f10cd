//! A duration that parses is printed as text that parses to the same.
#![no_main]

use kops_priority::text::go::duration;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(parsed) = duration::parse(text) {
        assert_eq!(duration::parse(&duration::format(parsed)), Ok(parsed));
    }
});
