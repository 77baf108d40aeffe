"""`leaklab init`."""

import argparse
from pathlib import Path

from leaklab.course.folder import Course
from leaklab.course.term import start_term


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument(
        "--from",
        dest="old",
        type=Path,
        metavar="OLD",
        help="take this course's assignments and settings, and none of its students' data",
    )


def run(options: argparse.Namespace) -> None:
    course = start_term(options.folder, Course.open(options.old) if options.old else None)
    print(f"Made a course of {len(course.assignments())} assignment(s) in {options.folder}.")
    print("Keep the folder from students: it holds the solutions, and a new secret seed.")
    if options.old:
        print(f"Its course_id is still {course.layout.course_id!r}: on a hub, give it a new one.")
    print(f"Next, in {options.folder}: leaklab release")
