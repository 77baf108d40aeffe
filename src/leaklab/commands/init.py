"""`leaklab init`."""

import argparse
from pathlib import Path

from leaklab.course.packaged import copy_course


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")


def run(options: argparse.Namespace) -> None:
    copy_course(options.folder)
    print(f"Made a course in {options.folder}. Keep its source/ and answers/ private.")
    print(f"Next: cd {options.folder} && leaklab release")
