"""What `doctor --online` tries. Each probe skips the caches, and says what worked or raises what did not."""

from __future__ import annotations

from webspace import urls
from webspace.capture.batch import Batch
from webspace.capture.model import Request
from webspace.capture.outside import may_send
from webspace.clock import Deadline
from webspace.context.context import Context
from webspace.context.judging import Judge
from webspace.discovery import asking, catalog as public_apis
from webspace.discovery.apis import LIMIT_SECONDS as CATALOG_SECONDS
from webspace.discovery.engines.model import Edition, Kind, Query
from webspace.discovery.engines.table import ENGINES
from webspace.discovery.search import LIMIT_SECONDS as SEARCH_SECONDS
from webspace.errors import WebspaceError
from webspace.net.endpoints import Endpoint
from webspace.results import Failure, counted
from webspace.settings import Doctor

# A word that has results on any day, in the news too.
_QUERY = "weather"


def page(ctx: Context) -> str:
    url = ctx.settings.doctor.page_url
    with Batch(ctx, 1, None, 1) as batch:
        ((_, ended),) = batch.run([Request(url, browser="never", force=True, keep=False, tool="doctor")])
    if isinstance(ended, Failure):
        raise ended.error
    assert ended.capture
    return f"{urls.redact(url)} gave {counted(len(ended.capture.document.markdown), 'character')} of text"


def search(ctx: Context, kind: Kind) -> str:
    name = ENGINES[asking.engine_for(ctx, kind)].name
    query = Query(_QUERY, kind, "7d" if kind == "news" else None, Edition.parse(ctx.settings.search.edition))
    hits, _ = asking.ask(ctx, query, browser=False, force=True, deadline=Deadline(SEARCH_SECONDS))
    if not hits:
        message = f"{name} answered, but found nothing for {_QUERY!r}."
        raise WebspaceError("unrecognised_reply", message, "Check search.edition, or change search.engine.")
    return f"{name} gave {counted(len(hits), 'result')}"


def catalog(ctx: Context) -> str:
    endpoint = Endpoint(ctx.settings.network, "apis.catalog_url", ctx.settings.apis.catalog_url)
    listed = public_apis.read(endpoint, Deadline(CATALOG_SECONDS))
    return f"{urls.host(endpoint.url)} lists {counted(sum(map(len, listed.values())), 'keyless API')}"


def archive(ctx: Context) -> str:
    # The page that the user has chosen may be one that is never named to an archive.
    url = ctx.settings.doctor.page_url if may_send(ctx, ctx.settings.doctor.page_url) else Doctor.page_url
    request = Request(url, browser="never", keep=False, tool="doctor", archived="always")
    with Batch(ctx, 1, None, 1) as batch:
        ((_, ended),) = batch.run([request])
    name = urls.host(urls.parse(ctx.settings.archive.url))
    if isinstance(ended, Failure) and ended.error.code not in ("never_archived", "no_good_copy"):
        raise ended.error
    if isinstance(ended, Failure):
        return f"{name} answers, but has no copy of {url}"
    assert ended.capture and ended.capture.archived
    return f"{name} gave a copy of {url} from {ended.capture.archived.at[:10]}"


def model(ctx: Context) -> str:
    titles = ["Tide tables for the harbour", "Ten quick pasta recipes"]
    is_tide_dropped, is_pasta_dropped = Judge(ctx).irrelevant_titles("When is high tide?", titles)
    if is_tide_dropped:
        message = "It answers, but it called a plainly relevant title irrelevant."
        raise WebspaceError("model_error", message, "Choose another decision.model.")
    if is_pasta_dropped:
        return "it told a relevant title from an irrelevant one"
    return "it answers, but it kept a plainly irrelevant title, so it may filter little"
