"""Where a submission came from, and what the LMS said about it.

It is a hidden file in the submission's folder, so grading ignores it.
"""

import json
import os
import re
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from leaklab.course.folder import Assignment
from leaklab.course.time_zone import as_utc
from leaklab.errors import UserError
from leaklab.files import write_atomically

FORMAT = 2
FILE = ".origin.json"
# Moodle numbers groups and participants separately, so a member's key must differ from a group's.
MEMBER = "member-"
_DAMAGE = (
    OSError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    OverflowError,
    RecursionError,
)


class Lms(StrEnum):
    CANVAS = "Canvas"
    MOODLE = "Moodle"
    BLACKBOARD = "Blackboard"
    BRIGHTSPACE = "Brightspace"
    GRADESCOPE = "Gradescope"
    PLAIN = "plain folder"


class FileLabel(NamedTuple):
    """What an LMS puts before a file's name: the number and name of a person or a group."""

    number: str
    name: str


@dataclass(frozen=True)
class Origin:
    lms: str
    key: str  # the LMS's user id, Moodle's participant id, or the name in a plain folder
    files: list[str] = field(default_factory=list)  # their names in the download
    digest: str = ""  # of the files as collected, so a repair by hand survives the next download
    saved: list[int] = field(default_factory=list)  # the latest date and time on those files
    prefix: str = ""  # the start of the file name under which the LMS accepts feedback
    file_id: int = 0  # of the student's latest upload to Canvas or Gradescope
    time: str = ""  # of submission, in ISO 8601
    late: bool = False  # the LMS marked the work late
    status: str = ""  # as Moodle's worksheet words it; "" if no worksheet was given
    due: str = ""  # the student's own due date in Moodle, in ISO 8601
    has_unread_date: bool = False  # `status` has a date that could not be read
    is_draft: bool = False  # uploaded to Moodle, but never submitted
    group: str = ""  # the same for all who handed in this work together
    logins: list[str] = field(default_factory=list)  # other ids that the LMS has for the student

    @property
    def is_damaged(self) -> bool:
        """Whether this stands for a file that cannot be read, so that nothing is known."""
        return not self.lms

    @property
    def is_member(self) -> bool:
        """Whether this is one member's copy of a Moodle group's work."""
        return self.lms == Lms.MOODLE and self.key.startswith(MEMBER)

    @property
    def label(self) -> FileLabel:
        if self.lms == Lms.MOODLE:
            name, _, number = self.prefix.rpartition("_")
            return FileLabel(number, name)
        head = self.prefix.rpartition("_")[0] if self.file_id else self.prefix
        name = re.sub(r"(?i)(?:(?:^|_)late)?_$", "", head.removesuffix(self.key))
        return FileLabel(self.key, name)

    def write(self, folder: Path) -> None:
        write_atomically(folder / FILE, json.dumps({"format": FORMAT, **asdict(self)}, indent=1))

    def write_timestamp(self, folder: Path) -> None:
        if self.time:  # in UTC, because nbgrader reads an offset such as -0500 as that many seconds
            time = as_utc(self.time)
            write_atomically(folder / "timestamp.txt", f"{time:%Y-%m-%d %H:%M:%S.%f} UTC")

    @classmethod
    def read(cls, folder: Path) -> "Origin | None":
        """None for work that leaklab did not collect."""
        if not os.path.isfile(folder / FILE):
            return None
        # In a folder from nbgrader's exchange, the student could have written this file.
        is_from_exchange = os.path.exists(folder / "submission_secret.txt")
        try:
            stored = json.loads((folder / FILE).read_bytes())
            if is_from_exchange:
                return cls(Lms.PLAIN, str(stored["key"]), digest=str(stored["digest"]))
            if stored.pop("format") > FORMAT:
                raise UserError("This course was collected by a newer leaklab. Upgrade leaklab.")
            if stored["key"].startswith(MEMBER):  # format 1 had no `group`
                stored.setdefault("group", stored["prefix"])
            return cls(**stored)._validated()
        except _DAMAGE:
            return None if is_from_exchange else cls(lms="", key="")

    def _validated(self) -> "Origin":
        """Raises an error for a value that leaklab cannot have written."""
        blank = vars(Origin("", ""))
        if not (
            all(type(value) is type(blank[name]) for name, value in vars(self).items())
            and all(isinstance(name, str) for name in (*self.files, *self.logins))
            and all(isinstance(number, int) for number in self.saved)
        ):
            raise TypeError
        Lms(self.lms)
        for time in filter(None, (self.time, self.due)):
            as_utc(time)
        return self


def origins(assignment: Assignment) -> dict[str, Origin]:
    """By student id."""
    students = assignment.course.matching("submitted", "*", assignment.name)
    return {id: origin for id in students if (origin := Origin.read(assignment.submitted(id)))}


def opens_as_notebook(name: str) -> bool:
    """True for a browser's "a.ipynb.json", but not for a printed "a.ipynb - Colab.pdf"."""
    return name.casefold().endswith((".ipynb", ".ipynb.json", ".ipynb.txt"))
