"""Check what an answer is or returns, and name the mistake by what that mistake would give."""

import copy
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from leaklab.checks.compare import Tolerance, difference, same
from leaklab.checks.verdicts import Failure

Case = tuple[Any, ...]
Reader = Callable[[Any], Any]


@dataclass(frozen=True)
class Mistake:
    """A foreseen slip.

    `gives` is a function that makes the slip (for `check_function`), or the value that it leads
    to (for `check_value`). The hint says what is wrong, the likely cause and what to try.
    """

    name: str
    gives: Any
    hint: str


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
    if fault is None:
        return
    for mistake in mistakes:
        if same(answer, mistake.gives, decimals):
            raise Failure(mistake.name, mistake.hint)
    raise Failure(fault)


def check_function(
    answer: Callable[..., Any],
    *,
    on: Iterable[Case],
    expect: Callable[..., Any],
    mistakes: Iterable[Mistake] = (),
    read: Reader | None = None,
) -> None:
    """Check that `answer(*case)` is `expect(*case)` for every case.

    `read` turns the student's result into the form that `expect` returns. A mistake is named
    when it agrees with the answer on every case; it agrees with an error by raising one too.
    """
    cases = list(on)
    if not cases:
        raise ValueError("check_function needs at least one case")
    got = [_attempt(answer, case, read) for case in cases]
    wanted = [expect(*copy.deepcopy(case)) for case in cases]
    if all(map(_agrees, got, wanted)):
        return
    for mistake in mistakes:
        if _explains(mistake, cases, got):
            raise Failure(mistake.name, mistake.hint)
    raise _unforeseen(got, wanted)


def silently_wrong(answer: Callable[..., Any], case: Case, expected: Any) -> bool:
    """Whether the answer returns a wrong result for the case. Raising an error does not count.

    This is for integer arrays. Truncating them misleads the caller, but sound code may refuse
    them: `statistics.pstdev` does, and so does `copy -= mean`.
    """
    result = _attempt(answer, case, None)
    return not isinstance(result, Failure) and not same(result, expected)


def never_varies(results: Sequence[Any]) -> bool:
    """Whether several results of one function are all the same."""
    return len(results) > 1 and all(same(result, results[0]) for result in results[1:])


def _read(result: Any, read: Reader | None) -> Any:
    if read is None or result is None:
        return result
    try:
        return read(result)
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise Failure("wrong-type") from error


def _attempt(answer: Callable[..., Any], case: Case, read: Reader | None) -> Any:
    """The answer's result for one case, or the failure that stands in for it."""
    try:
        return _read(answer(*case), read)
    except Failure as failure:
        if failure.name == "not-attempted":
            raise
        return failure


def _agrees(got: Any, wanted: Any) -> bool:
    return not isinstance(got, Failure) and same(got, wanted)


def _explains(mistake: Mistake, cases: Sequence[Case], got: Sequence[Any]) -> bool:
    # An answer that only ever raises resembles no mistake in particular.
    if all(isinstance(result, Failure) for result in got):
        return False
    for case, result in zip(cases, got):
        try:
            slip = mistake.gives(*copy.deepcopy(case))
        except Exception:
            if not isinstance(result, Failure):
                return False
        else:
            if not _agrees(result, slip):
                return False
    return True


def _unforeseen(got: Sequence[Any], wanted: Sequence[Any]) -> Failure:
    """The most useful general thing to say of results that no named mistake explains."""
    for result in got:
        if isinstance(result, Failure):
            return result
    faults = [difference(*pair, Tolerance()) for pair in zip(got, wanted)]
    first = next(filter(None, faults))
    if first not in ("returns-nothing", "wrong-type") and never_varies(got):
        return Failure(first if never_varies(wanted) else "ignores-input")
    if first != "wrong-value":
        return Failure(first)
    if any(same(got, wanted, places) and _is_rounded(got, places) for places in range(1, 6)):
        return Failure("rounded")
    return Failure("sometimes-wrong" if None in faults else "wrong-value")


def _is_rounded(result: Any, places: int) -> bool:
    if result is None or isinstance(result, str):
        return True
    if hasattr(result, "items"):
        result = [value for _, value in result.items()]
    if isinstance(result, Iterable) and getattr(result, "ndim", None) != 0:
        return all(_is_rounded(item, places) for item in result)
    return not abs(round(float(result), places) - float(result)) > 1e-12
