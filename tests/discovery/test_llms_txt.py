import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from loopback import HTML, article

from webspace import WebspaceError, urls
from webspace.capture import llms_txt

pytestmark = pytest.mark.usefixtures("llms_on")

TEXT = {"Content-Type": "text/plain"}
MARKDOWN = {"Content-Type": "text/markdown"}
COPY = "# Guide\n\nThis is the Markdown copy of the guide, which says how the tide tables are to be read.\n"


@pytest.fixture
def guide(site):
    site.serve("/llms.txt", "# Tides\n\n## Docs\n\n- [Guide](/docs/guide.md): how to\n", headers=TEXT)
    site.serve("/docs/guide.md", COPY, headers=TEXT)
    return site.serve("/docs/guide", article("Guide", "This is the HTML version."))


def test_a_listed_page_comes_from_its_copy_under_its_own_url(site, guide, space, ledger):
    page = space.fetch(guide)
    assert "Markdown copy" in page.text and (page.url, page.title) == (guide, "Guide")
    assert [hit.path for hit in site.hits] == ["/llms.txt", "/docs/guide.md"]
    assert [(row["url"], row["markdown_url"]) for row in ledger(space)] == [(guide, f"{guide}.md")]


@pytest.mark.parametrize("exists", [True, False])
def test_a_site_is_asked_once_by_threads_batches_and_processes(site, space, cli, exists):
    if exists:
        site.serve("/llms.txt", "# S\n" + "".join(f"- [P](/{n}.md)\n" for n in range(26)), headers=TEXT)
    pages = [site.serve(f"/{n}", article(f"Page {n}")) for n in range(26)]
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(space.fetch, pages[:16]))
    space.fetch_many(pages[16:25])
    assert cli("fetch", pages[25], cwd=space.path).code == 0
    assert site.count("/llms.txt") == 1 and site.hits[0].path == "/llms.txt"
    assert sum(hit.path.endswith(".md") for hit in site.hits) == 26 * exists


def test_the_answer_is_remembered_outside_a_space(site, guide, cli):
    assert all("Markdown copy" in cli("fetch", guide).out for _ in range(2))
    assert site.count("/llms.txt") == 1


@pytest.mark.parametrize(
    "reply",
    [
        (200, HTML, "<!doctype html><title>App</title>\n- [Guide](/docs/guide.md)"),
        (200, TEXT, "\ufeff <html><body>\n- [Guide](/docs/guide.md)"),
        (200, HTML, "Oops <b>\n- [Guide](/docs/guide.md)"),
        (200, TEXT, bytes(range(256)) * 50),
        (200, {"Content-Encoding": "gzip"}, "not gzip"),
        (302, {"Location": "/llms.txt"}, ""),
        (302, {"Location": "ftp://x"}, ""),
        (500, TEXT, "- [Guide](/docs/guide.md)"),
        lambda _: None,
    ],
)
def test_html_or_a_fault_is_no_llms_txt(site, guide, space, reply):
    site.routes["/llms.txt"] = reply
    assert "HTML version" in space.fetch(guide).text
    asked = site.count("/llms.txt")
    space.fetch(site.serve("/other", article()))
    assert (site.count("/llms.txt"), site.count("/docs/guide.md")) == (asked, 0)


def test_one_that_never_answers_is_given_up_and_not_asked_again(site, guide, space):
    site.serve("/llms.txt", lambda _: site.closing.wait() and None)
    assert "HTML version" in space.fetch(guide).text
    assert space.fetch(site.serve("/other", article())).status == "new"
    assert site.count("/llms.txt") == 1


@pytest.mark.parametrize(
    "reply",
    [
        (404, {}, "no"),
        (500, {}, "no"),
        (200, HTML, article("App")),
        (200, TEXT, ""),
        (200, MARKDOWN, "# Page Not Found\n"),
    ],
)
def test_a_bad_copy_gives_way_to_the_page(site, guide, space, reply):
    site.routes["/docs/guide.md"] = reply
    assert "HTML version" in space.fetch(guide).text


def test_markdown_is_asked_for(site, space):
    url = site.serve(
        "/a", lambda h: (200, MARKDOWN, COPY) if "text/markdown" in h.headers["Accept"] else None
    )
    assert "Markdown copy" in space.fetch(url).text


def test_it_can_be_turned_off(site, guide, open_space):
    assert "HTML version" in open_space({"fetch.llms_txt": False}).fetch(guide).text
    (hit,) = site.hits
    assert "markdown" not in hit.headers["accept"]


@pytest.mark.parametrize("options", [{"selector": "article"}, {"engine": "full"}])
def test_an_option_about_html_gets_the_html(site, guide, space, options):
    assert "HTML version" in space.fetch(guide, **options).text


