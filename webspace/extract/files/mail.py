"""Email messages (eml) and web archives (MHTML), which are both MIME."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING, cast
from urllib.parse import urljoin

from webspace.escaping import escape_line
from webspace.extract.document import Document, author_line
from webspace.extract.files import html
from webspace.extract.files.failures import broken
from webspace.extract.files.markup import join_blocks
from webspace.extract.files.model import DocumentFile
from webspace.extract.files.sample import Sample
from webspace.terminal import one_line
from webspace.text.decoding import decode, known_charset

if TYPE_CHECKING:
    from email.message import EmailMessage

_HEADERS = re.compile(rb"(?:From [^\n]*\n)?(?:[\w-]+:[^\n]*\n(?:[ \t][^\n]*\n)*+){3,}+")
_BOM = b"\xef\xbb\xbf"


def recognise(sample: Sample) -> bool:
    headers = _HEADERS.match(sample.head.removeprefix(_BOM).lstrip())
    return bool(headers and re.search(rb"(?im)^(?:mime-version|message-id|received):", headers[0]))


def read(file: DocumentFile) -> Document:
    import email.policy
    from email.utils import getaddresses

    message = email.message_from_bytes(
        file.path.read_bytes().removeprefix(_BOM).lstrip(), policy=email.policy.default
    )
    if not message.keys():
        raise broken(file.name, "it has no MIME headers")
    bodies = list(_bodies(message))
    sent: datetime | None = getattr(message["Date"], "datetime", None)
    first = bodies[0] if bodies else message
    address = _address(message["Snapshot-Content-Location"] or first["Content-Location"])
    is_archive = file.name.lower().endswith((".mht", ".mhtml")) or (address and "To" not in message)
    if is_archive and first.get_content_subtype() == "html":
        charset = first.get_content_charset()
        page = _with_style_sheets(_content(first), charset, address or "", message)
        return html.saved_page(page, address or file.url, charset, address, sent)
    subject = one_line(str(message["Subject"] or ""))
    headers = [
        escape_line(f"{name}: {message[name]}") for name in ("From", "To", "Cc", "Date") if message[name]
    ]
    senders = [
        name or mailbox for name, mailbox in getaddresses([str(message["From"] or "")]) if name or mailbox
    ]
    return Document(
        join_blocks([subject and f"# {escape_line(subject)}", *headers, *map(_text, bodies)]),
        title=subject,
        author=author_line(senders),
        authors=tuple(senders),
        published=sent.date().isoformat() if sent else None,
        notes=_attachments(message),
    )


def _bodies(part: EmailMessage) -> Iterator[EmailMessage]:
    """The parts that are shown as the text. Apple Mail begins a new one after each inline picture."""
    if part.is_attachment():
        return
    if part.get_content_type() in ("text/html", "text/plain"):
        yield part
    elif part.get_content_maintype() == "multipart" and part.is_multipart():
        children = cast("list[EmailMessage]", list(part.iter_parts()))
        if part.get_content_subtype() == "alternative":
            # Each says the same, and the last is the richest.
            yield from next(filter(None, (list(_bodies(child)) for child in reversed(children))), [])
        elif part.get_content_subtype() == "related":
            # Its other parts are what the first one refers to, such as the frames of a page.
            root = next(
                (child for child in children if child["Content-ID"] == part.get_param("start", "")), None
            )
            for child in children:
                if child is (root or children[0]) or not (child["Content-ID"] or child["Content-Location"]):
                    yield from _bodies(child)
        else:
            for child in children:
                yield from _bodies(child)


def _content(part: EmailMessage) -> bytes:
    content = part.get_payload(decode=True)
    assert isinstance(content, bytes)
    return content


def _text(body: EmailMessage) -> str:
    charset = body.get_content_charset()
    if body.get_content_subtype() == "html":
        from webspace.extract.convert import convert

        return convert(_content(body), engine="full", encoding=known_charset(charset)).markdown.strip()
    text = decode(_content(body), charset).replace("\r\n", "\n")
    if str(body.get_param("format")).lower() == "flowed":
        text = re.sub(r"(?<!^--) \n(?=[^\n>])", "" if body.get_param("delsp") else " ", text, flags=re.M)
    return text.strip()


def _with_style_sheets(
    content: bytes, charset: str | None, address: str, archive: EmailMessage
) -> bytes | str:
    """The page with the sheets that it links to, which may strike or raise text."""
    from webspace.extract.parse import parse

    parts = {
        name: part
        for part in archive.walk()
        if part.get_content_type() == "text/css"
        for name in (_address(part["Content-Location"]), f"cid:{str(part['Content-ID']).strip('<> ')}")
    }
    if not parts:
        return content
    page, styles = parse(content, known_charset(charset)), []
    for link in page.select("link[rel=stylesheet i][href]:not([media=print])"):
        href = link.attr("href") or ""
        with suppress(KeyError, ValueError):
            part = parts.pop(href if href in parts else urljoin(address, href))
            sheet = decode(_content(part), part.get_content_charset()).replace("</", "<\\/")
            # With a `media`, it hides nothing: a site's whole sheet often hides what it shows elsewhere.
            styles.append(f'<style media="screen">{sheet}</style>')
    return decode(content, page.encoding) + "".join(styles)


def _address(header: object) -> str | None:
    return "".join(str(header).split()) if header else None


def _attachments(message: EmailMessage) -> tuple[str, ...]:
    parts = (part for part in message.walk() if part.get_content_maintype() != "multipart")
    names = [
        one_line(part.get_filename() or part.get_content_type(), 80)
        for part in parts
        if part.is_attachment() or part.get_content_maintype() in ("application", "message")
    ]
    return (f"attachments are not read: {', '.join(names)}",) if names else ()
