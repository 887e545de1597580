"""The one exception that webspace raises on purpose."""

from __future__ import annotations

import errno
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from webspace.hints import Command, Hint

# Windows' own codes for a file that another program has open, which Python gives as EACCES.
_SHARING_VIOLATIONS = (32, 33)


class WebspaceError(Exception):
    """A failure with a stable `code`, a `message` that names the cause and a `hint` for the next step."""

    #: Set when the message may quote something that the user typed. The call log then keeps only the code.
    is_private = False

    def __init__(
        self,
        code: str,
        message: str,
        hint: str = "",
        status: int | None = None,
        retry_after: float | None = None,
    ) -> None:
        # Every field goes to `args`, so that the error survives the trip back from a worker process.
        super().__init__(code, message, hint, status, retry_after)
        self.code = code
        self.message = message
        self.hint = hint
        self.status = status
        self.retry_after = retry_after

    def __str__(self) -> str:
        return f"{self.code}: {self.message} {self.hint}".rstrip()

    def to_dict(self) -> dict[str, str | int]:
        fields: dict[str, str | int] = {"code": self.code, "message": self.message, "hint": self.hint}
        if self.status is not None:
            fields["status"] = self.status
        return fields


def require(condition: object, message: str, hint: str = "Correct it and try again.") -> None:
    if not condition:
        raise WebspaceError("invalid_argument", message, hint)


def require_choice(name: str, value: str | None, choices: Collection[str]) -> None:
    require(value is None or value in choices, f"{name} cannot be {value!r}.", f"Use {', '.join(choices)}.")


def missing_extra(extra: str, message: str) -> WebspaceError:
    return WebspaceError("missing_extra", message, f"In webspace's folder, run: pip install '.[{extra}]'")


def from_os_error(error: OSError) -> WebspaceError:
    where = f": {error.filename}" if error.filename else ""
    message = f"{error.strerror or error}{where}."
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return WebspaceError(
            "disk_full", message, Hint("Free some room (", Command("check", prune=True), " helps) and retry.")
        )
    if error.errno == errno.EBUSY or getattr(error, "winerror", None) in _SHARING_VIOLATIONS:
        return WebspaceError("file_in_use", message, "Close the file in that program, and try again.")
    if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
        return WebspaceError("permission_denied", message, "Check the permissions, or use a writable folder.")
    if error.errno == errno.ENOENT:
        return WebspaceError("file_not_found", message, "Check the path.")
    return WebspaceError("file_error", message, "Check the path.")


@contextmanager
def file_errors() -> Iterator[None]:
    """Give the operating system's complaints a code and a next step."""
    try:
        yield
    except OSError as error:
        raise from_os_error(error) from error
