"""Broken and extreme markup loses no text. Time and memory are in benchmarks/extraction/big_pages.py."""

import pytest

from webspace.extract.convert import convert

FIRST = "The river rose in the night, and by morning the lower meadow was under water again."
LAST = "By the weekend it had gone down, and the cattle were back on the grass."
HEAD = '<link rel="stylesheet" href="/a.css">' * 20


@pytest.mark.parametrize("engine", ["auto", "readability", "full"])
@pytest.mark.parametrize("head", ["", HEAD], ids=["plain", "site"])
@pytest.mark.parametrize("opening", ["<div>" * 10_000, "<span>" * 10_000, "<font size=2>" * 400], ids=len)
def test_depth_loses_nothing(opening, head, engine):
    markdown = convert(f"{head}<h1>Flood</h1><p>{FIRST}</p>{opening}<p>{LAST}</p>", engine=engine).markdown
    assert markdown == f"# Flood\n\n{FIRST}\n\n{LAST}\n"


@pytest.mark.parametrize(
    "tag", ["div", "font", "b", "blockquote", "ul><li", "table><tr><td", "section", "a href=/"]
)
def test_text_at_every_level_of_unclosed_tags(tag):
    markdown = convert("".join(f"<{tag}>Entry {n} was made. " for n in range(1000))).markdown
    assert markdown.count("was made.") == 1000


@pytest.mark.parametrize("head", ["", HEAD], ids=["plain", "site"])
def test_a_long_table_and_a_long_index_are_whole(head):
    table = "".join(f"<tr><td>{n}<td>north" for n in range(500))
    assert convert(f"{head}<h1>Log</h1><table>{table}</table>").markdown.count("| north |") == 500
    index = "".join(f"<li><a href='/{n}'>Page {n}</a>" for n in range(500))
    assert convert(f"{head}<h1>Index</h1><ul>{index}</ul>").markdown.count("- [Page ") == 500
