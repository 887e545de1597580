"""Import what is not a reference library: bookmarks, folders, feeds and lists of addresses."""

import json

from libraries import statuses, write
from loopback import article


def test_a_broken_file_in_a_folder_fails_each_time_and_is_kept(space, pdf, cli):
    write("papers/good.pdf", pdf("Gulls follow the ferry."))
    folder = write("papers/cut.pdf", b"%PDF-1.4\n1 0 obj").parent
    for _ in range(2):
        done = cli("import", folder, cwd=space.path)
        assert done.code == 1 and "(cut.pdf)" in done.out and "1 not captured" in done.out
    assert len(space.list()) == 2


def test_bookmarks_keep_their_folders_and_only_a_title_that_the_user_chose(space, site):
    tides, fares = site.serve("/tides", article("Tide tables")), site.serve("/fares", article("Fares"))
    bookmarks = write(
        "bookmarks.html",
        f"""<!DOCTYPE NETSCAPE-Bookmark-file-1>
        <DL><DT><H3>Sea</H3><DL><DT><A HREF="{tides}">Tide tables | Harbour</A>
        <DD>Check</DL><DT><H3>Trips</H3><DL><DT><A HREF="{tides}?utm_source=x">Tide tables</A>
        <DT><A HREF="{fares}">What it costs</A><DT><A HREF="javascript:void(0)">Tool</A></DL></DL>""",
    )
    result = space.import_sources(bookmarks)
    assert statuses(result) == ["new", "updated", "new", "skipped"] and not result.failed
    assert {(s.title, *s.tags, s.note) for s in space.list()} == {
        ("Tide tables", "sea", "trips", "Check"),
        ("What it costs", "trips", ""),
    }
    assert space.import_sources(bookmarks).counts == {"same": 3, "skipped": 1} and site.count("/tides") == 1


def test_a_folder_is_added_recursively(space, pdf):
    write("papers/Birds/Gulls/a.pdf", pdf("Gulls follow the ferry."))
    write("papers/b.md", "# Notes\n\nOn the harbour.")
    write("papers/photo.xyz", b"\0")
    write("papers/.git/c.md", "Hidden.")
    assert space.import_sources("papers").counts == {"new": 2, "skipped": 1}
    assert sorted(source.tags for source in space.list()) == [[], ["birds", "gulls"]]
    space.remove([space.list(tags=["birds"])[0].id])
    assert space.import_sources("papers").counts == {"same": 1, "skipped": 2}


def test_feeds_give_only_their_new_items(space, site):
    def publish(*numbers):
        posts = "".join(f"<item><title>Post {n}</title><link>/post/{n}</link></item>" for n in numbers)
        return site.serve("/feed", f'<rss version="2.0"><channel>{posts}</channel></rss>')

    for number in range(4):
        site.serve(f"/post/{number}", article(f"Post {number}"))
    feed = {"version": "https://jsonfeed.org/version/1.1", "items": [{"url": f"{site.base}/post/3"}]}
    feeds = (publish(0, 1), site.serve("/feed.json", json.dumps(feed)), f"{site.base}/dead")
    outlines = "".join(f'<outline xmlUrl="{url}"/>' for url in feeds)
    opml = write("feeds.opml", f'<opml><body><outline text="Harbour">{outlines}</outline></body></opml>')
    assert space.import_sources(opml).counts == {"new": 3, "failed": 1}
    assert len(space.list(tags=["harbour"])) == 3
    space.remove([f"{site.base}/post/0"])
    assert statuses(space.import_sources(publish(2, 1, 0))) == ["new", "same", "skipped"]
    assert [site.count(f"/post/{number}") for number in range(4)] == [1, 1, 1, 1]


def test_pages_and_identifiers_are_captured_singly_or_from_a_list(space, site, paper):
    paper()
    assert statuses(space.import_sources([site.serve("/a", article()), "doi:10.5555/Terns.21"])) == [
        "new",
        "new",
    ]
    assert (
        statuses(space.import_sources(write("list.txt", f"- 10.5555/terns.21\n{site.base}/a\n")))
        == ["same"] * 2
    )
