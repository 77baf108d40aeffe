"""Run one notebook's cells and then its hidden tests, on request: one JSON line each way."""

import ast
import builtins
import contextlib
import copy
import importlib
import json
import os
import random
import signal
import sys
from collections.abc import Callable, Iterator
from typing import IO, Any

import numpy as np
import pandas as pd
import sklearn
from IPython.core.error import UsageError
from IPython.core.inputtransformer2 import TransformerManager
from matplotlib import pyplot
from matplotlib_inline.backend_inline import flush_figures

from leaklab.checks import Failure
from leaklab.sandbox.shell import Shell, describe

Message = dict[str, Any]

# What tests compare with. A notebook that replaces a function in one of these gains nothing.
_GUARDED = (
    *("builtins", "json", "math", "copy", "numpy", "numpy.testing", "pandas", "pandas.testing"),
    *("matplotlib.pyplot", "sklearn.metrics", "sklearn.model_selection", "leaklab.checks"),
    *("leaklab.checks.inputs", "leaklab.checks.plots", "leaklab.checks.probes"),
)
# The student's own kernel may have had the library, keyboard, magic or name that is missing here.
_OF_THIS_KERNEL = (ImportError, EOFError, UsageError, NameError)
_LARGEST_COPY = 2**24  # bytes
_DATA = (list, dict, set, tuple, np.ndarray, pd.DataFrame, pd.Series)


class _KeepOut:
    """An import finder that refuses leaklab to the student's cells, and notes the attempt."""

    tried = False

    def find_spec(self, name: str, *_: object) -> None:
        if name.partition(".")[0] == "leaklab":
            self.tried = True
            raise ImportError("leaklab is not available to a notebook")


class Kernel:
    def __init__(self) -> None:
        self.shell = Shell.start()
        self._magics = TransformerManager()
        # By test: the notebook's names, and scikit-learn's settings, as they stood at its cell.
        self._snapshots: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {}
        self._keep_out = _KeepOut()
        self._own_modules: dict[str, Any] = {}
        modules = map(importlib.import_module, _GUARDED)
        self._guarded = [(vars(module), vars(module).copy()) for module in modules]

    def serve(self, requests: IO[bytes], replies: IO[bytes], output_limit: float) -> None:
        """Answer requests until the grader hangs up."""
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        random.seed(0)
        np.random.seed(0)
        sys.path.append(os.getcwd())  # for a helper module that was handed in with the notebook
        own = [name for name in sys.modules if name.partition(".")[0] == "leaklab"]
        self._own_modules = {name: sys.modules.pop(name) for name in own}
        sys.meta_path.insert(0, self._keep_out)
        process, loads, dumps = os.getpid(), json.loads, json.dumps
        replies.write(b"ready\n")
        replies.flush()
        for line in requests:
            request = loads(line)
            reply = self.answer(request, output_limit)
            if os.getpid() != process:
                os._exit(0)  # a copy of this process that the cell forked
            replies.write(dumps(reply | {"ticket": request["ticket"]}).encode() + b"\n")
            replies.flush()

    def answer(self, request: Message, output_limit: float) -> Message:
        run: Callable[[Message], None] = getattr(self, f"_run_{request['kind']}")
        shell = self.shell
        shell.begin(request["name"], output_limit)
        try:
            with _interruptible():
                run(request)
        except BaseException as error:
            shell.error = error
        reply = {
            "outputs": [] if request["kind"] == "hidden" else shell.outputs.collected(),
            "overflowed": shell.outputs.room < 0,
            "reached": self._keep_out.tried,
            "children": _has_children(),
        }
        if isinstance(failure := shell.error, Failure):
            reply["failure"] = [str(failure.name), str(failure.hint)]
            shell.error = failure.__cause__ or failure
        if shell.error is not None:
            reply["error"] = describe(shell.error)
        shell.error = None  # its traceback keeps the cell's memory alive
        if "snapshot" in request:
            self._take_snapshot(request["snapshot"], request["answers"])
        return reply

    def _run_student(self, request: Message) -> None:
        result = self.shell.run_cell(request["code"])
        self.shell.error = result.error_before_exec or result.error_in_exec or self.shell.error
        if isinstance(error := self.shell.error, _OF_THIS_KERNEL):
            lines = [line for name, line in describe(error)["lines"] if name == request["name"]]
            if lines:
                self._run_rest(request, lines[0])

    def _run_rest(self, request: Message, failed_line: int) -> None:
        """What is missing here costs only the statement that needs it."""
        for statement in ast.parse(self._magics.transform_cell(request["code"])).body:
            if statement.lineno > failed_line:
                try:
                    code = compile(ast.Module([statement], []), request["name"], "exec")
                    exec(code, self.shell.user_ns)
                except (*_OF_THIS_KERNEL, SyntaxError):
                    continue

    def _run_course(self, request: Message) -> None:
        """Not through the shell, where a notebook's hooks could blank the cell or its error."""
        if request.get("scored"):
            self._restore_modules()
        try:
            self._execute(request)
        finally:
            flush_figures()

    def _run_hidden(self, request: Message) -> None:
        self._restore_modules()
        if self._keep_out in sys.meta_path:
            sys.meta_path.remove(self._keep_out)
        sys.modules.update(self._own_modules)
        names = self.shell.user_ns
        snapshot, settings = self._snapshots[request["test"]]
        names.clear()
        names.update(snapshot, __builtins__=builtins)
        sklearn.set_config(**settings)
        try:
            self._execute(request)
        finally:
            pyplot.close("all")

    def _execute(self, request: Message) -> None:
        try:
            code = compile(request["code"], request["name"], "exec")
        except SyntaxError:
            code = compile(self._magics.transform_cell(request["code"]), request["name"], "exec")
        exec(code, self.shell.user_ns)

    def _restore_modules(self) -> None:
        for names, originals in self._guarded:
            names.update(originals)
        sys.settrace(None)
        sys.setprofile(None)

    def _take_snapshot(self, test: str, answers: list[str]) -> None:
        """Keep the names as they stand, and copy answers that a later cell could write into."""
        snapshot = self.shell.user_ns.copy()
        self._snapshots[test] = snapshot, sklearn.get_config()
        for name in answers:
            with contextlib.suppress(Exception):
                if (
                    isinstance(snapshot[name], _DATA)
                    and sys.getsizeof(snapshot[name]) < _LARGEST_COPY
                ):
                    snapshot[name] = copy.deepcopy(snapshot[name])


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


def main() -> None:
    """An unconfined kernel, which talks on its standard input and output."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    Kernel().serve(requests, replies, float(sys.argv[1]))
