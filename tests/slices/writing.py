"""A generated project as the files of dbt, plain SQL, SQLMesh or Dataform. Each leaves out what it has no words for."""

import json
import re
from collections import defaultdict

import yaml

from tests.slices.projects import REFERENCE


def files_of(project):
    writer = WRITERS[project.framework](project)
    files = writer.shared()
    for key in project.keys("model"):
        files |= writer.model(project.tables[key])
    for name, (form, key, column) in project.consumers.items():
        files |= writer.consumer(name, form, key, column)
    closed = {writer.outright(own): list(own.columns) for own in writer.sources if own.declared == "closed"}
    dialect = "bigquery" if project.framework == "dataform" else "duckdb"
    # With the target's schema, SQL that names the table of a dbt model outright reads that model.
    config = {"dialect": dialect, "tables": closed, "target": {"name": "prod", "schema": "main"}}
    return files | {"lineage-gate.yml": _yaml(config | project.settings)}


def _yaml(document):
    # Through JSON, so that a list which is used twice becomes no alias.
    return yaml.dump(json.loads(json.dumps(document)), Dumper=yaml.CSafeDumper, sort_keys=False)


def _declared(source):
    return {"partly": source.columns[:2], "bare": ()}.get(source.declared, source.columns)


def _csv(seed):
    return "".join(f"{','.join(row)}\n" for row in [seed.columns, *[["1"] * len(seed.columns)] * seed.rows])


class _Plain:
    star_without = "exclude"

    def __init__(self, project):
        self.project = project
        self.seeds, sources = ([project.tables[key] for key in project.keys(kind)] for kind in ("seed", "source"))
        self.sources = [own for own in sources if own.declared != "undeclared"]

    def shared(self):
        typed = [own for own in (*self.sources, *self.seeds) if own.declared in ("typed", "partly")]
        columns = {self.outright(own): ", ".join(f"{name} int" for name in _declared(own)) for own in typed}
        return {f"ddl/{name}.sql": f"create table {name} ({own});\n" for name, own in columns.items()}

    def model(self, model):
        if model.config.get("enabled") is False:
            return {}
        kind, name = model.config.get("materialized"), self.outright(model)
        head = {None: "", "incremental": f"insert into {name}\n", "table": f"create table {name} as\n"}
        after = f";\n{hook.replace('THIS', name)}" if (hook := model.config.get("post_hook")) else ""
        text = head.get(kind, f"create view {name} as\n") + self.sql(model.sql + after)
        return {f"{model.folder}/{model.name}.sql": text}

    def consumer(self, name, form, key, column):
        table = self.outright(self.project.tables[key])
        if form == "look":
            field = f"dimension: one {{ sql: ${{TABLE}}.{column} ;; }}"
            return {f"looker/{name}.view.lkml": f"view: {name} {{\n  sql_table_name: {table} ;;\n  {field}\n}}\n"}
        cube = {"name": name, **({"sql": f"select * from {table}"} if form == "cube query" else {"sql_table": table})}
        document = {"cubes": [cube | {"measures": [{"name": "total", "type": "sum", "sql": column}]}]}
        if form == "metric":
            document["views"] = [{"name": f"{name}_view", "cubes": [{"join_path": name, "includes": "*"}]}]
        return {f"cubes/{name}.yml": _yaml(document)}

    def sql(self, text):
        text = re.sub(r"SCALED\((\w+)\)", lambda found: self.scaled(found[1]), text)
        text = re.sub(r"COLUMNS_OF\((\w+)\)", lambda found: self.columns_of(self.project.tables[found[1]]), text)
        ways = {"": self.referred, "!": self.outright, "?": self.computed}
        text = REFERENCE.sub(lambda found: ways[found[1]](self.project.tables[found[2]]), text)
        return text.replace("RATE", self.rate()).replace("EXCLUDE", self.star_without) + "\n"

    def outright(self, table):
        schema = self.project.source_schema if table.kind == "source" else table.config.get("schema", "main")
        return f"{schema}.{table.config.get('alias', table.name)}"

    def referred(self, table):
        return table.name if table.kind == "model" and "materialized" not in table.config else self.outright(table)

    def computed(self, table):
        return self.outright(table).upper()

    def scaled(self, column):
        return f"{column} {self.project.macro}"

    def rate(self):
        return str(self.project.rate)

    def columns_of(self, _table):
        return "*"


