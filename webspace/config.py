"""Read settings: arguments, then the environment, then the space, then the user's config.toml."""

from __future__ import annotations

import dataclasses
import logging
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

from webspace.errors import WebspaceError, file_errors
from webspace.settings import HARMLESS, Secret, Settings

log = logging.getLogger("webspace")

_MAY_BE_ZERO = ("_minutes", "_hours", "_seconds")
_LARGEST_NUMBER = 10**9
_MAX_TOML_BYTES = 100_000
_MAX_TOML_DEPTH = 8
# Parsing a dotted key takes memory by the square of its parts, so a long one is refused beforehand.
_DEEP_KEY = re.compile(
    r"""^[ \t\[]*+(?:(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){50}""", re.M
)
_SWITCH = {
    "1": True,
    "true": True,
    "yes": True,
    "on": True,
    "0": False,
    "false": False,
    "no": False,
    "off": False,
}
# Any other variable that is empty counts as not set.
_OFF_WHEN_EMPTY = (
    "archive.url",
    "resolvers.crossref_url",
    "resolvers.europepmc_url",
    "resolvers.openalex_url",
    "resolvers.unpaywall_url",
)


def user_folder(kind: str) -> Path:
    """Where the user's `config`, `cache` or `data` lives."""
    if home := os.environ.get("WEBSPACE_HOME"):
        return Path(home).expanduser().absolute() / ("cache" if kind == "cache" else "")
    import platformdirs

    folder: Path = getattr(platformdirs, f"user_{kind}_path")("webspace", appauthor=False)
    return folder


def config_file() -> Path:
    return user_folder("config") / "config.toml"


def bundled_templates() -> Path:
    """`templates/` is inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parent
    return package / "templates" if (package / "templates").is_dir() else package.parent / "templates"


def read_toml(path: Path) -> dict[str, Any]:
    try:
        with file_errors():
            if path.stat().st_size > _MAX_TOML_BYTES:
                raise ValueError(f"it is larger than {_MAX_TOML_BYTES:,} bytes")
            text = path.read_text(encoding="utf-8-sig")
        if not _DEEP_KEY.search(text) and not is_deeper_than(table := tomllib.loads(text), _MAX_TOML_DEPTH):
            return table
        cause = "it is nested too deeply"
    except RecursionError:
        cause = "it is nested too deeply"
    except ValueError as error:
        cause = str(error)
    raise WebspaceError(
        "invalid_config", f"{path} is not valid TOML: {cause}.", "Correct it and save it as UTF-8."
    )


def is_deeper_than(value: object, levels: int) -> bool:
    """Whether parsed TOML or JSON nests more than this many tables and lists."""
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(is_deeper_than(item, levels - 1) for item in inner)


def load(from_space: Mapping[str, Any] | None = None, overrides: Mapping[str, Any] | None = None) -> Settings:
    path = config_file()
    values = _checked(read_toml(path) if path.is_file() else {}, str(path))
    for key, value in _checked(from_space or {}, "webspace.toml").items():
        if key.startswith(HARMLESS):
            values[key] = value
        else:
            log.warning("Ignored %s in webspace.toml: a space cannot set it. Put it in %s.", key, path)
    values |= _from_environment()
    values |= _checked(overrides or {}, "the settings argument")
    return _build(values)


def known_settings() -> dict[str, Any]:
    """Each dotted key and its type."""
    known: dict[str, Any] = {}
    for name, kind in get_type_hints(Settings).items():
        if dataclasses.is_dataclass(kind):
            known |= {f"{name}.{key}": inner for key, inner in get_type_hints(kind).items()}
        elif name != "secrets":
            known[name] = kind
    return known


_KNOWN = known_settings()


def _flatten(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _checked(table: Mapping[str, Any], origin: str) -> dict[str, Any]:
    values = {}
    for key, value in _flatten(table):
        if key.startswith("secrets.") and key.count(".") == 2:
            kind = get_type_hints(Secret).get(key.rpartition(".")[2])
        else:
            kind = _KNOWN.get(key)
        if kind is None:
            raise _unknown(key, origin)
        values[key] = _typed(key, value, kind, origin)
    return values


def _typed(key: str, value: Any, kind: Any, origin: str) -> Any:
    if get_origin(kind) is tuple:
        items = [value] if isinstance(value, str) else value
        if isinstance(items, list | tuple) and all(isinstance(item, str) for item in items):
            return tuple(items)
        wanted = "a list of strings"
    elif choices := get_args(kind):
        if isinstance(value, str) and value.lower() in choices:
            return value.lower()
        wanted = "one of " + ", ".join(choices)
    elif kind in (int, float):
        may_be_zero = key.endswith(_MAY_BE_ZERO)
        if type(value) in (int, kind) and (0 < value <= _LARGEST_NUMBER or (may_be_zero and not value)):
            return value
        wanted = f"a {'whole ' if kind is int else ''}number{', 0 or more' if may_be_zero else ' above 0'}"
        wanted += f", and at most {_LARGEST_NUMBER:,}" if type(value) in (int, kind) and value > 0 else ""
    elif isinstance(value, kind):
        return value
    else:
        wanted = "true or false" if kind is bool else "a string in quotes"
    raise WebspaceError("invalid_config", f"{key} in {origin} must be {wanted}.", "See docs/settings.md.")


def _from_environment() -> dict[str, Any]:
    values = {}
    for key, kind in _KNOWN.items():
        name = "WEBSPACE_" + key.replace(".", "_").upper()
        text = os.environ.get(name, "").strip()
        if text or (name in os.environ and key in _OFF_WHEN_EMPTY):
            values[key] = _typed(key, _from_text(text, kind), kind, f"${name}")
    return values


def _from_text(text: str, kind: Any) -> Any:
    if get_origin(kind) is tuple:
        return text.replace(",", " ").split()
    if kind is bool:
        return _SWITCH.get(text.lower(), text)
    try:
        return kind(text) if kind in (int, float) else text
    except ValueError:
        return text


def _build(values: dict[str, Any]) -> Settings:
    tree: dict[str, Any] = {}
    for key, value in values.items():
        *sections, name = key.split(".")
        table = tree
        for section in sections:
            table = table.setdefault(section, {})
        table[name] = value
    secrets = {name: Secret(**table) for name, table in tree.pop("secrets", {}).items()}
    defaults = Settings()
    for name, value in tree.items():
        if isinstance(value, dict):
            tree[name] = dataclasses.replace(getattr(defaults, name), **value)
    return Settings(**tree, secrets=secrets)


def _unknown(key: str, origin: str) -> WebspaceError:
    import difflib

    elsewhere = [known for known in _KNOWN if known.rpartition(".")[2] == key.rpartition(".")[2].lower()]
    close = elsewhere or difflib.get_close_matches(key.lower(), _KNOWN, n=1)
    hint = f"Did you mean {close[0]}?" if close else "docs/settings.md lists the settings."
    return WebspaceError("invalid_config", f"Unknown setting {key} in {origin}.", hint)
