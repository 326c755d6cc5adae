"""Filling the index of a dbt project. What is known of a node is kept while the node's files stay the same."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Set
from functools import cached_property, partial
from typing import NamedTuple

from lineage_gate.model import FUNCTION_KINDS, Deferred, Definition
from lineage_gate.model.slicing.index import Entry, NodeIndex
from lineage_gate.model.slicing.mentions import Mentions, capitals_in, mentions_of, word_of
from lineage_gate.readers.dbt.definitions.render_cache import Question
from lineage_gate.readers.dbt.indexing.plain_templates import PlainTemplates, Signs
from lineage_gate.readers.dbt.indexing.shared_inputs import ANY_VAR, ANY_WORD, SharedInputs, bare_macro_name
from lineage_gate.readers.dbt.nodes import DbtNodes
from lineage_gate.readers.dbt.project.dbt_project import DbtProject
from lineage_gate.readers.dbt.project.macros import words_in_tags
from lineage_gate.readers.dbt.project.resources import Resource
from lineage_gate.runtime import codec_for, counting, has_overrun, in_parallel, key_of
from lineage_gate.runtime.kept_results import KeptResults

_ALL_NODES = "*"


class _NodeRecord(NamedTuple):
    mentions: Mentions | None
    """None for a node that is disabled."""
    uses: str
    """The macros and vars that it may use, each between two spaces."""
    asked: str = ""
    """For a node that was rendered: the words of the tables that it looked up, one to a line."""
    answers: str = ""
    """A digest of the nodes that go by those words."""
    is_for_one_state: bool = False
    """Whether it depends on more than its key and `answers`, as a template does that looks at a parent's columns."""


_RECORDS = codec_for(dict[str, _NodeRecord])


