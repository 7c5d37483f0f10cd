//! Any text gives a tree or an error, with places that can be shown; and what we write reads back.
#![no_main]

use kops_priority::internals::{
    Dialect, Documents, Field, Source, Span, Terminal, foreign_content, write_yaml,
};

fn visit(field: Field) {
    field.place().text();
    if let Some(excerpt) = field.excerpt() {
        let last = excerpt
            .text
            .floor_char_boundary(excerpt.text.len().saturating_sub(1));
        let place = excerpt
            .place(Span::new(last, excerpt.text.len()))
            .expect("a scalar is in its file");
        assert!(place.span.start() >= field.place().span.start() && place.position().line > 0);
    }
    field.entries().chain(field.items()).for_each(visit);
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let source = Source::remote("input", text);
    for document in Documents::new(&source.text, Dialect::File) {
        match document {
            Ok(document) => visit(Field::root(&source, &document.root)),
            Err(error) => drop(Terminal::PLAIN.diagnostic(&error.to_diagnostic(&source), None)),
        }
    }
    foreign_content(&source);

    let written = write_yaml(&std::collections::BTreeMap::from([("key", text)]), None).unwrap();
    let document = Documents::new(&written, Dialect::Payload)
        .next()
        .unwrap()
        .unwrap();
    let value = &document.root.entries()[0].value;
    assert_eq!(
        (value.text(), value.describe_type()),
        (Some(text), "a string")
    );
});
