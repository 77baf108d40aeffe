"""Decide which of the student's cells is the answer to each task.

Whatever is odd about a task is a doubt, and a person looks if the task then loses points.
"""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, takewhile

from leaklab.course.tasks import Task, is_test, nbgrader_meta
from leaklab.grading.answer_key import AnswerKey
from leaklab.grading.rebuild.match import INSIDE, WORDED_COMMENT, MatchedCells, StudentCell
from leaklab.grading.static_analysis import (
    BUILTINS,
    is_stub,
    read_code,
    statements_of,
    without_stubs,
)
from leaklab.scores.record import Note

_BY_POSITION = Note("repair", "Found answers by name or position, not by ids.")
_SHORT_ANSWER = 30  # characters
_SHOWING = {"print", "display", "Markdown"}
_WORD = re.compile(r"[\u0900-\u1dff\u3040-\ud7af]{2}|(?<!\S)[^\W\d_]+[.,]?(?!\S)")
_REMARK = re.compile(r'#.*|"""(?s:.*?)(?:"""|\Z)')


@dataclass(frozen=True)
class Doubt:
    """Something odd about a task. It holds the task's score if the task loses points."""

    task: str
    text: str
    evidence: str = ""
    is_choice: bool = False  # it is settled if the other choices are run and score the same
    holds_full_marks: bool = False  # as two different answers do, which could be two guesses


