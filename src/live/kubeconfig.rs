//! Which kubeconfig, and which of its contexts.

use std::collections::BTreeSet;
use std::net::IpAddr;
use std::path::{MAIN_SEPARATOR, PathBuf};
use std::{env, fs};

use kube::Config;
use kube::config::{AuthInfo, KubeConfigOptions, Kubeconfig, KubeconfigError};
use secrecy::ExposeSecret;

use super::Options;
use crate::diagnostic::{Diagnostic, Result};
use crate::prose;

/// The context's name and its settings.
pub(super) async fn load(options: &Options<'_>, warnings: &mut Vec<Diagnostic>) -> Result<(String, Config)> {
    let mut kubeconfig = merged(options)?;
    drop_empty_fields(&mut kubeconfig);
    let context = choose(&kubeconfig, options, warnings)?;
    let cluster =
        kubeconfig.contexts.iter().find(|named| named.name == context).and_then(|named| named.context.as_ref());
    let cluster = kubeconfig.clusters.iter().find(|named| cluster.is_some_and(|context| context.cluster == named.name));
    let has_own_proxy =
        cluster.and_then(|named| named.cluster.as_ref()).is_some_and(|cluster| cluster.proxy_url.is_some());

    let selection = KubeConfigOptions { context: Some(context.clone()), ..KubeConfigOptions::default() };
    let config = Config::from_custom_kubeconfig(kubeconfig, &selection).await;
    let mut config = config.map_err(|error| {
        Diagnostic::error(format!("cannot use context {context}: {error}")).help("check it in the kubeconfig")
    })?;
    // kube would panic.
    if config.cluster_url.scheme().is_none() {
        let error = Diagnostic::error(format!("cannot use context {context}: its server is no URL"));
        return Err(error.help("start it with https:// in the kubeconfig"));
    }
    // As in kubectl, HTTPS_PROXY is not for loopback.
    let host = config.cluster_url.host().unwrap_or_default().trim_matches(['[', ']']);
    if !has_own_proxy && (host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())) {
        config.proxy_url = None;
    }
    read_token_file(&mut config.auth_info)?;
    // With retries, an overloaded server would look like one that hangs.
    config.default_retry = false;
    config.connect_timeout = None;
    Ok((context, config))
}

/// kubectl takes an empty field for an unset one, and generated kubeconfigs rely on that.
fn drop_empty_fields(kubeconfig: &mut Kubeconfig) {
    // kube has put the kubeconfig's directory before each relative path, an empty one too.
    let drop_path = |path: &mut Option<String>| path.take_if(|path| path.is_empty() || path.ends_with(MAIN_SEPARATOR));
    for cluster in kubeconfig.clusters.iter_mut().filter_map(|named| named.cluster.as_mut()) {
        drop_path(&mut cluster.certificate_authority);
        for text in [&mut cluster.certificate_authority_data, &mut cluster.proxy_url, &mut cluster.tls_server_name] {
            text.take_if(|text| text.is_empty());
        }
    }
    for user in kubeconfig.auth_infos.iter_mut().filter_map(|named| named.auth_info.as_mut()) {
        for path in [&mut user.client_certificate, &mut user.client_key, &mut user.token_file] {
            drop_path(path);
        }
        for text in [&mut user.client_certificate_data, &mut user.username, &mut user.impersonate] {
            text.take_if(|text| text.is_empty());
        }
        for secret in [&mut user.client_key_data, &mut user.password, &mut user.token] {
            secret.take_if(|secret| secret.expose_secret().is_empty());
        }
    }
}

/// kube would send the file's last line break as part of the token.
fn read_token_file(user: &mut AuthInfo) -> Result<()> {
    let Some(path) = user.token_file.take() else { return Ok(()) };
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

/// As in kubectl, the first file to define something wins, and a listed file may be absent.
fn merged(options: &Options) -> Result<Kubeconfig> {
    let mut paths: Vec<PathBuf> = match (options.kubeconfig, env::var_os("KUBECONFIG").filter(|list| !list.is_empty()))
    {
        (Some(path), _) => vec![path.to_owned()],
        (None, Some(list)) => env::split_paths(&list).collect(),
        (None, None) => env::home_dir().map(|home| home.join(".kube").join("config")).into_iter().collect(),
    };
    let looked_at = prose::list(paths.iter().map(|path| path.display()), 10);
    paths.retain(|path| path.exists());
    if paths.is_empty() {
        let error = Diagnostic::error(format!("there is no kubeconfig at {looked_at}"));
        return Err(error.help("pass --kubeconfig, set KUBECONFIG, or give a saved copy with --live FILE"));
    }
    paths.iter().try_fold(Kubeconfig::default(), |mut all, path| {
        all.current_context.take_if(|name| name.is_empty());
        Kubeconfig::read_from(path).and_then(|next| all.merge(next)).map_err(|error| {
            let cause = match error {
                // The parser's own message quotes the lines around the fault, tokens and all.
                KubeconfigError::Parse(error) => match error.location() {
                    Some(location) => {
                        format!("it is not valid at line {}, column {}", location.line(), location.column())
                    }
                    None => "it is not valid".to_owned(),
                },
                other => other.to_string(),
            };
            Diagnostic::error(format!("cannot read the kubeconfig {}: {cause}", path.display()))
                .help("mend it, or export a new one")
        })
    })
}

fn choose(kubeconfig: &Kubeconfig, options: &Options, warnings: &mut Vec<Diagnostic>) -> Result<String> {
    let names = || kubeconfig.contexts.iter().map(|context| context.name.as_str());
    let namesake = options.cluster.filter(|&cluster| names().any(|name| name == cluster));
    let asked = options.context.or(namesake);
    let help = || format!("pass --context with one of: {}", prose::list(names(), 20));
    let Some(context) = asked.or(kubeconfig.current_context.as_deref()).filter(|name| !name.is_empty()) else {
        return Err(Diagnostic::error("the kubeconfig has no current context").help(help()));
    };
    if !names().any(|name| name == context) {
        return Err(Diagnostic::error(format!("the kubeconfig has no context {}", prose::quote(context))).help(help()));
    }
    let servers: BTreeSet<_> =
        kubeconfig.clusters.iter().filter_map(|named| named.cluster.as_ref()?.server.as_ref()).collect();
    if asked.is_none() && servers.len() > 1 {
        let reason = options.cluster.map(|cluster| format!(", as none is named {cluster}")).unwrap_or_default();
        let message =
            format!("using the current context, {context}{reason}; the kubeconfig knows {} servers", servers.len());
        warnings.push(Diagnostic::warning(message).help("pass --context to be sure of the cluster"));
    }
    Ok(context.to_owned())
}
