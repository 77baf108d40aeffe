"""Start kernels: confined forks of a warm template or, by explicit choice, plain processes."""

import contextlib
import json
import os
import shutil
import site
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import psutil

from leaklab.checks.answers import SEED_VARIABLE
from leaklab.course.settings import MEGABYTE, Grading
from leaklab.errors import UserError

# What the interpreter and its libraries need in order to load. Nothing else reaches a kernel.
_INHERITED = ("LD_LIBRARY_PATH", "PYTHONPATH", "SYSTEMROOT", "OPENBLAS_CORETYPE")
_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT")


class Unconfinable(UserError):
    def __init__(self, reason: str) -> None:
        super().__init__(
            f"Students' code cannot be confined here ({reason}). Grade on Linux 6.2 or later, in "
            "WSL2 or in a Linux container; or, to run it with all of your own rights, set "
            "`c.Grading.confine = False` in nbgrader_config.py."
        )


@dataclass(frozen=True)
class Child:
    """A kernel's process, which leads its own process group."""

    pid: int
    requests: IO[bytes]
    replies: IO[bytes]
    end: Callable[[], int]  # kills the group, and returns the kernel's exit code


class Launcher:
    """Use it in a `with` block. Any thread may ask for a kernel."""

    def __init__(self, settings: Grading) -> None:
        self.settings = settings
        self.stopping = threading.Event()
        self._lock = threading.Lock()

    def __enter__(self) -> "Launcher":
        with contextlib.ExitStack() as stack:
            self._base = stack.enter_context(_temporary_folder(None))
            if self.settings.confine:
                self._start_template(stack)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @contextlib.contextmanager
    def scratch(self, files: dict[str, Path]) -> Iterator[Path]:
        """A new folder, with copies of `files` under the names given."""
        with _temporary_folder(self._base) as folder:
            for name, path in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, folder / name)
            yield folder

    def start(self, scratch: Path) -> Child:
        return self._fork(scratch) if self.settings.confine else self._spawn(scratch)

    def _start_template(self, stack: contextlib.ExitStack) -> None:
        if sys.platform != "linux":
            raise Unconfinable(f"this is {sys.platform}")
        self._control, far = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with far:
            # In a session of its own, it survives Ctrl-C and kill -9 long enough to clean up.
            template = subprocess.Popen(
                _command("template", far.fileno()),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[far.fileno()],
                cwd=self._base,
                env=self._environment(self._base),
                start_new_session=True,
            )
        stack.callback(template.wait)
        stack.enter_context(self._control)
        settings = self.settings
        reply = self._order(
            {
                "landlock_abi": settings.landlock_abi,
                "font_cache": os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"),
                "memory": int(settings.memory_mb * MEGABYTE),
                "file_size": int(settings.file_mb * MEGABYTE),
                "output": settings.output_mb * MEGABYTE,
            }
        )
        if "unconfinable" in reply:
            raise Unconfinable(reply["unconfinable"])

    def _order(self, order: dict[str, Any], *channels: int) -> dict[str, Any]:
        with self._lock:
            try:
                socket.send_fds(self._control, [json.dumps(order).encode()], channels)
                return dict(json.loads(self._control.recv(2**16)))
            except (ConnectionError, ValueError):
                raise UserError(
                    "The process that starts kernels has stopped, so grading has too. "
                    "Run the command again; it goes on where it was."
                ) from None

    def _fork(self, scratch: Path) -> Child:
        near, far = socket.socketpair()
        with near, far:
            pid = self._order({"fork": str(scratch)}, far.fileno())["pid"]
            channel = near.dup()

        def end() -> int:
            with channel:
                channel.shutdown(socket.SHUT_RDWR)
                return int(self._order({"end": pid})["status"])

        return Child(pid, channel.makefile("wb"), channel.makefile("rb"), end)

    def _spawn(self, scratch: Path) -> Child:
        process = subprocess.Popen(
            _command("student", self.settings.output_mb * MEGABYTE),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=scratch,
            env=self._environment(scratch) | {"MPLCONFIGDIR": str(self._base)},
            start_new_session=True,
        )

        def end() -> int:
            for member in group_of(process.pid):
                with contextlib.suppress(psutil.Error):
                    member.kill()
            return process.wait()

        assert process.stdin and process.stdout
        return Child(process.pid, process.stdin, process.stdout, end)

    def _environment(self, home: Path) -> dict[str, str]:
        return {
            **{name: os.environ[name] for name in _INHERITED if name in os.environ},
            **({"PYTHONUSERBASE": site.getuserbase()} if site.ENABLE_USER_SITE else {}),
            **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "IPYTHONDIR"), str(home)),
            **dict.fromkeys(_ONE_THREAD, "1"),
            "PATH": os.defpath,
            "PYTHONUTF8": "1",
            "PYTHONHASHSEED": "0",
            "JOBLIB_MULTIPROCESSING": "0",
            "MALLOC_ARENA_MAX": "2",  # or each thread reserves 64 MB of the memory limit
            "NBGRADER_EXECUTION": "autograde",
            SEED_VARIABLE: str(self.settings.seed),
        }


def group_of(pid: int) -> list[psutil.Process]:
    """A kernel and every process that it has started."""
    members = []
    if not hasattr(os, "getpgid"):
        with contextlib.suppress(psutil.Error):
            members += [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
        return members
    for other in psutil.pids():
        with contextlib.suppress(OSError, psutil.Error):
            if os.getpgid(other) == pid:
                members.append(psutil.Process(other))
    return members


def _command(module: str, argument: float) -> list[str]:
    code = f"from leaklab.sandbox.{module} import main; main()"
    return [sys.executable, "-P", "-c", code, str(argument)]


@contextlib.contextmanager
def _temporary_folder(parent: Path | None) -> Iterator[Path]:
    folder = tempfile.TemporaryDirectory(prefix="leaklab-", dir=parent, ignore_cleanup_errors=True)
    try:
        yield Path(folder.name)
    finally:
        with contextlib.suppress(RecursionError):  # a notebook can nest folders without end
            folder.cleanup()
