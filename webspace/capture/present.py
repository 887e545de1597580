"""What the caller sees of a capture."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from webspace import urls
from webspace.capture import relevance
from webspace.capture.model import Outcome, Status
from webspace.capture.offline import extract_again
from webspace.capture.planning import make_plan
from webspace.capture.provenance import already_public, provenance
from webspace.context import viewing
from webspace.context.context import Context
from webspace.context.viewing import ViewOptions
from webspace.errors import WebspaceError
from webspace.hints import Call, Command, Hint, Option, joined
from webspace.results import Result, counted
from webspace.store.source_file import SourceText
from webspace.terminal import one_line
from webspace.text.links import link_list, links_in


@dataclass(frozen=True, kw_only=True)
class Page(Result):
    status: Status
    id: str
    url: str
    final_url: str
    title: str
    #: Relative to the space; None outside one.
    file: str | None
    #: The length of the whole text.
    chars: int
    truncated: bool
    next_offset: int | None
    #: The view, ending with where the rest is if it was cut.
    text: str
    via: str = "http"
    cached: bool = False
    #: The source stays on this machine until it is shared.
    private: bool = False
    author: str | None = None
    published: str | None = None
    selector_matched: bool | None = None
    screenshot: str | None = None
    #: For an archived copy, when the archive made it.
    archived_at: str | None = None
    notes: list[str] = field(default_factory=list)
    _bare: bool = field(default=False, repr=False)

    def summary(self) -> str:
        origin = "private" if self.private else provenance({"archived_at": self.archived_at})
        return f"{self.status:9} {self.id}  {self.file or ''}  {self.url}" + (
            f" ({origin})" if origin else ""
        )

    def __str__(self) -> str:
        if self._bare:
            return self.text
        state = [
            self.status,
            *(["cached"] if self.cached else []),
            *(["private"] if self.private else []),
            *(["via browser"] if self.via != "http" else []),
        ]
        place = f" | id {self.id} | {self.file}" if self.file else ""
        moved = f" -> {self.final_url}" if self.final_url != self.url else ""
        head = [f"Title: {self.title}", f"URL: {self.url}{moved}", f"Status: {', '.join(state)}{place}"]
        head += [f"Screenshot: {self.screenshot}"] if self.screenshot else []
        return "\n".join([*head, *(f"Note: {note}" for note in self.notes), "", self.text])


@dataclass(frozen=True)
class PageView(ViewOptions):
    keep_links: bool = False
    need: str | None = None


def present(ctx: Context, outcome: Outcome, options: PageView | None) -> Page:
    """Build the result and log the call. With no `options` there is no view, and nothing counts as shown."""
    capture, source = outcome.capture, outcome.source
    row: Mapping[str, Any]
    if source and ctx.store:
        text, row = ctx.store.text(source) if source.text_file else SourceText("", 1), source.current
    else:
        assert capture
        text = SourceText(capture.document.markdown, 1)
        about = ("title", "author", "published", "left_out", "next_page", "notes")
        row = {key: getattr(capture.document, key) for key in about}
        row = {**row, "truncated": capture.cut, "teaser": capture.is_teaser, "parts": capture.parts}
        row = {**row, **(capture.archived.fields if capture.archived else {})}
    title, file = (
        one_line(row.get("title") or outcome.url),
        (source.text_file or source.file) if source else None,
    )
    final_url = capture.final_url if capture else row.get("final_url") or outcome.url
    notes = [*outcome.notes, *_notes(outcome, row)]
    notes = list(dict.fromkeys(notes))
    if source and outcome.request.private and not source.private:
        notes.append(already_public(source))
    if source and ctx.store and ctx.store.is_edited(source):
        notes.append(f"{file} was edited after it was captured, and this view shows the edited text.")
    selection, view, way_on = viewing.Selection("", [], True, 0), "", ""
    if options:
        budget = options.budget(ctx)
        selection = viewing.select(ctx, text, options, budget, final_url)
        remove_noise = options.format == "markdown" and not options.keep_links
        kept, remarks = relevance.filter_view(
            ctx,
            selection.markdown,
            title=title,
            url=final_url,
            need=options.need or outcome.request.query,
            remove_noise=remove_noise,
            reading_on=options.offset > 0,
        )
        notes += selection.notes + remarks
        links = site_links(ctx, outcome) if options.keep_links else []
        if kept is None:
            selection, view = viewing.Selection("", [], True, 0), _irrelevant(outcome)
        elif options.format == "json":
            facts: dict[str, object] = {
                "title": title,
                "url": outcome.url,
                "file": file,
                "chars": len(text.body),
                "notes": notes,
            }
            paging = {"truncated": selection.truncated, "next_offset": selection.next_offset}
            listed = {"site_links": [url for _, url in links][: budget // 50]} if options.keep_links else {}
            view = viewing.as_json(kept, facts | paging | listed)
        else:
            listing = links and Hint("## Links on this site\n\n", link_list(links, budget))
            view = joined("\n\n", [kept.strip("\n"), listing or ""])
            view = viewing.as_html(view).rstrip("\n") if options.format == "html" else view
            footer, way_on = viewing.footer(text.body, selection, budget, partial(_read_on, outcome), file)
            view = joined("\n\n", [view, footer])

    page = Page(
        status=outcome.status,
        id=source.id if source else urls.source_id(outcome.url),
        url=outcome.url,
        final_url=final_url,
        title=title,
        file=file,
        chars=len(text.body),
        truncated=selection.truncated,
        next_offset=selection.next_offset,
        text=view,
        via=capture.via if capture else "browser" if row.get("tool") == "browse" else "http",
        cached=outcome.cached,
        private=bool(source and source.private),
        author=row.get("author"),
        published=row.get("published"),
        selector_matched=outcome.selector_matched,
        screenshot=outcome.screenshot_path,
        archived_at=row.get("archived_at"),
        notes=notes,
        _way_on=way_on,
        _bare=options is not None and options.format == "json",
    )
    ctx.log(
        outcome.request.tool,
        url=outcome.request.logged_url or page.url,
        file=None if outcome.request.logged_url else page.file,
        **{key: getattr(page, key) for key in ("status", "id", "via", "cached", "chars")},
        shown=selection.shown,
        ranges=selection.ranges,
        blob=row.get("blob"),
        query=outcome.request.query,
        private=(page.private or outcome.request.private or (capture and capture.signed_in)) or None,
        screenshotPath=outcome.screenshot_path,
    )
    return page


def page_links(ctx: Context, outcome: Outcome) -> list[tuple[str, str]]:
    """Every link on the page, navigation included, as (text, normalised URL). Uses no network."""
    capture, source, store = outcome.capture, outcome.source, ctx.store
    if capture:
        base, document, text = capture.final_url, capture.document, capture.document.markdown
    else:
        assert source and store
        base, document, text = source.current.get("final_url") or source.url, None, store.text(source).body
        with suppress(WebspaceError):
            document = extract_again(store, make_plan(ctx, outcome.request, source).job, source).document
    found: dict[str, str] = {}
    for label, address in (document and document.links) or links_in(text):
        with suppress(WebspaceError):
            url = urls.normalise(urls.join(base, address))
            found[url] = found.get(url) or label
    return [(label, url) for url, label in found.items() if url != base]


def site_links(ctx: Context, outcome: Outcome) -> list[tuple[str, str]]:
    source, capture = outcome.source, outcome.capture
    home = capture.final_url if capture else (source and source.current.get("final_url")) or outcome.url
    return [(label, url) for label, url in page_links(ctx, outcome) if urls.same_site(url, home)]


def _notes(outcome: Outcome, row: Mapping[str, Any]) -> list[str]:
    """What the reader should know about how complete the text is."""
    left_out, cut = row.get("left_out"), row.get("truncated")
    notes = [one_line(str(note)) for note in row.get("notes") or ()]
    if origin := provenance(row):
        notes.insert(0, f"This is not the live page: {origin}.")
    if row.get("teaser"):
        teaser = "This looks like only the opening of an article that needs a subscription. If you have one, "
        notes.append(
            Hint(teaser, "sign in with ", Command("login", "URL"), " and use ", Command("browse"), ".")
        )
    if row.get("next_page"):
        pages = counted(len(row.get("parts") or ()) + 1, "page")
        rest = one_line(str(row["next_page"]))
        notes.append(f"This is a part of the article ({pages}; see fetch.max_pages). It goes on at {rest}")
    if outcome.selector_matched is False:
        notes.append(f"The selector {outcome.request.selector!r} matched nothing, so this is the whole page.")
    if isinstance(left_out, float):
        notes.append(
            Hint(
                f"About {left_out:.0%} of the page's text was left out. ",
                Option("engine", "full"),
                " keeps all of it.",
            )
        )
    if cut:
        setting = "" if cut == "elements" else f" (fetch.max_{cut}_mb)"
        notes.append(
            Hint(f"The text stops at a size limit{setting}; ", Command("download"), " gets all of it.")
        )
    elif outcome.capture and outcome.capture.unclosed:
        notes.append("The page has no end tag, so the server may have cut it short.")
    return notes


def _read_on(outcome: Outcome, offset: int) -> Hint:
    if outcome.source:
        return Hint(Call("read", outcome.source.id, offset=offset))
    return Hint("the same options in: ", Call("fetch", outcome.url, offset=offset))


def _irrelevant(outcome: Outcome) -> Hint:
    verdict = "This page does not look relevant to the need, so it is not shown. Try another source."
    if outcome.source is None:
        return Hint(f"{verdict} To see it anyway, fetch it with another ", Option("need"), ".")
    return Hint(f"{verdict} Its text is in {outcome.source.file}: ", _read_on(outcome, 0))
