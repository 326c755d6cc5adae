"""Pairs of projects, each judged by the diff and by an engine."""

import random
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from lineage_gate.analysis import Memo, analyse
from lineage_gate.model import DeclaredColumn, Definition
from lineage_gate.project.loading import LoadedSide, Loader
from lineage_gate.project.options import Options
from lineage_gate.project.pipeline import compare_sides
from lineage_gate.sql import text_digest, tidy
from tests.proof.fuzz.algebra import KEYED_SOURCE, SOURCES, used_columns
from tests.proof.fuzz.functions import is_well_typed
from tests.proof.fuzz.generation import Generator
from tests.proof.fuzz.mutations import MUTATIONS, with_idle_filter
from tests.proof.fuzz.refactors import REFACTORS, SLIPS
from tests.proof.fuzz.rewrites import REWRITES
from tests.proof.fuzz.style import ASPECTS
from tests.proof.fuzz.unknown_columns import is_spelling, project_of
from tests.proof.fuzz.warehouse import MODEL_NAME, CannotRun, build, type_of
from tests.proof.fuzz.writing import write_project

HARMLESS = REWRITES | REFACTORS
RISKY = MUTATIONS | SLIPS
SEVERAL = "several harmless edits"
DISGUISED = "a mutation among harmless edits"
FILTERED = "a mutation of columns beside a new filter"
STAR_MUTATED = "a mutation among unknown columns"
STAR_WRAPPED = "a star wrapped in a subquery, CTE or model"
_VALUES_KEPT = {"rerouted", "columns-reordered", "target-lost"}
_MEANT_HARMLESS = {*HARMLESS, SEVERAL, STAR_WRAPPED}
_RESPELLINGS = {*ASPECTS, "every spelling at once"}
_MOVES = [kind for kind in HARMLESS | RISKY if "moved across" in kind]
# How many pairs each project gives of each sort. Moves seldom apply, so they have a share of their own.
_WANTED = (
    (sorted(_RESPELLINGS), 2),
    ([kind for kind in HARMLESS if kind not in _RESPELLINGS and kind not in _MOVES], 2),
    ([SEVERAL], 1),
    (_MOVES, 4),
    (list(SLIPS), 1),
    ([kind for kind in MUTATIONS if kind not in _MOVES], 3),
    ([DISGUISED] * 3, 1),
    (["similar function"] * 2 + ["arguments of a function", "text, decimal, date or JSON literal"], 2),
)
_STAR_EDITS = 2


class Side:
    def __init__(self, project, memo):
        self.project = project
        self.texts = write_project(project)
        self.memo = memo

    def build(self, name, shuffle=0):
        return build(self.texts, self.project.dialect, name, shuffle)

    def is_steady(self, name):
        """Whether a model's content depends neither on the order of the stored rows nor on DuckDB's optimiser."""
        first, *others = (self.build(name, shuffle) for shuffle in range(8))
        return first is None or all(first.is_kept_in(other, list(first.types)) for other in others)

    @property
    def keys(self):
        models = self.project.models.items()
        return {
            name: model.names[model.columns.index(model.key)] for name, model in models if model.key in model.columns
        }

    @property
    def targets(self):
        return self.texts.keys() - {name for text in self.texts.values() for name in MODEL_NAME.findall(text)}

    @cached_property
    def lineage(self):
        dialect = self.project.dialect
        relations = {table: f"source.{table}" for table in SOURCES}
        definitions = [self._source(table) for table in SOURCES]
        for name, text in self.texts.items():
            definitions.append(
                Definition(
                    "model",
                    name,
                    f"{name}.sql",
                    dialect=dialect,
                    sql=tidy(text, dialect),
                    relations={t: node for t, node in relations.items() if t in text}
                    | {model: f"model.{model}" for model in MODEL_NAME.findall(text)},
                    keys=((self.keys[name],),) if name in self.keys else (),
                    source_digest=text_digest(text, dialect),
                )
            )
        return analyse(definitions, memo=self.memo)

    def _source(self, table):
        how, dialect = self.project.sources, self.project.dialect
        names = () if how == "undeclared" else SOURCES[table]
        columns = tuple(DeclaredColumn(name, type_of(name, dialect)) for name in names)
        keys = (("id",),) if table == KEYED_SOURCE else ()
        return Definition(
            "source", table, "sources.yml", dialect=dialect, columns=columns, closed=how == "closed", keys=keys
        )


