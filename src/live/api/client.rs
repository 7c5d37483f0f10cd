//! An HTTP client for one context. kube's own builder leaves Nagle's algorithm on, which costs 40 ms,
//! and takes proxies and credentials differently from kubectl.

use std::net::IpAddr;
use std::time::Duration;
use std::{env, fs};

use http::Uri;
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::legacy::connect::{Connection, HttpConnector};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use hyper_util::rt::TokioExecutor;
use kube::client::{Body, ConfigExt};
use kube::config::AuthInfo;
use kube::{Client, Config};
use secrecy::ExposeSecret;
use tower::{BoxError, Service, ServiceBuilder};

use super::kubeconfig::Access;
use super::{exec, root_cause};
use crate::text::diagnostic::{Diagnostic, Result};

/// The client, and the server's name for messages. That is host and port only, as a URL may hold a password.
pub(super) async fn build(access: &Access, timeout: Duration) -> Result<(Client, String)> {
    let Access {
        context,
        cluster,
        user,
    } = access;
    let fault = |cause: &str, help: &str| {
        Diagnostic::error(format!("cannot use context {context}: {cause}")).help(help)
    };
    let url = cluster
        .server
        .as_deref()
        .and_then(|url| url.parse::<Uri>().ok())
        .filter(|url| url.scheme().is_some());
    let url = url.ok_or_else(|| {
        fault(
            "its server is no URL",
            "start it with https:// in the kubeconfig",
        )
    })?;

    let mut config = Config::new(url.clone());
    config.root_cert = access
        .authorities()
        .map_err(|cause| fault(&cause, "check it in the kubeconfig"))?;
    config.accept_invalid_certs = cluster.insecure_skip_tls_verify == Some(true);
    config.tls_server_name.clone_from(&cluster.tls_server_name);
    // As in kubectl, no credential is sent in clear.
    if url.scheme_str() == Some("https") {
        config.auth_info = user.clone();
        read_token_file(&mut config.auth_info)?;
        exec::log_in(&mut config.auth_info, cluster, timeout).await?;
    }
    if !has_sendable_token(&config.auth_info) {
        return Err(fault(
            "its token holds a line break or a character past ASCII",
            "paste it again, on one line",
        ));
    }

    let proxy = match &cluster.proxy_url {
        Some(proxy) => Some(
            Matcher::builder()
                .all(proxy)
                .build()
                .intercept(&url)
                .ok_or_else(|| unknown_proxy(context))?,
        ),
        None => proxy_of_environment(&url),
    };
    let host = |url: &Uri| {
        url.authority()
            .and_then(|all| all.as_str().rsplit('@').next())
            .unwrap_or_default()
            .to_owned()
    };
    let through = proxy
        .as_ref()
        .map(|proxy| format!(", through the proxy {}", host(proxy.uri())))
        .unwrap_or_default();
    let client = connect(&config, proxy.as_ref()).ok_or_else(|| unknown_proxy(context))?;
    Ok((
        client.map_err(|error| unusable(context, &error))?,
        host(&url) + &through,
    ))
}

/// `None` for a kind of proxy that we cannot speak to.
fn connect(config: &Config, proxy: Option<&Intercept>) -> Option<kube::Result<Client>> {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    let Some(proxy) = proxy else {
        return Some(over(tcp, config));
    };
    match proxy.uri().scheme_str()? {
        "socks5" | "socks5h" => {
            let socks = SocksV5::new(proxy.uri().clone(), tcp);
            Some(match proxy.raw_auth() {
                Some((user, password)) => over(
                    socks.with_auth(user.to_owned(), password.to_owned()),
                    config,
                ),
                None => over(socks, config),
            })
        }
        "http" | "https" => Some(config.rustls_https_connector_with_connector(tcp).and_then(
            |to_proxy| {
                let tunnel = Tunnel::new(proxy.uri().clone(), to_proxy);
                match proxy.basic_auth() {
                    Some(header) => over(tunnel.with_auth(header.clone()), config),
                    None => over(tunnel, config),
                }
            },
        )),
        _ => None,
    }
}

