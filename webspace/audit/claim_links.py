"""What became of each link of a claim, and getting those that the space lacks."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING

from webspace import clock
from webspace.audit.cited_papers import CitedPapers
from webspace.audit.cited_sources import CitedSources, shown_address
from webspace.audit.claim_results import ClaimLink
from webspace.capture.answers import LinkAnswer, last_answer
from webspace.capture.outside import is_private
from webspace.capture.paper_step import PaperStep
from webspace.capture.provenance import provenance
from webspace.context.context import Context
from webspace.context.works.standing import standing_of
from webspace.hints import Hint, Option
from webspace.notes.model import Mark
from webspace.results import Failure, Progress
from webspace.store.ledger import Source
from webspace.terminal import one_line

if TYPE_CHECKING:
    from webspace.notes.report import ReadReport

_GONE = (404, 410)
_DEAD = ("never_archived", "no_good_copy", "archive_unavailable", "dead_link", "error_page")
_WANTS_A_LOGIN = (401, 403)


class Links:
    """`failures` are this audit's own. Earlier ones are read from the space's record of answers."""

    def __init__(self, sources: CitedSources, failures: Mapping[str, Failure] | None = None) -> None:
        self._sources = sources
        self._failures = failures or {}
        self._papers = CitedPapers(sources)

    def of(self, addresses: list[str], marks: Sequence[Mark] = ()) -> list[ClaimLink]:
        return [
            self._papers.completed(self._link(address, is_alone=len(addresses) == 1), address, marks)
            for address in addresses
        ]

    def _link(self, address: str, *, is_alone: bool) -> ClaimLink:
        url = shown_address(address)
        name = "The link" if is_alone else one_line(url, 100)
        sources = self._sources.at(address) or []
        if present := [source for source in sources if not source.removed]:
            return _captured_link(url, present, prefix="" if is_alone else f"{name}: ")
        if sources:
            remarks = [] if is_alone else [f"The source of {name} has been removed."]
            private = any(map(is_private, sources))
            return ClaimLink(url=url, state="removed", source=sources[0].id, private=private, remarks=remarks)
        if answer := self._last_answer(address):
            link = _failed_link(url, name, answer)
        else:
            link = ClaimLink(url=url, state="untried", remarks=[self._of_untried(address, name)])
        return replace(link, private=self._sources.is_private_work(address))

    def _of_untried(self, address: str, name: str) -> str:
        # Nothing of a private source reaches git, so a clone cannot tell it from one that nobody captured.
        if address.startswith("@"):
            return f"No captured source has the key {address}: its source is private or missing."
        remark = f"{name} was never captured here, so its source is private or missing"
        if not self._sources.web_address(address):
            return f"{remark}."
        return Hint(f"{remark}; ", Option("fetch", True), " gets it.")

    def _last_answer(self, address: str) -> LinkAnswer | None:
        if failure := self._failures.get(address):
            error = failure.error
            return LinkAnswer(
                url=failure.url,
                at=clock.timestamp(),
                code=error.code,
                message=error.message,
                status=error.status,
            )
        web_address = self._sources.web_address(address)
        return last_answer(self._sources.store, web_address) if web_address else None


def _captured_link(url: str, sources: list[Source], prefix: str) -> ClaimLink:
    standings = [standing_of(source.described) for source in sources]
    doubts = [prefix + doubt for standing in standings for doubt in standing.doubts]
    remarks = [prefix + remark for standing in standings for remark in standing.remarks]
    remarks += [remark for source in sources for remark in _of_source(source, prefix)]
    return ClaimLink(
        url=url,
        state="captured",
        source=sources[0].id,
        private=any(map(is_private, sources)),
        provenance=provenance(sources[0].current),
        doubts=list(dict.fromkeys(doubts)),
        remarks=list(dict.fromkeys(doubts + remarks)),
    )


def _of_source(source: Source, prefix: str) -> Iterator[str]:
    if stand_in := provenance(source.current):
        article = "an " if stand_in.startswith("archived") else ""
        yield f"{prefix}Checked against {article}{stand_in}."
    elif source.gone:
        yield f"{source.url} has gone from the web; its captured text was used."


def _failed_link(url: str, name: str, answer: LinkAnswer) -> ClaimLink:
    is_dead = answer.status in _GONE or answer.code in _DEAD
    if answer.code == "unknown_doi":
        remark = f"{one_line(answer.message, 400)} The reference may be invented."
    elif answer.code == "http_error" and is_dead:
        remark = f"{name} is dead (HTTP {answer.status}): the page has gone, or never existed."
    elif is_dead:
        remark = f"{name} is dead ({answer.code}): {one_line(answer.message, 400)}"
    else:
        remark = f"{name} could not be fetched ({answer.code}): {one_line(answer.message, 300)}"
    remark += f" Last asked on {answer.at[:10]}."
    if answer.code == "login_required" or answer.status in _WANTS_A_LOGIN:
        remark += " If it needs a login, its source is private or missing."
    return ClaimLink(
        url=url,
        state="dead" if is_dead else "failed",
        answer=answer.summary,
        answered_at=answer.at,
        code=answer.code,
        http_status=answer.status,
        remarks=[remark],
    )


def capture_links(
    ctx: Context,
    reports: Iterable[ReadReport],
    *,
    signed_in: bool = False,
    progress: Progress | None = None,
    papers: PaperStep | None = None,
) -> tuple[int, int, dict[str, Failure]]:
    """Fetch the reports' links that have no source, in one commit.

    Gives how many were captured, how many there was no time for, and the failures by link as it is written.
    """
    from webspace.capture.files.mixed_batch import MixedBatch
    from webspace.capture.model import Request

    links: dict[str, list[str]] = defaultdict(list)
    requests: dict[str, Request] = {}
    for link, address, date in _lacking(ctx, reports):
        links[shown_address(address)].append(link)
        # As a revisit, so that an address that failed a moment ago is asked again before it is called dead.
        request = Request(address, revisit=True, signed_in=signed_in, archived="if_dead", archive_date=date)
        requests.setdefault(shown_address(address), request)
    if not requests:
        return 0, 0, {}
    addresses, waiting = list(requests), dict.fromkeys(requests)
    captured = 0
    failures: dict[str, Failure] = {}
    with MixedBatch(ctx, None, None, len(requests)) as batch:
        batch.papers = papers or batch.papers
        if progress:
            progress(0, len(addresses), addresses[0])
        for position, result in batch.run(requests.values()):
            del waiting[addresses[position]]
            if isinstance(result, Failure):
                failures |= dict.fromkeys(links[addresses[position]], result)
            else:
                captured += 1
            if progress:
                # The first that is still waiting is the one that holds things up.
                progress(
                    len(addresses) - len(waiting), len(addresses), next(iter(waiting), addresses[position])
                )
    return captured, len(waiting), failures


def _lacking(ctx: Context, reports: Iterable[ReadReport]) -> Iterator[tuple[str, str, str | None]]:
    """Each link or key with no source, the address at which to ask for it, and the date of its report."""
    with closing(CitedSources(ctx)) as sources:
        for report in reports:
            for link in dict.fromkeys(url for claim in report.claims for url in claim.urls):
                # A file's word that it was saved from an address is no capture of it.
                is_lacking = all(s.removed or s.current.get("saved_from") for s in sources.at(link) or ())
                if is_lacking and (address := sources.web_address(link)):
                    yield link, address, report.date or None
