"""Imports run one way, the heavy ones wait until they are needed, and each job stays in its layer."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest
from loopback import article

import webspace

PACKAGE = Path(webspace.__file__).parent
#: From the top down, as in docs/code.md. A module imports from its own folder, and from later rows.
ORDER = [
    {"__init__", "__main__"},
    {"cli"},
    {"mcp", "reader"},
    {"space", "standalone"},
    {"upkeep"},
    {"review"},
    {"audit"},
    {"bibliography"},
    {"discovery"},
    {"find"},
    {"library"},
    {"capture"},
    {"notes"},
    {"context"},
    {"net", "extract", "store"},
]
#: The last row. These may import each other.
BASICS = {
    "text",
    "errors",
    "clock",
    "config",
    "escaping",
    "hints",
    "programs",
    "results",
    "settings",
    "terminal",
    "urls",
}
ROW = {name: row for row, names in enumerate([*ORDER, BASICS]) for name in names}
MAX_PRIMITIVES = 25


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}".split(".") for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)


def test_imports_run_one_way():
    wrong = [
        f"{path.relative_to(PACKAGE)} imports {other}"
        for path in PACKAGE.rglob("*.py")
        for own in [path.relative_to(PACKAGE).parts[0].removesuffix(".py")]
        for package, other, *_ in (name for name in imported_modules(path) if len(name) > 1)
        if package == "webspace" and other not in (own, "__version__")
        if ROW[other] <= ROW[own] and not {own, other} <= BASICS and (own, other) != ("standalone", "space")
    ]
    assert wrong == []


def test_every_folder_is_a_subject_with_a_place_in_the_order():
    assert {path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in PACKAGE.rglob("*.py")} == set(
        ROW
    )
    assert len(list((PACKAGE / "text").rglob("*.py"))) <= MAX_PRIMITIVES


def test_the_tests_mirror_the_package():
    tests = Path(__file__).parent
    folders = {path.relative_to(tests).parts[0] for path in tests.glob("*/**/test_*.py")}
    assert folders - {"compatibility", "evaluation"} <= set(ROW)


def files_matching(pattern, outside=()):
    names = {path.relative_to(PACKAGE).as_posix(): path for path in PACKAGE.rglob("*.py")}
    return [
        n for n, path in names.items() if not n.startswith(outside) and re.search(pattern, path.read_text())
    ]


def test_nothing_tampers_with_the_host_program():
    assert files_matching(r"sys\.modules|os\.fork|[\"']fork[\"']") == []
    assert files_matching(r"import gc\b|from gc\b") == ["cli/main.py"]


def test_only_the_store_runs_git():
    assert (
        files_matching(
            r"require_git|repository\.(run|attempt)\(|(?m:^ *(import|from) git\b)|\[\"git\"", ("store/",)
        )
        == []
    )


def test_an_error_names_commands_and_options_only_as_parts_of_a_hint():
    def texts(node, is_advice=False):
        called = getattr(node.func, "id", "") if isinstance(node, ast.Call) else ""
        if isinstance(node, ast.Constant) and is_advice:
            yield str(node.value)
        for child in () if called == "InShell" else ast.iter_child_nodes(node):
            yield from texts(child, is_advice or called in ("WebspaceError", "require", "Hint"))

    wrong = [
        f"{path.relative_to(PACKAGE)}: {text}"
        for path in PACKAGE.rglob("*.py")
        if path.relative_to(PACKAGE).parts[0] not in ("cli", "mcp", "reader")
        for text in texts(ast.parse(path.read_text()))
        if re.search(r"`webspace |\s--[a-z]{2}", text) and not re.search("git |pip ", text)
    ]
    assert wrong == []


def modules_loaded_by(*arguments, cwd=None):
    command = [sys.executable, "-X", "importtime", "-m", "webspace", *arguments]
    listing = subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stderr
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in listing.splitlines()}


HEAVY = {"playwright", "mcp", "tqdm", "jinja2", "pypdfium2", "anydoc", "distributed", "protego"}
CORE = {"httpx", "git", "markdownify", "readability", "turbohtml", "filelock"}


@pytest.mark.parametrize("arguments", [["--help"], ["fetch", "--help"], ["list"]])
def test_a_light_command_imports_nothing_heavy(space, arguments):
    loaded = modules_loaded_by(*arguments, cwd=space.path)
    assert "click" in loaded
    assert not loaded & (HEAVY | CORE)


def test_a_plain_fetch_imports_only_what_it_uses(site, space):
    loaded = modules_loaded_by("fetch", site.serve("/", article()), cwd=space.path)
    assert "httpx" in loaded
    assert not loaded & (HEAVY | {"git", "markdownify", "bs4", "readability"})
