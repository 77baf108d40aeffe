"""Where a submission came from. It is kept in the submission's folder, and grading ignores it."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from leaklab.course.folder import Assignment
from leaklab.errors import UserError
from leaklab.files import write_atomically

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
        except FileNotFoundError:
            return None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise UserError(f"{folder / FILE} is damaged. Delete it and collect again.") from None


def origins(assignment: Assignment) -> dict[str, Origin]:
    """By student id."""
    students = assignment.course.matching("submitted", "*", assignment.name)
    return {id: origin for id in students if (origin := Origin.read(assignment.submitted(id)))}
