"""Make private sources, and look for their word in git."""

import subprocess

from loopback import article

from spaces import git

SECRET = "zugzwang"


def store_of(space):
    return space._context.store


def fetch_privately(space, url):
    return space.fetch(url, force=True, private=True)


def secret_page(site, path=f"/{SECRET}", more="The first draft."):
    return site.serve(path, article(f"The {SECRET} memo", f"It is a {SECRET}. {more}"))


def all_that_git_has(space):
    """Every object and path of the space's history and of the repository around it, after `git add -A`."""
    found = []
    for repository in store_of(space).history.readable():
        place = ("--git-dir", repository.git_dir, "--work-tree", repository.work_tree)
        git(repository.work_tree, *place, "add", "-A")
        found.append(git(repository.work_tree, *place, "ls-files").encode())
        everything = ["git", *place, "cat-file", "--batch-all-objects", "--batch"]
        found.append(subprocess.run(everything, capture_output=True, check=True).stdout)
    return b"".join(found).decode(errors="replace").lower()
