"""Send requests to a student's process and a test process, and enforce the limits on them."""

import contextlib
import json
import os
import secrets
import shutil
import signal
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from dataclasses import dataclass, replace
from multiprocessing import Pipe
from multiprocessing.reduction import send_handle
from pathlib import Path
from typing import Any

import psutil

from leaklab.errors import UserError
from leaklab.sandbox.launch import Child, Launcher, Role, group_of, how_it_ended
from leaklab.sandbox.plan import MEGABYTE, Error, Reply, Request

_LOOK_EVERY = 0.1  # seconds
_GRACE = 1.0  # for a cell to obey an interrupt
_LONGEST_WAIT_FOR_A_CORE = 2.0
_MOST_FILES = 10_000
_STALLED = (psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP, psutil.STATUS_DISK_SLEEP)
_GARBLED = (OSError, EOFError, ValueError, TypeError, LookupError, OverflowError, RecursionError)
_KILLED = -9


class Diverged(Exception):
    """A test did not make the calls that had been replayed for it, so the run means nothing."""


@dataclass
class Clock:
    """One notebook's time, over all of its kernels.

    Only work and sleep count. Waiting for a core, or for a grader that is suspended, does not.
    """

    left: float
    stopping: threading.Event


@dataclass
class _Usage:
    """What one request has used so far."""

    test_process: Child | None
    seen: tuple[float, float, float] | None = None  # the time, and each side's seconds of work
    spent: float = 0.0
    not_the_students: float = 0.0  # of `spent`: the hidden test's work, and a stalled machine
    preemptions: int = -1
    preempted_at: float = 0.0
    interrupted: bool = False
    limit: str = ""  # for which it killed the kernel


