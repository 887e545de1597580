"""Escaped text reads back as the same text, whatever stands around it."""

import html

from hypothesis import given, settings, strategies as st
from markdown_it import MarkdownIt

from webspace.escaping import escape, escape_address, escape_line

GFM = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"*_~`[]()<>&\\!#-+=|$:.a1 ", "amp;", "<b>", "1.", "](x)", "---", "a@b.c"]
TEXT = st.lists(st.sampled_from(PIECES), min_size=1, max_size=7).map("".join).filter(str.strip)
QUICK = settings(max_examples=300, derandomize=True, deadline=None, database=None)


@QUICK
@given(TEXT)
def test_a_line_is_one_plain_paragraph(text):
    assert GFM.render(escape_line(text)) == f"<p>{html.escape(' '.join(text.split()))}</p>\n"


@QUICK
@given(TEXT)
def test_a_label_stays_inside_its_link(text):
    link = f"[{escape(text)}]({escape_address('https://example.org/a (b')})"
    assert GFM.renderInline(link) == f'<a href="https://example.org/a%20%28b">{html.escape(text)}</a>'
