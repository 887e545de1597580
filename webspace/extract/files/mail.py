"""Email messages (eml) and web archives (MHTML), which are both MIME."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING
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
    body = message.get_body(("html", "plain"))
    content = body.get_payload(decode=True) if body else b""
    assert isinstance(content, bytes)
    charset = body.get_content_charset() if body else None
    sent: datetime | None = getattr(message["Date"], "datetime", None)
    is_html = body is not None and body.get_content_subtype() == "html"
    address = _address(message["Snapshot-Content-Location"] or (body and body["Content-Location"]))
    is_archive = file.name.lower().endswith((".mht", ".mhtml")) or (address and "To" not in message)
    if is_archive and is_html:
        page = _with_style_sheets(content, charset, address or "", message)
        return html.saved_page(page, address or file.url, charset, address, sent)
    if is_html:
        from webspace.extract.convert import convert

        text = convert(content, engine="full", encoding=known_charset(charset)).markdown
    else:
        text = decode(content, charset).replace("\r\n", "\n")
        if body and str(body.get_param("format")).lower() == "flowed":
            text = re.sub(r"(?<!^--) \n(?=[^\n>])", "" if body.get_param("delsp") else " ", text, flags=re.M)
    subject = one_line(str(message["Subject"] or ""))
    headers = [
        escape_line(f"{name}: {message[name]}") for name in ("From", "To", "Cc", "Date") if message[name]
    ]
    senders = [
        name or mailbox for name, mailbox in getaddresses([str(message["From"] or "")]) if name or mailbox
    ]
    return Document(
        join_blocks([subject and f"# {escape_line(subject)}", *headers, text.strip()]),
        title=subject,
        author=author_line(senders),
        authors=tuple(senders),
        published=sent.date().isoformat() if sent else None,
        notes=_attachments(message, body),
    )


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
            data = part.get_payload(decode=True)
            assert isinstance(data, bytes)
            sheet = decode(data, part.get_content_charset()).replace("</", "<\\/")
            # With a `media`, it hides nothing: a site's whole sheet often hides what it shows elsewhere.
            styles.append(f'<style media="screen">{sheet}</style>')
    return decode(content, page.encoding) + "".join(styles)


def _address(header: object) -> str | None:
    return "".join(str(header).split()) if header else None


def _attachments(message: EmailMessage, body: object) -> tuple[str, ...]:
    parts = (
        part
        for part in message.walk()
        if part is not body and not part.get_content_type().startswith("multipart/")
    )
    names = [
        one_line(part.get_filename() or part.get_content_type(), 80)
        for part in parts
        if part.is_attachment() or part.get_content_maintype() in ("application", "message")
    ]
    return (f"attachments are not read: {', '.join(names)}",) if names else ()
