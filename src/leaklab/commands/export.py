"""`leaklab export`: write the table of grades, fill in an LMS's sheet, and pack the feedback."""

import argparse
from pathlib import Path

from leaklab.commands.terminal import add_assignments, add_sheet, counted, here, shown, table
from leaklab.errors import UserError
from leaklab.files import write_atomically
from leaklab.lms.outgoing.check_destination import check_target
from leaklab.lms.outgoing.class_grades import class_grades
from leaklab.lms.outgoing.feedback_zip import pack_feedback
from leaklab.lms.outgoing.fill import assignments_for, fill, for_upload, update_from_worksheet
from leaklab.lms.outgoing.grades_table import DEFAULT_FILE, GradesExport, write_grades
from leaklab.lms.sheets import read_sheet
from leaklab.reports.feedback import due_date_warning


def add_options(parser: argparse.ArgumentParser) -> None:
    add_assignments(parser)
    parser.add_argument(
        "--to", type=Path, default=Path(DEFAULT_FILE), metavar="FILE", help="default: grades.csv"
    )
    add_sheet(parser)
    parser.add_argument("--column", metavar="NAME", help="the sheet's column to fill in")
    parser.add_argument(
        "--feedback-zip", action="store_true", help="pack the feedback, as --sheet does"
    )
    parser.add_argument(
        "--tasks", action="store_true", help="add a column for each task and reported number"
    )


def run(options: argparse.Namespace) -> None:
    if options.column and not options.sheet:
        raise UserError("--column names a column of the LMS's sheet, so it needs --sheet.")
    course, sheet = here(), read_sheet(options.sheet) if options.sheet else None
    check_target(course, options.to)
    lines = []
    with course.locked():
        released = course.released(options.names)
        begun = [a for a in released if options.names or course.matching("submitted", "*", a.name)]
        if sheet:
            begun = assignments_for(sheet, begun or released, options.column)
            update_from_worksheet(sheet, begun[0])
        with course.gradebook() as gradebook:
            classes = {each.name: class_grades(gradebook, each) for each in released}
        if sheet:
            name = begun[0].name if len(begun) == 1 else "all"
            copy = course.root / "uploads" / f"{name}-grades.csv"
            if copy.resolve() in (sheet.path.resolve(), options.to.resolve()):
                raise UserError(f"Export writes {copy}. Give your own file another name.")
            for each in begun:
                entered, remarks = fill(sheet, classes[each.name], options.column)
                lines += [f"Wrote {shown(copy)}: {entered}.", *table(remarks)]
        for each in begun if sheet or options.feedback_zip else ():
            path = course.root / "uploads" / f"{each.name}-feedback.zip"
            packed, left_out = pack_feedback(classes[each.name], path)
            lines += [f"Wrote {shown(path)}: {packed}.", *table(left_out)]
            lines += filter(None, map(due_date_warning, each.handouts))
        if sheet:
            write_atomically(copy, for_upload(sheet))
        tasks = options.tasks or GradesExport(config=course.config).tasks
        write_grades(options.to, list(classes.values()), tasks=tasks)
    print(f"Wrote {shown(options.to)}. Only graded work has a score.")
    counts = (counted(name, (s.status for s in each.standings)) for name, each in classes.items())
    for part in (*counts, *(each.warnings() for each in classes.values()), lines):
        for line in part:
            print(line)
