"""Find the reasons why a run's scores may not be final, with evidence for whoever decides."""

import re
from collections import defaultdict
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path, PurePath

from leaklab.course.handed_in import is_notebook
from leaklab.errors import Unreadable
from leaklab.grading.failure_messages import limit_phrase
from leaklab.grading.rebuild.assemble import RebuiltNotebook
from leaklab.grading.rebuild.read import read_cells
from leaklab.grading.rebuild.side_files import SideFiles
from leaklab.grading.scoring import ScoredRun, TestResult
from leaklab.grading.static_analysis import read_code, statements_of
from leaklab.sandbox.plan import Reply
from leaklab.scores.record import Note

_SILENCED = re.compile(r"[&\d]?> *(/dev/null|&\d)")
# These change nothing that is there, so code that needs what they add fails with a sign of that.
_ONLY_ADDS = re.compile(
    r".*\b(pip3?|conda|mamba|uv|apt|apt-get)\b.* (install|update)\b.*"
    r"|(mkdir|touch|git clone|jupyter nbconvert --to[ =](html|pdf)) [^>]*"
)
_ONLY_PRINTS = re.compile(
    r"(ls|dir|pwd|cat|head|tail|wc|grep|echo|which|date|nvidia-smi|pip3? (list|show|freeze))\b[^>]*"
    r"|\S+ (--version|-V)"
)
# With these, code can go on without a file or a library, and give a wrong value in silence.
_HAS_A_FALLBACK = re.compile(
    r"\b(except|suppress|find_spec|exists|is_?file|is_?dir|i?glob|listdir|iterdir|walk)\b"
)
_DATA_SUFFIX = r"\w\.(csv|tsv|txt|dat|json|xlsx?|np[yz]|pkl|joblib|parquet|gz)"
_DATA_FILE = re.compile(rf"[\w./\\-]*{_DATA_SUFFIX}")
_USES_FILES = re.compile(
    r"\b(open|read_\w+|imread|load(txt|mat)?|genfromtxt|fromfile|memmap|connect|Path)\("
    rf"|\b(os|subprocess)\.|run_line_magic\('run|{_DATA_SUFFIX}[\"']"
)
_SHELL_LINE = re.compile(r"get_ipython\(\)\.system\(.*")
_TAKES_EVERY_NAME = re.compile(r"import \*|%run\b|\bexec\(")
_ELSEWHERE = re.compile(r"(/\w|~/|[A-Za-z]:[\\/]|https?://).*")  # than in the notebook's folder
# Options that libraries have dropped. The error for one looks like a typo's, and a search or a
# scorer turns it into NaN, so they are looked for in the code: as arguments, or in a grid.
_DROPPED_OPTION = re.compile(
    r"\b(squared|needs_proba|needs_threshold)=(True|False)|\bto_(numeric|datetime)\(.*'ignore'|"
    + "|".join(
        rf"{option}(=|': [\[(]?([^\[\]():]*, )?)'({values})'"
        for option, values in {
            "algorithm": "full",
            "criterion": "mse|mae|friedman_mse",
            "cv": "prefit",
            "loss": "log|ls|lad|deviance|squared_loss|auto|binary_crossentropy",
            "max_features": "auto",
            "penalty": "none",
            "scoring": "max_error",
        }.items()
    )
)
_DOCUMENTS = {".pdf", ".doc", ".docx", ".odt", ".rtf", ".txt", ".md", ".png", ".jpg", ".jpeg"}
_SLOWEST_SHOWN = 3
_LONGEST_MODULE = 200_000  # characters that are read


