"""The diffs of the latest checks, each found by what its check asked about the two sides' files.

One is used again if the files give the same answers. If both sides give those of one earlier side, nothing was edited.
"""

from __future__ import annotations

from dataclasses import fields, replace
from typing import NamedTuple

from lineage_gate.model import InputError, Lineage, LineageDiff
from lineage_gate.project.loading import Loader
from lineage_gate.runtime import codec_for, key_of
from lineage_gate.workspace import Project
from lineage_gate.workspace.footprint import FileQuestions, Footprint

_MOST_EDGES = 50_000
_Questions = tuple[FileQuestions, FileQuestions]
"""Of the side's own tree, and of the untracked files on the disk."""


class NearDiff(NamedTuple):
    diff: LineageDiff
    """Its sides are the slices, as plain data."""
    cautions: tuple[str, ...] = ()
    may_be_idle: bool = False
    """Whether some pattern of the config may match nothing."""


class _SideState(NamedTuple):
    questions: str
    """Their key in the cache. Most sides of one project share them."""
    answers: str


_Pair = tuple[_SideState, _SideState]


class KeptDiffs:
    def __init__(self, old: Project, new: Project, loader: Loader) -> None:
        self._sides, self._cache = (old, new), loader.cache
        options = loader.options
        configs = [getattr(side.config, own.name) for side in self._sides for own in fields(side.config)]
        settings = options.dialect, options.vars, options.tables, configs
        self._key = key_of("compared", repr(settings))
        self._answers: dict[tuple[Project, str], str] = {}

    def find(self) -> NearDiff | None:
        pair = self._cache.find(self._key, codec_for(_Pair), lambda own: self._diff_among(own) is not None)
        return self._diff_among(pair) if pair else None

    def _diff_among(self, checked: _Pair) -> NearDiff | None:
        """The diff of these two states, or of one with itself, if that is what the sides are."""
        old, new = checked
        pairs = filter(self._holds, ((old, new), (new, new), (old, old)))
        return next(filter(None, (self._cache.find(self._key_of(own), codec_for(NearDiff)) for own in pairs)), None)

    def keep(self, near: NearDiff, unedited: tuple[NearDiff, NearDiff]) -> None:
        """`unedited` has the diff of each side with itself. Call this once nothing more is read of either."""
        if not all(own.is_whole for side in self._sides for own in side.footprints):
            return
        old, new = map(self._state_of, self._sides)
        diffs = {(old, old): unedited[0], (new, new): unedited[1]}
        if len(near.diff.old.edges) + len(near.diff.new.edges) <= _MOST_EDGES:
            diffs.setdefault((old, new), near)
        for pair, own in diffs.items():
            diff = replace(own.diff, old=_storable(own.diff.old), new=_storable(own.diff.new))
            self._cache.keep(self._key_of(pair), codec_for(NearDiff), own._replace(diff=diff))
        self._cache.keep(self._key, codec_for(_Pair), (old, new))

    def _key_of(self, pair: _Pair) -> str:
        return key_of(self._key, *pair[0], *pair[1])

    def _state_of(self, side: Project) -> _SideState:
        own, on_disk = side.footprints
        questions = own.questions(), on_disk.questions()
        key = key_of("questions", repr(questions))
        if self._cache.find(key, codec_for(_Questions)) is None:
            self._cache.keep(key, codec_for(_Questions), questions)
        return _SideState(key, _answers_of(side, questions, side.footprints))

    def _holds(self, pair: _Pair) -> bool:
        states = zip(self._sides, pair, strict=True)
        return all(self._answers_to(state.questions, side) == state.answers for side, state in states)

    def _answers_to(self, key: str, side: Project) -> str:
        if (side, key) not in self._answers:
            questions = self._cache.find(key, codec_for(_Questions))
            try:
                self._answers[side, key] = _answers_of(side, questions, side.asked(*questions)) if questions else ""
            except InputError:
                self._answers[side, key] = ""
        return self._answers[side, key]


def _answers_of(side: Project, questions: _Questions, footprints: tuple[Footprint, Footprint]) -> str:
    """Two sides may be folders of one tree, which answers for both alike."""
    answers = (own.answers(asked) for own, asked in zip(footprints, questions, strict=True))
    return key_of(side.folder, str(side.working_tree is None), *answers)


def _storable(lineage: Lineage) -> Lineage:
    """With the lines of its columns worked out."""
    locations = {node: own._replace(columns=dict(own.columns)) for node, own in lineage.locations.items()}
    return replace(lineage, locations=locations)
