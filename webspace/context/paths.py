"""Decide which files a caller may use. A person may use any file, and a model only those in the space."""

from __future__ import annotations

import os
from pathlib import Path

from webspace import config
from webspace.context.context import Context
from webspace.errors import WebspaceError
from webspace.store.layout import LEDGER, MANIFEST

# Agents follow the instructions in these files, so a model must not write to them.
_INSTRUCTIONS = ("agents.md", "claude.md", "gemini.md")
_WRITTEN_BY_WEBSPACE = ("source", "logs")


def output_folder(ctx: Context) -> Path:
    """Where downloads go when there is no space."""
    if ctx.settings.output_dir:
        return Path(ctx.settings.output_dir).expanduser().absolute()
    downloads = Path.home() / "Downloads"
    return downloads if downloads.is_dir() else config.user_folder("data") / "downloads"


def permitted(ctx: Context, path: Path, *, writing: bool) -> Path:
    """`path`, if this caller may use it. Links are judged by where they lead."""
    if not ctx.confined:
        return path
    if "\0" in str(path):
        raise _refused(path, "is not a file name")
    real = Path(os.path.realpath(path))
    roots = [ctx.store.root] if ctx.store else []
    if ctx.settings.output_dir or not ctx.store:
        roots.append(output_folder(ctx).resolve())
    root = next((root for root in roots if real.is_relative_to(root)), None)
    if root is None:
        raise _refused(path, f"is outside {' and '.join(map(str, roots))}")
    # macOS and Windows ignore letter case, and Windows also a trailing dot or space.
    parts = [part.casefold().rstrip(". ") for part in real.relative_to(root).parts]
    is_private = any(part.startswith((".", "git~")) for part in parts) or _is_users_own(ctx, real, root)
    if is_private or MANIFEST in parts or "/".join(parts).endswith(LEDGER):
        raise _refused(path, "is the ledger, a settings file or hidden data")
    in_space = ctx.store is not None and root == ctx.store.root
    if writing and (
        not parts or parts[-1] in _INSTRUCTIONS or (in_space and parts[0] in _WRITTEN_BY_WEBSPACE)
    ):
        raise _refused(path, "is one of the space's own files")
    return real


def _is_users_own(ctx: Context, real: Path, root: Path) -> bool:
    """The config and the browser profile stay out of reach even if they were put under `root`."""
    folders = [config.user_folder(kind) for kind in ("config", "cache", "data")]
    folders += [Path(ctx.settings.browser.profile).expanduser()] if ctx.settings.browser.profile else []
    below_root = (folder for folder in map(Path.resolve, folders) if folder.is_relative_to(root))
    return any(real.is_relative_to(folder) for folder in below_root)


def _refused(path: Path, why: str) -> WebspaceError:
    return WebspaceError(
        "unsafe_path", f"{str(path)!r} {why}.", "Name an ordinary file in the space, such as one in input/."
    )
