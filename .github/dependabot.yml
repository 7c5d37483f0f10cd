version: 2
updates:
- package-ecosystem: github-actions
  directory: /
  schedule: {interval: weekly}
- package-ecosystem: cargo
  directory: /
  schedule: {interval: weekly}
  groups:
    # kube takes only one version of k8s-openapi, so they must move together.
    kubernetes:
      patterns: [kube, k8s-openapi]
    others:
      patterns: ["*"]
      update-types: [minor, patch]
