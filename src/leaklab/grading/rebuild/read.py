"""Read the cells of a handed-in file, trusting nothing of its structure."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader.utils import compute_checksum

from leaklab.course.settings import MEGABYTE
from leaklab.course.tasks import text_digest
from leaklab.errors import Unreadable

MOST_CELLS = 2_000
MOST_TYPED = 1_000_000  # characters, not counting outputs and pasted pictures
_SIGNATURES = {b"%PDF": "a PDF", b"PK\x03\x04": "a zip or Office file", b"<": "a web page (HTML)"}
_PASTED_PICTURE = re.compile(r"data:image/\w+;base64,[A-Za-z0-9+/=]+")


@dataclass(frozen=True, eq=False)
class Piece:
    """One cell of the student's notebook."""

    is_code: bool
    text: str
    ids: tuple[str, ...] = ()  # grade id, cell id, Colab's cell id
    as_released: bool = False  # its checksum fits, even if the course has been reworded since
    ran_cleanly: bool = False  # on the student's machine, going by its saved outputs
    mended: str = ""  # what had been done to the cell: "split" or "merged"


def read_pieces(path: Path, limit_mb: float) -> list[Piece]:
    if (size := path.stat().st_size) > limit_mb * MEGABYTE:
        raise Unreadable(
            f"{path.name} is {size / MEGABYTE:.0f} MB, past the file size limit of {limit_mb:g} MB"
        )
    try:
        content = path.read_bytes()
    except PermissionError:
        raise Unreadable(f"{path.name} may not be read by the grader's account") from None
    try:
        cells = json.loads(content)["cells"]
        if len(cells) > MOST_CELLS:
            raise Unreadable(f"{path.name} is past the limit of {MOST_CELLS:,} cells")
        pieces = [_piece(cell) for cell in cells if isinstance(cell, dict)]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise Unreadable(f"{path.name} is {_kind_of(content)}") from None
    typed = sum(len(p.text if p.is_code else _PASTED_PICTURE.sub("", p.text)) for p in pieces)
    if typed > MOST_TYPED:
        raise Unreadable(f"{path.name} is past the limit of {MOST_TYPED:,} typed characters")
    return pieces


def _kind_of(content: bytes) -> str:
    start = content[:4096].removeprefix(b"\xef\xbb\xbf").lstrip()
    for signature, kind in _SIGNATURES.items():
        if start.startswith(signature):
            return f"{kind}, not a notebook"
    if start.startswith(b"{"):
        return "truncated or damaged, and does not open as a notebook"
    return "not a notebook" if start else "empty"


def _piece(cell: dict[str, Any]) -> Piece:
    metadata = _mapping(cell.get("metadata"))
    ids = (_mapping(metadata.get("nbgrader")).get("grade_id"), cell.get("id"), metadata.get("id"))
    # A lone surrogate is valid in JSON, and could not be written out again.
    text = "".join(cell.get("source") or "").encode(errors="replace").decode()
    text = re.sub(r"\r\n?", "\n", text)
    outputs = cell["outputs"] if isinstance(cell.get("outputs"), list) else []
    kinds = {str(_mapping(output).get("output_type")) for output in outputs}
    return Piece(
        is_code=cell.get("cell_type") == "code",
        text=_with_attachments(re.sub(r"\A\s*\n", "", text).rstrip(), cell.get("attachments")),
        ids=tuple(id for id in ids if isinstance(id, str)),
        as_released=metadata.get("digest") == text_digest(text) or _checksum_fits(cell, text),
        ran_cleanly=bool(kinds) and "error" not in kinds,
    )


def _checksum_fits(cell: dict[str, Any], text: str) -> bool:
    try:
        bare = NotebookNode(cell, metadata=NotebookNode(cell["metadata"]), source=text)
        return bool(compute_checksum(bare) == bare.metadata.nbgrader["checksum"])
    except (LookupError, AttributeError, TypeError, ValueError):
        return False


def _with_attachments(text: str, attachments: Any) -> str:
    """Put attached pictures, such as a photo of working on paper, into the text itself."""
    for name, bundle in _mapping(attachments).items():
        for kind, data in _mapping(bundle).items():
            if kind in ("image/png", "image/jpeg", "image/gif", "image/webp"):
                picture = "".join("".join(data).split())
                text = text.replace(f"attachment:{name}", f"data:{kind};base64,{picture}", 1)
    return text


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
