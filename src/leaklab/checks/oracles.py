"""Check what an answer is or returns, and name the mistake by what that mistake would give."""

import contextlib
import copy
import functools
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from leaklab.checks.compare import Tolerance, dense, difference, same
from leaklab.checks.contracts import Case as Case
from leaklab.checks.contracts import Contract, integers, tiny_units
from leaklab.checks.general_hints import is_rounded, is_whole_story, worded
from leaklab.checks.verdicts import Failure, require
from leaklab.hints import FAILS_ON, SYMPTOMS

Reader = Callable[[Any], Any]
# Takes a function and a case that it gets wrong, and raises a failure if it can show a leak.
Probe = Callable[[Callable[..., Any], Case], None]
# Probes are slow and only explain a failure, so a run whose hints nobody will read goes without.
uses_probes = ContextVar("uses_probes", default=True)


@dataclass(frozen=True)
class Mistake:
    """A foreseen slip.

    For `check_function`, `gives` is a function that makes the slip, or a list of ways to make it.
    For `check_value` it is the value that the slip leads to. The hint says what is wrong, the
    likely cause and what to try.
    """

    name: str
    gives: Any
    hint: str


@dataclass(frozen=True)
class _Trial:
    """One call of the answer. `got` is its result, or the failure that stands in for it."""

    case: Case
    got: Any
    wanted: Any

    @functools.cached_property
    def size(self) -> int:
        return sum(part.size for part in self.case if isinstance(part, np.ndarray))

    @functools.cached_property
    def tolerance(self) -> Tolerance:
        return Tolerance.for_case(self.case)

    def fault(self, wanted: Any, *, float32: bool = True) -> str | None:
        if isinstance(self.got, Failure):
            return self.got.name
        return difference(self.got, wanted, replace(self.tolerance, float32=float32))

    @functools.cached_property
    def right(self) -> bool:
        if self.fault(self.wanted, float32=False) is None:
            return True
        # What is allowed for single precision is not allowed for rounding.
        return self.fault(self.wanted) is None and not is_rounded([self.got], [self.wanted])

    @property
    def raised(self) -> bool:
        return isinstance(self.got, Failure) and self.got.name == "raised-error"


def check_value(
    answer: Any,
    *,
    expect: Any,
    mistakes: Iterable[Mistake] = (),
    decimals: int | None = None,
    read: Reader | None = None,
) -> None:
    """Check a typed or computed value, which may be rounded to `decimals` places or finer."""
    answer = _read(answer, read)
    fault = difference(answer, expect, Tolerance.of(decimals))
    if fault is not None:
        _name([mistake for mistake in mistakes if same(answer, mistake.gives, decimals)])
        raise worded(fault, [(answer, expect)])


def check_function(
    answer: Callable[..., Any],
    *,
    on: Iterable[Case],
    expect: Callable[..., Any],
    mistakes: Iterable[Mistake] = (),
    read: Reader | None = None,
    also: Iterable[Contract] = (),
    more: Iterable[Case] = (),
    probe: Probe | Sequence[Probe] = (),
    kind: str | None = None,
) -> None:
    """Check that `answer(*case)` is `expect(*case)` for every case.

    `read` turns the student's result into the form that `expect` returns. Each contract in `also`
    adds awkward versions of the first case. The rest only explain a failure: the cases in `more`
    help to tell mistakes apart, and if none fits, `probe` looks for a leak. `kind` says what the
    cases have in common, such as "a table with one row", for the hint when nothing else fits.
    """
    cases = list(on)
    if not cases:
        raise ValueError("check_function needs at least one case")

    def tried(case: Case) -> _Trial:
        return _Trial(case, _attempt(answer, case, read), expect(*copy.deepcopy(case)))

    trials, broken = [tried(case) for case in cases], None
    if all(trial.right for trial in trials):
        found = _first_broken(also, cases[0], tried)
        if found is None:
            return
        broken, trial = _narrowed(*found, cases[0], tried)
        trials.append(trial)
    else:
        broken = _hidden_contract(trials, tried)
    trials += map(tried, more)
    _name([mistake for mistake in mistakes if _explains(mistake, trials)])
    failure = Failure(broken) if broken else _unforeseen(trials)
    if uses_probes.get() and not is_whole_story(failure):
        for trial in [t for t in trials if not t.right and not isinstance(t.got, Failure)][:2]:
            for look in [probe] if callable(probe) else probe:
                try:
                    look(answer, trial.case)
                except Failure as seen:
                    if seen.name not in SYMPTOMS:  # or else the probe only tripped over the answer
                        raise
    if kind and (failure.name in SYMPTOMS or failure.name == "ignores-input"):
        raise Failure("edge-case", FAILS_ON.format(kind)) from failure.__cause__
    raise failure


def silently_wrong(answer: Callable[..., Any], case: Case, expected: Any) -> bool:
    """Whether the answer returns a wrong result for the case. Raising an error does not count.

    This is for integer arrays. Truncating them misleads the caller, but sound code may refuse
    them: `statistics.pstdev` does, and so does `copy -= mean`.
    """
    result = _attempt(answer, case, None)
    return not isinstance(result, Failure) and not same(result, expected)


