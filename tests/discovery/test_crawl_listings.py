"""A crawl takes pages from sitemaps, feeds and llms.txt."""

import gzip

import pytest
from crawl_sites import TEXT, html, paths, put, urlset, words
from loopback import HTML

from webspace.discovery.crawling import sitemaps


def test_sitemaps_with_indexes_and_gzip(site, make_site, space):
    other = make_site()
    site.serve("/robots.txt", f"Sitemap: {site.base}/maps/index.xml", headers=TEXT)
    children = [
        f"{site.base}/maps/{name}" for name in ("index.xml", "a.xml.gz", "b.txt", "bad.xml.gz", "gone.xml")
    ]
    site.serve("/maps/index.xml", urlset(*children, kind=("sitemapindex", "sitemap")))
    listed = [put(site, "/docs/one"), put(site, "/shop/x"), put(other, "/docs/y")]
    site.serve("/maps/a.xml.gz", gzip.compress(urlset(*listed).encode()), headers={})
    site.serve("/maps/b.txt", f"\ufeff{put(site, '/docs/two')}\r\n\r\n", headers=TEXT)
    site.serve("/maps/bad.xml.gz", b"\x1f\x8bnot gzip")
    site.serve("/docs/sitemap.xml", urlset(put(site, "/docs/three")))
    result = space.crawl(put(site, "/docs/"))
    assert paths(result, site) == ["/docs/", "/docs/one", "/docs/three", "/docs/two"] and not other.hits
    assert [warning.split()[0] for warning in result.warnings] == children[3:]


FEEDS = {
    "sitemap": urlset("{}"),
    "rss": '<rss version="2.0"><channel><link>/</link><item><link>{}</link></item></channel></rss>',
    "atom": """<feed xmlns="http://www.w3.org/2005/Atom"><link href="/"/>
        <entry><link rel="edit" href="/docs/edit"/><link href="{}"/></entry></feed>""",
}


@pytest.mark.parametrize("form", FEEDS)
def test_robots_txt_may_name_a_sitemap_on_another_host_or_a_feed(site, make_site, space, form):
    cdn = make_site()
    part = cdn.serve("/part", FEEDS[form].format(put(site, "/docs/unlinked")))
    foreign = cdn.serve("/foreign", FEEDS[form].format(put(cdn, "/docs/x")))
    index = cdn.serve("/index", urlset(part, foreign, kind=("sitemapindex", "sitemap")))
    site.serve("/robots.txt", f"User-agent: *\nDisallow: /part\nSitemap: {index}", headers=TEXT)
    result = space.crawl(put(site, "/docs/"))
    assert (paths(result, site), result.warnings) == (["/docs/", "/docs/unlinked"], [])
    assert cdn.count("/docs/x") == 0


def test_a_named_sitemap_that_gives_nothing_is_reported(site, make_site, open_space):
    refused = make_site()
    named = [site.serve("/map", "<html>Welcome</html>"), refused.serve("/map", urlset())]
    site.serve("/robots.txt", "".join(f"Sitemap: {url}\n" for url in named), headers=TEXT)
    empty, blocked = open_space({"network.allowed_hosts": [site.host]}).crawl(put(site, "/")).warnings
    assert "lists no pages" in empty and "not in allowed_hosts" in blocked and not refused.hits


def test_a_copy_named_md_txt_is_the_same_page(site, llms_on, space):
    copy = site.serve("/docs/a.md.txt", f"# Copy of A\n\n{words('a')}\n", headers=TEXT)
    site.serve("/llms.txt", f"# Docs\n\n- [A]({copy})\n", headers=TEXT)
    put(site, "/docs/a")
    result = space.crawl(put(site, "/docs/", "a"))
    assert [(page.url.removeprefix(site.base), page.title) for page in result.pages[1:]] == [
        ("/docs/a", "Copy of A")
    ]
    assert (site.count("/docs/a"), site.count("/docs/a.md.txt")) == (0, 1)


@pytest.mark.parametrize("start", ["/", "/sitemap.xml"])
def test_a_sitemap_serves_without_a_start_page(site, space, start):
    site.serve("/sitemap.xml", urlset(put(site, "/one")))
    assert paths(space.crawl(site.base + start), site) == ["/one"]


def test_a_damaged_sitemap_gives_only_its_own_addresses(tmp_path):
    (tmp_path / "secret").write_text("hush")
    whole = urlset("http://x.example/a?b=1&amp;c=2", "<![CDATA[http://x.example/b]]>", "&e;").encode()
    whole = whole.replace(b"?><", f'?><!DOCTYPE u [<!ENTITY e SYSTEM "{tmp_path}/secret">]><'.encode(), 1)
    whole = whole.replace(
        b"</url>", b'<i:image xmlns:i="i"><i:loc>http://x.example/i</i:loc></i:image></url>'
    )
    expected = ["http://x.example/a?b=1&c=2", "http://x.example/b"]
    assert sitemaps.parse(whole)["pages"] == expected
    for length in range(len(whole)):
        assert set(sitemaps.parse(whole[:length])["pages"]) <= set(expected)


@pytest.mark.parametrize("start", ["/docs/", "/docs/llms.txt"])
def test_llms_txt_gives_pages_by_their_copies(site, llms_on, space, start):
    site.serve(
        "/docs/llms.txt",
        "# D\n- [A](a.md)\n- [B](b.html.md)\n- [C](c)\n- [Top](./)\n- [X](/x.md)",
        headers=TEXT,
    )
    site.serve("/docs/a.md", f"# A\n\n{words(1)} [B](b.html.md) [D](d)", headers=TEXT)
    site.serve("/docs/b.html.md", f"# B\n\n{words(2)}", headers=TEXT)
    for path in ("/docs/c", "/docs/d"):
        put(site, path)
    put(site, "/docs/", "a/", "b.html")
    result = space.crawl(site.base + start)
    first = "/docs/a/" if start == "/docs/" else "/docs/a"
    assert (
        paths(result, site) == ["/docs/", first, "/docs/b.html", "/docs/c", "/docs/d"] and not result.failed
    )
    assert max(site.count(hit.path) for hit in site.hits) == 1


def test_a_site_that_answers_in_markdown_is_still_walked_by_its_menu(site, llms_on, space):
    page, copy = (200, HTML, html("Top", "a")), (200, {"Content-Type": "text/markdown"}, "# Top\n\nHello.")
    put(site, "/a")
    start = site.serve("/", lambda handler: copy if "markdown" in handler.headers["Accept"] else page)
    assert paths(space.crawl(start), site) == ["/", "/a"]