fn over<C>(connector: C, config: &Config) -> kube::Result<Client>
where
    C: Service<Uri, Future: Send, Error: Into<BoxError>> + Clone + Send + Sync + 'static,
    C::Response: Connection + hyper::rt::Read + hyper::rt::Write + Send + Unpin,
{
    let tls = config.rustls_https_connector_with_connector(connector)?;
    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .option_layer(config.auth_layer()?)
        .layer(config.extra_headers_layer()?)
        .map_err(BoxError::from)
        .service(
            hyper_util::client::legacy::Client::builder(TokioExecutor::new()).build::<_, Body>(tls),
        );
    Ok(Client::new(service, &config.default_namespace))
}

/// As in Go, loopback has no proxy, and an entry of `NO_PROXY` may have a port or start with `*`.
fn proxy_of_environment(url: &Uri) -> Option<Intercept> {
    let variable = |name: &str| {
        [name, &name.to_lowercase()]
            .iter()
            .filter_map(|name| env::var(name).ok())
            .find(|value| !value.is_empty())
            .unwrap_or_default()
    };
    let host = url.host()?.trim_matches(['[', ']']);
    let (exceptions, port) = (
        variable("NO_PROXY"),
        format!(":{}", url.port_u16().unwrap_or(443)),
    );
    let exceptions: Vec<&str> = exceptions.split(',').map(str::trim).collect();
    if host == "localhost"
        || host
            .parse()
            .is_ok_and(|address: IpAddr| address.is_loopback())
        || exceptions.contains(&"*")
    {
        return None;
    }
    let hosts: Vec<&str> = exceptions
        .iter()
        .map(|entry| entry.trim_start_matches('*').trim_end_matches(&port))
        .collect();
    Matcher::builder()
        .http(variable("HTTP_PROXY"))
        .https(variable("HTTPS_PROXY"))
        .no(hosts.join(","))
        .build()
        .intercept(url)
}

/// kube would send the file's last line break as part of the token.
fn read_token_file(user: &mut AuthInfo) -> Result<()> {
    let Some(path) = user.token_file.take() else {
        return Ok(());
    };
    match fs::read_to_string(&path) {
        Ok(token) => user.token = Some(token.trim().into()),
        Err(_) if user.token.is_some() => {}
        Err(error) => {
            let error = Diagnostic::error(format!("cannot read the token file {path}: {error}"));
            return Err(error.help("check `tokenFile` in the kubeconfig"));
        }
    }
    Ok(())
}

/// kube panics on a token that cannot be a header.
fn has_sendable_token(user: &AuthInfo) -> bool {
    let of_provider = user
        .auth_provider
        .iter()
        .flat_map(|provider| &provider.config)
        .filter(|(key, _)| key.ends_with("-token"));
    let mut tokens = user
        .token
        .iter()
        .map(ExposeSecret::expose_secret)
        .chain(of_provider.map(|(_, token)| token.as_str()));
    tokens.all(|token| token.bytes().all(|byte| matches!(byte, b' '..=b'~')))
}

fn unknown_proxy(context: &str) -> Diagnostic {
    Diagnostic::error(format!(
        "cannot use context {context}: its proxy is of an unknown kind"
    ))
    .help("use an http, https or socks5 proxy")
}

/// Some of kube's own messages quote a credential, so those are not passed on.
fn unusable(context: &str, error: &kube::Error) -> Diagnostic {
    let (cause, help) = match error {
        kube::Error::RustlsTls(error) if root_cause(error).contains("UnsupportedCertVersion") => (
            "its client certificate is X.509 version 1",
            "issue one of version 3, or pipe `kubectl get` into `kops-priority diff --live -`",
        ),
        kube::Error::RustlsTls(_) => (
            "its certificates or its key cannot be loaded",
            "check those in the kubeconfig",
        ),
        _ => (
            "its credentials cannot be loaded",
            "check the user's token, token file or auth provider in the kubeconfig",
        ),
    };
    Diagnostic::error(format!("cannot use context {context}: {cause}")).help(help)
}
