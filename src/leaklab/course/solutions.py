"""Write what students may see once the work is due: the release, solved and run."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbgrader.preprocessors import Execute

from leaklab.course.convert import notebook_text, with_used_attachments
from leaklab.course.draft import drafted, solution
from leaklab.course.folder import Assignment, Handout
from leaklab.course.materials import MAKER
from leaklab.course.tasks import Notebook, grade_id, is_answer
from leaklab.errors import UserError
from leaklab.files import files_in, mirrored, remove_empty_folders, replace_files, write_atomically


def write_solutions(assignment: Assignment) -> Path:
    folder = assignment.course.folder("solution", ".", assignment.name)
    try:
        with drafted(assignment) as draft:
            if draft.made:
                raise UserError(f"{MAKER} now makes another case. Run `leaklab release` first.")
            solved = draft.solved
            for handout in solved.handouts:
                write_atomically(handout.release_path, notebook_text(_run(handout)))
            replace_files(mirrored(files_in(solved.release_folder), folder))
    except UserError as error:
        raise UserError(f"No solutions for {assignment.name}: {error}") from error
    remove_empty_folders(folder)
    return folder


def _run(handout: Handout) -> Notebook:
    """It runs among the released files alone, so no output can come from a private one."""
    notebook = solution(handout)
    sources = {grade_id(cell): cell for cell in filter(is_answer, handout.source["cells"])}
    for cell in filter(is_answer, notebook["cells"]):
        cell["attachments"] = sources[grade_id(cell)].get("attachments", {})
        with_used_attachments(cell)
    execute = Execute(config=handout.course.config, kernel_name="python3", record_timing=False)
    with TemporaryDirectory() as scratch:
        shutil.copytree(handout.assignment.release_folder, scratch, dirs_exist_ok=True)
        run, _ = execute.preprocess(nbformat.from_dict(notebook), {"metadata": {"path": scratch}})
    return dict(run)
