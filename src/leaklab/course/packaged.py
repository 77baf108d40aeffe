"""The course that comes with leaklab, and new course folders made from it."""

import shutil
from importlib.metadata import distribution
from pathlib import Path

from leaklab.course.handed_in import is_clutter
from leaklab.errors import UserError

_PARTS = ("source", "answers", "nbgrader_config.py", "nbgrader_config.json", ".gitignore")


def packaged_course() -> Path:
    """The checkout that leaklab runs from, or else the data that its wheel installed."""
    checkout = Path(__file__).parents[3]
    if (checkout / "pyproject.toml").is_file() and (checkout / "source").is_dir():
        return checkout
    files = distribution("leaklab").files or ()
    config = next(file for file in files if file.name == "nbgrader_config.py")
    return Path(str(config.locate())).resolve().parent


def copy_course(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(p.name != ".git" for p in folder.iterdir())):
        raise UserError(f"{folder} is not empty. Name a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for name in _PARTS:
        path = packaged_course() / name
        if path.is_dir():
            shutil.copytree(
                path, folder / name, ignore=lambda _, names: set(filter(is_clutter, names))
            )
        else:
            shutil.copyfile(path, folder / name)
