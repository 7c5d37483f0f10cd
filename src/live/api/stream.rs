//! Exposes a response of any size, such as a container's log, as a blocking reader.

use std::io::{self, Cursor, Read};

use http_body_util::BodyExt;
use hyper::body::Bytes;
use kube::client::Body;

use super::connection::Connection;
use super::runtime;
use crate::text::diagnostic::Result;

/// The body of a response, which is received as it is read.
///
/// The connection's timeout applies to each chunk, so a long log may take longer as a whole.
/// Reading blocks on the runtime, so it must not be done from asynchronous code.
pub(crate) struct Stream<'a> {
    connection: &'a Connection,
    body: Body,
    /// The chunk that was received last, and how much of it has been read.
    chunk: Cursor<Bytes>,
}

impl<'a> Stream<'a> {
    /// Requests `path`. Error messages refer to it by `description`.
    pub(in crate::live) async fn open(
        connection: &'a Connection,
        path: &str,
        description: &str,
    ) -> Result<Self> {
        Ok(Self {
            connection,
            body: connection.get_body(path, description).await?,
            chunk: Cursor::default(),
        })
    }

    fn is_chunk_consumed(&self) -> bool {
        self.chunk.position() == self.chunk.get_ref().len() as u64
    }

    /// Waits for the next chunk, which may be empty. Returns `None` at the end of the body.
    fn receive_chunk(&mut self) -> Result<Option<Bytes>> {
        let next_frame = async { Ok(self.body.frame().await.transpose()?) };
        let frame = runtime::block_on(self.connection.run_with_timeout(next_frame))??;
        Ok(frame.map(|frame| frame.into_data().unwrap_or_default()))
    }
}

impl Read for Stream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.is_chunk_consumed() {
            match self.receive_chunk().map_err(io::Error::other)? {
                Some(chunk) => self.chunk = Cursor::new(chunk),
                None => return Ok(0),
            }
        }
        self.chunk.read(buffer)
    }
}
