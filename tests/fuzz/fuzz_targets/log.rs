//! No log makes `why` panic, cite a line that is not there, or print what a terminal would act on.
#![no_main]

use kops_priority::analysis::why::{Account, Record};
use kops_priority::assemble::{self, Options, Selection};
use kops_priority::formats::events;
use kops_priority::formats::log::Log;
use kops_priority::model::autoscaler::Autoscaler;
use kops_priority::model::generate::PatternStyle;
use kops_priority::report::terminal::{self, Paint};
use kops_priority::report::why::{json, markdown, text};
use kops_priority::text::source::Source;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut record = Record::default();
    if let Ok(log) = Log::open("log", Box::new(bytes), "2026-06-01T00:00:00Z".parse().unwrap()) {
        log.read(|observation| record.observe(observation)).unwrap();
    }
    let saved = events::read(&Source::remote("events", String::from_utf8_lossy(bytes)));
    record.observe_events(saved.map(|saved| saved.events).unwrap_or_default());

    let options = Options { selection: Selection::Only, style: PatternStyle::Auto, flags: Autoscaler::default() };
    let Ok(mut cluster) = assemble::assemble(Vec::new(), &options).unwrap().clusters.remove(0) else { unreachable!() };
    cluster.listed_groups = record.groups();
    let account = Account::new(record, &cluster, None).unwrap();

    let lines = 1..=bytes.split(|byte| b"\r\n".contains(byte)).count() as u64;
    assert!(account.causes.iter().flat_map(|cause| &cause.evidence).all(|own| lines.contains(&own.line)));
    for report in [text::write(&account, Paint::PLAIN), markdown::write(&account), json::write(&account)] {
        assert!(!report.replace('\n', "").contains(terminal::is_active));
    }
});
