from loopback import article

import webspace
from spaces import git
from webspace.capture.images import kept_image

PNG = b"\x89PNG\r\n\x1a\n" + bytes(3000)


def page_with(site, *sources):
    figures = (
        f'<figure><img src="{src}" alt="Chart {src}" width="600" height="400"></figure>' for src in sources
    )
    return site.serve("/a", article("Tides", "The charts show the tides of the year. " * 5, *figures))


def test_only_pictures_are_kept_and_only_when_asked_and_through_the_guard(space, site):
    chart = site.serve("/chart_(1).png", PNG, headers={"Content-Type": "application/octet-stream"})
    site.serve("/wall.png", "<html>Sign in</html>", headers={"Content-Type": "image/png"})
    url = page_with(site, "/chart_(1).png", "/wall.png", "/missing.png", "http://other.invalid/b.png")
    space.fetch(url)
    assert len(site.hits) == 1
    page = space.fetch(url, images=True)
    path, media_type = kept_image(space._context.store, page.id, chart)
    assert (path.read_bytes(), media_type, len(list(path.parent.iterdir()))) == (PNG, "image/png", 1)
    assert "Kept 1 of 4 pictures" in str(page) and "allowed_hosts" in str(page)
    assert git(space.path, "status", "--porcelain") == ""
    space.fetch_many([url], images=True)
    assert site.count("/chart_(1).png") == 1


def test_a_page_has_a_limit(space, site):
    url = page_with(site, *(site.serve(f"/{n}.png", PNG, headers={}) for n in range(5)))
    with webspace.Space(space.path, settings={"fetch.max_images_mb": 0.006}) as small:
        assert "Kept 2 of 5" in str(small.fetch(url, images=True))


def test_refresh_gets_a_changed_pages_pictures_again(space, site):
    chart = site.serve("/chart.png", PNG, headers={})
    page = space.fetch(page_with(site, "/chart.png"), images=True)
    site.serve("/chart.png", PNG + b"next year", headers={})
    page_with(site, "/chart.png", site.serve("/more.png", PNG, headers={}))
    assert [revisit.status for revisit in space.refresh().sources] == ["changed"]
    assert kept_image(space._context.store, page.id, chart)[0].read_bytes().endswith(b"next year")


def test_a_picture_is_found_however_markdown_writes_it(space, site):
    for name in "abc":
        site.serve(f"/docs/{name}.png", PNG, headers={})
    text = "# Tides\n\n[![Chart [1]](a.png)](/full) ![Second][b] `![Code](c.png)`\n\n[b]: /docs/b.png\n"
    url = site.serve("/docs/tides.md", text, headers={"Content-Type": "text/markdown"})
    assert "Kept 2 of 2 pictures" in str(space.fetch(url, images=True))
