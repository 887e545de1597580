"""A raw request, checked and ready to confirm or send."""

from __future__ import annotations

import json as jsonlib
import mimetypes
import re
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from webspace import urls
from webspace.context.context import Context
from webspace.context.paths import permitted
from webspace.context.secrets import Secrets, without_references
from webspace.errors import WebspaceError, require, require_choice
from webspace.hints import Hint, Option
from webspace.results import counted
from webspace.terminal import one_line

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")

_TOKEN = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")  # RFC 9110 §5.6.2
_CONTROLS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f\ud800-\udfff]")
_METHOD_OVERRIDES = ("x-http-method-override", "x-http-method", "x-method-override")
_PREVIEW_CHARS = 300
_MULTIPART_SHAPE = 'Give {"fields": {...}, "files": [{"name": ..., "path": ..., "content_type": ...}]}.'


@dataclass(frozen=True, kw_only=True)
class Confirmation:
    """What a request would do. `str()` is the text to show."""

    method: str
    #: Without credentials.
    url: str
    #: The real paths of the files to upload.
    files: tuple[str, ...]
    #: The names of the secrets that it carries.
    secrets: tuple[str, ...]
    _details: tuple[str, ...] = field(default=(), repr=False)

    def __str__(self) -> str:
        return "\n".join([f"{self.method} {self.url}", *self._details])


@dataclass(frozen=True)
class _Upload:
    name: str
    path: Path
    content_type: str


class Message:
    def __init__(
        self,
        ctx: Context,
        url: str,
        method: str,
        headers: Mapping[str, str] | None,
        json: Any,
        form: Mapping[str, Any] | None,
        multipart: Mapping[str, Any] | None,
    ) -> None:
        self.method = str(method).strip().upper()
        require_choice("method", self.method, METHODS)
        bodies = {"json": json, "form": form, "multipart": multipart}
        given = [kind for kind, body in bodies.items() if body is not None]
        require(len(given) <= 1, f"A request has one body, not {' and '.join(given)}.", "Leave one out.")
        require(
            not given or self.method != "GET",
            "A GET request has no body.",
            Hint("Add ", Option("method", "POST"), "."),
        )
        address = urls.parse(without_references(url))
        self.secrets = secrets = Secrets(ctx.settings.secrets, address)
        self.shown_url = urls.normalise(secrets.hide(address))
        self.url = secrets.fill_url(url)
        self.headers = _checked_headers(secrets.fill(headers or {}))
        self._content: bytes | None = None
        self._fields: list[tuple[str, str]] | None = None
        self._uploads: list[_Upload] = []
        self._preview = ""
        if json is not None:
            self._preview = _as_json(json)
            self._set_content(_as_json(secrets.fill(json)), "application/json")
        elif form is not None:
            pairs = _pairs("form", secrets.fill(form))
            self._preview = _as_json(form)
            self._set_content(urlencode(pairs, errors="replace"), "application/x-www-form-urlencoded")
        elif multipart is not None:
            self._set_parts(ctx, multipart)
        if secrets.used and "host" in self.headers:
            raise WebspaceError(
                "secret_refused",
                "A Host header could lead a secret to another site on the same server.",
                "Leave the header out.",
            )

    def confirmation(self) -> Confirmation | None:
        """None if the request only reads."""
        overrides = [name for name in _METHOD_OVERRIDES if name in self.headers]
        if self.method == "GET" and not overrides:
            return None
        details = [f"Header: {name}: {one_line(self.headers[name], 20)}" for name in overrides]
        details += [f"Body: {one_line(self._preview, _PREVIEW_CHARS)}"] if self._preview else []
        details += [
            f"File: {one_line(str(upload.path), 4096)} ({counted(upload.path.stat().st_size, 'byte')})"
            for upload in self._uploads
        ]
        details += [f"Secrets: {', '.join(self.secrets.used)}"] if self.secrets.used else []
        return Confirmation(
            method=self.method,
            url=self.shown_url,
            files=tuple(str(upload.path) for upload in self._uploads),
            secrets=tuple(self.secrets.used),
            _details=tuple(map(self.secrets.hide, details)),
        )

    def body(self, opened: ExitStack) -> dict[str, Any]:
        """The body in httpx's terms. Files are streamed, and stay open as long as `opened` does."""
        if self._fields is None:
            return {"content": self._content}
        # A field goes as a part with no file name: as `data`, it would be multipart only next to a file.
        parts: list[Any] = [(name, (None, value.encode(errors="replace"))) for name, value in self._fields]
        for upload in self._uploads:
            filename = upload.path.name.encode(errors="replace").decode()
            file = opened.enter_context(upload.path.open("rb"))
            parts.append((upload.name, (filename, file, upload.content_type)))
        return {"files": parts}

    def _set_content(self, text: str, content_type: str) -> None:
        self._content = text.encode(errors="backslashreplace")
        self.headers.setdefault("content-type", content_type)

    def _set_parts(self, ctx: Context, multipart: Mapping[str, Any]) -> None:
        is_shaped = isinstance(multipart, Mapping) and set(multipart) <= {"fields", "files"}
        require(is_shaped, "multipart takes only `fields` and `files`.", _MULTIPART_SHAPE)
        fields, files = multipart.get("fields") or {}, multipart.get("files") or []
        require(isinstance(files, list | tuple), "multipart's `files` must be a list.", _MULTIPART_SHAPE)
        require(fields or files, "multipart is empty.", _MULTIPART_SHAPE)
        self._fields = _pairs("multipart's `fields`", self.secrets.fill(fields))
        self._uploads = [_upload(ctx, entry) for entry in files]
        self._preview = _as_json(fields) if fields else ""
        if "boundary=" not in self.headers.get("content-type", ""):
            self.headers.pop("content-type", None)  # without its boundary the body could not be read


