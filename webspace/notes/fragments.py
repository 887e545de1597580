"""Text fragments (https://wicg.github.io/scroll-to-text-fragment/), which open a page at a passage."""

from __future__ import annotations

import re
import unicodedata
from urllib.parse import quote

from webspace.text.folding import UNSPACED
from webspace.text.plain import ASIDES, BREAK, CONTROLS, MATH, MATH_END

# A term cannot cross a block, and the live page draws notes and formulas in its own way.
_RUN_EDGE = re.compile(f"{ASIDES.pattern}|{MATH}[^{MATH}{MATH_END}]*+{MATH_END}|[\n{BREAK}]")
# A browser matches whole words and finds those of Chinese or Japanese by dictionary, so only spaces and
# punctuation are safe places to cut.
_WORD = re.compile(r"[^ ，。、；：！？]+[ ，。、；：！？]*|[ ，。、；：！？]+")
_UNSPACED_RUN = re.compile(rf"[{UNSPACED}\uac00-\ud7a3\d]*")
_MAX_WHOLE = 80
_MIN_TERM = 24
_CONTEXT = 120
_CONTEXT_WORDS = 3
_IGNORED = re.compile("[ \x00-\x08\u0300-\u036f]+")


def text_fragment(plain: str, start: int, end: int) -> str:
    """The directive `:~:text=...` for a stretch of `plain_text`; empty if none of it can be pointed at."""
    start -= _word_overhang(plain[max(0, start - _CONTEXT) : start + 1][::-1])
    end += _word_overhang(plain[end - 1 : end + _CONTEXT])
    runs = [run for run in map(_visible, _RUN_EDGE.split(plain[start:end])) if re.search(r"\w", run)]
    if not runs:
        return ""
    head, tail = _WORD.findall(runs[0]), _WORD.findall(runs[-1])
    before, inside = _as_compared(plain[:start]), _as_compared(plain[start : end - 1])
    taken = _words_needed(head, before)
    first = "".join(head[:taken]).strip()
    if len(runs) == 1:
        tail = tail[taken:]
    if len(runs) == 1 and (len(runs[0]) <= _MAX_WHOLE or not tail):
        terms = [runs[0]]
    else:
        taken = _words_needed(tail, inside, from_end=True)
        terms = [first, "".join(tail[-taken:]).strip()]
    encoded = [_encode(term) for term in terms]
    if _as_compared(terms[0]) in before:
        prefix, suffix = _context(plain, start, end, terms, before)
        encoded = [_encode(prefix) + "-"] * bool(prefix) + encoded + ["-" + _encode(suffix)] * bool(suffix)
    return ":~:text=" + ",".join(encoded)


def with_fragment(url: str, directive: str) -> str:
    """The address with a directive in place of any it had. An anchor or a `#/route` stays."""
    base, _, fragment = url.partition("#")
    fragment = fragment.partition(":~:")[0] + directive
    return f"{base}#{fragment}" if fragment else base


def _word_overhang(text: str) -> int:
    """How many more characters belong to the run of Chinese, Japanese or Korean that `text` starts with."""
    run = _UNSPACED_RUN.match(text)
    return max(0, run.end() - 1) if run else 0


def _context(plain: str, start: int, end: int, terms: list[str], before: str) -> tuple[str, str]:
    """A prefix and a suffix that tell the passage from the same words earlier on the page."""
    runs_above = [_visible(run) for run in _RUN_EDGE.split(plain[max(0, start - _CONTEXT) : start])]
    lead = _WORD.findall(runs_above[-1])
    rest = _WORD.findall(_visible(_RUN_EDGE.split(plain[end : end + _CONTEXT])[0])) if len(terms) == 1 else []
    prefix = suffix = ""
    for count in (_CONTEXT_WORDS, 2 * _CONTEXT_WORDS):
        prefix, suffix = "".join(lead[-count:]).strip(), "".join(rest[:count]).strip()
        if prefix and _as_compared(prefix + terms[0]) not in before:
            return prefix, ""
        if suffix and _as_compared(prefix + terms[0] + suffix) not in before:
            return prefix, suffix
    # The end of the block above is a last resort, because the live page may have something between them.
    above = next((run for run in reversed(runs_above) if run), "")
    return prefix or "".join(_WORD.findall(above)[-_CONTEXT_WORDS:]).strip(), suffix


def _as_compared(text: str) -> str:
    """A browser ignores case and accents. Spaces go too, as it skips them around a prefix or a suffix."""
    return _IGNORED.sub("", unicodedata.normalize("NFKD", text).casefold())


def _words_needed(words: list[str], earlier: str, from_end: bool = False) -> int:
    """Enough words that the browser does not stop at an occurrence in the `earlier` text."""
    for count in range(1, min(len(words), 20)):
        term = "".join(words[-count:] if from_end else words[:count]).strip()
        if len(term.encode(errors="replace")) >= _MIN_TERM and _as_compared(term) not in earlier:
            return count
    return min(len(words), 20)


def _visible(run: str) -> str:
    return re.sub(r"[ \t\r]+", " ", CONTROLS.sub("", run)).strip()


def _encode(term: str) -> str:
    # `quote` leaves "-" alone, but in a directive it marks a prefix or suffix.
    return quote(term, safe="", errors="replace").replace("-", "%2D")
