//! Kubeconfigs, read as kubectl reads them.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::{env, fs};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kube::config::{AuthInfo, Cluster};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::context::{Context, Contexts};
use crate::io::read;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::prose;
use crate::text::yaml::{Documents, Field};

/// Entries stay untyped until they are used, so that a fault in one spoils no other context.
#[derive(Default)]
pub struct Kubeconfig {
    current_context: Option<String>,
    contexts: Vec<Entry>,
    clusters: Vec<Entry>,
    users: Vec<Entry>,
}

struct Entry {
    name: String,
    settings: Value,
    /// Of its file, from which its relative paths start.
    directory: PathBuf,
}

/// A server, and who we are to it.
pub struct Access {
    pub context: String,
    pub cluster: Cluster,
    pub user: AuthInfo,
}

impl Kubeconfig {
    /// As in kubectl, the first file to define something wins, and a listed file may be absent.
    pub fn load(path: Option<&Path>) -> Result<Self> {
        let mut paths: Vec<PathBuf> = match (
            path,
            env::var_os("KUBECONFIG").filter(|list| !list.is_empty()),
        ) {
            (Some(path), _) => vec![path.to_owned()],
            (None, Some(list)) => env::split_paths(&list).collect(),
            (None, None) => env::home_dir()
                .map(|home| home.join(".kube").join("config"))
                .into_iter()
                .collect(),
        };
        let looked_at = prose::list(paths.iter().map(|path| path.display()), 10);
        paths.retain(|path| path.exists());
        if paths.is_empty() {
            let error = Diagnostic::error(format!("there is no kubeconfig at {looked_at}"));
            return Err(
                error.help("pass --kubeconfig or set KUBECONFIG; `kops-priority diff --live FILE` needs no cluster")
            );
        }
        let mut all = Self::default();
        for path in paths {
            // No line of the file is shown, as it may hold a token.
            all.add(&path).map_err(|error| {
                let at = error.place.as_ref().map(|place| place.position());
                let cause = at.map_or(error.message, |at| {
                    format!("it is not valid at line {}, column {}", at.line, at.column)
                });
                Diagnostic::error(format!(
                    "cannot read the kubeconfig {}: {cause}",
                    path.display()
                ))
                .help("mend it, or export a new one")
            })?;
        }
        Ok(all)
    }

    fn add(&mut self, path: &Path) -> Result<()> {
        let source = read::read(path)?;
        for document in Documents::of_file(&source.text) {
            let document = document.map_err(|error| error.diagnostic(&source))?;
            let root = Field::root(&source, &document.root);
            let current = root
                .get("current-context")
                .text()
                .filter(|name| !name.is_empty());
            self.current_context = self.current_context.take().or(current.map(str::to_owned));
            for (entries, list, key) in [
                (&mut self.contexts, "contexts", "context"),
                (&mut self.clusters, "clusters", "cluster"),
                (&mut self.users, "users", "user"),
            ] {
                entries.extend(root.get(list).list()?.map(|entry| Entry {
                    name: entry.get("name").text().unwrap_or_default().to_owned(),
                    settings: entry.get(key).to_json(),
                    directory: path.parent().unwrap_or(path).to_owned(),
                }));
            }
        }
        Ok(())
    }

