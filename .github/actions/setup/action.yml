name: Set up kops-priority
description: Downloads a release of kops-priority, checks its SHA-256 sum and puts it on the path
inputs:
  version:
    description: The release, such as 0.1.0
    required: true
  repository:
    description: The repository that has the release, as OWNER/NAME
    default: ${{ github.action_repository || github.repository }}
runs:
  using: composite
  steps:
  - shell: bash
    env:
      RELEASES: ${{ github.server_url }}/${{ inputs.repository }}/releases/download
      VERSION: ${{ inputs.version }}
    run: '"$GITHUB_ACTION_PATH/install"'
