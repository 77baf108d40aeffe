"""`leaklab collect`, and what a TA reads after it."""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from leaklab.commands.terminal import add_sheet, here, table
from leaklab.lms.incoming.collect import Arrival, Change, Collected, collect
from leaklab.lms.roster import placeholder
from leaklab.lms.systems import Lms

_MOST_IGNORED = 5
_CHANGES = {
    Change.REPLACED: "replaced; the earlier files are in replaced/",
    Change.OLDER: "NOT taken: older than the work already here (--force takes it)",
}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="ASSIGNMENT")
    parser.add_argument("path", type=Path, metavar="PATH", help="a zip or a folder")
    parser.add_argument(
        "--force", action="store_true", help="take work that looks older, or another assignment's"
    )
    add_sheet(parser)


def run(options: argparse.Namespace) -> None:
    [assignment] = here().assignments([options.name])
    collected = collect(assignment, options.path, options.sheet, force=options.force)
    print(*_summary(collected), sep="\n")


def _summary(collected: Collected) -> Iterator[str]:
    files, arrivals = collected.files, collected.arrivals
    counts = Counter(arrival.change for arrival in arrivals)
    changes = ", ".join(f"{counts[change]} {change}" for change in Change if counts[change])
    yield f"Read as {files.lms}: {len(arrivals)} student(s), {changes}."
    yield from table([(each.student, text) for each in arrivals if (text := _remarks(each))])
    yield (
        f"Files: {len(files.uploads)} taken, {len(files.ignored)} ignored, "
        f"{len(files.not_understood)} not understood."
    )
    rows = [("ignored", str(file.path)) for file in files.ignored[:_MOST_IGNORED]]
    if len(files.ignored) > _MOST_IGNORED:
        rows.append(("ignored", f"and {len(files.ignored) - _MOST_IGNORED} more"))
    yield from table(rows + [("not understood", str(file.path)) for file in files.not_understood])
    undated = sum(not arrival.origin.time for arrival in arrivals)
    if undated < len(arrivals):
        yield f"Times were read as {collected.zone}; c.Exchange.timezone sets that."
    if undated and files.lms not in (Lms.CANVAS, Lms.PLAIN):
        yield f"{undated} submission(s) came with no readable time, which a late penalty needs."
    if unnamed := sum(each.student == placeholder(each.origin.key) for each in arrivals):
        yield (
            f"{unnamed} student(s) have an id for this assignment only. To know them across "
            "assignments, collect again with --worksheet before you grade."
        )


def _remarks(arrival: Arrival) -> str:
    late = "late" if arrival.origin.late else ""
    return "; ".join(filter(None, (_CHANGES.get(arrival.change), late, *arrival.remarks)))
