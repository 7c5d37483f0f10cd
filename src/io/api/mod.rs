//! Reading from a cluster. It only ever sends GET, and no message holds a credential.

mod client;
mod exec;
mod kubeconfig;

use std::error::Error;
use std::path::Path;
use std::time::{Duration, Instant};

use http::{Request, StatusCode};
use http_body_util::{BodyExt, Limited};
use k8s_openapi::api::core::v1 as core;
use kube::client::Body;
use kube::core::Status;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use tokio::runtime::Runtime;

use self::kubeconfig::Kubeconfig;
use crate::formats::karpenter;
use crate::formats::karpenter::LiveWeights;
use crate::model::configmap::{ConfigMap, Content, Datum, Form, Metadata};
use crate::model::fleet::Located;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::go::duration;
use crate::text::limits;
use crate::text::source::{Source, Span};
use crate::text::yaml::Excerpt;

/// As in kubectl.
const MOST_RETRIES: usize = 10;
const PATH_SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.');

pub struct Options<'a> {
    pub kubeconfig: Option<&'a Path>,
    pub context: Option<&'a str>,
    /// A context of this name is preferred to the current one.
    pub cluster: Option<&'a str>,
    /// For the credential plugin, and for each request. Zero is for ever.
    pub timeout: Duration,
}

pub struct Connection {
    pub context: String,
    /// Host and port only, as a URL may hold a password.
    server: String,
    client: kube::Client,
    timeout: Duration,
    /// Only `drop` takes it.
    runtime: Option<Runtime>,
}

enum Answer {
    Found(Vec<u8>),
    /// The API server knows the kind, but has no such object.
    NoObject,
    /// A 404 that is not about the object: an unknown kind, or a server that is something else.
    NoPath,
}

