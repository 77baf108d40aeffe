"""What becomes of a mark when its mark scheme is edited, or its notebook is graded again."""

from dataclasses import replace

from leaklab.course.tasks import Task
from leaklab.scores.history import Author, Given
from leaklab.scores.holds import answer_digest, automatic_scores, is_confirmation
from leaklab.scores.record import GradingRecord
from leaklab.scores.schemes import Scheme, moved_ticks, ticked_points, within

NEW_SCHEME = Author("leaklab", "the mark scheme changed")
NEW_GRADING = Author("leaklab", "it was graded again")


def rescored(task: Task, given: Given, scheme: Scheme) -> Given:
    """A mark by items, under today's items. One that cannot be carried over is held."""
    worth = task.max_score
    if (
        not given.items
        or given.score is None
        or (given.items, given.worth) == (scheme.items, worth)
    ):
        return given
    ticks = moved_ticks(given.items, given.ticks, scheme.items) if scheme.items else None
    typed = round(given.score - ticked_points(given.items, given.ticks, given.worth), 6)
    # New points for the task say nothing of a typed score, or of items that stayed the same.
    if ticks is None or (given.worth != worth and (typed or given.items == scheme.items)):
        return replace(given, answer="", items=(), ticks=())
    score = within(ticked_points(scheme.items, ticks, worth) + typed, worth)
    return replace(given, scores={task.id: score}, worth=worth, items=scheme.items, ticks=ticks)


def regraded(
    task: Task, given: Given, scheme: Scheme, before: GradingRecord | None, record: GradingRecord
) -> Given:
    answer = answer_digest(task, record)
    if is_confirmation(task, given):
        stands = (given.automatic, given.answer) == (automatic_scores(task, record), answer)
        return given if stands else replace(given, scores={})
    is_same_work = before is not None and before.work == record.work
    if given.items and given.worth != task.max_score and is_same_work:
        # The digest covers the task's points too, which is all that has changed.
        was_current = given.answer == answer_digest(task, before)
        given = replace(given, answer=answer) if was_current else given
    return rescored(task, given, scheme)
