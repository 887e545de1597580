"""The public facade: a space, with one method per operation.

Each method imports its operation when it is called, so that a command loads only what it uses.
"""

from __future__ import annotations

import builtins
import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, Literal, ParamSpec, Self, TypedDict, TypeVar, Unpack

import webspace
from webspace.context.context import Context
from webspace.context.failures import log_failure
from webspace.context.spaces import current_space, existing_space
from webspace.errors import WebspaceError, file_errors
from webspace.hints import Wording
from webspace.results import Failure, Progress, worded

if TYPE_CHECKING:
    from webspace.notes.report import ReadReport

P = ParamSpec("P")
R = TypeVar("R")

# The call log uses the commands' names.
_LOGGED_AS = {"fetch_many": "fetch", "list_sources": "list", "import_sources": "import"}


def _focused(body: str, query: str, max_chars: int, first_line: int) -> list[tuple[int, int, int]]:
    from webspace.find.focus import focused

    return focused(body, query, max_chars, first_line)


def _checked_html(ctx: Context, reports: Mapping[str, ReadReport], claims: list[webspace.Claim]) -> str:
    from webspace.review.reporting.checked import checked_html

    return checked_html(ctx, reports, claims)


class SpaceOptions(TypedDict, total=False):
    """The keyword arguments of `Space`."""

    allow_hosts: Iterable[str]
    settings: Mapping[str, Any] | None
    decision_model: object | None


