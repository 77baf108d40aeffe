"""The process that runs marking guides. It alone gets their text and the seed, and gives verdicts.

No code of a student's runs here, so one such process serves many notebooks in turn.
"""

import functools
import json
import os
import random
import sys
import traceback
import types
from collections.abc import Iterator
from dataclasses import asdict
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle
from typing import Any

import numpy as np
from matplotlib import pyplot

from leaklab.checks import Failure
from leaklab.checks.answers import NAMES, SEED_VARIABLE
from leaklab.checks.boundary import across
from leaklab.sandbox.guide_line import Broken, GuideLine, Stopped
from leaklab.sandbox.plan import Request

# No value of a student's can cause these, so they are the guide's own wherever they are caught.
_NEVER_THE_STUDENTS = (NameError, ImportError, OSError)


def serve(control: Connection) -> None:
    """Answer requests until the grader hangs up. `connect` comes before the line to a student."""
    sys.path.append(os.getcwd())  # for the assignment's helper modules
    control.send_bytes(b"ready")
    student: Connection | None = None
    while True:
        request = json.loads(control.recv_bytes())
        if request == "connect":
            if student:
                student.close()
            student = type(control)(recv_handle(control))
        else:
            assert student is not None
            control.send_bytes(json.dumps(run_guide(request, student)).encode())


def run_guide(request: Request, student: Connection) -> dict[str, Any]:
    line = GuideLine(student)
    os.environ[SEED_VARIABLE] = str(request["seed"])
    random.seed(0)
    np.random.seed(0)
    across.set(line.call)
    names = {"__name__": "guide", NAMES: line.names}
    try:
        for code in (*request["shared"], request["code"]):
            exec(_compiled(code), names)
        reply = {}
    except BaseException as error:
        reply = _reply_to(error, line.callback_errors, request)
    finally:
        across.set(None)
        pyplot.close("all")
    line.end()
    return reply | {"broken": line.is_broken}


@functools.lru_cache(maxsize=512)
def _compiled(code: str) -> types.CodeType:
    return compile(code, _file_name(code), "exec")


def _file_name(code: str) -> str:
    return f"<guide {hash(code)}>"


def _reply_to(
    error: BaseException, in_callbacks: list[Exception], request: Request
) -> dict[str, Any]:
    causes = list(_causes(error))
    theirs = next(filter(None, (getattr(each, "from_student", None) for each in causes)), None)
    reply: dict[str, Any] = {"error": asdict(theirs)} if theirs else {}
    if isinstance(error, Stopped | Broken):
        return reply
    for each in (*causes, *in_callbacks):
        if isinstance(each, _NEVER_THE_STUDENTS) and not hasattr(each, "from_student"):
            return {"trouble": _account(each, request)}
    if isinstance(error, Failure):
        return reply | {"failure": [str(error.name), str(error.hint)]}
    if hasattr(error, "from_student"):
        return reply
    if isinstance(error, AssertionError):  # a guide may use plain asserts too
        return {"failure": ["", ""]}
    return {"trouble": _account(error, request)}


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__


def _account(error: BaseException, request: Request) -> str:
    """The error, and the guide's line that raised it."""
    texts = {_file_name(code): code for code in (*request["shared"], request["code"])}
    lines = [
        texts[frame.f_code.co_filename].split("\n")[number - 1].strip()
        for frame, number in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename in texts
    ]
    return f"{type(error).__name__}: {str(error)[:300]}" + (f", at `{lines[-1]}`" if lines else "")
