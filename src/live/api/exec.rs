//! Credential plugins. kube would run one several times, with no timeout and on our standard input.

use std::io::{self, IsTerminal};
use std::pin::pin;
use std::process::{Output, Stdio};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures_util::future::{self, Either};
use kube::config::{AuthInfo, Cluster, ExecConfig, ExecInteractiveMode};
use serde::Deserialize;
use serde_json::json;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::{Child, Command};
use tokio::sync::Mutex;
use tokio::time;

use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::go::duration;
use crate::text::limits;

#[derive(Deserialize)]
struct Credential {
    status: CredentialStatus,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CredentialStatus {
    token: Option<String>,
    client_certificate_data: Option<String>,
    client_key_data: Option<String>,
}

/// Replaces a user's plugin with the credentials that it gives.
pub(super) async fn log_in(
    user: &mut AuthInfo,
    cluster: &Cluster,
    timeout: Duration,
) -> Result<()> {
    // As in kubectl, credentials that are already there win.
    let has_own = user.token.is_some()
        || user.client_certificate.is_some()
        || user.client_certificate_data.is_some();
    let Some(mut plugin) = user.exec.take().filter(|_| !has_own) else {
        return Ok(());
    };
    plugin.cluster = cluster
        .try_into()
        .ok()
        .filter(|_| plugin.provide_cluster_info);

    let program = plugin.command.as_deref().unwrap_or_default();
    let failure =
        |cause: String| Diagnostic::error(format!("the credential plugin {program} {cause}"));
    let output = match run(&plugin, timeout).await {
        Ok(Some(output)) => output,
        Ok(None) => {
            return Err(
                failure(format!("timed out after {}", duration::format(timeout)))
                    .help("log in first, or raise --request-timeout"),
            );
        }
        Err(error) => {
            return Err(failure(format!("cannot be run: {error}")).help(
                plugin
                    .install_hint
                    .as_deref()
                    .unwrap_or("install it, or check PATH"),
            ));
        }
    };
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        let last_line = complaint
            .trim()
            .lines()
            .last()
            .map(|line| format!(": {line}"))
            .unwrap_or_default();
        return Err(failure(format!("failed ({}){last_line}", output.status)).help("log in again"));
    }
    // Its output is never shown: even a broken one may hold a credential.
    let credential = serde_json::from_slice::<Credential>(&output.stdout)
        .map(|credential| credential.status)
        .ok();
    let credential =
        credential.filter(|status| status.token.is_some() || status.client_key_data.is_some());
    let credential = credential.ok_or_else(|| {
        failure("did not print an ExecCredential".to_owned())
            .help("check that kubectl works with this context")
    })?;

    let encoded = |pem: Option<String>| {
        pem.filter(|pem| !pem.is_empty())
            .map(|pem| BASE64_STANDARD.encode(pem))
    };
    user.token = credential
        .token
        .filter(|token| !token.is_empty())
        .map(Into::into);
    user.client_certificate_data = encoded(credential.client_certificate_data);
    user.client_key_data = encoded(credential.client_key_data).map(Into::into);
    Ok(())
}

/// `None` if it timed out. A plugin that may prompt gets the terminal, and all the time it needs.
async fn run(plugin: &ExecConfig, timeout: Duration) -> io::Result<Option<Output>> {
    let interactive =
        plugin.interactive_mode != Some(ExecInteractiveMode::Never) && io::stdin().is_terminal();
    // Clusters are read side by side, and their plugins must not all prompt at once.
    static TERMINAL: Mutex<()> = Mutex::const_new(());
    let _turn = if interactive {
        Some(TERMINAL.lock().await)
    } else {
        None
    };
    let mut request = json!({"apiVersion": plugin.api_version, "kind": "ExecCredential", "spec": {"interactive": interactive}});
    if let Some(cluster) = &plugin.cluster {
        request["spec"]["cluster"] = json!(cluster);
    }
    let variables = plugin.env.iter().flatten().filter_map(|variable| {
        Some((
            variable.get("name")?,
            variable.get("value").map_or("", String::as_str),
        ))
    });
    let mut child = Command::new(plugin.command.as_deref().unwrap_or_default())
        .args(plugin.args.iter().flatten())
        .envs(variables)
        .env("KUBERNETES_EXEC_INFO", request.to_string())
        .stdin(if interactive {
            Stdio::inherit()
        } else {
            Stdio::null()
        })
        .stderr(if interactive {
            Stdio::inherit()
        } else {
            Stdio::piped()
        })
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()?;
    let limit = if interactive { Duration::MAX } else { timeout };
    time::timeout(limit, output_of(&mut child))
        .await
        .ok()
        .transpose()
}

/// Something that the plugin left running may keep its standard error open, so we do not wait for the end of that.
async fn output_of(child: &mut Child) -> io::Result<Output> {
    const PATIENCE: Duration = Duration::from_millis(200);
    let complaint = pin!(drain(child.stderr.take()));
    let answer = pin!(async {
        let stdout = drain(child.stdout.take()).await;
        child.wait().await.map(|status| Output {
            status,
            stdout,
            stderr: Vec::new(),
        })
    });
    match future::select(complaint, answer).await {
        Either::Left((stderr, answer)) => Ok(Output {
            stderr,
            ..answer.await?
        }),
        Either::Right((Ok(output), complaint)) if !output.status.success() => Ok(Output {
            stderr: time::timeout(PATIENCE, complaint).await.unwrap_or_default(),
            ..output
        }),
        Either::Right((output, _)) => output,
    }
}

async fn drain(pipe: Option<impl AsyncRead + Unpin>) -> Vec<u8> {
    let mut bytes = Vec::new();
    if let Some(pipe) = pipe {
        let _ = pipe.take(limits::MIB as u64).read_to_end(&mut bytes).await;
    }
    bytes
}
