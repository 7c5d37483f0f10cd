//! Reading from a cluster. It only ever sends GET, and no message holds a credential.

mod client;
mod context;
mod exec;
mod kubeconfig;
mod stream;

use std::error::Error;
use std::io;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use http::{Request, Response, StatusCode};
use http_body_util::{BodyExt, Limited};
use kube::client::Body;
use kube::core::Status;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde::de::IgnoredAny;
use tokio::runtime::{Builder, Runtime};
use tower::BoxError;

pub use self::context::{Target, TargetKind};
pub use self::kubeconfig::{Access, Kubeconfig};
pub use self::stream::Stream;
use crate::text::diagnostic::{Diagnostic, Kind, Result};
use crate::text::go::duration;
use crate::text::limits;
use crate::text::source::Source;

/// As in kubectl.
const MOST_RETRIES: usize = 10;
/// A name is looked up on a thread, and the C library reserves 64 MiB of addresses for each thread.
const LOOKUP_THREADS: usize = 3;
const PATH_SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.');

pub struct Connection {
    pub context: String,
    /// Host and port only, as a URL may hold a password.
    server: String,
    client: kube::Client,
    timeout: Duration,
}

pub enum Lookup {
    Found(Arc<Source>),
    /// The API server knows the kind, but has no such object.
    NoObject,
    /// A 404 that is not about the object: an unknown kind, or a server that is something else.
    NoPath,
}

/// What every list has, and a proxy's login page does not.
#[derive(Deserialize)]
struct List {
    #[serde(rename = "items")]
    _items: IgnoredAny,
}

/// Runs `work` to its end. All connections share this one thread.
pub fn wait<T>(work: impl Future<Output = T>) -> Result<T> {
    // It is never dropped, since that would wait for a name lookup that hangs.
    static RUNTIME: LazyLock<io::Result<Runtime>> = LazyLock::new(|| {
        Builder::new_current_thread()
            .enable_all()
            .max_blocking_threads(LOOKUP_THREADS)
            .build()
    });
    match &*RUNTIME {
        Ok(runtime) => Ok(runtime.block_on(work)),
        Err(error) => Err(Diagnostic::error(format!(
            "cannot set up networking: {error}"
        ))),
    }
}

impl Connection {
    /// `timeout` is for the credential plugin, and for each request. Zero is for ever.
    pub async fn open(access: &Access, timeout: Duration) -> Result<Self> {
        let timeout = if timeout.is_zero() {
            Duration::MAX
        } else {
            timeout
        };
        let (client, server) = client::build(access, timeout).await?;
        Ok(Self {
            context: access.context.clone(),
            server,
            client,
            timeout,
        })
    }

    /// The object `name` of a collection. `what` describes it for messages, and `label` names its text.
    pub async fn object(
        &self,
        collection: &str,
        name: &str,
        what: &str,
        label: &str,
    ) -> Result<Lookup> {
        let (code, body) = self
            .read(&format!("{collection}/{}", escaped(name)))
            .await?;
        let is_about_it = |status: Status| {
            status.reason == "NotFound"
                && status.details.is_some_and(|details| details.name == name)
        };
        match code {
            StatusCode::OK => Ok(Lookup::Found(Source::remote(
                format!("{}/{label}", self.context),
                body,
            ))),
            StatusCode::NOT_FOUND if serde_json::from_str(&body).is_ok_and(is_about_it) => {
                Ok(Lookup::NoObject)
            }
            StatusCode::NOT_FOUND => Ok(Lookup::NoPath),
            _ => Err(self.refusal(code, "get", what)),
        }
    }

    /// The objects of a collection, whose path may end in a query.
    pub async fn list(&self, path: &str, what: &str, label: &str) -> Result<Arc<Source>> {
        match self.read(path).await? {
            (StatusCode::OK, body) if serde_json::from_str::<List>(&body).is_err() => {
                Err(self.not_an_api_server("something that is no list"))
            }
            (StatusCode::OK, body) => Ok(Source::remote(format!("{}/{label}", self.context), body)),
            (code, _) => Err(self.refusal(code, "list", what)),
        }
    }

