"""The public surface, read from the code. Run this file to pin what has been added to it."""

import dataclasses
import importlib
import inspect
import pkgutil
from pathlib import Path

import click

import webspace
from webspace import config
from webspace.cli.main import cli
from webspace.mcp.tools import TOOLS

PINNED = Path(__file__).with_name("compatibility") / "surface.txt"
REQUIRED = inspect.Parameter.empty


def commands():
    return {name: cli.get_command(None, name) for name in cli.list_commands(None)}


def methods():
    public = (name for name in dir(webspace.Space) if not name.startswith("_"))
    return {name: member for name in public if callable(member := getattr(webspace.Space, name))}


def defaults(function):
    parameters = inspect.signature(function).parameters
    return {name: p.default for name, p in parameters.items() if name not in ("self", "ctx", "approval")}


def _arguments(kind, name, function):
    yield f"{kind} {name}"
    positions = list(defaults(function))
    for argument, default in defaults(function).items():
        by_position = inspect.signature(function).parameters[argument].kind < inspect.Parameter.KEYWORD_ONLY
        place = f" at {positions.index(argument)}" if by_position and kind == "api" else ""
        yield f"{kind} {name} {argument}{'' if default is REQUIRED else f'={default!r}'}{place}"


def _flags(name, command):
    yield f"cli {name}"
    for parameter in command.params:
        choices = parameter.type.choices if isinstance(parameter.type, click.Choice) else ()
        for spelling in (*parameter.opts, *parameter.secondary_opts):
            yield from (f"cli {name} {spelling} {choice}".strip() for choice in ("", *choices))


def _results(kind=webspace.Result):
    for subclass in kind.__subclasses__():
        yield subclass
        yield from _results(subclass)


def result_types():
    for module in pkgutil.walk_packages(webspace.__path__, "webspace."):
        if module.name == "webspace.__main__":
            continue
        importlib.import_module(module.name)
    return list(_results())


def surface():
    lines = {f"api {name}" for name in webspace.__all__}
    lines |= {f"api Space.{name}" for name in dir(webspace.Space) if not name.startswith("_")}
    functions = {name: getattr(webspace, name) for name in ("convert", "fetch", "spaces", "Space")}
    for name, function in (functions | {f"Space.{name}": m for name, m in methods().items()}).items():
        lines.update(_arguments("api", name, function))
    for name, command in {"webspace": cli, **commands()}.items():
        lines.update(_flags(name, command))
    for tool in TOOLS:
        lines.update(_arguments("mcp", tool.__name__, tool))
    for kind in (webspace.Document, *result_types()):
        lines |= {f"field {kind.__name__}.{f.name}" for f in dataclasses.fields(kind) if f.name[0] != "_"}
    return lines | {f"setting {key}" for key in config.known_settings()}


if __name__ == "__main__":
    pinned = set(PINNED.read_text().splitlines()) if PINNED.exists() else set()
    PINNED.write_text("".join(f"{line}\n" for line in sorted(pinned | surface())))
