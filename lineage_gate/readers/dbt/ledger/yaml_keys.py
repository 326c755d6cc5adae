"""What each key of dbt's YAML files can do. The keys are those of `dbt.contracts` in dbt-core 1.12."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from lineage_gate.model import ANY_NODE, FUNCTION_KINDS, FilePart, InputError, PartState
from lineage_gate.readers.dbt.building.effects import TUNING
from lineage_gate.readers.dbt.definitions.functions import CONFIG as FUNCTION_CONFIG
from lineage_gate.readers.dbt.project.configuration import LATE
from lineage_gate.readers.dbt.project.dbt_project import DbtProject
from lineage_gate.readers.dbt.project.detection import PROFILES
from lineage_gate.readers.dbt.project.packages import Package
from lineage_gate.readers.ledger.keys import ELSEWHERE, KeyPath, Keys, key_parts
from lineage_gate.readers.protocol import Survey
from lineage_gate.workspace.yaml_outline import YamlOutline

_DOCS = "description docs doc_blocks meta tags"
_TESTS = "tests data_tests"
_SEMANTIC = ("semantic_model", "semantic_models", "derived_semantics", "metrics", "saved_queries", "cubes", "views")
_FRESHNESS = "freshness loaded_at_field loaded_at_query"
_RENDERED: Keys = Keys(others=lambda _key, _value: _RENDERED)
"""For a value whose Jinja is followed, branch by branch, wherever it is used."""


def _setting(key: str, _value: Any) -> PartState | Keys:
    """A node's definition holds each setting that is not tuning, whether or not its effect is known."""
    name = key.lstrip("+").strip().replace("-", "_")
    return _RENDERED if name in LATE else "harmless" if name in TUNING else "compared"


def _setting_or_folder(key: str, value: Any) -> PartState | Keys:
    return _FOLDER if isinstance(value, dict) and not key.startswith("+") else _setting(key, value)


_CONFIG = Keys(others=_setting)
_FOLDER = Keys(others=_setting_or_folder)
_COLUMN = Keys(
    compared="name data_type constraints granularity include exclude",
    harmless=f"{_DOCS} {_TESTS} quote",
    inner={"config": Keys(harmless=_DOCS), "dimension": ELSEWHERE, "entity": ELSEWHERE},
)
_BUILT_COLUMN = Keys(
    harmless=f"{_DOCS} {_TESTS}", inner={**_COLUMN.inner, "config": _CONFIG}, others=lambda _key, _value: "compared"
)
_TABLE = Keys(
    compared="name access group constraints relation v defined_in latest_version time_spine "
    "agg_time_dimension primary_entity deprecation_date",
    harmless=f"{_DOCS} {_TESTS} freshness",
    inner={"columns": _BUILT_COLUMN, "config": _CONFIG, **dict.fromkeys(_SEMANTIC, ELSEWHERE)},
)
_MODEL = Keys(_TABLE.compared, _TABLE.harmless, {**_TABLE.inner, "versions": _TABLE})
_QUOTING = Keys(compared="database schema identifier project dataset catalog dbname", harmless="column")
_SOURCE_CONFIG = Keys(compared="enabled event_time external_location", harmless=f"{_DOCS} {_FRESHNESS}")


def _source_setting_or_folder(key: str, value: Any) -> PartState | Keys:
    if isinstance(value, dict) and not key.startswith("+"):
        return _SOURCE_FOLDER
    return _SOURCE_CONFIG.known.get(key.lstrip("+").strip(), "unchecked")


_SOURCE_FOLDER = Keys(others=_source_setting_or_folder)
_SOURCE_TABLE = Keys(
    compared="name identifier",
    harmless=f"{_DOCS} {_TESTS} {_FRESHNESS} loader",
    inner={
        "columns": _COLUMN,
        "config": _SOURCE_CONFIG,
        "quoting": _QUOTING,
        "external": Keys(compared="location pattern file_format row_format using options", harmless="auto_refresh"),
    },
)
_SOURCE = Keys(
    compared="name database project catalog dbname schema dataset overrides",
    harmless=f"{_DOCS} {_FRESHNESS} loader",
    inner={"tables": _SOURCE_TABLE, "quoting": _QUOTING, "config": _SOURCE_CONFIG},
)


def _function_setting(key: str, value: Any) -> PartState | Keys:
    if (name := key.lstrip("+").strip()) in FUNCTION_CONFIG:
        return "compared"
    if name in (*_DOCS.split(), "persist_docs", "grants", "group"):
        return "harmless"
    return _FUNCTION_CONFIG if isinstance(value, dict) and name == key else "unchecked"


