"""Split plain text into sentences."""

from __future__ import annotations

import re

_CLOSERS = "\"”’'»」』)）\\]"
# Footnote markers after the stop belong to the sentence: `[1]`, or an aside of `plain_text`.
_MARKERS = r"(?: ?\[\d{1,3}(?:[,–-] ?\d{1,3})*\]|\x01[^\x01\x02\n]{0,40}\x02)*+"
_STOP = re.compile(
    rf"[.!?]++[{_CLOSERS}]*+{_MARKERS}(?=\s|[\u3040-\u9fff]{{2}})"
    rf"|[。！？।۔؟]++(?:[”’」』)）]|\"(?![\w]))*+{_MARKERS}"
    r"|\n"
)
_ABBREVIATION = re.compile(
    r"(?<![\w'’°%/])(?:[A-Z]|(?:[A-Za-z]\.)+[A-Za-z]|Mrs?|Ms|Dr|Prof|St|Mt|Ft|Sen|Rep|Gov|Gen|Col|Lt|Sgt|Capt|Rev"
    r"|Jr|Sr|Ph\.D|vs?|cf|al|approx|ca|[Ff]igs?|[Ee]qs?|[Rr]efs?|Inc|Ltd|Co|Corp|Bros|Mio|Mrd|bzw)$"
)
_ABBREVIATION_BEFORE_NUMBER = re.compile(
    r"\b(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec|[Nn][or]s?|[Vv]ol|pp?|c|Rs|Art|Sec|Ch|est)$"
)
# As in "made by Yahoo! Japan".
_NAME_IN_A_SENTENCE = re.compile(r"[a-z\d,] [A-Z][a-z]+$")
_ITEM_NUMBER = re.compile(r"\s*\d{1,3}")
_NEXT = re.compile(r"\s*+(.?)")
_LONGEST_ABBREVIATION = 12


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence, without the white space around it. A line break ends one."""
    spans = []
    start = 0
    for end in [
        *(stop.end() for stop in _STOP.finditer(text) if ends_sentence(text, *stop.span())),
        len(text),
    ]:
        piece = text[start:end]
        if _ITEM_NUMBER.fullmatch(piece[:-1]) and piece.endswith(".") and end < len(text):
            continue
        if piece.strip():
            spans.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
        start = end
    return spans


def ends_sentence(text: str, start: int, end: int) -> bool:
    """Whether the punctuation at `text[start:end]` ends a sentence, and not an abbreviation or a title."""
    if text[start] not in ".!?":
        return True
    following = next(_NEXT.finditer(text, end))[1]
    if following.islower():
        return False
    if text[start:end] == "!":
        return not _NAME_IN_A_SENTENCE.search(text, max(0, start - 2 * _LONGEST_ABBREVIATION), start)
    if text[start:end] != ".":
        return True
    reach = max(0, start - _LONGEST_ABBREVIATION)
    if following.isdigit() and _ABBREVIATION_BEFORE_NUMBER.search(text, reach, start):
        return False
    return not _ABBREVIATION.search(text, reach, start)
