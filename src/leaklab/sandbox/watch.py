"""Talk to one kernel, and hold it to the limits from outside."""

import contextlib
import json
import os
import secrets
import shutil
import signal
import sys
import time
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from leaklab.course.settings import MEGABYTE
from leaklab.errors import UserError
from leaklab.sandbox.launch import Launcher, group_of

_LOOK_EVERY = 0.1  # seconds
_GRACE = 1.0  # for a cell to obey an interrupt
_MOST_FILES = 10_000


@dataclass(frozen=True)
class Error:
    """An exception in the kernel. All of it may have been made up by the student's code."""

    type: str
    kinds: list[str]
    message: str
    lines: list[tuple[str, int]]


@dataclass(frozen=True)
class Reply:
    outputs: list[Any] = field(default_factory=list)
    error: Error | None = None
    failure: tuple[str, str] | None = None  # a hidden test's mistake and hint
    reached: bool = False
    limit: str = ""  # time, notebook-time, memory, output, processes, file-size or crash
    detail: str = ""  # how the kernel ended, for staff
    fatal: bool = False  # the kernel is gone, or no longer fit to use

    @property
    def clean(self) -> bool:
        return not (self.error or self.failure or self.limit)

    def raised(self, kind: str) -> bool:
        return self.error is not None and kind in self.error.kinds


@dataclass
class Clock:
    """One notebook's time, over all of its kernels.

    Time spent waiting for a core is not counted, so a busy machine changes no verdict.
    """

    cell_seconds: float
    notebook_seconds: float
    spent: float = 0.0

    @property
    def has_run_out(self) -> bool:
        return self.spent >= self.notebook_seconds


class Watched:
    """A running kernel. Use it in a `with` block."""

    def __init__(self, launcher: Launcher, scratch: Path, clock: Clock) -> None:
        self._launcher, self._scratch, self._clock = launcher, scratch, clock
        self._settings = launcher.settings
        self._child = launcher.start(scratch)
        self._process = psutil.Process(self._child.pid)
        self._talker = ThreadPoolExecutor(1)
        self._exit_code: int | None = None

    def __enter__(self) -> "Watched":
        # A kernel that does not start is the machine's fault, and must not cost the student.
        if not self._child.replies.readline():
            self.__exit__()
            raise UserError("A kernel did not start, so grading has stopped. Is memory short?")
        self._base_memory = self._memory()
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._end()
        finally:
            self._talker.shutdown()
            for stream in (self._child.requests, self._child.replies):
                with contextlib.suppress(OSError):
                    stream.close()

    def ask(self, request: dict[str, Any]) -> Reply:
        """Run one cell or hidden test. It has passed only if its own reply says so."""
        if self._clock.has_run_out:
            return Reply(limit="notebook-time", fatal=True)
        ticket = secrets.token_hex(8)
        talk = self._talker.submit(self._exchange, request | {"ticket": ticket})
        try:
            reply = self._await(talk, ticket)
        except psutil.NoSuchProcess:
            return self._crashed()
        if reply.error and shutil.disk_usage(self._scratch).free < MEGABYTE:
            raise UserError(
                f"The disk under {self._scratch.parents[1]} is full. Make room and rerun."
            )
        return reply

    def _await(self, talk: Future[bytes], ticket: str) -> Reply:
        spent, interrupted = 0.0, False
        wall, cpu = time.monotonic(), self._cpu([self._process])
        while not wait([talk], _LOOK_EVERY).done:
            if self._launcher.stopping.is_set():
                raise CancelledError
            state, group = self._process.status(), group_of(self._child.pid)
            if state == psutil.STATUS_ZOMBIE:  # and a child of it holds the channel open
                return self._crashed()
            was_wall, was_cpu, wall, cpu = wall, cpu, time.monotonic(), self._cpu(group)
            step = max(cpu - was_cpu, 0.0 if state == psutil.STATUS_RUNNING else wall - was_wall)
            spent, self._clock.spent = spent + step, self._clock.spent + step
            if self._clock.has_run_out:
                return Reply(limit="notebook-time", fatal=True)
            if limit := self._limit_passed(group):
                return Reply(limit=limit, fatal=True)
            if spent > self._clock.cell_seconds + _GRACE:
                return Reply(limit="time", fatal=True)
            if spent > self._clock.cell_seconds and not interrupted and sys.platform != "win32":
                interrupted = True
                self._process.send_signal(signal.SIGINT)
        self._clock.spent += min(time.monotonic() - wall, _LOOK_EVERY)
        try:
            return self._read(json.loads(talk.result()), ticket, interrupted)
        except (OSError, ValueError, TypeError, LookupError, AttributeError, RecursionError):
            return self._crashed()

    def _exchange(self, request: dict[str, Any]) -> bytes:
        self._child.requests.write(json.dumps(request).encode() + b"\n")
        self._child.requests.flush()
        # JSON can take twelve bytes for one character.
        return self._child.replies.readline(int((12 * self._settings.output_mb + 1) * MEGABYTE))

    def _read(self, data: dict[str, Any], ticket: str, interrupted: bool) -> Reply:
        if data["ticket"] != ticket:
            raise ValueError("not the kernel's reply")
        error = failure = None
        if raw := data.get("error"):
            lines = [(str(name), int(number)) for name, number in raw["lines"]]
            error = Error(
                str(raw["type"]), list(map(str, raw["kinds"])), str(raw["message"]), lines
            )
        if raw := data.get("failure"):
            failure = (str(raw[0]), str(raw[1]))
        limit = self._limit_passed(group_of(self._child.pid) if data["children"] else [])
        if error and "MemoryError" in error.kinds:
            limit = "memory"
        fatal = bool(limit)  # what the cell took would count against every later one
        if interrupted or data["overflowed"]:
            limit = limit or ("time" if interrupted else "output")
        outputs = list(data["outputs"])
        return Reply(outputs, error, failure, bool(data["reached"]), limit, fatal=fatal)

    def _limit_passed(self, group: list[psutil.Process]) -> str:
        tasks, memory = self._process.num_threads(), self._memory() - self._base_memory
        for member in group:
            if member.pid != self._child.pid:
                with contextlib.suppress(psutil.Error):
                    tasks += member.num_threads()
                    memory += member.memory_full_info().uss if len(group) < 100 else 0
        if tasks > self._settings.processes:
            return "processes"
        if memory > self._settings.memory_mb * MEGABYTE:
            return "memory"
        return "file-size" if _outgrows(self._scratch, self._settings.file_mb * MEGABYTE) else ""

    def _memory(self) -> int:
        # Under confinement the limit is on address space, which is what RLIMIT_AS counts.
        memory = self._process.memory_info()
        return int(memory.vms if self._settings.confine else memory.rss)

    @staticmethod
    def _cpu(group: list[psutil.Process]) -> float:
        total = 0.0
        for member in group:
            with contextlib.suppress(psutil.Error):
                total += sum(member.cpu_times()[:4])
        return total

    def _crashed(self) -> Reply:
        code = self._end()
        detail = f"exit code {code}" if code >= 0 else signal.strsignal(-code) or f"signal {-code}"
        return Reply(limit="crash", detail=detail, fatal=True)

    def _end(self) -> int:
        if self._exit_code is None:
            self._exit_code = 0
            self._exit_code = self._child.end()
        return self._exit_code


def _outgrows(folder: Path, limit: float) -> bool:
    size, count, folders = 0, 0, [str(folder)]
    while folders:
        with contextlib.suppress(OSError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                size, count = size + entry.stat(follow_symlinks=False).st_size, count + 1
                if size >= limit or count > _MOST_FILES:
                    return True
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
    return False
