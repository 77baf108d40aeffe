"""Turn what a marker decided of one task into what the gradebook is to hold, or refuse it."""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

from leaklab.course.tasks import Task
from leaklab.errors import UserError
from leaklab.scores.history import NOTHING, Given
from leaklab.scores.holds import answer_digest, automatic_scores, is_hold, last_given
from leaklab.scores.record import GradingRecord, Note
from leaklab.scores.results import Result, TaskResult
from leaklab.scores.schemes import Scheme, ticked_points, within

LONGEST_COMMENT = 20_000


@dataclass(frozen=True)
class Decision:
    """One student's mark for a whole task. It settles every hold on that task."""

    student: str
    task: str  # "" settles the holds on the whole notebook, and takes nothing else
    score: float | None = None  # None: what the ticks come to, or else the automatic score
    comment: str | None = None  # None keeps it, unless it was for another answer
    ticks: tuple[int, ...] | None = None  # places in the mark scheme; None if it was not used
    extra: float | None = None  # extra credit; None as for the comment
    seen: str | None = None  # `sight_of` as the marker saw it; None saves whatever is there


def holds_on(result: Result, task: str) -> list[Note]:
    return [note for note in result.concerns if is_hold(note) and note.task == task]


def given_to(result: Result, task: str) -> Given:
    each = result.task(task)
    return each.given if each else last_given(result.entry, task) if result.entry else NOTHING


def sight_of(result: Result, task: str, scheme: Scheme | None) -> str:
    """Two digests: of what a marker judges by, and of the mark that they would replace."""
    each, record = result.task(task), result.record
    holds = sorted(note.kind for note in holds_on(result, task))
    work: list[object] = [record.work if record else ""]
    if each:
        work = [answer_digest(each.task, record), automatic_scores(each.task, record), scheme]
    given = given_to(result, task)
    parts = (work, (given.shown, given.ticks, holds))
    return "-".join(hashlib.sha256(repr(part).encode()).hexdigest()[:12] for part in parts)


def decided(
    decision: Decision, result: Result, record: GradingRecord, scheme: Scheme | None
) -> Given:
    before = given_to(result, decision.task)
    kinds = {note.kind for note in holds_on(result, decision.task)}
    earlier = before.settles if before.work == record.work else ()
    settles = tuple(sorted({*earlier, *kinds} - {"changed"}))
    given = Given(settles=settles, work=record.work if settles else "")
    each = result.task(decision.task)
    if each is None or scheme is None:
        return replace(given, automatic=record.scores)
    task = each.task
    kept = NOTHING if "changed" in kinds else before
    comment = kept.comment if decision.comment is None else decision.comment.strip()
    if len(comment) > LONGEST_COMMENT:
        raise UserError(f"A comment can have {LONGEST_COMMENT:,} characters at most.")
    if decision.ticks is not None and scheme.items and task.by_hand:
        if not set(decision.ticks) <= set(range(len(scheme.items))):
            raise UserError(f"The mark scheme has {len(scheme.items)} items.")
        given = replace(given, items=scheme.items, ticks=tuple(sorted(set(decision.ticks))))
    score = decision.score
    if score is None and given.items:
        score = ticked_points(given.items, given.ticks, task.max_score)
    return replace(
        given,
        scores=_by_test(each, record, score, kept),
        extra=_extra(task, decision.extra, kept),
        comment=comment,
        answer=answer_digest(task, record),
        automatic=automatic_scores(task, record),
        worth=task.max_score,
    )


def _by_test(
    each: TaskResult, record: GradingRecord, score: float | None, kept: Given
) -> dict[str, float]:
    """Share a task's score among its tests. Agreeing with them overrides nothing."""
    task = each.task
    automatic = automatic_scores(task, record)
    if score is None:
        if None in automatic.values():
            raise UserError(f"{task.title} has no automatic score, so it needs one from you.")
        return {}
    if not 0 <= round(score, 6) <= round(task.max_score, 6):
        raise UserError(f"{score:g} is out of range: {task.title} gives 0 to {task.max_score:g}.")
    if task.by_hand and list(task.points) == [task.id]:
        return {task.id: round(score, 6)}
    if _comes_to(automatic, score):
        return {}
    versions = (version.scores for version in record.versions if version.task == task.id)
    known = (scores for scores in (automatic | kept.scores, *versions) if _comes_to(scores, score))
    start = next(known, automatic)
    shares = {id: start.get(id) or 0.0 for id in task.points}
    for id, points in task.points.items():
        shares[id] = within(shares[id] + score - sum(shares.values()), points)
    return {id: share for id, share in shares.items() if task.points[id] or automatic[id] is None}


def _comes_to(scores: Mapping[str, float | None], total: float) -> bool:
    return None not in scores.values() and round(sum(filter(None, scores.values())) - total, 6) == 0


def _extra(task: Task, extra: float | None, kept: Given) -> dict[str, float]:
    if extra is None or extra == sum(kept.extra.values()):
        return kept.extra
    if not 0 <= extra < math.inf:
        raise UserError("Extra credit is a number, 0 or more.")
    return dict.fromkeys(list(task.points)[-1:], extra) if extra else {}
