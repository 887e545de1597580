"""Join the further pages of an article, or the frame that holds its text, into one capture."""

from __future__ import annotations

import re
from dataclasses import replace

from webspace import urls
from webspace.capture.bodies import cut_to_size
from webspace.capture.model import Capture, Job, Part
from webspace.errors import WebspaceError
from webspace.escaping import escape_address
from webspace.extract.document import next_page_link
from webspace.terminal import one_line

_HEADLINE = re.compile(r"# (.+)\n+")
_FOOTNOTE = re.compile(r"\[\^([\w-]+)\]")


def next_address(job: Job, capture: Capture) -> str | None:
    """Where the text goes on, if that is to be captured too."""
    address = capture.document.frame_url or capture.document.next_page
    if address is None or capture.cut or job.selector or len(capture.parts) + 1 >= job.limits.max_pages:
        return None
    # A crawl comes to the next page by itself, and stores it as a source of its own.
    if job.is_crawl and not (capture.document.frame_url and job.may_follow(address)):
        return None
    try:
        is_new = urls.normalise(address) not in (capture.final_url, *(part.url for part in capture.parts))
    except WebspaceError:
        return None
    return address if is_new else None


def with_part(job: Job, capture: Capture, further: Capture) -> Capture:
    """The capture, with the text of `further` in the place of the link that led there."""
    document, added = capture.document, _to_add(capture.document.markdown, further.document.markdown)
    if document.frame_url:
        link = re.compile(rf"(?m)^.*\]\({re.escape(escape_address(document.frame_url))}\).*\n")
        text, found = link.subn(lambda _: added, document.markdown, count=1)
        text = text if found else f"{text}\n{added}"
        next_page = document.next_page or further.document.next_page
    else:
        text = document.markdown.removesuffix(f"{next_page_link(document.next_page or '')}\n")
        text, next_page = f"{text.rstrip()}\n\n{added}", further.document.next_page
    text, was_cut = cut_to_size(text, job.limits.max_source_mb)
    return replace(
        capture,
        document=replace(document, markdown=text, next_page=next_page, frame_url=None),
        parts=(*capture.parts, Part(further.final_url, further.raw, one_line(further.content_type))),
        is_teaser=capture.is_teaser or further.is_teaser,
        cut=further.cut or ("source" if was_cut else None),
        # The first page may be unchanged while another is not, so no conditional request is made for it.
        etag=None,
        last_modified=None,
    )


def is_repeat(capture: Capture, further: Capture) -> bool:
    """Whether the server gave a page that has been captured already, as one that ignores `?page=2` does."""
    text = further.document.markdown.removesuffix(f"{next_page_link(further.document.next_page or '')}\n")
    return _HEADLINE.sub("", text, count=1).strip() in capture.document.markdown


def _to_add(so_far: str, text: str) -> str:
    """A further page's text, without the headline that it repeats, and with footnote labels of its own."""
    first, again = _HEADLINE.match(so_far), _HEADLINE.match(text)
    if first and again and again[1].startswith(first[1]):
        text = text[again.end() :]
    taken = set(re.findall(r"(?m)^\[\^([\w-]+)\]:", so_far))

    def relabelled(mark: re.Match[str]) -> str:
        label = mark[1]
        while label in taken:
            label += "b"
        return f"[^{label}]"

    return _FOOTNOTE.sub(relabelled, text)
