import random

import pytest

from webspace.notes.citations import format_citation
from webspace.notes.cited_quotes import Citation, parse_citations

URL = "https://e.com/a"


@pytest.mark.parametrize(
    "note",
    [
        'It says "cells last long" ([source](URL)).',
        "It says “cells **last**\nlong” [source][s].\n\n[s]: URL",
        "It says 'cells last long' <URL>, doesn't it?",
        "据说「cells last long」（URL）。",
        "『cells last long』[^n]\n\n[^m]: https://e.com/b\n[^n]: Smith, [Title](URL), 2020.",
        '"cells last long"[^1]\n\n[^1]: URL',
        '"cells last long[^1]"\n\n[^1]: Smith,\n    URL.',
        'The "best" cell: "cells last long", says Dr. Smith in ["Title"](URL).',
        '- A 5" disk: "cells last long" URL',
        '\ufeff"cells last\r\nlong" [s](URL#:~:text=cells)\r\n',
        '"cells last long"\n\n— [s](URL)',
        '"cells last long" [2].\n\n[1] https://e.com/b\n[2] Smith, Title. URL',
        "“cells last long”[2]\n\n## Sources\n\n1. https://e.com/b\n2. [Title](URL)",
        "> cells last long [1]\n\n**References:**\n- [1] <URL>",
        "> cells last\n> long\n> — Smith, [Title](URL)",
        "> “cells last long”\n\n— [Title](URL)",
        "> cells last long\n\nSource: URL",
        "> cells last long\n[Title](URL)",
        "> cells [last](https://e.com/b) long\n\n[Title](URL)",
        "> cells last long ([Title](URL))",
        "> cells last long — Smith, [Title](URL), p. 3",
        '> "cells last long" [Title](URL)',
        "> cells last long[^1]\n\n[^1]: <URL>",
        'According to [x](URL), "cells last long".',
        'According to [x](URL), "cells last long". See also [y](https://e.com/b).',
        'Smith [1] says "cells last long".\n\n[1] URL',
        '["cells last long"](URL)',
        "It says that [“cells last long”](URL).",
        '| [x](URL) | "cells last long" |\n|---|---|',
        '<div>"cells last long" <a href="URL">x</a></div>',
        '"cells last long" [1][2]\n\n[1]: URL\n[2]: https://e.com/b',
        "1. > cells last\n   >\n   > long\n   >\n   > -- URL",
    ],
)
def test_hand_written_forms(note):
    assert parse_citations(note.replace("URL", URL)) == [Citation(1, "cells last long", URL)]


@pytest.mark.parametrize(
    "note",
    [
        '```\n"cells last long" [s](URL)\n```',
        '    "cells last long" [s](URL)',
        '`"cells last long"` [s](URL)',
        '<!-- "cells last long" [s](URL) -->',
        'The so-called "cell". Another thing is in [this](URL).',
        '"cells last long" [1]\n\nSteps:\n\n1. Open URL',
        "It's the users' choice, see [this](URL).",
        "> A remark with a [link](URL) in the middle of it.",
        "> [!NOTE]\n> See [this](URL)",
        '"cells last long" [below](#below)',
    ],
)
def test_what_is_no_citation(note):
    assert parse_citations(note.replace("URL", URL)) == []


def test_lines_in_tables_and_paragraphs():
    note = f'| q | s |\n|---|---|\n| "one" | [s]({URL}) |\n\nText\n"two" and "a "b" c" [s]({URL})'
    assert [(c.line, c.quote) for c in parse_citations(note)] == [(3, "one"), (6, "two"), (6, 'a "b" c')]


@pytest.mark.parametrize(
    "note",
    [
        "> [!quote]\n> cells last long\n> — [x](URL)",
        "> [!QUOTE] [Title](URL)\n> cells last long",
        "> [!quote] Smith\n> cells last long\n\nSource: URL",
        "According to [x](URL):\n> cells last long",
    ],
)
def test_a_block_quote_under_a_heading_or_an_introduction(note):
    assert parse_citations(note.replace("URL", URL)) == [Citation(2, "cells last long", URL)]


def test_one_link_serves_every_quotation_before_it():
    note = f'It says "cells last long" but also warns that they "lose some charge" ([x]({URL})).'
    assert [c.quote for c in parse_citations(note)] == ["cells last long", "lose some charge"]


def test_format():
    assert format_citation("A *b*", title="T", url=URL, version="abc123", fragment=":~:text=A") == (
        f'> A \\*b\\*\n>\n> — [T]({URL}#:~:text=A "webspace version abc123")'
    )


def test_what_is_written_is_read_back():
    rng = random.Random(3)
    pieces = [
        *"*_`[]()!<>\\$|#-—\"“”'「.中 ",
        "1. ",
        "&amp;",
        "[^1]",
        "<b>",
        "https://x.org/a ",
        "word",
        "\n",
    ]
    for _ in range(500):
        quote, title = ("".join(rng.choices(pieces, k=8)) + "a" for _ in range(2))
        page = rng.choice([None, 7])
        text = format_citation(quote, title=title, url=URL, version="0a1b", fragment=":~:text=x", page=page)
        expected = Citation(3, " ".join(quote.split()), URL, "0a1b", page)
        assert parse_citations(f"Intro\n\n{text}\n\nSee [more](https://e.com/b).") == [expected]
