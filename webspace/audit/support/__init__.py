"""How likely a claim's sources are to support it. docs/judge.md has the method and the figures."""

from __future__ import annotations

from webspace.audit.support.figure_check import MissingFigure
from webspace.audit.support.judge import Case, Judge
from webspace.audit.support.outcome import Support
from webspace.audit.support.sentence_index import Sentence, SentenceIndex, likely_part
from webspace.audit.support.weighing import weigh

__all__ = ["Case", "Judge", "MissingFigure", "Sentence", "SentenceIndex", "Support", "likely_part", "weigh"]
