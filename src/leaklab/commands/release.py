"""`leaklab release`, and what the instructor reads after it."""

import argparse
from collections.abc import Callable, Sequence

from leaklab.commands.terminal import add_assignments, here, shown
from leaklab.course.folder import Assignment
from leaklab.course.honoured import needless_settings, refuse_unhonoured
from leaklab.course.release import release
from leaklab.errors import UserError


def add_options(parser: argparse.ArgumentParser) -> None:
    add_assignments(parser)
    parser.add_argument(
        "--replace-case",
        action="store_true",
        help="let private/make.py change the students' files although work has been handed in",
    )


def run(options: argparse.Namespace) -> None:
    release_all(here().assignments(options.names), print, replace_case=options.replace_case)


def release_all(
    assignments: Sequence[Assignment], say: Callable[[str], object], **options: bool
) -> None:
    """One assignment's refusal does not hold back the others."""
    course, refused = assignments[0].course, []
    refuse_unhonoured(course.config)
    for line in needless_settings(course.config):
        say(line)
    for assignment in assignments:
        try:
            released = release(assignment, **options)  # type: ignore[arg-type]
        except UserError as error:
            refused.append(str(error))
            continue
        say(f"Released {shown(assignment.release_folder)}, and {shown(released.upload)} to upload.")
        say(f"  Students get: {', '.join(released.files)}")
        for remark in released.remarks:
            say(f"  {remark}")
    if refused:
        raise UserError("\nleaklab: ".join(refused))
