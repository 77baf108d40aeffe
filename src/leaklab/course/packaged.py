"""The course that comes with leaklab, and new course folders made from it."""

from collections.abc import Mapping
from importlib.metadata import distribution
from pathlib import Path

from leaklab.course.handed_in import is_clutter
from leaklab.errors import UserError
from leaklab.files import replace_files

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
    """With the seed 0, for which the packaged releases and sample answers were made."""
    fill_new_folder(folder, {name: packaged_course() / name for name in _PARTS})


def fill_new_folder(folder: Path, parts: Mapping[str, Path]) -> None:
    """Copy files and folders, by their paths within `folder`. On failure it is left empty."""
    if folder.exists() and (not folder.is_dir() or any(p.name != ".git" for p in folder.iterdir())):
        raise UserError(f"{folder} is not empty. Name a new folder.")
    replace_files({folder / name: path for name, path in files_of(parts).items()})


def files_of(parts: Mapping[str, Path]) -> dict[str, Path]:
    """The files among `parts`, and those in the folders among them, but no clutter."""
    files = {name: path for name, path in parts.items() if path.is_file()}
    for name, folder in parts.items():
        for path in sorted(folder.iterdir()) if folder.is_dir() else ():
            if not is_clutter(path.name):
                files |= files_of({f"{name}/{path.name}": path})
    return files
