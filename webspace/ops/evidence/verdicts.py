"""Judge citations against what a space has captured."""

from __future__ import annotations

import dataclasses
import functools
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any, Literal

from webspace import urls
from webspace.errors import WebspaceError
from webspace.ops.common.versions import version_with_hash
from webspace.ops.evidence.captured import Quotable, pin, quotable
from webspace.results import Result
from webspace.store import ledger
from webspace.store.ledger import Row, Source
from webspace.store.store import Store
from webspace.terminal import one_line
from webspace.text.notes import Citation
from webspace.text.pages import select_pages
from webspace.text.quotes import Passage, find_quote

if TYPE_CHECKING:
    from webspace.store.passages import PassageIndex

Status = Literal["ok", "outdated", "unavailable", "not_found", "unknown_source"]
#: From best to worst.
STATUSES: tuple[Status, ...] = ("ok", "outdated", "unavailable", "not_found", "unknown_source")

_PROBE_WORDS = 8
_MAX_OTHER_SOURCES = 10
_TEXTS_KEPT = 16


@dataclass(frozen=True, kw_only=True)
class Verdict(Result):
    #: The note, and the line on which the quote starts.
    file: str
    line: int
    status: Status
    quote: str
    url: str
    #: The version that the citation names.
    pinned: str | None = None
    id: str | None = None
    title: str | None = None
    #: The version that has the quote, and where: the line of its file, and the page of a PDF.
    version: str | None = None
    source_line: int | None = None
    page: int | None = None
    #: What the current text says in the quote's place.
    nearest: str | None = None
    #: The id and address of another source that has the quote.
    other_id: str | None = None
    other_url: str | None = None
    reason: str | None = None
    _strict: bool = dataclasses.field(default=False, repr=False)

    @property
    def failed(self) -> bool:
        return self.status in ("not_found", "unknown_source") or (self._strict and self.status == "outdated")

    def __str__(self) -> str:
        lines = [f'{self.file}:{self.line}: {self.status}: "{one_line(self.quote, 240)}"']
        lines.append(f"source: {'' if self.id is None else self.id + '  '}{one_line(self.url, 200)}")
        lines += [self.reason] if self.reason else []
        if self.nearest:
            lines.append(
                f'{"now" if self.status == "outdated" else "nearest"}: "{one_line(self.nearest, 400)}"'
            )
        if self.other_id:
            lines.append(f"It is in another source: {self.other_id}  {one_line(self.other_url or '', 200)}")
        return "\n    ".join(lines)


