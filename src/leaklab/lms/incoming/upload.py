"""One file of a download, once it is known whose it is."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath

from leaklab.lms.incoming.download import File


@dataclass(frozen=True)
class Upload:
    """One file of one student's."""

    file: File
    key: str  # what the download knows the student by
    path: PurePosixPath  # as the student named it
    name: str = ""
    prefix: str = ""  # what the LMS put before the student's own file name
    time: datetime | None = None  # by the LMS's clock
    late: bool = False
    file_id: int = 0  # Canvas numbers uploads in order
