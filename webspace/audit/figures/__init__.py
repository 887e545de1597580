"""The figures and dates in a sentence, and whether two of them say the same."""

from __future__ import annotations

from webspace.audit.figures.compare import agrees, is_comparable
from webspace.audit.figures.model import Date, Figure, Quantity
from webspace.audit.figures.reading import figures_in

__all__ = ["Date", "Figure", "Quantity", "agrees", "figures_in", "is_comparable"]
