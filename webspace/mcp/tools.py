"""The tools. Each hands its arguments, as `locals()`, to the operation of the same job."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import Annotated, Any, TypeAlias

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult, ToolAnnotations
from pydantic import Field, WithJsonSchema

from webspace.capture.files.download import DEFAULT_TIMEOUT as DOWNLOAD_TIMEOUT, Section
from webspace.capture.model import DEFAULT_SCROLL, DEFAULT_TIMEOUT, TOTAL_SECONDS
from webspace.context.viewing import Format
from webspace.discovery.crawl import DEFAULT_MAX_PAGES
from webspace.discovery.engines.model import TimeRange
from webspace.discovery.search import Sources
from webspace.extract.document import Engine
from webspace.mcp import claim_pages, replies
from webspace.mcp.approval import Approval, verdict
from webspace.mcp.calls import answer
from webspace.settings import BrowserMode
from webspace.text.links import Links

Tool: TypeAlias = Callable[..., Awaitable[CallToolResult]]

TOOLS: dict[Tool, ToolAnnotations] = {}
#: The tool of each operation that has one.
TOOL_FOR: dict[str, Tool] = {}

_MOST_LISTED = 100

# The list of tools is sent with every prompt. So the server's instructions explain, once, the arguments that
# several tools share, and an argument is described here only if its name does not say enough.
Focus = Annotated[str | None, Field(description="A question")]
Selector = Annotated[str | None, Field(description="CSS")]
_TEXT = {"type": "string"}
_VERDICT = {
    "type": "object",
    "properties": {
        "claim": _TEXT,
        "value": {"type": "string", "enum": ["supported", "unsupported"]},
        "evidence": _TEXT,
        "source": _TEXT,
        "comment": _TEXT,
    },
    "required": ["claim", "value"],
}
# Checked one by one when they are recorded, so that a slip in one does not cost the model all the others.
Verdicts = Annotated[list[dict[str, Any]], WithJsonSchema({"type": "array", "items": _VERDICT})]
#: Other names that a model may well use.
_VERDICT_KEYS = {"id": "claim", "verdict": "value"}


def _tool(
    operation: str, *, online: bool, writes: bool, destroys: bool = False, repeats: bool = False
) -> Callable[[Tool], Tool]:
    """Register a tool. Storing a new version `writes` but destroys nothing: the old one stays readable.

    A tool that `repeats` adds something more each time that it is called.
    """

    def register(tool: Tool) -> Tool:
        harm = {"destructive_hint": destroys, "idempotent_hint": not (destroys or repeats)} if writes else {}
        TOOLS[tool] = ToolAnnotations.model_validate(
            {"read_only_hint": not writes, "open_world_hint": online, **harm}
        )
        TOOL_FOR[operation] = tool
        return tool

    return register


@_tool("search", online=True, writes=False)
async def search_web(
    ctx: Context,
    query: str,
    source: Sources = "all",
    time_range: TimeRange | None = None,
    edition: Annotated[str | None, Field(description="Such as US:en or TW:zh-Hant")] = None,
    limit: int | None = None,
    browser: bool = False,
    force: bool = False,
    need: str | None = None,
) -> CallToolResult:
    """Search the web and the last week's news. Try find_in_sources first."""
    return await answer("search", locals())


@_tool("fetch", online=True, writes=True)
async def fetch_page(
    ctx: Context,
    url: str,
    selector: Selector = None,
    format: Format = "markdown",
    scroll: int | None = None,
    keep_links: Annotated[bool, Field(description="List same-site links")] = False,
    force: Annotated[bool, Field(description="Skip the cache")] = False,
    focus: Focus = None,
    max_length: int | None = None,
    start_index: int = 0,
    links: Links = "all",
    engine: Annotated[Engine | None, Field(description="full keeps the whole page")] = None,
    browser: BrowserMode | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    need: str | None = None,
    documents: Annotated[bool, Field(description="Store a PDF too")] = False,
    archived: Annotated[str | bool, Field(description="A date, or true")] = False,
    images: bool = False,
) -> CallToolResult:
    """Store a page's whole text and show part of it. For a PDF set documents; to click, use browse_web."""
    # The schema says "string", because some clients refuse an argument of two types.
    archived = {"true": True, "false": False}.get(str(archived).lower(), archived)
    return await answer("fetch", locals())


