"""Say what this machine has, what it lacks, and how to get that. Connects to no site."""

from __future__ import annotations

import importlib.util
import os
import platform
import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from typing import Literal, TypeAlias

from webspace import __version__, config, urls
from webspace.clock import Deadline
from webspace.errors import WebspaceError, file_errors
from webspace.hints import Command, Hint, Option
from webspace.net.browser import machine
from webspace.net.browser.profile import profile_folder
from webspace.net.guard import HostRule
from webspace.net.transport import proxy_for
from webspace.ops.common.context import Context
from webspace.results import Result, counted
from webspace.store.repository import git_version

_LAUNCH_SECONDS = 60

#: Gives what it found, or raises what is wrong.
_Probe: TypeAlias = Callable[[Context], str]


@dataclass(frozen=True, kw_only=True)
class Finding(Result):
    name: str
    #: `missing` costs one feature; `error` stops webspace from working.
    status: Literal["ok", "missing", "error"]
    detail: str
    hint: str = ""

    def __str__(self) -> str:
        return f"{self.status:8}{self.name:10}{self.detail}" + (f"\n{'':18}{self.hint}" if self.hint else "")


@dataclass(frozen=True, kw_only=True)
class Diagnosis(Result):
    checks: list[Finding]

    @property
    def failed(self) -> bool:
        return any(check.status == "error" for check in self.checks)

    def __str__(self) -> str:
        return "\n".join(map(str, self.checks))


def doctor(ctx: Context) -> Diagnosis:
    """Check git, the browser (by starting it), the display, the settings and the optional extras."""
    probes: list[tuple[str, _Probe, str | None]] = [
        ("webspace", lambda _: f"{__version__}, on Python {platform.python_version()}", None),
        ("config", _config, None),
        ("space", _space, None),
        ("git", lambda _: git_version(), None),
        ("sqlite", _sqlite, "`find` needs it."),
        ("browser", _browser, "Without one, pages are fetched but not rendered; all else works."),
        ("display", _display, Hint("`login URL` and ", Option("headless", False), " need one.")),
        ("profile", _profile, "The browser needs it."),
        ("network", _network, None),
        ("secrets", _secrets, "`request` cannot use it."),
        ("mcp", lambda _: _extra("mcp", "mcp"), Hint(Command("mcp"), " needs it.")),
        ("dask", lambda _: _extra("distributed", "dask"), Hint("Only ", Option("scheduler"), " needs it.")),
    ]
    diagnosis = Diagnosis(checks=[_finding(ctx, *probe) for probe in probes])
    ctx.log("doctor", status="error" if diagnosis.failed else "ok")
    return diagnosis


def _finding(ctx: Context, name: str, probe: _Probe, cost: str | None) -> Finding:
    try:
        with file_errors():
            return Finding(name=name, status="ok", detail=probe(ctx))
    except WebspaceError as error:
        if error.code == "cancelled":
            raise
        detail = f"{error.message} {cost or ''}".strip()
        return Finding(name=name, status="missing" if cost else "error", detail=detail, hint=error.hint)


def _config(_: Context) -> str:
    path = config.config_file()
    return str(path) if path.is_file() else f"the defaults; settings would go in {path}"


def _space(ctx: Context) -> str:
    if ctx.store is None:
        return Hint("none here, so nothing would be stored; ", Command("init", "NAME"), " makes one")
    return f"{ctx.store.root}{'' if os.access(ctx.store.root, os.W_OK) else ' (read-only)'}"


def _sqlite(_: Context) -> str:
    try:
        with closing(sqlite3.connect(":memory:")) as database:
            database.execute("CREATE VIRTUAL TABLE probe USING fts5(text)")
    except sqlite3.Error:
        raise WebspaceError(
            "missing_extra",
            "This Python's SQLite has no FTS5.",
            "Use a Python from python.org or your system.",
        ) from None
    return f"{sqlite3.sqlite_version}, with FTS5"


def _browser(ctx: Context) -> str:
    program = machine.find_browser(ctx.settings.browser.path)
    version = ctx.browser.version(Deadline(_LAUNCH_SECONDS))
    return f"{program} {version}, sandbox {'on' if machine.can_sandbox() else 'off, because this is root'}"


def _display(_: Context) -> str:
    if not machine.has_display():
        hint = Hint(Command("login", cookies="FILE"), " signs in without one.")
        raise WebspaceError("no_display", "There is no display.", hint)
    return os.environ.get("WAYLAND_DISPLAY") or os.environ.get("DISPLAY") or "the desktop"


def _profile(ctx: Context) -> str:
    folder = profile_folder(ctx.settings.browser.profile)
    return f"{folder}, signed in to {counted(len(ctx.browser.jar.signed_in_sites()), 'site')}"


def _network(ctx: Context) -> str:
    network = ctx.settings.network
    for entry in network.allowed_hosts:
        HostRule.parse(entry)
    proxy = proxy_for("https://example.com/", network.proxy)
    listed = ", ".join(network.allowed_hosts)
    reach = f"only {listed or 'no host'}" if network.only_allowed_hosts else "public addresses"
    reach += f" and {listed}" if listed and not network.only_allowed_hosts else ""
    return f"may reach {reach}" + (f", through {urls.origin(proxy)}" if proxy else "")


def _secrets(ctx: Context) -> str:
    for name, secret in ctx.settings.secrets.items():
        if not [HostRule.parse(entry) for entry in secret.hosts]:
            raise WebspaceError("invalid_config", f"The secret {name} has no hosts.", "List its `hosts`.")
        if not (secret.value or os.environ.get(secret.env)):
            hint = f"Set ${secret.env}." if secret.env else "Give it `env` or `value`."
            raise WebspaceError("unknown_secret", f"The secret {name} is empty.", hint)
    return ", ".join(ctx.settings.secrets) or "none set"


def _extra(module: str, extra: str) -> str:
    if importlib.util.find_spec(module) is None:
        hint = f"Install webspace with its extra: pip install '.[{extra}]'."
        raise WebspaceError("missing_extra", f"The {extra} extra is not installed.", hint)
    return "installed"
