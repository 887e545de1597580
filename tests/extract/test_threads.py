"""Every post of a thread is kept, under its author and date, at its depth. The pages are model-written."""

# White space changes what HTML means, so the sample pages are not wrapped.
# ruff: noqa: E501

import pytest

from webspace.extract.convert import convert

HEAD = "<title>Tiles or plates?</title>" + '<link rel="stylesheet" href="/a.css">' * 20
NAV = "<nav>" + "".join(f'<a href="/{n}">Board {n}</a> ' for n in range(20)) + "</nav>"
ASK = "We lose two tiles to ice every winter. Would steel plates last longer, and do they trap the same silt?"
YES = "Plates last for years, but they sink in soft mud, so level them against a fixed post each spring."
NO = "Mine rusted."
WHY = (
    "Which grade of steel was that? Ours were marine grade, and they look new after six winters in the creek."
)


def markdown(body):
    return convert(f"{HEAD}<body>{NAV}{body}", "https://example.org/t/1").markdown


def nested(post):
    return post("ann", YES, post("bo", NO, post("cy", WHY)))


NESTED = f"""**ann** · 2024-05-12

{YES}

> **bo** · 2024-05-12
>
> {NO}
>
> > **cy** · 2024-05-12
> >
> > {WHY}
"""
AGE = '<time datetime="2024-05-12T17:45:42Z">12d ago</time>'
OPENING = f"# Tiles or plates?\n\n**di** · 2024-05-12\n\n{ASK}\n\n"


def test_reddit():
    def comment(name, text, replies=""):
        return (
            f'<shreddit-comment author="{name}"><div slot="commentMeta"><a href="/user/{name}/">{name}</a> • {AGE}'
            f'</div><div slot="comment"><p>{text}</p></div><div><button>Reply</button></div>{replies}</shreddit-comment>'
        )

    post = f'<shreddit-post author="di"><div>{AGE}</div><h1>Tiles or plates?</h1><div slot="text-body"><p>{ASK}</p></div></shreddit-post>'
    assert markdown(f"<main>{post}{nested(comment)}</main>") == OPENING + NESTED


def test_an_edit_does_not_date_a_post():
    meta = f'<div slot="commentMeta">{AGE} Edited <time datetime="2024-09-09T10:00:00Z">1d ago</time></div>'
    comment = (
        f'<shreddit-comment author="ann">{meta}<div slot="comment"><p>{YES}</p></div></shreddit-comment>'
    )
    post = f'<shreddit-post author="di"><h1>Tiles or plates?</h1><div slot="text-body"><p>{ASK}</p></div></shreddit-post>'
    assert "**ann** · 2024-05-12" in markdown(post + comment)


def test_the_post_of_a_deleted_account_is_not_given_to_its_editor():
    cards = "".join(
        f'<div class="post-signature"><div class="user-details">{name}</div></div>'
        for name in ('<a href="/users/1">ed</a>', 'user7<span class="d-none" itemprop="name">user7</span>')
    )
    assert "**user7**" in markdown(
        f'<div class="question"><div class="js-post-body"><p>{ASK}</p></div>{cards}</div>'
    )


def test_a_flagged_comment_keeps_its_place_in_the_thread():
    story = f'<table class="fatitem"><tr><td><div class="toptext">{ASK}</div></table>'
    row = '<tr class="comtr"><td><table><tr><td class="ind" indent="1"><td><div class="comment">[flagged]</div></table>'
    assert "> **(no name)**\n>\n> [flagged]" in markdown(f"{story}<table>{row}</table>")


def test_old_reddit():
    def entry(name, text):
        return (
            f'<div class="entry"><p class="tagline"><a class="author" href="/user/{name}">{name}</a> 3 points {AGE}</p>'
            f'<form><div class="usertext-body"><p>{text}</p></div></form><ul><li><a href="/p">permalink</a></ul></div>'
        )

    def comment(name, text, replies=""):
        return f'<div class="thing comment">{entry(name, text)}<div class="child">{replies}</div></div>'

    post = f'<div id="siteTable"><div class="thing link"><p class="title">Tiles or plates?</p>{entry("di", ASK)}</div></div>'
    text = markdown(f'{post}<div class="commentarea"><div class="sitetable">{nested(comment)}</div></div>')
    assert text.removeprefix("# ") == OPENING.removeprefix("# ") + NESTED


