"""What the commands share: the course in this folder, its assignments, and tidy output."""

import argparse
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from leaklab.course.folder import Course, Handout
from leaklab.course.sharing import sharing
from leaklab.scores.results import Status

_at_end = ExitStack()


def here() -> Course:
    return _at_end.enter_context(sharing(Course.open(Path.cwd())))


def finish() -> None:
    """However a command ends, what it wrote gets the modes that the course's settings ask for."""
    _at_end.close()


def add_assignments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="ASSIGNMENT", help="default: all")


def add_sheet(parser: argparse.ArgumentParser) -> None:
    what = "Canvas's gradebook export, or Moodle's grading worksheet"
    parser.add_argument("--sheet", "--worksheet", type=Path, metavar="FILE", help=what)


def released_handouts(names: Sequence[str]) -> list[Handout]:
    return [handout for assignment in here().released(names) for handout in assignment.handouts]


def shown(path: Path) -> str:
    try:
        return os.path.relpath(path)
    except ValueError:  # on another of Windows's drives
        return str(path)


def counted(name: str, statuses: Iterable[Status]) -> Iterator[str]:
    """A line that counts each status, unless nobody has handed anything in."""
    counts = Counter(statuses)
    if counts.keys() - {Status.MISSING}:
        yield f"  {name}: " + ", ".join(f"{counts[s]} {s}" for s in Status if counts[s])


def few(rows: list[tuple[str, str]], most: int) -> list[tuple[str, str]]:
    """For a `table`, with a count in place of the rows past the first `most`."""
    more = len(rows) - most
    return [*rows[:most], (f"and {more} more", "")] if more > 1 else rows


def table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """Aligned rows, with no control character from a student's file name reaching the terminal."""
    shown = [["".join(c if c.isprintable() else "?" for c in cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*shown)]
    for row in shown:
        yield "  " + "  ".join(map(str.ljust, row, widths)).rstrip()
