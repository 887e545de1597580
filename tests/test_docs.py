"""The manual names everything that a user can meet."""

import re
from pathlib import Path

import pytest
from surface import commands, methods

from webspace import config
from webspace.mcp.tools import TOOLS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(path):
    headings = re.findall(r"(?m)^#+ (.*)", path.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def page(name):
    return (ROOT / "docs" / name).read_text()


@pytest.mark.parametrize("name", commands())
def test_each_command_has_a_row_with_all_of_its_flags(name):
    (row,) = re.findall(rf"^\| `{name}[ `].*", page("cli.md"), re.MULTILINE)
    flags = {option.opts[0] for option in commands()[name].params if option.opts[0].startswith("--")}
    named = set(re.findall(r"--[a-z-]+", row.replace("--no-", "--")))
    assert named == flags - {"--space", "--allow-host", "--json"}


def test_each_method_tool_and_setting_is_described():
    assert [name for name in methods() if not re.search(rf"[`.]{name}[`(]", page("api.md"))] == []
    assert [tool.__name__ for tool in TOOLS if f"`{tool.__name__}`" not in page("agents.md")] == []
    assert [key for key in config.known_settings() if f"`{key}`" not in page("settings.md")] == []


def test_each_error_code_is_described():
    source = "".join(path.read_text() for path in (ROOT / "webspace").rglob("*.py"))
    codes = set(re.findall(r'WebspaceError\(\s*"([a-z_]+)"', source))
    assert len(codes) > 20
    assert sorted(code for code in codes if f"`{code}`" not in page("errors.md")) == []


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_between_pages_lead_somewhere(path):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", path.read_text())
    links = [link.partition("#") for link in re.findall(r"\]\((?!https?:)([^)]+)", prose)]
    targets = [(path.parent / file if file else path, anchor) for file, _, anchor in links]
    assert [(file, a) for file, a in targets if not file.exists() or (a and a not in anchors(file))] == []
    assert path.name == "README.md" or f"(docs/{path.name})" in PAGES[0].read_text()


def test_the_asyncio_example_runs(site, space):
    from loopback import article

    (example,) = (
        code for code in re.findall(r"(?s)```python\n(.*?)```", page("agents.md")) if "asyncio" in code
    )
    url = site.serve("/", article())
    exec(example.replace("spaces/batteries", str(space.path)).replace("https://example.com/", url), {})
    assert [source.url for source in space.list()] == [url]
