//! The fields of a release that are either followed or known to change neither the ConfigMap nor
//! the Deployment. A release with any other field is not checked.
//!
//! `docs/input.md` lists the fields that are followed.

/// The fields of `spec` in a Flux HelmRelease.
pub(super) const FLUX_SPEC: KnownFields = KnownFields {
    followed: &[
        "chart",
        "chartRef",
        "postRenderers",
        "targetNamespace",
        "values",
    ],
    harmless: &[
        "commonMetadata",
        "dependsOn",
        "driftDetection",
        "healthCheckExprs",
        "install",
        "interval",
        "kubeConfig",
        "maxHistory",
        "persistentClient",
        "releaseName",
        "rollback",
        "serviceAccountName",
        "storageNamespace",
        "suspend",
        "test",
        "timeout",
        "uninstall",
        "upgrade",
        "waitStrategy",
    ],
};

/// The fields of `spec.chart.spec` in a Flux HelmRelease.
pub(super) const FLUX_CHART: KnownFields = KnownFields {
    followed: &["chart"],
    harmless: &[
        "ignoreMissingValuesFiles",
        "interval",
        "reconcileStrategy",
        "sourceRef",
        "verify",
        "version",
    ],
};

/// The fields of an item of `spec.postRenderers` in a Flux HelmRelease.
pub(super) const FLUX_POST_RENDERER: KnownFields = KnownFields {
    followed: &["kustomize"],
    harmless: &[],
};

/// The fields of `kustomize` in such an item.
pub(super) const FLUX_KUSTOMIZE: KnownFields = KnownFields {
    followed: &["patches"],
    harmless: &[],
};

/// The fields of a source of an Argo CD Application.
pub(super) const ARGO_SOURCE: KnownFields = KnownFields {
    followed: &["chart", "helm", "path"],
    harmless: &["name", "ref", "repoURL", "targetRevision"],
};

/// The fields of `helm` in such a source.
pub(super) const ARGO_HELM: KnownFields = KnownFields {
    followed: &[
        "ignoreMissingValueFiles",
        "parameters",
        "valueFiles",
        "values",
        "valuesObject",
    ],
    harmless: &[
        "apiVersions",
        "kubeVersion",
        "passCredentials",
        "releaseName",
        "skipCrds",
        "skipSchemaValidation",
        "skipTests",
        "version",
    ],
};

/// The fields of a release in a helmfile.
pub(super) const HELMFILE_RELEASE: KnownFields = KnownFields {
    followed: &[
        "chart",
        "installed",
        "missingFileHandler",
        "namespace",
        "secrets",
        "set",
        "setString",
        "values",
    ],
    harmless: HARMLESS_IN_HELMFILE,
};

/// The fields of `helmDefaults` in a helmfile.
pub(super) const HELMFILE_DEFAULTS: KnownFields = KnownFields {
    followed: &["args"],
    harmless: HARMLESS_IN_HELMFILE,
};

/// The arguments and blocks of a `helm_release` in Terraform.
pub(crate) const TERRAFORM_RELEASE: KnownFields = KnownFields {
    followed: &[
        "chart",
        "dynamic",
        "namespace",
        "set",
        "set_list",
        "set_sensitive",
        "set_wo",
        "values",
    ],
    harmless: &[
        "atomic",
        "cleanup_on_fail",
        "count",
        "create_namespace",
        "dependency_update",
        "depends_on",
        "description",
        "devel",
        "disable_crd_hooks",
        "disable_openapi_validation",
        "disable_webhooks",
        "for_each",
        "force_update",
        "keyring",
        "lifecycle",
        "lint",
        "max_history",
        "name",
        "pass_credentials",
        "provider",
        "recreate_pods",
        "render_subchart_notes",
        "replace",
        "repository",
        "repository_ca_file",
        "repository_cert_file",
        "repository_key_file",
        "repository_password",
        "repository_username",
        "reset_values",
        "set_wo_revision",
        "skip_crds",
        "take_ownership",
        "timeout",
        "timeouts",
        "upgrade_install",
        "verify",
        "version",
        "wait",
        "wait_for_jobs",
    ],
};

const HARMLESS_IN_HELMFILE: &[&str] = &[
    "atomic",
    "cascade",
    "cleanupOnFail",
    "condition",
    "createNamespace",
    "deleteTimeout",
    "deleteWait",
    "devel",
    "diffArgs",
    "disableOpenAPIValidation",
    "disableValidation",
    "disableValidationOnInstall",
    "force",
    "historyMax",
    "keyring",
    "kubeContext",
    "labels",
    "name",
    "needs",
    "recreatePods",
    "skipDeps",
    "skipSchemaValidation",
    "suppressDiff",
    "tillerless",
    "timeout",
    "verify",
    "version",
    "wait",
    "waitForJobs",
];

pub(crate) struct KnownFields {
    followed: &'static [&'static str],
    harmless: &'static [&'static str],
}

impl KnownFields {
    pub(super) fn contains(&self, name: &str) -> bool {
        self.followed.contains(&name) || self.harmless.contains(&name)
    }
}