class CitationChecker:
    """Checks citations. With `look_elsewhere`, a quote that its source lacks is sought in the others."""

    def __init__(self, store: Store, *, strict: bool = False, look_elsewhere: bool = True) -> None:
        self._store = store
        self._strict = strict
        self._look_elsewhere = look_elsewhere
        self._texts: dict[str, Quotable | None] = {}
        self._passages: PassageIndex | None = None
        self._sources_at = functools.lru_cache(64)(self._sources)

    def close(self) -> None:
        if self._passages:
            self._passages.close()

    def verdict(self, file: str, citation: Citation) -> Verdict | None:
        """None if the link is not a citation: it leads neither to the web nor into `source/`."""
        sources = self._sources_at(citation.url)
        if sources is None:
            return None
        is_web = citation.url.lower().startswith("http")
        unknown = Verdict(
            file=file,
            line=citation.line,
            status="unknown_source",
            quote=citation.quote,
            url=urls.redact(citation.url) if is_web else citation.url,
            pinned=citation.version,
            reason="This address was never captured. Fetch it, then verify again.",
            _strict=self._strict,
        )
        # One address may have several sources (the page, selections, a download). A pinned version picks one.
        meant = [source for source in sources if _pinned(source, citation)] or sources
        verdicts = (dataclasses.replace(unknown, **self._judge(source, citation)) for source in meant)
        best = min(verdicts, key=lambda verdict: STATUSES.index(verdict.status), default=unknown)
        if self._look_elsewhere and best.status in ("not_found", "unknown_source"):
            other = self._other_source(citation.quote)
            return dataclasses.replace(best, other_id=other.id, other_url=other.url) if other else best
        return best

    def _sources(self, address: str) -> list[Source] | None:
        index = self._store.index
        if re.match(r"https?://", address, re.IGNORECASE):
            with suppress(WebspaceError):
                url = urls.normalise(address)
                own = index.at_url(url)
                # Once an address has been captured itself, ignore the source that it used to be an alias of.
                has_page = any(not s.removed and not s.current.get("selector") for s in own)
                return own if has_page else own + index.aliased_by(url)
            return []
        path = PurePosixPath(address.replace("\\", "/").partition("#")[0])
        if path.parent.name == "source":
            return [source] if (source := index.with_file(f"source/{path.name}")) else []
        return index.at_url(address) or None

    def _text(self, version: Row) -> Quotable | None:
        key = f"{ledger.text_blob(version)} {version['file']}"
        if key not in self._texts:
            if len(self._texts) >= _TEXTS_KEPT:
                del self._texts[next(iter(self._texts))]
            self._texts[key] = quotable(self._store, version)
        return self._texts[key]

    def _judge(self, source: Source, citation: Citation) -> dict[str, Any]:
        about: dict[str, Any] = {"id": source.id, "title": one_line(source.title), "reason": None}
        pinned = _pinned(source, citation)
        current = None if source.removed else self._text(source.current)
        if current and (passage := current.find(citation.quote)):
            reason = _remark(source, citation, current, passage)
            return about | _place(current, passage) | {"status": "ok", "reason": reason}
        if current is None and not source.removed:
            # Not `unavailable`, or editing a source file would be a way to get any quote through.
            return about | {"status": "not_found", "reason": _why_no_text(source)}
        nearest = current and current.finder.nearest(citation.quote)
        about["nearest"] = nearest.text if nearest else None
        earlier = source.versions[::-1] if source.removed else source.versions[-2::-1]
        missing = []
        for version in sorted(earlier, key=lambda version: version is not pinned):
            text = self._text(version)
            if text is None:
                missing += [version] if ledger.text_file(version) else []
            elif passage := text.find(citation.quote):
                since = (
                    "The source has been removed." if source.removed else "" if nearest else _NOTHING_LIKE_IT
                )
                reason = f"The quote is in the version of {version['fetched_at'][:10]}. {since}".strip()
                return about | _place(text, passage) | {"status": "outdated", "reason": reason}
        if missing and (citation.version is None or pinned in missing):
            reason = (
                f"It is not in the current text, and this copy lacks version {pin(pinned or missing[0])}."
            )
            return about | {"status": "unavailable", "reason": f"{reason} Get the space's full history."}
        unknown_pin = citation.version is not None and pinned is None
        return about | {"status": "not_found", "reason": _no_such_version(citation) if unknown_pin else None}

    def _other_source(self, quote: str) -> Source | None:
        from webspace.ops.library.passage_index import open_index
        from webspace.store.passages import Scope
        from webspace.text.terms import phrase_query

        # Both ends are tried, as one may be cut by an ellipsis, a note or the edge of a passage.
        words = re.findall(r"[\u3040-\u9fff]|[^\s\u3040-\u9fff]+", max(re.split(r"…|\.\.\.", quote), key=len))
        probes = filter(
            None, (phrase_query(" ".join(w)) for w in (words[:_PROBE_WORDS], words[-_PROBE_WORDS:]))
        )
        if not (expression := " OR ".join(probes)):
            return None
        index = self._passages = self._passages or open_index(self._store)
        matches = sorted(index.search(expression, Scope()))
        for match in sorted({m.file_number: m for m in matches}.values(), reverse=True)[:_MAX_OTHER_SOURCES]:
            source = (place := index.place(match)) and self._store.index.get(place.id)
            if source and (text := self._text(source.current)) and text.find(quote):
                return source
        return None


_NOTHING_LIKE_IT = "The page now says nothing like it."


def _pinned(source: Source, citation: Citation) -> Row | None:
    return version_with_hash(source, citation.version) if citation.version else None


def _place(text: Quotable, passage: Passage) -> dict[str, Any]:
    return {"version": pin(text.version), "source_line": text.line_of(passage), "page": passage.page}


def _remark(source: Source, citation: Citation, text: Quotable, passage: Passage) -> str | None:
    """A remark on a quote that was found, such as a wrong page number; None if there is none."""
    if citation.page and passage.page and citation.page != passage.page:
        with suppress(WebspaceError):
            if find_quote(select_pages(text.text.body, str(citation.page)), citation.quote):
                return None
        return f"It is on page {passage.page}, not {citation.page}."
    if citation.version and not _pinned(source, citation):
        return _no_such_version(citation)
    return "The page has gone from the web; its captured text has the quote." if source.gone else None


def _no_such_version(citation: Citation) -> str:
    return f"The ledger has no version {citation.version} of this source."


def _why_no_text(source: Source) -> str:
    if source.text_file is None:
        return f"{source.file} has no text to check a quote against."
    return (
        f"{source.text_file} is missing or has been edited, and this copy's history lacks the captured text. "
        "Restore the file, or fetch the page again."
    )
