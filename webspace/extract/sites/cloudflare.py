"""Cloudflare masks all that looks like a mail address, `pkg@2.1` too. Unmask it as its script does."""

from __future__ import annotations

from turbohtml import Document, Text


def rewrite(page: Document) -> None:
    for element in page.select("[data-cfemail], a[href*='/cdn-cgi/l/email-protection#']"):
        if masked := element.attr("data-cfemail"):
            if text := _unmask(masked):
                element.replace_with(Text(text))
        elif address := _unmask((element.attr("href") or "").rpartition("#")[2]):
            element.attrs["href"] = f"mailto:{address}"


def _unmask(digits: str) -> str | None:
    """The first byte is a key, which was XORed with each of the others."""
    try:
        key, *masked = bytes.fromhex(digits)
        return bytes(byte ^ key for byte in masked).decode()
    except ValueError:
        return None