@dataclass
class Outcome:
    """`result` is the engine's word on the targets: `equal`, `differs` or `unsteady`. `missed` is what we let pass."""

    seed: int
    kind: str
    old: Side
    new: Side
    findings: tuple
    result: str
    missed: list

    @property
    def is_harmless(self):
        return self.kind in _MEANT_HARMLESS

    @property
    def passed(self):
        return all(finding.severity != "breaking" for finding in self.findings)

    @property
    def gave_up(self):
        """All of these projects are valid and small, so this is a crash that the diff contained."""
        return any(finding.rule == "model-unverified" for finding in self.findings)

    @property
    def is_proven(self):
        """Another spelling must give no finding at all."""
        return not self.findings if self.kind in _RESPELLINGS else self.passed

    @property
    def traits(self):
        """What the pair exercises: its judge, its sources, and the kinds of the columns that an edited model reads."""
        project = self.old.project
        edited = [model for name, model in project.models.items() if self.old.texts[name] != self.new.texts.get(name)]
        kinds = {column.kind for model in edited for column in used_columns(model)} - {"integer"}
        return {project.dialect, f"{project.sources} sources", *kinds, *{self.kind} & {STAR_MUTATED}}

    def __str__(self):
        project = self.old.project
        lines = [f"seed {self.seed}, {self.kind}, {project.dialect}, {project.sources} sources: {self.result}"]
        lines += self.missed
        for name in self.old.texts | self.new.texts:
            old, new = (side.texts.get(name) for side in (self.old, self.new))
            lines += [f"  {name}: {old}"] if old == new else [f"- {name}: {old}", f"+ {name}: {new}"]
        lines += [f"keys: {self.old.keys} => {self.new.keys}"] * bool(self.old.keys or self.new.keys)
        return "\n".join(lines + [f"{f.severity}: {f.message} [{f.rule}]" for f in self.findings])


def findings_between(old, new):
    loader = Loader(Options(cache=False))
    loader.memo = old.memo
    return compare_sides(LoadedSide(old.lineage), LoadedSide(new.lineage), loader).findings


def judge(seed, kind, old, new):
    findings = findings_between(old, new)
    # A filter that keeps every row explains no difference, so the finding about it names no column.
    naming = [finding for finding in findings if kind != FILTERED or finding.rule != "rows-changed"]
    targets, missed, result = old.targets, [], "equal"
    for name in old.texts:
        before, after = old.build(name), new.build(name)
        if before.is_kept_in(after, list(before.types)) and (findings or list(before.types) == list(after.types)):
            continue
        # A target that differs needs a breaking finding. In another model, any finding that names the column will do.
        relevant = [
            f for f in naming if f.rule not in _VALUES_KEPT and (f.severity == "breaking" or name not in targets)
        ]
        named = {place.column for f in relevant for place in (f, *f.impact) if place.node == f"model.{name}"}
        unnamed = [] if named & {None, "*"} else [column for column in before.types if column not in named]
        if not after and any(not new.build(parent) for parent in MODEL_NAME.findall(new.texts.get(name, ""))):
            # It is not built because an input is not, which says nothing of any one column.
            unnamed = [] if named else unnamed
        is_missed = not findings or (unnamed and not before.is_kept_in(after, unnamed))
        is_surprise = is_missed or (name in targets and kind in _MEANT_HARMLESS)
        if is_surprise and not all(side.is_steady(name) for side in (old, new)):
            return Outcome(seed, kind, old, new, findings, "unsteady", [])
        result = "differs" if name in targets else result
        missed += [f"MISSED: {name} differs in {', '.join(unnamed)}"] if is_missed else []
    return Outcome(seed, kind, old, new, findings, result, missed)


