"""Look for the ways in which a solution, a hidden test or a mark scheme could reach students."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import IO
from urllib.parse import unquote

from rapidfuzz import fuzz

from leaklab.course.folder import Assignment, Handout
from leaklab.course.materials import PRIVATE
from leaklab.course.regions import Region, Regions
from leaklab.course.tasks import HEADING, Cell, cell_name, is_answer, marks

_OPENING = re.compile(r"(?im)^[^\w\n]*((?:begin|start)[ _]+([\w ]+?))[^\w\n]*$")
_SECRET_NAME = re.compile(
    r"(?i)(?:^|[\W_\d])(?:solutions?|soln|model.?answers?|answer.?key|mark(?:ing)?.?scheme)[\W_\d]*$"
)
_LABELLED_ANSWER = re.compile(
    r"(?im)^\W*(?:(?:model|sample|example|expected) +(?:answer|solution)\W*?(?::|$)"
    r"|(?:answer|solution)\W*?:[*_ ]*\w)"
)
_ASKS = re.compile(
    r"(?i)\?|\b(?:you|your|please)\b|(?:^|[.:\n])\W*(?:write|explain|describe|show|state|give|find"
    r"|prove|derive|plot|draw|compute|calculate|discuss|compare|implement|make|use|add|list"
    r"|choose|justify|create|build|summari[sz]e|answer|solve|verify|check|complete)\b"
)
_PICTURE = re.compile(r"""!\[[^\]]*\]\(<?([^)>"]+?)>?(?: +"[^"]*")?\)|<img[^>]*?src=["']([^"']+)""")
_TELLING_LENGTH = 80  # a shorter solution could well be a line of an honest helper too
_SEARCHED_BYTES = 2**24  # of a longer file, which is data, only the start
_MOVE = f"Move it into {PRIVATE}/"


def leaks_in_source(handout: Handout, regions: Regions) -> Iterator[str]:
    """What nbgrader would publish, since it goes by exact markers and cell types alone."""
    cells = handout.source["cells"]
    for index, cell in enumerate(cells):
        where, text = cell_name(cells, index), cell["source"]
        for region in regions.all:
            if text.count(region.begin) != text.count(region.end) or _misspelt(region, text):
                yield f"in {where}, each `{region.begin}` needs an `{region.end}`, spelt just so."
        if marks(cell).get("task") and _reads_as_answer(cell, cells[:index], regions):
            yield (
                f"{where} is a “Manually graded task”, whose text students get, yet it reads like "
                "a model answer. Make it a “Manually graded answer”, or move the answer between "
                f"`{regions.scheme.begin}` and `{regions.scheme.end}` and open the cell with the "
                "task's heading."
            )
    if _SECRET_NAME.search(handout.name) and not any(map(is_answer, cells)):
        yield f"by its name it holds answers, and it has no answer cell to clear. {_MOVE}."


def leaks_in_files(assignment: Assignment, regions: Regions) -> Iterator[str]:
    """`assignment` has been built, so its release is what is searched."""
    cells = [cell for each in assignment.notebooks for cell in each.source["cells"]]
    shown = _released_text(assignment)
    pictures = {
        PurePosixPath(unquote("".join(found))).as_posix()
        for cell in cells
        for found in _PICTURE.findall(cell["source"])
        if "".join(found) not in shown
    }
    solutions = [
        _squeezed(text.encode())
        for cell in filter(is_answer, cells)
        for text in regions.solution.texts(cell["source"])
        or [regions.scheme.removed(cell["source"])]
    ]
    solutions = [text for text in solutions if len(text) >= _TELLING_LENGTH]
    for name, path in assignment.given_files().items():
        parts = PurePosixPath(name).with_suffix("").parts
        if path.suffix == ".ipynb":
            continue
        if PRIVATE in map(str.casefold, parts[:-1]):
            yield f"students would get {name}. Only {PRIVATE}/ beside the notebook is kept back."
        elif any(map(_SECRET_NAME.search, parts)):
            yield f"by its name, {name} holds answers. {_MOVE}, or rename it if it does not."
        elif name in pictures:
            yield f"{name} is a picture in a model answer or mark scheme. {_MOVE}."
        for content in _contents(path):
            for region in regions.all:
                if region.begin.encode() in content:
                    yield f"{name} holds `{region.begin}`, and students would get it. {_MOVE}."
            squeezed = _squeezed(content) if solutions else b""
            if any(text in squeezed for text in solutions):
                yield f"{name} holds the text of a solution. {_MOVE}."


def files_for_tests_alone(assignment: Assignment, regions: Regions) -> Iterator[str]:
    """Released files that only a hidden region names. A plain test needs its files released."""
    texts = [cell["source"] for each in assignment.notebooks for cell in each.source["cells"]]
    hidden = "\n".join(part for text in texts for part in regions.tests.texts(text))
    others = "\n".join(map(regions.tests.removed, texts))
    for name in assignment.materials.public:
        file = PurePosixPath(name)
        word = re.compile(rf"\b{re.escape(file.stem if file.suffix == '.py' else file.name)}\b")
        if word.search(hidden) and not word.search(others):
            yield name


def _released_text(assignment: Assignment) -> str:
    return "\n".join(c["source"] for each in assignment.notebooks for c in each.release["cells"])


def _misspelt(region: Region, text: str) -> bool:
    subject = region.begin.partition(" ")[2].upper()
    return bool(subject) and any(
        region.begin not in line
        and (fuzz.ratio(rest.upper(), subject) >= 80 or rest.upper() == subject.split()[0])
        for line, rest in _OPENING.findall(text)
    )


def _reads_as_answer(cell: Cell, above: list[Cell], regions: Regions) -> bool:
    """It is labelled as one; or it asks nothing, and the cell above has put the question."""
    text = regions.solution.removed(regions.scheme.removed(cell["source"])).strip()
    if _LABELLED_ANSWER.search(text):
        return True
    if not text or not above or HEADING.search(text) or _ASKS.search(text):
        return False
    prompt = above[-1]
    is_prose = prompt["cell_type"] == "markdown" and "points" not in marks(prompt)
    return is_prose and bool(_ASKS.search(prompt["source"]))


def _contents(path: Path) -> Iterator[bytes]:
    def start_of(file: IO[bytes]) -> bytes:
        with file:
            return file.read(_SEARCHED_BYTES)

    yield start_of(path.open("rb"))
    # RuntimeError is zipfile's word for a member that is encrypted, or packed in an unknown way.
    with suppress(zipfile.BadZipFile, RuntimeError), zipfile.ZipFile(path) as archive:
        yield from (start_of(archive.open(member)) for member in archive.infolist())


def _squeezed(content: bytes) -> bytes:
    return content.translate(None, b" \t\r\n")
