"""Download and extract one page. Needs no space, so it can run on any machine."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Callable
from email.message import Message
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, TypeAlias

from webspace import urls
from webspace.clock import Deadline
from webspace.errors import WebspaceError
from webspace.extract import blocked, body, sniff
from webspace.hints import Hint, Option
from webspace.ops.capture.model import Capture, Job
from webspace.settings import MEGABYTE, Network
from webspace.store.logs import RawBody
from webspace.terminal import one_line, printable
from webspace.text.views import window

if TYPE_CHECKING:
    from webspace.net.client import Client
    from webspace.net.response import Response

#: `capture_of`, or something that runs it in another process.
Extractor: TypeAlias = Callable[[Job, str, bytes, str, bool], Capture]

_HTML_FIRST = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
_MARKDOWN_FIRST = "text/markdown,text/html;q=0.9,application/xhtml+xml;q=0.9,*/*;q=0.8"
_MARKDOWN_COPY_HEADERS = {"Accept": "text/markdown, text/plain;q=0.9, */*;q=0.1"}
_MAX_META_REFRESHES = 5
_NOTE_ROOM = 2048
_END_TAG = re.compile(rb"</(?:body|html)", re.IGNORECASE)
_PAGE_TAG = re.compile(rb"<(?:body|html)", re.IGNORECASE)
_EDGE_BYTES = 200_000
# Memory goes by elements, not bytes. This many fit in 500 MB, and hold a table of 50,000 rows.
MAX_ELEMENTS = 310_000
_START_TAG = re.compile(rb"<\x00?[A-Za-z]")


def capture_of(job: Job, final_url: str, raw: bytes, content_type: str, body_cut: bool = False) -> Capture:
    """The text of a body, however it was obtained. Raises if it is binary or a stand-in for the page."""
    final_url = urls.normalise(final_url)
    media_type, charset = _parse_content_type(content_type)
    kind = sniff.sniff(raw, media_type, charset)
    body.refuse_binary(kind, final_url)
    readable = sniff.whole_characters(raw) if body_cut else raw
    excess = next(islice(_START_TAG.finditer(raw), MAX_ELEMENTS, None), None) if kind == "html" else None
    readable = readable[: excess.start()] if excess else readable
    document = body.extract(readable, kind, final_url, charset, job.selector, job.engine)
    if kind == "html" and not document.redirect and (error := blocked.stand_in(document, raw)):
        raise error
    text = printable(document.markdown)
    if not text.strip() and not document.redirect:
        raise blocked.empty_error()
    text, source_cut = _within(text.rstrip("\n") + "\n", job.limits.max_source_mb)
    if excess:
        text += f"\n[truncated: page exceeded {MAX_ELEMENTS:,} elements]\n"
    if body_cut:
        text += f"\n[truncated: body exceeded {job.limits.max_body_mb:g}MB]\n"
    title = one_line(document.title) or final_url.partition("://")[2].rstrip("/")[:200]
    document = dataclasses.replace(document, markdown=text, title=title)
    cut = "body" if body_cut else "elements" if excess else "source" if source_cut else None
    start, end = (part.replace(b"\0", b"") for part in (raw[:_EDGE_BYTES], raw[-_EDGE_BYTES:]))
    unclosed = kind == "html" and bool(_PAGE_TAG.search(start)) and not _END_TAG.search(end)
    return Capture(final_url, document, RawBody.of(raw), content_type, kind == "html", cut, unclosed)


def retrieve(job: Job, client: Client, deadline: Deadline, extract: Extractor = capture_of) -> Capture | None:
    """The page over plain HTTP, or None if the server says that it has not changed."""
    if job.markdown_url and (copy := _from_copy(job, job.markdown_url, client, deadline, extract)):
        return copy
    deadline = deadline.within(job.timeout)
    url = job.url
    wants_markdown = job.limits.llms_txt and not job.selector and job.engine == "auto"
    headers = {"Accept": _MARKDOWN_FIRST if wants_markdown else _HTML_FIRST}
    validators = {"If-None-Match": job.etag, "If-Modified-Since": job.last_modified}
    conditions = {name: value for name, value in validators.items() if value and value.isprintable()}
    for hop in range(_MAX_META_REFRESHES + 1):
        response = _download(job, url, client, deadline, headers | conditions, job.retries)
        if response.status == 304 and conditions:
            return None
        capture = extract(
            job, response.url, response.body, response.headers.get("content-type", ""), response.cut
        )
        target = capture.document.redirect
        if not target:
            # After a meta refresh the validators belong to another address than the one asked next time.
            seen = {} if hop else response.headers
            return dataclasses.replace(
                capture, etag=seen.get("etag"), last_modified=seen.get("last-modified")
            )
        url, conditions = urls.join(response.url, target), {}
        if not job.may_follow(url):
            raise WebspaceError("http_error", "The page forwards elsewhere.", "Fetch it by itself.", 302)
    from webspace.net.client import too_many_redirects

    raise too_many_redirects(url)


def retrieve_elsewhere(job: Job, seconds: float) -> Capture | WebspaceError | None:
    """`retrieve` for an executor's worker. An expected failure is a result, so no scheduler retries it."""
    try:
        return retrieve(job, _worker_client(job.network), Deadline(seconds))
    except WebspaceError as error:
        return error


