"""Store the archived copy of a PDF or another file."""

from __future__ import annotations

from webspace import urls
from webspace.capture import answers
from webspace.capture.archive.service import Memento
from webspace.capture.files import documents
from webspace.capture.files.destination import offered_name
from webspace.capture.files.download import download_id
from webspace.capture.model import Archived, Outcome, Plan
from webspace.context.context import Context
from webspace.store import files
from webspace.terminal import one_line


def keep_document(
    ctx: Context, plan: Plan, memento: Memento, archived: Archived, state: str | None
) -> Outcome:
    store, request, response = ctx.require_store(), plan.request, memento.response
    url, asked = urls.normalise(plan.job.url), urls.normalise(request.url)
    if response.cut:
        raise documents.over_source_limit("The archived file", ctx.settings.download.max_source_mb)
    fields = {
        **archived.fields,
        "final_url": urls.normalise(memento.url),
        "content_type": one_line(response.media_type, 100) or None,
        "state": state,
        "query": request.query,
    }
    name = offered_name(memento.url, None, response.media_type)
    with documents.scratch_in(store) as scratch:
        files.write_synced(scratch, response.body)
        arrival = documents.Arrival(scratch, name, download_id(url, state or "file"), url, "download", fields)
        status, source = documents.keep(ctx, arrival, request.accept)
    if asked not in (url, *source.aliases):
        store.writer.write("aliased", source.id, asked)
    answers.forget(store, asked)
    return Outcome(request, status, asked, store.source(source.id))
