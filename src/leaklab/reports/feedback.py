"""Keep each student's feedback page in step with where they stand."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from leaklab.course.folder import Handout
from leaklab.course.handed_in import RECEIPTS, copy_receipts
from leaklab.files import write_atomically
from leaklab.reports.pages import render
from leaklab.reports.progress import Progress, State, progress_of
from leaklab.reports.shown import shown_by_task
from leaklab.scores.results import Result, results

_MOST_IDEAS = 3


@dataclass(frozen=True)
class Idea:
    """A section of the notebook, and the tasks in it that lost points, the costliest first."""

    section: str
    tasks: list[Progress]

    @property
    def lost(self) -> float:
        return sum(each.lost for each in self.tasks)


def write_feedback(handout: Handout, *, only_existing: bool = False) -> list[Path]:
    """Write the class's pages, or rewrite those that are there. Returns the pages written."""
    with handout.course.gradebook() as gradebook:
        found = results(gradebook, handout)
        with_folders = handout.course.matching("feedback", "*", handout.assignment.name)
        for gone in set(with_folders) - {each.student.id for each in found}:
            _withdraw(handout.feedback(gone))
        if only_existing:
            found = [each for each in found if handout.feedback(each.student.id).is_file()]
        return list(write_pages(handout, found).values())


def write_pages(handout: Handout, found: Iterable[Result]) -> dict[str, Path]:
    """Pages by student id. Hold the course's lock from `results` on, so that nothing moves."""
    pages = {}
    for result in found:
        student = result.student.id
        path = handout.feedback(student)
        if not (result.tasks or result.problem):
            _withdraw(path)
            continue
        write_atomically(path, _page(handout, result))
        pages[student] = path
        copy_receipts(handout.autograded(student).parent, path.parent)
    return pages


def _withdraw(page: Path) -> None:
    for name in (page.name, *RECEIPTS):
        page.with_name(name).unlink(missing_ok=True)
    with contextlib.suppress(OSError):  # staff may keep files of their own there
        page.parent.rmdir()


def _page(handout: Handout, result: Result) -> str:
    name = result.student.name
    if result.problem:
        return render("unreadable.html", handout, name=name, problem=result.problem)
    tasks = progress_of(result)
    points = sum(each.points for each in tasks)
    # The template gets no Result: its record holds the notes, which are for staff.
    return render(
        "feedback.html",
        handout,
        name=name,
        score=result.score,
        points=points,
        unmarked=sum(each.task.max_score for each in tasks if each.state is State.WAITING),
        penalty=min(result.late_penalty, points),
        tasks=tasks,
        ideas=_ideas(tasks),
        work=shown_by_task(handout, result.student.id),
    )


def _ideas(tasks: list[Progress]) -> list[Idea]:
    sections = defaultdict(list)
    for each in sorted(tasks, key=lambda each: -each.lost):
        if each.lost:
            sections[each.task.section or each.task.title].append(each)
    ideas = [Idea(section, short) for section, short in sections.items()]
    return sorted(ideas, key=lambda idea: -idea.lost)[:_MOST_IDEAS]
