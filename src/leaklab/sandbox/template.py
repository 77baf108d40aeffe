"""The warm process that every confined kernel is forked from. It never sees a notebook.

The grader sends one JSON packet for each order, and gets one back:

    the settings, first            {"ready": true} or {"unconfinable": why}
    {"fork": folder} and a socket  {"pid": ...}
    {"end": pid}                   {"status": the kernel's exit code}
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
from typing import TYPE_CHECKING, Any, NoReturn

import psutil

if TYPE_CHECKING:
    from leaklab.sandbox.confine import Confinement
    from leaklab.sandbox.student import Kernel

# The hard limit stands above the stated one, so the grader can tell which cell crossed that.
_HEADROOM = 2**28


def main() -> None:
    grader = socket.socket(fileno=int(sys.argv[1]))
    settings = json.loads(grader.recv(2**16))
    kernels: set[int] = set()
    try:
        try:
            from leaklab.sandbox.confine import Confinement, adopt_orphans

            confinement = Confinement(settings["landlock_abi"])
        except (ImportError, OSError, RuntimeError) as error:
            grader.send(json.dumps({"unconfinable": str(error)}).encode())
            return
        adopt_orphans()
        kernel = _warm_kernel(settings["font_cache"])
        settings["memory"] += psutil.Process().memory_info().vms + _HEADROOM
        grader.send(b'{"ready": true}')
        while True:
            packet, channels, _, _ = socket.recv_fds(grader, 2**16, 1)
            if not packet:
                break
            order = json.loads(packet)
            if "end" in order:
                kernels.remove(order["end"])
                reply = {"status": _end(order["end"])}
            elif pid := os.fork():
                os.setpgid(pid, pid)
                os.close(channels[0])
                kernels.add(pid)
                reply = {"pid": pid}
            else:
                grader.close()
                _become(kernel, confinement, channels[0], order["fork"], settings)
            grader.send(json.dumps(reply).encode())
    except ConnectionError:
        pass
    finally:
        # The grader has hung up, perhaps because it was killed. Leave nothing behind.
        for pid in kernels:
            _end(pid)
        shutil.rmtree(os.environ["HOME"], ignore_errors=True)
    os._exit(0)  # tidying the interpreter would take longer than grading a notebook


def _warm_kernel(font_cache: str) -> "Kernel":
    gc.disable()
    os.environ["XDG_CACHE_HOME"] = font_cache
    from leaklab.sandbox.student import Kernel
    from leaklab.sandbox.warm import warm

    kernel = Kernel()
    warm(kernel)
    del os.environ["XDG_CACHE_HOME"]
    # A collection in a fork would touch, and so copy, every page of the libraries' objects.
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
    return kernel


def _become(
    kernel: "Kernel", confinement: "Confinement", channel: int, scratch: str, limits: dict[str, Any]
) -> NoReturn:
    try:
        os.setpgid(0, 0)
        os.chdir(scratch)
        os.environ.update(dict.fromkeys(("HOME", "TMPDIR", "IPYTHONDIR"), scratch))
        tempfile.tempdir = scratch
        for descriptor in (0, 1, 2):
            os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
        confinement.enter(scratch, limits["memory"], limits["file_size"])
        os.set_inheritable(channel, False)
        with open(channel, "rb") as requests, open(channel, "wb", closefd=False) as replies:
            kernel.serve(requests, replies, limits["output"])
    finally:
        os._exit(1)


def _end(pid: int) -> int:
    """Kill a kernel and all that it started, and wait until they are gone."""
    os.killpg(pid, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    with contextlib.suppress(ChildProcessError):
        while True:
            os.waitpid(-pid, 0)
    return status
