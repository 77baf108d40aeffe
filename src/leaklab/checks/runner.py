"""Run a hidden test apart from the student's variables, and work out what it gives."""

import builtins
import contextvars
import math
import numbers
import sys
import traceback
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from leaklab.checks.answers import Answers, Names, Outcome, RequiredPartFailed, quietly
from leaklab.checks.namespace import SETUP, names_for_a_test
from leaklab.checks.oracles import uses_probes
from leaklab.checks.verdicts import Failure

# The grader's test process puts these two among a cell's variables.
NAMES = "__leaklab_names__"  # a handle to the student's `Names`
OUTCOMES = "__leaklab_outcomes__"  # a list, which gets the outcome of each test
_SHARED = "__leaklab_shared__"


def hidden_test(test: types.FunctionType) -> None:
    """Run the decorated test at once, on the notebook that defines it.

    The test sees none of the notebook's variables, so a student's `max = 3` cannot break it. It
    fails by raising an AssertionError or returning False. If it returns a number, that is its
    points.
    """
    notebook = test.__globals__
    wanted = test.__code__.co_varnames[1 : test.__code__.co_argcount]

    def isolated(answers: Answers) -> Any:
        with names_for_a_test() as names:
            offered: dict[str, Any] = {}
            for definitions in notebook.get(_SHARED, {}).values() if wanted else ():
                offered |= _isolated(definitions, names)()
            return _isolated(test, names)(answers, *(offered[name] for name in wanted))

    with quietly():
        outcome = _best_outcome(isolated, notebook.get(NAMES) or Names(notebook))
    if OUTCOMES in notebook:
        notebook[OUTCOMES].append(outcome)
    else:
        _show(outcome)


def shared(definitions: types.FunctionType) -> None:
    """Offer the names that the decorated function returns, as `locals()`, to later tests.

    A test asks for one by listing it as a parameter after `answers`.
    """
    definitions.__globals__.setdefault(_SHARED, {})[definitions.__name__] = definitions


def _isolated(function: types.FunctionType, names: dict[str, Any]) -> types.FunctionType:
    own = {"__builtins__": builtins, "__name__": "hidden_test"}
    return types.FunctionType(function.__code__, names | own)


def _best_outcome(test: Callable[[Answers], Any], names: Names) -> Outcome:
    """Run with the right earlier answers in place, and if that loses points, with the student's.

    An answer may rely on a quirk of the student's own earlier answer, and be right with it.
    """
    assumed = Answers(names, assuming=True)
    try:
        first = _outcome(test, assumed)
    finally:
        if assumed.has_assumed:
            names.put_back()
    raised = any(each.__cause__ or not isinstance(each, AssertionError) for each in first.failures)
    if first.is_perfect or not (assumed.used_assumption or (assumed.has_assumed and raised)):
        return first
    without_probes = contextvars.copy_context()
    without_probes.run(uses_probes.set, False)
    second = without_probes.run(_outcome, test, Answers(names, assuming=False))
    if second.rank > first.rank and second.failures:
        second = _outcome(test, Answers(names, assuming=False))
    return second if second.rank > first.rank else first


def _outcome(test: Callable[[Answers], Any], answers: Answers) -> Outcome:
    outcome = answers.outcome
    try:
        _count(test(answers), outcome)
    except RequiredPartFailed:
        pass
    except MemoryError:
        raise
    except Exception as error:
        if isinstance(error, NameError):
            error.add_note(f"A hidden test sees its own names and those in {SETUP}, and no others.")
        outcome.failures.insert(0, answers.explained(error))
        outcome.points = 0.0
    return outcome


def _count(returned: Any, outcome: Outcome) -> None:
    """Apply what a test returned."""
    if returned is None or isinstance(returned, bool | np.bool_):
        if returned is not None and not returned:
            raise AssertionError
    elif outcome.has_parts:
        raise TypeError("a test with parts gets its points from them, so it cannot return any")
    elif not isinstance(returned, numbers.Real):
        raise TypeError(
            "a test must return True, False, its points or nothing, and this one returned "
            f"a {type(returned).__name__}"
        )
    elif not 0 <= float(returned) < math.inf:
        raise ValueError(f"a test cannot give {returned} points")
    else:
        outcome.points = float(returned)


def _show(outcome: Outcome) -> None:
    """For JupyterLab and stock nbgrader, where an error scores 0 and a cell's result its points."""
    for label, number in outcome.reported.items():
        print(f"{label}: {number:.4g}")
    if outcome.failures and not outcome.points:
        raise outcome.failures[0]
    for failure in outcome.failures:
        is_hint = isinstance(failure, Failure) or type(failure) is AssertionError
        print(failure if is_hint else "".join(traceback.format_exception(failure)))
    if not outcome.is_perfect:
        sys.displayhook(outcome.points)
