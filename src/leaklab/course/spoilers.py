"""Look for the ways in which a solution, a hidden test or a mark scheme could reach students."""

import bz2
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import IO, Any
from urllib.parse import unquote

from nbgrader.preprocessors import ClearHiddenTests, ClearSolutions
from rapidfuzz import fuzz

from leaklab.course.folder import Assignment, Handout
from leaklab.course.materials import PRIVATE
from leaklab.course.regions import Region, Regions
from leaklab.course.tasks import HEADING, Cell, cell_name, is_answer, nbgrader_meta
from leaklab.course.unmarked_answers import (
    ASKS,
    OTTER_SOLUTION,
    ClearedText,
    solutions_in,
    squeezed,
    unmarked_answer,
)

_OPENING = re.compile(
    r"(?im)^[^\w\n]*+((?:begin|start)[ _-]+([\w -]+?)|([\w -]{1,30}?)[ _-](?:begin|start)s?)"
    r"[^\w\n]*$"
)
_HIDDEN_TEST = re.compile(r"(?m)^\s*@(?:\w+\.)*hidden_test\b")
_SECRET_NAME = re.compile(
    r"(?i)(?:^|[\W_\d])(?:solutions?|soln|model.?answers?|answer.?key|mark(?:ing)?.?scheme)[\W_\d]*$"
    r"|(?:^|[\W_\d])solutions(?![a-z])|(?-i:[a-z]Solution)"
)
# Data can have these names too, so they count only alone, or with words such as "hw1".
_ANSWER_WORDS = {"answer", "answers", "key", "keys", "sol", "sols", "solved"}
_COURSE_WORDS = set(
    "assignment correct ex exam exercise final homework hw instructor lab problem ps q question "
    "quiz task teacher test week".split()
)
_ANSWERS_TITLE = re.compile(
    r"(?i)\W*+(answer key|model answers?|mark(?:ing)? scheme|solutions)"
    rf"(?:[^\w\n]*\n| (?:for|to) (?:{'|'.join(_COURSE_WORDS)})(?![a-z]))"
)
_WRITES = re.compile(r"""\.to_\w+\(|save\w*\(|\.write_\w+\(|open\(.*["'][wax]b?["']|%%writefile""")
_LABELLED_ANSWER = re.compile(
    r"(?im)^\W*(?:(?:model|sample|example|expected) +(?:answer|solution)\W*?(?::|$)"
    r"|(?:answer|solution)\W*?:[*_ ]*\w)"
)
_MODEL_ANSWER = re.compile(r"(?im)^[^\w\n]*model (?:answer|solution)[^\w\n]*?(?::|$)")
_PICTURE = re.compile(r"""!\[[^\]]*\]\(<?([^)>"]+?)>?(?: +"[^"]*")?\)|<img[^>]*?src=["']([^"']+)""")
_SEARCHED_BYTES = 2**24  # a longer file is data, so only its start is searched
_COMPRESSED: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_MOVE = f"Move it into {PRIVATE}/"


def spoilers_in_notebook(handout: Handout, regions: Regions) -> Iterator[str]:
    """What nbgrader would publish, since it goes by exact markers and cell types alone."""
    cells, config = handout.source["cells"], handout.course.config
    clears_anywhere = {
        regions.solution: not ClearSolutions(config=config).enforce_metadata,
        regions.tests: not ClearHiddenTests(config=config).enforce_metadata,
    }
    untyped = _in_tasks_with_no_type(cells)
    for index, cell in enumerate(cells):
        where, text, meta = cell_name(cells, index), cell["source"], nbgrader_meta(cell)
        homes = {
            regions.solution: ("an answer", is_answer(cell)),
            regions.tests: ("an “Autograded tests”", meta.get("grade")),
            regions.scheme: ("a “Manually graded answer”", is_answer(cell) or meta.get("task")),
        }
        misspelt = [region for region in homes if _is_misspelt(region, text)]
        for region, (cell_type, is_home) in homes.items():
            outside_others = text
            for other in homes.keys() - {region}:
                outside_others = other.removed(outside_others)
            if _is_unpaired(region, cell, regions) or region in misspelt:
                yield (
                    f"in {where}, each `{region.begin}` needs one `{region.end}`, on a later line "
                    "and spelt exactly so."
                )
            elif region.begin in outside_others and not (is_home or clears_anywhere.get(region)):
                yield (
                    f"{where} has `{region.begin}`, but it is not {cell_type} cell, so students "
                    "would get its text. Set its nbgrader type."
                )
        if misspelt:
            continue  # so it is not clear yet what the author meant students to get
        shown = regions.solution.removed(regions.scheme.removed(regions.tests.removed(text)))
        if cell["cell_type"] == "markdown":
            shown = regions.with_comments_emptied(shown)
        if cell["cell_type"] == "code" and _HIDDEN_TEST.search(shown):
            yield (
                f"{where} has a `@hidden_test` that students would get. Put it between "
                f"`{regions.tests.begin}` and `{regions.tests.end}`, in an “Autograded tests” cell."
            )
        if meta.get("task") and _reads_as_answer(shown, cells[:index]):
            yield (
                f"{where} is a “Manually graded task”, so students get its text, but it reads like "
                "a model answer. Make it a “Manually graded answer”, or move the answer between "
                f"`{regions.scheme.begin}` and `{regions.scheme.end}` and start the cell with the "
                "task's heading."
            )
        elif (cell["cell_type"] == "markdown" and not is_answer(cell)) and (
            _MODEL_ANSWER.search(shown)
            or (index in untyped and _reads_as_answer(shown, cells[:index]))
        ):
            yield (
                f"{where} reads like a model answer, and students would get its text. Make it a "
                "“Manually graded answer”, or reword it if it is not one."
            )
        elif spoiler := unmarked_answer(cells, index, shown, regions):
            yield f"{where} {spoiler}"
    if _SECRET_NAME.search(handout.name) and not any(map(is_answer, cells)):
        yield f"its name suggests answers, and it has no answer cell to clear. {_MOVE}."


