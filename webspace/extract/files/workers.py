"""Read documents in child processes, so that a small file cannot take all the memory or run for ever.

A child is a fresh interpreter that runs `worker.py`: it is no fork, and does not import the host's
`__main__`. It stays for the next document, and leaves when it has been idle for a while.
"""

from __future__ import annotations

import atexit
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace
from typing import IO, Any

import psutil

from webspace import clock
from webspace.errors import WebspaceError
from webspace.extract.document import Document
from webspace.extract.files import failures
from webspace.extract.files.model import DocumentFile

_POLL_SECONDS = 0.05
_IDLE_SECONDS = 20
# A child that neither works nor reports for this long is stuck. It is longer than OCR may take for a page.
_SILENT_SECONDS = 300
# A child that has grown past this is not kept.
_KEPT_BYTES = 300 * failures.MB


class _Worker:
    def __init__(self) -> None:
        # -P and absolute paths keep it from importing out of the working folder, which may be a cloned space.
        paths = os.pathsep.join(path for path in sys.path if os.path.isabs(path))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "webspace.extract.files.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=os.path.abspath(os.sep),
            env={**os.environ, "PYTHONPATH": paths},
            start_new_session=True,
        )
        self._watched = psutil.Process(self._process.pid)
        self._owner = os.getpid()
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.retirement: threading.Timer | None = None
        threading.Thread(target=self._listen, args=[self._process.stdout], daemon=True).start()

    @property
    def is_usable(self) -> bool:
        return self._owner == os.getpid() and self._process.poll() is None

    def _listen(self, output: IO[bytes]) -> None:
        with output, suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                self._replies.put(pickle.load(output))
        self._replies.put(None)

    def usage(self) -> tuple[int, float]:
        """Its bytes of memory, and the seconds of processor time that it has used."""
        with suppress(psutil.Error):
            process = self._watched
            if sys.platform == "win32":  # a virtual environment's python.exe only starts the real one
                process = next(iter(process.children()), process)
            return process.memory_info().rss, sum(process.cpu_times()[:2])
        return 0, 0.0

    def read(self, file: DocumentFile) -> Document | Exception:
        """What the child answered. If this raises, the child is of no more use."""
        size = file.path.stat().st_size
        max_bytes, max_seconds = failures.memory_limit(size), failures.time_limit(size)
        started, heard = self.usage()[1], time.monotonic()
        assert self._process.stdin
        with suppress(BrokenPipeError):
            pickle.dump(
                replace(file, path=file.path.absolute(), progress=DocumentFile.progress), self._process.stdin
            )
            self._process.stdin.flush()
        while True:
            clock.check_cancelled()
            with suppress(queue.Empty):
                reply = self._replies.get(timeout=_POLL_SECONDS)
                if isinstance(reply, Document | Exception):
                    return reply
                if reply is None:
                    raise self._death(file.name)
                file.progress(*reply)
                heard = time.monotonic()
            memory, seconds = self.usage()
            if memory > max_bytes:
                raise failures.out_of_memory(file.name)
            if seconds - started > max_seconds or time.monotonic() - heard > max_seconds + _SILENT_SECONDS:
                raise failures.too_large(
                    f"{file.name} takes over {max_seconds:.0f} s to read, which is too long for its size."
                )

    def _death(self, name: str) -> WebspaceError:
        # A native library aborts when it is refused memory, and the system kills what takes too much.
        code = self._process.wait()
        if code < 0 and -code in (signal.SIGABRT, signal.SIGKILL, signal.SIGTRAP, signal.SIGILL):
            return failures.out_of_memory(name)
        return failures.broken(name, f"the process that was reading it ended with status {code}")

    def stop(self) -> None:
        if self.is_usable and sys.platform != "win32":
            os.killpg(self._process.pid, signal.SIGKILL)  # tesseract too
        if self._owner == os.getpid():
            self._process.kill()
            self._process.wait()
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()


class _Pool:
    def __init__(self) -> None:
        self._idle: list[_Worker] = []
        self._lock = threading.Lock()
        self._places = threading.Semaphore(min(os.cpu_count() or 1, 4))

    def read(self, file: DocumentFile) -> Document:
        while not self._places.acquire(timeout=clock.POLL_SECONDS):
            clock.check_cancelled()
        try:
            worker = self._take()
            try:
                reply = worker.read(file)
            except BaseException:
                worker.stop()
                raise
            self._give_back(worker)
        finally:
            self._places.release()
        if isinstance(reply, Exception):
            raise reply
        return reply

    def _take(self) -> _Worker:
        with self._lock:
            while self._idle:
                worker = self._idle.pop()
                if worker.retirement:
                    worker.retirement.cancel()
                if worker.is_usable:
                    return worker
                worker.stop()
        return _Worker()

    def _give_back(self, worker: _Worker) -> None:
        if worker.usage()[0] > _KEPT_BYTES:
            worker.stop()
            return
        worker.retirement = threading.Timer(_IDLE_SECONDS, self._retire, [worker])
        worker.retirement.daemon = True
        with self._lock:
            self._idle.append(worker)
            worker.retirement.start()

    def _retire(self, worker: _Worker) -> None:
        with self._lock:
            if worker in self._idle:
                self._idle.remove(worker)
                worker.stop()

    def close(self) -> None:
        for worker in self._idle[:]:
            self._retire(worker)


POOL = _Pool()
atexit.register(POOL.close)
