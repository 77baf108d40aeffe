"""Turn a kernel's replies into verdicts that a student may see, and notes for staff.

Student code runs inside a hidden test, so it can put hidden inputs into any reply. Nothing from a
hidden test's reply is copied into a verdict: it only *selects* a sentence of the course's, the
name of a built-in error, or a line that the student wrote.
"""

import builtins
import re
from dataclasses import replace

from leaklab.checks.verdicts import GENERAL_HINTS
from leaklab.course.settings import Grading
from leaklab.course.tasks import grade_id
from leaklab.grading.answer_key import AnswerKey
from leaklab.grading.code import reach_in, read_code
from leaklab.grading.rebuild.assemble import Part, Rebuilt
from leaklab.sandbox.execute import Run
from leaklab.sandbox.plan import Plan
from leaklab.sandbox.watch import Reply
from leaklab.scores.record import LIMIT_MISTAKES, Note, Verdict

_LIMITS = {
    "time": (
        "ran past the time limit of {cell_seconds:g} seconds for one cell",
        "Look for a loop whose condition never changes.",
    ),
    "notebook-time": (
        "was not run, because the notebook had used its time limit of {notebook_seconds:g} seconds",
        "Look for slow or endless cells.",
    ),
    "memory": (
        "went past the memory limit of {memory_mb:g} MB",
        "Look for a list that keeps growing, or an array far larger than the data.",
    ),
    "output": (
        "went past the output limit of {output_mb:g} MB",
        "Look for a `print` inside a long or endless loop.",
    ),
    "processes": (
        "went past the limit of {processes} processes and threads",
        "No task needs to start any.",
    ),
    "file-size": (
        "went past the file size limit of {file_mb:g} MB",
        "No task needs to write a file.",
    ),
    "crash": ("crashed or ended Python itself", "Look for a call such as `os._exit`."),
}
_CELL_ERROR = (
    "Your cell stopped with an error before it had defined the answer. Restart the kernel, run "
    "the notebook from the top, and read the first error."
)


