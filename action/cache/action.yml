# act downloads every remote action that action.yml names, even for a step that is skipped. Naming them here keeps the
# Action usable offline. A local action must lie in the workspace, so install.py copies this file there.
name: lineage-gate cache
description: Restores or saves the analysis cache.

inputs:
  task:
    description: "`restore` or `save`."
    required: true
  path:
    description: The cache's folder.
    required: true
  key:
    description: What the keys of all this project's caches start with.
    required: true

runs:
  using: composite
  steps:
    - if: inputs.task == 'restore'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ inputs.path }}
        key: ${{ inputs.key }}-${{ github.sha }}
        restore-keys: ${{ inputs.key }}-
    - if: inputs.task == 'save'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ inputs.path }}
        key: ${{ inputs.key }}-${{ github.sha }}
