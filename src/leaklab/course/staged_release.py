"""Build a release in a temporary folder, where it can be tested before it is published."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import ClearSolutions

from leaklab.course.folder import Assignment, Course, Handout
from leaklab.course.materials import MAKER, PRIVATE
from leaklab.course.regions import Regions
from leaklab.course.release_digest import edition_of, is_current
from leaklab.course.settings import Grading
from leaklab.course.spoilers import spoilers_in_files, spoilers_in_notebook
from leaklab.course.student_version import convert, notebook_text
from leaklab.course.tasks import Notebook, grade_id, is_answer, tests_in
from leaklab.course.unsupported import refuse_notebook_filter, refuse_unsupported
from leaklab.errors import UserError
from leaklab.files import copy_file, file_digest, write_atomically

_DRAFT_FOLDER = "draft"  # in the course's .leaklab/ folder
_LONG_SEED = (
    " The seed is too long for that function. Make `rng = np.random.default_rng(seed)`, and pass "
    "`int(rng.integers(2**32))` to it."
)


@dataclass(frozen=True)
class StagedRelease:
    """A release that has been built in the course's .leaklab/ folder, and is not published yet."""

    assignment: Assignment  # as in the course, but with its source and release in the workroom
    with_tests: dict[str, Notebook]  # each release before its hidden tests went, by notebook name
    made: dict[str, Path | None]  # the source's files that make.py changed; None if it removed one

    def tests(self, handout: Handout) -> dict[str, str]:
        return tests_in(self.with_tests[handout.name])


def model_answers(handout: Handout) -> dict[str, str]:
    """By task id, as a student would have typed them: with no marker or mark scheme."""
    regions = Regions.of(handout.course.config)
    return {
        grade_id(cell): regions.solution.unmarked(
            regions.tests.removed(regions.scheme.removed(cell["source"]))
        ).rstrip()
        for cell in filter(is_answer, handout.source["cells"])
    }


def marked_files(assignment: Assignment) -> Iterator[tuple[str, str]]:
    """The name and text of each file that students complete, if it has solution markers."""
    marker = Regions.of(assignment.course.config).solution.begin.encode()
    for name, path in assignment.solved_files().items():
        if name in assignment.students_files and marker in (content := path.read_bytes()):
            try:
                yield name, content.decode()
            except UnicodeDecodeError:
                raise UserError(f"{name} has solution markers, so save it as UTF-8.") from None


@contextmanager
def staged_release(assignment: Assignment) -> Iterator[StagedRelease]:
    """Nothing outside the workroom is changed. A UserError says why there can be no release."""
    course = assignment.course
    refuse_unsupported(course.config)
    refuse_notebook_filter(assignment)
    with course.locked():
        room = course.workroom / _DRAFT_FOLDER
        shutil.rmtree(room, ignore_errors=True)
        try:
            _copy(assignment.source_files(), _in_workroom(assignment).source_folder)
            is_due = MAKER in assignment.materials.private and not is_current(assignment)
            made = _make(assignment) if is_due else {}
            built = _in_workroom(assignment)
            yield StagedRelease(built, _build(built, assignment, room / "scratch"), made)
        except (UserError, OSError) as error:
            raise UserError(_with_own_paths(str(error), assignment, room / "scratch")) from error
        finally:
            shutil.rmtree(room, ignore_errors=True)


def _with_own_paths(message: str, assignment: Assignment, scratch: Path) -> str:
    """The draft is gone by the time that the author reads a message."""
    draft = _in_workroom(assignment)
    for temporary, own in (
        (draft.source_folder, assignment.source_folder),
        (draft.release_folder, assignment.release_folder),
        (scratch, assignment.source_folder),
    ):
        message = message.replace(str(temporary), str(own))
    return message


def _in_workroom(assignment: Assignment) -> Assignment:
    course = assignment.course
    layout = CourseDirectory(config=course.config, root=str(course.root))
    layout.directory_structure = os.path.join(
        course.workroom.name, _DRAFT_FOLDER, "{nbgrader_step}", "{student_id}", "{assignment_id}"
    )
    layout.source_directory, layout.release_directory = "source", "release"
    return Assignment(Course(layout, course.config), assignment.name)


def _copy(files: Mapping[str, Path], folder: Path) -> None:
    for name, path in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        copy_file(path, folder / name)


def _make(assignment: Assignment) -> dict[str, Path | None]:
    from leaklab.checks.answers import SEED_VARIABLE  # which imports pandas, slowly

    copied = _in_workroom(assignment)
    before = {name: file_digest(path) for name, path in copied.source_files().items()}
    seed = Grading.of(assignment.course.config).seed
    done = subprocess.run(
        [sys.executable, "-B", MAKER],
        cwd=copied.source_folder,
        # A set's order would otherwise differ from run to run, and the case with it.
        env=os.environ | {SEED_VARIABLE: str(seed), "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        places = re.findall(rf'File ".*[/\\]{PRIVATE}[/\\](.+)", (line \d+)', done.stderr)
        where = f" at {places[-1][1]} of {places[-1][0]}" if places else ""
        said = done.stderr.strip().splitlines() or [f"exit code {done.returncode}"]
        advice = _LONG_SEED if re.search(r"2\*\*32|4294967295", said[-1]) else ""
        raise UserError(f"{MAKER} failed{where}: {said[-1]}{advice}")
    after = _in_workroom(assignment).source_files()
    changed = {name: path for name, path in after.items() if before.get(name) != file_digest(path)}
    return {**dict.fromkeys(before.keys() - after.keys()), **changed}


def _build(built: Assignment, original: Assignment, scratch: Path) -> dict[str, Notebook]:
    regions = Regions.of(built.course.config)
    _check_links(original)
    _refuse(
        f"{handout.source_path.name}: {spoiler}"
        for handout in built.notebooks
        for spoiler in spoilers_in_notebook(handout, regions)
    )
    _copy(built.materials.public, built.release_folder)
    stub = ClearSolutions(config=built.course.config).code_stub.get("python", "")
    for name, text in marked_files(built):
        write_atomically(built.release_folder / name, regions.solution.removed(text, stub))
    _copy(built.source_files(), scratch)
    with_tests: dict[str, Notebook] = {}
    for handout in built.notebooks:
        try:
            release, with_tests[handout.name] = convert(handout, scratch)
        except UserError as error:
            raise UserError(f"{handout.source_path.name}: {error}") from None
        release.metadata["edition"] = edition_of(handout, tests_in(with_tests[handout.name]))
        write_atomically(handout.release_path, notebook_text(release))
    _refuse(spoilers_in_files(built, regions))
    return with_tests


def _check_links(assignment: Assignment) -> None:
    private = (assignment.source_folder / PRIVATE).resolve()
    for name, path in assignment.materials.public.items():
        if private in path.resolve().parents:
            raise UserError(f"{name} is a link into {PRIVATE}/, which is never released.")


def _refuse(problems: Iterator[str]) -> None:
    found = list(problems)
    if len(found) > 1:
        found.insert(0, f"it has {len(found)} problems.")
    if found:
        raise UserError("\n  ".join(found))
