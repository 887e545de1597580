"""Read a scanned page with tesseract."""

from __future__ import annotations

import math
import os
import re
import subprocess

import pypdfium2 as pdfium

from webspace.extract.files.pdf.lines import compounds_in, running_text
from webspace.extract.files.pdf.model import UNSPACED, Paragraph

_DPI = 300
_MAX_PIXELS = 16_000_000
_PAGE_SECONDS = 180
# Tesseract gives each word a confidence out of 100. In a photograph it finds words, but doubts them.
_LEAST_CONFIDENCE = 50
# Each further language makes it slower, and a little less right.
_MOST_LANGUAGES = 4
_BY_LOCALE = {
    "ar": "ara", "bg": "bul", "bn": "ben", "ca": "cat", "cs": "ces", "da": "dan", "de": "deu", "el": "ell",
    "en": "eng", "es": "spa", "fa": "fas", "fi": "fin", "fr": "fra", "he": "heb", "hi": "hin", "hr": "hrv",
    "hu": "hun", "id": "ind", "it": "ita", "ja": "jpn", "ko": "kor", "nb": "nor", "nl": "nld", "pl": "pol",
    "pt": "por", "ro": "ron", "ru": "rus", "sk": "slk", "sr": "srp", "sv": "swe", "th": "tha", "tr": "tur",
    "uk": "ukr", "vi": "vie", "zh": "chi_sim", "zh_HK": "chi_tra", "zh_TW": "chi_tra",
}  # fmt: skip


class OcrError(Exception):
    """Why a page could not be read."""


class Tesseract:
    def __init__(self, program: str, wanted: tuple[str, ...]) -> None:
        self._program = program
        installed = [
            name for name in self._run("--list-langs").splitlines()[1:] if name not in ("osd", "equ")
        ]
        wanted = tuple(name for names in wanted for name in re.split(r"[+, ]+", names) if name)
        if missing := [name for name in wanted if name not in installed]:
            raise OcrError(
                f"tesseract has no {', '.join(missing)} (ocr.languages); it has {', '.join(installed)}"
            )
        self.languages = "+".join(wanted or _users_languages(installed))

    def read(self, page: pdfium.PdfPage) -> list[Paragraph]:
        width, height = page.get_size()
        scale = min(_DPI / 72, math.sqrt(_MAX_PIXELS / max(width * height, 1)))
        bitmap = page.render(scale=scale, grayscale=True)
        pixels, size = bytes(bitmap.buffer), (bitmap.width, bitmap.height)
        rows = (pixels[start : start + size[0]] for start in range(0, len(pixels), bitmap.stride))
        image = b"P5 %d %d 255\n" % size + b"".join(rows)
        # Mode 1 also finds out whether the page lies on its side.
        options = [
            "-l",
            self.languages,
            "--psm",
            "1",
            "--dpi",
            str(round(scale * 72)),
            "-c",
            "tessedit_create_tsv=1",
        ]
        return _paragraphs(self._run("stdin", "stdout", *options, image=image))

    def _run(self, *arguments: str, image: bytes = b"") -> str:
        # Its threads cost more than they save.
        environment = {**os.environ, "OMP_THREAD_LIMIT": "1"}
        try:
            done = subprocess.run(
                [self._program, *arguments],
                input=image,
                capture_output=True,
                timeout=_PAGE_SECONDS,
                env=environment,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise OcrError(f"tesseract did not finish ({type(error).__name__})") from error
        if done.returncode:
            raise OcrError(
                f"tesseract failed ({' '.join(done.stderr.decode(errors='replace').split())[-200:]})"
            )
        return done.stdout.decode(errors="replace")


def is_mostly_paper(page: pdfium.PdfPage) -> bool:
    """Whether a page is mostly light, as a scan of text is and a photograph or a slide seldom is."""
    pixels = bytes(page.render(scale=64 / max(*page.get_size(), 1), grayscale=True).buffer)
    return sum(pixel > 180 for pixel in pixels) > 0.6 * len(pixels)


def _users_languages(installed: list[str]) -> list[str]:
    """The locale's languages and English; and the other installed ones, if they are few."""
    locales = ":".join(os.environ.get(name, "") for name in ("LANGUAGE", "LC_ALL", "LANG")).split(":")
    own = [_BY_LOCALE.get(name[:5]) or _BY_LOCALE.get(name[:2]) for name in locales]
    others = installed if len(installed) <= _MOST_LANGUAGES else []
    return [
        name for name in dict.fromkeys([*own, "eng", *others]) if name and name in installed
    ] or installed[:1]


def _paragraphs(table: str) -> list[Paragraph]:
    """From tesseract's table, which has a row for each word."""
    found: dict[tuple[str, str], dict[str, list[str]]] = {}
    confidences = []
    for row in (line.split("\t") for line in table.splitlines()[1:]):
        if len(row) == 12 and row[11].strip():
            found.setdefault((row[2], row[3]), {}).setdefault(row[4], []).append(row[11])
            confidences.append(float(row[10]))
    if sum(confidences) < _LEAST_CONFIDENCE * len(confidences):
        return []
    compounds, between = compounds_in(table), re.compile(f"(?<={UNSPACED.pattern}) (?={UNSPACED.pattern})")
    texts = (
        running_text([" ".join(words) for words in lines.values()], compounds) for lines in found.values()
    )
    return [Paragraph(between.sub("", text)) for text in texts]
