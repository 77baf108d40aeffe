"""Run a hidden test apart from the student's names, and hand it their answers."""

import builtins
import contextlib
import copy
import functools
import os
import types
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import joblib
import numpy as np

from leaklab.checks.verdicts import Failure, require

SEED_VARIABLE = "LEAKLAB_SEED"
_MISSING = object()
_SHARED = "__leaklab_shared__"


@contextlib.contextmanager
def student_code() -> Iterator[None]:
    """Turn whatever the student's code raises in this block into a failure."""
    try:
        yield
    except (Failure, MemoryError):
        raise
    except NotImplementedError as error:
        raise Failure("not-attempted") from error
    except (Exception, SystemExit) as error:
        raise Failure("raised-error") from error


@dataclass(frozen=True)
class Function:
    """A student's function or class. A call passes it copies, so it cannot spoil an input."""

    raw: Callable[..., Any]

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        arguments, keywords = copy.deepcopy((arguments, keywords))
        with student_code():
            result = self.raw(*arguments, **keywords)
            return list(result) if isinstance(result, Iterator) else result


class Answers:
    """The student's notebook as one hidden test sees it, with a seeded generator for inputs."""

    def __init__(self, names: dict[str, Any], *, assuming: bool) -> None:
        self.rng = np.random.default_rng(int(os.environ.get(SEED_VARIABLE, "0")))
        self._names = names
        self._assuming = assuming
        self.set_aside: dict[str, Any] = {}
        self.leant_on_assumption = False

    def value(self, name: str) -> Any:
        """What the student bound to `name`."""
        require(name in self._names, "not-defined")
        return self._names[name]

    def function(self, name: str) -> Function:
        """The function or class that the student bound to `name`."""
        require(callable(self.value(name)), "not-a-function")
        # A helper that was written again in this answer's own cell is part of this answer.
        if cell := _cell_of(self.value(name)):
            self._names.update({n: v for n, v in self.set_aside.items() if _cell_of(v) == cell})
        return Function(self.value(name))

    def assume(self, **earlier: Any) -> None:
        """Put right answers in place of earlier tasks', so that one mistake costs points once."""
        if self._assuming:
            self.set_aside = {n: self._names.get(n, _MISSING) for n in earlier} | self.set_aside
            self._names.update({name: self._watched(right) for name, right in earlier.items()})

    def _watched(self, right: Any) -> Any:
        """`right`, made to report a call. Any other kind of object is taken to be used."""
        if not isinstance(right, types.FunctionType):
            self.leant_on_assumption = True
            return right

        @functools.wraps(right)
        def watched(*arguments: Any, **keywords: Any) -> Any:
            self.leant_on_assumption = True
            return right(*arguments, **keywords)

        return watched

    def put_back(self) -> None:
        """Undo `assume`."""
        for name, value in self.set_aside.items():
            if value is _MISSING:
                del self._names[name]
            else:
                self._names[name] = value


def _cell_of(function: object) -> str | None:
    return function.__code__.co_filename if isinstance(function, types.FunctionType) else None


def shared(definitions: types.FunctionType) -> None:
    """Offer the names that the decorated function returns, as `locals()`, to later guides."""
    definitions.__globals__.setdefault(_SHARED, {})[definitions.__name__] = _isolated(definitions)


def _isolated(function: types.FunctionType) -> types.FunctionType:
    return types.FunctionType(function.__code__, {"__builtins__": builtins, "__name__": "guide"})


def hidden_test(guide: types.FunctionType) -> None:
    """Run the decorated marking guide at once, on the notebook that defines it.

    The guide sees no notebook names, so a student's `max = 3` cannot break it, and its own
    helpers cannot replace the student's. It imports what it needs, and each parameter after the
    first is given the `shared` definition of that name.
    """
    wanted = guide.__code__.co_varnames[1 : guide.__code__.co_argcount]

    def isolated(answers: Answers) -> None:
        offered: dict[str, Any] = {}
        for definitions in guide.__globals__.get(_SHARED, {}).values() if wanted else ():
            offered |= definitions()
        with joblib.parallel_config(backend="sequential"):
            _isolated(guide)(answers, *(offered[name] for name in wanted))

    assumed = Answers(guide.__globals__, assuming=True)
    with _silence():
        try:
            try:
                isolated(assumed)
            finally:
                assumed.put_back()
        except Failure as failure:
            # Unless the answer used a stand-in, or tripped over one, it would only fail again.
            if not (assumed.leant_on_assumption or (assumed.set_aside and failure.__cause__)):
                raise
            # An answer may rely on a quirk of the student's own earlier one, and be right with it.
            try:
                isolated(Answers(guide.__globals__, assuming=False))
            except Failure:
                raise failure from failure.__cause__


@contextlib.contextmanager
def _silence() -> Iterator[None]:
    """Drop prints and warnings: nbgrader scores a cell that writes to stderr as zero."""
    with (
        open(os.devnull, "w", encoding="utf-8") as sink,
        contextlib.redirect_stdout(sink),
        contextlib.redirect_stderr(sink),
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
    ):
        yield
