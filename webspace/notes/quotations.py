"""Find the text between quotation marks, and tell a quotation from a quoted title or term."""

from __future__ import annotations

import re

from webspace.text.folding import UNSPACED

#: Each opening mark, and the marks that close it.
PAIRS = {'"': '"', "“": "”", "„": "“”", "«": "»", "»": "«", "「": "」", "『": "』", "‘": "’", "'": "'"}
INTRODUCES_A_QUOTE = re.compile(
    r"(?:[,:，：、]|\b(?:says?|said|writes|wrote|states?|stated|notes?|noted|claims?|reads|adds|that)"
    r"|[称说道は])\s*$"
)

_MARK = re.compile("[\"“”„«»「」『』‘’']")
# Chinese and Japanese words have about two characters, but a term is often two such words.
_WORD = re.compile(rf"[{UNSPACED}]{{1,4}}|[^\W{UNSPACED}]+(?:['’.-][^\W{UNSPACED}]+)*")
_LONGEST_MINOR_WORD = 4
_LONGEST_NAME = 3


def quotation_spans(text: str) -> list[tuple[int, int]]:
    """The outermost quotations, marks included."""
    spans: list[tuple[int, int]] = []
    opened: list[int] = []
    for match in _MARK.finditer(text):
        mark, position = match[0], match.start()
        before, after = text[position - 1 : position] or " ", text[position + 1 : position + 2] or " "
        in_word = before.isascii() and before.isalnum()
        if mark in "'’" and before.isalnum() and after.isalnum():
            continue
        # A straight mark after a space opens, even inside another quotation.
        opens_here = mark in "\"'" and before in " \n(" and after.isalnum()
        # An opener that was never closed, such as the apostrophe of '90s, is passed over.
        depth = next((d for d in range(1, min(len(opened), 3) + 1) if mark in PAIRS[text[opened[-d]]]), 0)
        if depth and not opens_here:
            start = opened[-depth]
            del opened[-depth:]
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, position + 1))
        elif mark in PAIRS and not (mark in "\"'" and (in_word or after.isspace())):
            opened.append(position)
    return spans


def word_count(quoted: str) -> int:
    return len(_WORD.findall(quoted))


def is_term(quoted: str) -> bool:
    """Whether the marks only set off a single word or a Title in Capitals, and quote no statement."""
    words = _WORD.findall(quoted)
    if len(words) <= 1:
        return not re.search(r"\d", quoted)
    is_capitalised = words[0][0].isupper() and not words[-1][0].islower()
    minor = [word for word in words if word.islower()]
    capitals = sum(word[0].isupper() for word in words)
    return (
        is_capitalised
        and capitals > max(1, len(minor) - 1)
        and all(len(w) <= _LONGEST_MINOR_WORD for w in minor)
    )


def is_name(quoted: str, sentence: str) -> bool:
    """Whether a few capitalised words are used as a name, as in `the species "Homo erectus" was`."""
    before = sentence.partition(quoted)[0][:-1]
    is_mid_sentence = re.search(r"[a-z] $", before) and not INTRODUCES_A_QUOTE.search(before)
    return bool(is_mid_sentence) and quoted[:1].isupper() and word_count(quoted) <= _LONGEST_NAME
