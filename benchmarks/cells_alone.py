"""Print the limit for the course in this folder: seconds for its cells in one warm process.

These are the cells and hidden tests that `leaklab grade` runs, with no fork, confinement,
messages or bookkeeping. Run it only on the bank's answers.
"""

import sys
import time
from pathlib import Path

from leaklab.course.folder import Course
from leaklab.course.release import released_tests
from leaklab.course.settings import Grading
from leaklab.grading.answer_key import AnswerKey
from leaklab.grading.one_notebook import prepare
from leaklab.sandbox.student import Kernel
from leaklab.sandbox.warm import warm


def main() -> None:
    course, plans = Course.open(Path.cwd()), []
    with course.gradebook() as gradebook:
        for assignment in course.assignments():
            key = AnswerKey.of(assignment, released_tests(gradebook, assignment))
            for student in course.matching("submitted", "*", assignment.name):
                plans.append(prepare(key, student, Grading.of(course.config)).plan)
    kernel = Kernel()
    warm(kernel)
    names = kernel.shell.user_ns
    fresh, start = names.copy(), time.perf_counter()
    for plan in plans:
        names.clear()
        names.update(fresh)
        for request in (*plan.cells.values(), *plan.hidden.values()):
            kernel.answer(request, 2**30)
    print(time.perf_counter() - start, file=sys.__stdout__)


if __name__ == "__main__":
    main()
