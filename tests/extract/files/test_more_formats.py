"""Books, mail, saved pages, notebooks, and what pandoc writes."""

import json
import random
import re
import subprocess
from email.message import EmailMessage
from pathlib import Path

import pytest
from programs import need

from webspace import WebspaceError
from webspace.extract.files import read_file

SOURCE = """---
title: Tides of the creek
author: Ada Lind
---
# Methods

We found ~~400~~ 250 cells in 10^8^ drops.[^1]

| Plot | Gain |
|------|------|
| North | 11 |

# Results

Größe, 潮.[^2]

[^1]: By eye.
[^2]: By tape.
"""


@pytest.mark.parametrize("suffix", ["docx", "odt", "rtf", "epub", "pptx"])
def test_what_pandoc_writes(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    subprocess.run([need("pandoc"), "--standalone", "-o", path], input=SOURCE.encode(), check=True)
    document = read_file(path, "unnamed")
    for wanted in (
        "~~400~~ 250 cells in 10<sup>8</sup> drops.",
        "| North | 11 |",
        "Größe, 潮.",
        "By eye.",
        "By tape.",
    ):
        assert wanted in document.markdown
    if suffix != "rtf":
        assert (document.title, document.author) == ("Tides of the creek", "Ada Lind")
    if suffix != "pptx":
        label = re.search(r"潮\.(\[\^.+\])", document.markdown)[1]
        assert f"{label}: By tape." in document.markdown


def test_rtf_as_word_writes_symbols_and_changes(tmp_path):
    (tmp_path / "a.rtf").write_text(
        r"{\rtf1\ansi{\fonttbl{\f0 Arial;}{\f3\fbidi \froman\fcharset2{\*\panose 0505}Symbol;}}"
        r"\f0 5 {\f3 m}g, 12"
        r'{\field{\*\fldinst SYMBOL 177 \\f "Symbol" \\s 12}{\fldrslt\f3\fs24}}3, {\f3\u-4051\'2d}20'
        r"{\deleted  not}{\v  unseen} m\super 2\nosupersub .\par}"
    )
    assert read_file(tmp_path / "a.rtf").markdown == "5 µg, 12±3, −20 m<sup>2</sup>.\n"


def test_rtf_headings_as_libreoffice_writes_them(tmp_path):
    (tmp_path / "a.rtf").write_text(
        r"{\rtf1\ansi{\stylesheet{\s0\ql Normal;}{\s2\sbasedon0\keepn Heading 2;}}"
        r"\pard\plain\s2 Method\par\pard\plain\s0 Text.\par}"
    )
    assert read_file(tmp_path / "a.rtf").markdown == "## Method\n\nText.\n"


def test_rtf_text_that_is_moved_up_or_down(tmp_path):
    (tmp_path / "a.rtf").write_text(
        r"{\rtf1\ansi 10{\up8 6} H\dn 2\dn0 O m{\super\up0 2} {\up2 level} {\up8 a long caf\'e9 sign}\par}"
    )
    expected = "10<sup>6</sup> H<sub>2</sub>O m<sup>2</sup> level a long café sign\n"
    assert read_file(tmp_path / "a.rtf").markdown == expected


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_mail(tmp_path, line_end):
    message = EmailMessage()
    message["From"], message["Subject"] = "Åsa Lind <asa@example.com>", "Größe of the *plots*"
    message["Date"] = "Tue, 05 Mar 2024 10:00:00 +0100"
    message.set_content("Plain.")
    message.add_alternative(
        "<p>The plots are <b>größer</b>.</p>", subtype="html", charset="latin-1", cte="base64"
    )
    message.add_attachment(b"%PDF-", "application", "pdf", filename="plan.pdf")
    (tmp_path / "a.eml").write_bytes(bytes(message).replace(b"\n", line_end))
    mail = read_file(tmp_path / "a.eml")
    assert (mail.title, mail.author, mail.published) == ("Größe of the *plots*", "Åsa Lind", "2024-03-05")
    assert mail.markdown.endswith("\n\nThe plots are **größer**.\n")
    assert mail.notes == ("attachments are not read: plan.pdf",)


@pytest.mark.parametrize(
    ("link", "header", "shown"),
    [
        ('href="cid:a@blink"', "Content-Location: cid:a@blink", "~~400~~250"),
        ('href="cid:a@blink"', "Content-ID: <a@blink>", "~~400~~250"),
        ('href="/a.css"', "Content-Location: https://e.com/a.css", "~~400~~250"),
        ('href="/a.css" media=print', "Content-Location: https://e.com/a.css", "400250"),
        ('href="//["', "Content-Location: https://e.com/a.css", "400250"),
    ],
)
def test_a_web_archive_is_read_with_its_style_sheets(tmp_path, link, header, shown):
    (tmp_path / "a.mhtml").write_bytes(
        "From: <Saved by Blink>\nSnapshot-Content-Location: https://e.com/menu\nMIME-Version: 1.0\n"
        "Content-Type: multipart/related; boundary=B\n\n--B\nContent-Type: text/html\n\n"
        f"<meta charset=windows-1252><link rel=stylesheet {link}><p>Café <span class=old>400</span>250\n"
        f'--B\nContent-Type: text/css\n{header}\n\n@charset "utf-8";\n'
        ".old { text-decoration: line-through; } /* </style>stray */\n--B--\n".encode("cp1252")
    )
    assert read_file(tmp_path / "a.mhtml").markdown.strip() == f"Café {shown}"


def test_a_notebook(tmp_path, site, space):
    outputs = [
        {"text": ["11\n"]},
        {"data": {"image/png": "AAAA", "text/plain": "<Figure>"}},
        {"ename": "E", "evalue": "no"},
    ]
    cells = [
        {"cell_type": "markdown", "source": ["# Silt\n", "Text."]},
        {"cell_type": "code", "source": "print('```')", "outputs": outputs},
    ]
    data = json.dumps({"cells": cells, "metadata": {"language_info": {"name": "python"}}, "nbformat": 4})
    (tmp_path / "a.ipynb").write_text(data, "utf-8-sig")
    notebook = read_file(tmp_path / "a.ipynb")
    assert (
        notebook.markdown
        == "# Silt\nText.\n\n````python\nprint('```')\n````\n\n```output\n11\n```\n\n```output\nE: no\n```\n"
    )
    assert (notebook.title, notebook.notes) == ("Silt", ("left out of the text: 1 picture",))
    fetched = space.fetch(site.serve("/a.ipynb", data, headers={"Content-Type": "text/plain"}))
    assert space.read(fetched.id).text == notebook.markdown
    (tmp_path / "a.ipynb").write_text(data[:-9])
    with pytest.raises(WebspaceError, match="broken_document"):
        read_file(tmp_path / "a.ipynb")


@pytest.mark.parametrize("kind", ["doc", "xls", "rtf"])
def test_damage_is_survived_or_named(tmp_path, kind):
    good, rng = (
        (Path(__file__).parent / f"cases/{kind}-as-seen-a/input.{kind}").read_bytes(),
        random.Random(4),
    )
    for _ in range(25):
        cut = rng.randrange(8, len(good))
        (tmp_path / "a").write_bytes(good[:cut] + rng.choice([b"", rng.randbytes(4) + good[cut + 4 :]]))
        try:
            assert read_file(tmp_path / "a", f"a.{kind}").title
        except WebspaceError as error:
            assert error.code.endswith("_document") or error.code == "too_large"
