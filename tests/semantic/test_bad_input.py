"""Foreign, broken and malformed YAML, and files as people really save them."""

import copy
import json
import random

import pytest
import yaml
from jsonschema import Draft202012Validator

from lineage_gate.model import InputError
from lineage_gate.readers.semantic.simple import KEYS
from lineage_gate.schemas import load_schema
from tests.semantic.support import FORMATS, breaking, files_of, findings, lineage_of, named, problems, sample
from tests.support.cli import run
from tests.support.projects import write
from tests.support.tools import ROOT

ROUNDS = 12
BASE = {
    "dbt_project.yml": "name: shop",
    "models/t.sql": "select 1 as a, 2 as b",
    "cubes/c.yml": "cubes: [{name: c, sql_table: t, measures: [{name: total, type: sum, sql: a}]}]",
}
CUBE = "cubes:\n  - name: d\n    sql_table: t\n"
MODEL = "semantic_models:\n  - name: d\n    model: ref('t')\n    measures:\n      - {name: a, agg: sum}\n"
METRIC = "metrics:\n  - name: m\n"
SIMPLE_METRIC = MODEL + METRIC + "    type: simple\n    type_params: {measure: a}\n"


@pytest.mark.parametrize(
    "text",
    [
        "services:\n  cube:\n    image: cube\n    views: [a]\n",
        "metrics:\n  enabled: true\n  port: {{ .Values.port }}\n",
        "metrics:\n  - type: Resource\n    resource: {name: cpu\n",
        "metrics:\n  - scores.json\n",
        "views:\n  - title: Home\n    cards: [\n",
        "cubes:\n  - red\n  - blue\n",
        "spec:\n  metrics:\n    - name: up\n      expression: up == 1\n",
        "tables:\n  - name: t\n  broken\n",
        "- metrics\n- cubes\n",
        "kind: A\n---\nkind: B\nmetrics: []\n",
    ],
)
def test_foreign_yaml_is_ignored_even_when_broken(text):
    assert lineage_of(BASE | {"deploy/other.yml": text}) == lineage_of(BASE)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("metrics/exporter.yml", "metrics:\n  - {name: up, type: gauge, help: Whether it is up.}\n"),
        ("views/page.js", "view(request, {includes: ['header']});"),
        ("sources/catalog.yml", "version: 1\ndatasets:\n  - {name: a, source: s3}\n"),
    ],
)
def test_foreign_files_in_our_folders_are_ignored(path, text):
    assert lineage_of(BASE | {path: text}) == lineage_of(BASE)


def test_copies_that_dbt_would_not_read_are_ignored():
    files = files_of("dbt_standalone")
    text = files["models/semantic.yml"]
    copies = {"archive/semantic.yml": text, "other/dbt_project.yml": "name: other", "other/cubes/c.yml": CUBE}
    assert lineage_of(files | copies) == sample("dbt_standalone")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("cubes/d.yml", CUBE + "    measures: [{name: a\n"),
        ("cubes/d.yml", "cubes: [{name: d\n"),
        ("layer/d.yaml", CUBE + "   oops: 1\n"),
        ("layer/d.yml", CUBE + "    title: {{ 'a' }}\n   oops: 1\n"),
        ("metrics/m.yml", "metrics: [{name: m, expr\n"),
        ("layer/m.yml", METRIC + "    expression: 'c.total\n"),
        ("layer/s.yml", MODEL + "  - [\n"),
        ("layer/s.yml", "name: v\ntables:\n  - name: t\n    base_table: {table: t\n"),
        ("osi/s.json", '{"version": "0.1.1", "semantic_model": [{"name": "s", "datasets": [{"source": "t", '),
    ],
)
def test_broken_yaml_of_ours_cannot_be_checked(path, text, tmp_path):
    result = run("extract", write(tmp_path, BASE | {path: text}))
    assert result.code == 2
    assert f"{path}:" in result.err
    assert "not valid YAML" in result.err