def test_hacker_news():
    def byline(name):
        return f'<a href="user?id={name}" class="hnuser">{name}</a> <span class="age" title="2024-05-12T17:45:42"><a href="item?id=2">3 hours ago</a></span>'

    story = (
        '<table class="fatitem"><tr class="athing"><td class="title"><span class="titleline"><a href="https://example.com/tiles">Tiles or plates?</a></span>'
        f'<tr><td><td class="subtext">9 points by {byline("di")}<tr><td><td><div class="toptext">{ASK}</div></table>'
    )
    rows = "".join(
        f'<tr class="athing comtr"><td><table><tr><td class="ind" indent="{depth}"><td class="default"><div><span class="comhead">{byline(name)}</span></div>'
        f'<div class="comment"><div class="commtext c00">{text}</div><div class="reply"><p><a href="reply?id=2">reply</a></div></div></table>'
        for depth, (name, text) in enumerate([("ann", YES), ("bo", NO), ("cy", WHY)])
    )
    text = markdown(f'<table id="hnmain"><tr><td>{story}<table class="comment-tree">{rows}</table></table>')
    assert text.startswith("[Tiles or plates?](https://example.com/tiles)\n\n**di** · 2024-05-12\n\n" + ASK)
    assert text.endswith(NESTED.replace(f"{NO}\n>\n", f"{NO}\n\n"))


def test_any_forum_with_nested_replies():
    def comment(name, text, replies=""):
        return (
            f'<li class="subtree"><div class="entry"><div class="meta"><a href="/u/{name}">{name}</a> {AGE}</div>'
            f'<div class="words"><p>{text}</p></div></div><ol>{replies}</ol></li>'
        )

    text = markdown(
        f'<main class="thread"><h1>Tiles or plates?</h1><ol>{comment("di", ASK)}{nested(comment)}</ol></main>'
    )
    assert text == OPENING + NESTED


@pytest.mark.parametrize(
    "template",
    [
        '<article class="message"><div class="user"><h4><a class="username" href="/members/{0}">{0}</a></h4><dl><dt><i class="icon"></i><dd>Jan 3, 2011</dl></div>'
        '<div class="main"><div class="when">May {2}, 2024</div><div class="text">{1}</div><div><a href="/r">Reply</a></div></div></article>',
        '<table class="post"><tr><td class="side"><div><a href="/member.php?u={0}">{0}</a></div><div>Joined: Jan 3, 2011</div></td>'
        '<td class="main"><div class="when">May {2}, 2024</div><div class="text">{1}</div></td></tr></table>',
    ],
    ids=["boxes", "tables"],
)
def test_any_forum_with_profiles_beside_its_posts(template):
    posts = [("di", ASK, 1), ("ann", YES, 2), ("bo", NO, 3), ("cy", WHY, 4)]
    html = f'{HEAD}{NAV}<h1>Tiles or plates?</h1><div class="thread">{"".join(template.format(*post) for post in posts)}</div>'
    document = convert(html, "https://example.org/forum/thread/1")
    wanted = "".join(f"\n**{name}** · May {day}, 2024\n\n{text}\n" for name, text, day in posts)
    assert document.markdown == "# Tiles or plates?\n" + wanted
    assert (document.author, document.published) == ("di", "2024-05-01")


def test_replies_a_thousand_deep_are_all_kept():
    opening = '<shreddit-post author="di"><h1>Tiles or plates?</h1></shreddit-post>'
    replies = "".join(
        f'<shreddit-comment author="u{n}"><div slot="comment"><p>Reply {n}.</p></div>' for n in range(1000)
    )
    text = markdown(opening + replies)
    assert [n for n in range(1000) if f"Reply {n}." not in text] == []
    assert max(map(len, text.splitlines())) < 60


def test_a_post_with_no_name_does_not_pass_for_the_previous_speakers():
    def post(name, text):
        link = f'<a href="/u/{name}">{name}</a>' if name else "<i>(deleted)</i>"
        return f'<div class="post"><div class="meta">{link} {AGE}</div><div class="words"><p>{text}</p></div></div>'

    posts = post("di", ASK) + post("ann", YES) + post("", WHY) + post("bo", NO)
    assert f"{YES}\n\n**(no name)** · 2024-05-12\n\n{WHY}" in markdown(
        f"<main><h1>Tiles or plates?</h1>{posts}</main>"
    )


THREAD = [("di", ASK, 1), ("ann", YES, 2), ("bo", NO, 3), ("cy", WHY, 4)]


