"""The nodes that YAML alone declares: sources and exposures."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace

from lineage_gate.model import Definition, Mark, Sql
from lineage_gate.model.definition import latest_relations
from lineage_gate.readers.dbt.definitions.models import attempt
from lineage_gate.readers.dbt.definitions.names import name_settings
from lineage_gate.readers.dbt.definitions.settings import exposure_protection, external_settings
from lineage_gate.readers.dbt.definitions.tables import declared_table, whole_nodes
from lineage_gate.readers.dbt.jinja.renderer import NodeRenderer
from lineage_gate.readers.dbt.project.configuration import merged
from lineage_gate.readers.dbt.project.dbt_project import DbtProject
from lineage_gate.readers.dbt.project.resources import Resource
from lineage_gate.readers.yaml_values import is_off, line_of, listed, mapping, owner_of, tags_of

_PINNED = re.compile(r"\bv(?:ersion)?\s*=")
_METRIC = re.compile(r"""metric\s*\(.*?['"]([^'"]+)['"]\s*\)""")


def source_definition(dbt: DbtProject, resource: Resource) -> Definition:
    config, table = resource.config_with(), resource.default_alias
    database, schema = str(config["database"] or dbt.environment.database), str(config["schema"])
    name = str(config["alias"] or table)
    parts = {"database": (database, dbt.environment.database), "schema": (schema, resource.fqn[-2])}
    properties = resource.properties
    quoting = dbt.environment.evaluate(properties.get("quoting"), resource.package)
    settings = name_settings(dbt, parts | {"identifier": (name, table)}, config["quoting"], quoting)
    meta = {**mapping(config.get("meta")), **config}
    settings |= dbt.environment.evaluate(external_settings(mapping(properties.get("external")), meta), resource.package)
    return declared_table(dbt, resource, config, (database, schema, name), settings)


def fed_by_seed(source: Definition, seeds: Mapping[str, Definition]) -> Definition:
    """Makes a source that names a seed's table read that seed. `seeds` is by `schema.table`."""
    if source.kind != "source" or (seed := seeds.get(source.aliases[0])) is None:
        return source
    sql = Sql("select * from dbt_ref.seed", (Mark(0, source.line),))
    return replace(source, sql=sql, relations={"dbt_ref.seed": seed.id}, aliases=())


def exposure_definition(dbt: DbtProject, entry: Resource) -> Definition | None:
    value, package, configs, name, fqn = entry.properties, entry.package, dbt.configs, entry.name, entry.fqn
    own = configs.rendered(value.get("config"), package)
    config = merged([*configs.own("exposures", package, fqn), own, *configs.imposed("exposures", package, fqn)])
    if is_off(config.get("enabled")):
        return None
    nodes, problems, followed = set(), [], set[str]()
    for dependency in (str(each).strip().strip("{}") for each in listed(value.get("depends_on"))):
        if metric := _METRIC.match(dependency.strip()):
            nodes.add(f"metric.{metric[1]}")
            continue
        context = NodeRenderer(dbt, Resource("exposure", name, package, entry.path, fqn), None)
        result = attempt(context, f"{{{{ {dependency} }}}}", line_of(value, "depends_on"))
        problems += result.problems(f"exposure.{name}", entry.path)
        nodes.update(context.relations.values())
        followed.update(() if _PINNED.search(dependency) else context.relations.values())
    facts = {key: value.get(key) for key in ("label", "url", "type")}
    facts["owner"] = owner_of(value)
    return Definition(
        "exposure",
        name,
        entry.path,
        entry.line,
        dbt.dialect,
        relations=latest_relations(followed),
        reads=whole_nodes(nodes),
        labels={
            key: ", ".join(dbt.environment.text(each, package) for each in listed(fact))
            for key, fact in facts.items()
            if fact
        },
        tags=tags_of(config, value),
        protection=exposure_protection(value),
        problems=tuple(problems),
    )
