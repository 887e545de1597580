"""Text that is on the next page, in a frame, or in the page's data."""

# White space changes what HTML means, so the sample pages are not wrapped.
# ruff: noqa: E501

import json
from html import escape

import pytest

from webspace.extract.convert import convert
from webspace.extract.document import next_page_link

LINES = [
    f"In week {n} the surveyors lifted the tiles, dried them in the shed by the sluice, and weighed the silt."
    for n in range(12)
]
TEXT = "".join(f"<p>{line}</p>" for line in LINES)


DATED = '<meta name="date" content="2024-05-12">'


def page(body, path="/marsh/", head=DATED):
    return convert(
        f"<title>Forty plots</title>{head}<main><h1>Forty plots</h1>{body}</main>",
        f"https://example.org{path}",
    )


@pytest.mark.parametrize(
    ("path", "following", "link"),
    [
        ("/marsh/", "/marsh/2/", '<a rel="next" href="{}">›</a>'),
        ("/marsh/2/", "/marsh/3/", '<a href="/marsh/">1</a> 2 <a href="{}">3</a>'),
        ("/marsh", "/marsh?page=2", '<a href="{}">Next »</a>'),
        ("/story?id=7", "/story?id=7&page=2", '<a href="{}">Next page »</a>'),
        ("/2024/c_1234.htm", "/2024/c_1234_2.htm", '<a href="{}">下一页</a>'),
        ("/2024/c_1234_2.htm", "/2024/c_1234_3.htm", '<a href="{}">下一页</a>'),
        ("/book/chapter-3", "/book/chapter-3?page=2", '<a href="{}">2</a>'),
        ("/chapter", "/chapter/page-2", '<a href="{}">2</a>'),
        ("/marsh?page=11", "/marsh?page=12", '<a href="{}">下一页</a>'),
        ("/marsh/11/", "/marsh/12/", '<a href="/marsh/10/">10</a> <a href="{}">下一页</a>'),
        ("/marsh", "/marsh/2", '<a href="{}">Continue reading on page 2</a>'),
        ("/marsh/2", "/marsh/3", '<a href="{}">Story continues on the next page »</a>'),
        ("/threads/tiles.9/page-2", "/threads/tiles.9/page-3", '<link rel="next" href="{}">'),
        ("/viewtopic.php?t=9", "/viewtopic.php?t=9&start=25", '<a rel="next" href="{}">Next</a>'),
    ],
)
def test_the_next_page_of_the_same_text(path, following, link):
    document = page(TEXT + f"<nav>{link.format(following)}</nav>", path)
    assert document.next_page == f"https://example.org{following}"
    assert document.markdown.endswith(f"{LINES[-1]}\n\n{next_page_link(document.next_page)}\n")


@pytest.mark.parametrize(
    ("path", "link"),
    [
        ("/marsh/", '<a rel="next" href="/orchard/">Next post</a>'),
        ("/marsh", '<a rel="next" href="/marsh-2">Next post</a>'),
        ("/news/11", '<a rel="next" href="/news/12">Next</a>'),
        ("/?p=11", '<a rel="next" href="/?p=12">Next</a>'),
        ("/news/11", '<a href="/news/12">下一页</a>'),
        ("/news/3.html", '<a href="/news/4.html">下一页</a>'),
        ("/xinwen/show-41.html", '<a href="/xinwen/show-42.html">下一页</a>'),
        ("/?p=4", '<a rel="next" href="/?p=5">Next page</a>'),
        ("/marsh", '<a href="/orchard/2">Continue reading on page 2</a>'),
        ("/guide/install", '<a rel="next" href="/guide/usage">Next page</a>'),
        ("/marsh/", '<a rel="next" href="https://example.com/marsh/2/">Next page</a>'),
        ("/marsh/", '<a href="/marsh/comment-page-2/">2</a>'),
        ("/marsh/3/", '<a href="/marsh/2/">2</a>'),
        ("/act/section/12", '<p>See also section <a href="/act/section/13">13</a>.</p>'),
        ("/diary/2024/03/05", '<a href="/diary/2024/03/04">4</a> 5 <a href="/diary/2024/03/06">6</a>'),
        ("/book/chapter-1", '<a href="/book/chapter-2">2</a>'),
        ("/book/ch_2.html", '<a href="/book/ch_1.html">1</a> <a href="/book/ch_3.html">Next page</a>'),
        ("/act/section/1", '<a href="/act/section/2">2</a>'),
        ("/pages/7", '<a rel="next" href="/pages/8">Terms</a>'),
        ("/landing-page-tips-1", '<a rel="next" href="/landing-page-tips-2">Next post</a>'),
    ],
)
def test_other_links_are_not_the_next_page(path, link):
    assert page(TEXT + link, path).next_page is None