_FUNCTION_CONFIG = Keys(others=_function_setting)
_TYPED = Keys(compared="name data_type default_value", harmless=_DOCS)
_OVERLOAD = Keys(compared="defined_in", harmless=_DOCS, inner={"arguments": _TYPED, "returns": _TYPED})
_FUNCTION = Keys("name", _DOCS, {**_OVERLOAD.inner, "overloads": _OVERLOAD, "config": _FUNCTION_CONFIG})


_EXPOSURE = Keys(
    compared="name depends_on",
    harmless=f"{_DOCS} type label owner url maturity",
    inner={"config": Keys(compared="enabled", harmless=_DOCS)},
)


def _unknown_section(key: str, _value: Any) -> PartState:
    # Projects keep YAML anchors under such keys. An edit to an anchor shows wherever it is used.
    return "harmless" if key.startswith(("x-", "x_", "_", ".")) else "unchecked"


_PROPERTIES = Keys(
    harmless=f"version anchors macros analyses groups unit_tests {_TESTS}",
    inner={"models": _MODEL, "seeds": _MODEL, "snapshots": _MODEL, "sources": _SOURCE, "functions": _FUNCTION}
    | {"exposures": _EXPOSURE, **dict.fromkeys(_SEMANTIC, ELSEWHERE)},
    others=_unknown_section,
)
_FLAGS = Keys(
    compared="allow_jinja_file_extensions latest_version_pointer_enabled_by_default "
    "require_ref_searches_node_package_before_root",
    # They decide what dbt logs, caches or refuses to parse, and never what a run that succeeds builds.
    harmless="cache_selected_only debug fail_fast hints_enabled indirect_selection log_format log_format_file "
    "log_level log_level_file maximum_seed_size_mib partial_parse populate_cache printer_width "
    "send_anonymous_usage_stats snowflake_projects_otel static_parser use_colors use_colors_file "
    "use_experimental_parser version_check warn_error warn_error_options write_json "
    "require_event_names_in_deprecations require_resource_names_without_spaces source_freshness_run_project_hooks "
    "skip_nodes_if_on_run_start_fails state_modified_compare_more_unrendered_values state_modified_compare_vars "
    "require_yaml_configuration_for_mf_time_spines require_nested_cumulative_type_params validate_macro_args "
    "require_all_warnings_handled_by_warn_error require_generic_test_arguments_property "
    "require_unique_project_resource_names require_sql_header_in_test_configs require_corrected_analysis_fqns "
    "require_source_and_semantic_model_names_without_spaces enable_grouped_warn_error_parser_logs "
    "require_valid_schema_from_generate_schema_name",
)
_PROJECT = Keys(
    compared="name model-paths source-paths seed-paths data-paths snapshot-paths macro-paths function-paths "
    "analysis-paths test-paths osi-paths packages-install-path dispatch",
    harmless="version config-version require-dbt-version docs-paths asset-paths target-path log-path "
    f"clean-targets query-comment restrict-access dbt-cloud anchors analyses unit_tests {_TESTS}",
    inner={
        **dict.fromkeys(("models", "seeds", "snapshots", "exposures", "metrics"), _FOLDER),
        **dict.fromkeys(("semantic-models", "saved-queries"), _FOLDER),
        "sources": _SOURCE_FOLDER,
        **dict.fromkeys(("vars", "on-run-start", "on-run-end"), _RENDERED),
        "functions": _FUNCTION_CONFIG,
        "flags": _FLAGS,
        "quoting": _QUOTING,
    },
    others=_unknown_section,
)
_PACKAGES = Keys(
    harmless="sha1_hash projects",
    inner={"packages": Keys("package git private tarball local version revision", "name warn-unpinned provider")},
)
# How to connect, and how fast. What is left says where tables are built, and how a session behaves.
_CONNECTION = Keys(
    harmless="account host port user username password pass token method authenticator role warehouse threads retries "
    "keyfile keyfile_json private_key private_key_path private_key_passphrase client_id client_secret refresh_token "
    "token_uri oauth_client_id oauth_client_secret impersonate_service_account execution_project quota_project "
    "http_path http_scheme sslmode sslcert sslkey sslrootcert verify secure region region_name location priority "
    "connect_timeout connect_retries retry_all retry_on_database_errors keepalives_idle reuse_connections query_tag "
    "client_session_keep_alive timeout_seconds job_execution_timeout_seconds job_creation_timeout_seconds job_retries "
    "job_retry_deadline_seconds maximum_bytes_billed gcs_bucket dataproc_region dataproc_batch dataproc_cluster_name "
    "compute_region submission_method s3_staging_dir work_group aws_profile_name",
    compared="type",
)
_PROFILE = Keys(harmless="target", inner={"outputs": Keys(others=lambda _key, _value: _CONNECTION)})
# `config` is the old place for flags. Only those in the project file are followed.
_PROFILES = Keys(inner={"config": Keys(harmless=_FLAGS.harmless)}, others=lambda _key, _value: _PROFILE)


