"""A claim as the audit leaves it: its status, evidence, links and verdicts."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from webspace.audit.quote_checker import Verdict
from webspace.results import Result
from webspace.terminal import one_line

ClaimStatus = Literal["quoted", "found", "outdated", "doubtful", "uncaptured", "misquoted"]
#: From best to worst.
CLAIM_STATUSES: tuple[ClaimStatus, ...] = (
    "quoted",
    "found",
    "outdated",
    "doubtful",
    "uncaptured",
    "misquoted",
)
Opinion = Literal["supported", "unsupported", "unsure"]
VerdictValue = Literal["supported", "unsupported"]
LinkState = Literal["captured", "removed", "untried", "dead", "failed"]
Change = Literal["new", "reworded", "source_changed"]

_CLAIM_CHARS = 600
_REASON_CHARS = 900
_PRIVATE_SOURCE = "(a private source)"


@dataclass(frozen=True, kw_only=True)
class Evidence(Result):
    """A sentence of a source."""

    id: str
    #: The line of the source's text file, in this version.
    line: int
    text: str
    url: str
    version: str
    #: In a PDF: the page counted from 1, and the number that is printed on it.
    page: int | None = None
    page_label: str | None = None
    #: Whether the words were read from an image.
    ocr: bool = False

    def describe(self, most_chars: int) -> str:
        place = f"{self.id}:{self.line}" + (f", p. {self.page_label}" if self.page_label else "")
        return f'{place}{" (OCR)" if self.ocr else ""}: "{one_line(self.text, most_chars)}"'

    def __str__(self) -> str:
        return self.describe(300)


@dataclass(frozen=True, kw_only=True)
class ClaimLink(Result):
    """An address or key that a claim cites, and what became of it."""

    #: Without credentials.
    url: str
    #: `dead` is a page that has gone or never was; `failed` is any other failure, which may pass.
    state: LinkState
    #: The id of its source.
    source: str | None = None
    #: If it is `dead` or `failed`: the last answer in a few words, when it came, and the error's parts.
    answer: str | None = None
    answered_at: str | None = None
    code: str | None = None
    http_status: int | None = None
    #: Whether its source stays on this machine.
    private: bool = False
    #: If its text is not what the address served: "archived copy of 2019-03-04", or the file that stands in.
    provenance: str | None = None
    #: Those of `remarks` that make the claim doubtful whatever the source says, such as a retraction.
    doubts: list[str] = field(default_factory=list)
    #: What a reader should know of it: why it has no source, or that the source is an archived copy.
    remarks: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class ClaimVerdict(Result):
    """What a person or an agent decided about a claim."""

    value: VerdictValue
    by: str
    at: str
    comment: str | None = None
    #: The source's words that the reviewer gave, with the source's id and version.
    evidence: str | None = None
    source: str | None = None
    version: str | None = None
    #: A verdict that has lapsed counts for nothing.
    lapsed: bool = False
    lapsed_reason: str | None = None
    agent: bool = False
    #: The id and the words of the claim, as they were when it was judged.
    claim: str
    text: str
    #: Where it is stored, relative to the space.
    file: str
    private: bool = False

    def describe(self) -> str:
        """One line, to stand under its claim."""
        kind = "lapsed verdict" if self.lapsed else "verdict"
        parts = [f"{kind}: {self.value}, by {one_line(self.by, 100)} on {self.at[:10]}."]
        if self.lapsed_reason:
            parts.append(one_line(self.lapsed_reason, 400))
        if self.comment:
            parts.append(f'Comment: "{one_line(self.comment, 400)}"')
        if self.evidence:
            parts.append(f'Evidence: "{one_line(self.evidence, 300)}"')
        return " ".join(parts)

    def __str__(self) -> str:
        return f"claim {self.claim}: {one_line(self.text, _CLAIM_CHARS)}\n    {self.describe()}"


@dataclass(frozen=True, kw_only=True)
class Claim(Result):
    """A sentence, list item or table row that cites something, and what its sources say."""

    #: Made from its words and addresses, so it is the same in any file, format or clone.
    id: str
    file: str
    #: Its first and last line. For a docx, PDF or HTML report, they are lines of the Markdown it converts to.
    line: int
    end_line: int
    #: Without markup and citation marks.
    text: str
    urls: list[str]
    #: What the audit itself made of it. A verdict never changes this.
    status: ClaimStatus
    #: From 0 to 1: how likely its sources are to support it. None if it has no source.
    support: float | None = None
    #: The parts of `text` that the evidence does not back, in order.
    unsupported: list[str] = field(default_factory=list)
    #: What gave `support`: "words", or that and the name of an entailment model.
    judge: str | None = None
    #: The verdict that counts most: a standing `unsupported`, else a standing one, else one that has lapsed.
    verdict: ClaimVerdict | None = None
    #: All that their reviewers have not replaced, in that order.
    verdicts: list[ClaimVerdict] = field(default_factory=list)
    #: One for each of `urls`.
    links: list[ClaimLink] = field(default_factory=list)
    #: Its citation marks for which the report gives no address.
    dangling: list[str] = field(default_factory=list)
    #: The figures and dates that the sources lack, as the claim writes them.
    missing: list[str] = field(default_factory=list)
    #: The closest sentences first, and a table's heads after its row. For `outdated`, of the earlier version.
    evidence: list[Evidence] = field(default_factory=list)
    #: Why it has its status, and then `remarks`.
    reason: str | None = None
    #: What there is to say of its links and marks.
    remarks: list[str] = field(default_factory=list)
    quotations: list[Verdict] = field(default_factory=list)
    #: For `outdated`: what the page says in the evidence's place. None if it was removed.
    now: str | None = None
    #: Another source that has the passage.
    other_id: str | None = None
    other_url: str | None = None
    #: Whether it is in another language than its source, so that only figures and names were compared.
    other_language: bool = False
    #: What the decision model thinks of the evidence. It never changes the status.
    opinion: Opinion | None = None
    #: The page that it is on, in a report that is a PDF.
    page: int | None = None
    #: In a LaTeX paper that includes other files, where to edit it: "chapters/one.tex:12".
    place: str | None = None
    #: With `since`: why it has to be read again.
    change: Change | None = None
    #: The figures that the sources have in place of those in `missing`.
    _instead: tuple[str, ...] = field(default=(), repr=False)
    _strict: bool = field(default=False, repr=False)
    _reviewed: bool = field(default=False, repr=False)
    _other_is_private: bool = field(default=False, repr=False)

    @property
    def where(self) -> str:
        if self.place:
            return f"{self.file}, {self.place}"
        if self.page:
            return f"{self.file}:{self.line} (p. {self.page})"
        return f"{self.file}:{self.line}"

    @property
    def standing(self) -> set[VerdictValue]:
        """The values of the verdicts that have not lapsed. It has both if reviewers disagree."""
        return {verdict.value for verdict in self.verdicts if not verdict.lapsed}

    @property
    def is_cleared(self) -> bool:
        """Whether reviewers have found it supported. No verdict clears a misquotation."""
        return self.standing == {"supported"} and self.status != "misquoted"

    @property
    def needs_attention(self) -> bool:
        """Whether it fails a strict audit."""
        if self.is_cleared:
            return False
        if "unsupported" in self.standing or self.status not in ("found", "quoted"):
            return True
        return bool(self.dangling) or any(link.state != "captured" for link in self.links)

    @property
    def is_private(self) -> bool:
        """Whether it cites a private source."""
        return any(link.private for link in self.links)

    @property
    def telling_evidence(self) -> list[Evidence]:
        """What a short account shows. Unless the claim is in doubt, the closest passage says it all."""
        return self.evidence[: 2 if self.status == "doubtful" else 1]

    @property
    def failed(self) -> bool:
        if self._reviewed:
            return not self.is_cleared
        if self._strict:
            return self.needs_attention
        is_wrong = "unsupported" in self.standing or self.status in ("misquoted", "uncaptured")
        return is_wrong and not self.is_cleared

    @property
    def urgency(self) -> tuple[int, int, bool, float]:
        """Sort by this to put the worst first, and last those that a verdict has cleared."""
        if self.is_cleared:
            rank = 4
        elif self.status == "misquoted" or "unsupported" in self.standing:
            rank = 0
        elif self.needs_attention:
            rank = 1
        elif self.verdict:
            rank = 2
        else:
            rank = 3
        # What is known to be doubtful comes before what was not checked, of which a report can have hundreds.
        order = {"misquoted": 0, "doubtful": 1, "outdated": 2, "uncaptured": 3}.get(self.status, 4)
        return rank, order, self.opinion != "unsupported", self.support or 0.0

    def pieces(self) -> list[tuple[str, bool]]:
        """`text` cut into pieces, each with whether it is unsupported."""
        pieces, start = [], 0
        for words in self.unsupported:
            if words and (found := _find_words(self.text, words, start)) >= 0:
                pieces += [(self.text[start:found], False), (words, True)]
                start = found + len(words)
        pieces.append((self.text[start:], False))
        return [piece for piece in pieces if piece[0]]

    def public(self) -> Claim:
        """The claim with nothing of a private source, for whatever may leave this machine."""
        verdicts = [_without_words(v) if v.private or self.is_private else v for v in self.verdicts]
        claim = replace(self, verdicts=verdicts, verdict=next(iter(verdicts), None))
        if self._other_is_private or self.is_private:
            claim = replace(claim, other_id=None, other_url=None)
        # A quotation may name another source of its own, and only the claim's is known to be public.
        claim = replace(claim, quotations=[_only_in(claim.other_id, each) for each in self.quotations])
        if not self.is_private:
            return claim
        hidden = ClaimLink(url=_PRIVATE_SOURCE, state="captured", private=True)
        links = [replace(hidden, state=link.state) if link.private else link for link in self.links]
        private_ids = {link.source for link in self.links if link.private}
        public_ids = {link.source for link in links} - private_ids
        remarks = [remark for link in links for remark in link.remarks]
        return replace(
            claim,
            urls=[link.url for link in links],
            links=links,
            evidence=[found for found in self.evidence if found.id in public_ids],
            # A reason may quote the source, as in "It says 90% where the source has 80%".
            reason=" ".join(["It cites a private source, whose words are left out.", *remarks]),
            remarks=remarks,
            quotations=[],
            now=None,
            _instead=(),
        )

    def describe(self, *, passages: int | None = None, passage_chars: int = 300) -> str:
        """A few lines. The claim stands whole on the first, so that it can be searched for."""
        lines = [f"{self.where}: {self.status}: {one_line(self.text, _CLAIM_CHARS)}"]
        lines += [verdict.describe() for verdict in self.verdicts]
        if self.verdict_remark:
            lines.append(self.verdict_remark)
        if self.is_cleared:
            # The audit's doubts have been answered. A dead link or a retraction is still news.
            lines += [one_line(remark, _REASON_CHARS) for remark in self.remarks]
        else:
            lines += self._findings(passages, passage_chars)
        about = [f"claim {self.id}"]
        if self.support is not None:
            about.append(f"support {self.support:.2f}")
        if self.change:
            about.append(self.change.replace("_", " "))
        return "\n    ".join([*lines, ", ".join(about)])

    def _findings(self, passages: int | None, passage_chars: int) -> list[str]:
        lines = []
        if self.reason:
            lines.append(one_line(self.reason, _REASON_CHARS))
        if self.unsupported == [self.text]:
            lines.append("not backed: all of it")
        elif self.unsupported:
            lines.append(one_line(f"not backed: {' … '.join(f'⟦{words}⟧' for words in self.unsupported)}"))
        if self.urls and self.needs_attention:
            lines.append(f"cites: {one_line(' '.join(self.urls), 200)}")
        shown = self.telling_evidence if passages is None else self.evidence[:passages]
        lines += [found.describe(passage_chars) for found in shown]
        if self.now:
            lines.append(f'now: "{one_line(self.now, 300)}"')
        if self.other_id:
            lines.append(f"Another source has it: {self.other_id}  {one_line(self.other_url or '', 200)}")
        if self.opinion:
            lines.append(f"The decision model's opinion: {self.opinion}.")
        return lines

    @property
    def verdict_remark(self) -> str | None:
        """Why a standing `supported` does not clear it."""
        if "supported" not in self.standing or self.is_cleared:
            return None
        if self.status == "misquoted":
            return "A verdict cannot clear a misquotation."
        return "The reviewers disagree, so the claim is not cleared."

    def __str__(self) -> str:
        return self.describe()


def worst_first(claims: Iterable[Claim]) -> list[Claim]:
    return sorted(claims, key=lambda claim: claim.urgency)


def _only_in(source_id: str | None, quotation: Verdict) -> Verdict:
    if quotation.other_id == source_id:
        return quotation
    return replace(quotation, other_id=None, other_url=None)


def _without_words(verdict: ClaimVerdict) -> ClaimVerdict:
    return replace(verdict, comment=None, evidence=None, source=None, version=None, lapsed_reason=None)


def _find_words(text: str, words: str, start: int) -> int:
    """Where they stand as whole words, so that "5" is not marked in "2025"; else anywhere, as in Chinese."""
    first = position = text.find(words, start)
    while position >= 0:
        before, after = text[position - 1 : position], text[position + len(words) :][:1]
        if not (before.isalnum() or after.isalnum()):
            return position
        position = text.find(words, position + 1)
    return first