class AnswerFinder:
    """Takes each task's answer out of the student's work. What is left are extra cells."""

    def __init__(self, key: AnswerKey, matched: MatchedCells) -> None:
        self.key, cells = key, key.cells
        self.notes = [Note("repair", text) for text in dict.fromkeys(matched.repairs)]
        self.doubts: list[Doubt] = []
        self.names = _identifying_names(key)
        self.versions: dict[int, list[str]] = {}  # of each answer, with the graded one first
        # What stands under a "manually graded task" cell is the answer to that.
        self.task_cells = {
            index for index, cell in enumerate(cells) if nbgrader_meta(cell).get("task")
        }
        self.present = set(matched.present)
        self._claim_rows(matched.work)
        stubs = {cells[index]["source"].strip() for index in key.answered}
        self.present |= {e.after + 1 for e in matched.work if e.text in stubs and e.claims is None}
        self.everything = [each for each in matched.work if each.text and each.text not in stubs]
        self.work = list(self.everything)
        at_home = {each.claims for each in self.work if each.claims == each.after}
        for each in self.work:
            # A copy of an answer's cell, used under another question, answers that one.
            if each.claims in at_home - {each.after} and each.after + 1 in key.answered:
                each.claims = None
            if each.claims is not None:
                is_code = cells[each.claims]["cell_type"] == "code"
                if each.is_code != is_code and (each.is_code or each.code.runs or each.code.binds):
                    each.text, each.is_code, each.damage = each.as_code, is_code, "of another type"
        self.untouched = self.present & key.answered.keys() - {each.claims for each in self.work}
        self.answers = {
            index: (self._coded if cells[index]["cell_type"] == "code" else self._written)(index)
            for index in key.answered
        }
        self._notice_blanks()

    def _claim_rows(self, work: list[StudentCell]) -> None:
        """Cells with no ids, as many as the answer cells in their gap, are those in order."""
        for is_row, indexes in groupby(range(len(self.key.cells)), self.key.answered.__contains__):
            row = list(indexes)
            if not is_row or not self.present.isdisjoint(row):
                continue
            gap = [e for e in work if (e.after, e.claims) == (row[0] - 1, None) and not e.damage]
            if [e.is_code for e in gap] == [self.key.cells[p]["cell_type"] == "code" for p in row]:
                self.present.update(row)
                self.notes.append(_BY_POSITION)
                for index, each in zip(row, gap):
                    each.claims = each.after = index

    def _written(self, index: int) -> str:
        near = self._near(index)
        found = [e for e in self.work if e.claims == index or (e in near and _is_prose(e))]
        if not found and near:
            found = list(near)
            self._guess(index, "the answer cell is empty, so the text beside it is taken for it")
        self._take(index, found)
        return "\n\n".join(dict.fromkeys(each.text for each in found))

    def _coded(self, index: int) -> str:
        task, near = self.key.answered[index], self._near(index)
        stub = self.key.cells[index]["source"]
        begun = [e for e in self.everything if not is_stub(e.text, stub)]
        own = [each for each in begun if each.claims == index and each.is_code]
        # Where an answer is several names, the next cell may well give the rest of them.
        names = self.names[index]
        names = names & own[-1].code.binds or names if own else names
        versions = [each for each in begun if self._answers(each, index, names)]
        # Code comes before Markdown, then what stands under the prompt, then the cell with the id.
        rank = {e: (e.is_code, e in near, e not in near and e.claims == index) for e in versions}
        best = max(rank.values(), default=None)
        top = _full_versions([each for each in versions if rank[each] == best], index, names)
        beside = [each for each in begun if each in near and each.is_code]
        if not (candidates := top or own or beside or [each for each in near if each.is_code]):
            return ""
        chosen = candidates[-1]
        others = _full_versions([each for each in versions if each.is_code], index, names)
        texts = [each.as_code for each in (chosen, *top[::-1], *others[::-1])]
        self.versions[index] = texts
        if len({statements_of(each.as_code) or each.text for each in top}) > 1:
            text = "there are several different answers, and the last one was graded"
            self.doubts.append(Doubt(task.id, text, is_choice=True, holds_full_marks=True))
        elif len(top) > 1:
            self._repair(index, "the answer cell was duplicated", is_choice=True)
        if chosen not in near:
            self._repair(index, "took the answer from another part of the notebook")
        if len({statements_of(text) or text for text in texts}) > 1:
            which = "the last one under the question" if chosen in near else "the one shown"
            text = (
                f"{task.title}: there is more than one version of this answer, and {which} counted."
            )
            self.notes.append(Note("repair", text, task.id))
        self._arrange(task, index, chosen, near)
        is_anothers = chosen.claims not in (None, index)  # which needs it in its own place too
        self._take(index, [e for e in (*near, chosen) if e.text == chosen.text and not is_anothers])
        return chosen.as_code

    def _answers(self, each: StudentCell, index: int, names: frozenset[str]) -> bool:
        if not (code := each.code).binds & names:
            return False
        # Another task's answer may use the same name for a variable of its own.
        if each.claims not in (None, index) and not code.defines & names:
            theirs = self.names[each.claims]
            if not theirs or theirs & code.binds:
                return False
        return bool(read_code(without_stubs(each.as_code, names)).binds & names)

    def _arrange(
        self, task: Task, index: int, chosen: StudentCell, near: dict[StudentCell, int]
    ) -> None:
        """Keep the cells around the answer in the student's order, but run experiments last."""
        functions = chosen.code.defines & self.names[index]
        last_test = max([index, *map(self.key.index_of.__getitem__, task.points)])
        for each in self.work:
            if each in near:
                is_below = near[each] > near.get(chosen, len(self.everything))
                each.after = index if is_below else min(each.after, index - 1)
            if not index <= each.after < last_test or each.damage == INSIDE or each.code.defines:
                continue
            if each.after > index or each.code.binds & functions:
                each.after = last_test

    def _take(self, index: int, found: list[StudentCell]) -> None:
        for damage in sorted({each.damage for each in found} - {""}):
            self._repair(index, f"the answer was {damage}")
        if any(each.claims != index for each in found):
            self.notes.append(_BY_POSITION)
        taken = set(found)
        self.work = [each for each in self.work if each not in taken]

    def _notice_blanks(self) -> None:
        """Nobody reviews a blank answer, so be sure that the student saw it and left it blank."""
        loose = [each for each in self.work if each.after not in self.task_cells]
        prose = [each.text for each in loose if not each.is_code and _is_sentence(each.text)]
        for index, task in self.key.answered.items():
            if answer := self.answers[index]:
                if task.by_hand and len(answer) < _SHORT_ANSWER and prose:  # such as "See below."
                    text = "it is very short, and the student wrote text elsewhere"
                    self._guess(index, text, "\n\n".join(prose))
                continue
            if task.by_hand and (found := [*filter(_citing(task), self._said), *self._stray]):
                evidence = "\n\n".join(dict.fromkeys(found))
                self._guess(index, "it is blank, but the student wrote text elsewhere", evidence)
            elif index not in self.present and (task.by_hand or index - 1 not in self.present):
                text = "its cell is not in the notebook, which may be an older release"
                self._guess(index, text)

    @cached_property
    def _code_cells(self) -> list[StudentCell]:
        return [e for e in self.everything if e.is_code and e.after not in self.task_cells]

    @cached_property
    def _released_lines(self) -> set[str]:
        return {line.strip() for cell in self.key.cells for line in cell["source"].split("\n")}

    @cached_property
    def _said(self) -> list[str]:
        """The student's written answers, comments and strings."""
        said = [text for index, text in self.answers.items() if self.key.answered[index].by_hand]
        for each in self._code_cells:
            said += (
                text for text in _REMARK.findall(each.text) if text not in self._released_lines
            )
            said += sorted(each.code.strings - self.key.released_strings)
        return said

    @cached_property
    def _stray(self) -> list[str]:
        """Cells that may hold a written answer: any text apart from code, or a sentence in code."""
        cells = self._code_cells
        codes = [read_code(c["source"]) for c in self.key.cells if c["cell_type"] == "code"]
        codes += (each.code for each in cells)
        counts = Counter(name for code in codes for name in code.binds | code.uses)
        known = ({name for name, count in counts.items() if count > 1} | BUILTINS) - _SHOWING
        stray = [
            each.text
            for each in self.work
            if each.after not in self.task_cells and (not each.is_code or _is_note(each, known))
        ]
        stray += (each.text for each in cells if _ends_in_words(each, self._released_lines))
        stray += (each.text for each in cells if _shows_words(each, self.key.released_strings))
        return stray

    def _near(self, index: int) -> dict[StudentCell, int]:
        """The work between the answer at `index` and the cells on either side, numbered."""
        sides = {index - 1, index} - self.task_cells
        near = (e for e in self.work if e.after in sides and e.claims in (None, index))
        return {each: number for number, each in enumerate(near)}

    def _repair(self, index: int, text: str, *, is_choice: bool = False) -> None:
        task = self.key.answered[index]
        self.notes.append(Note("repair", f"{task.title}: {text}."))
        self.doubts.append(Doubt(task.id, text, is_choice=is_choice))

    def _guess(self, index: int, text: str, evidence: str = "") -> None:
        task = self.key.answered[index]
        self.notes.append(Note("guess", f"{task.title}: {text}.", task.id, evidence=evidence))


