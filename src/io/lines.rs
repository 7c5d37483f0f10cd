//! The lines of interest in a stream of any size.

use std::io::{self, Read};

use flate2::read::MultiGzDecoder;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{SearcherBuilder, sinks};

use crate::text::limits;

pub struct LineFinder(RegexMatcher);

impl LineFinder {
    /// Finds the lines that hold one of these phrases.
    pub fn new(phrases: &[&str]) -> Self {
        let matcher = RegexMatcherBuilder::new()
            .fixed_strings(true)
            .line_terminator(Some(b'\n'))
            .build_many(phrases);
        Self(matcher.expect("the phrases are few and on one line each"))
    }

    /// Hands each such line to `take`, with its number. Gives the number of all lines.
    pub fn search(&self, reader: impl Read, mut take: impl FnMut(u64, &str)) -> io::Result<u64> {
        let mut reader = Counting {
            reader,
            breaks: 0,
            is_in_line: false,
        };
        let sink = sinks::Lossy(|number, line: &str| {
            // A lone carriage return ends a line too.
            line.trim_end()
                .split('\r')
                .zip(number..)
                .for_each(|(line, number)| take(number, line));
            Ok(true)
        });
        let mut searcher = SearcherBuilder::new()
            .heap_limit(Some(limits::LOG_LINE_BYTES))
            .build();
        let result = searcher.search_reader(&self.0, &mut reader, sink);
        result
            .map(|()| reader.breaks + u64::from(reader.is_in_line))
            .map_err(|error| {
                // The library has no type for this error.
                if error.to_string().contains("allocation limit") {
                    io::Error::other(format!(
                        "a line is longer than the limit of {} MiB",
                        limits::LOG_LINE_BYTES / limits::MIB
                    ))
                } else {
                    error
                }
            })
    }
}

struct Counting<R> {
    reader: R,
    breaks: u64,
    is_in_line: bool,
}

impl<R: Read> Read for Counting<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.reader.read(buffer)?;
        self.breaks += memchr::memchr_iter(b'\n', &buffer[..length]).count() as u64;
        self.is_in_line = buffer[..length]
            .last()
            .map_or(self.is_in_line, |last| !b"\n\0".contains(last));
        Ok(length)
    }
}

/// What a stream holds, if it is gzip, and else the stream itself.
pub fn unpacked<'a>(mut reader: Box<dyn Read + 'a>) -> io::Result<Box<dyn Read + 'a>> {
    let mut start = Vec::new();
    reader.by_ref().take(2).read_to_end(&mut start)?;
    let (is_gzip, whole) = (start == [0x1F, 0x8B], io::Cursor::new(start).chain(reader));
    Ok(if is_gzip {
        Box::new(Archive(MultiGzDecoder::new(whole)))
    } else {
        Box::new(whole)
    })
}

struct Archive<R>(MultiGzDecoder<R>);

impl<R: Read> Read for Archive<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| {
            io::Error::other(format!("the gzip archive is broken or cut short ({error})"))
        })
    }
}