def spoilers_in_files(assignment: Assignment, regions: Regions) -> Iterator[str]:
    """Search the files that a built assignment would release beside its notebooks."""
    cells = [cell for each in assignment.notebooks for cell in each.source["cells"]]
    shown = _released_text(assignment)
    cleared = [cell["source"] for cell in filter(is_answer, cells)]
    cleared += [text for c in cells for region in regions.all for text in region.texts(c["source"])]
    pictures = {
        PurePosixPath(unquote("".join(found))).as_posix()
        for text in cleared
        for found in _PICTURE.findall(text)
        if "".join(found) not in shown
    }
    solutions = solutions_in(cells, regions)
    for each in assignment.notebooks:
        text = squeezed("".join(cell["source"] for cell in each.release["cells"]).encode())
        if not each.tasks and any(solution.is_copied_in(text) for solution in solutions):
            name = each.source_path.name
            yield f"{name} holds the text of a solution, and students would get it. {_MOVE}."
    for name, path in assignment.provided_files().items():
        parts = PurePosixPath(name).with_suffix("").parts
        doubtful = _named_like_answers(name, assignment)
        if path.suffix == ".ipynb":
            continue
        if PRIVATE in map(str.casefold, parts[:-1]):
            yield f"students would get {name}. Only {PRIVATE}/ beside the notebook is kept back."
        elif any(map(_SECRET_NAME.search, parts)):
            yield f"the name of {name} suggests answers. {_MOVE}, or rename it if it has none."
        elif doubtful and not _is_input(doubtful, assignment, regions):
            yield (
                f"the name of {name} suggests answers, and no notebook reads it. {_MOVE}. If it "
                "is meant for students, rename it, or mention it by name in a notebook."
            )
        elif name in pictures:
            yield f"{name} is a picture in a model answer or mark scheme. {_MOVE}."
        elif found := next(_secrets_in(path, solutions, regions, bool(doubtful)), None):
            edited = f"c.Autograde.exclude_overwriting = {{{assignment.name!r}: [{name!r}]}}"
            advice = f" If students must complete it, set {edited}, and they get stubs."
            is_stub = regions.solution.begin in found and name not in assignment.students_files
            yield (
                f"{name} holds {found}, and students would get it. {_MOVE}, or take that out if "
                f"the file is meant for students.{advice * is_stub}"
            )


def _named_like_answers(name: str, assignment: Assignment) -> str:
    """The part of a file's path that says no more than "answers", if there is one."""
    if name in assignment.students_files:
        return ""
    titles = " ".join([assignment.name, *(each.name for each in assignment.notebooks)])
    neutral = (_COURSE_WORDS | _words(titles)) - _ANSWER_WORDS
    for part in PurePosixPath(name).parts:
        if (words := _words(PurePosixPath(part).stem) - neutral) and words <= _ANSWER_WORDS:
            return part
    return ""


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", name.casefold()))


