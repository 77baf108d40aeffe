"""Give what leaklab writes the modes that nbgrader's `groupshared` and `permissions` ask for."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from nbgrader import converters

from leaklab.course.folder import Course

_CONVERTERS = {
    "release": converters.GenerateAssignment,
    "autograded": converters.Autograde,
    "feedback": converters.GenerateFeedback,
    "solution": converters.GenerateSolution,
}
_OURS = (".leaklab", "uploads", "reports", "replaced", "marking", "gradebook.db", "grades*.csv")


@contextmanager
def sharing(course: Course) -> Iterator[Course]:
    """Around a command. The umask serves while it runs, and if it is killed."""
    umask = os.umask(0o077) if course.layout.groupshared else None
    try:
        if umask is not None:
            os.umask(umask & ~0o070)
        yield course
    finally:
        if umask is not None:
            os.umask(umask)
        _share(course)


def _share(course: Course) -> None:
    """With neither setting, files keep the modes of the umask."""
    if course.layout.groupshared:
        folders = [each for step in ("source", "submitted") for each in _folders(course, step)]
        folders += [each for step in _CONVERTERS for each in _folders(course, step)]
        folders += [path for pattern in _OURS for path in course.root.glob(pattern)]
        for path in {inner for folder in folders for inner in _tree(folder)} | {
            above for folder in folders for above in folder.parents if course.root in above.parents
        }:
            _set_mode(path, added=0o2770 if os.path.isdir(path) else 0o660)
    for step, converter in _CONVERTERS.items():
        sections = (course.config.get(name, {}) for name in converter.section_names())
        if course.layout.groupshared or any("permissions" in each for each in sections):
            _set_permissions(course, step)


def _set_permissions(course: Course, step: str) -> None:
    """Give a step's files the mode that nbgrader's converter would."""
    converter = _CONVERTERS[step](coursedir=course.layout, config=course.config.copy())
    mode = int(str(converter.permissions), 8)
    for folder in _folders(course, step):
        for path in filter(os.path.isfile, _tree(folder)):
            _set_mode(path, added=mode, kept=0)


def _folders(course: Course, step: str) -> Iterator[Path]:
    for name in course.matching("source", ".", "*"):
        for_all = step in ("source", "release", "solution")
        for student in ["."] if for_all else course.matching(step, "*", name):
            if (folder := course.folder(step, student, name)).is_dir():
                yield folder


def _tree(top: Path) -> Iterator[Path]:
    """With no recursion, since a student's folder may be of any depth."""
    waiting = [top]
    while waiting:
        path = waiting.pop()
        if not os.path.islink(path):
            yield path
            with suppress(OSError):
                waiting += path.iterdir()


def _set_mode(path: Path, *, added: int, kept: int = 0o7777) -> None:
    # A colleague's file cannot be changed, and got its mode when their command ended.
    with suppress(OSError):
        mode = stat.S_IMODE(path.stat().st_mode)
        if mode != mode & kept | added:
            path.chmod(mode & kept | added)
