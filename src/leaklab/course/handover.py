"""The base of the exporters by which nbgrader's converters hand their work over to leaklab.

A converter's own loop deletes the old result before it makes the new one, skips renamed files,
and commits zeros for a notebook that it cannot find, all before any preprocessor is called. Its
`exporter_class` is the one extension point that comes earlier. So each exporter here does the
converter's work as it is constructed, and then leaves the converter's loop an empty list.
"""

import fnmatch
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbgrader.converters import BaseConverter, NbGraderException

from leaklab.course.folder import Assignment, Course
from leaklab.course.sharing import sharing
from leaklab.errors import UserError


class HandOver(NotebookExporter):
    def __init__(self, *, parent: BaseConverter, **options: Any) -> None:
        super().__init__(parent=parent, **options)
        wanted = parent.coursedir.assignment_id.rstrip("/")
        try:
            course = Course.for_nbgrader(parent.coursedir, parent.config)
            known = [assignment.name for assignment in course.assignments()]
            with sharing(course):
                self.work(parent, course.assignments(fnmatch.filter(known, wanted) or [wanted]))
        except UserError as error:
            parent.log.error("%s", error)
            raise NbGraderException(str(error)) from None
        parent.assignments = {}

    def work(self, converter: BaseConverter, assignments: list[Assignment]) -> None:
        raise NotImplementedError
