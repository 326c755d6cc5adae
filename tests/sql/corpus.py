"""The model-labelled lineage cases.

`labelled/*.yml` holds cases with optional sources and edge types. `cases/*.sql` holds them in a shorter form:

    -- case: name | dialect | table(column, ...) ...
    SELECT ...
    --> column: source ... | model.column: source ... | rows: source ... | diagnostic: code

Among a column's sources, `?source` is optional and `=type` is the type of all its edges.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from lineage_gate import extract_lineage

HERE = Path(__file__).parent


@dataclass
class Case:
    id: str
    dialect: str
    tables: dict
    sql: str
    columns: dict = field(default_factory=dict)
    rows: dict = field(default_factory=dict)
    optional: dict = field(default_factory=dict)
    types: dict = field(default_factory=dict)
    diagnostic: str | None = None
    why: str = ""

    def lineage(self, sql=None):
        return extract_lineage({"result": sql or self.sql}, self.dialect, self.tables, cache=False)


def _short_case(text):
    head, _, rest = text.partition("\n")
    sql, _, labels = rest.partition("\n--> ")
    name, dialect, tables = (part.strip() for part in f"{head}|".split("|")[:3])
    declared = {table: columns.split(", ") for table, columns in re.findall(r"([^\s(]+)\(([^)]*)\)", tables)}
    case, model = Case(name, dialect, declared, sql), "result"
    for label in labels.replace("\n--> ", "|").split("|"):
        target, _, sources = (part.strip() for part in label.partition(":"))
        if target == "diagnostic":
            case.diagnostic = sources
        elif target == "rows":
            case.rows[model] = sources.split()
        else:
            model = target.rpartition(".")[0] or model
            column, words = f"{model}.{target.rpartition('.')[2]}", sources.split()
            case.columns[column] = [word for word in words if word[0] not in "?="]
            case.optional[column] = [word[1:] for word in words if word[0] == "?"]
            case.types.update((column, word[1:]) for word in words if word[0] == "=")
    return case


def _load():
    for path in sorted(HERE.glob("labelled/*.yml")):
        yield from (Case(**case) for case in yaml.load(path.read_text("utf-8"), yaml.CSafeLoader))
    for path in sorted(HERE.glob("cases/*.sql")):
        yield from map(_short_case, path.read_text("utf-8").split("-- case: ")[1:])


CASES = list(_load())
