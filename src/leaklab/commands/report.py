"""`leaklab report`."""

import argparse

from leaklab.commands.terminal import add_assignments, released_handouts, shown
from leaklab.reports import write_report

add_options = add_assignments


def run(options: argparse.Namespace) -> None:
    for handout in released_handouts(options.names):
        named, anonymous = write_report(handout)
        print(f"{shown(named)}; to show in class, {shown(anonymous)}")