@lru_cache(maxsize=4)
def _worker_client(network: Network) -> Client:
    from webspace.net.client import Client

    return Client(network)


def _from_copy(
    job: Job, markdown_url: str, client: Client, deadline: Deadline, extract: Extractor
) -> Capture | None:
    try:
        seconds, retries = (job.timeout, job.retries) if job.waits_for_copy else (job.timeout / 6, 0)
        response = _download(
            job, markdown_url, client, deadline.within(seconds), _MARKDOWN_COPY_HEADERS, retries
        )
        charset = f"; charset={response.charset}" if response.charset else ""
        capture = extract(job, job.url, response.body, f"text/markdown{charset}", response.cut)
    except WebspaceError as error:
        status = error.status or 0
        may_pass = error.code in ("timeout", "network_error", "challenge") or status == 429 or status >= 500
        if job.waits_for_copy and may_pass:
            message = f"The Markdown copy that this source came from did not answer. {error.message}"
            hint = Hint(
                "The stored text is unchanged. Try again later; ",
                Option("accept", True),
                " takes the page itself instead.",
            )
            raise WebspaceError(error.code, message, hint, error.status, error.retry_after) from None
        return None
    is_page = capture.is_html or response.media_type == "text/html" or blocked.stand_in(capture.document, b"")
    return None if is_page else dataclasses.replace(capture, markdown_url=urls.normalise(markdown_url))


def _download(
    job: Job, url: str, client: Client, deadline: Deadline, headers: dict[str, str], retries: int
) -> Response:
    with client.open("GET", url, deadline, headers, retries, job.may_follow) as response:
        if response.status == 304 and len(headers) > 1:
            return response
        if response.headers.get("cf-mitigated") == "challenge":
            raise blocked.challenge_error()
        response.raise_for_status()
        chunks, head = response.chunks(), b""
        while len(head) < sniff.SNIFF_BYTES and (chunk := next(chunks, None)) is not None:
            head += chunk
        body.refuse_binary(
            sniff.sniff(head, response.media_type, response.charset), urls.normalise(response.url)
        )
        response.read(int(job.limits.max_body_mb * MEGABYTE), head, chunks)
    return response


def _within(text: str, megabytes: float) -> tuple[str, bool]:
    """`text`, cut so that its file, front matter and notes included, is no larger than the limit."""
    limit = int(megabytes * MEGABYTE)
    room = max(limit - _NOTE_ROOM, limit // 2, 1)
    if len(text) * 4 <= room or len(data := text.encode()) <= room:
        return text, False
    kept = window(text, 0, max(1, len(data[:room].decode(errors="ignore")))).standalone(text)
    return f"{kept.rstrip()}\n\n[truncated: source exceeded {megabytes:g}MB]\n", True


def _parse_content_type(value: str) -> tuple[str, str | None]:
    header = Message()
    header["content-type"] = value
    return value.partition(";")[0].strip().lower(), header.get_content_charset()
