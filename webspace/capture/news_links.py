"""The publisher's address behind a Google News link."""

from __future__ import annotations

import base64
import json
import re
from contextlib import suppress

import turbohtml

from webspace import urls
from webspace.clock import Deadline
from webspace.errors import WebspaceError
from webspace.hints import Command, Hint
from webspace.net.endpoints import Endpoint

_RESOLVER_PATH = "/_/DotsSplashUi/data/batchexecute"
# The answer "reject all" to Google's cookie question, which visitors from the EU otherwise get instead.
NO_CONSENT = {"Cookie": "SOCS=CAE="}
# The resolver wants a client description of this shape, and accepts placeholders in it.
_CLIENT = json.loads(
    '[["X","X",["X","X"],null,null,1,1,"US:en",null,1,null,null,null,null,null,0,1],'
    '"X","X",1,[1,1,1],1,1,null,0,0,null,0]'
)
# Google's own consent, sign-in and bot-check pages are not the article.
_GOOGLES_OWN = re.compile(r"(?:(?:www|news|consent|accounts)\.)?google\.[a-z.]{2,6}")


def publisher_url(endpoint: Endpoint, article: str, deadline: Deadline) -> str:
    """Where the article with this id is. Only the endpoint is asked, whichever host the link named."""
    if embedded := _embedded_url(article):
        return embedded
    try:
        return _resolved(endpoint, "/articles", article, deadline)
    except WebspaceError as error:
        if error.code not in ("unresolved_link", "http_error"):
            raise
    # The feed's own form of the link, which is the more likely of the two to lead to the consent page.
    return _resolved(endpoint, "/rss/articles", article, deadline)


def _resolved(endpoint: Endpoint, path: str, article: str, deadline: Deadline) -> str:
    def is_own(url: str) -> bool:
        return urls.origin(url) == endpoint.origin

    url = f"{endpoint.origin}{path}/{article}"
    page = endpoint.request("GET", url, deadline, headers=NO_CONSENT, may_follow=is_own)
    if page.redirect:
        return _outside_google(page.redirect)
    endpoint.require_success(page)
    signed = turbohtml.parse(page.body).select_one("[data-n-a-sg][data-n-a-ts]")
    stamp = (signed and signed.attr("data-n-a-ts")) or ""
    if signed is None or not re.fullmatch(r"[0-9]{1,18}", stamp):
        raise _unresolved()
    call = json.dumps(["garturlreq", _CLIENT, article, int(stamp), signed.attr("data-n-a-sg")])
    form = {"f.req": json.dumps([[["Fbv4je", call]]])}
    reply = endpoint.request(
        "POST", endpoint.origin + _RESOLVER_PATH, deadline, headers=NO_CONSENT, data=form
    )
    endpoint.require_success(reply)
    text = reply.body.decode("utf-8", "replace")
    try:
        rows, _ = json.JSONDecoder().raw_decode(text, text.index("["))
        return _outside_google(json.loads(rows[0][2])[1])
    except (ValueError, LookupError, TypeError, RecursionError):
        raise _unresolved() from None


def _embedded_url(article: str) -> str | None:
    """Older ids are a protobuf message that holds the address, after its length as a varint."""
    with suppress(ValueError, WebspaceError):
        data = base64.urlsafe_b64decode(article + "===")
        if field := re.match(rb'\x08\x13"([\x80-\xff]?)([\x00-\x7f])(?=https?://)', data):
            length = field[2][0] * 128 + field[1][0] - 128 if field[1] else field[2][0]
            return _outside_google(data[field.end() : field.end() + length].decode())
    return None


def _outside_google(url: object) -> str:
    if not isinstance(url, str) or not re.match(r"\s*https?://", url, re.IGNORECASE):
        raise _unresolved()
    try:
        address, _ = urls.split_credentials(urls.parse(url))
    except WebspaceError:
        raise _unresolved() from None
    if _GOOGLES_OWN.fullmatch(urls.site(address)):
        raise _unresolved()
    return address


def _unresolved() -> WebspaceError:
    return WebspaceError(
        "unresolved_link",
        "Google News did not say where this article is.",
        Hint("Search the web for its title, or open the link with ", Command("browse"), "."),
    )
