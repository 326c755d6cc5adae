"""A small BI format, with which the findings are tested apart from any real tool's reader.

Each line of a `.toy` file is one of:

    view NAME TABLE_OR_QUERY      child NAME PARENT
    measure|dimension|listed|group NAME SQL, in which `@name` is another field
    chart ID TITLE: VIEW.FIELD ...      dashboard ID TITLE: CHART_ID ...
"""

import re

from lineage_gate.model import InputError, Place
from lineage_gate.readers.semantic.bi.drafts import draft_content, draft_table
from lineage_gate.readers.semantic.bi.files import bi_files, reading_file
from lineage_gate.readers.semantic.drafts import Formula, Part
from lineage_gate.readers.semantic.layer import SemanticReader

KEYWORDS = ("view", "child", "measure", "dimension", "listed", "group", "chart", "dashboard")
TIMEFRAMES = ("raw", "time", "date", "week", "month", "quarter", "year", "day_of_week")


class ToyReader(SemanticReader):
    def __init__(self, layer):
        self._layer = layer
        self._views, self._content = {}, []

    def read(self):
        for path in bi_files(self._layer.project, (".toy",)):
            with reading_file(self._layer, path):
                self._read(path)

    def _read(self, path):
        lines = enumerate(self._layer.project.read_text(path).splitlines(), 1)
        lines = [(number, *text.split(maxsplit=2)) for number, text in lines if text.strip()]
        for number, keyword, *_ in lines:
            if keyword not in KEYWORDS:
                raise InputError(f"`{keyword}` is no keyword", remedy="Correct it.", line=number)
        for number, keyword, name, rest in lines:
            if keyword in ("view", "child"):
                fields = []
                self._views[name] = draft_table(self._layer, "Toy", name, path, number), keyword, rest, fields
            elif keyword in ("chart", "dashboard"):
                title, _, uses = rest.rpartition(":")
                self._content.append((draft_content(self._layer, "Toy", keyword, name, title, path, number), uses))
            else:
                fields.append((number, keyword, name, rest))

    def link(self):
        for draft, keyword, base, fields in self._views.values():
            if keyword == "child" and base not in self._views:
                draft.dangling("cube", base, draft.line)
                continue
            if keyword == "child":
                draft.extends, (_, _, base, inherited) = base, self._views[base]
                fields = [*inherited, *fields]
            self._layer.base(base, draft, draft.line)
            for line, role, name, sql in fields:
                sql = re.sub(r"@(\w+)", lambda found, draft=draft: draft.reference(found[1]), sql)
                names = {f"{name}_{own}": f"{own}_of({sql})" for own in TIMEFRAMES} if role == "group" else {name: sql}
                kind = "measure" if role == "measure" else "dimension"
                for own, text in names.items():
                    draft.add(Part(own, kind, line, Formula(text), listed=role == "listed"))
        for draft, uses in self._content:
            draft.settings["uses"] = uses.split()
            for use in uses.split():
                view, _, field = use.partition(".")
                if not field:
                    draft.reads.append(Place(f"exposure.{use}", None))
                elif view in self._views and field in self._views[view][0].parts:
                    draft.reads.append(Place(f"cube.{view}", field))
                else:
                    draft.dangling("field", use, draft.line)
