"""Pick the passages of one text that best match a query, and cut a passage down to a snippet."""

from __future__ import annotations

import re
import sqlite3
from contextlib import closing

from webspace.text.passages import PASSAGE_CHARS, columns, passages
from webspace.text.plain import BREAK, readable
from webspace.text.terms import BY_CHARACTER, TOKENIZER, Query, fold, parse_query

SNIPPET_CHARS = 240

# Room for the "[line N]" above a passage, and for the fences around a piece of code.
_MARK_CHARS = 24
_UNIT = re.compile(rf"[{BY_CHARACTER}][^\w\s]{{0,3}}|[^\s{BY_CHARACTER}]{{1,80}}")
_SENTENCE_END = re.compile(r"[.!?] |[。！？]")
_EDGE, _OPEN, _CLOSE = "\x1c", "\x1d", "\x1e"


def focused(body: str, query: str, max_chars: int, first_line: int) -> list[tuple[int, int, int]]:
    """The best passages that fit in `max_chars`, in reading order, as (start, end, line)."""
    parsed = parse_query(query)
    if parsed is None:
        return []
    # A passage may reach twice this size, and the best one has to fit.
    spans = list(passages(body, max(10, min(PASSAGE_CHARS, (max_chars - _MARK_CHARS) // 2))))
    with closing(_table("above, titles, text")) as db:
        rows = ((number, *columns(body, span)) for number, span in enumerate(spans))
        db.executemany("INSERT INTO t (rowid, above, titles, text) VALUES (?, ?, ?, ?)", rows)
        sql = "SELECT rowid FROM t(?) ORDER BY bm25(t, 0.5, 3, 1), rowid"
        ranked = dict.fromkeys(
            n for match in (parsed.every, parsed.some) for (n,) in db.execute(sql, (match,))
        )
    chosen: list[tuple[int, int]] = []
    room = max_chars
    for span in (spans[number] for number in ranked):
        if (size := span.end - span.start + _MARK_CHARS) <= room or not chosen:
            chosen.append((span.start, min(span.end, span.start + max_chars)))
            room -= size
    joined: list[tuple[int, int, int]] = []
    line, counted = first_line, 0
    for start, end in sorted(chosen):
        start = end - len(body[start:end].lstrip("\n"))
        if joined and not body[joined[-1][1] : start].strip():
            joined[-1] = (joined[-1][0], end, joined[-1][2])
        else:
            line, counted = line + body.count("\n", counted, start), start
            joined.append((start, end, line))
    return joined


class Snippets:
    """Cuts passages down to their matching words. FTS5 marks the matches, so it stems as the search did."""

    def __init__(self, query: Query) -> None:
        self._query = query
        self._db = _table("text")

    def close(self) -> None:
        self._db.close()

    def of(self, plain: str) -> tuple[str, int]:
        """The best stretch of a passage's `reader_text`, and how many lines precede its first match."""
        plain = re.sub(f"[{_EDGE}{_OPEN}{_CLOSE}]", " ", plain)
        units = [match.span() for match in _UNIT.finditer(plain)]
        if not units:
            return "", 0
        matches = self._matches([plain[start:end] for start, end in units])

        def worth(first: int) -> tuple[int, int]:
            reach = units[first][0] + SNIPPET_CHARS // 2
            near = [(unit, word) for unit, word in matches if first <= unit and units[unit][0] < reach]
            line_end = plain.find("\n", units[first][0]) % (len(plain) + 1)
            return len({w for _, w in near}), len({w for unit, w in near if units[unit][0] < line_end})

        anchor = units[max((unit for unit, _ in matches[:100]), key=worth, default=0)][0]
        line_start = plain.rfind("\n", 0, anchor) + 1
        reach = max(line_start, anchor - SNIPPET_CHARS // 2)
        sentence = _SENTENCE_END.search(plain, reach, anchor)
        earliest = (
            reach if reach == line_start else sentence.end() if sentence else anchor - SNIPPET_CHARS // 3
        )
        shown = [unit for unit in units if earliest <= unit[0] and unit[1] <= earliest + SNIPPET_CHARS + 1]
        start, end = (shown[0][0], shown[-1][1]) if shown else (anchor, anchor + SNIPPET_CHARS)
        text = readable(re.sub(f"(?:\\s*{BREAK})+", " | ", plain[start:end]))
        cut_before, cut_after = bool(plain[line_start:start].strip()), end < units[-1][1]
        return "…" * cut_before + text + "…" * cut_after, plain.count("\n", 0, anchor)

    def _matches(self, units: list[str]) -> list[tuple[int, str]]:
        """For each matching word: the number of the unit that holds it, and its first five letters."""
        self._db.execute("REPLACE INTO t (rowid, text) VALUES (1, ?)", (_EDGE.join(map(fold, units)),))
        sql = "SELECT highlight(t, 0, ?, ?) FROM t(?)"
        (marked,) = self._db.execute(sql, (_OPEN, _CLOSE, self._query.some)).fetchone() or ("",)
        return [
            (marked.count(_EDGE, 0, match.start()), word[:5])
            for match in re.finditer(f"{_OPEN}([^{_CLOSE}]*)", marked)
            for word in match[1].split()
        ]


def _table(names: str) -> sqlite3.Connection:
    db = sqlite3.connect(":memory:")
    db.execute(f'CREATE VIRTUAL TABLE t USING fts5({names}, tokenize = "{TOKENIZER}")')
    return db
