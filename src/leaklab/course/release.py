"""Publish a draft to release/, uploads/ and the gradebook: all of it, or none."""

import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from nbgrader import api

from leaklab.course.config import HOOKS_FILE, hooks_text
from leaklab.course.draft import Draft, drafted
from leaklab.course.edition import edition_of, is_current
from leaklab.course.folder import Assignment, Handout
from leaklab.course.honoured import refuse_unhonoured
from leaklab.course.leaks import files_for_tests_alone
from leaklab.course.materials import MAKER, PRIVATE
from leaklab.course.points import misstated_points
from leaklab.course.regions import Regions
from leaklab.course.rows import save_rows
from leaklab.course.tasks import tests_in
from leaklab.errors import UserError
from leaklab.files import (
    file_digest,
    files_in,
    mirrored,
    remove_empty_folders,
    replacing,
    same_bytes,
    write_atomically,
)


@dataclass(frozen=True)
class Released:
    upload: Path  # a zip of the files
    files: list[str]  # all that students get
    remarks: list[str]  # for the instructor


def release(
    assignment: Assignment,
    *,
    prove: Callable[[Draft], Sequence[str]] = lambda draft: (),
    save_tests: bool = True,
    replace_case: bool = False,
) -> Released:
    """`prove` returns its remarks on a draft, or raises UserError to keep it from students."""
    try:
        hooks = hooks_text(assignment.course.root)
        source = _snapshot(assignment)
        with drafted(assignment) as draft:
            remarks = [*_replaced_case(assignment, draft, replace_case), *prove(draft)]
            remarks += remarks_on(assignment, draft)
            if _snapshot(assignment) != source:
                raise UserError("its source was saved meanwhile. Run the command again.")
            return _publish(assignment, draft, hooks, remarks, save_tests)
    except (UserError, OSError) as error:
        raise UserError(f"{assignment.name} was not released: {error}") from error


def released_tests(gradebook: api.Gradebook, handout: Handout) -> dict[str, str]:
    """The gradebook's tests by grade id, once source, release and gradebook are seen to agree."""
    assignment = handout.assignment
    refuse_unhonoured(handout.course.config)
    notebook = handout.row_in(gradebook)
    saved = {cell.name: cell.source for cell in notebook.source_cells}
    tests = {id: saved.get(id, "") for id in tests_in(handout.release)}
    points = {id: value for task in handout.tasks for id, value in task.points.items()}
    cells = notebook.grade_cells + notebook.task_cells
    same_points = points == {cell.name: cell.max_score for cell in cells}
    if same_points and edition_of(handout, tests) == handout.edition:
        return tests
    if is_current(assignment):
        raise assignment.needs_release(
            "has other tests in the gradebook, or other files in release/, than its source makes"
        )
    seed = ", or c.Grading.seed has changed," if MAKER in assignment.materials.private else ""
    raise assignment.needs_release(f"has been edited in source/{seed} since it was released")


def _publish(
    assignment: Assignment, draft: Draft, hooks: str | None, remarks: list[str], save_tests: bool
) -> Released:
    course, built = assignment.course, draft.assignment
    files, room = files_in(built.release_folder), built.release_folder.parents[1]
    upload = course.root / "uploads" / f"{assignment.name}.zip"
    with zipfile.ZipFile(room / "upload", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, path in files.items():
            archive.write(path, f"{assignment.name}/{name}")
    changes = mirrored(files, assignment.release_folder) | {upload: room / "upload"}
    changes |= {assignment.source_folder / name: path for name, path in draft.made.items()}
    if hooks:
        write_atomically(room / HOOKS_FILE, hooks)
        changes[course.root / HOOKS_FILE] = room / HOOKS_FILE
        remarks.append(f"{HOOKS_FILE} now hands nbgrader's commands and buttons to leaklab.")
    with replacing(changes):
        if save_tests:
            graded = {each.name: draft.with_tests[each.name] for each in built.handouts}
            with course.gradebook() as gradebook:
                remarks += save_rows(gradebook, assignment, graded)
    remove_empty_folders(assignment.release_folder)
    return Released(upload, list(files), remarks)


def _snapshot(assignment: Assignment) -> dict[str, str]:
    afresh = Assignment(assignment.course, assignment.name)
    return {name: file_digest(path) for name, path in afresh.source_files().items()}


def _replaced_case(assignment: Assignment, draft: Draft, allowed: bool) -> Iterator[str]:
    """New data under old answers would turn right work into wrong."""
    built = draft.assignment
    if MAKER not in built.materials.private:
        return
    old, new = assignment.given_files(), built.given_files()
    changed = {name for name in draft.made if not name.startswith(f"{PRIVATE}/")}
    changed |= {
        name
        for name in old.keys() & built.materials.public.keys()
        if not same_bytes(old[name], new[name])
    }
    students = assignment.course.matching("submitted", "*", assignment.name)
    students = students or assignment.course.matching("autograded", "*", assignment.name)
    names = ", ".join(sorted(changed))
    if changed and students and not allowed:
        raise UserError(
            f"{len(students)} student(s) have handed in work on the case as it stands, and "
            f"{names} would change under it. Put c.Grading.seed and {MAKER} back as they were, or "
            f"run `leaklab release {assignment.name} --replace-case` to grade that work on the new "
            "case."
        )
    if changed and assignment.release_folder.is_dir():
        yield f"The case has changed, in {names}. Students who have the old one need it anew."


def remarks_on(assignment: Assignment, draft: Draft) -> Iterator[str]:
    """What its author may not have meant, though it is no reason to refuse."""
    built = draft.assignment
    for handout in built.notebooks:
        prefix = f"{handout.source_path.name}: " if len(built.notebooks) > 1 else ""
        yield from (prefix + text for text in misstated_points(handout.release))
        if not handout.max_score:
            yield f"{handout.source_path.name} has no points. Students get it all the same."
    for name in files_for_tests_alone(built, Regions.of(built.course.config)):
        yield (
            f"Students get {name}, though only hidden tests use it. To keep it from them, move it "
            f"into {PRIVATE}/ and read it in a marking guide."
        )
    if left_out := assignment.materials.left_out:
        yield f"Left out, as hidden, linked or a notebook in a subfolder: {', '.join(left_out)}."