def notes_on(run: ScoredRun, rebuilt: RebuiltNotebook, files: SideFiles) -> Iterator[Note]:
    yield from _answers_in_documents(run, files)
    for index, cell in enumerate(run.cells):
        result = run.tests.get(index)
        reply, where = result.reply if result else run.reply(index), run.key.title(cell.task)
        if reply.limit and reply.limit != "notebook-time":
            cause = limit_phrase(run, reply.limit) + (f" ({reply.detail})" if reply.detail else "")
            yield Note("limit", f"{where or 'A cell outside the tasks'}: the code {cause}.")
        if result is None:
            continue
        if reply.limit == "notebook-time":
            text = f"At least one test {limit_phrase(run, 'notebook-time')}."
            yield Note("overtime", text, evidence=_where_the_time_went(run))
        if result.is_forged:
            text = "A planted test that must fail passed: the code tampers with tests."
            yield Note("reach", text, evidence=run.added_code())
        if reply.trouble:
            text = f"{where}: the test {result.id} itself went wrong, with {reply.trouble}."
            yield Note("trouble", text, cell.task)
        elif result.lost:
            signs = [*_skipped_code(run, index, files), *_files_left_out(files.left_out)]
            if run.is_blank(cell.task):  # its answer may be in a file that students edit
                signs = signs if run.key.editable_files else []
            else:
                signs += _signs_that_it_worked_elsewhere(run, rebuilt, cell.task, result)
            if signs:
                (sign, evidence), *others = dict.fromkeys(signs)
                more = {f"Also, {other}." for other, _ in others if other != sign}
                evidence = "\n".join([evidence, *sorted(more)]).strip()
                yield Note("trouble", f"{where}: {sign}.", cell.task, evidence=evidence)


def _answers_in_documents(run: ScoredRun, files: SideFiles) -> Iterator[Note]:
    """A file with the notebook's own name is an export of it, and has no other answers."""
    documents = [
        name
        for name in sorted(files.found.keys() - run.key.provided_files.keys())
        if PurePath(name).suffix.lower() in _DOCUMENTS
        and PurePath(name).stem != PurePath(run.key.file_name).stem
    ]
    for task in run.key.tasks if documents else ():
        if task.by_hand and run.is_blank(task.id):
            text = f"{task.title}: it is blank, but the student also handed in {documents[0]}."
            yield Note("guess", text, task.id, evidence="\n".join(documents))


def _where_the_time_went(run: ScoredRun) -> str:
    unrun = [
        f"{run.key.title(run.cells[index].task)} ({result.id})"
        for index, result in run.tests.items()
        if result.reply.limit == "notebook-time"
    ]
    seconds = {
        index: max(run.reply(index).seconds, t.reply.seconds if (t := run.tests.get(index)) else 0)
        for index in range(len(run.cells))
    }
    lines = [
        "These tests never ran, so their zeros mean nothing:",
        *unrun,
        "",
        "The slowest cells:",
    ]
    for index in sorted(seconds, key=seconds.__getitem__, reverse=True)[:_SLOWEST_SHOWN]:
        cell = run.cells[index]
        text = f"the test of {run.key.title(cell.task)}" if cell.role == "test" else cell.text
        lines += [f"--- {seconds[index]:.1f} seconds", text[:1000]] if seconds[index] >= 0.1 else []
    return "\n".join(lines)


