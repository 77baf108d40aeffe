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

from leaklab.checks.verdicts import Failure, explaining, require

SEED_VARIABLE = "LEAKLAB_SEED"
_MISSING = object()
NAMES = "__leaklab_names__"  # where a guide's own process keeps its handle to the `Names`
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


class Names:
    """The names in a student's notebook. A guide in a process of its own has a handle to this."""

    def __init__(self, names: dict[str, Any]) -> None:
        self._names = names
        self._set_aside: dict[str, Any] = {}

    def look_up(self, name: str) -> list[Any]:
        """The value in a list, or an empty one."""
        return [self._names[name]] if name in self._names else []

    def look_up_function(self, name: str) -> list[Any]:
        # A helper that was written again in this answer's own cell is part of this answer.
        if cell := _cell_of(self._names.get(name)):
            self._names.update({n: v for n, v in self._set_aside.items() if _cell_of(v) == cell})
        return self.look_up(name)

    def stand_in(self, **earlier: Any) -> None:
        self._set_aside = {n: self._names.get(n, _MISSING) for n in earlier} | self._set_aside
        self._names.update(earlier)

    def put_back(self) -> None:
        while self._set_aside:
            name, value = self._set_aside.popitem()
            if value is _MISSING:
                self._names.pop(name, None)
            else:
                self._names[name] = value


class Answers:
    """The student's notebook as one hidden test sees it, with a seeded generator for inputs."""

    def __init__(self, names: Names, *, assuming: bool) -> None:
        self.rng = np.random.default_rng(int(os.environ.get(SEED_VARIABLE, "0")))
        self._names = names
        self._assuming = assuming
        self.has_assumed = self.leant_on_assumption = False

    def value(self, name: str) -> Any:
        """What the student bound to `name`."""
        return _only(self._names.look_up(name))

    def function(self, name: str) -> Function:
        """The function or class that the student bound to `name`."""
        found = _only(self._names.look_up_function(name))
        require(callable(found), "not-a-function")
        return Function(found)

    def assume(self, **earlier: Any) -> None:
        """Put right answers in place of earlier tasks', so that one mistake costs points once."""
        if self._assuming:
            self.has_assumed = True
            self._names.stand_in(**{name: self._watched(right) for name, right in earlier.items()})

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


def _only(found: Any) -> Any:
    require(type(found) is list and found, "not-defined")
    return found[0]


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
        _isolated(guide)(answers, *(offered[name] for name in wanted))

    names = guide.__globals__.get(NAMES) or Names(guide.__globals__)
    assumed = Answers(names, assuming=True)
    with quietly():
        try:
            try:
                isolated(assumed)
            finally:
                if assumed.has_assumed:
                    names.put_back()
        except Failure as failure:
            # Unless the answer used a stand-in, or tripped over one, it would only fail again.
            if not (assumed.leant_on_assumption or (assumed.has_assumed and failure.__cause__)):
                raise
            # An answer may rely on a quirk of the student's own earlier one, and be right with it.
            before = explaining.set(False)
            try:
                isolated(Answers(names, assuming=False))
            except Failure:
                raise failure from failure.__cause__
            finally:
                explaining.reset(before)


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Start no workers, and drop prints and warnings: nbgrader scores any on stderr as zero."""
    with (
        joblib.parallel_config(backend="sequential"),
        open(os.devnull, "w", encoding="utf-8") as sink,
        contextlib.redirect_stdout(sink),
        contextlib.redirect_stderr(sink),
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
    ):
        yield
