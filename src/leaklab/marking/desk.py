"""A course as a long-running server holds it: open, and with no hold on the course's lock."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from nbgrader import api
from sqlalchemy.exc import DatabaseError

from leaklab.course.folder import Assignment, Course, Handout
from leaklab.errors import UserError
from leaklab.marking.pile import Pile
from leaklab.reports.feedback import write_pages


class Desk:
    """For one thread at a time."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._piles: dict[str, tuple[object, list[Pile]]] = {}
        self._settings: object = None
        self.course: Course
        self.gradebook: api.Gradebook

    @contextmanager
    def opened(self) -> Iterator[None]:
        """For one request. Between requests the files may be edited, or put back from a copy."""
        with _plainly():
            if self._settings is None or self._settings != self._version_of_settings():
                self.course, self._piles = Course.open(self._folder), {}
                self.gradebook = api.Gradebook(self.course.db_url, self.course.layout.course_id)
                self._settings = self._version_of_settings()
            try:
                yield
            finally:
                self.gradebook.close()  # it connects again when it is next used

    def piles(self, name: str) -> list[Pile]:
        """One for each of the assignment's notebooks. They need refreshing."""
        assignment = Assignment(self.course, name)
        version = _version("*.ipynb", assignment.source_folder, assignment.release_folder)
        if self._piles.get(name, (None,))[0] != version:
            (assignment,) = self.course.assignments([name])
            self._piles[name] = version, list(map(Pile, assignment.handouts))
        return self._piles[name][1]

    def _version_of_settings(self) -> object:
        return _version("nbgrader_config.*", self._folder, self.course.root)


@contextmanager
def gradebook_unlocked(course: Course) -> Iterator[api.Gradebook]:
    with _plainly(), api.Gradebook(course.db_url, course.layout.course_id) as gradebook:
        yield gradebook


@contextmanager
def _plainly() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        raise UserError(f"The gradebook could not be used: {error.orig}.") from error


def rewrite_pages(
    gradebook: api.Gradebook, handout: Handout, students: Collection[str] | None
) -> None:
    """Bring feedback pages that exist up to date. None is the whole class."""
    if students is None or any(handout.feedback(id).is_file() for id in students):
        write_pages(gradebook, handout, students, only_existing=True, after_marking=True)


def _version(pattern: str, *folders: Path) -> object:
    return [
        (path, path.stat().st_mtime_ns) for each in folders for path in sorted(each.glob(pattern))
    ]
