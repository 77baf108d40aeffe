"""Turn one source notebook into the students' version, by nbgrader's own preprocessors."""

import contextlib
import copy
import logging
import re
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import nbformat
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
from nbgrader import preprocessors
from nbgrader.converters import GenerateAssignment
from nbgrader.nbgraderformat import SchemaTooOldError
from traitlets import import_item

from leaklab.course.folder import Handout
from leaklab.course.regions import Regions
from leaklab.course.tasks import Cell, Notebook, cell_name, grade_id, nbgrader_meta, text_digest
from leaklab.errors import UserError

KERNEL_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
_KEPT_METADATA = ("cellView", "jupyter", "nbgrader", "tags")
_NEEDED = ("ClearSolutions", "ClearOutput", "SaveCells", "ClearHiddenTests", "ClearMarkScheme")


def convert(handout: Handout, scratch: Path) -> tuple[NotebookNode, NotebookNode]:
    """The students' notebook, and the same while it still had its hidden tests.

    AUTOTEST lines make nbgrader run the solutions, which it does in `scratch`.
    """
    _check_gradable(handout.source)
    notebook = nbformat.from_dict(_with_ids(handout.source))
    names = {"assignment": handout.assignment.name, "notebook": handout.name, "student": "."}
    resources = {"metadata": {"path": str(scratch)}, "nbgrader": names}
    steps = _steps(handout)
    # AUTOTEST goes by the notebook's own kernel, so that is relabelled only afterwards.
    first = next(each for each in steps if not isinstance(each, preprocessors.InstantiateTests))
    with contextlib.chdir(handout.course.root):  # where nbgrader looks for autotests.yml
        for step in steps:
            if step is first:
                _normalise(notebook, Regions.of(handout.course.config))
            if isinstance(step, preprocessors.SaveCells):
                with_tests = copy.deepcopy(notebook)
            else:
                notebook = _apply(step, notebook, resources)
    notebook.cells = list(map(with_used_attachments, notebook.cells))
    return notebook, with_tests


def with_used_attachments(cell: Cell) -> Cell:
    """A picture stays attached to a cell after the text that showed it is cleared."""
    text = unquote(cell["source"])
    attached = cell.pop("attachments", {})
    if used := {k: v for k, v in attached.items() if f"attachment:{unquote(k)}" in text}:
        cell["attachments"] = used
    return cell


def notebook_text(notebook: Notebook) -> str:
    text: str = nbformat.writes(nbformat.from_dict(notebook))
    return text + "\n"


def _steps(handout: Handout) -> list[Any]:
    """The configured preprocessors. A handout's source already has its header and footer."""
    config, quiet = copy.deepcopy(handout.course.config), logging.Logger("release", logging.FATAL)
    # Wherever these regions stand, clearing them is safe. Attachments are seen to afterwards.
    config.ClearMarkScheme.enforce_metadata = False
    config.ClearMarkScheme.check_attachment_leakage = False
    converter = GenerateAssignment(coursedir=handout.course.layout, config=config, log=quiet)
    steps = [
        import_item(step) if isinstance(step, str) else step for step in converter.preprocessors
    ]
    steps = [step(parent=converter) if isinstance(step, type) else step for step in steps]
    for name in _NEEDED:
        if not any(isinstance(step, getattr(preprocessors, name)) for step in steps):
            raise UserError(f"c.GenerateAssignment.preprocessors must keep nbgrader's {name}.")
    return [step for step in steps if not isinstance(step, preprocessors.IncludeHeaderFooter)]


def _apply(step: Any, notebook: NotebookNode, resources: dict[str, Any]) -> NotebookNode:
    before = copy.deepcopy(notebook)
    try:
        return step(notebook, resources)[0]
    except Exception as error:
        cause = _cause(error)
    # nbgrader seldom says which cell is at fault, so try each alone, unless that would run it.
    if not isinstance(step, preprocessors.InstantiateTests):
        for index, cell in enumerate(before.cells):
            try:
                step(nbformat.from_dict({**before, "cells": [cell]}), resources)
            except Exception as error:
                raise UserError(f"in {cell_name(before.cells, index)}: {_cause(error)}") from None
        raise UserError(cause)
    raise UserError(f"its AUTOTEST lines could not be made into tests: {cause}")


def _cause(error: BaseException) -> str:
    if isinstance(error, CellExecutionError):
        return f"{error.ename}: {error.evalue}"
    if type(error) is Exception:  # InstantiateTests says no more than this
        return "one is in a cell that is not of the type “Autograded tests”."
    if type(error).__name__ == "ValidationError" and error.__context__:
        error = error.__context__
    if isinstance(error, SchemaTooOldError):
        return "its metadata is from an older nbgrader. Run `nbgrader update source`."
    return " ".join(str(getattr(error, "message", error)).split())[:300]


def _check_gradable(source: Notebook) -> None:
    about, cells = source["metadata"], source["cells"]
    kernel = about.get("kernelspec", {})
    language = kernel.get("language") or about.get("language_info", {}).get("name")
    if not language and kernel.get("name") in ("ir", "octave", "matlab", "java", "bash"):
        language = kernel.get("display_name") or kernel["name"]
    if language and not re.match(r"(?i)i?python", language):
        raise UserError(f"it is in {language}, and leaklab grades only Python.")
    for index, cell in enumerate(cells):
        meta, where = nbgrader_meta(cell), cell_name(cells, index)
        if cell["cell_type"] == "raw" and any(map(meta.get, ("grade", "solution", "locked"))):
            raise UserError(f"{where} is a raw cell, which cannot have an nbgrader type.")
        points = meta.get("points")
        if (meta.get("grade") or meta.get("task")) and not isinstance(points, int | float):
            raise UserError(f"{where} needs a number of points.")


def _with_ids(source: Notebook) -> Notebook:
    """nbformat would give each cell that lacks an id a random one, new at every release."""
    notebook: Notebook = copy.deepcopy(source) | {"nbformat_minor": 5}
    seen: Counter[str] = Counter()
    for cell in notebook["cells"]:
        id = cell.get("id") or text_digest(grade_id(cell) or cell["source"])
        seen[id] += 1
        cell["id"] = id if seen[id] == 1 else f"{id[:56]}-{seen[id]}"
    return notebook


def _normalise(notebook: NotebookNode, regions: Regions) -> None:
    """Drop comments and what an editor adds on saving, so only the visible content is left."""
    notebook.metadata = KERNEL_METADATA
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = regions.with_comments_emptied(cell.source)
        cell.metadata = {
            key: value
            for key, value in cell.metadata.items()
            if (key in _KEPT_METADATA and value != [])
            or (key in ("editable", "deletable") and value is False)
        }
        if "nbgrader" not in cell.metadata:
            cell.metadata["digest"] = text_digest(cell.source)