def test_a_refusal_by_the_guard_is_not_remembered(site, guide, open_space, monkeypatch):
    monkeypatch.delenv("WEBSPACE_NETWORK_ALLOWED_HOSTS")
    with pytest.raises(WebspaceError, match="ssrf_blocked"):
        open_space().fetch(guide)
    assert "Markdown copy" in open_space(allow_hosts=[site.host]).fetch(guide).text


def forget(space):
    space._context.cache.delete(f"llms:{space.list()[0].url.removesuffix('/docs/guide')}")


def test_a_copy_outlasts_faults(site, guide, space, ledger):
    space.fetch(guide)
    forget(space)
    site.serve("/llms.txt", "", 500)
    assert space.refresh().sources[0].status == "same"
    site.serve("/docs/guide.md", "", 500)
    (revisit,) = space.refresh().sources
    assert revisit.status == "failed" and "--accept" in revisit.error.hint
    assert (len(ledger(space)), site.count("/docs/guide")) == (1, 0)
    assert space.refresh(accept=True).sources[0].status == "changed"


def test_the_browser_does_not_stand_in_for_a_copy(site, guide, open_space):
    space = open_space({"fetch.browser": "auto"})
    space.fetch(guide)
    site.serve("/docs/guide.md", lambda _: None)
    assert (space.refresh().sources[0].status, site.count("/docs/guide")) == ("failed", 0)


def test_a_withdrawn_copy_gives_way_for_good(site, guide, space):
    space.fetch(guide)
    del site.routes["/docs/guide.md"]
    assert space.refresh().sources[0].status == "changed"
    site.serve("/docs/guide.md", COPY, headers=TEXT)
    assert space.refresh().sources[0].status == "same"


def test_a_source_that_came_as_html_stays_html(site, guide, open_space):
    page = article("Guide")
    site.serve(
        "/docs/guide",
        lambda h: (200, MARKDOWN, COPY) if "markdown" in h.headers["Accept"] else (200, HTML, page),
    )
    open_space({"fetch.llms_txt": False}).fetch(guide)
    assert open_space().refresh().sources[0].status == "same"


@pytest.mark.parametrize(
    ("page", "listed", "found"),
    [
        ("/a.html", ["/a.md", "/a.html.md"], "/a.html.md"),
        ("/a.html", ["/a.md"], "/a.md"),
        ("/a", ["/a/index.md", "/a.md"], "/a.md"),
        ("/a/", ["/a.md", "/a/index.md"], "/a/index.md"),
        ("/a/", ["/a.md"], "/a.md"),
        ("/a/index.html", ["/a/index.md"], "/a/index.md"),
        ("/", ["/index.html.md"], "/index.html.md"),
        ("/a?v=2", ["/a.md"], None),
        ("/a#/route", ["/a.md"], None),
        ("/a", ["/ab.md", "/b/a.md", "/A.md", "/a"], None),
        ("/a.md", ["/a.md"], None),
    ],
)
def test_which_file_is_a_pages_copy(page, listed, found):
    copies = llms_txt.copies(f"https://x.example{path}" for path in listed)
    assert llms_txt.copy_of(f"http://www.x.example{page}", copies) == (found and f"https://x.example{found}")
    assert llms_txt.copy_of(f"https://y.example{page}", copies) is None


def test_relative_links_and_the_base_url_line():
    text = '# X\r\n\r\n## D\r\n* [A [beta]](a.md "A"): see\r\n- [Mail](mailto:a@x.example)\r\n'
    assert llms_txt.parse(text, "https://x.example/d/llms.txt") == ["https://x.example/d/a.md"]
    based = f"Base URL: https://x.example/v2\r\n{text}"
    assert llms_txt.parse(based, "https://x.example/llms.txt") == ["https://x.example/v2/a.md"]


def test_any_text_parses_and_every_copy_is_found_from_its_page():
    pieces = [
        "\n- [t](",
        "/a",
        "/index",
        ".html",
        ".md)",
        ")",
        "[",
        "(",
        "%",
        "//",
        ":",
        "é",
        "\nBase URL: ",
        "?q",
    ]
    rng, checked = random.Random(5), 0
    for _ in range(3000):
        listed = llms_txt.parse("".join(rng.choices(pieces, k=12)), "https://x.example/llms.txt")
        for copy in llms_txt.copies(listed).values():
            checked += 1
            assert llms_txt.copy_of(llms_txt.page_of(copy), llms_txt.copies([copy])) == copy
    assert checked > 50


def test_the_quick_way_to_resolve_a_link_agrees_with_the_parser():
    pieces = ["/", "/", "a", "B", ".", "..", "-", "~", "_", "1", "xn--", ".com", "%41", ":443", "?", "#"]
    rng, base = random.Random(7), "https://x.example:8443/d/llms.txt"
    for _ in range(5000):
        address = rng.choice(["", "/", "https://", "http://a."]) + "".join(rng.choices(pieces, k=4))
        with suppress(WebspaceError):
            quick = llms_txt.absolute(base, address)
            assert quick == urls.redact(quick) == urls.normalise(urls.join(base, address))
