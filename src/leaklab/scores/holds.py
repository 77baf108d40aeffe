"""The rules for holding a score: which notes wait for a person, where, and until when."""

from dataclasses import replace

from leaklab.course.folder import Handout
from leaklab.scores.gradebook import Entry
from leaklab.scores.record import GradingRecord, Note

_HOLDING = ("guess", "reach", "trouble", "overtime")


def reconciled(
    handout: Handout, record: GradingRecord, before: GradingRecord | None, entry: Entry | None
) -> GradingRecord:
    """Give each holding note a grade to be resolved, and add notes on earlier marks by hand."""
    scored = {task.id: [id for id, p in task.points.items() if p] for task in handout.tasks}
    # The first test stands for the whole notebook: marking a written answer must not resolve it.
    first = next(iter(record.verdicts), next(iter(record.scores), ""))
    notes = [
        replace(note, grade=(scored.get(note.grade) or [first])[0])
        if note.kind in _HOLDING
        else note
        for note in record.notes
    ]
    if entry is None:
        return replace(record, notes=tuple(notes))
    earlier = {(note.kind, note.grade) for note in before.notes} if before else set()
    for task in handout.tasks:
        same = before is not None and before.answers.get(task.id) == record.answers.get(task.id)
        for id in task.points:
            mark = entry.marks[id]
            if mark.by_hand is None:
                continue
            if not same or (("changed", id) in earlier and mark.unresolved):
                cause = "changed" if before else "may have changed"
                given = f"it was given {mark.by_hand:g}"
                text = f"{task.title}: the answer or its points {cause} after {given}."
                notes.append(Note("changed", text, id))
            elif id in record.verdicts and before:
                moved = before.scores.get(id) != record.scores[id] or ("override", id) in earlier
                if moved and mark.by_hand != record.scores[id]:
                    text = (
                        f"{task.title}: an override of {mark.by_hand:g} hides an automatic score "
                        f"that is now {record.scores[id]:g}."
                    )
                    notes.append(Note("override", text, id))
    return replace(record, notes=tuple(notes))


def waiting_grades(
    record: GradingRecord, before: GradingRecord | None, entry: Entry | None
) -> set[str]:
    """The grades that the formgrader is to show as needing a person."""
    marks = entry.marks if entry else {}
    if record.problem:
        # A mark that was settled stays so: the same answer may come back in a readable file.
        return {id for id, mark in marks.items() if mark.by_hand is None or mark.unresolved}
    unmarked = {id for id, score in record.scores.items() if score is None}
    waiting = {id for id in unmarked if id not in marks or marks[id].by_hand is None}
    settled = before.notes if before and (before.work, before.problem) == (record.work, "") else ()
    for note in record.notes:
        is_resolved = note in settled and note.grade in marks and not marks[note.grade].unresolved
        if note.grade and note.kind != "override" and not is_resolved:
            waiting.add(note.grade)
    return waiting


def is_open(note: Note, entry: Entry) -> bool:
    if not note.grade:
        return note.kind == "limit"
    mark = entry.marks[note.grade]
    if note.kind == "override":
        return mark.by_hand not in (None, mark.automatic)
    return mark.unresolved
