"""The lines of a page that name a speaker."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from webspace.extract.threads.stamps import PRINTED_DATE
from webspace.extract.tree import PLAIN, PageBlock

_PROFILE = re.compile(
    r"(?:/(?:u|users?|members?|people|author|home/main)|[/-]profiles?)[/?](?!log|sign|regist)"
    r"|/@|[?&](?:uid|u|userid|user)=|member(?:list)?\.php|profile\.php|space-uid|action=profile|/~",
    re.I,
)
_SPEAKER = re.compile(
    r"user-?_?name|author|nick|poster|creator|display-?name|(?:^|\s)(?:user|name|fn)(?:\s|$)", re.I
)
# A long number is an account's name. A short one is a count, such as "10.2k" or "262 posts".
_NOT_A_NAME = re.compile(
    r"@|(?:by|posted by|from|von|in|author|(?:topic|thread) (?:author|starter)|original poster)$|user ?name"
    r"|(?!\d{8})[\W\d]+$|[\d.,]{1,7}k?(?: |$)|.*[:：]|.*\d, \d{4}",
    re.I,
)
_AROUND_NAME = " -·・•|,"
_LONGEST_NAME = 40
_LONGEST_BYLINE = 150
_LONGEST_DATELINE = 40


class Speaker(NamedTuple):
    name: str
    #: The number of the block that gives the name.
    line: int
    #: A name that links to a profile is surer than one marked by a class, which may be a rank.
    has_profile: bool = False


def marked_speakers(blocks: list[PageBlock]) -> list[Speaker]:
    """Names that link to a profile, or that a class marks as an author's."""
    return [
        speaker
        for line, block in enumerate(blocks)
        if _may_be_byline(block) and (speaker := _marked_speaker(block, line))
    ]


def dated_speakers(blocks: list[PageBlock]) -> list[Speaker]:
    """Unmarked names that stand right before a date, in its line or in the line above."""
    speakers = []
    for line, (block, following) in enumerate(pairwise(blocks)):
        if not _may_be_byline(block):
            continue
        if date := PRINTED_DATE.search(block.text):
            name = block.text[: date.start()].strip(_AROUND_NAME)
        elif following.size < _LONGEST_DATELINE and PRINTED_DATE.match(following.text):
            name = block.text.strip(_AROUND_NAME)
        else:
            continue
        if _is_name(name):
            speakers.append(Speaker(name, line))
    return speakers


def _may_be_byline(block: PageBlock) -> bool:
    return block.kind == "text" and block.control < block.size <= _LONGEST_BYLINE


def _marked_speaker(block: PageBlock, line: int) -> Speaker | None:
    for run in block.runs[:8]:
        if run.style is PLAIN or run.kind != "text":
            continue
        has_profile = bool(run.style.href and _PROFILE.search(run.style.href))
        if (has_profile or _names_a_speaker(run.style.names)) and _is_name(run.text.strip()):
            return Speaker(run.text.strip().removeprefix("- "), line, has_profile)
    # To guests, older forums show a name as a bold term with no link.
    is_term = block.parent.tag == "dt" and len(block.runs) == 1 and "strong" in block.runs[0].style.marks
    if not (is_term or _names_a_speaker(block.parent.names)):
        return None
    first = next((run for run in block.runs if run.kind == "text"), None)
    name = first.text.strip() if first and first.style.href is not None else block.text
    return Speaker(name, line) if _is_name(name) else None


@lru_cache(maxsize=4096)
def _names_a_speaker(names: str) -> bool:
    return _SPEAKER.search(names) is not None


def _is_name(text: str) -> bool:
    return 1 < len(text) <= _LONGEST_NAME and not _NOT_A_NAME.match(text)
