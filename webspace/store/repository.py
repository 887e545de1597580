"""Run git on one repository, without the user's hooks, signing or inherited environment.

Writing calls git directly, so that a fetch need not import GitPython. `reading.py` does the reading.
"""

from __future__ import annotations

import os
import re
import subprocess
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from webspace.errors import WebspaceError
from webspace.hints import Command, Hint
from webspace.programs import find_program
from webspace.store import objects

NEUTRAL_SETTINGS = (
    *(
        f"core.hooksPath={os.devnull}",
        "core.fsmonitor=false",
        "core.splitIndex=false",
        "core.quotepath=false",
    ),
    *("commit.gpgsign=false", "log.showSignature=false", "user.useConfigOnly=true", "gc.auto=0"),
    *("i18n.commitEncoding=utf-8", "i18n.logOutputEncoding=utf-8"),
    # By default git does not sync loose objects to disk, and one may be a version's only copy.
    *("core.fsync=committed", "core.fsyncMethod=batch"),
    # With laxer settings, an index from an archive could make git run a filter program on a file.
    *("core.trustctime=true", "core.checkStat=default"),
    # Believe only the objects themselves, and keep the reflog, from which a lost branch is restored.
    *("core.commitGraph=false", "core.multiPackIndex=false", "core.logAllRefUpdates=true"),
)
NEUTRAL_ENVIRONMENT = {
    # A partial clone would fetch a missing object, with whatever program its settings name.
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "LC_ALL": "C",
}
#: The folder that holds the refs and their logs, if they are not one file each.
REFTABLE = "reftable"
OBJECT_ID = re.compile(r"[0-9a-f]{40}")
_STATES_IN_A_REFTABLE = ("CHERRY_PICK_HEAD", "REVERT_HEAD")
_BRANCH = re.compile(r"ref: (refs(?:/[^./\\:\s\0][^/\\:\s\0]*)+)\s*")


def require_git() -> str:
    if program := find_program("git"):
        return program
    raise WebspaceError(
        "git_missing",
        "The git program is not on PATH.",
        "Install git; the next capture commits what is waiting.",
    )


def git_version() -> str:
    answer = subprocess.run([require_git(), "--version"], capture_output=True)
    if answer.returncode:
        raise WebspaceError("git_missing", f"{require_git()} does not run.", "Install git again.")
    return answer.stdout.decode(errors="replace").strip().removeprefix("git version ")


def git_failed(command: str, status: int, complaints: str) -> WebspaceError:
    cause = complaints.strip().partition("\n")[0] or status
    hint = Hint(
        Command("check"), " names any damage, and ", Command("check", repair=True), " mends what it can."
    )
    return WebspaceError("git_error", f"git {command} failed: {cause}", hint)


def _command(arguments: tuple[str, ...]) -> list[str]:
    settings = (part for setting in NEUTRAL_SETTINGS for part in ("-c", setting))
    return [require_git(), "--literal-pathspecs", *settings, *arguments]


@dataclass(frozen=True)
class Repository:
    git_dir: Path
    work_tree: Path

    def environment(self) -> dict[str, str]:
        """Overrides what a git hook or a shell may have left in the environment."""
        place = {"GIT_DIR": self.git_dir, "GIT_WORK_TREE": self.work_tree}
        inherited = {
            "GIT_INDEX_FILE": self.git_dir / "index",
            "GIT_COMMON_DIR": self.git_dir,
            "GIT_OBJECT_DIRECTORY": self.git_dir / "objects",
        }
        place |= {name: path for name, path in inherited.items() if name in os.environ}
        return {name: str(path) for name, path in place.items()}

    def attempt(
        self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
    ) -> tuple[int, bytes, str]:
        """Exit status, output and complaints."""
        done = subprocess.run(
            _command(arguments),
            cwd=self.work_tree,
            env={**os.environ, **self.environment(), **NEUTRAL_ENVIRONMENT, **(env or {})},
            input=stdin,
            capture_output=True,
        )
        return done.returncode, done.stdout, done.stderr.decode(errors="replace")

    def init(self) -> None:
        """Make the repository. Its formats are those that every git reads, and that `check` can mend."""
        options = ("--quiet", "--template=", "--initial-branch=main", "--object-format=sha1")
        self.run("init", *options, env={"GIT_DEFAULT_REF_FORMAT": "files"})

    def start(self, *arguments: str) -> None:
        """Start git in the background. It may outlive this process."""
        process = subprocess.Popen(
            _command(arguments),
            cwd=self.work_tree,
            env={**os.environ, **self.environment(), **NEUTRAL_ENVIRONMENT},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        threading.Thread(target=process.wait, daemon=True).start()

    def run(self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        status, output, complaints = self.attempt(*arguments, stdin=stdin, env=env)
        if status:
            raise git_failed(arguments[0], status, complaints)
        return output.decode(errors="replace").removesuffix("\n")

    def object_id(self, name: str) -> str | None:
        status, output, _ = self.attempt("rev-parse", "--quiet", "--verify", "--end-of-options", name)
        return None if status else output.decode().strip()

    def head(self) -> tuple[str | None, str | None]:
        """The current commit and its tree, if there is one."""
        status, output, _ = self.attempt("rev-parse", "HEAD", "HEAD^{tree}", "--")
        names = output.decode().split()
        return (None, None) if status else (names[0], names[1])

    def holds(self, name: str, blob: str) -> bool:
        """Whether git gives back, under this name, the very content that has this id."""
        status, data, _ = self.attempt("cat-file", "blob", name)
        return status == 0 and objects.blob_id(data) == blob

    def uses_sha256(self) -> bool:
        return self.attempt("rev-parse", "--show-object-format")[1].strip() == b"sha256"

    def uses_reftable(self) -> bool:
        return (self.git_dir / REFTABLE).is_dir()

    # The rest read git's files directly, because they are needed when git itself cannot start.
    # Only git can read a reftable.

    def branch(self) -> str | None:
        """The ref that HEAD names, such as refs/heads/main."""
        if self.uses_reftable():
            return next(iter(self._lines("symbolic-ref", "--quiet", "HEAD")), None)
        named = _BRANCH.fullmatch(self._text_of("HEAD"))
        return named[1] if named else None

    def reflog(self, ref: str) -> list[str]:
        """The commits that a ref has named, newest first."""
        if self.uses_reftable():
            return self._lines("rev-list", "--walk-reflogs", ref, "--")
        logged = re.findall(r"^[0-9a-f]{40} (?!0{40})([0-9a-f]{40}) ", self._text_of(f"logs/{ref}"), re.M)
        return logged[::-1]

    def has_ref(self, ref: str) -> bool:
        if self.uses_reftable():
            return self.attempt("show-ref", "--exists", ref)[0] == 0
        return (self.git_dir / ref).exists() or f" {ref}\n" in self._text_of("packed-refs")

    def has_state(self, name: str) -> bool:
        """Whether git has left this mark of work in progress, such as REVERT_HEAD. A reftable holds some."""
        if (self.git_dir / name).exists():
            return True
        return name in _STATES_IN_A_REFTABLE and self.uses_reftable() and self.has_ref(name)

    def is_unborn(self) -> bool:
        """Whether the current branch has yet to get its first commit, rather than having lost it."""
        branch = self.branch()
        return branch is not None and not self.has_ref(branch) and not self.reflog(branch)

    def _lines(self, *arguments: str) -> list[str]:
        return os.fsdecode(self.attempt(*arguments)[1]).splitlines()

    def _text_of(self, name: str) -> str:
        path = self.git_dir / name
        return os.fsdecode(path.read_bytes()) if path.is_file() else ""
