"""Describe an error in the student's process, and see whether this machine may be its cause."""

import re
import sys
import traceback
import types
from collections.abc import Iterator
from typing import Any

import numpy as np
from IPython.core.error import UsageError
from sklearn.base import BaseEstimator

from leaklab.sandbox.plain_data import TooLarge

_LIBRARIES = {"IPython", "leaklab", "matplotlib", "numpy", "pandas", "scipy", "sklearn"}
_JUDGED_BY_MESSAGE = (np.ndarray, np.generic, type(None))
_SYSTEM = set(
    "concurrent ctypes getpass locale multiprocessing os platform shutil socket subprocess "
    "tempfile threading tkinter webbrowser zoneinfo".split()
)
# How the libraries, and Python's parser, refuse what another version of them accepts.
_OF_ANOTHER_VERSION = re.compile(
    r"unexpected keyword argument|read-only|Invalid value .* for dtype|was removed|no longer"
    r"|only 0-dimensional arrays|f-string|deprecated alias"
    r"|ndarray' object has no attribute '(ptp|itemset|newbyteorder|tostring)'"
    r"|Unable to avoid copy|fromstring is removed|Cannot interpret '<StringDtype|use_inf_as_na"
    r"|interpolate with method=(pad|ffill|bfill|backfill)\b|Invalid frequency: \d*[AHLNSTU]\b"
    r"|must specify either 'value'"
)
# Lines that Python 3.12 or 3.14 accepts, and that an older parser takes for an ordinary typo.
_NEWER_SYNTAX = re.compile(
    r"""^\s*type\ +\w+\ *(\[.+\])?\ *=\ *\S
    | ^\s*((async\ +)?def\ +\w+\[.+\]\ *\( | class\ +\w+\[.+\]\ *[(:])
    | ^\s*except\ +[\w.]+(\ *,\ *[\w.]+)+\ *:
    | (?<![^\s(\[{,=])r?tr?["'].*\{.+\}
    # A field of an f-string that has the string's own quotes, or goes on in the next line.
    | \b[rR]?[fF][rR]?(?P<quote>["'])((?!(?P=quote)).)*\{
      ((?!(?P=quote))[^}])*((?P=quote).*(?P=quote).*\} | [-+*/,(\[]?(?<![\w\s)\]])\s*$)
    """,
    re.VERBOSE,
)


def describe(error: BaseException) -> dict[str, Any]:
    """An error as plain data: its type, its message, and the notebook lines that led to it."""
    steps = traceback.walk_tb(error.__traceback__)
    lines = [(frame.f_code.co_filename, number) for frame, number in steps]
    if isinstance(error, SyntaxError):
        lines.append((str(error.filename), error.lineno or 1))
    return {
        "type": type(error).__name__,
        "kinds": [f"{kind.__module__}.{kind.__name__}" for kind in type(error).__mro__],
        "message": _message(error),
        "lines": [line for line in lines if line[0].startswith("<cell ")][-12:],
        "step": _step(error),
    }


def _step(error: BaseException) -> str:
    """The class of the innermost scikit-learn estimator whose method the error passed through."""
    kinds = map(type, reversed(_owners(error)))
    return next((kind.__name__ for kind in kinds if issubclass(kind, BaseEstimator)), "")


def _owners(error: BaseException) -> list[object]:
    """The objects whose methods the error passed through, from the outermost."""
    return [frame.f_locals.get("self") for frame, _ in traceback.walk_tb(error.__traceback__)]


def machine_sign(error: BaseException) -> str:
    """Why the code may have worked on the student's machine; "" if nothing says so."""
    for each in _chain(error):
        if isinstance(each, TooLarge):
            return str(each)
        if isinstance(each, ImportError):
            if _package(each.name) in ("leaklab", "private"):  # these are for hidden tests
                continue
            need = "a library that is not installed here"
        elif isinstance(each, PermissionError) and _raised_in(each) in (
            "multiprocessing",
            "socket",
        ):
            need = "a socket, or a signal to another process, which confinement does not allow"
        elif isinstance(each, OSError | EOFError | UsageError) or _raised_in(each) in _SYSTEM:
            need = "a file, a device or a right that grading does not give"
        elif _is_of_another_version(each):
            need = "another version of Python or of a library"
        else:
            continue
        return f"it may need {need} ({type(each).__name__}: {_message(each)[:200]})"
    return ""


def warning_sign(category: type[Warning]) -> str:
    if category.__name__ == "ChainedAssignmentError":
        return "it makes a chained assignment, which works in pandas 2 and does nothing here"
    return ""


def _is_of_another_version(error: BaseException) -> bool:
    if isinstance(error, SyntaxError) and _NEWER_SYNTAX.search(str(error.text)[:300]):
        return True
    # NumPy gives no `obj` for a name that it has removed, and says so in the message.
    if isinstance(error, AttributeError) and not isinstance(error.obj, _JUDGED_BY_MESSAGE):
        if isinstance(error.obj, types.ModuleType):
            return _package(error.obj.__name__) in {*_LIBRARIES, *sys.stdlib_module_names}
        return _package(type(error.obj).__module__) in _LIBRARIES
    if isinstance(error, KeyError) and _raised_in(error) == "pandas":
        # pandas 2 takes `series[0]` for a position when the labels are text.
        key = next(iter(error.args), None)
        if isinstance(key, int | np.integer):
            return True
        # It also gives the grouping columns to the function in `groupby().apply()`.
        groups = (each for each in _owners(error) if type(each).__name__ == "DataFrameGroupBy")
        if isinstance(key, str) and any(key in getattr(each, "exclusions", ()) for each in groups):
            return True
    return bool(_OF_ANOTHER_VERSION.search(_message(error)))


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(10):  # a chain can be a circle
        if error is not None:
            yield error
            error = error.__cause__


def _raised_in(error: BaseException) -> str:
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    return _package(frames[-1].f_globals.get("__name__")) if frames else ""


def _package(module: object) -> str:
    return str(module).partition(".")[0]


def _message(error: BaseException) -> str:
    try:
        return str(error)[:2000]
    except Exception:
        return ""
