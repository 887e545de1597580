"""DOIs and arXiv ids: recognise them, and give the address at which they are resolved."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal
from urllib.parse import quote, unquote

if TYPE_CHECKING:
    from webspace.settings import Resolvers

#: How every DOI begins: the registrant's number and a slash.
DOI_START = r"10\.\d{4,9}(?:\.\d+)*/"
#: `2408.02509`, or `hep-th/9901001` before 2007. To be matched without regard to case.
ARXIV_ID = r"\d{4}\.\d{4,5}|[a-z-]{2,20}(?:\.[a-z]{2})?/\d{7}"

_DOI = rf"(?P<doi>{DOI_START}\S{{1,300}})"
_ARXIV = rf"(?P<arxiv>{ARXIV_ID})(?P<version>v\d{{1,3}})?"
_TYPED = re.compile(
    rf"(?:10\.48550/arxiv\.|doi:\s*10\.48550/arxiv\.|arxiv:\s*){_ARXIV}(?:\s+\[[\w.-]+\])?"
    rf"|(?:doi[:\s]\s*|urn:doi:|info:doi/)?{_DOI}",
    re.IGNORECASE,
)
_DOI_RESOLVER = re.compile(r"(?:https?://)?(?:dx\.|www\.)?doi\.org/", re.IGNORECASE)
_ARXIV_SITE = re.compile(r"(?:https?://)?(?:www\.|export\.)?arxiv\.org/(?:abs|pdf|html)/", re.IGNORECASE)
_PUBLISHER_PATH = re.compile(
    rf"""
    https?://[^/]+/
    (?: doi/(?:(?:abs|full|e?pdf|pdfdirect)/)?  # Atypon, which hosts Wiley, Science, PNAS, ACM and many more
      | (?:article|chapter)/                    # Springer
      | [a-z]+/abstract/                        # the American Physical Society
    )
    (?={DOI_START}[^/?#]+(?:[?#]|$))            # after another slash, the DOI's end would be a guess
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class Identifier:
    scheme: Literal["doi", "arxiv"]
    value: str
    #: An arXiv version, such as "v2".
    version: str = ""

    @property
    def name(self) -> str:
        """The same text for every spelling, and for every version of the paper."""
        return f"{self.scheme}:{self.value.lower()}"

    def address(self, resolvers: Resolvers) -> str:
        resolver = resolvers.doi_url if self.scheme == "doi" else resolvers.arxiv_url
        return _prefix(resolver) + quote(self.value + self.version, safe="/:;()@,")


def parse(text: str) -> Identifier | None:
    """The identifier in `doi:10.2196/14273`, `10.2196/14273` or `arXiv:2408.02509`. None for a URL."""
    match = _TYPED.fullmatch(text.strip())
    if match is None:
        return None
    if match["doi"]:
        return Identifier("doi", match["doi"])
    return Identifier("arxiv", match["arxiv"], (match["version"] or "").lower())


def address(text: str, resolvers: Resolvers) -> str:
    """The resolver's address for an identifier. Any other text is returned as it is."""
    identifier = parse(text)
    return identifier.address(resolvers) if identifier else text


def in_address(url: str, resolvers: Resolvers) -> Identifier | None:
    """The paper that a URL names: at a resolver, at arXiv, or in a publisher's path."""
    path = re.split(r"[?#]", url, maxsplit=1)[0]
    if match := _DOI_RESOLVER.match(path) or _PUBLISHER_PATH.match(path):
        return parse(unquote(path[match.end() :]))
    if match := _ARXIV_SITE.match(path):
        return parse("arXiv:" + path[match.end() :].rstrip("/").removesuffix(".pdf"))
    for resolver, label in ((resolvers.doi_url, "doi:"), (resolvers.arxiv_url, "arXiv:")):
        prefix = _prefix(resolver)
        if url.startswith(prefix) and (found := parse(label + unquote(url[len(prefix) :].partition("#")[0]))):
            return found
    return None


def doi_of(text: str) -> str | None:
    """The bare DOI in a field that holds one, with or without `doi:` or `https://doi.org/`."""
    text = re.sub(r"(?i)^doi[:\s]\s*", "", text.strip())
    if resolver := _DOI_RESOLVER.match(text):
        text = unquote(text[resolver.end() :])
    return text if re.fullmatch(_DOI, text) else None


def arxiv_id_of(text: str) -> str | None:
    """The id, without its version, in a field that holds one."""
    found = parse(text) or parse(f"arXiv:{text.strip()}")
    return found.value if found and found.scheme == "arxiv" else None


def _prefix(resolver: str) -> str:
    return resolver if resolver.endswith(("/", "=", ":")) else f"{resolver}/"
