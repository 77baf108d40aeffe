"""Read Canvas's file names: <name>[_LATE]_<user id>_<file id>_<the student's own name for it>.

A group's name can end in a number and a file's can start with one, so some have several readings.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from pathlib import PurePosixPath
from statistics import median

from leaklab.lms.incoming.download import File
from leaklab.lms.incoming.upload import Upload

_OWN = r"(?:_(?P<file_id>[1-9]\d{0,19})|(?=_(?:text|link)\.html$))_(?P<rest>.+)"
_NAMED = re.compile(rf"(?P<late>_late)?_(?P<key>[1-9]\d{{0,19}}){_OWN}", re.IGNORECASE)
_ANONYMOUS = re.compile(rf"(?P<late>late_)?(?P<key>anon_[a-z0-9]{{5}}){_OWN}", re.IGNORECASE)
_LONGEST_NAME = 1000
_USUAL_DIGITS = 4  # of a user id, or more; a group's number has fewer


def canvas_uploads(files: list[File], lms_ids: Collection[str]) -> Iterator[Upload]:
    by_file = [readings for file in files if (readings := _readings(file))]
    names = defaultdict(set)
    for readings in by_file:
        for reading in readings:
            names[reading.key].add(reading.name)
    sure = [only.file_id for only, *others in by_file if not others and only.file_id]
    usual = median(sure) if sure else 0
    # The strongest evidence first. Each narrows the readings, unless it would leave none.
    evidence: list[Callable[[Upload], bool]] = [
        lambda reading: reading.late,
        lambda reading: len(names[reading.key]) == 1,
        lambda reading: usual / 2 < reading.file_id < usual * 2,  # Canvas numbers uploads in order
        lambda reading: reading.key in lms_ids,
        lambda reading: not 0 < reading.file_id <= int(reading.key),
        lambda reading: len(reading.key) >= _USUAL_DIGITS,
    ]
    for readings in by_file:
        for fits in evidence if len(readings) > 1 else ():
            readings = list(filter(fits, readings)) or readings
        yield readings[0]


def _readings(file: File) -> list[Upload]:
    """One for each pair in the first run of numbers."""
    text = file.path.name
    if len(text) > _LONGEST_NAME:
        return []
    matches, match = [], _ANONYMOUS.match(text) or _NAMED.search(text)
    while match:
        matches.append(match)
        match = _NAMED.match(text, match.end("key")) if match.re is _NAMED else None
    return [
        Upload(
            file,
            match["key"],
            PurePosixPath(match["rest"]),
            name=text[: match.start()],
            prefix=text[: match.start("rest") - 1],
            late=bool(match["late"]),
            file_id=int(match["file_id"] or 0),
        )
        for match in matches
    ]
