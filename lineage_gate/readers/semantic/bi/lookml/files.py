"""The LookML files: their parameters, the project that each belongs to, what it includes, and its constants."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from lineage_gate.model import InputError
from lineage_gate.readers.semantic.bi.files import reading_file
from lineage_gate.readers.semantic.bi.lookml.syntax import RETIRED_SUFFIXES, Parameter
from lineage_gate.readers.semantic.layer import Layer
from lineage_gate.runtime import codec_for, key_of
from lineage_gate.workspace import Project

_CONSTANT = re.compile(r"@\{\s*(\w+)\s*\}")
_GLOB = re.compile(r"(\*\*/|\*)")
_WILDCARDS = {"**/": "(?:.*/)?", "*": "[^/]*"}
_LONGEST_FILLED = 2**20


class LookmlFiles:
    def __init__(self, layer: Layer, paths: Sequence[str]) -> None:
        self.documents: dict[str, Parameter] = {}
        """By path, the files that could be read."""
        for path in paths:
            with reading_file(layer, path):
                self.documents[path] = _document(layer.project, path)
        self.keys = {path: key_of(path, layer.project.content_id(path)) for path in paths}
        """A cache key to each file."""
        unread = " ".join(layer.project.searchable_text(path) for path in paths if path not in self.documents)
        self._unread_words = set(re.findall(r"\w+", unread.lower()))
        self.models = [path for path in self.documents if path.lower().endswith(".model.lkml")]
        self._manifests = {posixpath.dirname(p): p for p in paths if posixpath.basename(p) == "manifest.lkml"}
        self._included: dict[str, list[str]] = {}
        self._matches: dict[str, list[str]] = {}
        self._constants: dict[str, dict[str, str]] = {}

    @cached_property
    def manifests_key(self) -> str:
        return key_of(*(self.keys[path] for path in self._manifests.values()))

    def project_of(self, path: str) -> str | None:
        """The nearest folder above the file that has a manifest. None if there is none, as a project needs none."""
        folders = (path[: slash.start()] for slash in reversed(list(re.finditer("/", path))))
        return next((folder for folder in (*folders, "") if folder in self._manifests), None)

    def included(self, path: str) -> list[str]:
        """All that the file includes, directly or not, and last the file itself: the order in which they refine."""
        if path not in self._included:
            order, seen, stack = [], {path}, [(path, self._includes(path))]
            while stack:
                if (other := next((own for own in stack[-1][1] if own not in seen), None)) is None:
                    order.append(stack.pop()[0])
                else:
                    seen.add(other)
                    stack.append((other, self._includes(other)))
            self._included[path] = order
        return self._included[path]

    def may_include(self, model: str, path: str) -> bool:
        """False only if the model does not include the file, and each of its `include`s finds what it names."""
        if model in self.models_of(path) or "include" in self._unread_words:
            return True
        includes = (own for file in self.included(model) for own in self.documents[file].all("include"))
        return any("dashboard" not in own.text and not self._matching(own.text, own.path) for own in includes)

    def models_of(self, path: str) -> list[str]:
        """The model files that include the file, or are it."""
        return self._models_by_file.get(path, [])

    def filled(self, text: str, path: str) -> str:
        """The text with the values of the constants of the file's project. One that is not defined stays."""
        for _ in range(8):
            values = self._constants_for(path) if "@{" in text else {}
            if not values or sum(len(values.get(name, "")) for name in _CONSTANT.findall(text)) > _LONGEST_FILLED:
                break
            text = _CONSTANT.sub(lambda found: values.get(found[1], found[0]), text)  # noqa: B023
        return text

    def may_be_unseen(self, name: str, path: str) -> bool:
        """Whether a name that the file uses may be defined in an imported project, or in a file that cannot be read."""
        # A group's fields have its name with a timeframe after it, or an interval before it.
        stems = (own for part in name.lower().split(".") for own in (part, *_stems(part)))
        is_unread = not self._unread_words.isdisjoint(stems)
        return is_unread or any(own in self._importing for own in (path, *self.models_of(path)))

    @cached_property
    def _importing(self) -> set[str]:
        direct = {
            path
            for path, document in self.documents.items()
            for own in document.all("include")
            if own.text.startswith("//") and not self._matching(own.text, path)
        }
        return {path for path in self.documents if not direct.isdisjoint(self.included(path))} if direct else direct

    @cached_property
    def _models_by_file(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for model in self.models:
            for path in self.included(model):
                found.setdefault(path, []).append(model)
        return found

    def _constants_for(self, path: str) -> dict[str, str]:
        manifest = self._manifests.get(folder, "") if (folder := self.project_of(path)) is not None else ""
        if manifest not in self._constants:
            own = self.documents[manifest].all("constant") if manifest in self.documents else []
            self._constants[manifest] = {constant.text: constant.value("value") for constant in own}
            # A project that imports this one may give its constants other values.
            for other in filter(None, map(self.documents.get, self._manifests.values())):
                for dependency in (*other.all("local_dependency"), *other.all("remote_dependency")):
                    if manifest and self._folder_named(dependency.value("project", dependency.text)) == folder:
                        overrides = dependency.all("override_constant")
                        self._constants[manifest] |= {each.text: each.value("value") for each in overrides}
        return self._constants[manifest]

    def _folder_named(self, project: str) -> str | None:
        for folder, path in self._manifests.items():
            name = self.documents[path].value("project_name") if path in self.documents else ""
            if project in (name, posixpath.basename(folder)):
                return folder
        return None

    def _includes(self, path: str) -> Iterator[str]:
        includes = self.documents[path].all("include") if path in self.documents else ()
        return (other for own in includes for other in self._matching(own.text, path))

    def _matching(self, pattern: str, path: str) -> list[str]:
        """The files that an `include` means. Looker leaves the order of a wildcard's files open; here it is by path."""
        pattern, folder = self.filled(pattern, path), posixpath.dirname(path)
        if pattern.startswith("//"):
            project, _, pattern = pattern[2:].partition("/")
            roots = [root] if (root := self._folder_named(project)) is not None else []
        elif not pattern.startswith("/"):
            roots = [folder]
        elif (root := self.project_of(path)) is not None:
            roots = [root]
        else:
            # With no manifest, the project's root is the nearest folder from which the pattern finds anything.
            steps = folder.split("/")
            roots = ["/".join(steps[:count]) for count in range(len(steps), -1, -1)]
        globs = (posixpath.normpath(posixpath.join(root, pattern.lstrip("/"))) for root in roots)
        return next(filter(None, map(self._fitting, globs)), [])

    def _fitting(self, glob: str) -> list[str]:
        if glob not in self._matches:
            if "*" not in glob:
                return [path for path in (glob, f"{glob}.lkml") if path in self.documents]
            pieces = _GLOB.split(re.sub(r"(?:\*\*/)+", "**/", re.sub(r"\*\*+(?!/)", "**/*", glob)))
            fits = re.compile("".join(_WILDCARDS.get(own) or re.escape(own) for own in pieces) + r"(?:\.lkml)?")
            self._matches[glob] = list(filter(fits.fullmatch, self.documents)) if glob.count("*") < 12 else []
        return self._matches[glob]


def _stems(name: str) -> Iterator[str]:
    return (half for cut in re.finditer("_", name) for half in (name[: cut.start()], name[cut.end() :]))


def _document(project: Project, path: str) -> Parameter:
    if path.lower().endswith(RETIRED_SUFFIXES):
        raise InputError("it is LookML's retired YAML form", path=path, remedy="Convert it, or `exclude` it.")
    key, codec = key_of("lookml", path, project.content_id(path)), codec_for(Parameter)
    document: Parameter | None = project.cache.find(key, codec)
    if document is None:
        from lineage_gate.readers.semantic.bi.lookml.parsing import parse_lookml

        document = project.cache.keep(key, codec, parse_lookml(project.read_text(path) or "", path))
    return document


def shared_folders(one: str, other: str) -> int:
    """How many folders two paths begin with in common."""
    pairs = zip(one.split("/")[:-1], other.split("/")[:-1], strict=False)
    return [*(mine == theirs for mine, theirs in pairs), False].index(False)


def model_name(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]
