"""Unpack one student's attempt into a folder that is ready to become their submission."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from zoneinfo import ZoneInfo

from leaklab.course.handed_in import RECEIPTS, digest_of, is_notebook
from leaklab.files import write_atomically
from leaklab.lms.incoming.layouts import Upload
from leaklab.lms.origin import Origin
from leaklab.lms.roster import fold
from leaklab.lms.systems import Lms

_LONGEST_NAME = 60  # characters, at up to four bytes each
_UNFIT = str.maketrans(dict.fromkeys('<>:"|?*\\', "_"))


def stage(
    folder: Path, lms: Lms, uploads: Sequence[Upload], notebook: str, zone: ZoneInfo
) -> Origin:
    folder.mkdir(parents=True)
    for upload, path in zip(uploads, _places(lms, uploads, notebook)):
        upload.file.copy_to(folder / path)
    main = max(uploads, key=lambda upload: (is_notebook(upload.path), upload.file_id))
    origin = Origin(
        lms,
        main.key,
        files=[str(upload.file.path) for upload in uploads],
        digest=digest_of(folder),
        saved=list(max(upload.file.saved for upload in uploads)),
        prefix=main.prefix,
        file_id=max(upload.file_id for upload in uploads),
        time=main.time.replace(tzinfo=zone).isoformat() if main.time else "",
        late=any(upload.late for upload in uploads),
    )
    write_timestamp(folder, origin)
    origin.write(folder)
    return origin


def write_timestamp(folder: Path, origin: Origin) -> None:
    if origin.time:
        # In UTC, because nbgrader reads an offset such as -0500 as that many seconds.
        time = datetime.fromisoformat(origin.time).astimezone(UTC)
        write_atomically(folder / "timestamp.txt", f"{time:%Y-%m-%d %H:%M:%S.%f} UTC")


def _places(lms: Lms, uploads: Sequence[Upload], notebook: str) -> list[PurePosixPath]:
    paths = [upload.path for upload in uploads]
    notebooks = list(filter(is_notebook, paths))
    lone = notebooks[0] if len(notebooks) == 1 else None
    # The formgrader looks only at the top. What lay beside the notebook stays beside it.
    top = lone.parent if lone else PurePosixPath()
    places = []
    for path in paths:
        # An LMS's student must not set their own time of submission.
        is_receipt = lms is Lms.PLAIN and str(path) in RECEIPTS
        inside = path.relative_to(top) if top in path.parents else path
        place = path if is_receipt else PurePosixPath(*map(_fit, inside.parts))
        places.append(PurePosixPath(notebook) if path == lone else place)
    taken = {fold(str(parent)) for place in places for parent in place.parents}
    for index, place in enumerate(places):
        while fold(str(place)) in taken:
            place = place.with_name(f"{index}-{place.name}")
        taken.add(fold(str(place)))
        places[index] = place
    return places


def _fit(name: str) -> str:
    """A name that any system can store, and that neither grading nor nbgrader takes for its own."""
    name = "".join(c if c.isprintable() else "_" for c in name.translate(_UNFIT))[-_LONGEST_NAME:]
    return f"_{name}" if name[0] == "." or name.casefold().rstrip(". ") in RECEIPTS else name
