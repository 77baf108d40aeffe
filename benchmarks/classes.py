"""Made-up classes to time, with varied answers from the bank."""

import json
from pathlib import Path
from random import Random

from leaklab.course.bank import filled, read_bank, sample_answers
from leaklab.course.folder import Assignment, Course
from leaklab.course.packaged import copy_course
from leaklab.course.release import release


def new_course(folder: Path) -> list[Assignment]:
    copy_course(folder)
    assignments = Course.open(folder).assignments()
    for assignment in assignments:
        release(assignment)
    return assignments


def hand_in(assignments: list[Assignment], students: int, seed: int) -> None:
    """Each student gets between half and all of their answers right."""
    for assignment in assignments:
        bank = read_bank(assignment.course.root / "answers" / assignment.name)
        for number in range(students):
            rng = Random(f"{seed} {number} {assignment.name}")
            answers = sample_answers(bank, rng.uniform(0.5, 1), rng)
            notebook = filled(assignment.release, {id: each.text for id, each in answers.items()})
            path = assignment.submitted(f"s{number:04}") / assignment.source_path.name
            path.parent.mkdir(parents=True)
            path.write_text(json.dumps(notebook, indent=1))
