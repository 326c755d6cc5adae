"""Reusing the models of a SQL file while nothing that went into them has changed."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

from lineage_gate.readers.frameworks.sqlmesh.links import Unlinked
from lineage_gate.readers.frameworks.sqlmesh.project import SqlmeshProject
from lineage_gate.readers.frameworks.sqlmesh.sql_models import sql_models
from lineage_gate.runtime import codec_for, key_of


class _KeptModels(NamedTuple):
    models: tuple[Unlinked, ...]
    seed_files: tuple[tuple[str, str], ...]
    """The path of each, and the key to its text."""


class ModelCache:
    def __init__(self, project: SqlmeshProject) -> None:
        self._project = project
        self._files = project.home.project
        config, own = project.config, self._files.config
        settings = config.values, config.gateway, own.vars, own.path, own.lines.get("vars"), project.home.settings_paths
        places = [config.variables(gateway)[1] for gateway in ("", *config.gateways)]
        self._settings = key_of(project.dialect, project.home.folder, repr([settings, places]))
        self._has_macros_in_defaults = "@" in repr({**config.model_defaults, "cron": ""})

    def models(self, path: str) -> tuple[Unlinked, ...]:
        text, content = self._files.read_keyed(path)
        has_macros = self._has_macros_in_defaults or "@" in text or "jinja" in text.lower()
        key, codec = key_of("sqlmesh", self._settings, path, content, self._macros * has_macros), codec_for(_KeptModels)
        if isinstance(known := self._files.cache.find(key, codec, self._holds), _KeptModels):
            return known.models
        models = tuple(sql_models(self._project, path))
        definitions = [model.definition for model in models]
        # What is switched off is noted elsewhere, and a failure may have been a limit or a missing file.
        if path not in self._project.disabled and not any(own.opaque for own in definitions):
            seeds = tuple((own.path, self._files.content_id(own.path)) for own in definitions if own.seed)
            self._files.cache.keep(key, codec, _KeptModels(models, seeds))
        return models

    def _holds(self, kept: _KeptModels) -> bool:
        return all(self._files.content_id(path) == key for path, key in kept.seed_files)

    @cached_property
    def _macros(self) -> str:
        library = self._project.macros()
        # The empty name stands for any macro that is not defined.
        python = (library.python.source_of(name)[:3] for name in ("", *library.python))
        return key_of(repr([list(library.python), *python, library.jinja]))