class DbtIndexer:
    """The new side's takes over from the old side's, as `earlier`, what it knows of each node that cannot differ."""

    def __init__(self, dbt: DbtProject, nodes: DbtNodes, index: NodeIndex, earlier: DbtIndexer | None) -> None:
        self._dbt, self._nodes, self._index = dbt, nodes, index
        self._shared = SharedInputs(dbt, nodes.functions)
        self._cache = dbt.root.project.cache
        self._keys = {own: own.key for own in nodes.resources}
        self._records: dict[str, _NodeRecord] = {}
        self._stored = KeptResults(self._cache, key_of("dbt index", self._shared.digest), _NodeRecord)
        self._answers: dict[str, str] = {}
        self._built: dict[str, Resource] = {}
        index.state = key_of(self._shared.digest, *self._keys.values())
        self._state_key = key_of("dbt index of a state", index.state)
        self._of_state: dict[str, _NodeRecord] = dict(self._cache.find(self._state_key, _RECORDS) or {})
        """The records for one state that were made from these very files."""
        index.keep = self._keep_for_state
        if earlier:
            self._take_over(earlier)
        self._fill()

    def _take_over(self, earlier: DbtIndexer) -> None:
        words = self._shared.edited_words(earlier._shared)
        spaced = [f" {word} " for word in words or ()]
        self._index.needs_whole |= self._shared.reads_other_files(earlier._shared)
        keys = set(self._keys.values())
        self._index.suspects.update(resource.id for resource, key in earlier._keys.items() if key not in keys)
        for resource, key in self._keys.items():
            record = None if words is None else earlier._records.get(key)
            is_kept = record and self._holds(record) and not any(word in record.uses for word in spaced)
            if record and is_kept and not self._shared.is_configured_otherwise(resource, earlier._shared):
                # Another node's table may have moved with the settings.
                may_be_stale = record.asked and self._shared.digest != earlier._shared.digest
                self._records[key] = record._replace(is_for_one_state=True) if may_be_stale else record
            else:
                self._index.suspects.add(resource.id)

    def _fill(self) -> None:
        unknown = []
        for resource, key in self._keys.items():
            if key not in self._records:
                if (record := self._of_state.get(key) or self._stored.find(key)) and self._holds(record):
                    self._records[key] = record
                else:
                    unknown.append(resource)
        others = [own for own in counting("Indexing", unknown) if not self._add_if_plain(own)]
        entries = counting("Reading", in_parallel(self._nodes.entry_of, others, self._cache), len(others))
        for resource, entry in zip(others, entries, strict=True):
            if isinstance(entry, Deferred):
                self._index.waiting[resource.id] = partial(self._settled, resource)
            else:
                self._records[self._keys[resource]] = self._rendered(resource, entry)
        entry_of = self._entry
        for resource, key in self._keys.items():
            record = self._records.get(key)
            if mentions := (record.mentions if record else Mentions.of(_names(resource))):
                self._built[node := resource.id] = resource
                self._index.add(node, entry_of, mentions)
            else:
                self._index.add_disabled(resource.id, _names(resource))
        self._keep()

    def _entry(self, node: str) -> Entry | None:
        return self._nodes.entry_of(self._built[node])

    def built(self) -> Iterable[Resource]:
        """The resources that are not known to be disabled."""
        return self._built.values()

    def may_use(self, resource: Resource, words: Iterable[str]) -> bool:
        """Whether its template may have one of the words in a tag."""
        record = self._records.get(self._keys.get(resource, ""))
        return any((f" {word} " in record.uses) if record else (word in resource.text) for word in words)

    def _keep(self) -> None:
        for key, record in () if has_overrun() else self._records.items():
            if not record.is_for_one_state:
                self._stored.keep(key, record)
        self._stored.save()

    def _keep_for_state(self, scope: Set[str]) -> None:
        """A record that was taken over from the old side may be out of date below the edit."""
        records = ((key, self._records.get(key)) for resource, key in self._keys.items() if resource.id not in scope)
        found = {key: own for key, own in records if own and own.is_for_one_state} | self._of_state
        if found and found != self._cache.find(self._state_key, _RECORDS):
            self._cache.keep(self._state_key, _RECORDS, found)

    def _add_if_plain(self, resource: Resource) -> bool:
        if (signs := self._plain.signs_of(resource)) is not None:
            self._records[self._keys[resource]] = self._of_signs(resource, signs)
        return signs is not None

    @cached_property
    def _plain(self) -> PlainTemplates:
        return PlainTemplates(self._dbt, self._nodes.functions)

    def _of_signs(self, resource: Resource, signs: Signs) -> _NodeRecord:
        reads = signs.reads | _fed_from(resource)
        capitals = signs.capitals | self._capitals_of_builders
        return _NodeRecord(
            Mentions.of(_names(resource), reads, capitals), _spaced(map(bare_macro_name, signs.uses), signs.uses)
        )

    @cached_property
    def _capitals_of_builders(self) -> set[str]:
        """A materialization may add columns."""
        macros = self._dbt.macros
        code = macros.materializations_of(self._dbt.root.name)
        return capitals_in(" ".join(each.text for own in code for each in (own, *macros.reachable(own.text))))

    def _settled(self, resource: Resource, definition: Definition | None) -> Mentions:
        record = self._rendered(resource, definition)
        mentions = record.mentions or Mentions.of(_names(resource))
        key = self._keys[resource]
        self._records[key] = self._of_state[key] = record._replace(mentions=mentions, is_for_one_state=True)
        return mentions

    def _rendered(self, resource: Resource, definition: Definition | None) -> _NodeRecord:
        questions = self._nodes.cache.questions[resource]
        asked = "\n".join(sorted({word for own in questions for word in _tables_asked(own)}))
        uses = {ANY_VAR, *words_in_tags(resource.text), *(word for own in questions for word in _macros_asked(own))}
        if definition is None:
            return _NodeRecord(None, _spaced(uses), asked, self._answer(asked))
        # What a node takes from other code, or from the columns of other nodes, does not show among the questions.
        uses |= {bare_macro_name(key.name) for key in definition.ingredients}
        own = mentions_of(definition, needs_schema=True)
        reads = {*own.reads.split("\n"), *_fed_from(resource)}
        if any(key.kind in FUNCTION_KINDS for key in definition.ingredients):
            reads |= self._nodes.functions.reads
        both = Mentions.of({*own.names.split("\n"), *_names(resource)}, reads)
        mentions = own._replace(names=both.names, reads=both.reads)
        return _NodeRecord(mentions, _spaced(uses), asked, self._answer(asked))

    def _holds(self, record: _NodeRecord) -> bool:
        return not record.asked or record.answers == self._answer(record.asked)

    def _answer(self, asked: str) -> str:
        if asked and asked not in self._answers:
            self._answers[asked] = key_of(*map(self._nodes_called, asked.split("\n")))
        return self._answers.get(asked, "")

    def _nodes_called(self, word: str) -> str:
        return self._nodes.cache.declarations_digest if word == _ALL_NODES else self._keys_by_name.get(word, "")

    @cached_property
    def _keys_by_name(self) -> dict[str, str]:
        found: dict[str, str] = defaultdict(str)
        for resource in self._dbt.index.resources:
            found[resource.name] += self._keys[resource]
        return found


def _names(resource: Resource) -> list[str]:
    """A folder's name is among them, after a slash, since dbt's selectors take it for all that the folder holds."""
    groups = (resource.package.name, *resource.path.split("/")[1:-1], *resource.fqn[-2:-1])
    groups += (resource.name,) * ("." in f"{resource.name}{resource.version}")
    words = (resource.name, resource.default_alias)
    return [
        resource.id,
        *map(word_of, words),
        *(f"/{own.partition('.')[0]}" for own in groups if resource.kind != "source"),
    ]


def _fed_from(resource: Resource) -> set[str]:
    """A source that names a table of the project's own depends on the node that builds it."""
    return {resource.source_table} if resource.kind == "source" else set()


def _tables_asked(question: Question) -> list[str]:
    match question:
        case ["ref" | "has_model", str(name), *_]:
            return [name]
        case ["source", source, table, _]:
            return [f"{source}.{table}"]
        case ["find", str(node)]:
            name = node.partition(".")[2]
            return [name, name.partition(".")[2], name.partition(".")[0], *name.split(".")[1:2]]
        case ["nodes"]:
            return [_ALL_NODES]
    return []


def _macros_asked(question: Question) -> Iterable[str]:
    match question:
        case ["named" | "implementation", str(name), _] | ["member", _, str(name)]:
            return [bare_macro_name(name)]
        case ["macros" | "reachable", *_]:
            return [ANY_WORD]
    return []


def _spaced(*words: Iterable[str]) -> str:
    return f" {' '.join(sorted(set().union(*words)))} "