class _Dbt(_Plain):
    def shared(self):
        project, by_folder = self.project, defaultdict(list)
        settings = {"name": "shop", "vars": {"rate": project.rate}, "models": {"shop": project.by_folder}}
        settings["on-run-end"] = [self.sql(own).strip() for own in project.hooks]
        for key in project.keys("model"):
            if (model := project.tables[key]).entry:
                by_folder[model.folder].append({"name": model.name, **model.entry})
        source = {"name": "raw", "schema": project.source_schema, "tables": list(map(self._source, self.sources))}
        return {
            "dbt_project.yml": _yaml(settings),
            "macros/scaled.sql": "{% macro scaled(column) %}{{ column }} {{ factor() }}{% endmacro %}\n",
            "macros/factor.sql": f"{{% macro factor() %}}{self.sql(project.macro).strip()}{{% endmacro %}}\n",
            "models/sources.yml": _yaml({"sources": [source]}),
            **{f"seeds/{own.name}.csv": _csv(own) for own in self.seeds},
            **{f"models/{folder}/schema.yml": _yaml({"models": own}) for folder, own in by_folder.items()},
        }

    def _source(self, source):
        facts = {"data_type": "int"} if source.declared == "typed" else {}
        return {"name": source.name, "columns": [{"name": own, **facts} for own in _declared(source)], **source.entry}

    def model(self, model):
        config = dict(model.config)
        if "post_hook" in config:
            config["post_hook"] = self.sql(config["post_hook"]).strip().replace("THIS", "{{ this }}")
        head = f"{{{{ config({', '.join(f'{key}={own!r}' for key, own in config.items())}) }}}}\n" * bool(config)
        names = [f"{model.name}_v{own['v']}" for own in model.entry.get("versions", ())] or [model.name]
        texts = (head + self.sql(model.sql), f"select id from ({self.sql(model.sql)}) as first_version\n")
        return {f"models/{model.folder}/{name}.sql": text for name, text in zip(names, texts, strict=False)}

    def consumer(self, name, form, key, column):
        call = self._call(self.project.tables[key])
        if form == "test":
            return {f"tests/{name}.sql": self.sql(f"select {column} from <{key}> where false")}
        if form == "exposure":
            entry = {"name": name, "type": "dashboard", "owner": {"name": "Finance"}, "depends_on": [call]}
            return {f"models/{name}.yml": _yaml({"exposures": [entry]})}
        if form == "semantic":
            model = {"name": name, "model": call, "measures": [{"name": f"{name}_sum", "agg": "sum", "expr": column}]}
            metric = {"name": f"{name}_total", "type": "simple", "type_params": {"measure": f"{name}_sum"}}
            return {f"models/{name}.yml": _yaml({"semantic_models": [model], "metrics": [metric]})}
        return super().consumer(name, form, key, column)

    def outright(self, table):
        return f"main_{super().outright(table)}" if "schema" in table.config else super().outright(table)

    def _call(self, table, glue=""):
        name = f"'{table.name[:1]}{glue}{table.name[1:]}'"
        return f"source('raw', {name})" if table.kind == "source" else f"ref({name})"

    def referred(self, table, glue=""):
        return self.outright(table) if table.declared == "undeclared" else f"{{{{ {self._call(table, glue)} }}}}"

    def computed(self, table):
        return self.referred(table, "' ~ '")

    def scaled(self, column):
        return f"{{{{ scaled('{column}') }}}}"

    def rate(self):
        return "{{ var('rate') }}"

    def columns_of(self, table):
        return "*" if table.declared == "undeclared" else f"{{{{ dbt_utils.star({self._call(table)}) }}}}"


