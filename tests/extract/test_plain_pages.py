"""Pages with little markup come out whole, whatever their length, and without their furniture."""

import pytest
from loopback import article, long_article

from webspace.extract.convert import convert

FIRST = "The old mill at the bend of the river ground corn for three centuries, and then stood empty."
LAST = "The building is open on the first Sunday of each month, and the wheel turns when the water allows."
MIDDLE = "A flood in 1871 carried off the sluice, which was rebuilt in stone the following spring."
MENU = '<a href="/">Home</a> <a href="/archive">Archive</a> <a href="/login">Member sign-in</a>'
LEGAL = '© Mill Trust. All rights reserved. <a href="/privacy">Privacy</a>'
BLURB = "This site gathers local history from volunteers, and its pages may change without any notice at all."
FRAMES = {
    "landmarks": f"<header><nav>{MENU}</nav></header><main><article>{{}}</article></main><footer>{LEGAL}</footer>",
    "article alone": f"<nav>{MENU}</nav><article>{{}}</article><footer>{LEGAL}</footer>",
    "named divs": f'<div id="top-menu">{MENU}</div><div id="content">{{}}</div><div id="foot">{LEGAL}</div>',
    "bare divs": f"<div>{MENU}</div><div>{{}}</div><div>{LEGAL}</div>",
    "flat": f"<p>{MENU}</p>{{}}<hr><p><small>{LEGAL}</small></p>",
    "one form": f'<form id="aspnetForm"><nav>{MENU}</nav><div>{{}}</div><footer>{LEGAL}</footer></form>',
    "layout table": f"<table><tr><td colspan=2>{MENU}<tr><td><a href='/a'>Maps</a><br><a href='/b'>Deeds</a>"
    f"<td>{{}}<tr><td colspan=2>{LEGAL}</table>",
    "sidebar": f'<nav>{MENU}</nav><div class="wrap has-sidebar"><div class="post">{{}}</div>'
    f'<div class="sidebar"><p>{BLURB}</p></div></div><footer>{LEGAL}</footer>',
    "blurb beside": f'<nav>{MENU}</nav><div class="entry">{{}}</div><div class="about"><p>{BLURB}</p></div>',
    "closed early": f"<div>{MENU}</div></body></html><div>{{}}</div><footer>{LEGAL}</footer>",
}
PARTS = {
    "paragraph": (f"<p>{MIDDLE}</p>", MIDDLE),
    "heading named header": (f'<h2 class="header">Floods</h2><p>{MIDDLE}</p>', "## Floods"),
    "heading in a header": (
        f"<section><header><h2>Floods</h2></header><p>{MIDDLE}</p></section>",
        "## Floods",
    ),
    "heading in a div named header": (
        f'<div class="header"><h2>Floods</h2></div><p>{MIDDLE}</p>',
        "## Floods",
    ),
    "heading about sharing": (f'<div id="sharing-the-water"><h2>Floods</h2><p>{MIDDLE}</p></div>', MIDDLE),
    "links": (
        '<ul><li><a href="/t">Tides</a><li><a href="/b">Buses</a></ul>',
        "- [Tides](https://example.org/t)",
    ),
    "links named related": (
        '<p>See first:</p><ol class="related-links"><li><a href="/t">Tides</a><li><a href="/b">Buses</a></ol>',
        "1. [Tides](https://example.org/t)",
    ),
    "list named menu": ('<ul class="menu"><li>Soup<li>Bread</ul>', "- Soup\n- Bread"),
    "callout": (f'<aside class="note"><p>{MIDDLE}</p></aside>', MIDDLE),
    "quotation with a footer": (
        "<blockquote><p>It rained.</p><footer>The miller</footer></blockquote>",
        "miller",
    ),
    "short line": ("<p>No.</p>", "No."),
}


def page(frame, middle):
    content = f"<h1>The mill</h1><p>{FIRST}</p>{middle}<p>{LAST}</p>"
    return convert(
        f"<title>The mill - Mill Trust</title>{frame.format(content)}", "https://example.org/"
    ).markdown


@pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
@pytest.mark.parametrize(("part", "expected"), PARTS.values(), ids=PARTS)
def test_content_stays_and_furniture_goes(frame, part, expected):
    markdown = page(frame, part)
    assert markdown.startswith(f"# The mill\n\n{FIRST}")
    assert expected in markdown
    assert markdown.endswith(f"{LAST}\n")


@pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
def test_length_changes_nothing(frame):
    parts = [
        f'<h2>Year {n}</h2><p>Sold {n} sacks.</p><p><a href="/{n}">Ledger {n}</a></p>' for n in range(80)
    ]
    markdown = page(frame, "".join(parts))
    assert [markdown.count(word) for word in ("## Year", "Sold", "[Ledger")] == [80, 80, 80]
    assert markdown.endswith(f"{LAST}\n")


@pytest.mark.parametrize("holder", ["div", "article", "section", "main"])
def test_a_story_cut_up_by_advertisements(holder):
    advert = '<div class="ad-slot">Advertisement</div>'
    parts = [f"<h1>The mill</h1><p>{FIRST * 3}</p>", f"<p>{MIDDLE}</p>", f"<p>{LAST}</p>"]
    story = advert.join(f'<{holder} class="story-part"><div>{part}</div></{holder}>' for part in parts)
    markdown = convert(f"<nav>{MENU}</nav>{story}<footer>{LEGAL}</footer>").markdown
    assert markdown == f"# The mill\n\n{FIRST * 3}\n\n{MIDDLE}\n\n{LAST}\n"


THREADS = {
    "articles": '<h1>Leak</h1><article class="post"><p>{}</p></article><article class="post"><p>{}</p></article>',
    "replies as comments": '<h1>Leak</h1><article><p>{}</p></article><section id="comments">'
    '<div class="comment"><p>{}</p></div></section>',
    "answers beside main": '<main><h1>Leak</h1><p>{}</p></main><div class="answers"><div class="answer">{}</div></div>',
    "table": '<h1>Leak</h1><table><tr><td class="user">ann<td class="msg">{}<tr><td class="user">bo<td class="msg">{}</table>',
    "list": '<h1>Leak</h1><ol><li class="message"><b>ann</b><blockquote>{}</blockquote>'
    '<li class="message"><b>bo</b><blockquote>{}</blockquote></ol>',
}


@pytest.mark.parametrize("thread", THREADS.values(), ids=THREADS)
def test_every_post_of_a_thread_stays(thread):
    markdown = convert(
        f"<nav>{MENU}</nav>{thread.format(FIRST * 4, 'Try tar.')}<footer>{LEGAL}</footer>"
    ).markdown
    assert FIRST in markdown
    assert "Try tar." in markdown
    assert "sign-in" not in markdown
    assert "reserved" not in markdown


@pytest.mark.parametrize("holder", ["main", "article", 'div id="content"', 'div class="news"'])
def test_a_short_notice_beats_a_longer_blurb(holder):
    notice = "<h1>停水通知</h1><p>明天九点停水。</p><p>中午恢复。</p><p>请提前储水。</p>"
    blurb = "<p>本站汇集社区生活信息，内容如有变动恕不另行通知，最新情况请向各服务窗口咨询，感谢各位居民长期以来的支持与理解。</p>"
    html = f'<nav>{MENU}</nav><{holder}>{notice}</{holder.split()[0]}><div class="intro">{blurb}</div>'
    assert convert(html).markdown == "# 停水通知\n\n明天九点停水。\n\n中午恢复。\n\n请提前储水。\n"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("", ""),
        ("Closed today.", "Closed today.\n"),
        ("<nav><a href='https://example.org/a'>Maps</a></nav>", "[Maps](https://example.org/a)\n"),
        ("<h1>Maps</h1><ul><li><a href='/a'>North</a></ul>", "# Maps\n\n- [North](/a)\n"),
        ("<h1>Copyright</h1><p>All rights reserved.</p>", "# Copyright\n\nAll rights reserved.\n"),
    ],
)
def test_a_page_of_almost_nothing_keeps_it(html, expected):
    assert convert(html).markdown == expected


@pytest.mark.parametrize("html", [article(), long_article(), long_article(sections=150)], ids=len)
def test_an_article_is_exactly_its_main_element(html):
    document = convert(html)
    assert document.markdown == convert(html, selector="main").markdown
    assert document.left_out is None
