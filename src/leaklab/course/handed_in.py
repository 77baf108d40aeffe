"""What is in a student's submitted folder, and whether it has changed."""

import hashlib
import os
from datetime import datetime
from pathlib import Path, PurePath

from nbgrader.utils import parse_utc

from leaklab.errors import Unreadable
from leaklab.files import write_atomically

# nbgrader's exchange writes these beside the notebook, and needs them again to return feedback.
RECEIPTS = ("timestamp.txt", "submission_secret.txt")
_CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini"}
_FETCHED_FEEDBACK = "feedback"  # the exchange puts it in the folder that a student hands in again
_HASHED_BYTES = 2**28


def is_clutter(name: str) -> bool:
    """Whether a system or an editor made the file or folder, not a person."""
    return name[0] == "." or name.casefold() in _CLUTTER


def is_notebook(path: PurePath) -> bool:
    """Browsers also save a notebook as .ipynb.json or .ipynb.txt."""
    return ".ipynb" in path.name.casefold()


def handed_in(folder: Path) -> list[Path]:
    """The student's files. Links are left out: one could point at the solutions."""
    files: list[Path] = []
    for place, folders, names in os.walk(folder):
        folders[:] = [
            name for name in folders if not (is_clutter(name) or name == _FETCHED_FEEDBACK)
        ]
        files += (Path(place, name) for name in names if not is_clutter(name))
    return sorted(path for path in files if path.is_file() and not path.is_symlink())


def digest_of(folder: Path) -> str:
    """A digest of the files' names and bytes. A huge file counts by its size and time."""
    digest = hashlib.sha256()
    for path in handed_in(folder):
        facts = path.stat()
        digest.update(repr((path.relative_to(folder).as_posix(), facts.st_size)).encode())
        unread = facts.st_size > _HASHED_BYTES or not os.access(path, os.R_OK)
        digest.update(str(facts.st_mtime_ns).encode() if unread else path.read_bytes())
    return digest.hexdigest()


def timestamp_of(folder: Path) -> datetime | None:
    path = folder / "timestamp.txt"
    try:
        text = path.read_text(encoding="utf-8-sig").strip() if path.is_file() else ""
        return parse_utc(text) if text else None
    except (ValueError, OverflowError):
        raise Unreadable("timestamp.txt does not hold a date and time") from None


def copy_receipts(source: Path, target: Path) -> None:
    """Make the receipts in the folder `target` the same as those in `source`."""
    for name in RECEIPTS:
        if (source / name).is_file() and not (source / name).is_symlink():
            write_atomically(target / name, (source / name).read_bytes())
        else:
            (target / name).unlink(missing_ok=True)