def numbers(result: Any, shape: tuple[int, ...] | None = None) -> np.ndarray:
    """A student's result as an array of floats, or the verdict on why it is not one."""
    require(result is not None, "returns-nothing")
    values: np.ndarray = _read(result, lambda given: np.array(dense(given), dtype=float))
    if difference(result, values, Tolerance()) is not None:
        raise worded("wrong-type", [(result, values)])
    if shape is not None and values.shape != shape:
        raise worded("wrong-shape", [(values, np.full(shape, np.inf))])
    return values


def never_varies(results: Sequence[Any]) -> bool:
    """Whether several results of one function are all the same."""
    return len(results) > 1 and all(same(result, results[0]) for result in results[1:])


def _read(result: Any, read: Reader | None) -> Any:
    if read is None or result is None:
        return result
    try:
        return read(result)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise Failure("wrong-type") from error


def _attempt(answer: Callable[..., Any], case: Case, read: Reader | None) -> Any:
    """The answer's result for one case, or the failure that stands in for it."""
    try:
        return _read(answer(*case), read)
    except Failure as failure:
        if failure.name == "not-attempted":
            raise
        return failure


def _first_broken(
    contracts: Iterable[Contract], case: Case, tried: Callable[[Case], _Trial]
) -> tuple[Contract, _Trial] | None:
    for contract in contracts:
        for trial in map(tried, contract.cases(case)):
            if not (trial.right or (trial.raised and contract.may_raise)):
                return contract, trial
    return None


def _narrowed(
    contract: Contract, trial: _Trial, case: Case, tried: Callable[[Case], _Trial]
) -> tuple[str | None, _Trial]:
    """The verdict of the one contract that is to blame, if one is, and the trial that shows it."""
    contract, trial = _first_broken(contract.parts, case, tried) or (contract, trial)
    control = contract.control and contract.control.of(*contract.positions)
    misbehaved = isinstance(trial.got, Failure) and not trial.raised
    if contract.parts or misbehaved or (control and _first_broken([control], trial.case, tried)):
        return None, trial
    return contract.verdict, trial


def _hidden_contract(trials: Sequence[_Trial], tried: Callable[[Case], _Trial]) -> str | None:
    """The verdict, if the test's own cases fail only by holding integers or tiny units."""
    wrong = [trial for trial in trials if not trial.right]
    if any(isinstance(trial.got, Failure) and not trial.raised for trial in wrong):
        return None
    for contract, holds in [(tiny_units, _is_tiny), (integers, _has_integers)]:
        # All such cases are tried again, in order, or a remembered result would seem cured.
        cases = [trial.case for trial in trials if holds(trial.case)]
        if contract.control and all(holds(trial.case) for trial in wrong):
            # The integers may be positions, and then the oracle refuses them as floats.
            with contextlib.suppress(ArithmeticError, LookupError, TypeError, ValueError):
                if all(tried(eased).right for c in cases for eased in contract.control.cases(c)):
                    return contract.verdict
    return None


def _is_tiny(case: Case) -> bool:
    return Tolerance.for_case(case).absolute < 1e-14


def _has_integers(case: Case) -> bool:
    return any(isinstance(part, np.ndarray) and part.dtype.kind == "i" for part in case)


def _name(matching: Sequence[Mistake]) -> None:
    """Raise the mistake that fits. If the cases cannot tell two apart, neither is known."""
    if len({mistake.name for mistake in matching}) == 1:
        raise Failure(matching[0].name, matching[0].hint)


def _explains(mistake: Mistake, trials: Sequence[_Trial]) -> bool:
    # Many slips raise an error, so only a wrong result can point to one of them.
    if all(trial.right or isinstance(trial.got, Failure) for trial in trials):
        return False
    ways = [mistake.gives] if callable(mistake.gives) else mistake.gives
    # Most slips are ruled out by the first trial, so that is the quickest of the wrong ones.
    ordered = sorted(trials, key=lambda trial: (trial.right, trial.size))
    return any(all(_gives(way, trial) for trial in ordered) for way in ways)


def _gives(slip: Callable[..., Any], trial: _Trial) -> bool:
    """Whether the slip has the answer's result. It agrees with an error by raising one too."""
    try:
        result = slip(*copy.deepcopy(trial.case))
    except Exception:
        return isinstance(trial.got, Failure)
    if trial.fault(result) is not None:
        return False
    # Where the slip happens to be right, a rounded answer is close to it, but did not make it.
    exactly = replace(trial.tolerance, float32=False)
    return trial.right or difference(result, trial.wanted, exactly) is not None


def _unforeseen(trials: Sequence[_Trial]) -> Failure:
    """The most useful general thing to say of results that no named mistake explains."""
    got, wanted = [trial.got for trial in trials], [trial.wanted for trial in trials]
    for result in got:
        if isinstance(result, Failure):
            return result
    wrong = [trial for trial in trials if not trial.right]
    first = wrong[0].fault(wrong[0].wanted) or "wrong-value"
    if first not in ("returns-nothing", "wrong-type"):
        if never_varies(got) and not never_varies(wanted):
            return Failure("ignores-input")
        if first == "wrong-value" and is_rounded(got, wanted):
            return Failure("rounded")
    if first == "wrong-value" and len(wrong) < len(trials):
        return Failure("sometimes-wrong")
    return worded(first, [(trial.got, trial.wanted) for trial in wrong])
