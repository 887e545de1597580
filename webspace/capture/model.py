"""The values that pass between the steps of a fetch. A Job and a Capture can be sent to another process."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, get_args

from webspace.clock import Deadline
from webspace.errors import WebspaceError, require, require_choice
from webspace.extract.document import Document, Engine
from webspace.settings import BrowserMode, Fetch, Network
from webspace.store.ledger import Source
from webspace.store.logs import RawBody

Status = Literal["new", "same", "changed", "duplicate", "unsaved"]

DEFAULT_TIMEOUT = 30.0
#: The time limit for one fetch with all its retries and fallbacks, unless `timeout` is longer.
TOTAL_SECONDS = 90.0
DEFAULT_SCROLL = 3
MAX_SCROLL = 20
RETRIES = 2
_MAX_TIMEOUT = 86_400


@dataclass(frozen=True)
class Request:
    """What the caller asked for. An option left as None is done as last time, or else by default."""

    url: str
    selector: str | None = None
    engine: Engine | None = None
    browser: BrowserMode | None = None
    scroll: int | None = None
    timeout: float = DEFAULT_TIMEOUT
    screenshot: bool = False
    #: Ask the server even if the capture is recent or the URL failed lately.
    revisit: bool = False
    #: Like `revisit`, but download the page even if the server would say that it has not changed.
    force: bool = False
    #: The caller is continuing a view. Use the stored text however old it is, so that the offsets match.
    reads_on: bool = False
    #: Store a version that would be held back.
    accept: bool = False
    #: The operation, as the call log names it.
    tool: str = "fetch"
    #: The search that led here.
    query: str | None = None
    #: Only a crawl has one. It says which addresses may be asked; a redirect to another is an `http_error`.
    crawl_scope: Callable[[str], bool] | None = None
    #: How often a busy server is asked again. A crawl sets its own pace.
    retries: int = RETRIES
    #: False gets the page and stores nothing.
    keep: bool = True
    #: For a refresh: the source that is being revisited.
    source_id: str | None = None
    #: Judge the page, and say what would be stored, but write nothing.
    dry_run: bool = False
    #: The address to log. It is set when the real one may contain text that was typed into the page.
    logged_url: str | None = None
    #: The user gave this address. So if the browser is needed, it has their logins.
    is_typed: bool = False
    #: Go to the browser at once, with the user's logins, if they are signed in to this site.
    signed_in: bool = False
    #: An archived copy that is a PDF or another file is stored too.
    documents: bool = False
    #: Keep the source on this machine. One that is captured while signed in is private anyway.
    private: bool = False
    #: Take an archived copy: `if_dead` when the link turns out to be dead, `always` without asking the site.
    archived: Literal["never", "if_dead", "always"] = "never"
    #: The copy should be from near this year, month or day, as in `2021-03`. Otherwise it is the newest.
    archive_date: str | None = None
    #: Keep the page's pictures too.
    images: bool = False

    def __post_init__(self) -> None:
        require_choice("engine", self.engine, get_args(Engine))
        require_choice("browser", self.browser, get_args(BrowserMode))
        require(
            0 < self.timeout <= _MAX_TIMEOUT, f"timeout must be above 0 and at most {_MAX_TIMEOUT} seconds."
        )
        require(self.scroll is None or self.scroll >= 0, "scroll cannot be negative.")

    @property
    def uses_logins(self) -> bool:
        return self.is_typed or self.signed_in


@dataclass(frozen=True)
class Job:
    """One page to get, with every default settled."""

    #: As given, credentials included. Never logged or stored.
    url: str = field(repr=False)
    selector: str | None
    engine: Engine
    browser: BrowserMode
    scroll: int
    timeout: float
    network: Network
    limits: Fetch
    #: A Markdown copy of the page to try first.
    markdown_url: str | None = None
    etag: str | None = None
    last_modified: str | None = None
    #: The address that `etag` and `last_modified` came from, if a redirect led there.
    validated_url: str | None = None
    accepts_error_page: bool = False
    #: The stored text came from the Markdown copy. If that is briefly down, fail; do not take the page.
    waits_for_copy: bool = False
    crawl_scope: Callable[[str], bool] | None = None
    retries: int = RETRIES
    #: If a browser is used, it takes the screenshot on the same visit.
    screenshot: bool = False
    uses_logins: bool = False

    @property
    def is_crawl(self) -> bool:
        return self.crawl_scope is not None

    def may_follow(self, url: str) -> bool:
        return self.crawl_scope is None or self.crawl_scope(url)


@dataclass(frozen=True)
class Part:
    """A further page of an article, or a frame, whose text was joined into a capture."""

    url: str
    raw: RawBody
    content_type: str


@dataclass(frozen=True)
class Archived:
    """When an archive made a copy, in UTC, and where a person can look at it."""

    at: str
    url: str

    @property
    def fields(self) -> dict[str, str]:
        return {"archived_at": self.at, "archive_url": self.url}

    @property
    def state(self) -> str:
        """Tells a copy that is a source of its own from the live page, and from the copies of other dates."""
        return f"archived {self.at}"


@dataclass(frozen=True)
class Capture:
    """A page's text, ready to store."""

    #: Normalised.
    final_url: str
    document: Document
    raw: RawBody
    #: The Content-Type that `raw` has to be read with.
    content_type: str
    is_html: bool
    #: `body`, `elements` or `source` if a size limit cut the text.
    cut: str | None = None
    #: HTML with no end tag, which is how a body looks when the connection closes early.
    unclosed: bool = False
    etag: str | None = None
    last_modified: str | None = None
    #: The llms.txt copy that the text came from.
    markdown_url: str | None = None
    #: Set when a browser rendered the page: how many times it could scroll.
    scroll: int | None = None
    signed_in: bool = False
    #: A hash of the browser actions that led to the page. Other actions give another source.
    state: str | None = None
    screenshot: bytes | None = None
    notes: tuple[str, ...] = ()
    parts: tuple[Part, ...] = ()
    #: It looks like the opening of an article whose rest has to be paid for.
    is_teaser: bool = False
    #: It is short, and has a field for an email address or a user name.
    asks_for_name: bool = False
    archived: Archived | None = None
    #: The address that was asked had a credential, which is not stored.
    needs_credential: bool = False
    #: It was extracted again from a stored body.
    is_from_disk: bool = False

    @property
    def via(self) -> Literal["http", "browser"]:
        return "http" if self.scroll is None else "browser"


