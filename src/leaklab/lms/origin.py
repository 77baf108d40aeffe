"""Where a submission came from. It is kept in the submission's folder, and grading ignores it."""

import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path

from leaklab.course.folder import Assignment
from leaklab.errors import UserError
from leaklab.files import write_atomically
from leaklab.lms.identity import MEMBER
from leaklab.lms.owners import Label
from leaklab.lms.systems import Lms

FORMAT = 1
FILE = ".origin.json"


@dataclass(frozen=True)
class Origin:
    lms: str
    key: str  # the LMS's user id, Moodle's participant id, or the name in a plain folder
    files: list[str]  # their names in the download
    digest: str  # of the files as collected, so that a repair by hand outlasts the next download
    saved: list[int]  # the latest date and time on those files
    prefix: str = ""  # by which the LMS takes feedback back
    file_id: int = 0  # Canvas's latest
    time: str = ""  # of submission, in ISO 8601
    late: bool = False  # the LMS's own mark

    @property
    def is_member(self) -> bool:
        """Whether this is one member's copy of a Moodle group's work."""
        return self.lms == Lms.MOODLE and self.key.startswith(MEMBER)

    @property
    def label(self) -> Label:
        if self.lms == Lms.MOODLE:
            name, _, number = self.prefix.rpartition("_")
            return Label(number, name)
        head = self.prefix.rpartition("_")[0] if self.file_id else self.prefix
        return Label(self.key, re.sub(r"(?i)(?:(?:^|_)late)?_$", "", head.removesuffix(self.key)))

    def write(self, folder: Path) -> None:
        write_atomically(folder / FILE, json.dumps({"format": FORMAT, **asdict(self)}, indent=1))

    @classmethod
    def read(cls, folder: Path) -> "Origin | None":
        """None for work that leaklab did not collect."""
        try:
            stored = json.loads((folder / FILE).read_bytes())
            if stored.pop("format") > FORMAT:
                raise UserError("This course was collected by a newer leaklab. Upgrade leaklab.")
            return cls(**stored)
        except (FileNotFoundError, NotADirectoryError):  # the latter for Finder's .DS_Store
            return None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise UserError(f"{folder / FILE} is damaged. Delete it and collect again.") from None


def origins(assignment: Assignment) -> dict[str, Origin]:
    """By student id."""
    students = assignment.course.matching("submitted", "*", assignment.name)
    return {id: origin for id in students if (origin := Origin.read(assignment.submitted(id)))}


def opens_as_notebook(name: str) -> bool:
    """True of a browser's "a.ipynb.json", but not of a printed "a.ipynb - Colab.pdf"."""
    return name.casefold().endswith((".ipynb", ".ipynb.json", ".ipynb.txt"))
