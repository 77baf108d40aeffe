"""`leaklab release`."""

import argparse

from leaklab.commands.terminal import add_assignments, here, shown
from leaklab.course.release import release
from leaklab.course.tasks import misstated_points
from leaklab.errors import UserError

add_options = add_assignments


def run(options: argparse.Namespace) -> None:
    refused = []
    for assignment in here().assignments(options.names):
        try:
            upload = release(assignment)
        except UserError as error:
            refused.append(str(error))
            continue
        (handout,) = assignment.handouts
        print(f"Released {shown(handout.release_path)}; upload it or {shown(upload)}")
        for title in misstated_points(handout.source):
            print(f"  The heading of “{title}” states other points than its cells give.")
    if refused:
        raise UserError(" ".join(refused))