@_tool("browse", online=True, writes=True, destroys=True)
async def browse_web(
    ctx: Context,
    url: Annotated[str | None, Field(description="Omit to stay on the page")] = None,
    actions: Annotated[
        tuple[dict[str, Any], ...],
        Field(
            description="In order: {click: TARGET}, {fill: TARGET, value}, {select: TARGET, value}, "
            "{press: KEY}, {wait_for: TARGET}. A target is CSS, or an element's text or label"
        ),
    ] = (),
    elements: Annotated[bool, Field(description="List links, buttons, fields")] = False,
    scroll: int = DEFAULT_SCROLL,
    selector: Selector = None,
    format: Format = "markdown",
    keep_links: bool = False,
    focus: Focus = None,
    max_length: int | None = None,
    timeout: float = TOTAL_SECONDS,
) -> CallToolResult:
    """Open a page in a browser with the user's logins, act on it and store it. Slow: try fetch_page first."""
    return await answer("browse", locals())


@_tool("download", online=True, writes=True, destroys=True)
async def download_file(
    ctx: Context,
    url: str,
    output: Annotated[str | None, Field(description="Under input/; is overwritten")] = None,
    section: Annotated[Section, Field(description="source makes it citable")] = "input",
    render: Annotated[bool, Field(description="As the browser sees it")] = False,
    type: Format | None = None,
    timeout: float = DOWNLOAD_TIMEOUT,
) -> CallToolResult:
    """Save a file unchanged; then read_source it."""
    return await answer("download", locals())


@_tool("request", online=True, writes=True, destroys=True)
async def http_request(
    ctx: Context,
    approval: Approval,
    url: str,
    method: str = "GET",
    headers: dict[str, str] | None = None,
    json: Annotated[Any, Field(description="A JSON body")] = None,
    form: dict[str, Any] | None = None,
    multipart: Annotated[
        dict[str, Any] | None,
        Field(description="{fields, files: [{name, path, content_type}]}; absolute paths in the space"),
    ] = None,
    timeout: float = DEFAULT_TIMEOUT,
    max_length: int | None = None,
) -> CallToolResult:
    """Call an API. The user is asked before any method but GET. {{secret:NAME}} stands for a secret of
    theirs. For a page use fetch_page."""
    arguments = dict(locals())
    said = verdict(arguments.pop("approval"))
    return await answer("request", arguments | {"confirm": None if said is None else lambda _: said})


@_tool("apis", online=True, writes=False)
async def public_api_list(
    ctx: Context, category: str | None = None, keyword: str | None = None
) -> CallToolResult:
    """List keyless APIs for http_request; by default, their categories."""
    return await answer("apis", locals())


@_tool("templates", online=False, writes=False)
async def html_template(ctx: Context, name: str | None = None) -> CallToolResult:
    """List HTML templates for presenting research, or get one. For citations use cite."""
    return await answer("templates", locals(), lambda found: "\n".join(map(str, _each(found))))


@_tool("crawl", online=True, writes=True)
async def crawl_site(
    ctx: Context,
    url: str,
    depth: int | None = None,
    max_pages: int = DEFAULT_MAX_PAGES,
    include: Annotated[tuple[str, ...], Field(description="Parts of a path, or * patterns")] = (),
    exclude: tuple[str, ...] = (),
    dry_run: bool = False,
    force: bool = False,
    timeout: float = DEFAULT_TIMEOUT,
) -> CallToolResult:
    """Store the pages under a URL's path; then find_in_sources. Calling again resumes."""
    return await answer("crawl", locals())


@_tool("read", online=False, writes=False)
async def read_source(
    ctx: Context,
    source: str,
    offset: int = 0,
    max_length: int | None = None,
    section: str | None = None,
    outline: bool = False,
    focus: Focus = None,
    pages: Annotated[str | None, Field(description="Of a PDF, such as 1-3,7")] = None,
    at: str | None = None,
    links: Links = "all",
) -> CallToolResult:
    """Read on in a stored source or document. For a new page use fetch_page."""
    return await answer("read", locals())


@_tool("find", online=False, writes=False)
async def find_in_sources(
    ctx: Context,
    query: Annotated[str, Field(description="A question in plain words. Quoted phrases are required")],
    site: str | None = None,
    since: str | None = None,
    until: str | None = None,
    tags: tuple[str, ...] = (),
    sources: tuple[str, ...] = (),
    notes: Annotated[bool, Field(description="Search the notes instead")] = False,
    need: str | None = None,
    limit: int = 10,
    offset: int = 0,
    max_length: int | None = None,
) -> CallToolResult:
    """Ask the stored sources. A hit starts ID @OFFSET, for read_source. Try other words before search_web."""
    limit, max_length = min(limit, _MOST_LISTED), max_length or replies.LISTING_CHARS
    return await answer("find", locals(), replies.of_hits)


