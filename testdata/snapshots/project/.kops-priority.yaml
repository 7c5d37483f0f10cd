clusters:
  prod.example.com:
    files: [cluster.yaml]
    output: priorities.yaml
