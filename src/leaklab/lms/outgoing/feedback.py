"""Pack feedback pages under the names by which Canvas or Moodle gives each to its student."""

import io
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from leaklab.course.folder import Assignment
from leaklab.files import write_atomically
from leaklab.lms.origin import Origin, origins
from leaklab.lms.systems import Lms
from leaklab.reports import write_feedback
from leaklab.scores.results import Status
from leaklab.scores.totals import Total


@dataclass(frozen=True)
class Packed:
    path: Path
    pages: int
    provisional: int  # pages whose score still waits for a person
    left_out: list[tuple[str, str]]  # who, and why


def pack_feedback(assignment: Assignment, found: Sequence[Total]) -> Packed:
    (handout,) = assignment.handouts
    write_feedback(handout)
    collected, page = origins(assignment), f"{handout.name}-feedback.html"
    for_lms = any(origin.lms in (Lms.CANVAS, Lms.MOODLE) for origin in collected.values())
    content, packed, left_out = io.BytesIO(), [], []
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for result in (each for each in found if each.status is not Status.MISSING):
            id = result.student.id
            name = _name_for(collected.get(id), page) if for_lms else f"{id}/{page}"
            if result.status is Status.NOT_GRADED or not handout.feedback(id).is_file():
                left_out.append((id, f"no page: {result.status}"))
            elif name is None:
                left_out.append((id, "no file in the LMS to attach the page to"))
            else:
                archive.write(handout.feedback(id), name)
                packed.append(result.status)
    path = assignment.course.root / "uploads" / f"{assignment.name}-feedback.zip"
    write_atomically(path, content.getvalue())
    provisional = packed.count(Status.NEEDS_MARKING) + packed.count(Status.NEEDS_REVIEW)
    return Packed(path, len(packed), provisional, left_out)


def _name_for(origin: Origin | None, page: str) -> str | None:
    if origin and origin.lms == Lms.MOODLE:
        return f"{origin.prefix}_assignsubmission_file_/{page}"
    return f"{origin.prefix}_{page}" if origin and origin.file_id else None
