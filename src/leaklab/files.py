"""Write files so that a crash or a full disk leaves the old version or the new, never half."""

import hashlib
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from uuid import uuid4


def write_atomically(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex}.draft")  # another process may be writing this path
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        with suppress(FileNotFoundError):
            draft.chmod(path.stat().st_mode & 0o777 | 0o200)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing(changes: Mapping[Path, Path | None]) -> Iterator[None]:
    """Put a copy of each file in its key's place, or nothing for None. If any of that fails, or
    the block does, all is put back as it was."""
    with ExitStack() as undo:
        drafts = {}
        # On macOS and Windows, the file that is to go may be the one whose name differs in case.
        going = {str(path).casefold() for path, origin in changes.items() if not origin}
        for path, origin in changes.items():
            stays = path.is_file() and str(path).casefold() not in going
            if origin and stays and same_bytes(origin, path):
                continue
            drafts[path] = origin and _beside(path, "draft")
            if origin:
                for folder in reversed(path.parents):
                    if not folder.is_dir():
                        folder.mkdir()
                        undo.callback(folder.rmdir)
                undo.callback(_beside(path, "draft").unlink, missing_ok=True)
                copy_file(origin, _beside(path, "draft"))
        for path, draft in drafts.items():
            if path.is_dir():
                raise IsADirectoryError(f"{path} is a folder, where a file is to go. Remove it.")
            if os.path.lexists(path):
                os.replace(path, _beside(path, "old"))
                undo.callback(os.replace, _beside(path, "old"), path)
            if draft:
                os.replace(draft, path)
                undo.callback(path.unlink)
        yield
        undo.pop_all()
    for path in drafts:
        _beside(path, "old").unlink(missing_ok=True)


def replace_files(changes: Mapping[Path, Path | None]) -> None:
    with replacing(changes):
        pass


def copy_file(origin: Path, target: Path) -> None:
    """The copy has the modes of a new file, except that a program stays one."""
    shutil.copyfile(origin, target)
    if origin.stat().st_mode & 0o100:
        mode = target.stat().st_mode
        target.chmod(mode | (mode & 0o444) >> 2)


def mirrored(files: Mapping[str, Path], folder: Path) -> dict[Path, Path | None]:
    """The changes, for `replacing`, that leave `folder` with just these files."""
    gone = dict.fromkeys(path for name, path in files_in(folder).items() if name not in files)
    return {**gone, **{folder / name: path for name, path in files.items()}}


def files_in(folder: Path) -> dict[str, Path]:
    """By their paths within one of the course's own folders, which need not exist."""
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path for path in paths}


def remove_empty_folders(folder: Path) -> None:
    for path in sorted(folder.rglob("*"), reverse=True):
        with suppress(OSError):
            path.rmdir()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def same_bytes(one: Path, other: Path) -> bool:
    return one.stat().st_size == other.stat().st_size and file_digest(one) == file_digest(other)


def _beside(path: Path, role: str) -> Path:
    return path.with_name(f".{path.name}.{role}")
