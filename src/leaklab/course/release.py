"""Publish a draft to release/, uploads/ and the gradebook: all of it, or none."""

import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from nbgrader import api

from leaklab.course.config import CONFIG_FILE, HOOKS_FILE, hooks_text
from leaklab.course.folder import Assignment, Handout
from leaklab.course.gradebook_rows import save_rows
from leaklab.course.materials import MAKER, PRIVATE
from leaklab.course.packaged import is_sample_course
from leaklab.course.regions import Regions
from leaklab.course.release_digest import edition_of, is_current
from leaklab.course.release_warnings import extra_end_markers, misstated_points, unmet_waits
from leaklab.course.seeds import is_short, new_seed
from leaklab.course.settings import Grading
from leaklab.course.spoilers import files_only_tests_use
from leaklab.course.staged_release import StagedRelease, staged_release
from leaklab.course.tasks import tests_in
from leaklab.course.unsupported import refuse_unsupported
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
    prove: Callable[[StagedRelease], Sequence[str]] = lambda draft: (),
    save_tests: bool = True,
    replace_case: bool = False,
    allow_short_seed: bool = False,
) -> Released:
    """`prove` returns its remarks on a draft, or raises UserError to keep it from students."""
    try:
        hooks = hooks_text(assignment.course.root)
        source = _snapshot(assignment)
        with staged_release(assignment) as draft:
            remarks = [*_replaced_case(assignment, draft, replace_case)]
            remarks += _short_seed(assignment, draft, allow_short_seed)
            remarks += [*prove(draft), *remarks_on(assignment, draft)]
            if _snapshot(assignment) != source:
                raise UserError("its source changed during the release. Run the command again.")
            return _publish(assignment, draft, hooks, remarks, save_tests)
    except (UserError, OSError) as error:
        raise UserError(f"{assignment.name} was not released: {error}") from error


def released_tests(gradebook: api.Gradebook, handout: Handout) -> dict[str, str]:
    """The gradebook's tests by grade id. Raises unless source, release and gradebook agree."""
    assignment = handout.assignment
    refuse_unsupported(handout.course.config)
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
    assignment: Assignment,
    draft: StagedRelease,
    hooks: str | None,
    remarks: list[str],
    save_tests: bool,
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
        remarks.append(f"{HOOKS_FILE} now makes nbgrader's commands and buttons run leaklab.")
    with replacing(changes):
        if save_tests:
            graded = {each.name: draft.with_tests[each.name] for each in built.handouts}
            with course.gradebook() as gradebook:
                remarks += save_rows(gradebook, assignment, graded)
    remove_empty_folders(assignment.release_folder)
    return Released(upload, list(files), remarks)


def file_list(names: Iterable[str]) -> str:
    """For a message. A folder with many files is given as a count."""
    groups = defaultdict(list)
    for name in sorted(names):
        groups[name.partition("/")[0]].append(name)
    return ", ".join(
        f"{top}/ ({len(files)} files)" if len(files) > 5 else ", ".join(files)
        for top, files in groups.items()
    )


def _snapshot(assignment: Assignment) -> dict[str, str]:
    afresh = Assignment(assignment.course, assignment.name)
    return {name: file_digest(path) for name, path in afresh.source_files().items()}


def _replaced_case(assignment: Assignment, draft: StagedRelease, allowed: bool) -> Iterator[str]:
    """Grading answers on other data than they were written for would fail right ones."""
    built = draft.assignment
    if MAKER not in built.materials.private:
        return
    old, new = assignment.provided_files(), built.provided_files()
    changed = {name for name in draft.made if not name.startswith(f"{PRIVATE}/")}
    changed |= {
        name
        for name in old.keys() & built.materials.public.keys()
        if not same_bytes(old[name], new[name])
    }
    students = assignment.course.matching("submitted", "*", assignment.name)
    students = students or assignment.course.matching("autograded", "*", assignment.name)
    names = file_list(changed)
    if changed and students and not allowed:
        raise UserError(
            f"{len(students)} student(s) have already handed in work, and this release would "
            f"change {names}. Put c.Grading.seed and {MAKER} back as they were, or run `leaklab "
            f"release {assignment.name} --replace-case` to grade that work on the new data."
        )
    if changed and assignment.release_folder.is_dir():
        yield f"The case has changed, in {names}. Students must download it again."


def _short_seed(assignment: Assignment, draft: StagedRelease, allowed: bool) -> Iterator[str]:
    """Students who guess the seed can run the generator, and so get the private files."""
    course = assignment.course
    if MAKER not in assignment.materials.private or not is_short(Grading.of(course.config).seed):
        return
    danger = f"c.Grading.seed is so short that students could find it and rebuild {PRIVATE}/."
    if not (allowed or is_sample_course(course.root) or _has_released_case(assignment, draft)):
        raise UserError(
            f"{danger} Put `c.Grading.seed = {new_seed()}` in {CONFIG_FILE}; that number is "
            f"random. For a trial, run `leaklab release {assignment.name} --allow-short-seed`."
        )
    yield f"{danger} `leaklab init` makes a course with a long one."


def _has_released_case(assignment: Assignment, draft: StagedRelease) -> bool:
    if assignment.course.matching("submitted", "*", assignment.name):
        return True
    if old := files_in(assignment.release_folder):
        made = {name for name in draft.made if name in draft.assignment.materials.public}
        return not made or not made.isdisjoint(old)  # else make.py is new since the last release
    with assignment.course.gradebook() as gradebook:
        return any(row.name == assignment.name and row.notebooks for row in gradebook.assignments)


def remarks_on(assignment: Assignment, draft: StagedRelease) -> Iterator[str]:
    """Warnings about things that the author may not have meant."""
    built, regions = draft.assignment, Regions.of(assignment.course.config)
    for handout in built.notebooks:
        prefix = f"{handout.source_path.name}: " if len(built.notebooks) > 1 else ""
        slips = [*misstated_points(handout.release), *unmet_waits(handout.release)]
        yield from (prefix + text for text in (*slips, *extra_end_markers(handout.source, regions)))
        if not handout.max_score:
            yield f"{handout.source_path.name} has no points. Students get it all the same."
    for name in files_only_tests_use(built, regions):
        yield (
            f"Students get {name}, though only hidden tests name it. If they do not need it, move "
            f"it into {PRIVATE}/ and read it in a @hidden_test function."
        )
    if left_out := assignment.materials.left_out:
        yield f"Not released (hidden, linked, or a notebook in a subfolder): {', '.join(left_out)}."
