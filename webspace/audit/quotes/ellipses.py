"""What an ellipsis in a quote may not skip."""

from __future__ import annotations

import re

from webspace.text.folding import UNSPACED
from webspace.text.plain import ASIDES, readable

ELLIPSIS = re.compile(r"[\[(] ?(?:…{1,2}|\. ?\. ?\.) ?[\])]|[…⋯]++|\.(?: ?\.){2,}+")
NEGATION = re.compile(
    r"(?:\b(?:not(?! only| just)|no(?!\. ?\d)|never|cannot|neither|nor|none|nothing|nobody|without"
    r"|hardly|scarcely|unable|unlikely|far from|anything but|(?:fail|refus)\w{0,3} to|den(?:y|ies|ied)"
    r"|nicht|nie|kein\w{0,2}|pas|jamais|non|não|nunca|не)|n['’]t)\b"
    r"|不(?![仅僅但断斷同少过過])|未(?![来來])|[没沒]|[无無]法|[并並]非|ない|なかっ|ません",
    re.IGNORECASE,
)
# These turn a statement around too, though they have no "not" in them.
_DISOWNING = re.compile(
    r"\b(?:yet to|rarely|seldom|barely|(?:false|wrong|incorrect|mistaken)(?:ly| that| to)|untrue|myth"
    r"|(?:reject|doubt|dismiss|debunk)(?:s|ed|ing)?|(?:disput|refut|disprov)(?:es?|ed|ing)|rul\w{1,3} out)\b"
    r"|否[认認定]|[驳駁]斥|[难難]以",
    re.IGNORECASE,
)
# A negation in a relative clause or in brackets does not reach the sentence around it.
_SIDE_REMARK = re.compile(r", (?:which|who|whose|where|though|although)\b[^,]*+(?:,|$)|\([^()]*+\)")
_SENTENCE_END = re.compile(r"[.!?;][\"”’)]?(?:\s|$)|[。！？；]|\n\n")
_CLAUSE_REACH = 400
_SHORT_GAP_WORDS = 3


def passes_for_the_sources(skipped: str) -> bool:
    """Whether a reader would take the quote's ellipsis for one that the source has in the skipped text."""
    text = readable(ASIDES.sub("", skipped[:_CLAUSE_REACH]))
    if ELLIPSIS.match(text):
        return bool(re.search(r"\w", skipped))
    words = re.findall(rf"[{UNSPACED}]{{1,2}}|[\w'’]+", text)
    return len(words) <= _SHORT_GAP_WORDS and bool(ELLIPSIS.search(text))


def hides_a_negation(plain: str, start: int, end: int) -> bool:
    """Whether `plain[start:end]` negates the sentence that a quote leaves, or the one where it resumes."""
    skipped = plain[start:end]
    head, tail = (ASIDES.sub("", part) for part in (skipped[:_CLAUSE_REACH], skipped[-_CLAUSE_REACH:]))
    clauses = (_SENTENCE_END.split(plain[start - 1] + head)[0][1:], _SENTENCE_END.split(tail)[-1])
    said = " ".join(_SIDE_REMARK.sub(" ", readable(clause)) for clause in clauses)
    return bool(NEGATION.search(said) or _DISOWNING.search(said))
