"""What a report leaves out, since it is sent to others: all of a private source, and a removed one's text."""

from __future__ import annotations

import re
from dataclasses import replace

from webspace.audit.claim_results import Claim
from webspace.capture.outside import is_private
from webspace.hints import joined
from webspace.review.reading.tracing import TracedClaim
from webspace.review.typeset.marks import at_words
from webspace.store.ledger import Source
from webspace.store.store import Store
from webspace.urls import without_credentials

_NAME = "(a private source)"
_WORDS = "(words of a private source)"


class Withholding:
    def __init__(self, store: Store) -> None:
        every = list(store.index.sources(removed=True))
        #: Those that an earlier release committed while signed in are among them.
        self.private = {source.id: source for source in every if is_private(source)}
        if store.index.has_private_rows():
            every = list(store.public().index.sources(removed=True))
        #: The sources that a report may name, removed ones included, as a clone has them.
        self.public = [source for source in every if not is_private(source)]
        self._as_in_a_clone = {source.id: source for source in self.public}
        self._removed = {source.id for source in self.public if source.removed}
        self._withheld = self._removed | self.private.keys()

    def prose(self, text: str) -> str:
        """Words from a note that are no claim, and so may name any source."""
        for source in self.private.values() if text else ():
            for name in _names(source):
                text = _replaced(text, name, _NAME)
        return without_credentials(text)

    def claim(self, traced: TracedClaim) -> TracedClaim:
        claim = self._without_removed(traced.claim.public())
        lead_in = self.prose(traced.lead_in)
        backings = []
        for backing in traced.backings:
            if backing.source.id in self._removed:
                backing = replace(backing, text="", row=None, misquote=None, now=None)
            if backing.source.id not in self.private:
                backings.append(replace(backing, source=self._as_in_a_clone[backing.source.id]))
        if not traced.claim.is_private:
            return replace(traced, claim=claim, backings=backings, lead_in=lead_in)
        # The note quotes the source, and its links may have the title for their words.
        cited = [self.private[k.source] for k in traced.claim.links if k.source and k.source in self.private]
        text = claim.text
        for quoted in traced.claim.quotations:
            if quoted.id is None or quoted.id in self.private:
                text = _replaced(text, quoted.quote, _WORDS)
        for name in (name for source in cited for name in _names(source)):
            text = _replaced(text, name, _NAME)
        unsupported = [words for words in claim.unsupported if words in text]
        claim = replace(claim, text=text, unsupported=unsupported)
        missing = [link for link in traced.missing_links if not link.private]
        return replace(
            traced, claim=claim, backings=backings, lead_in=lead_in, written="", missing_links=missing
        )

    def _without_removed(self, claim: Claim) -> Claim:
        """A verdict's evidence and a reason quote the source too."""
        verdicts = [
            replace(verdict, evidence=None) if verdict.source in self._withheld else verdict
            for verdict in claim.verdicts
        ]
        claim = replace(claim, verdicts=verdicts, verdict=next(iter(verdicts), None))
        read_in = {found.id for found in claim.evidence} | {quoted.id for quoted in claim.quotations}
        if read_in & self._removed:
            reason = "A source of it has been removed from the space, so that source's words are left out."
            claim = replace(claim, reason=joined(" ", [reason, *claim.remarks]), now=None)
        return claim


def _names(source: Source) -> list[str]:
    """Longest first, since an address may hold the title."""
    titles = {source.title, *(row.get("title") or "" for row in source.versions)}
    return sorted(filter(None, {source.url, *source.aliases, *titles}), key=len, reverse=True)


def _replaced(text: str, words: str, replacement: str) -> str:
    text = re.sub(rf"(?<!\w){re.escape(words)}(?!\w)", replacement, text)
    # The claim's text has no markup, and the words may.
    for start, end in at_words([words])(text) if words not in replacement else ():
        return text[:start] + replacement + text[end:]
    return text
