"""Run the grader as a process of its own, to stop it or to run two."""

import signal
import subprocess
import time

from courses import ACTIVATED, SCRIPTS


def start_grading(toy, scratch):
    scratch.mkdir(exist_ok=True)
    return subprocess.Popen(
        [SCRIPTS / "leaklab", "grade"],
        cwd=toy.root,
        env=ACTIVATED | {"TMPDIR": str(scratch)},
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
