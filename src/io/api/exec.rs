//! Credential plugins. kube would run one several times, with no timeout and on our standard input.

use std::io::{self, IsTerminal, Read};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kube::config::{AuthInfo, Cluster, ExecConfig, ExecInteractiveMode};
use serde::Deserialize;
use serde_json::json;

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

struct Output {
    status: ExitStatus,
    stdout: Vec<u8>,
    stderr: Vec<u8>,
}

/// Replaces a user's plugin with the credentials that it gives.
pub(super) fn log_in(user: &mut AuthInfo, cluster: &Cluster, timeout: Duration) -> Result<()> {
    // As in kubectl, credentials that are already there win.
    let has_own = user.token.is_some() || user.client_certificate.is_some() || user.client_certificate_data.is_some();
    let Some(mut plugin) = user.exec.take().filter(|_| !has_own) else { return Ok(()) };
    plugin.cluster = cluster.try_into().ok().filter(|_| plugin.provide_cluster_info);

    let program = plugin.command.as_deref().unwrap_or_default();
    let failure = |cause: String| Diagnostic::error(format!("the credential plugin {program} {cause}"));
    let output = match run(&plugin, timeout) {
        Ok(Some(output)) => output,
        Ok(None) => {
            return Err(failure(format!("timed out after {}", duration::format(timeout)))
                .help("log in first, or raise --request-timeout"));
        }
        Err(error) => {
            return Err(failure(format!("cannot be run: {error}"))
                .help(plugin.install_hint.as_deref().unwrap_or("install it, or check PATH")));
        }
    };
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        let last_line = complaint.trim().lines().last().map(|line| format!(": {line}")).unwrap_or_default();
        return Err(failure(format!("failed ({}){last_line}", output.status)).help("log in again"));
    }
    // Its output is never shown: even a broken one may hold a credential.
    let credential = serde_json::from_slice::<Credential>(&output.stdout).map(|credential| credential.status).ok();
    let credential = credential.filter(|status| status.token.is_some() || status.client_key_data.is_some());
    let credential = credential.ok_or_else(|| {
        failure("did not print an ExecCredential".to_owned()).help("check that kubectl works with this context")
    })?;

    let encoded = |pem: Option<String>| pem.filter(|pem| !pem.is_empty()).map(|pem| BASE64_STANDARD.encode(pem));
    user.token = credential.token.filter(|token| !token.is_empty()).map(Into::into);
    user.client_certificate_data = encoded(credential.client_certificate_data);
    user.client_key_data = encoded(credential.client_key_data).map(Into::into);
    Ok(())
}

/// `None` if it timed out. A plugin that may prompt gets the terminal, and all the time it needs.
fn run(plugin: &ExecConfig, timeout: Duration) -> io::Result<Option<Output>> {
    let interactive = plugin.interactive_mode != Some(ExecInteractiveMode::Never) && io::stdin().is_terminal();
    // Clusters are read side by side, and their plugins must not all prompt at once.
    static TERMINAL: Mutex<()> = Mutex::new(());
    let _turn = interactive.then(|| TERMINAL.lock());
    let mut request =
        json!({"apiVersion": plugin.api_version, "kind": "ExecCredential", "spec": {"interactive": interactive}});
    if let Some(cluster) = &plugin.cluster {
        request["spec"]["cluster"] = json!(cluster);
    }
    let variables = plugin
        .env
        .iter()
        .flatten()
        .filter_map(|variable| Some((variable.get("name")?, variable.get("value").map_or("", String::as_str))));
    let mut child = Command::new(plugin.command.as_deref().unwrap_or_default())
        .args(plugin.args.iter().flatten())
        .envs(variables)
        .env("KUBERNETES_EXEC_INFO", request.to_string())
        .stdin(if interactive { Stdio::inherit() } else { Stdio::null() })
        .stderr(if interactive { Stdio::inherit() } else { Stdio::piped() })
        .stdout(Stdio::piped())
        .spawn()?;

    let (stdout, stderr) = (drain(child.stdout.take()), drain(child.stderr.take()));
    let (start, limit) = (Instant::now(), if interactive || timeout.is_zero() { Duration::MAX } else { timeout });
    if let Ok(stdout) = stdout.recv_timeout(limit) {
        while start.elapsed() < limit {
            if let Some(status) = child.try_wait()? {
                // Something that the plugin left running may keep this pipe open.
                let patience = if status.success() { Duration::ZERO } else { Duration::from_millis(200) };
                return Ok(Some(Output { status, stdout, stderr: stderr.recv_timeout(patience).unwrap_or_default() }));
            }
            thread::sleep(Duration::from_millis(1));
        }
    }
    child.kill()?;
    child.wait().map(|_| None)
}

fn drain(pipe: Option<impl Read + Send + 'static>) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        let _ = pipe.map(|pipe| pipe.take(limits::MIB as u64).read_to_end(&mut bytes));
        sender.send(bytes)
    });
    receiver
}
