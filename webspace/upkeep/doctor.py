"""Say what this machine has, what it lacks, and how to get that. Only `online` connects to any site."""

from __future__ import annotations

import importlib.util
import os
import platform
import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Literal, TypeAlias

from webspace import __version__, config
from webspace.clock import Deadline
from webspace.context.context import Context
from webspace.errors import WebspaceError, file_errors
from webspace.hints import Command, Hint, Option, joined
from webspace.net.background import on_thread
from webspace.net.browser import machine
from webspace.net.browser.profile import profile_folder
from webspace.net.guard import HostRule
from webspace.net.identity import how_to_give_contact, lacks_contact, user_agent
from webspace.net.proxies import proxy_for
from webspace.net.tls import tls_context
from webspace.results import Result, counted
from webspace.store.history import try_a_commit
from webspace.store.repository import git_version

_LAUNCH_SECONDS = 60
# Longer than any online probe's own limit.
_ONLINE_SECONDS = 180

#: Gives what it found, or raises what is wrong.
_Probe: TypeAlias = Callable[[Context], str]


@dataclass(frozen=True, kw_only=True)
class Finding(Result):
    name: str
    #: `missing` costs one feature; `error` stops webspace from working, or is a service that did not answer.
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


def doctor(ctx: Context, *, online: bool = False) -> Diagnosis:
    """Check git, the browser (by starting it), the display, the settings and the optional extras."""
    probes: list[tuple[str, _Probe, str | None]] = [
        ("webspace", lambda _: f"{__version__}, on Python {platform.python_version()}", None),
        ("config", _config, None),
        ("space", _space, None),
        ("git", _git, None),
        ("sqlite", _sqlite, "`find` needs it."),
        ("browser", _browser, "Without one, pages are fetched but not rendered; all else works."),
        ("display", _display, Hint("`login URL` and ", Option("headless", False), " need one.")),
        ("profile", _profile, "The browser needs it."),
        ("network", _network, None),
        ("contact", _contact, "Wikipedia and some other sites refuse plain requests without one."),
        ("secrets", _secrets, "`request` cannot use it."),
        ("mcp", lambda _: _extra("mcp", "mcp"), Hint(Command("mcp"), " needs it.")),
        ("dask", lambda _: _extra("distributed", "dask"), Hint("Only ", Option("scheduler"), " needs it.")),
    ]
    checks = [_finding(ctx, *probe) for probe in probes]
    diagnosis = Diagnosis(checks=checks + (_online(ctx) if online else []))
    ctx.log("doctor", status="error" if diagnosis.failed else "ok")
    return diagnosis


def _online(ctx: Context) -> list[Finding]:
    """Try the services side by side, so that being offline costs one time limit and not five."""
    from webspace.capture.papers import probes as papers
    from webspace.capture.relevance import has_model
    from webspace.upkeep import online

    probes: dict[str, _Probe] = {
        "page": online.page,
        "search": partial(online.search, kind="web"),
        "news": partial(online.search, kind="news"),
        "catalog": online.catalog,
    }
    if ctx.settings.archive.url:
        probes["archive"] = online.archive
    for service in papers.services_in_use(ctx.settings):
        probes[service.setting.removesuffix("_url")] = partial(papers.probe, service=service)
    if has_model(ctx):
        probes["model"] = online.model
    started = [on_thread(partial(_finding, ctx, name, probe, None)) for name, probe in probes.items()]
    findings = [result(Deadline(_ONLINE_SECONDS)) for result in started]
    if "model" not in probes:
        detail = "No decision model is set, so nothing is filtered."
        hint = "It is optional; see docs/discovery.md."
        findings.append(Finding(name="model", status="missing", detail=detail, hint=hint))
    return findings


def _finding(ctx: Context, name: str, probe: _Probe, cost: str | None) -> Finding:
    try:
        with file_errors():
            return Finding(name=name, status="ok", detail=probe(ctx))
    except WebspaceError as error:
        if error.code == "cancelled":
            raise
        detail = joined(" ", [error.message, cost or ""])
        return Finding(name=name, status="missing" if cost else "error", detail=detail, hint=error.hint)


def _config(_: Context) -> str:
    path = config.config_file()
    return str(path) if path.is_file() else f"the defaults; settings would go in {path}"


def _space(ctx: Context) -> str:
    if ctx.store is None:
        return Hint("none here, so nothing would be stored; ", Command("init", "NAME"), " makes one")
    return f"{ctx.store.root}{'' if os.access(ctx.store.root, os.W_OK) else ' (read-only)'}"


def _git(ctx: Context) -> str:
    version = git_version()
    try_a_commit()
    repository = ctx.store and ctx.store.history.repository()
    if repository and not repository.is_unborn() and repository.head()[0] is None:
        message = f"git {version} cannot read this space's history, so nothing is committed."
        hint = Hint(
            "If a newer git made this clone, install that. Otherwise run ", Command("check", repair=True), "."
        )
        raise WebspaceError("git_error", message, hint)
    return version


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
    # Each of these raises if its setting is wrong.
    user_agent(network)
    tls_context()
    proxy = proxy_for("https://example.com/", network.proxy)
    listed = ", ".join(network.allowed_hosts)
    reach = f"only {listed or 'no host'}" if network.only_allowed_hosts else "public addresses"
    reach += f" and {listed}" if listed and not network.only_allowed_hosts else ""
    return f"may reach {reach}" + (f", through {proxy}" if proxy else "")


def _contact(ctx: Context) -> str:
    if lacks_contact(ctx.settings.network):
        raise WebspaceError("invalid_config", "Requests name no contact.", how_to_give_contact())
    return f"sites see {user_agent(ctx.settings.network)}"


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
