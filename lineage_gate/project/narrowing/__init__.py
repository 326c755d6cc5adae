"""Comparing two sides by the nodes near the edit alone. The findings are those of a whole analysis.

The *scope* holds each node that differs between the sides in any way, and all that may read one. Every other node is
the same on both sides, so it can give no finding, and is looked at only when a node of the scope asks about it.
"""

from lineage_gate.project.narrowing.sides import NarrowSides

__all__ = ["NarrowSides"]
