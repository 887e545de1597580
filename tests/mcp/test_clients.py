"""What real clients and models do: pad their arguments, and give up on a slow call."""

import re
import time

import mcp
import pytest
from loopback import HTML, article

from webspace.mcp import calls
from webspace.mcp.blanks import without_blanks
from webspace.mcp.server import Server

pytestmark = pytest.mark.anyio

BLANKS = {"string": "", "integer": 0, "number": 0, "object": {}, "array": [], "boolean": False}


@pytest.mark.parametrize("with_null", [False, True])
async def test_blank_arguments_are_not_given(site, space, with_null):
    url = site.serve("/docs/", article("Docs", '<p><a href="/docs/a">More</a></p>'))
    site.serve("/docs/a", article("More"))
    given = {
        "fetch_page": {"url": url},
        "crawl_site": {"url": url},
        "http_request": {"url": url},
        "download_file": {"url": url},
        "read_source": {"source": url},
        "find_in_sources": {"query": "harbour"},
        "cite": {"source": url, "quote": "The harbour office"},
        **{
            name: {}
            for name in (
                "list_sources",
                "verify_citations",
                "refresh_sources",
                "diff_source",
                "html_template",
            )
        },
    }
    async with mcp.Client(Server(space)) as client:
        schemas = {tool.name: tool.input_schema["properties"] for tool in (await client.list_tools()).tools}
        for name, arguments in given.items():
            padding = {
                key: None if with_null else BLANKS.get(kind.get("type"), {})
                for key, kind in schemas[name].items()
            }
            result = await client.call_tool(name, padding | arguments)
            assert not result.is_error, (name, result.content[0].text)
    assert len(space.list()) == 2


def test_a_blank_that_is_a_choice_is_kept():
    assert without_blanks("crawl_site", {"url": "u", "depth": 0}) == {"url": "u", "depth": 0}
    assert "json" in without_blanks("http_request", {"url": "u", "method": "POST", "json": {}, "form": {}})


async def test_a_refresh_that_runs_out_of_time_says_how_to_go_on(site, space, monkeypatch):
    space.fetch_many([site.serve(f"/{name}", article(name)) for name in ("quick", "slow")])
    site.serve("/slow", lambda _: site.closing.wait(60) and None)
    monkeypatch.setattr(calls, "BUDGET_SECONDS", 4)
    async with mcp.Client(Server(space)) as client:
        first = (await client.call_tool("refresh_sources", {})).content[0].text
        assert "Revisited 1 source: 1 same" in first
        (since,) = re.findall(r'</untrusted-\w+>\n.*1 source left.*older_than="(.+)"', first)
        site.serve("/slow", lambda _: (200, HTML, article("slow", "It has changed since.")))
        second = (await client.call_tool("refresh_sources", {"older_than": since})).content[0].text
    assert "Revisited 1 source: 1 changed" in second


async def test_work_that_cannot_stop_early_is_cancelled(space, monkeypatch):
    def endless(_):
        while True:
            calls.clock.check_cancelled()
            time.sleep(0.01)

    monkeypatch.setattr(calls, "LIMIT_SECONDS", 0.1)
    running = calls.Calls(space)
    with pytest.raises(calls.WebspaceError, match="stopped after"):
        await running.run(endless)
    running.close()


def test_a_container_of_blanks_is_blank():
    assert without_blanks("refresh_sources", {"sources": [""]}) == {}
    assert without_blanks("http_request", {"url": "u", "multipart": {"fields": {}, "files": []}}) == {
        "url": "u"
    }


async def test_an_argument_that_the_tool_lacks_is_named(site, space):
    source = space.fetch(site.serve("/", article())).id
    async with mcp.Client(Server(space)) as client:
        wrong = await client.call_tool("tag_source", {"source": source, "add": ["birds"]})
        right = await client.call_tool("tag_source", {"source": source, "tags": ["birds"]})
    assert wrong.content[-1].text == "Ignored: add. tag_source takes: source, tags, remove, note."
    assert "Ignored" not in right.content[-1].text
