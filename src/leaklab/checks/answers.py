"""What a hidden test is given: the student's answers, and ways to score and report on them."""

import contextlib
import copy
import functools
import hashlib
import math
import os
import types
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from leaklab.checks.verdicts import Failure, require

SEED_VARIABLE = "LEAKLAB_SEED"
_MISSING = object()
_CASES = Path("private/cases")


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


@dataclass(unsafe_hash=True)
class Function:
    """A student's function or class. A call passes it copies, so it cannot spoil an input."""

    raw: Callable[..., Any]
    empty_calls: int = field(default=0, compare=False)  # how often it has returned None

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        arguments, keywords = copy.deepcopy((arguments, keywords))
        with student_code():
            result = self.raw(*arguments, **keywords)
            self.empty_calls += result is None
            return list(result) if isinstance(result, Iterator) else result


class Names:
    """The names in a student's notebook. A test in its own process has a handle to this."""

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


@dataclass
class Outcome:
    """What one run of a hidden test gave."""

    points: float | None = None  # None means all of the cell's points
    has_parts: bool = False
    failures: list[Exception] = field(default_factory=list)  # one for each part that failed
    reported: dict[str, float] = field(default_factory=dict)  # by label
    cases: dict[str, str] = field(default_factory=dict)  # by the id that the student typed

    @property
    def is_perfect(self) -> bool:
        """Whether it surely has all the points. A returned number may be less than that."""
        return not self.failures and (self.has_parts or self.points is None)

    @property
    def rank(self) -> tuple[float, int]:
        return math.inf if self.points is None else self.points, -len(self.failures)


class RequiredPartFailed(BaseException):
    """Ends a test, which keeps the points of its earlier parts."""


class Answers:
    """The student's notebook as one hidden test sees it, with a seeded generator for inputs."""

    def __init__(self, names: Names, *, assuming: bool) -> None:
        self.rng = np.random.default_rng(int(os.environ.get(SEED_VARIABLE, "0")))
        self._names = names
        self._assuming = assuming
        self._functions: list[Function] = []
        self.has_assumed = self.used_assumption = False
        self.outcome = Outcome()

    def value(self, name: str) -> Any:
        """What the student bound to `name`."""
        return _only(self._names.look_up(name))

    def function(self, name: str) -> Function:
        """The function or class that the student bound to `name`."""
        found = _only(self._names.look_up_function(name))
        require(callable(found), "not-a-function")
        self._functions.append(Function(found))
        return self._functions[-1]

    @contextlib.contextmanager
    def part(self, points: float, *, required: bool = False) -> Iterator[None]:
        """Give these points if the block passes. If a required part fails, the test ends there."""
        if not 0 <= points < math.inf:
            raise ValueError(f"a part cannot be worth {points} points")
        outcome = self.outcome
        outcome.has_parts, outcome.points = True, outcome.points or 0.0
        try:
            yield
        except MemoryError:
            raise
        except Exception as error:
            outcome.failures.append(self.explained(error))
            if required:
                raise RequiredPartFailed from None
        else:
            outcome.points = round(outcome.points + points, 9)

    def report(self, label: str, number: float) -> None:
        """Show a number in the student's feedback, the class report and the table of tasks."""
        if math.isfinite(value := float(number)):
            self.outcome.reported[label] = value

    def case(self) -> str:
        """The name of the folder in private/cases/ that the notebook's `student_id` picks."""
        names = sorted(path.name for path in _CASES.iterdir() if path.is_dir())
        match self._names.look_up("student_id"):
            case [str() | int() as given] if typed := str(given).strip().lower():
                number = int(hashlib.sha256(typed.encode(errors="replace")).hexdigest(), 16)
                self.outcome.cases[typed[:200]] = names[number % len(names)]
                return names[number % len(names)]
        self.outcome.cases[""] = ""
        raise Failure("no-student-id")

    def explained(self, error: Exception) -> Exception:
        """The error, or a verdict if the test only tripped over a function that returned None."""
        is_about_none = isinstance(error, AttributeError | TypeError) and "NoneType" in str(error)
        if is_about_none and any(each.empty_calls for each in self._functions):
            return Failure("returns-nothing")
        return error

    def assume(self, **earlier: Any) -> None:
        """Put right answers in place of earlier tasks', so that one mistake costs points once."""
        if self._assuming:
            self.has_assumed = True
            self._names.stand_in(**{name: self._watched(right) for name, right in earlier.items()})

    def _watched(self, right: Any) -> Any:
        """`right`, made to report a call. Any other kind of object is taken to be used."""
        if not isinstance(right, types.FunctionType):
            self.used_assumption = True
            return right

        @functools.wraps(right)
        def watched(*arguments: Any, **keywords: Any) -> Any:
            self.used_assumption = True
            return right(*arguments, **keywords)

        return watched


def _only(found: Any) -> Any:
    require(type(found) is list and found, "not-defined")
    return found[0]


def _cell_of(function: object) -> str | None:
    return function.__code__.co_filename if isinstance(function, types.FunctionType) else None


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Start no workers, and drop prints and warnings: nbgrader scores any on stderr as zero."""
    with (
        joblib.parallel_config(backend="sequential"),
        open(os.devnull, "w", encoding="utf-8") as sink,
        contextlib.redirect_stdout(sink),
        contextlib.redirect_stderr(sink),
        warnings.catch_warnings(),
        np.errstate(all="ignore"),
    ):
        warnings.resetwarnings()  # scikit-learn sets every filter again for each fold
        warnings.simplefilter("ignore")
        yield
