"""HTML page templates, for an agent to build its output on."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from webspace import config
from webspace.context.context import Context
from webspace.errors import WebspaceError
from webspace.results import Result
from webspace.terminal import one_line
from webspace.text.decoding import decode

MAX_TEMPLATE_BYTES = 256 * 1024


@dataclass(frozen=True, kw_only=True)
class TemplateEntry(Result):
    name: str
    category: str
    title: str
    desc: str

    def __str__(self) -> str:
        return f"{self.name:24} {self.category:11} {self.title}{': ' * bool(self.desc)}{self.desc}"


@dataclass(frozen=True, kw_only=True)
class Template(TemplateEntry):
    html: str

    def __str__(self) -> str:
        return self.html.removesuffix("\n")


def templates(ctx: Context, name: str | None = None) -> list[TemplateEntry] | Template:
    """List the templates, or give one whole.

    The user's own are the .html files in `templates/` beside config.toml, and in the space's `templates/`.
    """
    found = {path.stem.casefold(): path for path in _template_files(ctx)}
    if name is None:
        return [TemplateEntry(**_about(path, _read(path))) for _, path in sorted(found.items())]
    path = found.get(name.strip().casefold().removesuffix(".html"))
    if path is None:
        names = one_line(", ".join(sorted(found)), 1000)
        raise WebspaceError(
            "unknown_template", f"No template is called {one_line(name, 80)!r}.", f"Use {names}."
        )
    if path.stat().st_size > MAX_TEMPLATE_BYTES:
        raise WebspaceError(
            "too_large", f"{path} is over {MAX_TEMPLATE_BYTES // 1024} KB.", "Take embedded files out of it."
        )
    html = _read(path)
    return Template(**_about(path, html), html=html)


def _template_files(ctx: Context) -> Iterator[Path]:
    """A later file replaces an earlier one of the same name."""
    yield from _pages(config.bundled_templates() / "pages")
    yield from _pages(config.user_folder("config") / "templates")
    # A cloned space may hold links to anywhere.
    if ctx.store and not (folder := ctx.store.root / "templates").is_symlink():
        yield from (path for path in _pages(folder) if not path.is_symlink())


def _pages(folder: Path) -> list[Path]:
    files = sorted(folder.iterdir()) if folder.is_dir() else []
    return [p for p in files if p.suffix.lower() in (".html", ".htm") and p.name[0] != "." and p.is_file()]


def _read(path: Path) -> str:
    with path.open("rb") as file:
        return decode(file.read(MAX_TEMPLATE_BYTES))


def _about(path: Path, html: str) -> dict[str, str]:
    from bs4 import BeautifulSoup
    from bs4.filter import SoupStrainer

    head = BeautifulSoup(html, "html.parser", parse_only=SoupStrainer(["title", "meta"]))
    meta = {str(tag.get("name")).lower(): str(tag.get("content", "")) for tag in head.find_all("meta")}
    return {
        "name": one_line(path.stem),
        "category": one_line(meta.get("category", ""), 40) or "custom",
        "title": one_line(head.title.get_text() if head.title else "", 100) or one_line(path.stem),
        "desc": one_line(meta.get("description", "")),
    }
