# One changed group can only be judged with the rest, so the hooks take paths in `args`, not the changed files.
- id: kops-priority-check
  name: kops-priority check
  description: Find what would keep cluster-autoscaler's priorities from working
  entry: kops-priority check
  args: [.]
  language: rust
  pass_filenames: false
  always_run: true

- id: kops-priority-fix
  name: kops-priority check --fix
  description: Mend what has exactly one remedy, and report what is left
  entry: kops-priority check --fix
  args: [.]
  language: rust
  pass_filenames: false
  always_run: true

- id: kops-priority-render
  name: kops-priority render
  description: Keep the priority expander's ConfigMap in step with the manifests
  entry: kops-priority render
  args: [., -o, priority-expander.yaml]
  language: rust
  pass_filenames: false
  always_run: true

- id: kops-priority-render-all
  name: kops-priority render, for each cluster
  description: Keep each cluster's ConfigMap in step with its manifests
  entry: kops-priority render
  args: [., -A, -o, "priorities/{cluster}.yaml"]
  language: rust
  pass_filenames: false
  always_run: true
