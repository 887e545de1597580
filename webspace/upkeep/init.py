"""Make a space from the skeleton in templates/space."""

from __future__ import annotations

import json
import logging
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from string import Template

from webspace import config
from webspace.context.spaces import place_for, register
from webspace.errors import WebspaceError, file_errors, require
from webspace.hints import Command, Hint, joined
from webspace.programs import find_program
from webspace.results import Result
from webspace.store import files, nesting
from webspace.store.layout import LEDGER, MANIFEST, PRIVATE, Layout
from webspace.store.store import Store
from webspace.terminal import one_line

log = logging.getLogger("webspace")

MCP_CONFIG = ".mcp.json"
# Kept without their dots, which would make git apply them to the templates themselves.
_DOTFILES = ("gitignore", "gitattributes")


@dataclass(frozen=True, kw_only=True)
class Initialised(Result):
    name: str
    path: str
    created: list[str]
    #: Files that were there already, and were left as they were.
    kept: list[str]
    #: For a space inside another repository: how to keep its old versions.
    advice: str | None = None
    _lacks_contact: bool = False

    def __str__(self) -> str:
        if not self.created:
            return joined("\n", [f"{self.path} is already a space.", self.advice or ""])
        lines = [f"Space {self.name} is ready in {self.path}"]
        lines += [f"Left as they were: {', '.join(self.kept)}"] if self.kept else []
        lines += [self.advice] if self.advice else []
        if self._lacks_contact:
            lines.append(
                "Some sites, Wikipedia among them, refuse scripts that give no contact. "
                f"Set network.contact to your email address or a URL in {config.config_file()}."
            )
        return joined("\n", [*lines, Hint("Next: go there and run ", Command("fetch", "URL"), ".")])


def init(path: str | os.PathLike[str], *, topic: str = "", mcp: bool = False) -> Initialised:
    """Make a space at a path, or at spaces/NAME for a bare name. No existing file is overwritten."""
    require(str(path).strip(), "The space needs a name or a path.")
    with file_errors():
        root = place_for(path)
        root.mkdir(parents=True, exist_ok=True)
        layout = Layout(root)
        if layout.path(MANIFEST).exists():
            Store(root).close()  # refuses a newer format before anything is written
        created, kept = [], []
        for file, text in _skeleton(layout.root.name, topic).items():
            target = layout.path(file)
            target.parent.mkdir(exist_ok=True)
            if target.exists():
                kept.append(file)
            else:
                files.replace(target, text.encode(errors="replace"))
                created.append(file)
        for folder in ("input", "logs"):
            layout.folder(folder)
            layout.keep_out_of_git(folder)
        store = Store(root)
        try:
            advice = nesting.advice(store) if _commit(store, created) else None
        finally:
            store.close()
        if mcp:
            (created if _add_mcp_server(layout) else kept).append(MCP_CONFIG)
    register(layout.root)
    return Initialised(
        name=store.name,
        path=str(layout.root),
        created=created,
        kept=kept,
        advice=advice,
        _lacks_contact=_lacks_contact(),
    )


def _skeleton(name: str, topic: str) -> dict[str, str]:
    folder = config.bundled_templates() / "space"
    skeleton = {LEDGER: ""}
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        target = path.with_name(f".{path.name}") if path.name in _DOTFILES else path
        skeleton[target.relative_to(folder).as_posix()] = path.read_text(encoding="utf-8")
    # A JSON string without control characters is a TOML string.
    values = {
        k: json.dumps(one_line(v, 2000), ensure_ascii=False) for k, v in (("name", name), ("topic", topic))
    }
    # Last, so that a folder is not a space until it is a whole one.
    skeleton[MANIFEST] = Template(skeleton.pop(MANIFEST)).substitute(values)
    return skeleton


def _commit(store: Store, created: list[str]) -> bool:
    """Gives whether it worked."""
    try:
        # A new space does not take in the rows of an earlier one that an outer repository remembers.
        if {MANIFEST, LEDGER} <= set(created) and not store.history.repository():
            store.layout.folder(PRIVATE)
            store.writer.guard.accept()
        with store.writer.locked():
            store.writer.commit_paths(created, f"Create the space {one_line(store.name, 60)}")
            store.writer.repository()  # an earlier run may have been killed before its commit
    except WebspaceError as error:
        log.warning("The space has no history yet. %s %s", error.message, error.hint)
        return False
    return True


def _lacks_contact() -> bool:
    try:
        return not config.load().network.contact
    except WebspaceError:
        return False  # the next command explains what is wrong with the settings


def _add_mcp_server(layout: Layout) -> bool:
    """Add webspace to the project's MCP config, keeping any servers that it lists."""
    path = layout.path(MCP_CONFIG)
    try:
        settings = json.loads(path.read_bytes()) if path.exists() else {}
        servers = settings.setdefault("mcpServers", {})
        if "webspace" in servers:
            return False
        # The client may not share this shell's PATH or working directory.
        command = find_program("webspace", [str(Path(sys.executable).parent)]) or "webspace"
        servers["webspace"] = {"command": command, "args": ["--space", str(layout.root), "mcp"]}
    except (ValueError, AttributeError, TypeError):
        raise WebspaceError(
            "invalid_config", f"{path} is not an MCP config.", "Correct or remove it, then run this again."
        ) from None
    files.replace(path, json.dumps(settings, indent=2, ensure_ascii=False).encode() + b"\n")
    return True
