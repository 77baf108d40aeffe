"""All that a student is told of one notebook. The page and the notebook for Canvas both show this.

They get no Result: its record holds the notes, which are for staff.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC

from leaklab.course.folder import Handout
from leaklab.course.handed_in import timestamp_of
from leaklab.course.settings import Marking
from leaklab.course.tasks import HEADING, is_answer
from leaklab.course.zones import time_zone
from leaklab.errors import Unreadable
from leaklab.reports.pages import counted, number_text
from leaklab.reports.progress import Progress, State, progress_of
from leaklab.reports.shown import Shown, shown_by_task
from leaklab.scores.results import Result, Status

NOT_GRADED = "Your work could not be graded"
WHAT_NOW = (
    "It has no score yet, which is not the same as a score of zero. Check that your notebook "
    "opens in Jupyter, then ask your instructor how to hand it in again."
)
_MOST_IDEAS = 3


@dataclass(frozen=True)
class Idea:
    """A section of the notebook, and the tasks in it that lost points, the costliest first."""

    section: str
    tasks: list[Progress]

    @property
    def lost(self) -> float:
        return sum(each.lost for each in self.tasks)


@dataclass(frozen=True)
class Told:
    name: str
    submission: str  # a sentence that says which one this is for
    problem: str = ""  # if there is one, there is nothing more
    points: float = 0.0
    out_of: float = 0.0
    is_final: bool = False
    sums: list[str] = field(default_factory=list)  # sentences that explain the points
    tasks: list[Progress] = field(default_factory=list)
    ideas: list[Idea] = field(default_factory=list)
    work: dict[str, Shown] = field(default_factory=dict)
    taught: set[str] = field(default_factory=set)  # sections


def has_feedback(result: Result) -> bool:
    return bool(result.tasks) or result.status is Status.UNREADABLE


def told(handout: Handout, result: Result) -> Told:
    opening = Told(result.student.name, _submission(handout, result))
    if not result.tasks:
        return replace(opening, problem=result.problem)
    tasks = progress_of(result)
    if not Marking.of(handout.course.config).show_rubric:
        tasks = [replace(each, items=()) for each in tasks]
    earned = sum(each.points for each in tasks)
    unmarked = sum(each.task.max_score for each in tasks if each.state is State.WAITING)
    return replace(
        opening,
        points=earned if result.score is None else result.score,
        out_of=handout.max_score - unmarked,
        is_final=result.score is not None,
        sums=list(_sums(result, earned, unmarked)),
        tasks=tasks,
        ideas=_ideas(tasks),
        work=shown_by_task(handout, result.student.id),
        taught=teaching_sections(handout),
    )


def teaching_sections(handout: Handout) -> set[str]:
    """Those with prose besides their tasks' own questions, and so worth sending a student to."""
    cells = (c for c in handout.release["cells"] if c["cell_type"] == "markdown")
    parts = HEADING.split("\n".join(cell["source"] for cell in cells if not is_answer(cell)))
    titles, found, section = {task.title for task in handout.tasks}, set(), ""
    for level, title, text in zip(parts[1::4], parts[2::4], parts[4::4]):
        section = title if level == "##" else section
        if section and text.strip() and title not in titles:
            found.add(section)
    return found


def _submission(handout: Handout, result: Result) -> str:
    try:
        when = timestamp_of(handout.autograded(result.student.id).parent)
    except Unreadable:
        when = None
    # Many downloads have no times, and the files' digest still tells two submissions apart.
    number = f" {result.record.work[:8]}" if result.record and not result.is_resubmitted else ""
    if when is None:
        return f"For submission{number}. The time that it was handed in was not recorded."
    when = when.replace(tzinfo=UTC).astimezone(time_zone(handout.course) or UTC)
    return f"For submission{number}, handed in on {when:%Y-%m-%d at %H:%M %Z}."


def _sums(result: Result, earned: float, unmarked: float) -> Iterator[str]:
    penalty = min(result.late_penalty, earned)
    if result.score is not None:
        if penalty:
            less = f"less a late penalty of {number_text(penalty)}"
            yield f"{counted(earned, 'point')} earned, {less}."
    else:
        cause = "A marker has yet to look at your notebook"
        if result.status is Status.NOT_GRADED:
            cause = "The assignment is being graded again"
        elif unmarked:
            more = "point is" if unmarked == 1 else "points are"
            cause = f"{number_text(unmarked)} more {more} not marked yet"
        yield f"{cause}, so this is not your final score."
        if penalty:
            yield f"A late penalty, {counted(penalty, 'point')} so far, is still to be taken off."
    if result.adjustment:
        verb = "will be" if result.score is None else "was"
        way = "raised" if result.adjustment > 0 else "lowered"
        size = counted(abs(result.adjustment), "point")
        yield f"Your total {verb} {way} by {size}: {result.adjustment_reason}"


def _ideas(tasks: list[Progress]) -> list[Idea]:
    sections = defaultdict(list)
    for each in sorted(tasks, key=lambda each: -each.lost):
        if each.lost:
            sections[each.task.section or each.task.title].append(each)
    ideas = [Idea(section, short) for section, short in sections.items()]
    return sorted(ideas, key=lambda idea: -idea.lost)[:_MOST_IDEAS]
