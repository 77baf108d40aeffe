"""Write each student's feedback page, and keep it up to date."""

import contextlib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from nbgrader import api

from leaklab.course.folder import Handout
from leaklab.course.handed_in import RECEIPTS, copy_receipts
from leaklab.errors import UserError
from leaklab.files import remove_file, write_atomically
from leaklab.reports.feedback_content import NOT_GRADED, WHAT_NOW, feedback_content, has_feedback
from leaklab.reports.pages import render
from leaklab.scores.extensions import read_deadlines
from leaklab.scores.history import changes, newest_id
from leaklab.scores.results import Result, Status, as_last_graded, results
from leaklab.scores.upgrade import ensure_history

_FEW = 20  # students; for more, reading the whole class at once is quicker


@dataclass(frozen=True)
class WrittenPages:
    results: list[Result]
    pages: dict[str, Path]  # by student id


def feedback_page(handout: Handout, result: Result) -> str:
    page = feedback_content(handout, result)
    return render("feedback.html", handout, page=page, NOT_GRADED=NOT_GRADED, WHAT_NOW=WHAT_NOW)


def due_date_warning(handout: Handout) -> str:
    """Empty unless results wait for a due date that has not been set."""
    if not any(task.is_withheld for task in handout.tasks):
        return ""
    name = handout.assignment.name
    with handout.course.gradebook() as gradebook:
        if read_deadlines(gradebook, name).due:
            return ""
    return (
        f"{handout.label} has no due date, so its feedback withholds the tasks tagged "
        f"after-due-date. To show them, run `leaklab due {name} WHEN` with a date that has passed."
    )


def write_feedback(
    handout: Handout, *, only_existing: bool = False, sending: bool = False
) -> list[Path]:
    """Write the class's pages, or rewrite those that are there. Returns the pages written.

    When `sending` them out, a page that waits for the class to be graded again is an error.
    """
    with handout.course.gradebook() as gradebook:
        written = write_pages(gradebook, handout, only_existing=only_existing)
    with_folders = handout.course.matching("feedback", "*", handout.assignment.name)
    for gone in set(with_folders) - {each.student.id for each in written.results}:
        _remove_page(handout.feedback(gone))
    for each in written.results if sending else ():
        if _awaits_regrading(each) and handout.feedback(each.student.id).is_file():
            raise UserError(
                f"{handout.label} has changed since {each.student.id}'s feedback was written. "
                "Run `leaklab grade` first."
            )
    return list(written.pages.values())


def write_pages(
    gradebook: api.Gradebook,
    handout: Handout,
    students: Collection[str] | None = None,
    *,
    only_existing: bool = False,
    after_marking: bool = False,
) -> WrittenPages:
    """For the given students, or the class. A marker who saves meanwhile is not overwritten."""
    ensure_history(gradebook, handout.course)
    found: dict[str, Result] = {}
    pages: dict[str, Path] = {}
    while students is None or students:
        newest = newest_id(gradebook)
        for result in _results(gradebook, handout, students):
            found[result.student.id] = result
            path = handout.feedback(result.student.id)
            if (path.is_file() or not only_existing) and _write(handout, result, after_marking):
                pages[result.student.id] = path
        since = changes(gradebook, newest, assignment=handout.assignment.name)
        marked = {change.key.student for change in since}
        students, after_marking = [id for id in found if marked & {id, ""}], True
    return WrittenPages(list(found.values()), pages)


def _results(
    gradebook: api.Gradebook, handout: Handout, students: Collection[str] | None
) -> list[Result]:
    if students is not None and len(students) <= _FEW:
        return [result for id in students for result in results(gradebook, handout, only=id)]
    wanted = None if students is None else set(students)
    return [r for r in results(gradebook, handout) if wanted is None or r.student.id in wanted]


def _write(handout: Handout, result: Result, after_marking: bool) -> bool:
    path = handout.feedback(result.student.id)
    if _awaits_regrading(result):
        # The page is still that of the work handed in, and grading will bring it up to date.
        if after_marking and path.is_file() and (last := as_last_graded(handout, result)).tasks:
            write_atomically(path, feedback_page(handout, last))
        return False
    if not has_feedback(result):
        _remove_page(path)
        return False
    write_atomically(path, feedback_page(handout, result))
    copy_receipts(handout.autograded(result.student.id).parent, path.parent)
    return True


def _awaits_regrading(result: Result) -> bool:
    return result.status is Status.NOT_GRADED and bool(result.record) and not result.is_resubmitted


def _remove_page(page: Path) -> None:
    remove_file(page)
    if not any(page.parent.glob("*.html")):  # another notebook's page still needs the receipts
        for name in RECEIPTS:
            remove_file(page.with_name(name))
    with contextlib.suppress(OSError):  # staff may keep files of their own there
        page.parent.rmdir()
