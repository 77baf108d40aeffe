"""The template: a process that has imported the libraries, and forks every confined process.

It never sees a notebook. The grader sends one JSON packet for each order, and gets one back:

    the settings, first                        {"confinement": how}, or why there is none
    {"fork": role, "in": folder} and a socket  {"pid": ...}
    {"end": pid}                               {"status": the process's exit code}
"""

import contextlib
import gc
import itertools
import json
import os
import shutil
import signal
import socket
import sys
import tempfile
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING, Any, NoReturn

import psutil

if TYPE_CHECKING:
    from leaklab.sandbox.confine import Confinement
    from leaklab.sandbox.student_process import Kernel

# The hard limit is above the stated one, so that the grader can tell which cell passed that.
_HEADROOM = 2**28
# Warming up costs as much as a few runs, so a single submission goes without.
_FORKS_BEFORE_WARMING = 5


def main() -> None:
    grader = socket.socket(fileno=int(sys.argv[1]))
    children: set[int] = set()
    try:
        with_deep_stack(lambda: _serve(grader, children))
    except ConnectionError:
        pass
    except Exception as error:
        grader.send(json.dumps({"failed": f"{type(error).__name__}: {error}"}).encode())
        grader.recv(2**16)  # closing with an unread order would discard that message
    finally:
        # The grader has hung up, perhaps because it was killed. Leave nothing behind.
        for pid in children:
            _end(pid)
        shutil.rmtree(os.environ["HOME"], ignore_errors=True)
    os._exit(0)  # tidying the interpreter would take longer than grading a notebook


def with_deep_stack(work: Callable[[], None]) -> None:
    """Call `work` from a frame so large that Python allocates room for all frames below it too.

    Otherwise Python maps and unmaps a small block whenever calls cross the end of the last one.
    """

    def call() -> None:
        work()

    call.__code__ = call.__code__.replace(co_stacksize=2**16)
    call()


def _serve(grader: socket.socket, children: set[int]) -> None:
    gc.disable()
    # The imports come before the settings, so that they overlap with the grader's own start.
    from leaklab.sandbox.process_imports import Kernel
    from leaklab.sandbox.warm_up import warm_up

    kernel = Kernel()
    del os.environ["XDG_CACHE_HOME"]
    if not (packet := grader.recv(2**16)):
        return
    settings = json.loads(packet)
    try:
        from leaklab.sandbox.confine import Confinement

        confinement = Confinement(settings["isolation"], settings["landlock_abi"])
    except (ImportError, OSError, RuntimeError) as error:
        grader.send(json.dumps({"unconfinable": str(error)}).encode())
        return
    grader.send(json.dumps({"confinement": confinement.isolation.name}).encode())
    forks = itertools.count()
    while True:
        packet, channels, _, _ = socket.recv_fds(grader, 2**16, 1)
        if not packet:
            return
        order = json.loads(packet)
        if "end" in order:
            children.remove(order["end"])
            grader.send(json.dumps({"status": _end(order["end"])}).encode())
            continue
        if next(forks) == _FORKS_BEFORE_WARMING:
            warm_up(kernel)
        # A collection in a fork would touch, and so copy, every page of the libraries' objects.
        gc.freeze()
        if not (pid := os.fork()):
            grader.close()
            _become(kernel, confinement, Connection(channels[0]), order | settings)
        os.close(channels[0])
        children.add(pid)
        grader.send(json.dumps({"pid": pid}).encode())


def _become(
    kernel: "Kernel", confinement: "Confinement", control: Connection, order: dict[str, Any]
) -> NoReturn:
    from leaklab.sandbox.process_imports import take_role

    try:
        os.setsid()  # within one session, any user may send SIGCONT to any other
        os.chdir(scratch := order["in"])
        os.environ.update(dict.fromkeys(("HOME", "TMPDIR", "IPYTHONDIR"), scratch))
        tempfile.tempdir = scratch
        for descriptor in (0, 1, 2):
            os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
        serve = take_role(order["fork"], kernel)
        memory = psutil.Process().memory_info().vms + order["memory"] + _HEADROOM
        confinement.enter(scratch, memory, order["file_size"])
        os.set_inheritable(control.fileno(), False)
        gc.set_threshold(50_000)
        gc.enable()
    except Exception as error:
        control.send_bytes(f"{type(error).__name__}: {error}".encode())
    else:
        serve(control)
    finally:
        os._exit(1)


def _end(pid: int) -> int:
    """Kill a process and all that it started, and wait until they are gone."""
    os.kill(pid, signal.SIGKILL)  # it may not lead a group yet
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    with contextlib.suppress(ChildProcessError):
        while True:
            os.waitpid(-pid, 0)
    return status