class _SqlMesh(_Plain):
    def shared(self):
        declared = [own for own in self.sources if _declared(own)]
        external = [{"name": self.outright(own), "columns": dict.fromkeys(_declared(own), "int")} for own in declared]
        settings = {"model_defaults": {"dialect": "duckdb"}, "variables": {"rate": self.project.rate}}
        factor = self.sql(self.project.macro)
        files = {
            "config.yaml": _yaml(settings | {"after_all": [self.sql(own) for own in self.project.hooks]}),
            "external_models.yaml": _yaml(external),
            "macros/scaled.sql": f"{{% macro scaled(column) %}}{{{{ column }}}} {factor}{{% endmacro %}}",
        }
        for seed in self.seeds:
            head = f"MODEL (name {self.outright(seed)}, kind SEED (path '../seeds/{seed.name}.csv'));\n"
            files |= {f"seeds/{seed.name}.csv": _csv(seed), f"models/{seed.name}.sql": head}
        return files

    def model(self, model):
        kinds = {"table": "FULL", "incremental": "INCREMENTAL_BY_UNIQUE_KEY (unique_key id)", "ephemeral": "EMBEDDED"}
        name, config = self.outright(model), model.config
        head = [f"name {name}", f"kind {kinds.get(config.get('materialized'), 'VIEW')}"]
        head += ["enabled false"] * (config.get("enabled") is False) + ["grain id"] * ("columns" in model.entry)
        sql = self.sql(model.sql)
        sql = f"JINJA_QUERY_BEGIN;\n{sql.replace('@rate', '3')}JINJA_END" if "{{" in sql else sql
        after = self.sql(config.get("post_hook", "")).replace("THIS", name)
        return {f"models/{model.folder}/{model.name}.sql": f"MODEL ({', '.join(head)});\n{sql};\n{after}"}

    def referred(self, table):
        return self.outright(table)

    def scaled(self, column):
        return f"{{{{ scaled('{column}') }}}}"

    def rate(self):
        return "@rate"

    def columns_of(self, table):
        return f"@STAR({self.outright(table)})"


class _Dataform(_Plain):
    star_without = "except"

    def shared(self):
        settings = {"defaultProject": "shop", "defaultDataset": "main", "vars": {"rate": str(self.project.rate)}}
        macro = self.sql(self.project.macro.replace("<", "<!")).strip()
        files = {
            "workflow_settings.yaml": _yaml(settings),
            "includes/money.js": f"module.exports = {{ scaled: (column) => `${{column}} {macro}` }};\n",
        }
        for table in (*self.sources, *self.seeds):
            config = {"type": "declaration", "schema": self.outright(table).partition(".")[0]}
            config["columns"] = dict.fromkeys(_declared(table), "A number")
            files[f"definitions/sources/{table.name}.sqlx"] = f"config {json.dumps(config)}\n"
        for number, hook in enumerate(self.project.hooks):
            files[f"definitions/hook_{number}.sqlx"] = f'config {{ type: "operations" }}\n{self.sql(hook)}'
        return files

    def model(self, model):
        own, kind = model.config, model.config.get("materialized", "view").replace("ephemeral", "view")
        config = {"type": kind, "name": own.get("alias"), "schema": own.get("schema"), "tags": own.get("tags")}
        config |= {"disabled": own.get("enabled") is False, "assertions": model.entry and {"uniqueKey": ["id"]}}
        head = f"config {json.dumps({key: value for key, value in config.items() if value})}\n"
        after = f"post_operations {{ {self.sql(own['post_hook'])} }}\n" if "post_hook" in own else ""
        text = head + self.sql(model.sql) + after.replace("THIS", "${self()}")
        return {f"definitions/{model.folder}/{model.name}.sqlx": text}

    def referred(self, table, glue=""):
        name = table.config.get("alias", table.name)
        return self.outright(table) if table.declared == "undeclared" else f'${{ref("{name[:1]}{glue}{name[1:]}")}}'

    def computed(self, table):
        return self.referred(table, '" + "')

    def scaled(self, column):
        return f'${{money.scaled("{column}")}}'

    def rate(self):
        return "${dataform.projectConfig.vars.rate}"


WRITERS = {"dbt": _Dbt, "plain": _Plain, "sqlmesh": _SqlMesh, "dataform": _Dataform}