def _is_input(name: str, assignment: Assignment, regions: Regions) -> bool:
    """Whether a notebook names this file or folder outside hidden tests, and never writes it."""
    file, stem = re.escape(name), re.escape(PurePosixPath(name).stem)
    mention = rf"""\b{stem}/|["'/]{stem}["']|(?:import|from) {stem}\b"""
    mention += rf"|\b{file}\b" if "." in name else ""
    lines = [
        line
        for each in assignment.notebooks
        for cell in each.source["cells"]
        for line in regions.scheme.removed(regions.tests.removed(cell["source"])).splitlines()
        if re.search(mention, line)
    ]
    return bool(lines) and not any(map(_WRITES.search, lines))


def _secrets_in(
    path: Path, solutions: list[ClearedText], regions: Regions, is_doubtful: bool
) -> Iterator[str]:
    """In a file with a doubtful name, even a short solution counts, unless it is a bare value."""
    short = [s for s in solutions if is_doubtful and any(b"=" in line for line in s.lines)]
    with path.open("rb") as file:
        for content in _contents(file):
            content = content.replace(b"\0", b"")  # which makes UTF-16 readable as ASCII
            text = content.decode(errors="replace")
            for region in regions.all:
                if region.begin in text or region.end in text or _is_misspelt(region, text):
                    yield f"a `{region.begin}` region"
            if "SOLUTION" in text and (marker := OTTER_SOLUTION.search(text)):
                yield f"otter-grader's `{marker[1]}`"
            if title := _ANSWERS_TITLE.match(text):
                yield f"the title “{title[1]}”"
            content = squeezed(content)
            is_copy = any(each.is_copied_in(content) for each in solutions)
            if is_copy or any(each.is_in(content) for each in short):
                yield "the text of a solution"


def files_only_tests_use(assignment: Assignment, regions: Regions) -> Iterator[str]:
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


def _is_unpaired(region: Region, cell: Cell, regions: Regions) -> bool:
    """An extra end marker is allowed if no text above it would be released."""
    text = cell["source"]
    is_open = follows_text = False
    # nbgrader clears the whole of an answer cell that has no solution region.
    is_cleared = is_answer(cell) and regions.solution.begin not in text
    for role, line in region.lines(text):
        if role == "begin" and is_open or role == "end" and follows_text and not is_cleared:
            return True
        is_open = role in ("begin", "inside")
        follows_text = role == "outside" and (follows_text or bool(line.strip()))
    return is_open


def _is_misspelt(region: Region, text: str) -> bool:
    subject = region.begin.partition(" ")[2].upper()
    return bool(subject) and any(
        region.begin not in line and (fuzz.ratio(rest, subject) >= 80 or rest == subject.split()[0])
        for line, after, before in _OPENING.findall(text)
        for rest in [(after or before).upper().replace("RUBRIC", "MARK SCHEME")]
    )


def _in_tasks_with_no_type(cells: list[Cell]) -> set[int]:
    """The cells under a heading that states points, if none there is an answer or has points."""
    found = set[int]()
    headed = [
        (index, headings[-1])
        for index, cell in enumerate(cells)
        if cell["cell_type"] == "markdown" and (headings := [*HEADING.finditer(cell["source"])])
    ]
    for start, heading in headed:
        ends = (at for at, later in headed if at > start and len(later[1]) <= len(heading[1]))
        section = range(start, next(ends, len(cells)))
        is_typed = (is_answer(cells[i]) or "points" in nbgrader_meta(cells[i]) for i in section)
        found.update(section[1:] if heading[3] and not any(is_typed) else ())
    return found


def _reads_as_answer(text: str, above: list[Cell]) -> bool:
    """Whether it is labelled as an answer, or it asks nothing and the cell above does."""
    if _LABELLED_ANSWER.search(text):
        return True
    if not text.strip() or not above or HEADING.search(text) or ASKS.search(text):
        return False
    prompt = above[-1]
    is_prose = prompt["cell_type"] == "markdown" and "points" not in nbgrader_meta(prompt)
    return is_prose and bool(ASKS.search(prompt["source"]))


def _contents(file: IO[bytes], depth: int = 3) -> Iterator[bytes]:
    """The start of a file, and of each file that is packed in it. A tar file needs no unpacking."""
    start = file.read(_SEARCHED_BYTES)
    yield start
    file.seek(0)
    # RuntimeError is zipfile's error for a member that is encrypted, or packed in an unknown way.
    with suppress(zipfile.BadZipFile, RuntimeError, OSError, EOFError, zlib.error, lzma.LZMAError):
        for magic, unpacked in _COMPRESSED.items():
            if depth and start.startswith(magic):
                yield from _contents(unpacked(file), depth - 1)
        if depth and start.startswith(b"PK"):
            with zipfile.ZipFile(file) as archive:
                for member in archive.infolist():
                    yield from _contents(archive.open(member), depth - 1)
