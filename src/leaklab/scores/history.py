"""Every change that a person makes to a score, in one table of ours in nbgrader's gradebook.

Rows are only added, and the newest for a place is what stands. A place is named, not numbered,
so it outlives nbgrader's own rows:

    notebook  student  task
    name      id       id     a mark, or the decision on a task's holds
    name      id       ""     the decision on holds of the whole notebook
    name      ""       id     everyone gets the task's points
    ""        id       ""     an adjustment of the student's total
"""

import json
from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

from nbgrader import api
from sqlalchemy import (
    Column,
    DateTime,
    Index,
    Integer,
    MetaData,
    String,
    Table,
    Text,
    func,
    insert,
    select,
    update,
)

from leaklab.scores.schemes import Item

TABLES = MetaData()
CHANGES = Table(
    "leaklab_change",
    TABLES,
    Column("id", Integer, primary_key=True),
    *(Column(name, String(128), nullable=False) for name in ("assignment", "notebook")),
    *(Column(name, String(128), nullable=False) for name in ("student", "task")),
    Column("who", Text, nullable=False),
    Column("why", Text, nullable=False),
    Column("at", DateTime, nullable=False),  # UTC
    Column("given", Text, nullable=False),  # JSON
    Index("leaklab_change_place", "assignment", "student", "notebook", "task"),
)


class Place(NamedTuple):
    assignment: str
    notebook: str
    student: str
    task: str


@dataclass(frozen=True)
class Author:
    who: str
    why: str = ""


@dataclass(frozen=True)
class Given:
    """All that people have given one place, and what they were looking at."""

    scores: dict[str, float] = field(default_factory=dict)  # by grade id
    extra: dict[str, float] = field(default_factory=dict)  # extra credit, by grade id
    comment: str = ""
    answer: str = ""  # digest of the answer and its points; "" if it is not known
    automatic: dict[str, float | None] = field(default_factory=dict)  # at the time
    worth: float = 0.0  # the task's points at the time
    items: tuple[Item, ...] = ()  # the mark scheme at the time, if it was used
    ticks: tuple[int, ...] = ()
    settles: tuple[str, ...] = ()  # kinds of hold
    work: str = ""  # digest of the files that those were settled for
    points: float | None = None  # of an adjustment, or of a gift to everyone

    @property
    def shown(self) -> tuple[dict[str, float], dict[str, float], str]:
        """The part that is also in nbgrader's rows."""
        return self.scores, self.extra, self.comment

    @property
    def score(self) -> float | None:
        return round(sum(self.scores.values()), 6) if self.scores else None


NOTHING = Given()


@dataclass(frozen=True)
class Change:
    id: int
    place: Place
    author: Author
    at: datetime
    given: Given


def lock(gradebook: api.Gradebook) -> None:
    """Keep other writers out until the commit, so that what is read from here on stays true."""
    gradebook.db.connection().execute(update(api.Course).values(id=api.Course.id))


def log(gradebook: api.Gradebook, place: Place, given: Given, author: Author) -> int:
    now = datetime.now(UTC).replace(tzinfo=None, microsecond=0)
    stored = {key: value for key, value in asdict(given).items() if value != getattr(NOTHING, key)}
    row = {**place._asdict(), **asdict(author), "at": now, "given": json.dumps(stored)}
    added: Any = gradebook.db.connection().execute(insert(CHANGES), row)
    return int(added.inserted_primary_key[0])


def changes(gradebook: api.Gradebook, after: int = 0, /, **equal: object) -> list[Change]:
    """Oldest first. `equal` narrows them by column."""
    query = select(CHANGES).where(CHANGES.c.id > after).filter_by(**equal).order_by(CHANGES.c.id)
    return list(map(_change, gradebook.db.execute(query)))


def standing(
    gradebook: api.Gradebook, assignment: str, notebook: str, students: Collection[str] | None
) -> list[Change]:
    """The newest change of each place that bears on a notebook: the class's, or some students'."""
    column = CHANGES.c
    newest = (
        select(func.max(column.id))
        .where(column.assignment == assignment, column.notebook.in_((notebook, "")))
        .group_by(column.student, column.notebook, column.task)
    )
    if students is not None:
        newest = newest.where(column.student.in_((*students, "")))
    return list(map(_change, gradebook.db.execute(select(CHANGES).where(column.id.in_(newest)))))


def newest_id(gradebook: api.Gradebook) -> int:
    return gradebook.db.scalar(select(func.max(CHANGES.c.id))) or 0


def _change(row: Any) -> Change:
    id, assignment, notebook, student, task, who, why, at, text = row
    stored = json.loads(text)
    stored["items"] = tuple(Item(**item) for item in stored.get("items", ()))
    stored |= {key: tuple(stored.get(key, ())) for key in ("ticks", "settles")}
    place = Place(assignment, notebook, student, task)
    return Change(id, place, Author(who, why), at, Given(**stored))
