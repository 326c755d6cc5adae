# It stands apart from action.yml for the same reason as the cache steps, and from those so that each is downloaded only
# where it is wanted.
name: lineage-gate page
description: Attaches the page to the run.

inputs:
  path:
    description: The page's file. Its name becomes the artifact's.
    required: true
  retention-days:
    description: How long it is kept. Empty for the repository's setting.
    required: true

outputs:
  url:
    description: The page's address. Empty if the upload failed.
    value: ${{ steps.upload.outputs.artifact-url }}

runs:
  using: composite
  steps:
    - id: upload
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        path: ${{ inputs.path }}
        archive: false
        if-no-files-found: error
        retention-days: ${{ inputs.retention-days }}
