"""Put an operation's failures in the call log."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from webspace.errors import WebspaceError, file_errors
from webspace.ops.common.context import Context

P = ParamSpec("P")
R = TypeVar("R")


def logged(operation: Callable[Concatenate[Context, P], R]) -> Callable[Concatenate[Context, P], R]:
    @functools.wraps(operation)
    def run(ctx: Context, /, *arguments: P.args, **options: P.kwargs) -> R:
        try:
            with file_errors():
                return operation(ctx, *arguments, **options)
        except WebspaceError as error:
            ctx.log(operation.__name__, status="error", error=error.to_dict())
            raise

    return run
