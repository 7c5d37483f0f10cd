//! The body of an answer, as a reader. The timeout is for each part of it, so a long log may take its time.

use std::io::{self, Cursor, Read};

use http_body_util::BodyExt;
use hyper::body::Bytes;
use kube::client::Body;

use super::Connection;

pub struct Stream<'a> {
    connection: &'a Connection,
    body: Body,
    part: Cursor<Bytes>,
}

impl<'a> Stream<'a> {
    pub(super) fn new(connection: &'a Connection, body: Body) -> Self {
        Self {
            connection,
            body,
            part: Cursor::default(),
        }
    }
}

impl Read for Stream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.part.position() == self.part.get_ref().len() as u64 {
            let next = super::wait(
                self.connection
                    .in_time(async { Ok(self.body.frame().await.transpose()?) }),
            )
            .flatten();
            let Some(frame) = next.map_err(io::Error::other)? else {
                return Ok(0);
            };
            self.part = Cursor::new(frame.into_data().unwrap_or_default());
        }
        self.part.read(buffer)
    }
}
