"""Run git on one repository, untouched by the user's hooks, signing and inherited environment."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from webspace.errors import WebspaceError

_NEUTRAL = (
    *(
        f"core.hooksPath={os.devnull}",
        "core.fsmonitor=false",
        "core.splitIndex=false",
        "core.quotepath=false",
    ),
    *("commit.gpgsign=false", "log.showSignature=false", "user.useConfigOnly=true", "gc.auto=0"),
    *("i18n.commitEncoding=utf-8", "i18n.logOutputEncoding=utf-8"),
    # Every commit stores the ledger anew, and packing compresses it properly later.
    "core.looseCompression=1",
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
        command = [require_git(), "--literal-pathspecs", *(part for o in _NEUTRAL for part in ("-c", o))]
        import git

        with tempfile.TemporaryFile() as given:
            given.write(stdin)
            given.seek(0)
            status, output, complaints = git.Git(self.work_tree).execute(
                [*command, *arguments],
                istream=given,
                env={**self.environment(), **(env or {})},
                with_extended_output=True,
                with_exceptions=False,
                stdout_as_string=False,
                strip_newline_in_stdout=False,
            )
        return status, output, complaints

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

    def read_blob(self, blob: str) -> bytes | None:
        if not OBJECT_ID.fullmatch(blob):
            return None
        status, output, _ = self.attempt("cat-file", "blob", blob)
        return None if status else output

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
