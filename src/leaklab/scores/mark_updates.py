"""What becomes of a manual mark when its rubric is edited, or its notebook is graded again."""

from collections.abc import Sequence
from dataclasses import replace

from leaklab.course.tasks import Task
from leaklab.scores.history import ManualMark
from leaklab.scores.holds import answer_digest, automatic_scores, is_confirmation
from leaklab.scores.record import GradingRecord
from leaklab.scores.rubrics import Rubric, RubricItem, most_points, ticked_points, within


def under_rubric(mark: ManualMark, rubric: Rubric) -> ManualMark:
    """The same ticks in an edited rubric. A tick whose text is gone is kept, and holds the mark."""
    if mark.score is None or not (mark.items or mark.missing or mark.dropped):
        return mark
    known = (*mark.items, *mark.missing, *mark.dropped)
    indices = _same_items(known, rubric.items)
    first_dropped = len(known) - len(mark.dropped)
    ticked = [*mark.ticks, *range(len(mark.items), len(known))]
    gone = [old for old in ticked if old not in indices]
    return with_ticks(
        mark,
        replace(
            mark,
            items=rubric.items,
            ticks=tuple(sorted(indices[old] for old in ticked if old in indices)),
            missing=tuple(known[old] for old in gone if old < first_dropped),
            dropped=tuple(known[old] for old in gone if old >= first_dropped),
        ),
    )


def with_ticks(old: ManualMark, new: ManualMark) -> ManualMark:
    """`new`, scored by its ticks. A score typed over the old ticks keeps its distance from them."""
    score = ticked_points(new.ticked, new.worth, new.counts_down) + typed_over(old)
    return replace(new, scores=dict.fromkeys(old.scores, within(score, new.worth)))


def after_grading(
    task: Task,
    mark: ManualMark,
    rubric: Rubric,
    before: GradingRecord | None,
    record: GradingRecord,
) -> ManualMark:
    answer = answer_digest(task, record)
    if is_confirmation(task, mark):
        stands = (mark.automatic, mark.answer) == (automatic_scores(task, record), answer)
        return mark if stands else replace(mark, scores={})
    if mark.worth == task.max_score:
        return under_rubric(mark, rubric)
    # The task's points changed. Ticks still give a score if the items were changed to match.
    is_same_answer = before and before.work == record.work
    if (
        (is_same_answer and mark.answer == answer_digest(task, before))
        and (mark.items and not mark.counts_down and not typed_over(mark))
        and most_points(mark.items) != most_points(rubric.items) == task.max_score
    ):
        moved = replace(under_rubric(mark, rubric), answer=answer, worth=task.max_score)
        return with_ticks(mark, moved)
    return mark


def typed_over(mark: ManualMark) -> float:
    return round((mark.score or 0) - ticked_points(mark.ticked, mark.worth, mark.counts_down), 6)


def _same_items(old: Sequence[RubricItem], new: Sequence[RubricItem]) -> dict[int, int]:
    """New indices by old. Items match if they are equal, or are the only two left with one text."""
    unmatched, free, found = dict(enumerate(old)), dict(enumerate(new)), {}
    for index, item in enumerate(old):
        if equal := [other for other in free if free[other] in (item, item.first_part)]:
            found[index] = equal[0]
            del unmatched[index], free[equal[0]]
    texts = [item.text for item in unmatched.values()]
    for index, item in unmatched.items():
        alike = [other for other in free if free[other].text == item.text]
        if len(alike) == texts.count(item.text) == 1:
            found[index] = alike[0]
    return found