@dataclass(frozen=True)
class Plan:
    """A request, how it will be carried out, and what the space already has for it."""

    request: Request
    job: Job
    deadline: Deadline
    known: Source | None = None
    #: The text of `known` will do, so the server is not asked.
    is_answered: bool = False
    notes: tuple[str, ...] = ()
    #: The request is a link to a copy in an archive, and the job is for the original address.
    is_archive_link: bool = False

    @property
    def asks_site(self) -> bool:
        return not self.is_answered and self.request.archived != "always"

    @property
    def has_live_capture(self) -> bool:
        return self.known is not None and not self.known.current.get("archived_at")


@dataclass(frozen=True)
class Attempt:
    """What asking for the page gave. With neither a capture nor an error, the stored text still stands."""

    plan: Plan
    capture: Capture | None = None
    error: WebspaceError | None = None
    screenshot: bytes | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Outcome:
    """How a request ended."""

    request: Request
    status: Status
    #: The request's URL, normalised.
    url: str
    #: None outside a space.
    source: Source | None
    #: None if the stored text was used: it was recent, or the server said that it had not changed.
    capture: Capture | None = None
    #: Whether the network was left alone.
    cached: bool = False
    selector_matched: bool | None = None
    #: Relative to the space.
    screenshot_path: str | None = None
    notes: tuple[str, ...] = ()
    #: `extractor` if the status is `changed` although the page itself is not.
    reason: str | None = None
