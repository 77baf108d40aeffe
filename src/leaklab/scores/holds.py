"""The rules for holding a score: which notes wait for a person, and until when."""

from collections.abc import Iterator
from dataclasses import replace

from leaklab.course.folder import Handout
from leaklab.course.tasks import Task
from leaklab.scores.gradebook import Entry
from leaklab.scores.history import NOTHING, Given
from leaklab.scores.record import GradingRecord, Note

_NEED_A_DECISION = ("guess", "reach", "trouble", "overtime")


def is_hold(note: Note) -> bool:
    return note.kind in _NEED_A_DECISION or note.kind == "changed"


def with_holds_placed(handout: Handout, record: GradingRecord) -> GradingRecord:
    """Give each holding note its task, and a box for the formgrader to show in pink."""
    owners = {id: task for task in handout.tasks for id in (task.id, *task.points)}
    first = next(iter(record.verdicts), next(iter(record.scores), ""))

    def placed(note: Note) -> Note:
        task = owners.get(note.task)
        return replace(note, task=task.id if task else "", grade=_box(task) if task else first)

    notes = (placed(note) if note.kind in _NEED_A_DECISION else note for note in record.notes)
    return replace(record, notes=tuple(notes))


def answer_digest(task: Task, record: GradingRecord | None) -> str:
    """What a mark is given for. A task cell has no answer of its own, so any new work counts."""
    if record is None or task.id not in record.answers:
        return ""
    return record.answers[task.id] + ("" if task.has_answer else record.work[:16])


def given_now(task: Task, record: GradingRecord | None, entry: Entry) -> Given:
    """The last change in the history, with whatever has been written to nbgrader's rows since."""
    marks = [(id, entry.marks[id]) for id in task.points if id in entry.marks]
    scores = {id: mark.by_hand for id, mark in marks if mark.by_hand is not None}
    extra = {id: mark.extra_credit for id, mark in marks if mark.extra_credit}
    comment = entry.comments.get(task.id, "")
    last = last_given(entry, task.id)
    if last.shown == (scores, extra, comment):
        return last
    now = replace(last, scores=scores, extra=extra, comment=comment)
    if not any(last.shown):
        now = replace(now, answer=answer_digest(task, record))
    # Without the old automatic scores, a mark that was adopted as out of date stays so.
    if scores != last.scores and (last.automatic or not last.scores):
        now = replace(now, automatic=automatic_scores(task, record), worth=task.max_score)
    return now if scores == last.scores else replace(now, items=(), ticks=())


def last_given(entry: Entry, task: str) -> Given:
    return entry.latest[task].given if task in entry.latest else NOTHING


def automatic_scores(task: Task, record: GradingRecord | None) -> dict[str, float | None]:
    return {id: record.scores.get(id) if record else None for id in task.points}


def is_confirmation(task: Task, given: Given) -> bool:
    """Whether the scores only repeat the automatic ones, and so should not outlive them."""
    agreed = (given.automatic.get(id) == score for id, score in given.scores.items())
    return not task.by_hand and bool(given.scores) and all(agreed)


def open_notes(record: GradingRecord, task: str, given: Given) -> list[Note]:
    """The grader's holds on a task, or on the whole notebook, that nobody has settled."""
    settled = given.settles if given.work == record.work else ()
    accepted = {id: was for id, was in given.automatic.items() if was and id not in given.scores}
    if any((record.scores.get(id, was) or 0) < was for id, was in accepted.items()):
        # Accepting what a troubled run gave is not accepting that a later one gives less.
        settled = tuple(kind for kind in settled if kind not in ("trouble", "overtime"))
    waiting = (note for note in record.notes if note.kind in _NEED_A_DECISION)
    return [note for note in waiting if note.task == task and note.kind not in settled]


def concerns_of(task: Task, record: GradingRecord, given: Given) -> Iterator[Note]:
    """What a person should look at in one task."""
    notes = open_notes(record, task.id, given)
    yield from notes
    unscored = (record.scores.get(id, 0.0) is None and id not in given.scores for id in task.points)
    if not task.by_hand and any(unscored) and not any(note.kind == "trouble" for note in notes):
        yield Note("trouble", f"{task.title}: a test gave no score.", task.id, _box(task))
    if any(given.shown) and given.answer != answer_digest(task, record):
        cause = "changed" if given.answer else "may have changed, or its mark scheme did,"
        what = "a comment or extra credit" if given.score is None else f"{given.score:g}"
        text = f"{task.title}: the answer or its points {cause} after it was given {what}."
        yield Note("changed", text, task.id, next(iter(given.scores), _box(task)))
    elif not task.by_hand:
        for id, score in given.scores.items():
            now = record.scores.get(id)
            if now is not None and now not in (score, given.automatic.get(id)):
                text = f"an override of {score:g} hides an automatic score that is now {now:g}."
                # An older mark that has come to cost the student points is no longer evidence.
                is_held = now > score and id in given.automatic
                text = f"{task.title}: {text}"
                yield Note("changed" if is_held else "override", text, task.id, id)


def _box(task: Task) -> str:
    return max(task.points, key=lambda id: bool(task.points[id]), default="")