def _skipped_code(run: ScoredRun, test: int, files: SideFiles) -> Iterator[tuple[str, str]]:
    """What the answer may depend on, and grading skipped or does not have."""
    task = run.cells[test].task
    behind = _cells_behind(run, task)
    texts = [run.cells[index].text for index in (*behind, test)]
    modules = _modules_behind(run, texts, files)
    own = [*(run.cells[index].text for index in behind if run.cells[index].is_students), *modules]
    has_fallback = any(map(_HAS_A_FALLBACK.search, own))
    here = [*files.used, *run.key.provided_files]
    # A command reaches the code only through a file, or through its captured output.
    read_so_far = (read_code(cell.text) for cell in run.cells[: test + 1] if cell.runs)
    sees_files = any(run.reply(index).shell_commands for index in range(test)) and (
        has_fallback
        or any(name.endswith((".py", ".ipynb")) for name in here)
        or any(_USES_FILES.search(_SHELL_LINE.sub("", code.python or "")) for code in read_so_far)
    )
    for index, cell in enumerate(run.cells[: test + 1]):
        if not (cell.is_students or index == test):
            continue
        reply = run.tests[test].reply if index == test else run.reply(index)
        code = read_code(cell.text)
        is_captured = index in behind and "getoutput(" in (code.python or "")
        is_the_answer = cell.task == task and cell.role == "answer" and not code.binds
        is_read = index == test or is_captured or is_the_answer or "%%capture " in cell.text
        for command in reply.shell_commands:
            parts = re.split(r"\s*[;&|\n]+\s*", _SILENCED.sub("", command).strip())
            others = [part for part in parts if has_fallback or not _ONLY_ADDS.fullmatch(part)]
            if any(is_read or (sees_files and not _ONLY_PRINTS.fullmatch(p)) for p in others):
                yield f"grading skipped the shell command `{command}`", ""
        if has_fallback and reply.passed_over and index not in behind:
            yield f"a statement in another cell was skipped: {reply.machine}", cell.text
    for text in own:
        for name in _not_here(text, here) if has_fallback else ():
            yield f"the code may have gone on without {name}, which grading does not have", text
        for found in filter(None, map(_DROPPED_OPTION.search, statements_of(text))):
            yield f"it may need another version of a library, for `{found[0]}`", found.string


def _modules_behind(run: ScoredRun, texts: list[str], files: SideFiles) -> list[str]:
    """The code of the student's own files that these texts name, directly or not."""
    unread = {
        name: path for name, path in files.used.items() if path.suffix == ".py" or is_notebook(path)
    }
    waiting = [*texts, *(c.text for c in run.cells if unread and _TAKES_EVERY_NAME.search(c.text))]
    found = list[str]()
    while unread and waiting:
        words = set(re.findall(r"\w+", waiting.pop()))
        for name in list(unread):
            stem = PurePath(name.removesuffix("/__init__.py")).stem
            if words.issuperset(re.findall(r"\w+", stem)):
                code = _code_in(unread.pop(name), run.key.limits.file_mb)
                found += code
                waiting += code
    return found


def _code_in(path: Path, limit_mb: float) -> list[str]:
    if path.suffix == ".py":
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return [file.read(_LONGEST_MODULE)]
    try:
        return [cell.text for cell in read_cells(path, limit_mb) if cell.is_code]
    except Unreadable:
        return []


def _not_here(text: str, files: list[str]) -> list[str]:
    """The absent files that the code names, and the missing libraries that it can do without."""
    code = read_code(text)
    packages = {name.partition(".")[0] for name in code.imports if _HAS_A_FALLBACK.search(text)}
    beside = {PurePath(part).stem for name in files for part in name.split("/")}
    missing = (name for name in packages - beside - {"__main__"} if not find_spec(name))
    data = filter(_DATA_FILE.fullmatch, code.strings)
    absent = (name for name in data if PurePath(name).stem not in beside)
    return sorted({*missing, *absent, *filter(_ELSEWHERE.fullmatch, code.strings)})


def _files_left_out(left_out: dict[str, str]) -> Iterator[tuple[str, str]]:
    for name, why in list(left_out.items())[:1]:
        listed = "\n".join(f"{name}: {why}" for name, why in list(left_out.items())[:20])
        yield f"it may need the file {name}, which was left out because {why}", listed


def _cells_behind(run: ScoredRun, task: str) -> list[int]:
    """The task's own cells, and those that they get names from, directly or not."""
    codes = {i: read_code(cell.text) for i, cell in enumerate(run.cells) if cell.runs}
    found = [index for index in run.own_cells(task) if index in codes]
    for index in found:
        needs = codes[index].needs
        found += [i for i, code in codes.items() if code.binds & needs and i not in found]
    return found


