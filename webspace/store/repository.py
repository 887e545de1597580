"""Run git on one repository, untouched by the user's hooks, signing and inherited environment."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from webspace.errors import WebspaceError

NEUTRAL_SETTINGS = (
    *(
        f"core.hooksPath={os.devnull}",
        "core.fsmonitor=false",
        "core.splitIndex=false",
        "core.quotepath=false",
    ),
    *("commit.gpgsign=false", "log.showSignature=false", "user.useConfigOnly=true", "gc.auto=0"),
    *("i18n.commitEncoding=utf-8", "i18n.logOutputEncoding=utf-8"),
    # The default leaves loose objects to the operating system, and they may be a version's only copy.
    *("core.fsync=committed", "core.fsyncMethod=batch"),
)
OBJECT_ID = re.compile(r"[0-9a-f]{40}")


def require_git() -> str:
    if program := shutil.which("git"):
        return program
    raise WebspaceError(
        "git_missing",
        "The git program is not on PATH.",
        "Install git; the next capture commits what is waiting.",
    )


def _command(arguments: tuple[str, ...]) -> list[str]:
    settings = (part for setting in NEUTRAL_SETTINGS for part in ("-c", setting))
    return [require_git(), "--literal-pathspecs", *settings, *arguments]


@dataclass(frozen=True)
class Repository:
    git_dir: Path
    work_tree: Path

    def environment(self) -> dict[str, str]:
        """Overrides what a git hook or a shell may have left in the environment."""
        place = {
            "GIT_DIR": self.git_dir,
            "GIT_WORK_TREE": self.work_tree,
            "GIT_INDEX_FILE": self.git_dir / "index",
        }
        inherited = {"GIT_COMMON_DIR": self.git_dir, "GIT_OBJECT_DIRECTORY": self.git_dir / "objects"}
        place |= {name: path for name, path in inherited.items() if name in os.environ}
        return {name: str(path) for name, path in place.items()}

    def attempt(
        self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
    ) -> tuple[int, bytes, str]:
        """Exit status, output and complaints."""
        # Not through GitPython: importing it would add a tenth to every fetch.
        done = subprocess.run(
            _command(arguments),
            cwd=self.work_tree,
            env={**os.environ, **self.environment(), **(env or {})},
            input=stdin,
            capture_output=True,
        )
        return done.returncode, done.stdout, done.stderr.decode(errors="replace")

    def start(self, *arguments: str) -> None:
        """Leave git running by itself, as git does with its own housekeeping."""
        process = subprocess.Popen(
            _command(arguments),
            cwd=self.work_tree,
            env={**os.environ, **self.environment()},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        threading.Thread(target=process.wait, daemon=True).start()

    def run(self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        status, output, complaints = self.attempt(*arguments, stdin=stdin, env=env)
        if status:
            raise WebspaceError(
                "git_error",
                f"git {arguments[0]} failed: {complaints.strip().partition(chr(10))[0] or status}",
                "Fix that, then run `webspace check --repair`.",
            )
        return output.decode(errors="replace").removesuffix("\n")

    def object_id(self, name: str) -> str | None:
        status, output, _ = self.attempt("rev-parse", "--quiet", "--verify", "--end-of-options", name)
        return None if status else output.decode().strip()

    def head(self) -> tuple[str | None, str | None]:
        """The current commit and its tree, if there is one."""
        status, output, _ = self.attempt("rev-parse", "HEAD", "HEAD^{tree}", "--")
        names = output.decode().split()
        return (None, None) if status else (names[0], names[1])

    def blobs_present(self, blobs: set[str]) -> set[str]:
        asked = "".join(f"{blob}\n" for blob in blobs if OBJECT_ID.fullmatch(blob))
        answers = self.run("cat-file", "--batch-check=%(objecttype) %(objectname)", stdin=asked.encode())
        return {line[5:] for line in answers.splitlines() if line.startswith("blob ")}

    def tree(self, folder: str) -> dict[str, str]:
        """The committed files under a folder, and their ids."""
        _, listing, _ = self.attempt("ls-tree", "-r", "-z", "HEAD", "--", folder)
        entries = (entry.partition("\t") for entry in os.fsdecode(listing).split("\0") if entry)
        return {path: about.split()[2] for about, _, path in entries}

    def unmerged(self) -> dict[str, str]:
        """Each path in conflict, and the id of the incoming side if it has one."""
        entries = (entry.partition("\t") for entry in self.run("ls-files", "--unmerged", "-z").split("\0"))
        return {path: about.split()[1] for about, _, path in entries if path}

    def is_whole(self) -> bool:
        return self.attempt("rev-list", "--objects", "--quiet", "--all")[0] == 0
