"""What is known of a grading run. It is stored in the autograded notebook's metadata.

Each cell of that notebook also has `metadata.leaklab`, with a `role`:

    answer   the student's answer to a task
    extra    a cell that the student added
    given    the course's own prose or code
    check    a visible check, worth no points
    test     a scored test. Its text and outputs are for staff alone
    staff    a model answer and mark scheme, or the grader's notes. For staff alone

and the id of the `task` under whose heading it stands, if any. A student's Markdown is made inert
in `source`, and kept as typed in `text`.
"""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from leaklab.course.tasks import Notebook
from leaklab.errors import UserError

FORMAT = 2

# What stopped a cell, and the mistake's name for it.
LIMIT_MISTAKES = {
    **{
        n: f"{n}-limit"
        for n in ("time", "notebook-time", "memory", "output", "processes", "file-size")
    },
    "crash": "crash",
}

Outcome = Literal["passed", "failed", "not-attempted"]
Role = Literal["answer", "extra", "given", "check", "test", "staff"]


@dataclass(frozen=True)
class Verdict:
    """How one test went. A student may see all of it."""

    outcome: Outcome
    mistake: str = ""  # a name from the hidden test, from checks.verdicts, or of a limit
    hint: str = ""  # Markdown
    error: str = ""  # the built-in type of an error in the student's code
    line: str = ""  # the student's own line that raised it


@dataclass(frozen=True)
class Note:
    """Something for staff to know, in a sentence that may quote the student's text.

    repair    the notebook was mended, beyond doubt
    guess     it was mended by a guess; the score waits for a person
    reach     its code tampers with the tests; the score waits for a person
    trouble   a guide or this machine may be at fault; the score waits for a person
    limit     a cell hit a limit or ended the kernel
    overtime  the notebook ran out of time, so tests went unrun; the score waits for a person
    changed   an answer changed after it was marked; the mark waits for a person
    override  a mark by hand hides an automatic score that has changed
    """

    kind: Literal["repair", "guess", "reach", "trouble", "limit", "overtime", "changed", "override"]
    text: str
    grade: str = ""  # the grade id that a person resolves in the formgrader, if the score waits


@dataclass(frozen=True)
class Version:
    """An answer that the student also wrote and that was not graded, for staff to choose from."""

    task: str
    text: str
    scores: dict[str, float | None]  # what the task's tests give it, by grade id


@dataclass(frozen=True)
class GradingRecord:
    work: str  # digest of the submitted files
    edition: str  # of the assignment's source
    grader: str  # of the grader's code and settings
    problem: str = ""  # why there is no score, for student and staff
    verdicts: dict[str, Verdict] = field(default_factory=dict)  # by a scored test's grade id
    scores: dict[str, float | None] = field(default_factory=dict)  # automatic, by grade id
    answers: dict[str, str] = field(default_factory=dict)  # digests, by task id
    notes: tuple[Note, ...] = ()
    versions: tuple[Version, ...] = ()
    confinement: str = ""  # how the code was confined: "none" if it was not, "" if unrecorded

    def stored(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}

    @classmethod
    def of(cls, notebook: Notebook) -> "GradingRecord | None":
        """None for a notebook that leaklab did not grade."""
        stored = dict(notebook["metadata"].get("leaklab", {}).get("record", {}))
        if not stored:
            return None
        if stored.pop("format") > FORMAT:
            raise UserError("This course was graded by a newer leaklab. Upgrade leaklab.")
        stored["verdicts"] = {name: Verdict(**v) for name, v in stored["verdicts"].items()}
        stored["notes"] = tuple(Note(**note) for note in stored["notes"])
        stored["versions"] = tuple(Version(**each) for each in stored.get("versions", ()))
        return cls(**stored)
