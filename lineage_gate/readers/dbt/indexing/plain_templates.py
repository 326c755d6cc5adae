"""Telling from a node's text alone which tables it may read.

A template is *plain* if each such table is a literal `ref` or `source`, or a word after a dot in the text. Its own
macros, vars and hooks must be plain too. Any other node is rendered to find out.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

from lineage_gate.model.slicing.mentions import FILE_GLOB, capitals_in, word_of, words_after_dots, words_in
from lineage_gate.readers.dbt.definitions.functions import UserFunctions
from lineage_gate.readers.dbt.definitions.tables import hook_text
from lineage_gate.readers.dbt.indexing.shared_inputs import NAMING_MACROS
from lineage_gate.readers.dbt.jinja.registry import BUILTINS
from lineage_gate.readers.dbt.jinja.renderer import PROVIDED_NAMES
from lineage_gate.readers.dbt.project.configuration import LATE, Layer
from lineage_gate.readers.dbt.project.dbt_project import DbtProject
from lineage_gate.readers.dbt.project.macros import words_in_tags
from lineage_gate.readers.dbt.project.packages import Package
from lineage_gate.readers.dbt.project.resources import Resource
from lineage_gate.readers.templates import has_jinja
from lineage_gate.readers.templates.tags import STRING, tags
from lineage_gate.readers.yaml_values import listed

_NAME = r"""\s*['"]([\w -]+)['"]\s*"""
_RELATION = re.compile(rf"(?<![\w.])(?:ref|source)\s*\((?:{_NAME},)?{_NAME}\)")
_HARMLESS_CALL = re.compile(rf"(?<![\w.])(?:config\s*\(|var\s*\({_NAME}(?=[,)]))")
_STRING = re.compile(STRING, re.DOTALL)
_WORD = re.compile(r"\w+")
_HARMLESS = {"this", "target", "is_incremental", "execute", "return", "set", "zip", "log", "schema", "database"}
_CONFIGS = {"alias", "enabled"}
_NAMES_OR_SPELLS = {
    *("replace_path", "incorporate", "information_schema", "format", "upper", "title", "capitalize", "swapcase"),
    *_CONFIGS,
    *(PROVIDED_NAMES - _HARMLESS),
    *BUILTINS,
    *BUILTINS["dbt"],
}
_SETS_A_CONFIG = re.compile("|".join(_CONFIGS))
# The word after a dot is not in the text, as in `raw.{{ name }}`.
_ENDS_IN_A_TAG = re.compile(r"""\.(?:--|/\*|[\s"`\[]*\w*(?:\{[{%#]|\s*\{[{%#]-))""")
# A part of a word that a tag completes, as in `Total_{{ kind }}`.
_GLUED = re.compile(r"(?<!\w)(\w+)\s*\{[{%#]-|(?<!\w)(\w+)\{[{%#]|-[}%#]\}\s*(\w+)|[}%#]\}(\w+)")
# A YAML `name` with more than lower-case ASCII letters, digits and signs.
_ODD_NAME = re.compile(r"""name["']?\s*:[\s>|+-]*+([^\n]*?[^\0-@\[-z][^\n]*)""")
_VAR_OR_ESCAPE = re.compile(r"var\b|\\")
_FILE_ENDING = re.compile(r"\.([a-zA-Z]{2,7})\b")
_CALLS = [re.compile(rf"{name}\s*\(") for name in ("ref", "source", "var")]
_LOOKS_AT_NODES = {"ref", "source", "graph", "get_relation", "load_relation"}
_RELATION_WORDS = {"ref", "source", "this"}
_ONE_RELATION = re.compile(rf"\s*(?:this|{_RELATION.pattern})\s*")
# A relation may get another name from what follows its tag, as in `{{ this }}_old`.
_GOES_ON = re.compile(r"""\}\}(?=[\w{])|-\}\}(?=\s*\w)""")


class Signs(NamedTuple):
    """What a plain text shows."""

    reads: frozenset[str] = frozenset()
    capitals: frozenset[str] = frozenset()
    uses: frozenset[str] = frozenset()
    """The words in its tags, among which are its macros and vars."""


class PlainTemplates:
    def __init__(self, dbt: DbtProject, functions: UserFunctions) -> None:
        self._dbt = dbt
        # A caller reads what its functions read.
        self._calls_a_function = functions.mentioned_in
        self._of_word = cache(self._behind_word)
        self._of_layer: dict[int, tuple[Layer, Signs | None]] = {}
        naming = dbt.macros.reachable(f"{{{{ {' '.join(NAMING_MACROS)} }}}}")
        looks_at_nodes = any(not _LOOKS_AT_NODES.isdisjoint(words_in_tags(own.text)) for own in naming)
        self._has_odd_names = looks_at_nodes or bool(dbt.macros.reachable("{{ generate_alias_name }}"))

    def signs_of(self, resource: Resource) -> Signs | None:
        """None unless the node is plain."""
        described = self._of_properties(resource)
        configs, package, section = self._dbt.configs, resource.package, f"{resource.kind}s"
        if described is None or resource.kind not in ("model", "source"):
            return None
        layers = [*configs.own(section, package, resource.fqn), *configs.imposed(section, package, resource.fqn)]
        if resource.kind == "source":
            return _joined([described, *map(self._layer, layers)])
        if resource.is_python or self._has_odd_names:
            return None
        if "enabled" in (text := resource.read_text()) and self._dbt.may_configure(resource, "enabled"):
            return None
        if resource.may_state("config"):
            layers = [*resource.layers[0], *resource.layers[1]]
        own = _joined([described, self._of_text(text), *map(self._layer, layers)])
        return own and _joined([own, *(self._of_word(word, package) for word in own.uses)])

    def _of_properties(self, resource: Resource) -> Signs | None:
        """Plain YAML adds only the spelling of columns, and the files that it may name."""
        text = f"{resource.entry.text if resource.entry else ''}\n{resource.inherited_text}"
        names = " ".join(_ODD_NAME.findall(text))
        is_stated = any(resource.may_state(key) for key in ("versions", "constraints", "identifier"))
        if is_stated or re.search(r"\{[{%]|\\", names) or (has_jinja(text) and _VAR_OR_ESCAPE.search(text)):
            return None
        endings = frozenset([*map(str.lower, _FILE_ENDING.findall(text)), *[FILE_GLOB] * ("*" in text)])
        return Signs(endings, frozenset(capitals_in(f"{names} {resource.inherited_text}")))

    def _layer(self, layer: Layer) -> Signs | None:
        if id(layer) not in self._of_layer:
            hooks = (hook_text(own) for key in layer if key.replace("-", "_") in LATE for own in listed(layer[key]))
            signs = _joined([Signs(frozenset(words_in(repr(layer)))), *map(self._of_text, hooks)])
            self._of_layer[id(layer)] = (
                layer,
                None if "alias" in layer or self._calls_a_function(repr(layer)) else signs,
            )
        return self._of_layer[id(layer)][1]

    def _behind_word(self, word: str, package: Package) -> Signs | None:
        """Those of all the macros and vars that a word in a tag may lead to."""
        macros = [self._of_text(macro.text) for macro in self._dbt.macros.reachable(f"{{{{ {word} }}}}")]
        # A macro's text may be made part of a longer name.
        if any(own and not _RELATION_WORDS.isdisjoint(own.uses) for own in macros):
            return None
        if not (signs := _joined([Signs(uses=frozenset([word])), *macros])):
            return None
        settings = self._dbt.environment.vars_of(package)
        texts = [text for name in signs.uses if name in settings for text in _texts_in(settings[name].value)]
        if not all(map(_is_plain_value, texts)) or self._calls_a_function(" ".join(texts)):
            return None
        return signs._replace(reads=signs.reads | words_in(" ".join(f"'{text}'" for text in texts)))

    def _of_text(self, text: str) -> Signs | None:
        capitals = capitals_in(text)
        glued = ("".join(words) for words in (_GLUED.findall(text) if capitals else ()))
        if _ENDS_IN_A_TAG.search(text) or any(word != word.lower() for word in glued) or self._calls_a_function(text):
            return None
        live = [tag for tag in tags(text) if tag.kind != "#"]
        code = " ".join(tag.body for tag in live)
        # A template that fails to render is taken to use what its comments name too.
        if any(len(own.findall(text)) != len(own.findall(code)) for own in _CALLS):
            return None
        glued_tags = {own.end() for own in _GOES_ON.finditer(text)}
        found = (
            None if tag.kind in "r?" else _of_tag(tag.body, tag.kind == "{" and tag.end not in glued_tags)
            for tag in live
        )
        return _joined([Signs(frozenset(words_after_dots(text)), frozenset(capitals)), *found])


@lru_cache(maxsize=4096)
def _of_tag(code: str, stands_alone: bool) -> Signs | None:
    """`stands_alone` says that the tag prints its value, and that no name goes on after it."""
    is_one_relation = stands_alone and _ONE_RELATION.fullmatch(code)
    if not (is_one_relation or _RELATION_WORDS.isdisjoint(_WORD.findall(_STRING.sub(" ", code)))):
        return None
    tables = [word_of(name) for _, name in _RELATION.findall(code)]
    rest = _HARMLESS_CALL.sub("(", _RELATION.sub("", code))
    strings, words = _STRING.findall(rest), _WORD.findall(_STRING.sub(" ", rest))
    if not (_NAMES_OR_SPELLS.isdisjoint(words) and all(map(_is_plain_value, strings))):
        return None
    # A macro that is missing may take a model by its name.
    if any(word.endswith("_model") for word in words):
        return None
    var_names = (name for name in _HARMLESS_CALL.findall(code) if name)
    return Signs(frozenset([*tables, *words_in(" ".join(strings))]), uses=frozenset([*_WORD.findall(code), *var_names]))


def _is_plain_value(text: str) -> bool:
    """Whether it can put no dot, capital or Jinja into the SQL, and sets no config that the index needs."""
    return text == text.lower() and not any(sign in text for sign in ".{\\") and not _SETS_A_CONFIG.search(text)


def _texts_in(value: Any) -> Iterator[str]:
    def inside(own: Any) -> Iterable[Any]:
        return [*own, *own.values()] if isinstance(own, dict) else own if isinstance(own, list) else ()

    pending = [value]
    while pending:
        pending += inside(own := pending.pop())
        if isinstance(own, str):
            yield own


def _joined(parts: list[Signs | None]) -> Signs | None:
    if len(plain := [own for own in parts if own is not None]) < len(parts):
        return None
    return Signs(*(frozenset().union(*words) for words in zip(*plain, strict=True)))
