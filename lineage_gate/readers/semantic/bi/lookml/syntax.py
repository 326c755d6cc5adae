"""LookML's syntax as a tree of parameters, each with its file and line."""

from __future__ import annotations

from dataclasses import dataclass

RETIRED_SUFFIXES = (".view.lookml", ".model.lookml")
"""Those of the YAML syntax that LookML once had."""


@dataclass(slots=True)
class Parameter:
    """`key: text`, `key: text { inner }` or `key: [inner]`. Both sides of a check share it, so none may change it.

    An item of a list has no key, unless it is a pair as in `filters: [status: "paid"]`. A file has no key either.
    """

    key: str
    text: str
    """Its value without quotes or `;;`, or a block's name."""
    path: str
    line: int
    inner: tuple[Parameter, ...] = ()
    skipped: int = 0
    """How many lines below the key its SQL begins."""

    def all(self, key: str) -> list[Parameter]:
        return [own for own in self.inner if own.key == key]

    def get(self, key: str) -> Parameter | None:
        """The last parameter with the key, which is the one that counts."""
        for own in reversed(self.inner):
            if own.key == key:
                return own
        return None

    def value(self, key: str, default: str = "") -> str:
        return own.text if (own := self.get(key)) else default

    def listed(self, key: str) -> list[str]:
        """The items of the last list with the key."""
        own = self.get(key)
        return own.items if own else []

    @property
    def items(self) -> list[str]:
        return [own.text for own in self.inner] or ([self.text] if self.text else [])

    def spelled(self) -> str:
        """Its content, less layout and comments."""
        inner = f" {{{', '.join(own.spelled() for own in self.inner)}}}" if self.inner else ""
        return f"{self.key}: {' '.join(self.text.split())!r}{inner}"