def test_an_undated_page_needs_a_link_that_says_next_page():
    assert page(TEXT + '<a rel="next" href="?page=2">2</a>', head="").next_page is None


def test_a_listing_has_no_next_page():
    cards = "".join(
        f'<h2><a href="/{n}">What we found in week {n}</a></h2><p>{line}</p>' for n, line in enumerate(LINES)
    )
    assert page(cards + '<a rel="next" href="/marsh/page/2/">Next page</a>').next_page is None


def test_a_frame_holds_the_text_only_when_the_page_has_little():
    frame = '<iframe title="Report" src="/report.html" height="900"></iframe>'
    assert page(frame).frame_url == "https://example.org/report.html"
    long = page(TEXT + frame)
    assert long.frame_url is None
    assert long.markdown.endswith("[Report](https://example.org/report.html)\n")


@pytest.mark.parametrize(
    "attributes",
    [
        'src="https://example.com/video/1" height="900"',
        'src="/a" height="90"',
        'src="/a" height="900" hidden',
        'src="javascript:1" height="900"',
    ],
)
def test_other_frames_leave_no_trace(attributes):
    document = page(f"<iframe {attributes}></iframe>")
    assert (document.frame_url, document.markdown) == (None, "# Forty plots\n")


def test_a_frameset():
    html = '<frameset><frame src="top.html"><frame name="main" src="text.html"><frame src="foot.html"></frameset>'
    assert convert(html, "https://example.org/").frame_url == "https://example.org/text.html"


def next_data(body):
    others = [{"title": "Terms", "body": "You agree to everything. " * 200}]
    data = {"props": {"post": {"title": "Forty plots", "body": body}, "others": others}}
    return f'<script id="__NEXT_DATA__" type="application/json">{json.dumps(data)}</script>'


def json_ld(**more):
    data = {"@type": "NewsArticle", "articleBody": "\n".join(LINES), **more}
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


@pytest.mark.parametrize(
    "script",
    [
        json_ld(),
        next_data(TEXT),
        next_data([{"_type": "block", "children": [{"text": line}]} for line in LINES]),
    ],
    ids=["json-ld", "html", "rich text"],
)
def test_an_article_in_the_data_is_read_once_and_said_to_be(script):
    document = page(f"<p>{LINES[0]}</p>", head=script)
    assert document.markdown == "\n\n".join(["# Forty plots", *LINES]) + "\n"
    assert "data" in document.notes[0]
    assert page(TEXT, head=script).notes == ()


@pytest.mark.parametrize("count", [8, 60], ids=["a short menu", "a long menu"])
def test_an_article_in_the_data_comes_without_the_pages_menus(count):
    menu = "".join(f'<li><a href="/{n}">Section {n}</a>' for n in range(count))
    shell = (
        f'<nav><ul>{menu}</ul></nav><h1>Forty plots</h1><div id="app"></div><footer>© Marsh Trust</footer>'
    )
    assert convert(json_ld() + shell).markdown == "\n\n".join(["# Forty plots", *LINES]) + "\n"


def test_an_article_that_is_not_free_stays_in_the_data():
    assert LINES[5] not in page(f"<p>{LINES[0]}</p>", head=json_ld(isAccessibleForFree=False)).markdown


def test_a_hidden_body_is_read_only_under_a_bare_headline():
    def markdown(shown):
        return convert(
            f'<article><h1>Forty plots</h1>{shown}<div style="display:none">{TEXT}</div></article>'
            f"<footer>{'<p>The Marsh Trust is a registered charity.</p>' * 5}</footer>"
        ).markdown

    assert LINES[5] in markdown("<p>By Ann Lee</p>")
    assert LINES[5] not in markdown(f"<p>{LINES[0]}</p><p>{LINES[1]}</p>")


def test_text_in_a_srcdoc_is_read_in_place():
    inner = escape(f"<style>.x{{display:none}}</style>{TEXT}<p class=x>Unseen.</p><script>go()</script>")
    assert page(f'<iframe srcdoc="{inner}"></iframe>').markdown == page(TEXT).markdown
    for attribute in ("hidden", 'class="d-none"', 'title="Advertisement"'):
        assert page(f'<iframe {attribute} srcdoc="{inner}"></iframe>').markdown == "# Forty plots\n"


def test_invisible_text_is_read_only_when_it_is_the_page():
    hidden = f'<div style="visibility:hidden">{TEXT}</div>'
    assert LINES[5] in page(f"<p>{LINES[0]}</p>{hidden}").markdown
    assert LINES[5] not in page(TEXT.replace("week", "month") + hidden).markdown
