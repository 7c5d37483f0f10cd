//! A throwaway kube-apiserver on loopback, from the programs in `KUBEBUILDER_ASSETS`.
//! The benchmark uses this file too.

use std::fs::{self, File};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use rcgen::{BasicConstraints, CertificateParams, DnType, IsCa, Issuer, KeyPair};
use tempfile::TempDir;

/// Servers start one at a time, so that no two pick the same free port.
static STARTING: Mutex<()> = Mutex::new(());

/// Its kubeconfig has the contexts `prod.example.com` (the current one, an admin), `certificate`
/// (an admin too), and `ci` and `nobody`, who have no rights.
pub struct ApiServer {
    port: u16,
    processes: Vec<Child>,
    directory: TempDir,
}

impl ApiServer {
    pub fn start() -> Self {
        Self::start_with("--client-ca-file clients.crt")
    }

    /// Without `--client-ca-file`, the context `certificate` cannot log in.
    pub fn start_with(flags: &str) -> Self {
        let _guard = STARTING.lock();
        let [etcd_port, peer_port, api_port] = free_ports();
        let mut server = Self {
            port: api_port,
            processes: Vec::new(),
            directory: tempfile::tempdir().unwrap(),
        };
        server.write_service_account_keys();
        server.write_client_credentials();
        server.write_kubeconfig();

        let etcd = format!("http://127.0.0.1:{etcd_port}");
        server.spawn(
            "etcd",
            &format!(
                "--data-dir etcd-data --unsafe-no-fsync --listen-client-urls {etcd} --advertise-client-urls {etcd}
                --listen-peer-urls http://127.0.0.1:{peer_port}"
            ),
        );
        server.spawn(
            "kube-apiserver",
            &format!(
                "--etcd-servers {etcd} --cert-dir . --bind-address 127.0.0.1 --advertise-address 127.0.0.1
                --secure-port {api_port} --endpoint-reconciler-type none --service-cluster-ip-range 10.0.0.0/24
                --authorization-mode RBAC --token-auth-file tokens.csv {flags}
                --service-account-issuer https://issuer.example --service-account-key-file accounts.pub
                --service-account-signing-key-file accounts.key"
            ),
        );
        for _ in 0..600 {
            if server.answers("/readyz") && server.answers("/api/v1/namespaces/kube-system") {
                return server;
            }
            thread::sleep(Duration::from_millis(200));
        }
        panic!(
            "the API server did not start:\n{}",
            fs::read_to_string(server.path("kube-apiserver.log")).unwrap()
        );
    }

    /// Returns the path of `kubeconfig`, `apiserver.crt`, `client.crt` or `client.key`.
    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    /// Returns a shell command after which `--in-cluster` connects to this server with `token`.
    #[allow(dead_code, reason = "the benchmark has no use for it")]
    pub fn as_a_pod(&self, token: &str) -> String {
        fs::write(self.path("token"), token).unwrap();
        fs::copy(self.path("apiserver.crt"), self.path("ca.crt")).unwrap();
        let account = self.directory.path().display();
        format!(
            "export KUBERNETES_SERVICE_HOST=127.0.0.1 KUBERNETES_SERVICE_PORT={} KOPS_PRIORITY_SERVICE_ACCOUNT='{account}'",
            self.port
        )
    }

    fn command(&self, program: &str) -> Command {
        let assets = std::env::var_os("KUBEBUILDER_ASSETS")
            .expect("KUBEBUILDER_ASSETS holds kube-apiserver and etcd");
        let mut command = Command::new(Path::new(&assets).join(program));
        command
            .current_dir(&self.directory)
            .env_clear()
            .env("HOME", self.directory.path())
            .stdin(Stdio::null());
        command
    }

    fn spawn(&mut self, program: &str, arguments: &str) {
        let log = File::create(self.path(&format!("{program}.log"))).unwrap();
        let mut command = self.command(program);
        command
            .args(arguments.split_whitespace())
            .stdout(Stdio::null())
            .stderr(log);
        self.processes.push(command.spawn().unwrap());
    }

    fn answers(&self, path: &str) -> bool {
        let output = self
            .command("kubectl")
            .args(["--kubeconfig", "kubeconfig", "get", "--raw", path])
            .output();
        output.unwrap().status.success()
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    fn write_service_account_keys(&self) {
        let key = KeyPair::generate().unwrap();
        self.write("accounts.key", &key.serialize_pem());
        self.write("accounts.pub", &key.public_key_pem());
    }

    fn write_client_credentials(&self) {
        self.write(
            "tokens.csv",
            "admin-token,admin,1,system:masters\nci-token,ci,2\nnobody-token,nobody,3\n",
        );

        let authority_key = KeyPair::generate().unwrap();
        let mut authority = CertificateParams::default();
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        let authority_certificate = authority.self_signed(&authority_key).unwrap();
        self.write("clients.crt", &authority_certificate.pem());

        let client_key = KeyPair::generate().unwrap();
        let mut client = CertificateParams::default();
        client
            .distinguished_name
            .push(DnType::OrganizationName, "system:masters");
        let issuer = Issuer::new(authority, authority_key);
        let client_certificate = client.signed_by(&client_key, &issuer).unwrap();
        self.write("client.crt", &client_certificate.pem());
        self.write("client.key", &client_key.serialize_pem());
    }

    fn write_kubeconfig(&self) {
        let port = self.port;
        self.write(
            "kubeconfig",
            &format!(
                "apiVersion: v1
kind: Config
current-context: prod.example.com
clusters:
- {{name: local, cluster: {{server: 'https://127.0.0.1:{port}', certificate-authority: {0}/apiserver.crt}}}}
contexts:
- {{name: prod.example.com, context: {{cluster: local, user: admin}}}}
- {{name: certificate, context: {{cluster: local, user: certificate}}}}
- {{name: ci, context: {{cluster: local, user: ci}}}}
- {{name: nobody, context: {{cluster: local, user: nobody}}}}
users:
- {{name: admin, user: {{token: admin-token}}}}
- {{name: certificate, user: {{client-certificate: {0}/client.crt, client-key: {0}/client.key}}}}
- {{name: ci, user: {{token: ci-token}}}}
- {{name: nobody, user: {{token: nobody-token}}}}
",
                self.directory.path().display()
            ),
        );
    }
}

/// All listeners are open at once, so the ports differ.
fn free_ports() -> [u16; 3] {
    let listeners = [(); 3].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    listeners.map(|listener| listener.local_addr().unwrap().port())
}

impl Drop for ApiServer {
    fn drop(&mut self) {
        for process in self.processes.iter_mut().rev() {
            let _ = process.kill().and_then(|()| process.wait());
        }
    }
}
