"""The one exception that webspace raises on purpose."""

from __future__ import annotations


class WebspaceError(Exception):
    """A failure with a stable `code`, a `message` that names the cause and a `hint` for the next step."""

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
