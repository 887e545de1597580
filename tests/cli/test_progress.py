import contextlib
import os
import pty
import subprocess
import termios

from loopback import article

from spaces import WEBSPACE


def on_a_terminal(*arguments, cwd):
    """All that the command writes to a terminal of 120 columns."""
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 120))
    # tqdm otherwise draws at most ten times a second, and these pages come faster than that.
    environment = os.environ | {"TQDM_MININTERVAL": "0"}
    command = [WEBSPACE, *arguments]
    with subprocess.Popen(command, cwd=cwd, env=environment, stdout=terminal, stderr=terminal):
        os.close(terminal)
        written = b""
        with contextlib.suppress(OSError):  # how Linux says that the other end has closed
            while piece := os.read(screen, 4096):
                written += piece
    os.close(screen)
    return written.decode()


def test_a_bar_counts_the_pages_and_stays_off_the_lines_of_the_results(site, space):
    urls = [site.serve(f"/{name}", article(name, f"All about {name}. " * 30)) for name in ("terns", "gulls")]
    written = on_a_terminal("fetch", *urls, cwd=space.path)
    assert "Fetching" in written and "1/2" in written and "2/2" in written
    # What is left on a line is what came after its last carriage return.
    left = "\n".join(line.rpartition("\r")[2] for line in written.split("\r\n"))
    assert "terns" in left and "gulls" in left and "Fetching" not in left


def test_a_pipe_gets_no_bar(site, space, cli):
    urls = [site.serve(f"/{name}", article(name, f"All about {name}. " * 30)) for name in ("terns", "gulls")]
    run = cli("--space", space.path, "fetch", *urls)
    assert run.code == 0 and "Fetching" not in run.out + run.err
