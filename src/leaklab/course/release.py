"""Make the students' notebook from the source, and give the gradebook its copy of the tests."""

import copy
import hashlib
import json
import logging
import re
import shutil
import zipfile
from io import BytesIO
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbformat import NotebookNode
from nbgrader import api
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import NbGraderPreprocessor, SaveCells

from leaklab.course.folder import Assignment, Handout
from leaklab.course.tasks import Notebook, grade_id, is_demonstration, is_test, marks, text_digest
from leaklab.errors import UserError
from leaklab.files import write_atomically

Step = tuple[NotebookNode, dict[str, Any]]

_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
_KEPT_METADATA = ("cellView", "jupyter", "nbgrader", "tags")
_SECRET_REGIONS = ("SOLUTION", "HIDDEN TESTS", "MARK SCHEME")


def release(assignment: Assignment, *, save_tests: bool = True) -> Path:
    """Release an assignment, and return a zip to upload. On failure the old release stays."""
    course = assignment.course
    (handout,) = assignment.handouts
    _check_markers(handout.source, assignment.name)
    with course.locked():
        draft = course.workroom / "release"
        shutil.rmtree(draft, ignore_errors=True)
        built, with_tests = _build(assignment, draft)
        if save_tests:
            _save_tests(assignment, with_tests)
        files = {p.relative_to(built): p.read_bytes() for p in built.rglob("*") if p.is_file()}
        _replace_folder(handout.release_path.parent, files)
        shutil.rmtree(draft)
        upload = course.root / "uploads" / f"{assignment.name}.zip"
        write_atomically(upload, _zipped(assignment.name, files))
    return upload


def edition_of(source: Notebook) -> str:
    """A digest of what a source notebook says, unmoved by running or saving it."""
    content = [
        (cell["cell_type"], cell["source"], is_demonstration(cell), grade_id(cell))
        + tuple(float(marks(cell).get(key) or 0) for key in ("points", "grade", "solution"))
        for cell in source["cells"]
    ]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def released_tests(gradebook: api.Gradebook, handout: Handout) -> dict[str, str]:
    """The gradebook's tests by grade id, once source, release and gradebook are seen to agree."""
    notebook = handout.row_in(gradebook)
    if edition_of(handout.source) != handout.edition:
        raise handout.assignment.needs_release("has been edited in source/ since it was released")
    saved = {cell.name: cell.source for cell in notebook.source_cells}
    tests = {grade_id(c): c["source"] for c in handout.source["cells"] if is_test(c)}
    points = {id: value for task in handout.tasks for id, value in task.points.items()}
    saved_points = {
        cell.name: cell.max_score for cell in notebook.grade_cells + notebook.task_cells
    }
    if not tests.items() <= saved.items() or points != saved_points:
        raise handout.assignment.needs_release("has other tests in the gradebook than in source/")
    return tests


def _build(assignment: Assignment, draft: Path) -> tuple[Path, Step]:
    """Run nbgrader's converter into `draft`, keeping back what it would save in the gradebook."""
    course = assignment.course
    layout = CourseDirectory(config=course.config, root=str(course.root), notebook_id="*")
    layout.release_directory = str(draft.relative_to(course.root))
    layout.assignment_id = assignment.name
    log = _Complaints()
    converter = GenerateAssignment(coursedir=layout, config=copy.deepcopy(course.config), log=log)
    converter.exporter_class, converter.no_database = NotebookExporter, True
    kept: list[Step] = []

    def keep(notebook: NotebookNode, resources: dict[str, Any]) -> Step:
        kept.append((copy.deepcopy(notebook), resources))
        return notebook, resources

    steps = [keep if step is SaveCells else step for step in converter.preprocessors]
    converter.preprocessors = [_Normalise(edition_of(assignment.handouts[0].source)), *steps]
    try:
        converter.start()
    except NbGraderException:
        raise UserError(f"{assignment.name} was not released: {log.cause}") from None
    return Path(layout.format_path(layout.release_directory, ".", assignment.name)), kept[0]


def _save_tests(assignment: Assignment, with_tests: Step) -> None:
    notebook, resources = with_tests
    resources["nbgrader"]["db_url"] = assignment.course.db_url
    with assignment.course.gradebook() as gradebook:
        gradebook.update_or_create_assignment(assignment.name)
        for old in gradebook.find_assignment(assignment.name).notebooks:
            if old.name != assignment.handouts[0].name:
                if old.submissions:
                    raise UserError(
                        f"{assignment.name} has graded work, so its notebook must keep the name "
                        f"{old.name}.ipynb."
                    )
                gradebook.remove_notebook(old.name, assignment.name)
    try:
        SaveCells().preprocess(notebook, resources)
    except RuntimeError as error:
        raise UserError(
            f"{assignment.name} was not released: it has graded work, so nbgrader lets no graded, "
            "answer or read-only cell be added or removed. Undo that edit."
        ) from error


def _replace_folder(folder: Path, files: dict[Path, bytes]) -> None:
    for name, content in files.items():
        write_atomically(folder / name, content)
    for path in list(folder.rglob("*")):
        if path.is_file() and path.relative_to(folder) not in files:
            path.unlink()


def _zipped(name: str, files: dict[Path, bytes]) -> bytes:
    buffer = BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, content in sorted(files.items()):
            archive.writestr(f"{name}/{path.as_posix()}", content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


class _Normalise(NbGraderPreprocessor):
    """Drop what an editor adds on saving, so that a release depends on the content alone."""

    def __init__(self, edition: str) -> None:
        super().__init__()
        self.edition = edition

    def preprocess(self, nb: NotebookNode, resources: dict[str, Any]) -> Step:
        nb.metadata = NotebookNode()
        nb.metadata.update(
            kernelspec=_KERNEL, language_info={"name": "python"}, edition=self.edition
        )
        for cell in nb.cells:
            cell.metadata = {
                key: cell.metadata[key] for key in _KEPT_METADATA if key in cell.metadata
            }
            if cell.metadata.get("tags") == []:
                del cell.metadata["tags"]
            if "nbgrader" not in cell.metadata:
                cell.metadata["digest"] = text_digest(cell.source)
        return nb, resources


def _check_markers(source: Notebook, name: str) -> None:
    """nbgrader would publish a secret region whose opening marker is missing or misspelt."""
    for cell in source["cells"]:
        for region in _SECRET_REGIONS:
            opened, closed = (cell["source"].count(f"{end} {region}") for end in ("BEGIN", "END"))
            loosely = re.findall(
                rf"(?im)^\W*(?:begin|end)[ _]+{region[:8]}\w*( \w+)?\W*$", cell["source"]
            )
            if opened != closed or len(loosely) > opened + closed:
                raise UserError(
                    f"{name} was not released: in the cell {grade_id(cell) or cell.get('id')!r}, "
                    f"each `BEGIN {region}` needs an `END {region}`, spelt just so."
                )


class _Complaints(logging.Logger):
    """nbgrader logs why a conversion failed instead of raising it, so keep its last word."""

    def __init__(self) -> None:
        super().__init__("release", logging.ERROR)
        self.cause = ""

    def handle(self, record: logging.LogRecord) -> None:
        text = record.getMessage()
        if text.startswith("Traceback") and not self.cause:
            errors = [line for line in text.splitlines()[1:] if line[:1].strip()]
            self.cause = errors[0].partition(": ")[2] or errors[0]
