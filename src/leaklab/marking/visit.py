"""One request to the marking page: who is asking, for what, and what the reply is to say."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import quote, urlencode

from nbgrader import api

from leaklab.course.folder import Handout
from leaklab.errors import UserError
from leaklab.marking.pile import Pile
from leaklab.scores.history import Author

Form = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Where:
    """A page's address. Its `view` is "" (the overview), task, holds, one, or student."""

    root: str
    assignment: str = ""
    view: str = ""
    notebook: str = ""
    task: str = ""
    at: str = ""  # a student's handle; without one, the first card that waits
    find: str = ""  # a student's id, or part of a name
    names: str = ""  # show whose work it is
    everyone: str = ""  # not only this marker's share

    @classmethod
    def of(cls, root: str, assignment: str, query: Form) -> "Where":
        fields = ("view", "notebook", "task", "at", "find", "names", "everyone")
        return cls(root, assignment, **{name: query[name][-1] for name in fields if name in query})

    def to(self, view: str = "", **fields: str) -> "Where":
        """Another page. Names are hidden again there."""
        return Where(self.root, self.assignment, view, everyone=self.everyone, **fields)

    def toggled(self, name: str) -> "Where":
        return replace(self, **{name: "" if getattr(self, name) else "1"})

    def __str__(self) -> str:
        query = {k: v for k, v in vars(self).items() if v and k not in ("root", "assignment")}
        path = f"{self.root}/{quote(self.assignment, safe='')}".rstrip("/")
        return f"{path}?{urlencode(query)}" if query else path


@dataclass
class Visit:
    gradebook: api.Gradebook
    piles: list[Pile]
    where: Where
    marker: str  # the name that they mark under
    login: str  # their own, if the server tells its users apart
    form: Form = field(default_factory=dict)
    said: str = ""  # of what was done
    refusal: str = ""  # why it was not
    is_conflict: bool = False
    undo: dict[str, object] | None = None  # what to post, and where, to take it back
    changed: list[tuple[Handout, Collection[str] | None]] = field(default_factory=list)

    def value(self, name: str) -> str:
        return self.form[name][-1].replace("\r\n", "\n").strip() if self.form.get(name) else ""

    def author(self, why: str = "") -> Author:
        is_own = self.login in ("", self.marker)
        return Author(self.marker if is_own else f"{self.marker} ({self.login})", why)

    def pile(self, notebook: str) -> Pile:
        for pile in self.piles:
            if pile.handout.name == notebook:
                return pile
        raise UserError(f"{self.where.assignment} has no notebook {notebook!r}.")

    def refresh(self, students: Collection[str] | None = None) -> None:
        for pile in self.piles:
            pile.refresh(self.gradebook, students)
