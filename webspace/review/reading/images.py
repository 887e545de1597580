"""Load the images that sources and notes link to."""

from __future__ import annotations

import base64
import mimetypes
from pathlib import Path

from webspace import urls
from webspace.capture.images import kept_image, picture_address
from webspace.clock import Deadline
from webspace.context.context import Context
from webspace.context.paths import permitted
from webspace.errors import WebspaceError
from webspace.settings import MEGABYTE
from webspace.store.ledger import Row, Source
from webspace.store.store import Store

_MAX_BYTES = 20 * MEGABYTE
_SECONDS = 30


def own_image(ctx: Context, file: str) -> tuple[Path, str]:
    """The path and the media type of an image in the space's folder, such as a note's chart."""
    path = permitted(ctx, ctx.require_store().root / file, writing=False)
    media_type = mimetypes.guess_type(path.name)[0] or ""
    if not (media_type.startswith("image/") and path.is_file()):
        raise WebspaceError("file_not_found", "The space has no such image.", "Check its path in the note.")
    return path, media_type


def source_image(store: Store, source: Source, version: Row, url: str) -> tuple[Path, str] | None:
    """One that `fetch --images` kept. An earlier version gets none: it may have had another chart there."""
    address = picture_address(version, url)
    if address is None or version != source.current:
        return None
    return kept_image(store, source.id, address)


def as_address(data: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


def remote_image(ctx: Context, url: str) -> tuple[bytes, str]:
    """The image and its media type. It comes through the address guard, and is not stored."""
    response = ctx.http.request("GET", url, Deadline(_SECONDS), _MAX_BYTES, headers={"Accept": "image/*"})
    response.raise_for_status()
    if response.cut:
        message = f"The image is over {_MAX_BYTES // MEGABYTE} MB."
        raise WebspaceError("too_large", message, "Open the live page to see it.")
    if not response.media_type.startswith("image/"):
        message = f"{urls.host(response.url)} did not answer with an image."
        raise WebspaceError("unsupported_document", message, "Open the live page to see it.")
    return response.body, response.media_type
