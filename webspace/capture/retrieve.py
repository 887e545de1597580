"""Download and extract one page. Needs no space, so it can run on any machine."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias

from webspace import clock, urls
from webspace.capture import parts
from webspace.capture.bodies import capture_of
from webspace.capture.model import Capture, Job
from webspace.clock import Deadline
from webspace.errors import WebspaceError
from webspace.extract import blocked, body, sniff
from webspace.hints import Hint, Option
from webspace.settings import MEGABYTE, Network

if TYPE_CHECKING:
    from webspace.net.client import Client
    from webspace.net.cookies import Cookies
    from webspace.net.response import Response

#: `capture_of`, or something that runs it in another process.
Extractor: TypeAlias = Callable[[Job, str, bytes, str, bool], Capture]

_HTML_FIRST = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
_MARKDOWN_FIRST = "text/markdown,text/html;q=0.9,application/xhtml+xml;q=0.9,*/*;q=0.8"
_MARKDOWN_COPY_HEADERS = {"Accept": "text/markdown, text/plain;q=0.9, */*;q=0.1"}
# Some sites answer so when they are asked for Markdown, although they have the page as HTML.
_MAY_MEAN_NO_MARKDOWN = (404, 406)
_MAX_META_REFRESHES = 5


def retrieve(job: Job, client: Client, deadline: Deadline, extract: Extractor = capture_of) -> Capture | None:
    """The page over plain HTTP, or None if the server says that it has not changed."""
    if job.markdown_url and (copy := _from_copy(job, job.markdown_url, client, deadline, extract)):
        return copy
    capture = _page(job, client, deadline.within(job.timeout), extract)
    while capture and (address := parts.next_address(job, capture)):
        further_job = dataclasses.replace(job, url=address, etag=None, last_modified=None)
        try:
            further = _page(further_job, client, deadline.within(job.timeout), extract, as_html=True)
            if further and blocked.is_login_form(further.document):
                raise WebspaceError("login_required", "The site sent a sign-in form instead.")
        except WebspaceError as error:
            clock.check_cancelled()
            note = f"The text goes on at {urls.redact(address)}, which could not be captured: {error.message}"
            return dataclasses.replace(capture, notes=(*capture.notes, note))
        if further is None or parts.is_repeat(capture, further):
            break
        capture = parts.with_part(job, capture, further)
    return capture


def _page(
    job: Job, client: Client, deadline: Deadline, extract: Extractor, as_html: bool = False
) -> Capture | None:
    """One page, after any meta refreshes."""
    from webspace.net.client import too_many_redirects
    from webspace.net.cookies import Cookies

    url, cookies = job.url, Cookies()
    wants_markdown = job.limits.llms_txt and not job.selector and job.engine == "auto" and not as_html
    accept = {"Accept": _MARKDOWN_FIRST if wants_markdown else _HTML_FIRST}
    validators = {"If-None-Match": job.etag, "If-Modified-Since": job.last_modified}
    conditions = {name: value for name, value in validators.items() if value and value.isprintable()}
    for hop in range(_MAX_META_REFRESHES + 1):
        try:
            response = _download(job, url, client, deadline, accept | conditions, job.retries, cookies)
        except WebspaceError as error:
            if not (wants_markdown and error.status in _MAY_MEAN_NO_MARKDOWN):
                raise
            html = {"Accept": _HTML_FIRST}
            response = _download(job, url, client, deadline, html | conditions, job.retries, cookies)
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
    job: Job,
    url: str,
    client: Client,
    deadline: Deadline,
    headers: dict[str, str],
    retries: int,
    cookies: Cookies | None = None,
) -> Response:
    with client.open(
        "GET", url, deadline, headers, retries, job.may_follow, cookies, job.validated_url
    ) as response:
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