@pytest.mark.parametrize(
    ("text", "code", "line", "words"),
    [
        (CUBE + "    measures:\n      - {name: n, type: summ, sql: a}\n", "invalid-definition", 5,
         "Did you mean `sum`?"),
        (CUBE + "    measures:\n      - {name: n, type: sum}\n", "invalid-definition", 5, "`sql` is missing"),
        (CUBE + "    measures:\n      - {type: count}\n", "invalid-definition", 5, "has no `name`"),
        (CUBE + "    measures:\n      - {name: n, type: count, filtres: [a]}\n", "invalid-definition", 5,
         "Did you mean `filters`?"),
        (MODEL + "      - {name: b, agg: sum, filter: a > 1}\n", "invalid-definition", 6, "Put it on the metric"),
        (CUBE + "    measures: 3\n", "invalid-definition", 4, "must hold keys and values"),
        (CUBE + "    dimensions:\n      - name: n\n        sql: {a}\n", "invalid-definition", 6, "Put quotes"),
        (CUBE + "    dimensions:\n      - {name: n, sql: a +}\n", "parse-error", 5, "cannot parse"),
        (CUBE + "    dimensions:\n      - {name: n, sql: 'a) + (b); drop'}\n", "parse-error", 5, "cannot parse"),
        (CUBE + "    dimensions:\n      - {name: a}\n      - {name: a}\n", "duplicate-name", 6, "defined twice"),
        (CUBE + "    dimensions:\n      - {name: a, sql: '{b}'}\n      - {name: b, sql: '{a}'}\n", "cycle", 5,
         "d.a -> d.b -> d.a"),
        (CUBE + "    dimensions:\n      - {name: a, sql: '{nowhere.b}'}\n", "unknown-relation", 5, "no cube `nowhere`"),
        (CUBE + "    joins:\n      - {name: c, sql: '{CUBE}.a = {c}.gone'}\n", "unknown-column", 5, "no column `gone`"),
        (CUBE + "    sql: select 1\n", "invalid-definition", 3, "cannot both"),
        (CUBE + "    extends: d\n", "cycle", 4, "d -> d"),
        (CUBE + "    extends: nowhere\n", "unknown-relation", 4, "no cube `nowhere`"),
        ("cubes:\n  - name: d\n    sql: select * from {d.sql()}\n", "cycle", 3, "includes itself"),
        ("cubes:\n  - name: d\n    measures: []\n", "invalid-definition", 2, "needs `sql` or `sql_table`"),
        ("cubes:\n  - sql_table: t\n", "invalid-definition", 2, "has no `name`"),
        ("\ncubes: [{name: c, sql_table: t}]\n", "duplicate-name", 2, "already defined in cubes/c.yml"),
        ("views:\n  - name: v\n    cubes:\n      - {join_path: c.c, includes: '*'}\n", "unknown-column", 4,
         "no join to `c`"),
        (METRIC + "    label: M\n", "invalid-definition", 2, "`expression` is missing"),
        (METRIC + "    expression: c.total\n    time_grain: monthly\n", "invalid-definition", 4,
         "Did you mean `month`?"),
        (METRIC + "    expression: c.total\n    filtres: [x]\n", "invalid-definition", 4, "Did you mean `filters`?"),
        (METRIC + "    expression: c.total /\n", "parse-error", 3, "cannot parse"),
        (METRIC + "    expression: c.gone\n", "unknown-column", 3, "no member `gone`"),
        (METRIC + "    expression: m + 1\n", "cycle", 3, "m -> m"),
        (METRIC + "    expression: n\n  - {name: n, expression: m}\n", "cycle", 2, "m -> n -> m"),
        (METRIC + "    expression: c.total\n  - {name: m, expression: c.total}\n", "duplicate-name", 4,
         "already defined"),
        (MODEL + "      - {name: b, agg: mean}\n", "invalid-definition", 6, "`agg` cannot be `mean`"),
        (MODEL + "      - {name: b, agg: percentile, agg_params: {percentile: 90}}\n", "invalid-definition", 6,
         "0 to 1"),
        (MODEL + "      - {name: b, agg: sum, agg_time_dimension: gone}\n", "unknown-column", 6, "no dimension `gone`"),
        (MODEL.replace("'t'", "'gone'"), "unknown-relation", 3, "`gone` does not exist"),
        (METRIC + "    type: ratio\n    type_params: {numerator: m}\n", "invalid-definition", 4,
         "`denominator` is missing"),
        (METRIC + "    type: derived\n    type_params: {expr: m, metrics: [m]}\n", "cycle", 2, "m -> m"),
        (METRIC + "    type: derived\n    expr: other\n", "unknown-column", 4, "no input `other`"),
        (SIMPLE_METRIC + "    filter: '{{ Dimension(x) }}'\n", "invalid-definition", 10, "cannot read `Dimension(x)`"),
        (SIMPLE_METRIC + "    filter: '{{ Dimension('\n", "invalid-definition", 10, "never closed"),
        ("saved_queries:\n  - name: q\n    query_params: {metrics: [gone]}\n", "unknown-relation", 3,
         "no metric `gone`"),
        ("name: v\ntables:\n  - name: d\n    base_table: {schema: s}\n", "invalid-definition", 4, "`table` is missing"),
    ],
)  # fmt: skip
def test_a_malformed_definition_is_a_diagnostic_and_fails_only_when_introduced(text, code, line, words):
    files = BASE | {"metrics/new.yml": text}
    [found] = lineage_of(files).diagnostics
    assert (found.code, found.path, found.line) == (code, "metrics/new.yml", line)
    assert words in found.message
    assert {finding.rule for finding in breaking(findings(BASE, files))} == {"broken-reference"}
    assert findings(files, files | {"metrics/new.yml": f"# Moved down.\n{text}"}) == ()