def _declare_keys(generator, project, texts):
    """Some of the columns that happen to be unique get a `unique` test."""
    for name, model in project.models.items():
        table, columns = build(texts, project.dialect, name), zip(model.names, model.columns, strict=True)
        unique = [column for own, column in columns if table and table.is_unique_on(own)]
        if unique and not model.key and generator.chance(0.5):
            project = project.with_model(name, replace(model, key=generator.rng.choice(unique)))
    return project


def _edit(generator, project, kind):
    if kind in HARMLESS or kind in RISKY:
        generator.project = project
        return (HARMLESS | RISKY)[kind](generator, project)
    rng = generator.rng
    steps = [rng.choice([REFACTORS, REWRITES]) for _ in range(rng.randint(2, 3))]
    if kind == DISGUISED:
        steps[rng.randrange(len(steps))] = MUTATIONS
    for table in steps:
        edited = (_edit(generator, project, name) for name in rng.sample(list(table), len(table)))
        # A target that gained a reader would look like an inner model to the next step.
        project = next((new for new in edited if new and set(project.targets) <= set(new.targets)), project)
    return project


def trials(seed, dialect="duckdb"):
    """Two projects, and the pairs that some edits make of them. The same seed gives the same pairs."""
    yield from _edited_trees(seed, dialect)
    yield from edited_stars(seed, dialect)


def edited_stars(seed, dialect, number=_STAR_EDITS):
    rng, memo = random.Random(seed), Memo()
    project, choices = project_of(seed, dialect, {})
    old = Side(project, memo)
    for choice in rng.sample(choices, len(choices)):
        turned = {name: rng.randrange(100) for name in (choice, *rng.sample(choices, rng.random() < 0.2))}
        new = Side(project_of(seed, dialect, turned)[0], memo)
        with suppress(CannotRun):
            if number and new.texts != old.texts and all(side.build("m9") for side in (old, new)):
                number -= 1
                yield judge(seed, STAR_WRAPPED if all(map(is_spelling, turned)) else STAR_MUTATED, old, new)


def _edited_trees(seed, dialect):
    generator, memo = Generator(random.Random(seed), dialect), Memo()
    rng, project = generator.rng, generator.new_project()
    try:
        base = Side(_declare_keys(generator, project, write_project(project)), memo)
    except CannotRun:
        return
    if base.targets != set(project.targets) or not all(map(base.build, base.texts)):
        # A subquery that nothing uses was left out of the SQL, so an edit could take a target for an inner model.
        return
    for kinds, number in _WANTED:
        for kind in rng.sample(kinds, len(kinds)):
            if number and (outcome := _attempt(seed, kind, generator, base, memo)):
                number -= 1
                yield outcome
                yield from _with_a_filter(outcome)


def _with_a_filter(outcome):
    """The same pair with a filter added, if it changes some columns of one model and leaves all rows alone."""
    old, new = outcome.old, outcome.new
    edited = [name for name, text in new.texts.items() if old.texts.get(name, text) != text]
    if outcome.result == "differs" and len(edited) == 1 and all(finding.column for finding in outcome.findings):
        project = with_idle_filter(random.Random(outcome.seed), new.project, edited[0])
        with suppress(CannotRun):
            if project and (filtered := Side(project, new.memo)).build(edited[0]):
                yield judge(outcome.seed, FILTERED, old, filtered)


def _attempt(seed, kind, generator, base, memo):
    try:
        project = _edit(generator, base.project, kind)
        new = project and is_well_typed(tuple(project.models.values())) and Side(project, memo)
    except KeyError:
        # The edit left a column out of scope.
        return None
    if not new or new.texts == base.texts:
        return None
    try:
        if generator.chance(0.15):
            new = Side(_declare_keys(generator, project, new.texts), memo)
        # A declared key is an assumption: an edit that breaks it fails the project's own `unique` test.
        if not all((table := new.build(name)) and table.is_unique_on(key) for name, key in new.keys.items()):
            return None
        may_reverse = kind in _MOVES or kind in MUTATIONS
        is_reversed = may_reverse and generator.chance(0.5) and all(new.build(name) for name in new.texts)
        return judge(seed, kind, *((new, base) if is_reversed else (base, new)))
    except CannotRun:
        return None
