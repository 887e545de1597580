"""The Python API as an editor, `help()` and a type checker see it."""

import inspect
import pickle
import re
import subprocess
import sys
import typing
from pathlib import Path

import jedi
import pytest
from loopback import long_article
from surface import defaults, methods, result_types

import webspace
from spaces import calls, fails_with
from webspace.capture.fetch import request_and_view
from webspace.hints import Call, Command, Hint, InShell, Option, Wording
from webspace.mcp.wording import ToolWording

ROOT = Path(__file__).parents[1]
OPERATIONS = sorted(methods().keys() - {"open", "create", "close"})


def test_an_editor_completes_a_result():
    script = jedi.Script("import webspace\nwebspace.Space.open().fetch('u').", project=jedi.Project(ROOT))
    assert {"text", "next_offset", "to_dict"} <= {completion.name for completion in script.complete()}


def test_a_misspelt_option_is_a_type_error(tmp_path):
    program = tmp_path / "program.py"
    program.write_text("import webspace\nwebspace.Space.open(setings={})\nwebspace.Space.open(settings={})")
    checked = subprocess.run(
        [sys.executable, "-m", "mypy", program], cwd=ROOT, capture_output=True, text=True
    )
    assert re.findall(r"program.py:(\d): error: Unexpected keyword", checked.stdout) == ["2"], checked.stdout


@pytest.mark.parametrize(
    "function",
    [*methods().values(), webspace.Space.__init__, webspace.fetch, webspace.convert],
    ids=lambda f: f.__qualname__,
)
def test_help_explains_every_parameter(function):
    parameters = inspect.signature(function).parameters.keys() - {"self"}
    assert "ctx" not in parameters
    assert set(re.findall(r"(?m)^    (\w+): ", inspect.getdoc(function))) == parameters
    assert "return" in typing.get_type_hints(function)


@pytest.mark.parametrize("name", OPERATIONS)
def test_a_method_passes_on_every_argument_and_has_its_operations_defaults(name):
    # What the facade or the reader hands to an operation, and no caller does.
    internal = ("options", "arguments", "batch_type", "as_html", "place")

    class Recorder(webspace.Space):
        def _run(self, operation, /, *arguments, **options):
            return operation, [*arguments, *(value for key, value in options.items() if key not in internal)]

        def _worded_for(self, receive):
            return receive

    own = {key: value for key, value in defaults(methods()[name]).items() if key not in internal}
    with Recorder(None) as recorder:
        operation, passed = getattr(recorder, name)(**{key: key for key in own})
    assert [value[0] if isinstance(value, list) else value for value in passed] == list(own)
    theirs = defaults(request_and_view if name == "fetch" else operation)
    assert own == {key: value for key, value in theirs.items() if key not in internal}


def test_every_result_type_can_be_imported():
    assert [kind for kind in result_types() if getattr(webspace, kind.__name__, None) is not kind] == []


def test_results_and_errors_hold_plain_strings(site, space):
    page = space.fetch(site.serve("/", long_article()), max_chars=500)
    assert f"[Continue: webspace read {page.id} --offset {page.next_offset}]" in page.text
    with fails_with("unknown_source") as caught:
        space.read("nothing")
    assert {type(page.text), type(caught.value.hint)} == {str}


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("read", ["nothing"]),
        ("tag", ["nothing"]),
        ("remove", ["nothing"]),
        ("log", ["nothing"]),
        ("templates", ["x"]),
        ("fetch", ["ftp://x"]),
    ],
)
def test_a_failure_is_logged_once(space, name, arguments):
    with pytest.raises(webspace.WebspaceError) as caught:
        getattr(space, name)(*arguments)
    assert [(call["tool"], call["error"]["code"]) for call in calls(space.path)] == [
        (name, caught.value.code)
    ]


@pytest.mark.parametrize(
    ("part", "in_shell", "for_model"),
    [
        (Option("force", True), "--force", "force=true"),
        (Option("max_chars"), "--max-chars", "max_length"),
        (Command("list"), "`webspace list`", "list_sources"),
        (
            Command("check", repair=True),
            "`webspace check --repair`",
            "`webspace check --repair` (which the user runs)",
        ),
        (
            Call("fetch", "http://a.example/?b c", offset=0),
            "webspace --space s fetch 'http://a.example/?b c' --offset 0",
            'fetch_page(url="http://a.example/?b c", start_index=0)',
        ),
        (InShell("--json has all", "Narrow it"), "--json has all", "Narrow it"),
        ("a page that says --force", "a page that says --force", "a page that says --force"),
    ],
)
def test_each_front_words_a_hint(part, in_shell, for_model):
    hint = pickle.loads(pickle.dumps(Hint(part)))
    assert (Wording(space="s").word(hint), ToolWording().word(hint)) == (in_shell, for_model)
