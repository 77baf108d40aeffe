"""The warm process that every confined kernel is forked from. It never sees a notebook.

The grader sends one JSON packet for each order, and gets one back:

    the settings, first                        {"confinement": how}, or why there is none
    {"fork": role, "in": folder} and a socket  {"pid": ...}
    {"end": pid}                               {"status": the kernel's exit code}
"""

import contextlib
import gc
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

Servers = dict[str, Callable[[Connection], None]]  # by role

# The hard limit stands above the stated one, so the grader can tell which cell crossed that.
_HEADROOM = 2**28


def main() -> None:
    grader = socket.socket(fileno=int(sys.argv[1]))
    settings = json.loads(grader.recv(2**16))
    kernels: set[int] = set()
    try:
        try:
            from leaklab.sandbox.confine import Confinement, adopt_orphans
            from leaklab.sandbox.walls import Landlock, OwnUsers

            by_users = settings["wall"] == "users"
            confinement = Confinement(
                OwnUsers() if by_users else Landlock(settings["landlock_abi"])
            )
        except (ImportError, OSError, RuntimeError) as error:
            grader.send(json.dumps({"unconfinable": str(error)}).encode())
            return
        adopt_orphans()
        try:
            servers = _warm_servers(settings["font_cache"])
        except Exception as error:
            grader.send(json.dumps({"failed": f"{type(error).__name__}: {error}"}).encode())
            return
        settings["memory"] += psutil.Process().memory_info().vms + _HEADROOM
        grader.send(json.dumps({"confinement": confinement.wall.name}).encode())
        while True:
            packet, channels, _, _ = socket.recv_fds(grader, 2**16, 1)
            if not packet:
                break
            order = json.loads(packet)
            if "end" in order:
                kernels.remove(order["end"])
                reply = {"status": _end(order["end"])}
            elif pid := os.fork():
                os.close(channels[0])
                kernels.add(pid)
                reply = {"pid": pid}
            else:
                grader.close()
                _become(servers[order["fork"]], confinement, channels[0], order["in"], settings)
            grader.send(json.dumps(reply).encode())
    except ConnectionError:
        pass
    finally:
        # The grader has hung up, perhaps because it was killed. Leave nothing behind.
        for pid in kernels:
            _end(pid)
        shutil.rmtree(os.environ["HOME"], ignore_errors=True)
    os._exit(0)  # tidying the interpreter would take longer than grading a notebook


def _warm_servers(font_cache: str) -> Servers:
    gc.disable()
    os.environ["XDG_CACHE_HOME"] = font_cache
    from leaklab.sandbox import guide
    from leaklab.sandbox.student import Kernel
    from leaklab.sandbox.warm import warm

    kernel = Kernel()
    warm(kernel)
    del os.environ["XDG_CACHE_HOME"]
    # A collection in a fork would touch, and so copy, every page of the libraries' objects.
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
    return {"student": kernel.serve, "guide": guide.serve}


def _become(
    serve: Callable[[Connection], None],
    confinement: "Confinement",
    channel: int,
    scratch: str,
    limits: dict[str, Any],
) -> NoReturn:
    control = Connection(channel)
    try:
        os.setsid()  # within one session, any user may send SIGCONT to any other
        os.chdir(scratch)
        os.environ.update(dict.fromkeys(("HOME", "TMPDIR", "IPYTHONDIR"), scratch))
        tempfile.tempdir = scratch
        for descriptor in (0, 1, 2):
            os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
        confinement.enter(scratch, limits["memory"], limits["file_size"])
        os.set_inheritable(channel, False)
    except Exception as error:
        control.send_bytes(f"{type(error).__name__}: {error}".encode())
    else:
        serve(control)
    finally:
        os._exit(1)


def _end(pid: int) -> int:
    """Kill a kernel and all that it started, and wait until they are gone."""
    os.kill(pid, signal.SIGKILL)  # it may not lead a group yet
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    with contextlib.suppress(ChildProcessError):
        while True:
            os.waitpid(-pid, 0)
    return status
