name: lineage-gate
description: Fails a pull request that changes what a consumed column or metric means.
branding:
  icon: git-pull-request
  color: blue

inputs:
  project:
    description: The project's folder. The default also finds a dbt, SQLMesh or Dataform project that holds all the repository's SQL.
    default: "."
  dialect:
    description: The SQL dialect. By default it comes from lineage-gate.yml or profiles.yml.
    default: ""
  bi:
    description: Folders of LookML, Lightdash or Superset files besides the config's `bi_paths`, one on each line.
    default: ""
  fail-on:
    description: What fails the step, `breaking`, `any` or `none`. By default it comes from the base's lineage-gate.yml.
    default: ""
  policy:
    description: Which breaking findings block, `strict` or `team`. By default it comes from the base's lineage-gate.yml.
    default: ""
  check-claim:
    description: "Whether a pull request whose title says that nothing changes, such as `refactor:`, is held to `strict`."
    default: "true"
  base:
    description: The revision to compare with. By default it follows from the event.
    default: ""
  baseline:
    description: A committed artifact to compare with, as a path from the repository's root or the project. It is read from the base.
    default: ""
  comment:
    description: "Whether to keep a comment on the pull request up to date. It needs `pull-requests: write`."
    default: "true"
  examples:
    description: Whether to show a few input rows on which the old and new SQL differ. It installs DuckDB.
    default: "false"
  page:
    description: "`true` attaches the check's page to the run and links it from the comment, and `file` only writes it. It holds the SQL expressions of the whole project."
    default: "false"
  page-retention-days:
    description: How many days the attached page is kept. By default the repository's setting for artifacts.
    default: ""
  override-label:
    description: A pull request label that lets a failed check pass. By default there is none.
    default: ""
  cache:
    description: Whether to keep the analysis cache between runs, `true`, `false` or `auto` (except under act).
    default: auto
  token:
    description: The token for GitHub's API, and for fetching the base when the checkout kept no credentials.
    default: ${{ github.token }}
  team-token:
    description: A token that may read the organization's members, so that an approval counts for a team. By default `token`.
    default: ""

outputs:
  result:
    description: "`passed`, `failed`, `overridden`, or `error` when no check could be made."
    value: ${{ steps.check.outputs.result }}
  total:
    description: The number of findings.
    value: ${{ steps.check.outputs.total }}
  breaking:
    description: The number of breaking findings that no waiver or approval covers.
    value: ${{ steps.check.outputs.breaking }}
  blocking:
    description: The number of findings that fail the check.
    value: ${{ steps.check.outputs.blocking }}
  non-breaking:
    description: The number of non-breaking findings.
    value: ${{ steps.check.outputs.non-breaking }}
  accepted:
    description: The number of findings that a waiver or an approval covers.
    value: ${{ steps.check.outputs.accepted }}
  reviewers:
    description: The logins and teams whose approval a blocking finding still lacks, separated by commas.
    value: ${{ steps.check.outputs.reviewers }}
  build:
    description: The selectors of dbt, SQLMesh or Dataform for all that the change needs built, separated by spaces. Empty if there is nothing.
    value: ${{ steps.check.outputs.build }}
  full-refresh:
    description: The selectors for what to build first with `--full-refresh`, or to restate in SQLMesh. Empty if there is nothing.
    value: ${{ steps.check.outputs.full-refresh }}
  base:
    description: The commit that was compared with.
    value: ${{ steps.check.outputs.base }}
  report:
    description: The path of the Markdown report.
    value: ${{ steps.check.outputs.report }}
  json:
    description: The path of the findings as JSON.
    value: ${{ steps.check.outputs.json }}
  sarif:
    description: The path of the findings as SARIF.
    value: ${{ steps.check.outputs.sarif }}
  page:
    description: The path of the page. Empty if none was written.
    value: ${{ steps.check.outputs.page }}
  page-url:
    description: The address of the attached page. Empty if none was attached.
    value: ${{ steps.attach.outputs.url }}

# Python runs with -I throughout, so that it imports nothing from the repository under review.
runs:
  using: composite
  steps:
    - name: Install lineage-gate
      id: install
      shell: bash
      env:
        INPUT_PROJECT: ${{ inputs.project }}
        INPUT_BI: ${{ inputs.bi }}
        INPUT_CACHE: ${{ inputs.cache }}
        INPUT_EXAMPLES: ${{ inputs.examples }}
        INPUT_PAGE: ${{ inputs.page }}
      run: '"$(command -v python3 || command -v python)" -I "$GITHUB_ACTION_PATH/action/install.py"'

    - name: Restore the analysis cache
      if: steps.install.outputs.cache-key != ''
      continue-on-error: true
      uses: ./.lineage-gate-cache-step # zizmor: ignore[self-repository] act does not know `$/`.
      with:
        task: restore
        path: ${{ steps.install.outputs.cache-folder }}
        key: ${{ steps.install.outputs.cache-key }}

    - name: Check the lineage
      id: check
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        LINEAGE_GATE_CACHE_DIR: ${{ steps.install.outputs.cache-folder }}
        INPUT_PROJECT: ${{ inputs.project }}
        INPUT_BI: ${{ inputs.bi }}
        INPUT_DIALECT: ${{ inputs.dialect }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_POLICY: ${{ inputs.policy }}
        INPUT_CHECK_CLAIM: ${{ inputs.check-claim }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_EXAMPLES: ${{ inputs.examples }}
        INPUT_PAGE: ${{ inputs.page }}
        INPUT_OVERRIDE_LABEL: ${{ inputs.override-label }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_TEAM_TOKEN: ${{ inputs.team-token }}
      run: '"$PYTHON" -I -m lineage_gate.cli.action'

    # The check has published its verdict by now, with no link. So nothing that fails here leaves a dead or stale one.
    - name: Attach the page
      id: attach
      if: ${{ !cancelled() && steps.install.outputs.attach != '' && steps.check.outputs.page != '' }}
      continue-on-error: true
      uses: ./.lineage-gate-page-step # zizmor: ignore[self-repository] act does not know `$/`.
      with:
        path: ${{ steps.check.outputs.page }}
        retention-days: ${{ inputs.page-retention-days }}

    - name: Link the page
      if: ${{ !cancelled() && steps.install.outputs.attach != '' && steps.check.outputs.page != '' }}
      continue-on-error: true
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        PAGE_URL: ${{ steps.attach.outputs.url }}
        REPORT: ${{ steps.check.outputs.report }}
        INPUT_PROJECT: ${{ inputs.project }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: '"$PYTHON" -I -m lineage_gate.cli.action link'

    - name: Save the analysis cache
      if: ${{ !cancelled() && steps.install.outputs.cache-key != '' }}
      continue-on-error: true
      uses: ./.lineage-gate-cache-step # zizmor: ignore[self-repository] act does not know `$/`.
      with:
        task: save
        path: ${{ steps.install.outputs.cache-folder }}
        key: ${{ steps.install.outputs.cache-key }}

    - name: Tidy the workspace
      if: always() && (steps.install.outputs.cache-key != '' || steps.install.outputs.attach != '')
      continue-on-error: true
      shell: bash
      run: rm -rf "$GITHUB_WORKSPACE"/.lineage-gate-{cache,page}-step
