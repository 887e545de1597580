"""The language that a page declares, or that its script shows."""

from __future__ import annotations

import re

from turbohtml import Document

from webspace.extract.metadata.declared import Declared
from webspace.extract.tree import PageBlock

_SCRIPTS = ("[\u4e00-\u9fff]", "[\u3040-\u30ff]", "[\uac00-\ud7a3]")


def read_language(page: Document, declared: Declared, blocks: list[PageBlock]) -> str | None:
    root = page.root
    values = (
        root and (root.attr("lang") or root.attr("xml:lang")),
        *declared.values("content-language"),
        *declared.values("og:locale"),
    )
    for value in values:
        if match := re.match(r"\s*([A-Za-z]{2,3})((?:[-_][A-Za-z0-9]{2,8})*)(?![\w-])", value or ""):
            return match[1].lower() + match[2].replace("_", "-")
    return _by_script(blocks)


def _by_script(blocks: list[PageBlock]) -> str | None:
    """Chinese, Japanese and Korean show in their letters; other languages share theirs."""
    sample = "".join(block.text[:200] for block in blocks[:500] if block.keep)
    if sample.isascii():
        return None
    han, kana, hangul = (len(re.findall(script, sample)) for script in _SCRIPTS)
    if 2 * (han + kana + hangul) <= len(sample):
        return None
    if hangul > han:
        return "ko"
    return "ja" if 10 * kana > han else "zh"
