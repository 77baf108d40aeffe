"""The process that runs one notebook's cells, and then answers its tests' calls."""

import ast
import builtins
import contextlib
import copy
import json
import linecache
import os
import random
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from inspect import CO_COROUTINE
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle
from types import CodeType
from typing import Any

import numpy as np
import pandas as pd
import sklearn
from IPython.core.displayhook import DisplayHook
from IPython.core.inputtransformer2 import TransformerManager
from matplotlib.pyplot import close as close_figures
from matplotlib_inline.backend_inline import flush_figures

from leaklab.checks.answers import Names, quietly
from leaklab.sandbox.bytecode import bytecode_in
from leaklab.sandbox.calls_from_test import CallsFromTest
from leaklab.sandbox.plan import Request
from leaklab.sandbox.shell import Shell
from leaklab.sandbox.student_errors import describe, machine_sign, warning_sign

_LARGEST_COPY = 2**24  # bytes
_DATA = (list, dict, set, tuple, np.ndarray, pd.DataFrame, pd.Series)


class Kernel:
    def __init__(self) -> None:
        self.shell = Shell.start()
        self._to_test: Connection | None = None
        self._magics = TransformerManager()
        # By test: the notebook's names, and scikit-learn's settings, as they stood at its cell.
        self._snapshots: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {}
        self._machine = ""
        self._passed_over: list[tuple[int, str]] = []
        self.shell.capture_streams()
        self._show_warning, warnings.showwarning = warnings.showwarning, self._note_warning

    def serve(self, control: Connection) -> None:
        """Answer requests until the grader hangs up."""
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        random.seed(0)
        np.random.seed(0)
        sys.path.append(os.getcwd())  # for a helper module that was handed in with the notebook
        process, loads, dumps = os.getpid(), json.loads, json.dumps
        control.send_bytes(b"ready")
        self._to_test = type(control)(recv_handle(control))
        while True:
            request = loads(control.recv_bytes())
            reply = self.answer(request)
            if os.getpid() != process:
                os._exit(0)  # a copy of this process that the cell forked
            control.send_bytes(dumps(reply | {"ticket": request["ticket"]}).encode())

    def answer(self, request: Request) -> dict[str, Any]:
        run: Callable[[Request], None] = getattr(self, f"_run_{request['kind']}")
        shell, self._machine, self._passed_over = self.shell, "", []
        shell.begin(request["name"], request["room"])
        try:
            with _interruptible():
                run(request)
        except BaseException as error:
            shell.error = error
        reply = {
            "outputs": shell.outputs.collected(),
            "overflowed": shell.outputs.room < 0,
            "children": threading.active_count() > 1 or _has_children(),
            "machine": self._machine,
            "shell_commands": shell.skipped_commands[:20],
            "passed_over": self._passed_over[:20],
        }
        if shell.error is not None:
            reply["error"] = describe(shell.error)
            reply["machine"] = self._machine or machine_sign(shell.error)
        shell.error = None  # its traceback keeps the cell's memory alive
        if "answers" in request:
            self._take_snapshot(request["name"], request["answers"])
        return reply

    def _run_student(self, request: Request) -> None:
        self.shell.record_input(request["code"])
        result = self.shell.run_cell(request["code"])
        self.shell.error = result.error_before_exec or result.error_in_exec or self.shell.error
        if (error := self.shell.error) is not None:
            lines = [line for name, line in describe(error)["lines"] if name == request["name"]]
            passes_over = self._passes_over(error, lines[0] if lines else 1)
            if passes_over and lines and not isinstance(error, SyntaxError):
                self._run_rest(request, lines[0])

    def _passes_over(self, error: BaseException, line: int) -> bool:
        """The student's own kernel may have had the file, library or name that is missing here."""
        if sign := machine_sign(error):
            self._machine = self._machine or sign
            self._passed_over.append((line, sign))
        return bool(sign) or isinstance(error, NameError)

    def _run_rest(self, request: Request, failed_line: int) -> None:
        """What is missing here costs only the statement that needs it."""
        for statement in ast.parse(self._magics.transform_cell(request["code"])).body:
            if statement.lineno > failed_line:
                try:
                    code = compile(ast.Module([statement], []), request["name"], "exec")
                    exec(code, self.shell.user_ns)
                except Exception as error:
                    passes_over = self._passes_over(error, statement.lineno)
                    if not (passes_over or isinstance(error, SyntaxError)):
                        raise

    def _run_course(self, request: Request) -> None:
        """Not through the shell, which is slower, and whose hooks a notebook may have changed."""
        name, code = request["name"], request["code"]
        ready, with_result = bytecode_in(request), request.get("result", False)
        try:
            body, last = (ready, None) if ready else _compiled(code, name, with_result)
        except SyntaxError:
            code = self._magics.transform_cell(code)
            body, last = _compiled(code, name, with_result)
        linecache.cache[name] = len(code), None, code.splitlines(True), name  # for `inspect`
        names = {} if request.get("apart") else self.shell.user_ns
        if not request.get("apart"):
            self.shell.record_input(code)

        def run(compiled: CodeType) -> object:
            value = eval(compiled, names)
            return self.shell.loop_runner(value) if compiled.co_flags & CO_COROUTINE else value

        try:
            run(body)
            value = last and run(last)
            if value is not None and not DisplayHook.semicolon_at_end_of_expression(code):
                self.shell.show_result(value)
        finally:
            flush_figures()

    def _run_test(self, request: Request) -> None:
        names = self.shell.user_ns
        snapshot, settings = self._snapshots[request["snapshot"]]
        names.clear()
        names.update(snapshot, __builtins__=builtins)
        assert self._to_test is not None
        calls = CallsFromTest(self._to_test, Names(names))
        try:
            with quietly(), sklearn.config_context(**settings):
                warnings.simplefilter(
                    "always", getattr(pd.errors, "ChainedAssignmentError", Warning)
                )
                calls.serve()
        finally:
            self._machine = self._machine or calls.machine
            close_figures("all")

    def _note_warning(
        self, message: Any, category: type[Warning], *where: Any, **more: Any
    ) -> None:
        self._machine = self._machine or warning_sign(category)
        self._show_warning(message, category, *where, **more)

    def _take_snapshot(self, test: str, answers: list[str]) -> None:
        """Keep the names as they stand, and copy answers that a later cell could write into."""
        snapshot = self.shell.user_ns.copy()
        self._snapshots[test] = snapshot, sklearn.get_config()
        for name in answers:
            with contextlib.suppress(Exception):
                value = snapshot[name]
                if isinstance(value, _DATA) and sys.getsizeof(value) < _LARGEST_COPY:
                    snapshot[name] = copy.deepcopy(value)


def _compiled(code: str, name: str, with_result: bool) -> tuple[CodeType, CodeType | None]:
    """A cell's code and, apart from it, a last expression whose value is wanted."""
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    match ast.parse(code, name).body if with_result else []:  # a tree is slow to build
        case [*body, ast.Expr(value)]:
            last = compile(ast.Expression(value), name, "eval", flags)
            return compile(ast.Module(body, []), name, "exec", flags), last
    return compile(code, name, "exec", flags), None


@contextlib.contextmanager
def _interruptible() -> Iterator[None]:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def _has_children() -> bool:
    if not hasattr(os, "waitid"):
        return False
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True