@_tool("list", online=False, writes=False)
async def list_sources(
    ctx: Context,
    site: str | None = None,
    tags: tuple[str, ...] = (),
    note: str | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> CallToolResult:
    """List sources, newest first. To search them use find_in_sources."""
    limit = min(limit or _MOST_LISTED, _MOST_LISTED)
    return await answer("list", locals(), _listing(limit, offset, "No sources. fetch_page adds one."))


@_tool("cite", online=False, writes=True, repeats=True)
async def cite(
    ctx: Context,
    source: str,
    quote: Annotated[str, Field(description="Its exact words; … may skip text")],
    at: str | None = None,
    to: Annotated[str | None, Field(description="A note to append it to")] = None,
    comment: str | None = None,
) -> CallToolResult:
    """Get a Markdown citation; a false quote is refused. Check notes with audit_claims."""
    return await answer("cite", locals())


@_tool("verify", online=False, writes=False)
async def verify_citations(
    ctx: Context,
    files: tuple[str, ...] = (),
    text: str | None = None,
    strict: bool = False,
) -> CallToolResult:
    """Check quotations word for word. For paraphrases use audit_claims."""
    return await answer("verify", locals())


@_tool("audit", online=True, writes=True)
async def audit_claims(
    ctx: Context,
    files: tuple[str, ...] = (),
    text: str | None = None,
    fetch: Annotated[bool, Field(description="First capture its links")] = False,
    strict: bool = False,
    reviewed: bool = False,
    since: Annotated[str | None, Field(description="Commit or earlier file")] = None,
    uncited: Annotated[bool, Field(description="Find uncited figures")] = False,
    limit: int = claim_pages.DEFAULT_LIMIT,
    offset: int = 0,
) -> CallToolResult:
    """Page through the cited claims and their evidence, worst first. Then mend, or record_verdicts."""
    arguments = dict(locals())
    del arguments["limit"], arguments["offset"]
    return await answer("audit", arguments, lambda audited: claim_pages.of_audit(audited, offset, limit))


@_tool("record_verdicts", online=False, writes=True)
async def record_verdicts(ctx: Context, verdicts: Verdicts) -> CallToolResult:
    """Judge many claims by their audit_claims ids. supported needs evidence: the source's exact words."""
    client = ctx.session.client_params
    arguments = {
        "ctx": ctx,
        "verdicts": [
            {_VERDICT_KEYS.get(key, key): value for key, value in each.items()} for each in verdicts
        ],
        "by": client.client_info.name if client else None,
        "agent": True,
    }
    return await answer("record_verdicts", arguments, claim_pages.of_recorded)


@_tool("save_note", online=False, writes=True, destroys=True)
async def save_note(
    ctx: Context,
    path: str,
    text: str,
    append: bool = False,
    overwrite: bool = False,
) -> CallToolResult:
    """Write a Markdown note in the space. To add a quotation use cite."""
    return await answer("save_note", locals())


@_tool("tag", online=False, writes=True)
async def tag_source(
    ctx: Context,
    source: str,
    tags: tuple[str, ...] = (),
    remove: tuple[str, ...] = (),
    note: str | None = None,
) -> CallToolResult:
    """Tag a source, or set its note. To filter by tag use list_sources."""
    return await answer("tag", locals())


@_tool("refresh", online=True, writes=True)
async def refresh_sources(
    ctx: Context,
    sources: tuple[str, ...] = (),
    older_than: str | None = None,
    dry_run: bool = False,
    timeout: float = DEFAULT_TIMEOUT,
) -> CallToolResult:
    """Revisit sources and list the citations that broke; then diff_source."""
    return await answer("refresh", locals())


@_tool("diff", online=False, writes=False)
async def diff_source(
    ctx: Context,
    source: str | None = None,
    since: Annotated[str | None, Field(description="A commit, date or age")] = None,
    max_length: int | None = None,
    offset: int = 0,
) -> CallToolResult:
    """Show what changed between stored versions. refresh_sources looks for new ones."""
    return await answer("diff", locals())


def _listing(limit: int, offset: int, empty: str) -> Callable[[Any], str]:
    return lambda results: replies.of_listing(results, offset, len(results) == limit, empty)


def _each(found: object) -> list[object]:
    return found if isinstance(found, list) else [found]
