"""A course folder: its configuration, assignments, paths and gradebook."""

import glob
import os
import re
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import filelock
from jupyter_core.paths import jupyter_config_path
from nbgrader import api
from nbgrader.coursedir import CourseDirectory
from sqlalchemy.exc import DatabaseError
from traitlets.config import Config, PyFileConfigLoader

from leaklab.course.tasks import Notebook, Task, read_notebook, tasks_of
from leaklab.errors import UserError

CONFIG_FILE = "nbgrader_config.py"


@dataclass(frozen=True)
class Course:
    layout: CourseDirectory
    config: Config

    @classmethod
    def open(cls, folder: Path) -> "Course":
        """The course in `folder`, configured from the same files that nbgrader would read."""
        folder = folder.resolve()
        config = Config({"CourseDirectory": {"root": str(folder)}})
        for place in (*reversed(jupyter_config_path()), str(folder)):
            if (path := Path(place, CONFIG_FILE)).is_file():
                config.merge(_load(path))
        course = cls(CourseDirectory(config=config), config)
        if not (course.root / CONFIG_FILE).is_file():
            raise UserError(
                f"{folder} is not a course folder: it has no {CONFIG_FILE}. "
                "Change to your course, or make one with `leaklab init DIR`."
            )
        # As nbgrader does, so that a plugin can live beside the configuration.
        sys.path.append(str(course.root))
        return course

    @property
    def root(self) -> Path:
        return Path(self.layout.root)

    @property
    def workroom(self) -> Path:
        """For locks and work in progress, on the same disk as the course."""
        path = self.root / ".leaklab"
        path.mkdir(exist_ok=True)
        return path

    def folder(self, step: str, student: str, assignment: str) -> Path:
        """`step` is source, release, submitted, autograded or feedback."""
        directory = getattr(self.layout, f"{step}_directory")
        return Path(self.layout.format_path(directory, student, assignment))

    def matching(self, step: str, student: str, assignment: str) -> list[str]:
        """What stands for the one argument given as "*", in each folder that exists."""
        before, after = str(self.folder(step, student, assignment)).rsplit("*", 1)
        pattern = re.compile(f"{re.escape(before)}(.+){re.escape(after)}")
        found = filter(os.path.isdir, glob.glob(f"{glob.escape(before)}*{glob.escape(after)}"))
        return sorted(match[1] for match in map(pattern.fullmatch, found) if match)

    def assignments(self, names: Sequence[str] = ()) -> list["Assignment"]:
        """The named assignments, or all of them."""
        known = self.matching("source", ".", "*")
        if not known:
            raise UserError(f"There are no assignments in {self.folder('source', '.', '.')}.")
        # A shell completes a folder's name with a slash.
        wanted = list(dict.fromkeys(Path(name).name for name in names))
        for name in wanted:
            if name not in known:
                raise UserError(f"There is no assignment {name!r}. Choose from {', '.join(known)}.")
        return [Assignment(self, name) for name in wanted or known]

    def handouts(self) -> list["Handout"]:
        return [handout for assignment in self.assignments() for handout in assignment.handouts]

    def released(self, names: Sequence[str] = ()) -> list["Assignment"]:
        """The named assignments; or all that are in the gradebook or have work handed in."""
        assignments = self.assignments(names)
        with self.gradebook() as gradebook:
            known = {assignment.name for assignment in gradebook.assignments}
        for each in assignments:
            if each.name not in known and (names or self.matching("submitted", "*", each.name)):
                raise each.needs_release("has not been released from this folder")
        if not known:
            raise UserError("Nothing has been released from this folder. Run `leaklab release`.")
        return [assignment for assignment in assignments if assignment.name in known]

    @cached_property
    def db_url(self) -> str:
        """The gradebook's address. SQLite is told to wait for a marker's write, not to fail."""
        # nbgrader runs `alembic` from PATH to create a gradebook, and our environment may not be
        # activated.
        scripts, path = sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)
        if not path.startswith(scripts):
            os.environ["PATH"] = os.pathsep.join([scripts, path])
        url: str = self.layout.db_url
        return f"{url}?timeout=60" if url.startswith("sqlite:") and "?" not in url else url

    @contextmanager
    def gradebook(self) -> Iterator[api.Gradebook]:
        try:
            with self.locked(), api.Gradebook(self.db_url, self.layout.course_id) as gradebook:
                yield gradebook
        except DatabaseError as error:
            raise UserError(f"The gradebook could not be used: {error.orig}.") from error

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the course for one command at a time. The lock dies with its process."""
        try:
            self._lock.acquire(blocking=False)
        except filelock.Timeout:
            print("Waiting for another leaklab command in this course to end...", file=sys.stderr)
            self._lock.acquire()
        try:
            yield
        finally:
            self._lock.release()

    @cached_property
    def _lock(self) -> filelock.BaseFileLock:
        return filelock.FileLock(self.workroom / "lock")


@dataclass(frozen=True)
class Assignment:
    """A folder of source/, which is released, handed in and given a total as a whole."""

    course: Course
    name: str

    @cached_property
    def handouts(self) -> list["Handout"]:
        folder = self.course.folder("source", ".", self.name)
        found = sorted(folder.glob("*.ipynb"))
        if len(found) != 1:
            raise UserError(f"{folder} holds {len(found)} notebooks; an assignment needs just one.")
        return [Handout(self, path) for path in found]

    @property
    def max_score(self) -> float:
        return sum(handout.max_score for handout in self.handouts)

    def submitted(self, student: str) -> Path:
        """The folder of what the student handed in."""
        return self.course.folder("submitted", student, self.name)

    def needs_release(self, reason: str) -> UserError:
        return UserError(f"{self.name} {reason}. Run `leaklab release {self.name}` first.")


@dataclass(frozen=True)
class Handout:
    """One notebook of an assignment. Each is graded, marked and given feedback by itself."""

    assignment: Assignment
    source_path: Path

    @property
    def course(self) -> Course:
        return self.assignment.course

    @property
    def name(self) -> str:
        """The notebook's name in the gradebook, and the stem of its files."""
        return self.source_path.stem

    @property
    def label(self) -> str:
        """What messages and reports call it: the assignment's name, where that is enough."""
        alone = len(self.assignment.handouts) == 1
        return self.assignment.name if alone else f"{self.assignment.name}-{self.name}"

    @property
    def release_path(self) -> Path:
        return self.course.folder("release", ".", self.assignment.name) / self.source_path.name

    @cached_property
    def source(self) -> Notebook:
        return _read(self.source_path)

    @cached_property
    def release(self) -> Notebook:
        if not self.release_path.is_file():
            raise self.assignment.needs_release("has not been released")
        return _read(self.release_path)

    @cached_property
    def tasks(self) -> list[Task]:
        return tasks_of(self.release)

    @property
    def edition(self) -> str:
        """The digest of the source that the release was made from, hidden tests included."""
        return str(self.release["metadata"].get("edition", ""))

    @property
    def max_score(self) -> float:
        return sum(task.max_score for task in self.tasks)

    def submitted(self, student: str) -> Path:
        return self.assignment.submitted(student)

    def autograded(self, student: str) -> Path:
        """The student's graded notebook."""
        folder = self.course.folder("autograded", student, self.assignment.name)
        return folder / self.source_path.name

    def feedback(self, student: str) -> Path:
        """The student's feedback page."""
        return self.course.folder("feedback", student, self.assignment.name) / f"{self.name}.html"

    def row_in(self, gradebook: api.Gradebook) -> api.Notebook:
        try:
            return gradebook.find_notebook(self.name, self.assignment.name)
        except api.MissingEntry:
            raise self.assignment.needs_release("is not in the gradebook yet") from None


def _load(path: Path) -> Config:
    try:
        return PyFileConfigLoader(str(path)).load_config()
    except Exception as error:
        raise UserError(f"{path} does not load: {type(error).__name__}: {error}") from error


def _read(path: Path) -> Notebook:
    try:
        return read_notebook(path)
    except (ValueError, LookupError, TypeError) as error:
        raise UserError(f"{path} is not a readable notebook: {error}") from error
