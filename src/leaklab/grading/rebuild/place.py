"""Decide which of the student's cells is the answer to each task."""

import re

from leaklab.course.tasks import Task
from leaklab.grading.answer_key import AnswerKey
from leaklab.grading.code import (
    Code,
    disturbs,
    is_end_of_function,
    is_stub,
    is_unfinished,
    read_code,
    statements_of,
    without_hollow,
)
from leaklab.grading.rebuild.match import Matched, Work
from leaklab.scores.record import Note

_FENCE = re.compile(r"(?m)^[ \t]*```\w*[ \t]*\n?")


class Placing:
    """Takes each task's answer out of the student's work. What is left are extra cells.

    Work with `after == place - 1` runs just before the answer at `place`, and work with
    `after == place` between the answer and its checks.
    """

    def __init__(self, key: AnswerKey, matched: Matched) -> None:
        self.key, self.present = key, set(matched.present)
        self.notes: list[Note] = []
        self.doubts: dict[str, str] = {}
        self.work = list(matched.work)
        self._disown_copied_boxes()
        self.work = self._without_copies(self.work)
        self.everything = list(self.work)

    def _disown_copied_boxes(self) -> None:
        """A written answer's cell that was copied under another question answers that one."""
        written = [place for place, task in self.key.answered.items() if task.by_hand]
        at_home = {each.claims for each in self.work if each.claims == each.after + 1}
        for each in self.work:
            is_copy = each.claims in at_home and each.claims != each.after + 1
            if is_copy and each.claims in written and each.after + 1 in written:
                each.claims = None

    def _without_copies(self, work: list[Work]) -> list[Work]:
        """Drop untouched stubs, and give an answer cell back the type that it was released with."""
        cells = self.key.cells
        stubs = {cells[place]["source"].strip() for place in self.key.answered}
        kept = [each for each in work if each.text.strip() not in stubs]
        self.present |= {each.after + 1 for each in work if each.text.strip() in stubs}
        for each in kept:
            if each.claims is not None:
                is_code = cells[each.claims]["cell_type"] == "code"
                if each.is_code != is_code and not (is_code and _reads_as_prose(each.text)):
                    self._repair(self.key.answered[each.claims], "changed its cell type back")
                    each.is_code = is_code
                    each.text = _FENCE.sub("", each.text) if is_code else each.text
        return kept

    def written(self, place: int, task: Task) -> str:
        own = [each for each in self.work if each.claims == place]
        near = [each for each in self._near(place) if each.claims is None]
        found = [e for e in self.work if e in own or (e in near and not (e.is_code or e.inside))]
        if not found and near:
            found = near
            self._guess(task, "the answer cell is empty, so the text beside it is taken for it")
        elif own != found[:1] and own or len(found) > 1:
            self._repair(task, "gathered the answer from several cells")
        self.work = [each for each in self.work if each not in found]
        return "\n\n".join(dict.fromkeys(each.text for each in found))

    def coded(self, place: int, task: Task) -> str:
        names = self.key.deliverables[task.id]

        def answers(each: Work) -> bool:
            is_hollow = self._is_stub(each, place) or without_hollow(each.text, names) is not None
            return bool(_code_of(each).binds & names) and not is_hollow

        self._defer_scratch(place, task)
        own = [each for each in self.work if each.claims == place]
        near = [each for each in self._near(place) if each.claims in (None, place)]
        if strayed := [e for e in own if e not in near and not any(map(answers, near))]:
            # An answer cell that was moved comes home; a copy reused for another task stays.
            near += (each for each in strayed if not self._answers_another(each, task))
            self._repair(task, "moved the answer back to its place")
        near = [each for each in near if each.is_code or (answers(each) and not own)]
        rivals = [each for each in near if answers(each)]
        if any(each.is_code for each in rivals):
            near, rivals = ([each for each in some if each.is_code] for some in (near, rivals))
        elsewhere = [each for each in self.everything if each not in near and answers(each)]
        if rivals or any(each.is_code for each in elsewhere):  # code in Markdown is a last resort
            elsewhere = [each for each in elsewhere if each.is_code]
        if rivals:
            chosen = self._latest(task, place, rivals)
            self._notice_other_versions(task, place, chosen, elsewhere)
        elif elsewhere:
            chosen = elsewhere[-1]
            if len({each.text for each in elsewhere}) > 1:
                self._guess(task, "several cells elsewhere define the answer; the last is graded")
            else:
                self._repair(task, "took the answer from another part of the notebook")
        elif near:
            chosen = next((each for each in near if each.claims == place), near[-1])
        else:
            return ""
        for each in near:
            if each is not chosen and not self._is_stub(each, place):
                each.text = without_hollow(each.text, names) or each.text
        later = near[near.index(chosen) + 1 :] if chosen in near else []
        if any(disturbs(line, names) for each in later for line in statements_of(each.text)):
            self.doubts[task.id] = "a cell below the answer changes it before it is tested"
        self._notice_seams(task, chosen)
        self._arrange(place, chosen, near)
        return chosen.text if chosen.is_code else _FENCE.sub("", chosen.text)

    def _defer_scratch(self, place: int, task: Task) -> None:
        """Once the visible check has run, trying the answer out must not spoil it for the tests."""
        names, last_test = self.key.deliverables[task.id], self._last_test(place, task)
        for each in self.work:
            if place < each.after < last_test and each.claims is None and not each.inside:
                code = _code_of(each)
                if not code.defines and (_builds_on(each, names) or not code.binds & names):
                    each.after = last_test

    def _last_test(self, place: int, task: Task) -> int:
        return max([place, *map(self.key.places.__getitem__, task.points)])

    def _latest(self, task: Task, place: int, rivals: list[Work]) -> Work:
        """Of several cells under one prompt that bind the answer, the last has the last word."""
        names = self.key.deliverables[task.id]
        if definitions := [each for each in rivals if _code_of(each).defines & names]:
            # Except that `f = f(x)` after `def f` is scratch work, which can wait for the tests.
            last_test = self._last_test(place, task)
            for each in rivals[rivals.index(definitions[-1]) + 1 :]:
                if each.claims != place and _code_of(each).tree and "lambda" not in each.text:
                    each.after = last_test
            rivals = [each for each in rivals if each.after < last_test or each in definitions]
        fresh = [each for each in rivals if each is rivals[0] or not _builds_on(each, names)]
        if len(fresh) == 1:
            return fresh[0]
        if len({tuple(statements_of(each.text)) or each.text for each in fresh}) > 1:
            self._guess(task, "there are several different answers; the last is graded")
        else:
            self._repair(task, "the answer cell was duplicated")
        return fresh[-1]

    def _notice_other_versions(
        self, task: Task, place: int, chosen: Work, elsewhere: list[Work]
    ) -> None:
        others = [e for e in elsewhere if statements_of(e.text) != statements_of(chosen.text)]
        if any(each.claims == place for each in others):
            self._guess(task, "a copy of the answer cell differs; the one in its place is graded")
        elif others:
            self.doubts[task.id] = "another cell also defines the answer, and was not graded"

    def _notice_seams(self, task: Task, chosen: Work) -> None:
        """A split or a merge that could not be undone for certain."""
        prompt = {line for line in task.prompt.splitlines() if len(line.split()) > 3}
        if chosen.joined:
            self.doubts[task.id] = "the answer was joined up from several cells"
        elif is_unfinished(chosen.text) and any(is_end_of_function(e.text) for e in self.work):
            self.doubts[task.id] = "the answer breaks off, and its end may be in another cell"
        elif _code_of(chosen).tree is None and (
            not chosen.is_code or chosen.inside or prompt.intersection(chosen.text.splitlines())
        ):
            self.doubts[task.id] = "the answer does not run, and is mixed up with other text"

    def _arrange(self, place: int, chosen: Work, near: list[Work]) -> None:
        """Keep the cells around the chosen one in the student's order."""
        waiting = range(place + 1, len(self.key.cells))
        side = place - 1
        for each in near:
            if each is chosen:
                side = place
            elif each.claims == place or each.after not in waiting:
                each.after = side
        stays = chosen.claims not in (None, place) and chosen not in near
        self.work = [
            each
            for each in self.work
            if not (each is chosen and not stays)
            and not (each in near and each.text == chosen.text)
        ]

    def notice_blanks(self, answers: dict[int, str]) -> None:
        """A blank answer scores zero unseen, so be sure that the student saw it and left it."""
        has_prose = any(not each.is_code or _is_remark(each.text) for each in self.work)
        for place, task in self.key.answered.items():
            if answers[place]:
                continue
            if task.by_hand and (has_prose or self._is_cited(task, answers)):
                self._guess(task, "it is blank, but the student wrote text elsewhere")
            elif place not in self.present and (task.by_hand or place - 1 not in self.present):
                self._guess(task, "its cell is not in the notebook, which may be an older release")

    def _is_cited(self, task: Task, answers: dict[int, str]) -> bool:
        """Whether another written answer cites this task, as "Task 10" or "10.", or quotes it."""
        signs = [re.escape(line) for line in task.prompt.splitlines() if len(line) > 20]
        if number := re.search(r"\d+", task.title):
            signs.append(rf"(?:^[^\w\n]*|\b(?:task|question|q) *){number[0]}\b(?!\.\d)")
        written = [text for place, text in answers.items() if self.key.answered[place].by_hand]
        return any(re.search(f"(?mi){sign}", text) for sign in signs for text in written)

    def _near(self, place: int) -> list[Work]:
        """The work between the course cells on either side of the answer at `place`."""
        above = place - 1
        while above in self.key.answered:
            above -= 1
        return [each for each in self.work if above <= each.after <= place]

    def _answers_another(self, each: Work, task: Task) -> bool:
        names, bound = self.key.deliverables, _code_of(each).binds
        return not bound & names[task.id] and any(bound & other for other in names.values())

    def _is_stub(self, each: Work, place: int) -> bool:
        return is_stub(each.text, self.key.cells[place]["source"])

    def _repair(self, task: Task, text: str) -> None:
        self.notes.append(Note("repair", f"{task.title}: {text}."))

    def _guess(self, task: Task, text: str) -> None:
        self.notes.append(Note("guess", f"{task.title}: {text}.", task.id))


def _code_of(work: Work) -> Code:
    return read_code(work.text if work.is_code else _FENCE.sub("", work.text))


def _reads_as_prose(text: str) -> bool:
    code = read_code(_FENCE.sub("", text))
    return code.tree is None and not code.binds


def _is_remark(text: str) -> bool:
    """Whether a code cell holds a sentence, as comments or as bare text."""
    code = read_code(text)
    return not code.statements and not code.binds and len(text.split()) >= 5


def _builds_on(work: Work, names: frozenset[str]) -> bool:
    code = _code_of(work)
    return bool(code.uses & names) and not code.defines & names
