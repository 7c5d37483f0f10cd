//! Servers on loopback that do what a real API server cannot be made to.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::mpsc::{self, Receiver};
use std::thread;

pub struct Mock {
    pub address: SocketAddr,
    requests: Receiver<String>,
}

impl Mock {
    fn serve(handle: impl Fn(&str, TcpStream) + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (address, (sender, requests)) = (listener.local_addr().unwrap(), mpsc::channel());
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head = lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
                let _ = sender.send(head.clone());
                handle(&head, stream);
            }
        });
        Self { address, requests }
    }

    /// Gives every request the same answer.
    pub fn answering(status: u16, body: impl Into<String>) -> Self {
        let body = body.into();
        Self::serve(move |_, mut stream| {
            let length = body.len();
            let _ =
                write!(stream, "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n{body}");
        })
    }

    /// Sends `start`, and then nothing until the client leaves.
    pub fn hanging(start: &'static str) -> Self {
        Self::serve(move |_, mut stream| {
            let _ = stream.write_all(start.as_bytes()).and_then(|()| io::copy(&mut stream, &mut io::sink()));
        })
    }

    /// An HTTP proxy, for targets on loopback.
    pub fn proxy() -> Self {
        Self::serve(|head, mut client| {
            let target: SocketAddr = head.split(' ').nth(1).unwrap().parse().unwrap();
            assert!(target.ip().is_loopback());
            let server = TcpStream::connect(target).unwrap();
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
            for (mut from, mut to) in [(client.try_clone().unwrap(), server.try_clone().unwrap()), (server, client)] {
                thread::spawn(move || io::copy(&mut from, &mut to));
            }
        })
    }

    /// The heads of the requests since the last call.
    pub fn requests(&self) -> Vec<String> {
        self.requests.try_iter().collect()
    }
}
