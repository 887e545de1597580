"""An agent's work, on both protocol versions."""

import asyncio
import re
import threading

import pytest
from loopback import HTML, article, long_article
from mcp.types import ElicitResult

from spaces import assert_sound, rows

pytestmark = [
    pytest.mark.anyio,
    pytest.mark.parametrize(("mode", "protocol"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")]),
]


async def test_search_fetch_read_on_cite_verify_refresh(connect, site, space, mode, protocol):
    url = site.serve("/long", long_article())
    link = f'<a class="result__a" href="{url}">A long read</a>'
    results = f'<div id="links"><div class="web-result">{link}</div></div>'
    async with connect(mode=mode, env={"WEBSPACE_SEARCH_DUCKDUCKGO_URL": site.serve("/s", results)}) as agent:
        assert agent.client.protocol_version == protocol
        assert url in await agent.call("search_web", query="tides", source="web")
        view = await agent.call("fetch_page", url=url)
        assert len(view) < 11_500
        assert view.endswith(f"... (truncated; full version saved to {space.list()[0].file})")
        source, offset = re.search(
            r'\[Continue: read_source\(source="(\w+)", offset=(\d+)\)\]', view
        ).groups()
        rest = space.read(source, offset=int(offset)).text[:500]
        assert rest in await agent.call("read_source", source=source, offset=int(offset))
        assert rest in await agent.call("fetch_page", url=url, start_index=int(offset), force=True)
        assert site.count("/long") == 1
        assert "Part 9" in await agent.call("find_in_sources", query='"Paragraph 9.3"')

        quote = "Paragraph 9.3 says that the tide rose again"
        assert (
            await agent.refusal("cite", source=source, quote=quote.replace("rose", "fell"))
            == "quote_not_found"
        )
        citation = (
            (await agent.call("cite", source=source, quote=quote)).split("\n", 1)[1].rpartition("\n")[0]
        )
        (space.path / "notes.md").write_text(citation)
        assert "1 ok" in await agent.call("verify_citations", files=["notes.md"])

        site.serve("/long", long_article().replace(quote, quote.replace("rose", "fell")))
        assert "1 citation outdated" in await agent.call("refresh_sources")
        assert "[-rose-]{+fell+}" in await agent.call("diff_source", source=source)


async def test_twenty_fetches_run_at_once(connect, site, space, mode, protocol):
    together = threading.Barrier(20, timeout=120)

    def page(handler):
        together.wait()
        return 200, HTML, article(f"Page {handler.path}")

    async with connect(mode=mode) as agent:
        calls = (agent.call("fetch_page", url=site.serve(f"/{n}", page), timeout=120) for n in range(20))
        views = await asyncio.gather(*calls)
    assert all(f"Title: Page /{n}\n" in view for n, view in enumerate(views))
    assert len(rows(space.path)) == 20
    assert_sound(space.path)


async def test_a_post_is_declined_and_then_accepted(connect, site, space, mode, protocol):
    url, asked = site.serve("/api", "created", 201), []
    answers = [
        ElicitResult(action="decline"),
        ElicitResult(action="accept", content={"confirm": False}),
        ElicitResult(action="accept", content={"confirm": True}),
    ]

    async def user(_, question):
        asked.append(question.message)
        return answers.pop(0)

    upload = space.path / "input/data.bin"
    upload.write_bytes(b"\0\1\2")
    post = {"url": url, "method": "POST", "multipart": {"files": [{"name": "f", "path": str(upload)}]}}
    async with connect(mode=mode, elicitation_callback=user) as agent:
        for _ in range(2):
            assert await agent.refusal("http_request", **post) == "confirmation_declined"
        assert site.hits == []
        assert "HTTP 201" in await agent.call("http_request", **post)
        assert "HTTP 201" in await agent.call("http_request", url=url)
    assert [hit.method for hit in site.hits] == ["POST", "GET"]
    assert len(asked) == 3
    assert f"POST {url}" in asked[0]
    assert str(upload) in asked[0]


async def test_a_client_that_cannot_ask_sends_no_post(connect, site, mode, protocol):
    granted = {"approval": {"action": "accept", "data": {"confirm": True}}, "confirm": True, "yes": True}
    async with connect(mode=mode) as agent:
        code = await agent.refusal("http_request", url=site.base, method="post", json={}, **granted)
    assert (code, site.hits) == ("confirmation_required", [])


async def test_a_long_call_reports_progress_and_can_be_cancelled(connect, site, space, mode, protocol):
    hung_up, reported = threading.Event(), asyncio.Event()

    def hangs(handler):
        handler.connection.recv(1)
        hung_up.set()

    site.serve("/docs/slow", hangs)
    start = site.serve("/docs/", article("Docs", 'See <a href="slow">the slow page</a>.'))

    async def on_progress(*_):
        reported.set()

    async with connect(mode=mode) as agent:
        call = agent.client.call_tool("crawl_site", {"url": start}, progress_callback=on_progress)
        crawl = asyncio.ensure_future(call)
        await asyncio.wait_for(reported.wait(), 120)
        while not site.count("/docs/slow"):
            await asyncio.sleep(0.05)
        crawl.cancel()
        # Well short of the 30 s after which it would give up by itself.
        assert await asyncio.to_thread(hung_up.wait, 20)
        assert "Docs" in await agent.call("list_sources")
    assert_sound(space.path)