class Judge:
    def __init__(
        self, key: AnswerKey, rebuilt: Rebuilt, plan: Plan, run: Run, limits: Grading
    ) -> None:
        self.key, self.rebuilt, self.plan, self.run = key, rebuilt, plan, run
        self.parts = rebuilt.parts
        self.limits = limits.values()
        self.tests = {
            index: grade_id(key.cells[part.place])
            for index, part in enumerate(self.parts)
            if part.role == "test" and part.place is not None
        }

    def verdicts(self) -> dict[str, Verdict]:
        return {id: self._verdict(index) for index, id in self.tests.items()}

    def notes(self) -> list[Note]:
        """A note that holds the score names its task in `grade`, or "" for the whole notebook."""
        titles = {task.id: task.title for task in self.key.handout.tasks}
        notes = list(self.rebuilt.notes)
        for index, reply in (*self.run.cells.items(), *self.run.hidden.items()):
            if reply.limit and reply.limit != "notebook-time":
                where = titles.get(self.parts[index].task, "A cell outside the tasks")
                detail = f" ({reply.detail})" if reply.detail else ""
                notes.append(
                    Note("limit", f"{where}: the code {self.phrase(reply.limit)}{detail}.")
                )
        if any(self._reply(index).limit == "notebook-time" for index in self.tests):
            notes.append(Note("overtime", f"At least one test {self.phrase('notebook-time')}."))
        own = [part for part in self.parts if part.is_code and part.is_students]
        words = [reach_in(part.text) for part in own]
        words += ("leaklab" for reply in self.run.cells.values() if reply.reached)
        if word := next(filter(None, words), ""):
            notes.append(Note("reach", f"The code reaches for the grader, with `{word}`."))
        for task, doubt in self._doubts().items():
            notes.append(Note("guess", f"{titles[task]}: {doubt}.", task))
        return list(dict.fromkeys(notes))

    def phrase(self, limit: str) -> str:
        return _LIMITS[limit][0].format_map(self.limits)

    def _doubts(self) -> dict[str, str]:
        """Reasons to think that a failed task was right as the student saw it."""
        doubts = dict(self.rebuilt.doubts)
        for index, part in enumerate(self.parts):
            reply = self.run.cells.get(index)
            saved_clean = part.role == "check" and part.place in self.rebuilt.ran_cleanly
            if saved_clean and reply and reply.error and not reply.limit:
                doubts[part.task] = (
                    "the visible check passed on the student's machine but fails here, perhaps "
                    "through another library version or a deleted cell"
                )
        lacked_import = any(reply.raised("ImportError") for reply in self.run.cells.values())
        for index in self.tests:
            reply = self._reply(index)
            if reply.raised("ImportError") or (lacked_import and reply.raised("NameError")):
                doubts[self.parts[index].task] = "it may need a library that is not installed here"
        failed = {self.parts[i].task for i in self.tests if not self.run.passed(i, self.plan)}
        blank = {part.task for part in self.parts if part.role == "answer" and part.is_stub}
        return {task: doubt for task, doubt in doubts.items() if task in failed - blank}

    def _reply(self, index: int) -> Reply:
        """The reply that decides a test: its hidden region's, unless that one is clean."""
        unrun = Reply(limit="notebook-time")
        visible = self.run.cells.get(index, unrun)
        hidden = self.run.hidden.get(index, unrun) if index in self.plan.hidden else visible
        return visible if hidden.clean else hidden

    def _verdict(self, index: int) -> Verdict:
        if self.run.passed(index, self.plan):
            return Verdict("passed")
        own = self._own_cells(self.parts[index].task)
        reply = self._reply(index)
        name, hint = self._named(reply, self.tests[index])
        blank = any(self.parts[i].role == "answer" and self.parts[i].is_stub for i in own)
        if blank or (name == "not-attempted" and self._raised_in(reply, own)):
            return Verdict("not-attempted", "not-attempted", GENERAL_HINTS["not-attempted"])
        if reply.limit:
            return self._past_limit(reply)
        is_missing = name == "not-defined" or reply.raised("NameError")
        if is_missing and (cause := self._broken_cell(own)):
            return cause
        if name == "not-attempted":  # the error came from another task's stub
            name, hint = "raised-error", GENERAL_HINTS["raised-error"]
        verdict = Verdict("failed", name, hint)
        return self._with_error(verdict, reply) if self._student_line(reply) else verdict

    def _named(self, reply: Reply, test: str) -> tuple[str, str]:
        if reply.failure:
            name, hint = reply.failure
            written = read_code(self.key.tests[test].hidden).strings
            if hint in written and (name in written or name in GENERAL_HINTS):
                return name, hint
        elif reply.raised("NotImplementedError"):
            name = "not-attempted"
        else:
            name = "raised-error" if self._student_line(reply) else ""
        name = name if name in GENERAL_HINTS else "wrong-value"
        return name, GENERAL_HINTS[name]

    def _own_cells(self, task: str) -> list[int]:
        return [i for i, p in enumerate(self.parts) if p.task == task and p.is_students]

    def _raised_in(self, reply: Reply, cells: list[int]) -> bool:
        found = self._student_line(reply)
        return found is None or found[0] in cells

    def _broken_cell(self, own: list[int]) -> Verdict | None:
        """Why a name is missing, if a cell that should have bound it did not finish."""
        needed = {name for index in own for name in read_code(self.parts[index].text).needs}
        answers = [index for index in own if self.parts[index].role == "answer"]
        suppliers = [i for i in self.run.cells if read_code(self.parts[i].text).binds & needed]
        for index in (*suppliers, *answers):
            reply = self.run.cells.get(index, Reply())
            if reply.limit:
                return self._past_limit(reply)
            if reply.error and index in answers:
                return self._with_error(Verdict("failed", "cell-error", _CELL_ERROR), reply)
        return None

    def _past_limit(self, reply: Reply) -> Verdict:
        name = LIMIT_MISTAKES[reply.limit]
        hint = f"Your code {self.phrase(reply.limit)}. {_LIMITS[reply.limit][1]}"
        return replace(self._with_error(Verdict("failed", name, hint), reply), error="")

    def _with_error(self, verdict: Verdict, reply: Reply) -> Verdict:
        kinds = reply.error.kinds if reply.error else []
        known = (kind for kind in kinds if isinstance(getattr(builtins, kind, None), type))
        found = self._student_line(reply)
        return replace(verdict, error=next(known, ""), line=found[1] if found else "")

    def _student_line(self, reply: Reply) -> tuple[int, str] | None:
        """The innermost line of the student's own on the way to an error, and its part's index."""
        for name, number in reversed(reply.error.lines if reply.error else []):
            found = line_at(self.parts, name, number)
            if found and self.parts[found[0]].is_students:
                return found
        return None


def line_at(parts: list[Part], name: str, number: int) -> tuple[int, str] | None:
    """The part's index and the text of a line that a traceback names, unless it is a test's."""
    found = re.fullmatch(r"<cell (\d{1,6})>", name)
    if not found or int(found[1]) >= len(parts) or parts[int(found[1])].role == "test":
        return None
    lines = parts[int(found[1])].text.split("\n")
    return (int(found[1]), lines[number - 1].strip()) if 0 < number <= len(lines) else None
