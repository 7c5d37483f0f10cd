//! No log makes `why` panic, cite a line that is not there, or print what a terminal would act on.
#![no_main]

use std::io::Read;
use std::path::PathBuf;

use flate2::Compression;
use flate2::read::GzEncoder;
use kops_priority::internals::{
    Diagnosis, FILTER, FileTree, Format, FoundFiles, LogCollector, Plan, Printed, Selection,
    Source, Terminal, is_active, load, read_events,
};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut plan = Plan::infer(
        FoundFiles::default(),
        &FileTree::new(PathBuf::new(), &[], FILTER).unwrap(),
        None,
    );
    plan.select(&Selection::All).unwrap();
    let Ok(mut cluster) = load(plan).clusters.remove(0) else {
        unreachable!()
    };

    // Half of the inputs are packed, as chance would never make a sound archive.
    let is_packed = bytes.len().is_multiple_of(2) || bytes.starts_with(&[0x1F, 0x8B]);
    let reader: Box<dyn Read> = if is_packed {
        Box::new(GzEncoder::new(bytes, Compression::fast()))
    } else {
        Box::new(bytes)
    };
    let mut inquiry = LogCollector::new(None, "2027-01-01T00:00:00Z".parse().unwrap());
    if let Ok(log) = inquiry.open_log("log", reader) {
        inquiry.read_log(log).unwrap();
    }
    inquiry.add_saved_state(
        read_events(&Source::remote("events", String::from_utf8_lossy(bytes))).unwrap_or_default(),
        &mut cluster,
    );
    let Ok(account) = inquiry
        .finish(&mut cluster)
        .and_then(|reading| Diagnosis::new(reading, &cluster, None))
    else {
        return;
    };

    let lines = 1..=bytes.split(|byte| b"\r\n".contains(byte)).count() as u64;
    assert!(
        account
            .causes
            .iter()
            .flat_map(|cause| &cause.evidence)
            .all(|own| lines.contains(&own.line))
    );
    for format in [Format::Text, Format::Markdown, Format::Json] {
        let report = Printed::new(&account, format, Terminal::PLAIN).into_string();
        assert!(!report.replace('\n', "").contains(is_active));
    }
});