impl Connection {
    pub fn open(options: &Options, warnings: &mut Vec<Diagnostic>) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| Diagnostic::error(format!("cannot set up networking: {error}")))?;
        let kubeconfig = Kubeconfig::load(options.kubeconfig)?;
        let context = match options.context.or(options.cluster.filter(|name| kubeconfig.has_context(name))) {
            Some(context) => context,
            None => {
                let (context, warning) = kubeconfig.current_context(options.cluster)?;
                warnings.extend(warning);
                context
            }
        };
        let access = kubeconfig.access(context)?;
        let (client, server) = runtime.block_on(async { client::build(&access, options.timeout) })?;
        Ok(Self { context: access.context, server, client, timeout: options.timeout, runtime: Some(runtime) })
    }

    /// `None` only if the API server says that this very ConfigMap does not exist.
    pub fn configmap(&self, namespace: &str, name: &str) -> Result<Option<ConfigMap>> {
        let what = format!("the ConfigMap {namespace}/{name}");
        let body = match self.get(&format!("/api/v1/namespaces/{namespace}/configmaps"), name, &what)? {
            Answer::Found(body) => body,
            Answer::NoObject => return Ok(None),
            Answer::NoPath => return Err(self.not_an_api_server("404 Not Found")),
        };
        let object = serde_json::from_slice::<core::ConfigMap>(&body)
            .ok()
            .filter(|object| object.metadata.name.as_deref() == Some(name));
        let object = object.ok_or_else(|| self.not_an_api_server("something that is not the ConfigMap"))?;

        let label = format!("{}/{namespace}/{name}", self.context);
        let place = Source::remote(&label, name).place(Span::new(0, name.len()));
        let datum = |(key, text): (String, String)| {
            let source = Source::remote(&label, text);
            Datum {
                key: Located { value: key, place: source.place(Span::at(0)) },
                content: Content::Text(Excerpt::whole(&source)),
            }
        };
        let metadata = Metadata {
            name: Located { value: name.to_owned(), place: place.clone() },
            namespace: None,
            labels: object.metadata.labels.unwrap_or_default(),
            annotations: object.metadata.annotations.unwrap_or_default(),
        };
        Ok(Some(ConfigMap {
            form: Form::Object(metadata),
            place,
            data: object.data.into_iter().flatten().map(datum).collect(),
        }))
    }

    /// The weights of those of the named pools that exist.
    pub fn node_pools<'a>(&self, names: impl IntoIterator<Item = &'a String>) -> Result<LiveWeights> {
        let mut weights = LiveWeights::new();
        for name in names {
            match self.get(
                &format!("/apis/{}/nodepools", karpenter::API_VERSION),
                name,
                &format!("the NodePool {name}"),
            )? {
                Answer::Found(body) => {
                    let pool = serde_json::from_slice::<serde_json::Value>(&body)
                        .ok()
                        .filter(|pool| pool["kind"] == "NodePool");
                    let pool = pool.ok_or_else(|| self.not_an_api_server("something that is not the NodePool"))?;
                    weights.insert(name.clone(), pool["spec"]["weight"].as_i64());
                }
                Answer::NoObject => {}
                Answer::NoPath => {
                    return Err(self
                        .failure(format!("the cluster has no CRD for NodePools of {}", karpenter::API_VERSION))
                        .help("install Karpenter, or check the context"));
                }
            }
        }
        Ok(weights)
    }

    fn get(&self, collection: &str, name: &str, what: &str) -> Result<Answer> {
        let (code, body) = self.exchange(&format!("{collection}/{}", utf8_percent_encode(name, PATH_SEGMENT)))?;
        let status = || serde_json::from_slice::<Status>(&body).ok();
        let is_about_it =
            |status: Status| status.reason == "NotFound" && status.details.is_some_and(|details| details.name == name);
        match code {
            StatusCode::OK => Ok(Answer::Found(body)),
            StatusCode::NOT_FOUND if status().is_some_and(is_about_it) => Ok(Answer::NoObject),
            StatusCode::NOT_FOUND => Ok(Answer::NoPath),
            StatusCode::UNAUTHORIZED => Err(self
                .failure("the API server refused the credentials (401 Unauthorized); they may have expired")
                .help("log in again, with kops by `kops export kubeconfig --admin`; a server on http:// gets no credentials")),
            StatusCode::FORBIDDEN => Err(self
                .failure(format!("this account has no permission to get {what} (403 Forbidden)"))
                .help("grant it `get` on that one object")),
            // The body is not shown, as a proxy may echo our headers in it.
            _ => Err(self
                .failure(format!("{} answered {code}", self.server))
                .help("check the cluster's health, and try again")),
        }
    }

    fn exchange(&self, path: &str) -> Result<(StatusCode, Vec<u8>)> {
        let timeout = if self.timeout.is_zero() { Duration::MAX } else { self.timeout };
        let start = Instant::now();
        let exchange = async {
            let mut retries = 0..MOST_RETRIES;
            loop {
                let request = Request::get(path)
                    .header("Accept", "application/json")
                    .header("User-Agent", concat!("kops-priority/", env!("CARGO_PKG_VERSION")));
                let (head, body) = self.client.send(request.body(Body::empty())?).await?.into_parts();
                match retry_after(&head).filter(|&pause| start.elapsed() + pause < timeout && retries.next().is_some())
                {
                    Some(pause) => tokio::time::sleep(pause).await,
                    None => {
                        let body = Limited::new(body, limits::FILE_BYTES).collect().await?.to_bytes().to_vec();
                        return Ok::<_, Box<dyn Error + Send + Sync>>((head.status, body));
                    }
                }
            }
        };
        let runtime = self.runtime.as_ref().expect("the runtime lives as long as the connection");
        match runtime.block_on(async { tokio::time::timeout(timeout, exchange).await }) {
            Ok(Ok(answer)) => Ok(answer),
            Ok(Err(error)) => Err(self.unreachable(&root_cause(&*error))),
            Err(_) => Err(self
                .failure(format!("timed out: no answer from {} within {}", self.server, duration::format(timeout)))
                .help("check the network and the VPN, or raise --request-timeout")),
        }
    }

    fn failure(&self, cause: impl AsRef<str>) -> Diagnostic {
        Diagnostic::error(format!("cannot read from context {}: {}", self.context, cause.as_ref()))
    }

    fn unreachable(&self, cause: &str) -> Diagnostic {
        if cause.contains("CaUsedAsEndEntity") {
            let failure = self.failure(format!(
                "{} presents a certificate authority as its own certificate, which we refuse",
                self.server
            ));
            return failure.help(
                "give the server a certificate that the authority has signed, or pipe `kubectl get` into --live -",
            );
        }
        if cause.to_lowercase().contains("certificate") {
            let help = "check the context's certificate authority and client certificate; `kops export kubeconfig` renews them";
            return self.failure(format!("TLS with {} failed: {cause}", self.server)).help(help);
        }
        self.failure(format!("{} is unreachable: {cause}", self.server))
            .help("check the network, the VPN and the context's server")
    }

    fn not_an_api_server(&self, answer: &str) -> Diagnostic {
        self.failure(format!("{} answered {answer}, which no API server would", self.server))
            .help("check the context's server")
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // A plain drop would wait for a name lookup that hangs.
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

/// How long a busy server asks us to wait.
fn retry_after(head: &http::response::Parts) -> Option<Duration> {
    let seconds: u32 = head.headers.get("Retry-After")?.to_str().ok()?.trim().parse().ok()?;
    (head.status == StatusCode::TOO_MANY_REQUESTS || head.status.is_server_error())
        .then(|| Duration::from_secs(seconds.into()))
}

fn root_cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |&error| error.source()).last().map(ToString::to_string).unwrap_or_default()
}
