"""How far a source's words and figures match a claim's. It uses no model, and cannot tell what is true."""

from __future__ import annotations

from webspace.audit.support.figure_check import MissingFigure
from webspace.audit.support.judge import Case, Judge
from webspace.audit.support.sentence_index import Sentence, SentenceIndex, likely_part
from webspace.audit.support.weighing import Support, weigh

__all__ = ["Case", "Judge", "MissingFigure", "Sentence", "SentenceIndex", "Support", "likely_part", "weigh"]
