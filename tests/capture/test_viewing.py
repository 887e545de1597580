import json
import shlex

from loopback import article, long_article

from spaces import calls, fails_with

LINKED = article(
    "Links", 'See <a href="/near">the pier</a> and <a href="https://example.org/far">the coast</a> for more.'
)


def test_a_cut_view_says_how_to_go_on(site, space, cli):
    page = space.fetch(site.serve("/", long_article()))
    *_, size, outline, command, last = page.text.splitlines()
    assert last == f"... (truncated; full version saved to {page.file})"
    assert 9000 < page.next_offset <= 10_000
    assert str(page.chars) in size
    assert "Part 11" in outline
    assert calls(space.path)[0]["shown"] == page.next_offset
    arguments = shlex.split(command.removeprefix("[Continue: webspace ").removesuffix("]"))
    rest = cli(*arguments, "--json", cwd=space.path / "input").json
    assert rest["text"] == space.read(page.id, all=True).text[page.next_offset : rest["next_offset"]]


def test_the_pages_add_up_with_no_network(site, space):
    page = space.fetch(site.serve("/", long_article()))
    site.close()
    pieces, offset = [], 0
    while offset is not None:
        excerpt = space.read(page.id[:5], offset=offset, max_chars=3000)
        pieces.append(excerpt.text)
        offset = excerpt.next_offset
    assert len(pieces) > 9
    assert (space.path / page.file).read_text().endswith("---\n\n" + "".join(pieces))


def test_section_and_outline(site, space):
    page = space.fetch(site.serve("/", long_article()))
    section = space.read(page.file, section="part 1").text
    assert section.startswith("## Part 1\n")
    assert "Paragraph 1.7" in section
    assert "Part 2" not in section
    assert len(space.read(page.url, outline=True).text.splitlines()) == 13
    with fails_with("unknown_section"):
        space.read(page.id, section="Appendix")
    with fails_with("invalid_argument"):
        space.read(page.id, offset=10**6)


def test_links_are_trimmed_in_the_view_only(site, space):
    url = site.serve("/", LINKED)
    assert "See the pier and the coast" in space.fetch(url, links="none").text
    assert f"[the pier]({site.base}/near) and the coast" in space.fetch(url, links="site").text
    assert "[the coast](https://example.org/far)" in space.read(url).text


def test_keep_links_lists_the_navigation_even_from_the_cache(site, space):
    url = site.serve("/page", LINKED)
    for _ in range(2):
        listing = space.fetch(url, keep_links=True).text.partition("## Links on this site")[2]
        assert f"[About]({site.base}/about)" in listing
        assert "example.org" not in listing


def test_formats(site, space):
    url = site.serve("/", article("Tags", "Write &lt;script&gt;alert(1)&lt;/script&gt; with care."))
    html = space.fetch(url, format="html").text
    assert "<h1>Tags</h1>" in html
    assert "&lt;script&gt;" in html
    assert json.loads(space.fetch(url, format="json").text)["headings"] == [{"level": 1, "title": "Tags"}]


def test_control_characters_never_reach_the_terminal(site, space, cli):
    plain = site.serve(
        "/a", "fine words " * 50 + "\x1b]0;owned\x07 \x1b[2J", headers={"Content-Type": "text/plain"}
    )
    html = site.serve("/b", article("A\x1b[31m title", "Bell\x07 and \x9b2J."))
    for arguments in (
        ("fetch", plain, html),
        ("list",),
        ("log",),
        ("read", plain),
        ("fetch", html, "--json"),
    ):
        run = cli(*arguments, cwd=space.path)
        assert run.code == 0
        assert not {"\x1b", "\x07", "\x9b"} & set(run.out + run.err)
