//! Servers on loopback that do what a real API server cannot be made to.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::{fs, thread};

use rustls::{ServerConfig, ServerConnection};
use serde::Deserialize;
use serde_json::{Value, json};

pub struct Mock {
    pub address: SocketAddr,
    requests: Receiver<String>,
}

impl Mock {
    /// `handle` gets each connection, and a way to note what it was asked.
    fn listen(handle: impl Fn(TcpStream, &Sender<String>) + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (address, (sender, requests)) = (listener.local_addr().unwrap(), mpsc::channel());
        thread::spawn(move || {
            listener
                .incoming()
                .flatten()
                .for_each(|stream| handle(stream, &sender))
        });
        Self { address, requests }
    }

    fn serve(handle: impl Fn(&str, TcpStream) + Send + 'static) -> Self {
        Self::listen(move |stream, sender| {
            handle(&read_head(BufReader::new(&stream), sender), stream)
        })
    }

    /// Answers 429 with this `Retry-After`, and from then on with `body`.
    pub fn busy_once(seconds: u32, body: String) -> Self {
        let is_busy = AtomicBool::new(true);
        Self::serve(
            move |_, stream| match is_busy.swap(false, Ordering::Relaxed) {
                true => answer(stream, &format!("429 X\r\nretry-after: {seconds}"), ""),
                false => answer(stream, "200 X", &body),
            },
        )
    }

    /// A SOCKS5 proxy that wants a password, for IPv4 targets on loopback. It notes `user:password`.
    pub fn socks() -> Self {
        Self::listen(|mut client, sender| {
            let reader = client.try_clone().unwrap();
            let take = |count: u8| {
                let mut bytes = vec![0; count.into()];
                (&reader).read_exact(&mut bytes).map(|()| bytes).unwrap()
            };
            take(take(2)[1]);
            client.write_all(&[5, 2]).unwrap();
            let (user, password) = (take(take(2)[1]), take(take(1)[0]));
            sender
                .send(String::from_utf8([user, password].join(&b':')).unwrap())
                .unwrap();
            client.write_all(&[1, 0]).unwrap();
            let [.., a, b, c, d, high, low] = take(10)[..] else {
                unreachable!()
            };
            client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).unwrap();
            relay(
                client,
                ([a, b, c, d], u16::from_be_bytes([high, low])).into(),
            );
        })
    }

    /// A TLS server whose certificate is a self-signed authority, and that certificate.
    pub fn as_its_own_authority() -> (Self, String) {
        let (config, certificate) = self_signed();
        let server = Self::listen(move |mut stream, _| {
            drop(
                ServerConnection::new(config.clone())
                    .unwrap()
                    .complete_io(&mut stream),
            )
        });
        (server, certificate)
    }

    /// What an API server asks for a pod's log. It has that of the running container, and of the one before.
    pub fn kubelet(current: String, previous: String) -> Self {
        let (config, _) = self_signed();
        Self::listen(move |stream, sender| {
            let mut stream =
                rustls::StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), stream);
            let head = read_head(BufReader::new(&mut stream), sender);
            answer(
                stream,
                "200 X",
                if head.contains("previous=true") {
                    &previous
                } else {
                    &current
                },
            );
        })
    }

    /// Gives every request the same answer.
    pub fn answering(status: u16, body: impl Into<String>) -> Self {
        let body = body.into();
        Self::serve(move |_, stream| answer(stream, &format!("{status} X"), &body))
    }

    /// Answers each request with what `route` gives for its path.
    pub fn routing(route: impl Fn(&str) -> (u16, String) + Send + 'static) -> Self {
        Self::serve(move |head, stream| {
            let (status, body) = route(head.split(' ').nth(1).unwrap());
            answer(stream, &format!("{status} X"), body)
        })
    }

    /// Serves the files of a directory, under any path that ends in their name.
    pub fn files(directory: PathBuf) -> Self {
        Self::serve(move |head, stream| {
            match fs::read(
                directory.join(head.split(' ').nth(1).unwrap().rsplit('/').next().unwrap()),
            ) {
                Ok(bytes) => answer(stream, "200 X", bytes),
                Err(_) => answer(stream, "404 X", ""),
            }
        })
    }

    /// The comments of one pull request, as GitHub and GitLab list, add and edit them. The first is someone else's.
    pub fn forge() -> (Self, Arc<Mutex<Vec<Value>>>) {
        let comments = Arc::new(Mutex::new(vec![json!({"id": 0, "body": "Looks good"})]));
        let kept = Arc::clone(&comments);
        let server = Self::listen(move |stream, sender| {
            let (mut reader, mut comments) = (BufReader::new(&stream), kept.lock().unwrap());
            let head = read_head(&mut reader, sender);
            let mut request = head.split(' ');
            let (method, path) = (request.next().unwrap(), request.next().unwrap());
            if method != "GET" {
                let mut comment =
                    Value::deserialize(&mut serde_json::Deserializer::from_reader(reader)).unwrap();
                let id = if method == "POST" {
                    comments.len()
                } else {
                    path.rsplit('/').next().unwrap().parse().unwrap()
                };
                comment["id"] = json!(id);
                comments.truncate(id);
                comments.push(comment);
            }
            answer(&stream, "200 X", json!(*comments).to_string());
        });
        (server, comments)
    }

    /// Sends `start`, and then nothing until the client leaves.
    pub fn hanging(start: &'static str) -> Self {
        Self::serve(move |_, mut stream| {
            let _ = stream
                .write_all(start.as_bytes())
                .and_then(|()| io::copy(&mut stream, &mut io::sink()));
        })
    }

    /// An HTTP proxy, for targets on loopback.
    pub fn proxy() -> Self {
        Self::serve(|head, mut client| {
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
            relay(client, head.split(' ').nth(1).unwrap().parse().unwrap());
        })
    }

    /// The heads of the requests since the last call.
    pub fn requests(&self) -> Vec<String> {
        self.requests.try_iter().collect()
    }
}

/// A TLS setup whose certificate is a self-signed authority, and that certificate.
#[expect(deprecated, reason = "ring is the provider that kube uses")]
fn self_signed() -> (Arc<ServerConfig>, String) {
    let (key, mut params) = (
        rcgen::KeyPair::generate().unwrap(),
        rcgen::CertificateParams::new(["127.0.0.1".into()]).unwrap(),
    );
    params.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    let certificate = params.self_signed(&key).unwrap();
    let config =
        ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    let config = config
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth();
    let config = config.with_single_cert(
        vec![certificate.der().clone()],
        key.serialize_der().try_into().unwrap(),
    );
    (Arc::new(config.unwrap()), certificate.pem())
}

fn read_head(stream: impl BufRead, sender: &Sender<String>) -> String {
    let lines = stream.lines().map_while(Result::ok);
    let head = lines
        .take_while(|line| !line.is_empty())
        .collect::<Vec<_>>()
        .join("\n");
    let _ = sender.send(head.clone());
    head
}

fn answer(mut stream: impl Write, status: &str, body: impl AsRef<[u8]>) {
    let head = format!(
        "HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n",
        body.as_ref().len()
    );
    let _ = stream.write_all(&[head.as_bytes(), body.as_ref()].concat());
}

fn relay(client: TcpStream, target: SocketAddr) {
    assert!(target.ip().is_loopback());
    let server = TcpStream::connect(target).unwrap();
    for (mut from, mut to) in [
        (client.try_clone().unwrap(), server.try_clone().unwrap()),
        (server, client),
    ] {
        thread::spawn(move || io::copy(&mut from, &mut to));
    }
}
