"""Decide which of the student's cells is the answer to each task.

Whatever is odd about a task is a doubt, and a person looks if the task then loses points.
"""

import re

from leaklab.course.tasks import Task
from leaklab.grading.answer_key import AnswerKey
from leaklab.grading.code import is_stub, read_code, statements_of, without_hollow
from leaklab.grading.rebuild.match import INSIDE, Matched, Work
from leaklab.scores.record import Note


class Placing:
    """Takes each task's answer out of the student's work. What is left are extra cells."""

    def __init__(self, key: AnswerKey, matched: Matched) -> None:
        self.key, cells = key, key.cells
        self.notes = [Note("repair", text) for text in dict.fromkeys(matched.repairs)]
        self.doubts: dict[str, str] = {}
        stubs = {cells[place]["source"].strip() for place in key.answered}
        self.present = matched.present | {e.after + 1 for e in matched.work if e.text in stubs}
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
                    each.text, each.is_code, each.mended = each.as_code, is_code, "of another type"
        self.answers = {
            place: (self._coded if cells[place]["cell_type"] == "code" else self._written)(place)
            for place in key.answered
        }
        self._notice_blanks()

    def _written(self, place: int) -> str:
        near = self._near(place)
        found = [e for e in self.work if e.claims == place or (e in near and _is_prose(e))]
        if not found and near:
            found = list(near)
            self._guess(place, "the answer cell is empty, so the text beside it is taken for it")
        self._take(place, found)
        return "\n\n".join(dict.fromkeys(each.text for each in found))

    def _coded(self, place: int) -> str:
        task, near = self.key.answered[place], self._near(place)
        names = self.key.deliverables[task.id]
        versions = [each for each in self.everything if self._answers(each, place, names)]
        # Code comes before Markdown, then what stands under the prompt, then the cell with the id.
        rank = {e: (e.is_code, e in near, e not in near and e.claims == place) for e in versions}
        best = max(rank.values(), default=None)
        rivals = _fresh([each for each in versions if rank[each] == best], place, names)
        own = [each for each in self.work if each.claims == place and each.is_code]
        if not (candidates := rivals or own or [each for each in near if each.is_code]):
            return ""
        chosen = candidates[-1]
        if len({statements_of(each.as_code) or each.text for each in rivals}) > 1:
            self._guess(place, "there are several different answers; the last is graded")
        elif len(rivals) > 1:
            self._repair(place, "the answer cell was duplicated")
        if chosen not in near:
            self._repair(place, "took the answer from another part of the notebook")
        self._arrange(task, place, chosen, near)
        is_anothers = chosen.claims not in (None, place)  # which needs it in its own place too
        self._take(place, [e for e in (*near, chosen) if e.text == chosen.text and not is_anothers])
        return chosen.as_code

    def _answers(self, each: Work, place: int, names: frozenset[str]) -> bool:
        if not each.code.binds & names or is_stub(each.text, self.key.cells[place]["source"]):
            return False
        return bool(read_code(without_hollow(each.as_code, names)).binds & names)

    def _arrange(self, task: Task, place: int, chosen: Work, near: dict[Work, int]) -> None:
        """Keep the cells around the answer in the student's order, but let trials of it wait."""
        names = self.key.deliverables[task.id]
        last_test = max([place, *map(self.key.places.__getitem__, task.points)])
        for each in self.work:
            if each in near:
                is_below = near[each] > near.get(chosen, len(self.everything))
                each.after = place if is_below else min(each.after, place - 1)
            is_trial = each.after > place or each.code.binds & chosen.code.defines & names
            if place <= each.after < last_test and is_trial and not each.code.defines:
                each.after = last_test

    def _take(self, place: int, found: list[Work]) -> None:
        for mended in sorted({each.mended for each in found} - {""}):
            self._repair(place, f"the answer was {mended}")
        if any(each.claims != place for each in found):
            self.notes.append(Note("repair", "Found answers by name or position, not by ids."))
        taken = set(found)
        self.work = [each for each in self.work if each not in taken]

    def _notice_blanks(self) -> None:
        """A blank answer scores zero unseen, so be sure that the student saw it and left it."""
        has_prose = any(not each.is_code or _is_remark(each) for each in self.work)
        for place, task in self.key.answered.items():
            if self.answers[place]:
                continue
            if task.by_hand and (has_prose or self._is_cited(task)):
                self._guess(place, "it is blank, but the student wrote text elsewhere")
            elif place not in self.present and (task.by_hand or place - 1 not in self.present):
                self._guess(place, "its cell is not in the notebook, which may be an older release")

    def _is_cited(self, task: Task) -> bool:
        """Whether another written answer cites this task, as "Task 10" or "10.", or quotes it."""
        signs = [re.escape(line) for line in task.prompt.splitlines() if len(line) > 20]
        if number := re.search(r"\d+", task.title):
            signs.append(rf"(?:^[^\w\n]*|\b(?:task|question|q) *){number[0]}\b(?!\.\d)")
        written = [text for place, text in self.answers.items() if self.key.answered[place].by_hand]
        return any(re.search(f"(?mi){sign}", text) for sign in signs for text in written)

    def _near(self, place: int) -> dict[Work, int]:
        """The work between the answer at `place` and the cells on either side, numbered."""
        near = (e for e in self.work if place - 1 <= e.after <= place and e.claims in (None, place))
        return {each: number for number, each in enumerate(near)}

    def _repair(self, place: int, text: str) -> None:
        task = self.key.answered[place]
        self.notes.append(Note("repair", f"{task.title}: {text}."))
        self.doubts[task.id] = text

    def _guess(self, place: int, text: str) -> None:
        task = self.key.answered[place]
        self.notes.append(Note("guess", f"{task.title}: {text}.", task.id))


def _fresh(cells: list[Work], place: int, names: frozenset[str]) -> list[Work]:
    """The cells that give the answer anew, unlike `f = f(x)` or `x = list(x)`."""
    if any(each.code.defines & names for each in cells):
        return [each for each in cells if each.code.defines & names or each.claims == place]
    return [each for each in cells if each is cells[0] or not each.code.uses & names]


def _is_prose(work: Work) -> bool:
    return not work.is_code and work.mended != INSIDE


def _is_remark(work: Work) -> bool:
    """Whether a code cell holds a sentence, as comments or as bare text."""
    return not statements_of(work.text) and not work.code.binds and len(work.text.split()) >= 5
