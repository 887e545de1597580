"""What a model sees of a result: bounded text, with whatever came from outside fenced off."""

from __future__ import annotations

import re
import secrets
from collections.abc import Sequence

from webspace.errors import WebspaceError
from webspace.find.hits import Hits
from webspace.results import Result
from webspace.terminal import one_line, printable

# Claude Code moves a result of over 50,000 characters into a file, where the model may never read it.
MAX_VIEW_CHARS = 45_000

LISTING_CHARS = 10_000
_LOOKALIKE = re.compile(r"<(?=\s*/?\s*untrusted)", re.IGNORECASE)
_NEXT_STEP = {
    "challenge": "Try browse_web once; if that is blocked too, use another source.",
    "confirmation_declined": "Do not send it another way. Ask the user what to do.",
    "confirmation_required": "This client cannot ask the user. They can run `webspace request` themselves.",
    "empty_page": "If scripts build it, try browse_web with a wait_for action; otherwise use another source.",
    "held_back": "The stored text stands; read_source shows it. Only the user can accept the new one.",
    "login_required": "Ask the user to sign in with `webspace login URL`, then use browse_web.",
}


def fenced(text: str) -> str:
    """Wrap outside text in a random tag, which the text cannot know and so cannot close."""
    tag = f"untrusted-{secrets.token_hex(6)}"
    return f"<{tag}>\n{_LOOKALIKE.sub('‹', printable(text)).strip(chr(10))}\n</{tag}>"


def of_result(result: Result) -> str:
    """Put the advice on how to continue after the closing tag, so that a page cannot forge it."""
    text, way_on = str(result), result._way_on
    return f"{fenced(text.replace(way_on, ''))}\n{way_on}" if way_on else fenced(text)


def of_listing(results: Sequence[Result], offset: int, may_be_more: bool, empty: str) -> str:
    lines, room = [], LISTING_CHARS
    for result in results:
        room -= len(line := str(result)[:LISTING_CHARS])
        if room < 0:
            break
        lines.append(line)
    if not lines:
        return empty
    rest = f"\n[For more, call again with offset={offset + len(lines)}.]"
    return fenced("\n".join(lines)) + (rest if may_be_more or len(lines) < len(results) else "")


def of_hits(hits: Hits) -> str:
    """The notes are webspace's own words and the caller's, so they come after the fence."""
    found = fenced("\n".join(map(str, hits))) if hits else "Nothing matches. Rephrase, or try search_web."
    more = [] if hits.next_offset is None else [f"[For more, call again with offset={hits.next_offset}.]"]
    return "\n".join([found, *hits.notes, *more])


def of_error(error: WebspaceError) -> str:
    # A message may quote the page.
    next_step = _NEXT_STEP.get(error.code) or one_line(error.hint, 1500)
    return f"Error: {error.code}\n{fenced(one_line(error.message, 2000))}\nNext step: {next_step}"