class WatchedKernel:
    """A running kernel, and a thread that watches it. Use it in a `with` block."""

    def __init__(self, launcher: Launcher, role: Role, scratch: Path, clock: Clock) -> None:
        self._launcher, self._role, self._scratch, self._clock = launcher, role, scratch, clock
        self._limits = launcher.limits
        self._usage: _Usage | None = None
        self._looking, self._over = threading.Lock(), threading.Event()
        self._exit_code: int | None = None

    def __enter__(self) -> "WatchedKernel":
        self._child = self._launcher.start(self._role, self._scratch)
        self._process = psutil.Process(self._child.pid)
        self._base = self._process.memory_info()
        self._test_end, far = Pipe()
        with far:
            send_handle(self._child.control, far.fileno(), self._child.pid)
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._test_end.close()
        self._end()

    def run_cell(self, request: Request) -> Reply:
        with self._timed(None) as usage:
            said = self._listen(self._tell(request))
        return self._reply(usage, said)

    def run_test(self, test_process: Child, request: Request) -> Reply:
        """Only the test process can report a pass. After a fatal reply, it may have ended too."""
        verdict = said = None
        with self._timed(test_process) as usage:
            ticket = self._tell({"kind": "test", "name": "", "snapshot": request["snapshot"]})
            with contextlib.suppress(OSError, EOFError):
                if not self._test_end.closed:
                    test_process.control.send_bytes(b'"connect"')
                    with self._test_end:
                        send_handle(test_process.control, self._test_end.fileno(), test_process.pid)
                test_process.control.send_bytes(json.dumps(request).encode())
                verdict = json.loads(test_process.control.recv_bytes())
            if verdict and "diverged" in verdict:
                raise Diverged
            if verdict and not verdict["broken"]:
                said = self._listen(ticket)
        if verdict is None and not usage.limit:
            return Reply(trouble="the test process ended", fatal=True)
        error = Error.of(verdict["error"]) if verdict and "error" in verdict else None
        reply, verdict = self._reply(usage, said, error), verdict or {}
        failure = tuple(verdict["failure"]) if "failure" in verdict else None
        kept = verdict.keys() & {"trouble", "points", "further", "reported", "cases"}
        return replace(reply, outputs=[], failure=failure, **{k: verdict[k] for k in kept})

    def _tell(self, request: Request) -> str:
        ticket, room = secrets.token_hex(8), self._limits.output_mb * MEGABYTE
        with contextlib.suppress(OSError):
            message = request | {"ticket": ticket, "room": room}
            self._child.control.send_bytes(json.dumps(message).encode())
        return ticket

    def _listen(self, ticket: str) -> dict[str, Any] | None:
        """None if the kernel has ended, or has said anything but a reply."""
        with contextlib.suppress(*_GARBLED):
            # JSON can take twelve bytes for one character.
            raw = self._child.control.recv_bytes(int((12 * self._limits.output_mb + 1) * MEGABYTE))
            # Each opening bracket costs far more memory than its byte. Text has few of them.
            if raw.count(b"[") + raw.count(b"{") > self._limits.output_mb * MEGABYTE:
                return None
            said = json.loads(raw)
            if said["ticket"] == ticket:
                error = Error.of(said["error"]) if "error" in said else None
                flags = {name: bool(said[name]) for name in ("overflowed", "children")}
                reply = Reply(
                    list(said["outputs"]),
                    error,
                    machine=str(said["machine"])[:400],
                    shell_commands=[str(each)[:200] for each in said["shell_commands"][:20]],
                    passed_over=[(int(n), str(why)[:400]) for n, why in said["passed_over"][:20]],
                )
                return flags | {"reply": reply}
        return None

    def _reply(
        self, usage: _Usage, said: dict[str, Any] | None, error: Error | None = None
    ) -> Reply:
        if self._clock.stopping.is_set():
            raise CancelledError
        limit = usage.limit or ("time" if usage.interrupted and not said else "")
        reply = Reply(error=error, limit=limit, fatal=True)
        if said and not usage.limit:
            with contextlib.suppress(psutil.NoSuchProcess):
                reply = self._read(usage, said, error or said["reply"].error)
        if reply.fatal and reply.limit in ("", "crash"):
            reply = self._crashed()
        reply = replace(reply, seconds=usage.spent)
        if reply.limit == "time" and usage.not_the_students > usage.spent / 2:
            return replace(
                reply, machine="the time went to the hidden test, or to a stalled machine"
            )
        return reply

    def _read(self, usage: _Usage, said: dict[str, Any], error: Error | None) -> Reply:
        if error and shutil.disk_usage(self._scratch).free < MEGABYTE:
            disk = self._scratch.parents[1]
            raise UserError(f"The disk under {disk} is full. Make room and rerun.")
        kinds = error.kinds if error else []
        limit = self._limit_passed(group_of(self._child.pid) if said["children"] else [])
        limit = "memory" if "MemoryError" in kinds else limit
        fatal = bool(limit)  # what the cell took would count against every later one
        if usage.interrupted or said["overflowed"]:
            limit = limit or ("time" if usage.interrupted else "output")
        machine = "" if limit else said["reply"].machine
        return replace(said["reply"], error=error, limit=limit, fatal=fatal, machine=machine)

    def _crashed(self) -> Reply:
        # Find out whether it has ended by itself, or has only sent an invalid reply.
        with contextlib.suppress(psutil.Error):
            deadline = time.monotonic() + _LOOK_EVERY
            while not self._is_dead() and time.monotonic() < deadline:
                time.sleep(0.005)
        was_dead, code = self._is_dead(), self._end()
        if not was_dead and code == _KILLED:
            return Reply(limit="crash", detail="it garbled its replies", fatal=True)
        sign = "it was killed, as by a system short of memory" if code == _KILLED else ""
        return Reply(limit="crash", detail=how_it_ended(code), fatal=True, machine=sign)

    def _is_dead(self) -> bool:
        return not self._process.is_running() or self._process.status() == psutil.STATUS_ZOMBIE

    def _end(self) -> int:
        if self._exit_code is None:
            self._exit_code = 0
            self._exit_code = self._child.end()
        return self._exit_code

    @contextlib.contextmanager
    def _timed(self, test_process: Child | None) -> Iterator[_Usage]:
        self._usage = usage = _Usage(test_process)
        try:
            yield usage
        finally:
            with self._looking:
                self._usage = None

    def _watch(self) -> None:
        while not self._over.wait(_LOOK_EVERY):
            with self._looking:
                if (usage := self._usage) and not usage.limit:
                    try:
                        usage.limit = self._look(usage)
                    except psutil.Error:
                        usage.limit = "crash"
                    for child in (
                        filter(None, (self._child, usage.test_process)) if usage.limit else ()
                    ):
                        child.kill()

    def _look(self, usage: _Usage) -> str:
        """The limit for which to kill the kernel now, if any."""
        if self._clock.stopping.is_set() or self._is_dead():  # a child may hold the channel open
            return "crash"
        group = group_of(self._child.pid) if usage.seen else [self._process]
        test_process = [psutil.Process(usage.test_process.pid)] if usage.test_process else []
        now = time.monotonic(), _cpu(group), _cpu(test_process)
        wall, students, tests = (new - old for new, old in zip(now, usage.seen or now))
        usage.seen, states = now, {each.status() for each in (self._process, *test_process)}
        # After Ctrl-Z, or a laptop's sleep, time has passed that the notebook did not use.
        idle = min(wall, 2 * _LOOK_EVERY)
        # Waiting for a core is not counted. macOS and Windows call a sleeping process "running"
        # too, so it must also have been preempted lately.
        preemptions = sum(
            each.num_ctx_switches().involuntary for each in (self._process, *test_process)
        )
        if preemptions != usage.preemptions:
            usage.preemptions, usage.preempted_at = preemptions, now[0]
        is_recent = now[0] - usage.preempted_at < _LONGEST_WAIT_FOR_A_CORE
        if psutil.STATUS_RUNNING in states and is_recent:
            idle = 0.0
        step = max(students + tests, idle)
        usage.spent, self._clock.left = usage.spent + step, self._clock.left - step
        usage.not_the_students += tests if states.isdisjoint(_STALLED) else step
        if self._clock.left <= 0:
            return "notebook-time"
        if usage.spent > self._limits.cell_seconds + _GRACE:
            return "time"
        if usage.spent > self._limits.cell_seconds and not usage.interrupted:
            usage.interrupted = True
            if sys.platform != "win32":
                self._process.send_signal(signal.SIGINT)
        return self._limit_passed(group)

    def _limit_passed(self, group: list[psutil.Process]) -> str:
        """`group` may be empty for a kernel that has started no process or thread."""
        tasks, memory = self._process.num_threads() if group else 1, self._added_memory()
        for member in group:
            if member.pid != self._child.pid:
                with contextlib.suppress(psutil.Error):
                    tasks += member.num_threads()
                    memory += _own_memory(member, self._base.rss) if len(group) < 100 else 0
        if tasks > self._limits.processes:
            return "processes"
        if memory > self._limits.memory_mb * MEGABYTE:
            return "memory"
        return "file-size" if _exceeds(self._scratch, self._limits.file_mb * MEGABYTE) else ""

    def _added_memory(self) -> int:
        # Under confinement the limit is on address space, which is what RLIMIT_AS counts.
        now, base = self._process.memory_info(), self._base
        return int(now.rss - base.rss if self._launcher.isolation == "none" else now.vms - base.vms)


def _own_memory(process: psutil.Process, inherited: int) -> int:
    try:
        return int(process.memory_full_info().uss)
    except psutil.AccessDenied:  # which of another user's pages are shared cannot be seen
        return max(0, int(process.memory_info().rss) - inherited)


def _cpu(group: list[psutil.Process]) -> float:
    total = 0.0
    for member in group:
        with contextlib.suppress(psutil.Error):
            total += sum(member.cpu_times()[:4])
    return total


def _exceeds(folder: Path, limit: float) -> bool:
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
