"""Write the class report, with names for staff and without them for the class."""

import os
import statistics
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

from leaklab.course.folder import Handout
from leaklab.course.settings import Marking
from leaklab.files import write_atomically
from leaklab.reports import class_statistics
from leaklab.reports.copying import alike_pairs
from leaklab.reports.feedback import write_pages
from leaklab.reports.feedback_content import teaching_sections
from leaklab.reports.pages import render
from leaklab.scores.holds import NOTE_LABELS

_MOST_PAIRS = 50


def write_report(handout: Handout, groups: Mapping[str, str] | None = None) -> tuple[Path, Path]:
    """The named report and the anonymous one. The feedback that it links to is rewritten too.

    `groups` names the group of each student who handed in as one, and so has not copied.
    """
    with handout.course.gradebook() as gradebook:
        found = write_pages(gradebook, handout).results
        pages = {each.student.id: handout.feedback(each.student.id) for each in found}
        folder = handout.course.root / "reports"
        links = {
            student: quote(Path(os.path.relpath(page, folder)).as_posix())
            for student, page in pages.items()
            if page.is_file()
        }
        scored = [result for result in found if result.tasks]
        points = [result.points_so_far or 0.0 for result in scored]
        tasks = class_statistics.task_statistics(handout.tasks, scored)
        facts = {
            "known": len(found),
            "points": points,
            "median": statistics.median(points) if points else None,
            "bins": class_statistics.histogram(scored, handout.max_score),
            "shows_rubric": Marking.of(handout.course.config).show_rubric,
            "taught": teaching_sections(handout),
            "note_labels": NOTE_LABELS,
            "needs": class_statistics.needs(found),
        }
        named, anonymous = (folder / f"{handout.label}{end}.html" for end in ("", "-anonymous"))
        pairs, count = alike_pairs(handout, scored, groups or {}, _MOST_PAIRS)
        for_staff = {"links": links, "pairs": pairs, "pair_count": count, **_about(tasks)}
        is_early = any(result.is_before_due for result in found)
        for_class = _about([each for each in tasks if not (is_early and each.task.is_withheld)])
        for_class |= {"links": None, "withholds": for_class["tasks"] != tasks}
        write_atomically(named, render("report.html", handout, **for_staff, **facts))
        write_atomically(anonymous, render("report.html", handout, **for_class, **facts))
    return named, anonymous


def _about(tasks: list[class_statistics.TaskStatistics]) -> dict[str, object]:
    mistakes = [mistake for each in tasks for mistake in each.named]
    return {"tasks": tasks, "mistakes": class_statistics.ranked(mistakes)}
