//! A duration that parses is printed as text that parses to the same.
#![no_main]

use kops_priority::internals::{format_duration, parse_duration};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(parsed) = parse_duration(text) {
        assert_eq!(parse_duration(&format_duration(parsed)), Ok(parsed));
    }
});
