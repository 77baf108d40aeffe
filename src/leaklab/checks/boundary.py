"""Mark the checks that must run in the student's process, where a guide has one of its own."""

import functools
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Calls a function in the student's process. None where the guide runs in the notebook's own.
across: ContextVar[Callable[..., Any] | None] = ContextVar("across", default=None)


def beside_student(work: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For a module's function that watches the student's code run, as reading a plot does.

    The student's side could fake what it returns, so it only observes, and the guide judges.
    """

    @functools.wraps(work)
    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        if send := across.get():
            return send(call, *arguments, **keywords)
        return work(*arguments, **keywords)

    return call