def _signs_that_it_worked_elsewhere(
    run: ScoredRun, rebuilt: RebuiltNotebook, task: str, result: TestResult
) -> Iterator[tuple[str, str]]:
    """Reasons to think that a failed task was right where the student ran it, with evidence."""
    own, behind = run.own_cells(task), _cells_behind(run, task)
    checks = [i for i, p in enumerate(run.cells) if p.task == task and p.role == "check"]
    texts = [run.cells[index].text for index in own]
    has_skipped = any(reply.passed_over for reply in run.replies.values())
    needed = _names_behind(run, task, behind) if has_skipped else set()
    for index in behind:
        text = run.cells[index].text
        for line, sign in run.reply(index).passed_over:
            statement = read_code(text).statement_at(line)
            if read_code(statement).binds & needed:
                yield sign, statement
    # If a name is missing, any cell that failed here may have been the one to define it.
    lacks_name = any(r.raised("NameError") for r in (result.reply, *map(run.reply, own)))
    direct = {name for text in texts for name in read_code(text).needs}
    suppliers = [
        index
        for index, cell in enumerate(run.cells)
        if run.reply(index).machine
        and (lacks_name or (read_code(cell.text).uses | read_code(cell.text).binds) & direct)
    ]
    troubled = (*own, *checks, *suppliers)
    if not result.reply.error:
        troubled = tuple(i for i in troubled if not _lacks_only_spare_imports(run, i, needed))
    replies: tuple[Reply, ...] = (result.reply, *map(run.reply, troubled))
    yield from ((reply.machine, "") for reply in replies if reply.machine)
    for index in checks:
        if run.cells[index].released_index in rebuilt.ran_cleanly and run.reply(index).error:
            sign = "the visible check passed on the student's machine but fails here, perhaps "
            yield (
                f"{sign}through another library version or a deleted cell",
                run.reply(index).cause,
            )
    for index in own:
        if _stops_above_the_answer(run, index):
            sign = "a line above the answer failed here, so the answer was never defined"
            yield sign, run.reply(index).cause
    changes_input = result.reply.failure and result.reply.failure[0] == "changes-input"
    if not changes_input and any("inplace=True" in text.replace(" ", "") for text in texts):
        yield "it works in place, which changes the whole table in pandas 2 but may not here", ""


def _names_behind(run: ScoredRun, task: str, behind: list[int]) -> set[str]:
    """The names that the answer and its tests use, and those that may set or change one."""
    linked = defaultdict[str, list[frozenset[str]]](list)
    for index, cell in enumerate(run.cells):
        if cell.runs and (cell.is_students or index in behind):
            for code in map(read_code, statements_of(cell.text)):
                for name in code.binds | code.needs:
                    linked[name].append(code.uses)
    names = {name for i in run.own_cells(task) for name in read_code(run.cells[i].text).uses}
    for test in (read_code(run.cells[index].text) for index in run.tests_of(task)):
        names |= test.needs | test.strings
    waiting = list(names)
    while waiting:
        new = set[str]().union(*linked.pop(waiting.pop(), ())) - names
        names |= new
        waiting += new
    return names


def _lacks_only_spare_imports(run: ScoredRun, index: int, needed: set[str]) -> bool:
    """Whether the cell's only trouble here is an import that the answer has no use for."""
    reply, code = run.reply(index), read_code(run.cells[index].text)
    failed = [read_code(code.statement_at(line)) for line, _ in reply.passed_over]
    are_spare = (f.imports and f.binds and not (f.uses or f.binds & needed) for f in failed)
    return bool(failed) and all(are_spare) and not reply.stderr


def _stops_above_the_answer(run: ScoredRun, index: int) -> bool:
    reply, cell = run.reply(index), run.cells[index]
    if not reply.error or not reply.error.lines or reply.limit or reply.raised("NameError"):
        return False
    if reply.error.lines[0][1] in dict(reply.passed_over):  # so the rest of the cell did run
        return False
    names = run.key.required_names.get(cell.task, frozenset())
    return any(
        getattr(statement, "name", "") in names and statement.lineno > reply.error.lines[0][1]
        for statement in read_code(cell.text).statements
    )