    /// An entry that an earlier one of the same name hides is left out.
    pub fn contexts(&self) -> Contexts<'_> {
        let mut servers = HashMap::new();
        for Entry { name, settings, .. } in &self.clusters {
            let server = settings["server"]
                .as_str()
                .map(|server| server.trim_end_matches('/'));
            servers.entry(name.as_str()).or_insert(server);
        }
        let mut seen = HashSet::new();
        let mut all = Vec::new();
        for Entry { name, settings, .. } in self
            .contexts
            .iter()
            .filter(|entry| seen.insert(&entry.name))
        {
            let cluster = settings["cluster"].as_str().unwrap_or_default();
            all.push(Context {
                name,
                cluster,
                server: servers.get(cluster).copied().flatten(),
            });
        }
        Contexts {
            all,
            current: self.current_context.as_deref(),
            servers: servers.into_values().flatten().collect(),
        }
    }

    pub fn access(&self, context: &str) -> Result<Access> {
        let Some(Entry { settings, .. }) = find(&self.contexts, context) else {
            return Err(Diagnostic::error(format!(
                "the kubeconfig has no context {}",
                prose::quote(context)
            ))
            .help(self.contexts().ask_for_context()));
        };
        let fault = |cause: &str| {
            Diagnostic::error(format!("cannot use context {context}: {cause}"))
                .help("check it in the kubeconfig")
        };
        let named = |entries, key: &str| find(entries, settings[key].as_str().unwrap_or_default());
        let cluster =
            named(&self.clusters, "cluster").ok_or_else(|| fault("its cluster is not defined"))?;
        // serde's own messages quote the value at fault, which may be a credential.
        let cluster = cluster
            .typed()
            .ok_or_else(|| fault("a field of its cluster has the wrong type"))?;
        let user = named(&self.users, "user").filter(|user| !user.settings.is_null());
        let user = user
            .map_or(Some(AuthInfo::default()), Entry::typed)
            .ok_or_else(|| fault("a field of its user has the wrong type"))?;
        Ok(Access {
            context: context.to_owned(),
            cluster,
            user,
        })
    }
}

fn find<'a>(entries: &'a [Entry], name: &str) -> Option<&'a Entry> {
    entries.iter().find(|entry| entry.name == name)
}

impl Entry {
    /// With paths that work from anywhere, and base64 on one line.
    fn typed<T: DeserializeOwned>(&self) -> Option<T> {
        let mut settings = self.settings.clone();
        for pointer in [
            "/certificate-authority",
            "/client-certificate",
            "/client-key",
            "/tokenFile",
            "/exec/command",
        ] {
            if let Some(Value::String(path)) = settings.pointer_mut(pointer)
                && (pointer != "/exec/command" || path.contains('/'))
            {
                *path = self.directory.join(&path).display().to_string();
            }
        }
        for pointer in [
            "/certificate-authority-data",
            "/client-certificate-data",
            "/client-key-data",
        ] {
            if let Some(Value::String(data)) = settings.pointer_mut(pointer) {
                data.retain(|character| !character.is_whitespace());
            }
        }
        serde_json::from_value(settings).ok()
    }
}

impl Access {
    /// As the service account of the pod that we run in.
    pub fn in_cluster() -> Result<Self> {
        let [Ok(host), Ok(port)] =
            ["KUBERNETES_SERVICE_HOST", "KUBERNETES_SERVICE_PORT"].map(env::var)
        else {
            let error = Diagnostic::error(
                "--in-cluster needs a pod, and KUBERNETES_SERVICE_HOST or KUBERNETES_SERVICE_PORT is not set",
            );
            return Err(error.help("outside a pod, leave it out and use a kubeconfig"));
        };
        let directory = env::var("KOPS_PRIORITY_SERVICE_ACCOUNT")
            .unwrap_or_else(|_| "/var/run/secrets/kubernetes.io/serviceaccount".to_owned());
        let host = if host.contains(':') {
            format!("[{host}]")
        } else {
            host
        };
        let cluster = Cluster {
            server: Some(format!("https://{host}:{port}")),
            certificate_authority: Some(format!("{directory}/ca.crt")),
            ..Cluster::default()
        };
        let user = AuthInfo {
            token_file: Some(format!("{directory}/token")),
            ..AuthInfo::default()
        };
        Ok(Self {
            context: "in-cluster".to_owned(),
            cluster,
            user,
        })
    }
    /// The certificates that vouch for the server; `None` for the system's own.
    pub(super) fn authorities(&self) -> Result<Option<Vec<Vec<u8>>>, String> {
        let text = match (
            &self.cluster.certificate_authority_data,
            &self.cluster.certificate_authority,
        ) {
            (Some(data), _) => BASE64_STANDARD
                .decode(data)
                .map_err(|_| "its certificate-authority-data is not base64")?,
            (None, Some(path)) => {
                fs::read(path).map_err(|error| format!("cannot read {path}: {error}"))?
            }
            (None, None) => return Ok(None),
        };
        let blocks = pem::parse_many(text).map_err(|_| "its certificate authority is not PEM")?;
        Ok(Some(
            blocks
                .into_iter()
                .filter(|block| block.tag() == "CERTIFICATE")
                .map(pem::Pem::into_contents)
                .collect(),
        ))
    }
}
