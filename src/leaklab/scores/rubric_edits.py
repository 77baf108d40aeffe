"""After a release: apply edited rubrics to the marks already given, and say what that did."""

from collections import Counter
from collections.abc import Iterator

from leaklab.course.folder import Assignment
from leaklab.scores.history import ManualMark
from leaklab.scores.marks import MarkWriter
from leaklab.scores.rubrics import only_deducts, rubric_warnings


def apply_rubric_edits(assignment: Assignment) -> list[str]:
    """Returns sentences for the instructor: warnings, and how many marks each edit affected."""
    lines = []
    with assignment.course.gradebook() as gradebook:
        for handout in assignment.handouts:
            writer = MarkWriter(gradebook, handout)
            changed = writer.follow_rubrics()
            for task in handout.tasks:
                rubric = writer.rubrics[task.id]
                said = list(rubric_warnings(rubric, task.max_score))
                if rubric.counts_down and not only_deducts(rubric.items):
                    said.append("marks still count down from full marks, as the first ones did.")
                effects = Counter(each for pair in changed[task.id] for each in _effects(*pair))
                said += [f"{count} mark(s) {effect}" for effect, count in effects.items()]
                lines += [f"{task.title}: {sentence}" for sentence in said]
    return lines


def _effects(old: ManualMark, new: ManualMark) -> Iterator[str]:
    if old == new:
        yield f"were given out of {old.worth:g}. Grading will rescore their ticks, or hold them."
    for item in (item for item in new.missing if item not in old.missing):
        yield (
            f"are held, because “{item.text}” was reworded or removed. "
            "Say which it was, once for the class, in `leaklab mark`."
        )
    points = {item.text: item.points for item in old.ticked}
    absent = {item.text for item in (*old.missing, *old.dropped)}
    for item in (new.items[index] for index in new.ticks):
        if item.text in absent:
            yield f"have their tick for “{item.text}” back."
        elif points.get(item.text, item.points) != item.points:
            yield f"are rescored: “{item.text}” went from {points[item.text]:g} to {item.points:g}."
    had = {each.text for item in old.items for each in (item, item.first_part)} | absent
    for item in new.items:
        if item.text not in had and not new.missing:
            yield f"were given before “{item.text}” was added, and are not changed by it."