def attributed(posts):
    return "# Tiles or plates?\n" + "".join(
        f"\n**{name}** · May {day}, 2024\n\n{text}\n" for name, text, day in posts
    )


@pytest.mark.parametrize(
    "header",
    [
        '<div class="top"><b>{0}</b> · May {1}, 2024</div>',
        '<div class="who">{0}</div><div class="when">May {1}, 2024</div>',
        '<div class="side"><h4><a href="/u/{0}">{0}</a></h4><ul><li><div class="author-role">Member</div></ul></div><div class="when">May {1}, 2024</div>',
        '<div class="side"><div class="author">Topic Author</div><div class="author"><a href="/{0}">{0}</a> @{0}</div></div><div class="when">May {1}, 2024</div>',
    ],
    ids=["unmarked, by the date", "unmarked, above the date", "a rank below", "a label above"],
)
def test_the_name_is_told_from_the_rest_of_a_posts_header(header):
    posts = "".join(
        f'<div class="entry">{header.format(name, day)}<div class="words"><p>{text}</p></div></div>'
        for name, text, day in THREAD
    )
    assert markdown(f"<main><h1>Tiles or plates?</h1>{posts}</main>") == attributed(THREAD)


def test_a_name_in_the_same_kind_of_box_as_the_text_is_not_the_post():
    posts = "".join(
        f'<div class="entry"><div><div class="rich">{name}</div><div>May {day}, 2024</div></div>'
        f'<div><div class="rich">{text}</div></div></div>'
        for name, text, day in THREAD
    )
    assert markdown(f"<main><h1>Tiles or plates?</h1>{posts}</main>") == attributed(THREAD)


def test_a_label_before_each_date_is_no_name():
    posts = "".join(
        f'<div class="entry"><div class="top">Posted May {day}, 2024</div><div class="words"><p>{text}</p></div></div>'
        for _, text, day in THREAD
    )
    text = markdown(f"<main><h1>Tiles or plates?</h1>{posts}</main>")
    assert WHY in text
    assert "**" not in text


def signed(kind, name, text, day):
    return (
        f'<div class="{kind}"><div class="{kind}-top"><a href="/u/{name}">{name}</a> May {day}, 2024</div>'
        f'<div class="{kind}-words"><p>{text}</p></div></div>'
    )


@pytest.mark.parametrize("count", [1, 4], ids=["unanswered", "answered"])
def test_a_question_with_its_own_template_has_a_byline(count):
    answers = "".join(signed("answer", *post) for post in THREAD[1:count])
    text = markdown(f"<main><h1>Tiles or plates?</h1>{signed('ask', *THREAD[0])}{answers}</main>")
    assert text == attributed(THREAD[:count])


def test_a_time_is_not_read_as_part_of_a_short_year():
    post = signed("ask", *THREAD[0]).replace("May 1, 2024", "<span>28.09.19</span><span>12:05</span>")
    assert "**di** · 28.09.19\n" in markdown(f"<main><h1>Tiles or plates?</h1>{post}</main>")


def test_unnamed_replies_are_not_given_to_the_one_named_speaker():
    posts = "".join(f"<div><div>May {day}, 2024</div><p>{text}</p></div>" for _, text, day in THREAD)
    text = markdown(f'<main><h1>Tiles or plates?</h1><p><a href="/u/di">di</a></p><div>{posts}</div></main>')
    assert WHY in text
    assert "**di**" not in text


def test_a_community_wiki_is_not_given_to_its_main_editor():
    card = (
        '<div class="post-signature"><div class="user-details"><span class="community-wiki">community wiki</span></div>'
        '<div class="user-details"><a href="/posts/7/revisions">5 revs, 3 users 60%<br>ed</a></div></div>'
    )
    text = markdown(f'<div class="question"><div class="js-post-body"><p>{ASK}</p></div>{card}</div>')
    assert f"**community wiki**\n\n{ASK}" in text


def test_slashdot():
    def comment(name, text, replies=""):
        return (
            f'<li class="comment"><div class="details"><span class="by">by <a href="/~{name}">{name}</a> <span><a href="/~{name}">( 7 )</a></span></span>'
            f'<span class="otherdetails">on 2024-05-12</span></div><div class="commentBody"><p>{text}</p></div><ul>{replies}</ul></li>'
        )

    story = f"<article><h1>Tiles or plates?</h1><p>{ASK}</p></article>"
    assert markdown(f'{story}<ul id="commentlisting">{nested(comment)}</ul>').endswith(NESTED)