def _checked_headers(headers: Any) -> dict[str, str]:
    require(isinstance(headers, Mapping), "headers must map names to values.")
    checked = {}
    for name, value in headers.items():
        # Neither is quoted back: a mistyped header may hold a credential.
        require(isinstance(name, str) and _TOKEN.fullmatch(name.strip()), "A header's name is not valid.")
        is_text = isinstance(value, str | int | float) and not _CONTROLS.search(str(value).strip())
        require(is_text, f"The header {name} must be one line of text.")
        require(name.lower() not in ("content-length", "transfer-encoding"), f"{name} is set for you.")
        checked[name.strip().lower()] = str(value).strip()
    return checked


def _as_json(value: Any) -> str:
    try:
        return jsonlib.dumps(value, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise WebspaceError("invalid_argument", f"The body is not JSON: {error}.", "Correct it.") from None


def _pairs(what: str, fields: Any) -> list[tuple[str, str]]:
    """A list repeats its field. Anything else that is not text is written as JSON."""
    require(isinstance(fields, Mapping), f"{what} must map names to values.")
    return [
        (str(name), item if isinstance(item, str) else "" if item is None else _as_json(item))
        for name, value in fields.items()
        for item in (value if isinstance(value, list) else [value])
    ]


def _upload(ctx: Context, entry: Any) -> _Upload:
    is_shaped = isinstance(entry, Mapping) and set(entry) <= {"name", "path", "content_type"}
    require(
        is_shaped and entry.get("name") and entry.get("path"),
        "Each file takes a `name`, a `path` and, if wanted, a `content_type`.",
        _MULTIPART_SHAPE,
    )
    typed = Path(str(entry["path"]))
    require(
        typed.is_absolute() and "\0" not in str(typed),
        f"{str(typed)!r} is not an absolute path.",
        "Give the file's whole path.",
    )
    path = permitted(ctx, typed, writing=False).resolve(strict=True)
    require(path.is_file(), f"{typed} is not an ordinary file.", "Name a file to upload.")
    content_type = str(
        entry.get("content_type") or mimetypes.guess_type(path.name)[0] or "application/octet-stream"
    )
    require(not _CONTROLS.search(content_type), "content_type must be one line of text.")
    return _Upload(str(entry["name"]), path, content_type)