    /// An answer of any size, to be read as it comes.
    pub async fn stream(&self, path: &str, what: &str) -> Result<Stream<'_>> {
        let (head, body) = self.in_time(self.send(path)).await?.into_parts();
        if head.status == StatusCode::OK {
            Ok(Stream::new(self, body))
        } else {
            Err(self.refusal(head.status, "get", what))
        }
    }

    async fn read(&self, path: &str) -> Result<(StatusCode, String)> {
        self.in_time(async {
            let (head, body) = self.send(path).await?.into_parts();
            let body = Limited::new(body, limits::FILE_BYTES)
                .collect()
                .await?
                .to_bytes();
            Ok((head.status, String::from_utf8_lossy(&body).into_owned()))
        })
        .await
    }

    /// Asks again for as long as the server says to and the timeout allows.
    async fn send(&self, path: &str) -> Result<Response<Body>, BoxError> {
        let (start, mut retries) = (Instant::now(), 0..MOST_RETRIES);
        loop {
            let request = Request::get(path)
                .header("Accept", "application/json, */*")
                .header(
                    "User-Agent",
                    concat!("kops-priority/", env!("CARGO_PKG_VERSION")),
                );
            let response = self.client.send(request.body(Body::empty())?).await?;

            match retry_after(&response)
                .filter(|&pause| start.elapsed() + pause < self.timeout && retries.next().is_some())
            {
                Some(pause) => tokio::time::sleep(pause).await,
                None => return Ok(response),
            }
        }
    }

    async fn in_time<T>(&self, work: impl Future<Output = Result<T, BoxError>>) -> Result<T> {
        match tokio::time::timeout(self.timeout, work).await {
            Ok(Ok(answer)) => Ok(answer),
            Ok(Err(error)) => Err(self.unreachable(&root_cause(&*error))),
            Err(_) => Err(self
                .failure(format!(
                    "timed out: no answer from {} within {}",
                    self.server,
                    duration::format(self.timeout)
                ))
                .help("check the network and the VPN, or raise --request-timeout")),
        }
    }

    /// The body is not shown, as a proxy may echo our headers in it.
    fn refusal(&self, code: StatusCode, verb: &str, what: &str) -> Diagnostic {
        match code {
            StatusCode::UNAUTHORIZED => {
                self.failure("the API server refused the credentials (401 Unauthorized); they may have expired").help(
                    "log in again, with kops by `kops export kubeconfig --admin`; a server on http:// gets no \
                     credentials",
                )
            }
            StatusCode::FORBIDDEN => self
                .failure(format!("this account has no permission to {verb} {what} (403 Forbidden)"))
                .of_kind(Kind::Withheld)
                .help(format!("grant it `{verb}` on that")),
            StatusCode::NOT_FOUND => self
                .failure(format!("{} does not serve {what} (404 Not Found)", self.server))
                .of_kind(Kind::Withheld)
                .help("check the context's server"),
            _ => self
                .failure(format!("{} answered {code}", self.server))
                .help("check the cluster's health, and try again"),
        }
    }

    pub fn failure(&self, cause: impl AsRef<str>) -> Diagnostic {
        Diagnostic::error(format!(
            "cannot read from context {}: {}",
            self.context,
            cause.as_ref()
        ))
    }

    fn unreachable(&self, cause: &str) -> Diagnostic {
        if cause.contains("CaUsedAsEndEntity") {
            let failure = self.failure(format!(
                "{} presents a certificate authority as its own certificate, which we refuse",
                self.server
            ));
            return failure.help(
                "give the server a certificate that the authority has signed, or pipe `kubectl get` into \
                 `kops-priority diff --live -`",
            );
        }
        if cause.to_lowercase().contains("certificate") {
            let help = "check the context's certificate authority and client certificate; `kops export kubeconfig` \
                renews them";
            return self
                .failure(format!("TLS with {} failed: {cause}", self.server))
                .help(help);
        }
        self.failure(format!("{} is unreachable: {cause}", self.server))
            .help("check the network, the VPN and the context's server")
    }

    pub fn not_an_api_server(&self, answer: &str) -> Diagnostic {
        self.failure(format!(
            "{} answered {answer}, which no API server would",
            self.server
        ))
        .help("check the context's server")
    }
}

/// A name or a value, for a URL's path or query.
pub fn escaped(text: &str) -> String {
    utf8_percent_encode(text, PATH_SEGMENT).to_string()
}

/// How long a busy server asks us to wait.
fn retry_after(response: &Response<Body>) -> Option<Duration> {
    let seconds: u32 = response
        .headers()
        .get("Retry-After")?
        .to_str()
        .ok()?
        .trim()
        .parse()
        .ok()?;
    (response.status() == StatusCode::TOO_MANY_REQUESTS || response.status().is_server_error())
        .then(|| Duration::from_secs(seconds.into()))
}

fn root_cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |&error| error.source())
        .last()
        .map(ToString::to_string)
        .unwrap_or_default()
}
