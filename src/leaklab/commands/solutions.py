"""`leaklab solutions`."""

import argparse

from leaklab.commands.terminal import add_assignments, here, shown
from leaklab.course.solutions import write_solutions

add_options = add_assignments


def run(options: argparse.Namespace) -> None:
    for assignment in here().assignments(options.names):
        print(f"Wrote {shown(write_solutions(assignment))}, to hand out once the work is due.")
