"""Record failures in the call log: that of a whole operation, or of one item in a batch."""

from __future__ import annotations

import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from webspace import urls
from webspace.context.context import Context
from webspace.errors import WebspaceError
from webspace.results import Failure
from webspace.terminal import one_line

# The arguments that say what a call was about. The others may be long, or private.
_SUBJECTS = ("query", "category", "method")
_SUBJECT_CHARS = 500


def log_failure(ctx: Context, tool: str, error: WebspaceError, arguments: Mapping[str, object]) -> None:
    about = {
        name: one_line(str(arguments[name]), _SUBJECT_CHARS) for name in _SUBJECTS if arguments.get(name)
    }
    if url := arguments.get("url"):
        about["url"] = _without_secrets(ctx, str(url))
    told = {"code": error.code} if error.is_private else error.to_dict()
    ctx.log(tool, **about, status="error", error=told, private=_is_private(ctx, arguments) or None)


def failed(ctx: Context, tool: str, url: str, error: WebspaceError, private: bool = False) -> Failure:
    """Log that one item of a batch failed, and give its result."""
    log_failure(ctx, tool, error, {"url": url, "private": private})
    return Failure(url=urls.redact(url), error=error)


@contextmanager
def confined_to_item() -> Iterator[None]:
    """Turn a fault in webspace itself, met on one item of a batch, into that item's failure."""
    try:
        yield
    except (WebspaceError, OSError):
        raise
    except Exception as error:
        # The fault's own message may quote a secret, so only its kind and place are given.
        place = traceback.extract_tb(error.__traceback__)[-1]
        raise WebspaceError(
            "internal_error",
            f"webspace failed on this item: {type(error).__name__} in {place.name}, line {place.lineno}.",
            "Nothing was stored for it. Please report this, with the address.",
        ) from error


def _is_private(ctx: Context, arguments: Mapping[str, object]) -> bool:
    """Whether the call asked for privacy, or went to a site that the user is signed in to."""
    options = arguments.get("options")
    if arguments.get("private") or (isinstance(options, dict) and options.get("private")):
        return True
    with suppress(WebspaceError, OSError):
        return bool(ctx.store and ctx.browser.jar.is_signed_in(urls.parse(str(arguments.get("url") or ""))))
    return False


def _without_secrets(ctx: Context, url: str) -> str:
    from webspace.context.secrets import Secrets, without_references

    return urls.redact(Secrets(ctx.settings.secrets, url).hide(without_references(url)))
