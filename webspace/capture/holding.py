"""Hold back a new version that looks like a failure, and not like a change to the page."""

from __future__ import annotations

import re
from itertools import groupby, takewhile

from webspace.capture.model import Capture, Job
from webspace.errors import WebspaceError
from webspace.extract import blocked
from webspace.extract.document import EXTRACTOR_VERSION
from webspace.hints import Command, Hint, Option
from webspace.store.ledger import Row, Source
from webspace.terminal import one_line

_SHRUNK_SHARE = 0.3
_TOO_SHORT_TO_SHRINK = 300
_SAME_PAGE_OVERLAP = 0.3
# A teaser lacks at least this share of the article, in one piece.
_TEASER_LOSS = 0.25
# If it ends in a call to subscribe, which is no longer than this, a smaller loss shows it.
_CALL_CHARS = 400
_CALL_LOSS = 0.05
_COMPARED_CHARS = 200_000
_SENTENCE_END = re.compile(r"\n|(?<=[.!?]) |(?<=[。！？])")
_WORD = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]|\w+")


def refuse_login_wall(url: str, capture: Capture, source: Source | None, always: bool = False) -> None:
    """A sign-in form passes if it is what the address is for, unless `always` is set."""
    moved = capture.final_url.partition("://")[2].rstrip("/") != url.partition("://")[2].rstrip("/")
    is_unexpected = moved if source is None else not _had_form(source.current, capture)
    is_sign_in = blocked.is_login_form(capture.document) or (
        moved and blocked.is_sign_in_step(capture.document, capture.asks_for_name, url, capture.final_url)
    )
    if (always or is_unexpected) and is_sign_in:
        sign_in = Hint("Sign in with ", Command("login", "URL"), ", then use ", Command("browse"), ". ")
        raise WebspaceError(
            "login_required",
            "The site sent a sign-in form instead of the page.",
            Hint(sign_in, Option("accept", True), " stores the form anyway."),
        )


def _had_form(row: Row, capture: Capture) -> bool:
    """Whether the stored page had this sign-in form too. An older extractor may have overlooked it."""
    is_same_page = (row.get("title"), row.get("final_url")) == (capture.document.title, capture.final_url)
    is_older = row.get("extractor") != EXTRACTOR_VERSION
    return bool(row.get("login_form") or row.get("raw") == capture.raw.sha256 or (is_older and is_same_page))


def refuse_worse(row: Row, stored: str, job: Job, capture: Capture) -> None:
    """Raise `held_back` if the capture should not replace the version in `row`, whose text is `stored`."""
    old, new = blocked.prose(stored), blocked.prose(capture.document.markdown)
    why = _worse_capture(row, job, capture)
    # Another engine gives another text on purpose.
    if why is None and job.engine == row.get("engine", "auto"):
        why = _worse_text(row, capture, old, new)
    if why:
        accept = Hint("If the new text is right, run this again with ", Option("accept", True), ".")
        raise WebspaceError(
            "held_back",
            f"The new text {why}. It begins: {one_line(new, 100)!r}",
            Hint(f"{row['file']} is unchanged. ", accept),
        )


def is_teaser_of(old: str, new: str) -> bool:
    """Whether the new text breaks off with a call to subscribe, or is just the old one's first paragraphs."""
    before, after = ([line for line in text.split("\n") if line.strip()] for text in (old, new))
    known = set(before)
    added = [line for line in after if line not in known]
    if len(new) - sum(map(len, added)) >= len(old) * (1 - _CALL_LOSS):
        return False
    if any(len(line) < _CALL_CHARS and blocked.asks_to_subscribe(line) for line in added):
        return True
    kept = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(before, after, strict=False))))
    lost = sum(map(len, before[kept:]))
    has_lost_the_rest = len(before) - kept > 1 and lost >= _TEASER_LOSS * len(old) >= _TOO_SHORT_TO_SHRINK
    return kept > 1 and has_lost_the_rest and sum(map(len, after[kept:])) < min(_CALL_CHARS, lost / 2)


def _worse_capture(row: Row, job: Job, capture: Capture) -> str | None:
    document = capture.document
    if job.limits.keep_first:
        return "differs from the first capture, which fetch.keep_first keeps"
    if capture.cut and not row.get("truncated"):
        return "is cut off at a size limit, and the stored one is whole"
    if row.get("tool") == "browse" and capture.via == "http":
        return "came from a plain request, and the stored one needed a browser"
    if len(capture.parts) < len(row.get("parts", ())) and (document.next_page or document.frame_url):
        return "lacks a page or a frame that the stored one has"
    return None


def _worse_text(row: Row, capture: Capture, old: str, new: str) -> str | None:
    if len(new) < len(old) and _stops_short(row, capture, old, new):
        return "stops short of the end, as it would if the connection closed early"
    if len(old) >= _TOO_SHORT_TO_SHRINK and len(new) < len(old) * _SHRUNK_SHARE:
        return (
            f"has shrunk from {len(old):,} to {len(new):,} characters, as a login wall or an error page would"
        )
    before, after = _word_runs(old), _word_runs(new)
    if len(before & after) < _SAME_PAGE_OVERLAP * len(before):
        if capture.final_url not in (row.get("final_url"), row["url"]):
            return f"is another page altogether, reached by a redirect to {capture.final_url}"
        if capture.document.title != row.get("title"):
            return f"shares little with the stored one, and has another title, {capture.document.title!r}"
        if blocked.is_notice(capture.document):
            return "shares little with the stored one, and reads like a notice from the site"
    if is_teaser_of(old, new) or _is_only_the_opening(
        old, new, after, capture.is_teaser and not row.get("teaser")
    ):
        return "is only the opening of the stored one, as a paywall would give"
    return None


def _stops_short(row: Row, capture: Capture, old: str, new: str) -> bool:
    if capture.is_html:
        return capture.unclosed and not row.get("unclosed")
    return old.startswith(new) and old[len(new)] != "\n"


def _is_only_the_opening(old: str, new: str, runs_of_new: set[tuple[str, ...]], says_so: bool) -> bool:
    """Whether the old text's start is kept, and most of the rest is lost in one piece and not replaced."""
    sentences = [part for part in _SENTENCE_END.split(old[:_COMPARED_CHARS]) if _WORD.search(part)]

    def is_kept(sentence: str) -> bool:
        runs = _word_runs(sentence)
        return sentence in new if not runs else len(runs & runs_of_new) * 2 > len(runs)

    if len(new) >= len(old) or len(old) < _TOO_SHORT_TO_SHRINK:
        return False
    stretches = [(kept, list(group)) for kept, group in groupby(sentences, is_kept)]
    sizes = [sum(map(len, group)) for _, group in stretches]
    gaps = [position for position, (kept, _) in enumerate(stretches) if not kept]
    gap = max(gaps, key=lambda position: sizes[position], default=0)
    if gap == 0:
        return False
    lost, added = sizes[gap], len(new) - (sum(sizes) - sum(sizes[position] for position in gaps))
    # A site's closing lines may follow the gap, and a call to subscribe may stand in it.
    is_the_end = sum(sizes[gap + 1 :]) < lost * 0.75
    is_large = lost >= _TEASER_LOSS * sum(sizes) and len(stretches[gap][1]) > 1 and added < lost * 0.75
    return is_the_end and (says_so or is_large)


def _word_runs(text: str) -> set[tuple[str, ...]]:
    """Every three words in a row. Chinese, Japanese and Korean count by the character."""
    words = _WORD.findall(text[:_COMPARED_CHARS].casefold())
    return set(zip(words, words[1:], words[2:], strict=False))