@pytest.mark.parametrize(
    "text",
    [
        CUBE + "    measures: [{name: n, type: summ, sql: VALUE}]",
        CUBE + "    measures: [{name: n, type: sum, sql: VALUE +}]",
        CUBE + "    measures: [{type: sum, sql: VALUE}]",
        CUBE + "    measures: {n: {type: sum, sql: VALUE} }",
        CUBE + "    dimensions: [{name: n, sql: a}, {name: n, sql: VALUE}]",
        CUBE + "    joins: [{name: nowhere, sql: VALUE = 1}]",
        "cubes: [{name: d, sql: [VALUE]}]",
        "cubes: [{sql_table: VALUE}]",
        "cubes: [{name: c, sql_table: VALUE}]",
        "views: [{name: v, cubes: [{join_path: nowhere, includes: [VALUE]}]}]",
        "views: [{name: v, cubes: [{includes: [VALUE]}]}]",
        METRIC + "    expression: c.total\n    filters: [{operator: equals, value: VALUE}]",
        METRIC + "    expression: c.total\n    time_grain: monthly\n    window: VALUE",
        METRIC + "    type: ratio\n    type_params: {numerator: VALUE}",
        SIMPLE_METRIC + "    filter: '{{ Dimension(x) }} = VALUE'",
        "saved_queries: [{name: q, query_params: {where: ['{{ Entity(x) }} = 1', VALUE]}}]",
        "name: v\ntables: [{name: d, base_table: {table: t}}]\nrelationships: [{left_table: d, on: VALUE}]",
    ],
)
def test_an_edit_to_what_was_malformed_already_still_fails(text):
    old, new = (BASE | {"metrics/new.yml": text.replace("VALUE", value)} for value in "ab")
    assert lineage_of(old).diagnostics
    assert breaking(findings(old, new))


def test_a_malformed_member_does_not_block_additions_beside_it():
    text = CUBE + "    measures:\n      - {name: n, type: summ, sql: a}\n"
    found = findings(BASE | {"cubes/d.yml": text}, BASE | {"cubes/d.yml": text + "      - {name: m, type: count}"})
    assert named(found) == ["column-added d.m"]


def test_a_malformed_member_leaves_the_others_analysed():
    text = CUBE + "    measures: [{name: bad, type: sum, sql: a +}, {name: good, type: sum, sql: b}]\n"
    lineage = lineage_of(BASE | {"cubes/d.yml": text})
    assert problems(lineage) == [("parse-error", "cube.d", 4, True)]
    assert {edge.source_column for edge in lineage.edges if edge.target_column == "good"} == {"b"}


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_people_save_them(form, encoding):
    def saved(path):
        is_ours = "/" in path and path.endswith(".yml")
        return path.removesuffix(".yml") + " é.YAML" if is_ours else path

    files = {saved(path): text.replace("\n", "\r\n").encode(encoding) for path, text in files_of(form).items()}
    assert named(findings(form, files)) == []


def test_an_osi_document_may_be_json():
    document = yaml.safe_load(files_of("osi")["osi/shop.yml"])
    assert named(findings("osi", {"osi/shop.json": json.dumps(document, indent="\t")})) == []


def test_json_is_looked_for_in_dbts_osi_paths():
    document = json.dumps(yaml.safe_load(files_of("osi")["osi/shop.yml"]))
    files = BASE | {"dbt_project.yml": "name: shop\nosi-paths: [./interchange]", "interchange/shop.json": document}
    assert "metric.revenue" in lineage_of(files).nodes


def slots(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


@pytest.mark.parametrize("form", FORMATS)
def test_no_value_of_the_wrong_shape_gives_a_traceback(form):
    files, chance = files_of(form), random.Random(form)
    ours = {sample(form).definitions[node].path for node in sample(form).nodes if node.startswith(("cube.", "metric."))}
    documents = {path: yaml.safe_load(files[path]) for path in sorted(ours)}
    for _ in range(ROUNDS):
        changed = copy.deepcopy(documents)
        for holder, key in chance.sample([slot for own in changed.values() for slot in slots(own)], 4):
            holder[key] = chance.choice([None, "", 7, True, [], [[]], [None], {}, {"name": {}}, "{", "a b", "{x.y}"])
        try:
            lineage = lineage_of(files | {path: yaml.safe_dump(own) for path, own in changed.items()})
        except InputError:
            continue
        assert all(found.code != "internal-error" and found.line for found in lineage.diagnostics)


class TestSchema:
    validator = Draft202012Validator(load_schema("semantic"))

    def test_it_accepts_the_examples(self):
        paths = [*ROOT.glob("examples/*/cubes/*.yml"), *ROOT.glob("examples/*/metrics/*.yml")]
        texts = [path.read_text() for path in paths] + [t for p, t in files_of("simple").items() if "s/" in p]
        assert len(texts) > 4
        for text in texts:
            self.validator.validate(yaml.safe_load(text))

    @pytest.mark.parametrize(
        "text",
        [
            METRIC,
            METRIC + "    expression: a\n    filtres: []\n",
            METRIC + "    expression: a\n    time_grain: monthly\n",
            CUBE + "    sql: select 1\n",
            CUBE + "    measures: [{name: n, type: sum}]\n",
        ],
    )
    def test_it_refuses_what_the_reader_reports(self, text):
        assert not self.validator.is_valid(yaml.safe_load(text))
        assert lineage_of(BASE | {"metrics/new.yml": text}).diagnostics

    def test_it_lists_every_key_of_a_metric(self):
        assert {"name", *self.validator.schema["$defs"]["metric"]["properties"]} == set(KEYS)