def yaml_parts(dbt: DbtProject, package: Package, survey: Survey) -> Iterator[FilePart]:
    for path in package.property_files:
        yield from _property_parts(dbt, package, survey, path)
    if package.path:
        yield from key_parts(survey, package.path, "project", _PROJECT, partial(_configured_nodes, dbt, survey))
    files = set(survey.project.files(package.folder, (".yml", ".yaml")))
    for name in ("packages.yml", "dependencies.yml", "package-lock.yml"):
        if (path := posixpath.join(package.folder, name)) in files:
            yield from key_parts(survey, path, "packages", _PACKAGES, lambda _: [ANY_NODE])
    if package.project.read_bytes(ignored := posixpath.join(package.folder, ".dbtignore")) is not None:
        yield FilePart(ignored, "compared")
    if package is dbt.root:
        yield from (FilePart("vars.yml", "compared") for _ in files & {"vars.yml"})
        yield from (survey.unchecked_file(own, "it is not read", (ANY_NODE,)) for own in files & {"catalogs.yml"})
        for path in files.intersection(PROFILES):
            yield from _profile_parts(dbt, survey, path)


def _property_parts(dbt: DbtProject, package: Package, survey: Survey, path: str) -> Iterable[FilePart]:
    if survey.is_unchanged(path):
        return [FilePart(path, "compared")]
    name, shared, outline = "properties", set[str](), package.outline_of(path)
    if survey.other is not None:
        name = f"properties beside {survey.other.content_id(path)}"
        with suppress(InputError):
            shared = outline.shared_with(YamlOutline(survey.other, path))
    reaches = partial(_described_nodes, dbt, survey, path)
    return key_parts(survey, path, name, _PROPERTIES, reaches, partial(outline.document, shared))


def _described_nodes(dbt: DbtProject, survey: Survey, path: str, key: KeyPath) -> Sequence[str] | None:
    """The nodes that the entry with this key describes. None if it describes only what is not built."""
    section, name = key[0], "".join(key[1:2])
    if section == "functions":
        definitions = survey.lineage.definitions.values()
        return [own.id for own in definitions if any(used.kind in FUNCTION_KINDS for used in own.ingredients)]
    if section == "sources":
        name = f"{name}.{key[3]}" if key[2:3] == ("tables",) and key[4:] else name
    elif section not in ("models", "seeds", "snapshots"):
        return []
    candidates = dbt.described_in.get(path, [])
    if section == "sources" and dbt.overrides_sources:
        candidates = [own for own in dbt.resources if own.kind == "source"]
    described = (own for own in candidates if name in (own.name, own.name.partition(".")[0]))
    return [own.id for own in described if own.id in survey.lineage.definitions] or None


def _configured_nodes(dbt: DbtProject, survey: Survey, key: KeyPath) -> Sequence[str]:
    """The nodes below the folder that the key configures, or any node for a key of the whole project."""
    if _PROJECT.inner.get(key[0]) not in (_FOLDER, _SOURCE_FOLDER):
        return [ANY_NODE]
    folder = key[1:-1]
    below = (own for own in dbt.resources if f"{own.kind}s" == key[0] and own.fqn[: len(folder)] == folder)
    return [own.id for own in below if own.id in survey.lineage.definitions]


def _profile_parts(dbt: DbtProject, survey: Survey, path: str) -> Iterator[FilePart]:
    """The keys of the configured target. Other targets build no table that this check is about."""
    checked = str(dbt.root.setting("profile")), "outputs", survey.project.config.target

    def reaches(key: KeyPath) -> Sequence[str] | None:
        return [ANY_NODE] if key[:3] == checked or key[0] == "config" else None

    try:
        yield from key_parts(survey, path, "profiles", _PROFILES, reaches)
    except InputError:
        # The parser's message could quote a password.
        yield survey.unchecked_file(path, "it is not valid YAML", (ANY_NODE,))
