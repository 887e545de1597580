"""A tour on a bundled site, with no network: capture, cite, a whole review, and a change that undoes it."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from webspace.audit.audit import audit
from webspace.audit.cite import cite
from webspace.audit.verdicts.recording import verdict
from webspace.audit.verify import verify
from webspace.capture.fetch import fetch, fetch_many
from webspace.context.context import Context
from webspace.errors import file_errors
from webspace.find.find import find
from webspace.find.focus import focused
from webspace.library.read import read
from webspace.results import Failure, Result
from webspace.review.diff import diff
from webspace.review.refresh import refresh
from webspace.review.report import report
from webspace.upkeep.demo_setup import DemoSite, demo_folder, serving
from webspace.upkeep.init import init

_PAGES = ("sodium-ion.html", "winter-trial.html", "recycling.html")
_CLAIM = "the K2 keeps 80% of its capacity after 4,000 cycles"
_NOTES = """\
# Is the K2 fit for an island grid?

The maker's figure for its life:

{citation}

At one cycle a day, the K2 keeps 80% of its capacity for about 11 years ([datasheet]({datasheet})).

The cold is no obstacle: "the packs still delivered 88% of their rated energy" ([winter trial]({trial})).

In the longest calm, which lasted 13 hours, nine of the twelve homes got through ([winter trial]({trial})).
"""
_REVIEWER = "Ada"
_REASONING = "4,000 days are 11 years."
# The tour is the same whatever the user's own settings are.
_SETTINGS = {
    "vlm": False,
    "decision.url": "",
    "fetch.browser": "never",
    "fetch.llms_txt": False,
    "fetch.keep_first": False,
    "fetch.max_chars": 10_000,
    "network.proxy": "",
    "network.only_allowed_hosts": True,
}


@dataclass(frozen=True, kw_only=True)
class Step(Result):
    about: str
    command: str
    output: str

    def __str__(self) -> str:
        return f"== {self.about}\n$ {self.command}\n{self.output.rstrip()}\n"


@dataclass(frozen=True, kw_only=True)
class Demo(Result):
    path: str
    report: str
    steps: list[Step]

    def ending(self) -> str:
        path = Path(self.path)
        place = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        page = place / Path(self.report).name
        return (
            f"The space is in {place}. Open {page} in a browser, or see its history:\n"
            f"  webspace --space {shlex.quote(str(place))} git log -p\n"
            "To start your own:\n  webspace init NAME\n  webspace --space NAME fetch URL"
        )

    def __str__(self) -> str:
        return "\n".join([*map(str, self.steps), self.ending()])


def demo(
    path: str | os.PathLike[str] | None = None, *, on_step: Callable[[Step], None] | None = None
) -> Demo:
    """Run the tour in spaces/demo, or at `path`. It replaces only an earlier, untouched demo."""
    steps: list[Step] = []

    def show(about: str, command: str, *results: object) -> None:
        steps.append(Step(about=about, command=f"webspace {command}", output="\n".join(map(str, results))))
        if on_step:
            on_step(steps[-1])

    with file_errors(), demo_folder(path) as root, serving() as site:
        init(root, topic="Sodium-ion cells for an island grid (invented, for the demo)")
        with closing(Context(root, focused, [site.host], _SETTINGS)) as ctx:
            _tour(ctx, root / "notes.md", site, show)
            written = report(ctx)
    return Demo(path=str(root), report=written.path, steps=steps)


def _tour(ctx: Context, notes: Path, site: DemoSite, show: Callable[..., None]) -> None:
    first, *others = (f"http://{site.host}/{page}" for page in _PAGES)
    page = fetch(ctx, first)
    show(
        "Fetch a page, from a site on this machine. Its whole clean text is committed.",
        f"fetch {first}",
        page,
    )
    more = (str(p) if isinstance(p, Failure) else p.summary() for p in fetch_many(ctx, others, brief=True))
    show("Fetch more.", f"fetch {' '.join(others)}", *more)
    about = "An agent is shown a bounded view, of the start or of what it is after."
    excerpt = read(ctx, others[0], focus="heater", max_chars=350)
    show(about, f"read {excerpt.id} --focus heater --max-chars 350", excerpt)
    show("Search what is stored.", "find cycle life", *find(ctx, "cycle life", limit=1))
    cited = cite(ctx, page.id, _CLAIM)
    show("Cite it. A quote that is not in the source is refused.", f'cite {page.id} "{_CLAIM}"', cited)
    notes.write_text(_NOTES.format(citation=cited, datasheet=first, trial=others[0]), encoding="utf-8")
    show("That citation, a hand-written one and two paraphrases are now in notes.md.", "verify", verify(ctx))
    _review(ctx, notes, show)
    site.change()
    show(
        "Then the maker quietly edits the datasheet. Refresh finds what this breaks.", "refresh", refresh(ctx)
    )
    show("See what changed.", f"diff {page.id}", diff(ctx, page.id))
    show("Anyone with a clone can check the notes, offline.", "verify", verify(ctx))


def _review(ctx: Context, notes: Path, show: Callable[..., None]) -> None:
    audited = audit(ctx, strict=True)
    show("Audit sets every claim beside its source. It doubts two, so it fails.", "audit --strict", audited)
    notes.write_text(notes.read_text("utf-8").replace("13 hours", "31 hours"), encoding="utf-8")
    claim = next(claim for claim in audited.claims if "11 years" in claim.text)
    show(
        "13 was a slip for 31, and is now corrected. The other claim is true, so a reader says so, and why.",
        f'verdict {claim.id} supported --evidence "{_CLAIM}" --comment "{_REASONING}" --by {_REVIEWER}',
        verdict(ctx, claim.id, "supported", evidence=_CLAIM, comment=_REASONING, by=_REVIEWER),
    )
    show("Now the audit passes, here and in any clone.", "audit --strict", audit(ctx, strict=True))
