"""The child process that reads documents. `workers.py` starts it, and watches its memory and time.

It takes pickled `DocumentFile`s on stdin. For each it writes any progress, then a `Document` or an error.
"""

from __future__ import annotations

import os
import pickle
import sys
from contextlib import suppress
from dataclasses import replace

from webspace.errors import WebspaceError
from webspace.extract.document import Document
from webspace.extract.files import failures
from webspace.extract.files.formats import format_of
from webspace.extract.files.model import DocumentFile


def main() -> None:
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # so that a library's prints cannot spoil a reply

    def send(reply: object) -> None:
        replies.write(pickle.dumps(reply))
        replies.flush()

    with suppress(EOFError):
        while file := pickle.load(sys.stdin.buffer):
            send(_answer(replace(file, progress=lambda *step: send(step))))


def _answer(file: DocumentFile) -> Document | WebspaceError | OSError:
    try:
        _limit_itself(file.path.stat().st_size)
        document = format_of(file.path, file.name).read(file)
        failures.check_size(file.name, len(document.markdown), failures.MAX_UNPACKED_BYTES, "gives text of")
    except (WebspaceError, OSError) as error:
        return error
    except ImportError as error:
        return failures.library_failed(file.name, error)
    except MemoryError:
        return failures.out_of_memory(file.name)
    # A damaged file can make a library raise anything, down to a Rust panic, which is no Exception.
    except BaseException as error:  # noqa: BLE001
        return failures.broken(
            file.name, f"its content is damaged ({type(error).__name__}: {str(error)[:200]})"
        )
    return document


def _limit_itself(size: int) -> None:
    """Wider limits than the parent's, which hold even if the parent has been killed."""
    if sys.platform != "linux":
        return
    import resource

    seconds = int(sum(os.times()[:2]) + 2 * failures.time_limit(size)) + 120
    for kind, limit in (
        (resource.RLIMIT_AS, 3 * failures.memory_limit(size)),
        (resource.RLIMIT_CPU, seconds),
    ):
        hard = resource.getrlimit(kind)[1]
        resource.setrlimit(kind, (limit if hard == resource.RLIM_INFINITY else min(limit, hard), hard))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


if __name__ == "__main__":
    main()
