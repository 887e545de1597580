"""The API, the command and the server offer the same options with the same defaults."""

import asyncio

import pytest
from surface import REQUIRED, commands, defaults, methods

import webspace
from webspace.capture.fetch import FetchOptions
from webspace.mcp import tools
from webspace.mcp.calls import RENAMED

COMMON_FLAGS = {"space", "allow_host", "as_json"}
#: Python objects, which a command makes from its own flags.
ONLY_IN_PYTHON = {"progress", "executor", "confirm", "capture_output", "on_result"}
ONLY_FLAGS = {"show_all", "scheduler", "yes", "listing"}
METHOD_OF = {"import": "import_sources"}
NO_METHOD = {"init", "spaces", "demo", "convert", "mcp", "serve", "completion"}
NO_COMMAND = {"open", "create", "close", "fetch_many", "save_note", "record_verdicts", "explain"}
#: Each tool's operation, and the options that are the user's to give, or of no use to a model.
TOOLS = {
    "search_web": ("search", {"capture"}),
    "fetch_page": ("fetch", {"accept", "screenshot", "private"}),
    "browse_web": (
        "browse",
        {"accept", "screenshot", "headless", "engine", "links", "offset", "need", "private"},
    ),
    "download_file": ("download", {"accept", "private"}),
    "http_request": ("request", set()),
    "public_api_list": ("apis", {"force"}),
    "html_template": ("templates", set()),
    "crawl_site": ("crawl", {"jobs", "private", "signed_in"}),
    "read_source": ("read", {"all"}),
    "find_in_sources": ("find", {"all_spaces", "removed"}),
    "list_sources": ("list", {"removed", "uncaptured"}),
    "cite": ("cite", set()),
    "verify_citations": ("verify", set()),
    "audit_claims": ("audit", {"output", "signed_in"}),
    "record_verdicts": ("record_verdicts", {"by", "agent"}),
    "save_note": ("save_note", set()),
    "tag_source": ("tag", set()),
    "refresh_sources": ("refresh", {"accept", "offline", "jobs"}),
    "diff_source": ("diff", {"all"}),
}


def options_of(name):
    return {
        option: default
        for option, default in defaults(methods()[METHOD_OF.get(name, name)]).items()
        if option not in ONLY_IN_PYTHON
    }


def unset_as_none(options):
    return {name: None if value in (REQUIRED, (), []) else value for name, value in options.items()}


def test_every_operation_is_a_command():
    assert methods().keys() - NO_COMMAND == {
        METHOD_OF.get(name, name) for name in commands().keys() - NO_METHOD
    }


@pytest.mark.parametrize("name", sorted(commands().keys() - NO_METHOD))
def test_a_command_has_its_operations_options(name):
    with commands()[name].make_context(name, [], resilient_parsing=True) as parsed:
        flags = {key: value for key, value in parsed.params.items() if key not in COMMON_FLAGS | ONLY_FLAGS}
    options = options_of(name)
    if "urls" in flags:
        flags["url"] = flags.pop("urls")
    if name == "fetch":
        # Left unset, the command is brief for a long list. Its --archived takes a date, or none.
        options |= {"jobs": options_of("fetch_many")["jobs"], "brief": None, "archived": None}
    assert unset_as_none(flags) == unset_as_none(options)


def test_every_way_to_fetch_takes_the_same_options():
    assert FetchOptions.__annotations__.keys() == options_of("fetch").keys() - {"url"}


@pytest.mark.parametrize("tool", tools.TOOLS, ids=lambda tool: tool.__name__)
def test_a_tool_has_its_operations_options(tool):
    operation, withheld = TOOLS[tool.__name__]
    options = options_of(operation)
    assert withheld <= options.keys()
    offered = {RENAMED.get(name, name): default for name, default in defaults(tool).items()}
    if tool is tools.audit_claims:
        del offered["limit"], offered["offset"]
    assert offered == {name: default for name, default in options.items() if name not in withheld}


def test_the_server_lists_exactly_these_tools():
    from webspace.mcp.server import Server

    with webspace.Space(None) as nowhere:
        assert [tool.name for tool in asyncio.run(Server(nowhere).list_tools())] == list(TOOLS)
