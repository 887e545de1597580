"""kill_at_each_step.py SPACE COPIES OPERATION URL

Runs the operation on one copy of the space after another, killed a step later each time, until it
finishes. A step is anything that opens a file for writing, changes a folder or starts git.
"""

import itertools
import os
import shutil
import signal
import sys

import webspace

CHANGES = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.utime", "subprocess.Popen"}
original, copies, operation, url = sys.argv[1:]


def run(path):
    with webspace.Space.open(path) as space:
        space.fetch(url, force=True) if operation == "fetch" else space.remove(url)


def die_at(last):
    steps = itertools.count()

    def count(event, details):
        writes = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
        if (writes or event in CHANGES) and next(steps) == last:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(count)


# Once through first, so that each child starts with everything imported.
run(shutil.copytree(original, f"{copies}/unharmed"))
for step in itertools.count():
    copy = shutil.copytree(original, f"{copies}/{step}")
    if (child := os.fork()) == 0:
        die_at(step)
        run(copy)
        os._exit(0)
    if (status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) != -signal.SIGKILL:
        sys.exit(status)
