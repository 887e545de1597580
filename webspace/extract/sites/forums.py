"""Forums whose posts do not follow one repeated template. Any other forum needs no entry."""

from __future__ import annotations

from typing import NamedTuple


class Forum(NamedTuple):
    """CSS selectors. A post inside another post is a reply to it."""

    #: Matches only on a thread of this forum.
    thread: str
    post: str
    #: These are looked for inside a post. Of several authors, the last one wrote the post.
    body: str
    author: str
    date: str
    #: The line of the opening post that has the thread's title, where that is no heading.
    title: str | None = None
    #: Where replies are not nested: the element whose `indent` attribute gives a post's depth.
    indent: str | None = None


FORUMS = {
    "Stack Exchange": Forum(
        thread="div.question .post-signature",
        post="div.question, div.answer, li.comment, [itemprop=comment]",
        body=".js-post-body, .post-text, .comment-body, [itemprop=text]",
        # The link under "community wiki" leads to the post's revisions, and names only its main editor.
        author=(
            ".post-signature .user-details > :is(a:not([href$='/revisions']), [itemprop=name]), "
            ".post-signature .community-wiki, .comment-user, .s-user-card--link"
        ),
        date=".user-action-time span, .comment-date span, time",
    ),
    "Reddit": Forum(
        thread="shreddit-post h1",
        post="shreddit-post, shreddit-comment",
        body="[slot=text-body], [slot=comment]",
        author="[slot=authorName], [slot=commentMeta] a[href*='/user/']",
        date="faceplate-timeago, time",
    ),
    "Old Reddit": Forum(
        thread="div.commentarea > div.sitetable",
        post="#siteTable > .thing.link, .commentarea .thing.comment",
        body=".usertext-body",
        author=".tagline .author",
        date=".tagline time",
        title="p.title",
    ),
    "Hacker News": Forum(
        thread="table.fatitem",
        post="table.fatitem, tr.comtr",
        body=".toptext, .commtext, div.comment:not(:has(.commtext))",
        author=".hnuser",
        date=".age",
        title="td.title",
        indent="td.ind",
    ),
    "Slashdot": Forum(
        thread="ul#commentlisting",
        post="li.comment",
        body="div.commentBody",
        author=".details .by > a",
        date=".otherdetails",
    ),
    "Discourse": Forum(
        thread="div.crawler-post, .topic-post .cooked",
        post="div.crawler-post, .topic-post",
        body="div.post, .cooked",
        author=".creator [itemprop=name], .names .username, .names > b",
        date="time, .relative-date",
    ),
}
