"""A page keeps its article whatever is said of the box around it. The pages are model-written."""

import itertools

import pytest

from webspace.extract.convert import convert

SITE = "".join(f'<link rel="stylesheet" href="/{n}.css"><script src="/{n}.js"></script>' for n in range(8))
HEADS = pytest.mark.parametrize("head", ["", SITE], ids=["plain", "site"])
STORY = [
    f"On day {n} the council weighed the harbour plan again, and members argued for an hour about dredging, "
    f"the ferry and the old crane, before they asked for another survey of berth {n}."
    for n in range(1, 9)
]
SUMMARY = (
    "<p>The harbour plan is delayed again, the council said on Monday, after a debate that ran late.</p>"
)
TEASERS = "".join(
    f'<div class="teaser"><h3><a href="/t{n}">Another story {n}</a></h3><span>A short summary of some other '
    f"story that the paper ran this week, number {n}, about schools and roads and the weather.</span></div>"
    for n in range(24)
)


def paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def harbour_page(head, body):
    html = f"<title>Harbour plan</title>{head}<nav><a href='/'>Home</a></nav>"
    html += f"<div><h1>Harbour plan</h1>{SUMMARY}</div>"
    return convert(f"{html}{body}<footer>{TEASERS}</footer>", "https://example.org/harbour").markdown


@HEADS
@pytest.mark.parametrize(
    "wrapper",
    [
        *(
            f'div class="{name}"'
            for name in (
                "right-sidebar",
                "sidebar",
                "main-menu",
                "header",
                "related",
                "post share-enabled",
                "ad-free",
            )
        ),
        'div id="footer"',
        'div class="cookie-recipe"',
        "aside",
        "header",
    ],
)
def test_one_name_does_not_outvote_running_prose(head, wrapper):
    markdown = harbour_page(head, f"<{wrapper}><div>{paragraphs(STORY)}</div></{wrapper.split()[0]}>")
    assert [text for text in STORY if text not in markdown] == []
    assert "Another story" not in markdown


def test_a_real_sidebar_beside_the_article_still_goes():
    about = [
        "We are a small paper that has served the harbour towns since 1921, and we are owned by readers."
    ] * 2
    markdown = harbour_page("", f"<div>{paragraphs(STORY)}</div><div class=sidebar>{paragraphs(about)}</div>")
    assert STORY[-1] in markdown
    assert "owned by readers" not in markdown


@HEADS
def test_a_long_consent_notice_is_not_the_article(head):
    notice = [
        f"We and our {n} partners store cookies on your device to measure what you read and choose adverts."
        for n in range(9)
    ]
    markdown = harbour_page(
        head, f"<div>{paragraphs(STORY[:2])}</div><div class=cookie-notice>{paragraphs(notice)}</div>"
    )
    assert STORY[1] in markdown
    assert "partners" not in markdown


def test_a_self_closed_frame_in_noscript_does_not_swallow_the_page():
    markdown = harbour_page(
        "", f'<noscript><iframe src="/ns.html" /></noscript><div>{paragraphs(STORY)}</div>'
    )
    assert STORY[-1] in markdown


NOTICE = [
    "因管道检修，明日上午九时起暂停供水。",
    "停水范围为沿河路一号至八十号。",
    "预计下午三时恢复。",
    "请各位居民提前做好储水准备。",
]
HEADLINES = [f"我市第{n}批老旧小区改造项目名单公布，涉及居民两千余户" for n in "一二三四五六七八九十"]


@HEADS
@pytest.mark.parametrize(
    ("title", "dateline", "label", "entry", "list_first"),
    list(
        itertools.product(
            ["<h1>停水通知</h1>", "<div class=bt>停水通知</div>"],
            ["", "<div>发布时间：2024-05-18</div>"],
            ["", "<h3>本地要闻</h3>"],
            [
                "<li><a href='/n/{0}.html'>{1}</a></li>",
                "<div><a href='/n/{0}.html'>{1}</a><span>05-1{0}</span></div>",
            ],
            [False, True],
        )
    ),
)
def test_a_short_notice_of_divs_loses_the_headlines_beside_it(
    head, title, dateline, label, entry, list_first
):
    sentences = "".join(f"<div>{text}</div>" for text in NOTICE)
    entries = "".join(entry.format(*pair) for pair in enumerate(HEADLINES))
    columns = [
        f"<div class=fl>{title}{dateline}<div>{sentences}</div></div>",
        f"<div class=fr>{label}<ul>{entries}</ul></div>",
    ]
    body = "".join(sorted(columns, reverse=list_first))
    markdown = convert(
        f"<title>停水通知_江城网</title>{head}<div class=w>{body}</div>", "https://example.org/a"
    ).markdown
    assert [text for text in NOTICE if text not in markdown] == []
    assert "老旧小区" not in markdown


@HEADS
def test_an_index_with_an_introduction_keeps_its_links(head):
    entries = "".join(f"<li><a href='/n/{n}.html'>{text}</a></li>" for n, text in enumerate(HEADLINES))
    lead = "<div>以下是本月发布的通知。</div><div>点击标题可查看全文。</div>"
    body = f"<div class=w><h1>通知公告</h1>{lead}<ul>{entries}</ul></div>"
    assert (
        HEADLINES[-1] in convert(f"<title>通知公告</title>{head}{body}", "https://example.org/list").markdown
    )
