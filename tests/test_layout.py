"""Imports run one way, and the heavy ones wait until they are needed."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest
from loopback import article

import webspace

PACKAGE = Path(webspace.__file__).parent
LAYERS = [
    {"errors", "clock", "config", "results", "settings", "terminal", "urls"},
    {"net", "extract", "store", "text"},
    {"providers"},
    {"ops"},
    {"space", "standalone"},
    {"mcp"},
    {"cli"},
    {"__init__", "__main__"},
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        yield from (name.split(".")[1] for name in names if name.startswith("webspace."))


def test_imports_run_one_way():
    wrong = [
        f"{path.relative_to(PACKAGE)} imports {other}"
        for path in PACKAGE.rglob("*.py")
        for own in [path.relative_to(PACKAGE).parts[0].removesuffix(".py")]
        for other in set(imported_parts(path)) - {own, "__version__"}
        if LEVEL[other] > LEVEL[own] or LEVEL[other] == LEVEL[own] == 1
    ]
    assert wrong == []


def modules_loaded_by(*arguments, cwd=None):
    command = [sys.executable, "-X", "importtime", "-m", "webspace", *arguments]
    listing = subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stderr
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in listing.splitlines()}


HEAVY = {"playwright", "mcp", "rich", "jinja2", "pypdfium2", "python_calamine", "distributed", "protego"}
CORE = {"httpx", "git", "markdownify", "readability", "turbohtml", "filelock"}


@pytest.mark.parametrize("arguments", [["--help"], ["fetch", "--help"], ["list"]])
def test_a_light_command_imports_nothing_heavy(space, arguments):
    loaded = modules_loaded_by(*arguments, cwd=space.path)
    assert "click" in loaded
    assert not loaded & (HEAVY | CORE)


def test_a_plain_fetch_imports_only_what_it_uses(site, space):
    loaded = modules_loaded_by("fetch", site.serve("/", article()), cwd=space.path)
    assert "httpx" in loaded
    assert not loaded & HEAVY
