"""Collect web sources for a research project: clean, complete, versioned and quotable."""

from webspace.extract.convert import convert

__all__ = ["convert"]
