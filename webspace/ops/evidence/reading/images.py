"""Load an image that a source links to, through the address guard like every other connection."""

from __future__ import annotations

from webspace import urls
from webspace.clock import Deadline
from webspace.errors import WebspaceError
from webspace.ops.common.context import Context
from webspace.settings import MEGABYTE

_MAX_BYTES = 20 * MEGABYTE
_SECONDS = 30


def remote_image(ctx: Context, url: str) -> tuple[bytes, str]:
    """The image and its media type. It is not stored."""
    response = ctx.http.request("GET", url, Deadline(_SECONDS), _MAX_BYTES, headers={"Accept": "image/*"})
    response.raise_for_status()
    if response.cut:
        message = f"The image is over {_MAX_BYTES // MEGABYTE} MB."
        raise WebspaceError("too_large", message, "Open the live page to see it.")
    if not response.media_type.startswith("image/"):
        message = f"{urls.host(response.url)} did not answer with an image."
        raise WebspaceError("unsupported_document", message, "Open the live page to see it.")
    return response.body, response.media_type