def _identifying_names(key: AnswerKey) -> dict[int, frozenset[str]]:
    """The names that identify each answer: those that it must define and no other cell does."""
    cells = (c for c in key.source["cells"] if c["cell_type"] == "code" and not is_test(c))
    counts = Counter(name for cell in cells for name in read_code(cell["source"]).binds)
    return {
        index: frozenset(name for name in key.required_names[task.id] if counts[name] == 1)
        for index, task in key.answered.items()
    }


def _full_versions(
    cells: list[StudentCell], index: int, names: frozenset[str]
) -> list[StudentCell]:
    """The cells that give the answer anew, unlike `f = f(x)` or `x = list(x)`."""
    if any(each.code.defines & names for each in cells):
        return [each for each in cells if each.code.defines & names or each.claims == index]
    return [each for each in cells if each is cells[0] or not each.code.uses & names]


def _is_prose(work: StudentCell) -> bool:
    return not work.is_code and work.damage != INSIDE


def _is_note(work: StudentCell, known: set[str]) -> bool:
    """Whether an added cell has a sentence in its comments, or is no part of any computation."""
    code, comments = work.code, " ".join(WORDED_COMMENT.findall(work.text))
    if code.imports or code.defines or (code.binds | code.uses) & (known | {"get_ipython"}):
        return _is_sentence(comments)
    if code.binds:
        return bool(code.strings) or _is_sentence(comments)
    return bool(comments or code.statements or not code.runs)


def _ends_in_words(work: StudentCell, released: set[str]) -> bool:
    """Whether a code cell ends in words of the student's: comments, a string or bare text."""
    lines = [line for line in map(str.strip, work.text.split("\n")) if line not in released]
    if work.code.runs and work.text.endswith('"""'):
        lines = work.text.rsplit('"""', 2)[-2:-1]
    elif work.code.runs or work.code.binds:
        lines = list(takewhile(lambda line: line[:1] in "#", reversed(lines)))
    is_worded = any(_WORD.search(line) and not re.search(r"[=(\[]", line) for line in lines)
    return _is_sentence(" ".join(lines)) or (
        is_worded and (work.code.runs or bool(work.code.binds))
    )


def _shows_words(work: StudentCell, released: frozenset[str]) -> bool:
    """Whether a statement has a sentence, or only shows words. A docstring is not an answer."""
    for code in map(read_code, statements_of(work.text)):
        said = "" if code.defines else " ".join(code.strings - released)
        if _is_sentence(said) or (_WORD.search(said) and code.binds | code.uses <= _SHOWING):
            return True
    return False


def _is_sentence(text: str) -> bool:
    """Five words. In other scripts, which may have no spaces, two characters count as a word."""
    return len(_WORD.findall(text)) >= 5


def _citing(task: Task) -> Callable[[str], bool]:
    """A test of whether a text cites this task, as "Task 10" or "10.", or quotes it."""
    signs = [re.escape(line) for line in task.prompt.splitlines() if len(line) > 20]
    if number := re.search(r"\d+", task.title):
        signs.append(rf"(?:^[^\w\n]*|\b(?:task|question|q) *){number[0]}\b(?!\.\d)")
    patterns = [re.compile(f"(?mi){sign}") for sign in signs]
    return lambda text: any(pattern.search(text) for pattern in patterns)
