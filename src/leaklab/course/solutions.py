"""Write what students may see once the work is due: the release, solved and run."""

import shutil
import sys
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import nbformat
from nbgrader.preprocessors import Execute
from traitlets.config import Config

from leaklab.course.bank import filled
from leaklab.course.folder import Assignment, Handout
from leaklab.course.materials import MAKER, PRIVATE
from leaklab.course.regions import Regions
from leaklab.course.staged_release import marked_files, model_answers, staged_release
from leaklab.course.student_version import notebook_text, with_used_attachments
from leaklab.course.tasks import Cell, Notebook, grade_id, is_answer
from leaklab.errors import UserError
from leaklab.files import files_in, mirrored, remove_empty_folders, replace_files, write_atomically


def write_solutions(assignment: Assignment) -> Path:
    folder = assignment.course.folder("solution", ".", assignment.name)
    try:
        with staged_release(assignment) as draft:
            if draft.made:
                raise UserError(f"{MAKER} now makes another case. Run `leaklab release` first.")
            solved, region = draft.assignment, Regions.of(assignment.course.config).solution
            for name, text in marked_files(solved):
                write_atomically(solved.release_folder / name, region.unmarked(text))
            for handout in solved.handouts:
                write_atomically(handout.release_path, notebook_text(_run(handout)))
            replace_files(mirrored(files_in(solved.release_folder), folder))
    except UserError as error:
        raise UserError(f"No solutions for {assignment.name}: {error}") from error
    remove_empty_folders(folder)
    return folder


def _run(handout: Handout) -> Notebook:
    """It runs among the released files alone, so no output can come from a private one."""
    notebook = filled(handout.release, model_answers(handout))
    sources = {grade_id(cell): cell for cell in filter(is_answer, handout.source["cells"])}
    regions = Regions.of(handout.course.config)
    for cell in filter(is_answer, notebook["cells"]):
        if cell["cell_type"] == "markdown":
            cell["source"] = regions.with_comments_emptied(cell["source"])
        cell["attachments"] = sources[grade_id(cell)].get("attachments", {})
        with_used_attachments(cell)
    with TemporaryDirectory() as scratch:
        folder = shutil.copytree(handout.assignment.release_folder, Path(scratch, "work"))
        config = handout.course.config.copy()
        if sys.platform != "win32":  # over TCP, other accounts could listen in, and Jupyter warns
            config["KernelManager"] = Config({"transport": "ipc", "ip": f"{scratch}/k"})
        execute = Execute(config=config, kernel_name="python3", record_timing=False)
        resources = {"metadata": {"path": str(folder)}}
        run, _ = execute.preprocess(nbformat.from_dict(notebook), resources)
    for cell in filter(is_answer, run.cells):
        if _differs_by_case(handout, grade_id(cell)):
            _leave_out(cell)
    return dict(run)


def _differs_by_case(handout: Handout, task: str) -> bool:
    """One solution must then pass on every case, so it would solve those of a later exam too."""
    private = map(PurePosixPath, handout.assignment.materials.private)
    return any(path.match(f"{PRIVATE}/cases/*/*.md") and path.stem == task for path in private)


def _leave_out(cell: Cell) -> None:
    note = "Each case has its own answer to this task. Put yours here."
    cell.pop("attachments", None)
    cell.update({"source": f"# {note}", "outputs": []} if "outputs" in cell else {"source": note})