class Space:
    """A folder of sources. It is safe to share between threads. Close it to end its browser and connections.

    Example:
        with webspace.Space.create("spaces/batteries") as space:
            print(space.fetch("https://example.com/").text)

    A method that fails raises `WebspaceError`. Wherever one takes a `source`, that is an id, the start of an
    id, a URL, a citation key or the path of a source's file. A DOI or `arXiv:ID` will do for a `source` or a
    `url`. A `progress` function is called with the work done, the total (None if unknown) and a label for the
    latest step.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None,
        *,
        allow_hosts: Iterable[str] = (),
        settings: Mapping[str, Any] | None = None,
        decision_model: object | None = None,
    ) -> None:
        """Open a space.

        Args:
            path: Its folder, or a bare name for spaces/NAME. With None, pages are fetched but not stored.
            allow_hosts: Private hosts or ranges that may be reached, besides `network.allowed_hosts`.
            settings: Settings to override, as in `{"fetch.max_chars": 4000}`.
            decision_model: An object to use in place of the decision model in the user's config.
        """
        self._wording = Wording()
        with file_errors():
            root = None if path is None else existing_space(path)
            self._context = Context(root, _focused, allow_hosts, settings, decision_model)

    @classmethod
    def open(cls, path: str | os.PathLike[str] | None = None, **options: Unpack[SpaceOptions]) -> Self:
        """Open a space that exists.

        Args:
            path: Its folder or name. By default WEBSPACE_SPACE, else the space around the working folder.
            options: `allow_hosts`, `settings` and `decision_model`, as for `Space`.
        """
        space = cls(current_space() if path is None else path, **options)
        space._context.require_store()
        return space

    @classmethod
    def create(
        cls,
        path: str | os.PathLike[str],
        *,
        topic: str = "",
        mcp: bool = False,
        **options: Unpack[SpaceOptions],
    ) -> Self:
        """Make a space and open it. No existing file is overwritten.

        Args:
            path: Its folder, or a bare name for spaces/NAME.
            topic: What the research is about. The decision model judges relevance by it.
            mcp: Also write .mcp.json, so that an agent started in the folder finds the server.
            options: `allow_hosts`, `settings` and `decision_model`, as for `Space`.
        """
        from webspace.upkeep.init import init

        return cls(Path(init(path, topic=topic, mcp=mcp).path), **options)

    @property
    def path(self) -> Path:
        """The space's folder."""
        return self._context.require_store().root

    @property
    def name(self) -> str:
        """The name in webspace.toml."""
        return self._context.require_store().name

    @property
    def topic(self) -> str:
        """The topic in webspace.toml."""
        return self._context.require_store().topic

    def close(self) -> None:
        """End the browser and the connections."""
        self._context.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Space({str(self.path) if self._context.store else None!r})"

    def _run(
        self, operation: Callable[Concatenate[Context, P], R], /, *args: P.args, **kwargs: P.kwargs
    ) -> R:
        """Every operation goes through here, to have its failure logged and its hints worded."""
        try:
            with file_errors():
                return worded(operation(self._context, *args, **kwargs), self._wording)
        except WebspaceError as error:
            arguments = inspect.signature(operation).bind(self._context, *args, **kwargs).arguments
            log_failure(
                self._context, _LOGGED_AS.get(operation.__name__, operation.__name__), error, arguments
            )
            worded(error, self._wording)
            raise

    def _worded_for(self, receive: Callable[[R], None] | None) -> Callable[[R], None] | None:
        return (lambda result: receive(worded(result, self._wording))) if receive else None

    def fetch(
        self,
        url: str,
        *,
        selector: str | None = None,
        engine: Literal["auto", "readability", "full"] | None = None,
        browser: Literal["auto", "never", "always"] | None = None,
        scroll: int | None = None,
        timeout: float = 30.0,
        force: bool = False,
        accept: bool = False,
        screenshot: bool = False,
        documents: bool = False,
        private: bool = False,
        archived: bool | str = False,
        images: bool = False,
        format: Literal["markdown", "html", "json"] = "markdown",
        links: Literal["all", "site", "none"] = "all",
        keep_links: bool = False,
        max_chars: int | None = None,
        offset: int = 0,
        focus: str | None = None,
        need: str | None = None,
    ) -> webspace.Page:
        """Store a page's whole clean text, and give a bounded view of it.

        Args:
            url: The page's address.
            selector: A CSS selector. Only that part of the page is taken.
            engine: How to find the content; "full" keeps the whole page. By default, as last time, or "auto".
            browser: When to render the page; "auto" does if a plain request fails or gives little text. By
                default, as last time, or `fetch.browser`.
            scroll: How many screens the browser scrolls, up to 20. By default, as last time, or 3.
            timeout: Seconds for each download.
            force: Download the page even if it was captured, or failed, a moment ago.
            accept: Store what the page says now, even if it looks like a failure.
            screenshot: Also save a picture of the top of the page in logs/.
            documents: Store a PDF or other file as a source too. By default that is an error.
            private: Keep the source out of git, reports and exports until it is shared.
            archived: Take an archived copy, and do not ask the site: the newest, or the nearest to a date.
            images: Keep the page's pictures too, so that the reader and the report show them offline.
            format: The format of the view. The stored text is always Markdown.
            links: Which links keep their addresses in the view.
            keep_links: Add a list of the page's links to its own site.
            max_chars: The size of the view. By default `fetch.max_chars`.
            offset: Start the view at this character. Pass the `next_offset` of the view before.
            focus: Show the passages that best match these words, not the start.
            need: What you are after. A decision model, if there is one, leaves out what is irrelevant.
        """
        if documents:
            from webspace.capture.files.mixed_batch import fetch
        else:
            from webspace.capture.fetch import fetch

        return self._run(
            fetch,
            self._context.address(url),
            selector=selector,
            engine=engine,
            browser=browser,
            scroll=scroll,
            timeout=timeout,
            force=force,
            accept=accept,
            screenshot=screenshot,
            documents=documents,
            private=private,
            archived=archived,
            images=images,
            format=format,
            links=links,
            keep_links=keep_links,
            max_chars=max_chars,
            offset=offset,
            focus=focus,
            need=need,
        )

    def fetch_many(
        self,
        urls: Iterable[str],
        *,
        jobs: int | None = None,
        executor: Executor | None = None,
        brief: bool = False,
        progress: Progress | None = None,
        on_result: Callable[[webspace.Page | Failure], None] | None = None,
        **options: Unpack[webspace.FetchOptions],
    ) -> builtins.list[webspace.Page | Failure]:
        """Fetch pages at once, in one commit. The results are in the order asked; one failure stops nothing.

        Args:
            urls: The pages' addresses.
            jobs: How many pages to get at a time. By default `network.jobs`.
            executor: Download and extract on this, such as a Dask cluster, not in this process.
            brief: Leave out the views.
            progress: Called as the work goes on.
            on_result: Called with each result once it is on disk. Results are then not kept, so memory stays
                flat and the list is empty.
            options: Any option of `fetch`, for every page.
        """
        from webspace.capture.batch import Batch
        from webspace.capture.fetch import fetch_many
        from webspace.capture.files.mixed_batch import MixedBatch

        return self._run(
            fetch_many,
            [self._context.address(url) for url in ([urls] if isinstance(urls, str) else urls)],
            batch_type=MixedBatch if options.get("documents") else Batch,
            jobs=jobs,
            executor=executor,
            brief=brief,
            progress=progress,
            on_result=self._worded_for(on_result),
            **options,
        )

    def browse(
        self,
        url: str | None = None,
        *,
        actions: Iterable[Mapping[str, Any]] = (),
        elements: bool = False,
        scroll: int = 3,
        headless: bool = True,
        selector: str | None = None,
        engine: Literal["auto", "readability", "full"] | None = None,
        timeout: float = 90.0,
        accept: bool = False,
        screenshot: bool = False,
        private: bool = False,
        format: Literal["markdown", "html", "json"] = "markdown",
        links: Literal["all", "site", "none"] = "all",
        keep_links: bool = False,
        max_chars: int | None = None,
        offset: int = 0,
        focus: str | None = None,
        need: str | None = None,
    ) -> webspace.BrowsedPage:
        """Open a page in the browser, act on it, and store it as it then is.

        Args:
            url: The page's address. With None, go on with the page that the last call left open.
            actions: What to do, in order: `{"click": TARGET}`, `{"fill": TARGET, "value": TEXT}`, `{"select":
                TARGET, "value": TEXT}`, `{"press": KEY}` (with `"on": TARGET` if wanted) or `{"wait_for":
                TARGET}`. A target is a CSS selector, or an element's text or label.
            elements: List the links, buttons and fields, each with its target.
            scroll: How many screens to scroll, up to 20.
            headless: False opens a window.
            selector: A CSS selector. Only that part of the page is taken.
            engine: How to find the content; "full" keeps the whole page. By default, as last time, or "auto".
            timeout: Seconds for the whole visit, up to 90.
            accept: Store what the page says now, even if it looks like a failure.
            screenshot: Also save a picture of the top of the page in logs/.
            private: Keep the source out of git, reports and exports until it is shared.
            format: The format of the view. The stored text is always Markdown.
            links: Which links keep their addresses in the view.
            keep_links: Add a list of the page's links to its own site.
            max_chars: The size of the view. By default `fetch.max_chars`.
            offset: Start the view at this character. Pass the `next_offset` of the view before.
            focus: Show the passages that best match these words, not the start.
            need: What you are after. A decision model, if there is one, leaves out what is irrelevant.
        """
        from webspace.capture.browse import browse

        return self._run(
            browse,
            url and self._context.address(url),
            actions=actions,
            elements=elements,
            scroll=scroll,
            headless=headless,
            selector=selector,
            engine=engine,
            timeout=timeout,
            accept=accept,
            screenshot=screenshot,
            private=private,
            format=format,
            links=links,
            keep_links=keep_links,
            max_chars=max_chars,
            offset=offset,
            focus=focus,
            need=need,
        )

    def login(
        self,
        url: str | None = None,
        *,
        cookies: str | os.PathLike[str] | None = None,
        wait_for: str | None = None,
        timeout: float = 600.0,
    ) -> webspace.Login:
        """Sign in to a site in a window, or import cookies. The browser uses the login from then on.

        Args:
            url: The page to open. With `cookies`, import only this site's.
            cookies: A cookies.txt file to import. No window is opened.
            wait_for: Close the window once this selector or text appears in it.
            timeout: Seconds until the window is closed.
        """
        from webspace.capture.login import login

        return self._run(
            login, url and self._context.address(url), cookies=cookies, wait_for=wait_for, timeout=timeout
        )

    def read(
        self,
        source: str,
        *,
        offset: int = 0,
        max_chars: int | None = None,
        section: str | None = None,
        outline: bool = False,
        all: bool = False,
        focus: str | None = None,
        pages: str | None = None,
        at: str | None = None,
        links: Literal["all", "site", "none"] = "all",
        progress: Progress | None = None,
    ) -> webspace.Excerpt:
        """Give a bounded view of a source, or of a PDF or other document on disk. Uses no network.

        Args:
            source: A source, or a document's path.
            offset: Start the view at this character. Pass the `next_offset` of the view before.
            max_chars: The size of the view. By default `fetch.max_chars`.
            section: Only what is under this heading.
            outline: List the headings, with their offsets, in place of the text.
            all: Give the whole text, however long.
            focus: Show the passages that best match these words, not the start.
            pages: Only these pages of a PDF, such as "1-3,7".
            at: An earlier version: its number, its hash, a commit or a date.
            links: Which links keep their addresses in the view.
            progress: Called for each scanned page that is read.
        """
        from webspace.library.read import read

        return self._run(
            read,
            source,
            offset=offset,
            max_chars=max_chars,
            section=section,
            outline=outline,
            all=all,
            focus=focus,
            pages=pages,
            at=at,
            links=links,
            progress=progress,
        )

    def list(
        self,
        *,
        site: str | None = None,
        tags: Iterable[str] = (),
        note: str | None = None,
        removed: bool = False,
        limit: int | None = None,
        offset: int = 0,
        uncaptured: bool = False,
    ) -> builtins.list[webspace.SourceEntry]:
        """List the sources, most recently captured first.

        Args:
            site: Only sources from this site and its subdomains.
            tags: Only sources that have all of these tags.
            note: Only sources whose note contains this.
            removed: Include sources that were removed.
            limit: Give at most this many.
            offset: Skip this many.
            uncaptured: List instead the imported entries that have no text.
        """
        from webspace.library.sources import list_sources

        return self._run(
            list_sources,
            site=site,
            tags=tags,
            note=note,
            removed=removed,
            limit=limit,
            offset=offset,
            uncaptured=uncaptured,
        )

    def find(
        self,
        query: str,
        *,
        site: str | None = None,
        since: str | None = None,
        until: str | None = None,
        tags: Iterable[str] = (),
        sources: Iterable[str] = (),
        notes: bool = False,
        removed: bool = False,
        all_spaces: bool = False,
        need: str | None = None,
        limit: int = 10,
        offset: int = 0,
        max_chars: int | None = None,
        progress: Progress | None = None,
    ) -> webspace.Hits:
        """Search the sources' text, titles, tags and notes, and give a list of hits, best first.

        The list also has `missing` (the words that occur nowhere), `notes` and `next_offset`.

        Args:
            query: A question, a sentence or keywords. A "phrase" in double quotes is required.
            site: Only sources from this site and its subdomains. It may have a port and a path.
            since: Only sources captured at or after this date or age, such as "2026-01-31" or "7d".
            until: Only sources captured at or before this date or age.
            tags: Only sources that have all of these tags.
            sources: Only these sources, by id, URL or path.
            notes: Search your own notes, and not the sources.
            removed: Search the removed sources, and not the others.
            all_spaces: Search every space that `webspace.spaces()` lists.
            need: Have the decision model drop the hits that do not serve this need.
            limit: Give at most this many.
            offset: Skip this many.
            max_chars: Give only as many hits as can be printed in this many characters.
            progress: Called while new sources are indexed.
        """
        from webspace.find.find import find

        return self._run(
            find,
            query,
            site=site,
            since=since,
            until=until,
            tags=tags,
            sources=sources,
            notes=notes,
            removed=removed,
            all_spaces=all_spaces,
            need=need,
            limit=limit,
            offset=offset,
            max_chars=max_chars,
            progress=progress,
        )

    def embed(self, *, progress: Progress | None = None) -> webspace.Embedded:
        """Prepare search by meaning: download the model that `find.model` names, and embed every passage.

        Args:
            progress: Called as passages are embedded.
        """
        from webspace.find.meaning.blend import embed

        return self._run(embed, progress=progress)

    def tag(
        self, source: str, tags: Iterable[str] = (), *, remove: Iterable[str] = (), note: str | None = None
    ) -> webspace.SourceEntry:
        """Set a source's tags and note. They are kept in the ledger.

        Args:
            source: Which source.
            tags: Tags to add.
            remove: Tags to take off.
            note: The new note. "" clears it, and None leaves it.
        """
        from webspace.library.sources import tag

        return self._run(tag, source, tags, remove=remove, note=note)

    def edit(
        self,
        source: str,
        *,
        title: str | None = None,
        authors: Iterable[str] | str | None = None,
        date: str | None = None,
        doi: str | None = None,
        type: str | None = None,
        url: str | None = None,
        key: str | None = None,
        journal: str | None = None,
        volume: str | None = None,
        issue: str | None = None,
        pages: str | None = None,
        publisher: str | None = None,
        reset: Iterable[str] | str = (),
    ) -> webspace.WorkEntry:
        """Correct how a source is cited; its text is not touched. None leaves a field, and "" empties it.

        Args:
            source: Which source.
            title: The title.
            authors: Every author, each as "Lind, Ada" or "Ada Lind". "{Mayo Clinic}" is never split.
            date: When it was published, as "2021", "2021-03" or "2021-03-14".
            doi: Its DOI. Sources with the same one are one entry of the bibliography.
            type: A CSL type, such as "article-journal", "book", "report" or "webpage".
            url: The address to print. `refresh` still asks the one that was captured.
            key: The citation key. "" makes one such as lind2021terns. Earlier keys keep working.
            journal: The journal, book or site that holds it.
            volume: The volume.
            issue: The issue.
            pages: The pages, as "201-209".
            publisher: The publisher.
            reset: The names of options whose edits to undo.
        """
        from webspace.bibliography.edit import edit

        return self._run(
            edit,
            source,
            title=title,
            authors=authors,
            date=date,
            doi=doi,
            type=type,
            url=url,
            key=key,
            journal=journal,
            volume=volume,
            issue=issue,
            pages=pages,
            publisher=publisher,
            reset=reset,
        )

    def remove(
        self,
        sources: Iterable[str] | str,
        *,
        purge: bool = False,
        confirm: Callable[[str], bool] | None = None,
    ) -> builtins.list[webspace.SourceEntry]:
        """Take sources out of the space, in one commit. History keeps their text.

        Args:
            sources: One source, or several.
            purge: Take them out of the whole history too. The last entry's `advice` says what is left to do.
            confirm: Is told what a purge will rewrite, and says whether to go on. By default it is logged.
        """
        from webspace.library.remove import remove

        return self._run(remove, sources, purge=purge, confirm=confirm)

    def share(self, source: str) -> webspace.SourceEntry:
        """Commit a private source with all its versions, tags and notes. Reports and exports then have it.

        Args:
            source: The source, or the key of a work.
        """
        from webspace.library.share import share

        return self._run(share, source)

    def log(
        self, source: str | None = None, *, fetches: bool = False, limit: int | None = None
    ) -> builtins.list[webspace.CommitEntry | webspace.VersionEntry | webspace.CallEntry]:
        """List the space's commits, newest first.

        Args:
            source: List this source's versions instead.
            fetches: List the calls in the call log instead.
            limit: Give at most this many.
        """
        from webspace.library.log import log

        return self._run(log, source, fetches=fetches, limit=limit)

    def git(self, *arguments: str, capture_output: bool = True) -> webspace.GitRun:
        """Run git on the space's history, wherever that is kept.

        Args:
            arguments: What follows `git` on a command line.
            capture_output: False gives git the terminal, with its pager.
        """
        from webspace.library.git import git

        return self._run(git, *arguments, capture_output=capture_output)

    def explain(
        self,
        source: str,
        *,
        selector: str | None = None,
        engine: Literal["auto", "readability", "full"] | None = None,
    ) -> webspace.Explanation:
        """Say what extraction leaves out of a stored page, and which rule drops each block.

        Args:
            source: A page whose raw body is in logs/raw.
            selector: Explain with this CSS selector, not the one that the page was captured with.
            engine: Explain with this engine, not the one that the page was captured with.
        """
        from webspace.library.explain import explain

        return self._run(explain, source, selector=selector, engine=engine)

    def status(self) -> webspace.SpaceStatus:
        """Say how much the space holds, from which sites, and where its history is."""
        from webspace.library.status import status

        return self._run(status)

    def download(
        self,
        url: str,
        output: str | os.PathLike[str] | None = None,
        *,
        section: Literal["input", "source"] = "input",
        timeout: float = 120.0,
        render: bool = False,
        type: Literal["markdown", "html", "json"] | None = None,
        accept: bool = False,
        private: bool = False,
        progress: Progress | None = None,
    ) -> webspace.SavedFile:
        """Save a file unchanged. With no space, it goes to the output folder.

        Args:
            url: The file's address.
            output: Its name. By default, the one that the server suggests.
            section: The folder. In "source" it is versioned, and can be searched and cited.
            timeout: Seconds for the whole download.
            render: Save the page as the browser sees it, with the user's logins.
            type: The format of a rendered page. By default it follows `output`, or is Markdown.
            accept: Store a new version of a source even if it looks like a failure.
            private: Keep the source out of git, reports and exports until it is shared.
            progress: Called as the work goes on.
        """
        from webspace.capture.files.download import download

        return self._run(
            download,
            self._context.address(url),
            output,
            section=section,
            timeout=timeout,
            render=render,
            type=type,
            accept=accept,
            private=private,
            progress=progress,
        )

    def add(
        self,
        files: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
        *,
        private: bool = False,
        stands_for: str | None = None,
        progress: Progress | None = None,
    ) -> builtins.list[webspace.SavedFile | Failure]:
        """Make sources of your own files, in one commit. One failure does not stop the rest.

        Args:
            files: One path, or several. A file that has changed since it was added gets a new version.
            private: Keep the source out of git, reports and exports until it is shared.
            stands_for: A link, DOI or citation key. Claims that cite it are checked against the file.
            progress: Called as the work goes on.
        """
        from webspace.capture.files.add import add

        return self._run(add, files, private=private, stands_for=stands_for, progress=progress)

    def import_sources(
        self,
        inputs: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
        *,
        sources: Iterable[str] | str = (),
        tags: Iterable[str] = (),
        dry_run: bool = False,
        restore: bool = False,
        private: bool = False,
        signed_in: bool = False,
        jobs: int | None = None,
        progress: Progress | None = None,
        on_result: Callable[[webspace.ImportedEntry], None] | None = None,
    ) -> webspace.Imported:
        """Import libraries, bookmarks, folders and feeds, in one commit. A second run adds only what is new.

        Args:
            inputs: Files of BibTeX, RIS, CSL JSON, CSV, bookmarks, OPML or URLs; folders; addresses of feeds.
                Another space's folder gives its sources, with their versions and dates.
            sources: Of another space, copy only these.
            tags: Tags to give every entry.
            dry_run: Say what would be captured, and change nothing.
            restore: Bring back entries that were removed from the space.
            private: Keep what is imported out of git, reports and exports.
            signed_in: Use your logins for its links. A page that is captured so is private.
            jobs: How many pages to get at a time. By default `network.jobs`.
            progress: Called as the work goes on.
            on_result: Takes each entry's result, in place of the result's `entries`, so memory stays flat.
        """
        from webspace.bibliography.importing.run import import_sources

        return self._run(
            import_sources,
            inputs,
            sources=sources,
            tags=tags,
            dry_run=dry_run,
            restore=restore,
            private=private,
            signed_in=signed_in,
            jobs=jobs,
            progress=progress,
            on_result=self._worded_for(on_result),
        )

    def request(
        self,
        url: str,
        *,
        method: str = "GET",
        headers: Mapping[str, str] | None = None,
        json: Any = None,
        form: Mapping[str, Any] | None = None,
        multipart: Mapping[str, Any] | None = None,
        timeout: float = 30.0,
        max_chars: int | None = None,
        confirm: Callable[[webspace.Confirmation], bool] | None = None,
    ) -> webspace.Reply:
        """Send a raw HTTP request, and give the status, the headers and a bounded body.

        `{{secret:NAME}}` in the address, a header or the body stands for a secret in the user's config.

        Args:
            url: The address.
            method: GET, POST, PUT, PATCH or DELETE.
            headers: Headers to add.
            json: A body to send as JSON.
            form: Fields to send as a form.
            multipart: An upload: `{"fields": {...}, "files": [{"name", "path", "content_type"}]}`.
            timeout: Seconds for the whole exchange.
            max_chars: How much of the body to give. By default `fetch.max_chars`.
            confirm: Asked before any method but GET. Unless it returns True, nothing is sent.
        """
        from webspace.capture.files.request import request

        return self._run(
            request,
            self._context.address(url),
            method=method,
            headers=headers,
            json=json,
            form=form,
            multipart=multipart,
            timeout=timeout,
            max_chars=max_chars,
            confirm=confirm,
        )

    def search(
        self,
        query: str,
        *,
        source: Literal["all", "web", "news"] = "all",
        time_range: Literal["1h", "6h", "24h", "7d", "30d", "1y"] | None = None,
        edition: str | None = None,
        limit: int | None = None,
        browser: bool = False,
        force: bool = False,
        capture: int = 0,
        need: str | None = None,
        progress: Progress | None = None,
    ) -> webspace.SearchResults:
        """Search the web and the last week's news. If one of the two fails, the other comes with a warning.

        Args:
            query: What to search for.
            source: Where to search.
            time_range: Only results this recent.
            edition: A country and language, such as "TW:zh-Hant". By default `search.edition`.
            limit: At most this many web results, and as many news results.
            browser: Ask DuckDuckGo in the browser from the start.
            force: Ask again even if the results are cached.
            capture: Fetch this many of the results into the space, web results first.
            need: What you are after. A decision model, if there is one, leaves out what is irrelevant.
            progress: Called as the work goes on.
        """
        from webspace.discovery.search import search

        return self._run(
            search,
            query,
            source=source,
            time_range=time_range,
            edition=edition,
            limit=limit,
            browser=browser,
            force=force,
            capture=capture,
            need=need,
            progress=progress,
        )

    def crawl(
        self,
        url: str,
        *,
        depth: int | None = None,
        max_pages: int = 1000,
        include: Iterable[str] = (),
        exclude: Iterable[str] = (),
        dry_run: bool = False,
        force: bool = False,
        signed_in: bool = False,
        private: bool = False,
        timeout: float = 30.0,
        jobs: int | None = None,
        executor: Executor | None = None,
        progress: Progress | None = None,
    ) -> webspace.Crawled:
        """Store a site's pages, found by llms.txt, sitemaps and links, in one commit. Run again, it resumes.

        Args:
            url: Where to start. Only pages under its host and path are taken.
            depth: Follow links at most this many steps.
            max_pages: Stop after this many pages.
            include: Only paths that contain one of these, or match one that has a `*`.
            exclude: No paths that contain or match one of these.
            dry_run: List the pages, and store nothing.
            force: Ask again for pages that the space already has.
            signed_in: Use your logins. A page that is captured with one is private.
            private: Keep the pages out of git, reports and exports until they are shared.
            timeout: Seconds for each download.
            jobs: How many pages to get at a time. By default `network.jobs`.
            executor: Download and extract on this, such as a Dask cluster, not in this process.
            progress: Called as the work goes on.
        """
        from webspace.discovery.crawl import crawl

        return self._run(
            crawl,
            self._context.address(url),
            depth=depth,
            max_pages=max_pages,
            include=include,
            exclude=exclude,
            dry_run=dry_run,
            force=force,
            signed_in=signed_in,
            private=private,
            timeout=timeout,
            jobs=jobs,
            executor=executor,
            progress=progress,
        )

    def apis(
        self, category: str | None = None, *, keyword: str | None = None, force: bool = False
    ) -> webspace.Apis:
        """List public APIs that need no key. With no argument, list their categories.

        Args:
            category: Only the APIs of this category.
            keyword: Only APIs that mention all of these words.
            force: Download the catalog again.
        """
        from webspace.discovery.apis import apis

        return self._run(apis, category, keyword=keyword, force=force)

    def cite(
        self,
        source: str,
        quote: str,
        *,
        at: str | None = None,
        to: str | os.PathLike[str] | None = None,
        comment: str | None = None,
    ) -> webspace.Cited:
        """Write a Markdown citation that pins the source's version. A quote that it does not have is refused.

        Args:
            source: Which source.
            quote: Its exact words. An ellipsis may skip text.
            at: An earlier version: its number, its hash, a commit or a date.
            to: A Markdown note to append it to, which is created if need be.
            comment: Your own words, to go above the citation.
        """
        from webspace.audit.cite import cite

        return self._run(cite, source, quote, at=at, to=to, comment=comment)

    def save_note(
        self, path: str | os.PathLike[str], text: str, *, append: bool = False, overwrite: bool = False
    ) -> webspace.SavedNote:
        """Write a Markdown note inside the space. One that exists is refused, unless you say what to do.

        Args:
            path: Its name, from the top of the space, such as "notes/cells.md".
            text: The Markdown.
            append: Add the text to the end of the note.
            overwrite: Replace the note.
        """
        from webspace.notes.save_note import save_note

        return self._run(save_note, path, text, append=append, overwrite=overwrite)

    def audit(
        self,
        files: Iterable[str | os.PathLike[str]] | str | os.PathLike[str] = (),
        *,
        text: str | None = None,
        fetch: bool = False,
        signed_in: bool = False,
        strict: bool = False,
        reviewed: bool = False,
        since: str | os.PathLike[str] | None = None,
        uncited: bool = False,
        output: str | os.PathLike[str] | None = None,
        progress: Progress | None = None,
    ) -> webspace.Audited:
        """Set each cited claim beside what its sources say. By default, audit all the space's notes.

        Args:
            files: Reports in Markdown, docx, PDF or HTML, or folders of Markdown.
            text: Markdown to audit.
            fetch: First capture the links that the space lacks, in one commit.
            signed_in: With `fetch`, use the user's logins. What they open is a private source.
            strict: Also fail on a doubtful or outdated claim, a link with no source, and what was not read.
            reviewed: Like `strict`, and also fail on every claim that no verdict has cleared.
            since: A commit, or an earlier copy of the report. Give only the claims that have changed since.
            uncited: Also list the sentences that state a figure, a date or a quotation, and cite nothing.
            output: Write the report here with its claims marked: a .docx with comments, or a .html file.
            progress: Called as links are fetched, and as an entailment model judges.
        """
        from webspace.audit.audit import audit

        return self._run(
            audit,
            files,
            text=text,
            fetch=fetch,
            signed_in=signed_in,
            strict=strict,
            reviewed=reviewed,
            since=since,
            uncited=uncited,
            output=output,
            as_html=_checked_html,
            progress=progress,
        )

    def verdict(
        self,
        claim: str | webspace.Claim,
        value: Literal["supported", "unsupported"],
        *,
        evidence: str | None = None,
        source: str | None = None,
        comment: str | None = None,
        by: str | None = None,
        agent: bool = False,
    ) -> webspace.ClaimVerdict:
        """Record and commit what a reviewer has decided about a claim.

        Args:
            claim: A claim that `audit` gave, its id, or the start of that.
            value: "supported" clears the claim, unless it misquotes. "unsupported" fails it.
            evidence: The source's own words that decide it. Words that it lacks are refused.
            source: The source that has them. By default, any that the claim cites.
            comment: Why, in the reviewer's words.
            by: Who decided. By default, the user's name in git.
            agent: The reviewer is a model. Its "supported" needs evidence.
        """
        from webspace.audit.verdicts.recording import verdict

        return self._run(
            verdict, claim, value, evidence=evidence, source=source, comment=comment, by=by, agent=agent
        )

    def record_verdicts(
        self, verdicts: Iterable[Mapping[str, Any]], *, by: str | None = None, agent: bool = False
    ) -> webspace.RecordedVerdicts:
        """Record many verdicts in one commit. One that is refused does not stop the others.

        Args:
            verdicts: Each has `claim` and `value`, and may have `evidence`, `source` and `comment`.
            by: Who decided. By default, the user's name in git.
            agent: The reviewer is a model. Its "supported" needs evidence.
        """
        from webspace.audit.verdicts.recording import record_verdicts

        return self._run(record_verdicts, verdicts, by=by, agent=agent)

    def verify(
        self,
        files: Iterable[str | os.PathLike[str]] | str | os.PathLike[str] = (),
        *,
        text: str | None = None,
        strict: bool = False,
    ) -> webspace.Verified:
        """Check each quotation in Markdown notes against its source. By default, check all the space's notes.

        Args:
            files: Notes, or folders of them. With no space, each is checked against the space that holds it.
            text: Markdown to check.
            strict: Also fail on a quotation that only an earlier version has, or that needs missing history.
        """
        from webspace.audit.verify import verify

        return self._run(verify, files, text=text, strict=strict)

    def refresh(
        self,
        sources: Iterable[str] = (),
        *,
        older_than: str | None = None,
        offline: bool = False,
        accept: bool = False,
        dry_run: bool = False,
        timeout: float = 30.0,
        jobs: int | None = None,
        executor: Executor | None = None,
        progress: Progress | None = None,
    ) -> webspace.Refreshed:
        """Revisit sources the way that they were captured, in one commit, and list the citations that broke.

        Args:
            sources: Which sources. By default, all.
            older_than: Only those last seen before this date or age, such as "7d".
            offline: Use no network: extract again from the bodies in logs/raw.
            accept: Store what the page says now, even if it looks like a failure.
            dry_run: Say what has changed, and store nothing.
            timeout: Seconds for each download.
            jobs: How many pages to get at a time. By default `network.jobs`.
            executor: Download and extract on this, such as a Dask cluster, not in this process.
            progress: Called as the work goes on.
        """
        from webspace.review.refresh import refresh

        return self._run(
            refresh,
            sources,
            older_than=older_than,
            offline=offline,
            accept=accept,
            dry_run=dry_run,
            timeout=timeout,
            jobs=jobs,
            executor=executor,
            progress=progress,
        )

    def diff(
        self,
        source: str | None = None,
        *,
        since: str | None = None,
        max_chars: int | None = None,
        offset: int = 0,
        all: bool = False,
    ) -> webspace.Changes:
        """Show the words that changed in the latest new version of each source, newest first.

        Args:
            source: Only this source.
            since: Show every change since this commit, date or age. For one source, also a version.
            max_chars: The size of the view. By default `fetch.max_chars`.
            offset: Skip this many edits. Pass the `next_offset` of the result before.
            all: Show every edit whole.
        """
        from webspace.review.diff import diff

        return self._run(diff, source, since=since, max_chars=max_chars, offset=offset, all=all)

    def report(
        self,
        files: Iterable[str | os.PathLike[str]] | str | os.PathLike[str] = (),
        *,
        output: str | os.PathLike[str] | None = None,
        since: str | None = None,
        format: Literal["html", "markdown"] = "html",
        texts: Literal["cited", "all", "none"] = "cited",
        progress: Progress | None = None,
    ) -> webspace.Report:
        """Write one HTML file that stands alone: the audited claims, the cited texts, changes and sources.

        Args:
            files: Reports that `audit` reads, from anywhere. By default, the space's notes.
            output: Where to write it. By default HTML goes to report.html in the space, and Markdown is
                only the result's `text`.
            since: A commit, a date or an age. The report then reviews what has changed since.
            format: `markdown` is that review alone, for a pull request.
            texts: The sources whose whole text the HTML holds. `cited` stops at 10 MB.
            progress: Called as the work goes on.
        """
        from webspace.review.report import report

        return self._run(
            report, files, output=output, since=since, format=format, texts=texts, progress=progress
        )

    def export(
        self,
        *,
        format: Literal["bibtex", "biblatex", "csl-json", "ris", "csv", "markdown"] = "bibtex",
        site: str | None = None,
        tags: Iterable[str] = (),
        output: str | os.PathLike[str] | None = None,
        cited: bool = False,
        keys: Literal["own", "readable"] = "own",
    ) -> webspace.Bibliography:
        """Write the bibliography.

        Args:
            format: Its format.
            site: Only sources from this site and its subdomains.
            tags: Only sources that have all of these tags.
            output: A file to write it to. It is the result's `text` in any case.
            cited: Only what the space's notes cite.
            keys: An entry with no key of its own is `ws` and its id; "readable" makes that lind2021terns.
        """
        from webspace.bibliography.export import export

        return self._run(export, format=format, site=site, tags=tags, output=output, cited=cited, keys=keys)

    def templates(self, name: str | None = None) -> builtins.list[webspace.TemplateEntry] | webspace.Template:
        """List the HTML page templates: the bundled ones, and those in templates/ in the space or the config.

        Args:
            name: Give this template whole instead.
        """
        from webspace.review.templates import templates

        return self._run(templates, name)

    def check(
        self, *, repair: bool = False, prune: bool = False, older_than: str = "30d"
    ) -> webspace.Checked:
        """Compare the ledger, the files and history. By default nothing is changed.

        Args:
            repair: Mend what can be mended. No text is discarded.
            prune: Delete raw bodies that no present version came from, and old screenshots.
            older_than: How old a screenshot must be for `prune` to delete it.
        """
        from webspace.upkeep.check import check

        return self._run(check, repair=repair, prune=prune, older_than=older_than)

    def doctor(self, *, online: bool = False) -> webspace.Diagnosis:
        """Check git, the browser, the settings and the extras, and say how to get what is missing.

        Args:
            online: Also try a page, a search, the news feed, the catalog and the decision model.
        """
        from webspace.upkeep.doctor import doctor

        return self._run(doctor, online=online)
