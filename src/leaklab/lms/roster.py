"""Give each person in a download one safe student id, and enter them in nbgrader's roster."""

import hashlib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from nbgrader import api

from leaklab.course.folder import Assignment
from leaklab.errors import UserError
from leaklab.lms.origin import origins
from leaklab.lms.systems import Lms

# An id is a folder's name on any system, and nbgrader puts it unescaped in pages and globs.
_SAFE = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))[^\W_](?:[\w.@ -]*\w)?", re.I)
_LONGEST_ID = 100  # bytes


@dataclass(frozen=True)
class Person:
    """What a download or a sheet says of a student."""

    key: str  # as in `Upload`
    name: str = ""
    email: str = ""
    logins: tuple[str, ...] = ()  # other ids by which a roster may know them

    @property
    def handles(self) -> list[str]:
        return [handle for handle in (self.email, *self.logins) if handle]


def enrol(
    gradebook: api.Gradebook, assignment: Assignment, lms: Lms, people: Sequence[Person]
) -> dict[str, str]:
    """Student ids by key. The roster changes in one transaction."""
    roster = _Roster(gradebook, assignment, lms)
    earlier = {origin.key: id for id, origin in origins(assignment).items() if origin.lms == lms}
    roster.claimed.update(earlier.values())
    # An address or a login that two people share tells neither from the other.
    uses = Counter(handle for person in people for handle in set(map(fold, person.handles)))
    ids = {}
    for person in people:
        handles = [handle for handle in person.handles if uses[fold(handle)] == 1]
        id = earlier.get(person.key)
        if id is None:
            id = roster.id_for(person, handles)
        elif handles and id == placeholder(person.key) and not _is_graded(assignment, id):
            id = roster.rename(id, roster.id_for(person, handles))
        ids[person.key] = id
        roster.enter(id, person)
    gradebook.db.commit()
    return ids


def placeholder(participant: str) -> str:
    """The id of a Moodle student whom no worksheet has named."""
    return f"participant-{participant}"


class _Roster:
    def __init__(self, gradebook: api.Gradebook, assignment: Assignment, lms: Lms) -> None:
        self.session, self.assignment, self.lms = gradebook.db, assignment, lms
        self.rows = {row.id: row for row in gradebook.students}
        self.known = {*self.rows, *assignment.course.matching("submitted", "*", assignment.name)}
        self.folded = set(map(fold, self.known))
        self.claimed: set[str] = set()  # by someone's work on this assignment
        self.by_lms_id, self.by_handle = defaultdict(list), defaultdict(list)
        for id, row in self.rows.items():
            self.by_lms_id[row.lms_user_id].append(id)
            for handle in {fold(id), fold(row.email or id)}:
                self.by_handle[handle].append(id)

    def id_for(self, person: Person, handles: list[str]) -> str:
        key = person.key
        same = self.by_lms_id[key] if self._has_lasting_id(person) else []
        same = same or [id for handle in handles for id in self.by_handle[fold(handle)]]
        same = sorted({id for id in same if _is_safe(id) and self._may_be(id, person)})
        if len(same) > 1:
            raise UserError(
                f"{self.lms}'s {person.name or key!r} fits both {same[0]} and {same[1]} in the "
                "roster. Correct one with `nbgrader db student add`."
            )
        if same:
            return same[0]
        if self.lms is Lms.MOODLE:
            key = handles[0].lower() if handles else placeholder(key)
        id = key
        while not (_is_safe(id) and self._is_free(id, person)):
            digest = hashlib.sha256(id.encode(errors="surrogateescape")).hexdigest()[:8]
            letters = unicodedata.normalize("NFKD", key).encode("ascii", "ignore").decode()
            id = "-".join([*re.findall("[a-z0-9]+", letters[:40].lower()), digest])
        return id

    def enter(self, id: str, person: Person) -> None:
        """Fill in what the roster lacks. What an instructor has entered stands."""
        self.claimed.add(id)
        self.folded.add(fold(id))
        if id not in self.rows:
            self.rows[id] = api.Student(id=id)
            self.session.add(self.rows[id])
        row, (first, last) = self.rows[id], _split(_inert(person.name))
        # Canvas's zip runs a name together, so its sheet may improve on that.
        if not row.first_name and (first or not row.last_name):
            row.first_name, row.last_name = first or None, last or None
        row.email = row.email or _inert(person.email) or None
        if self._has_lasting_id(person):
            row.lms_user_id = row.lms_user_id or _inert(person.key)

    def rename(self, old: str, new: str) -> str:
        """Move work that is not graded yet to the student whom a worksheet has now named."""
        source, target = self.assignment.submitted(old), self.assignment.submitted(new)
        if target.exists():
            return old
        target.parent.mkdir(parents=True, exist_ok=True)
        source.rename(target)
        if not any(source.parent.iterdir()):
            source.parent.rmdir()
        if old in self.rows and not self.rows[old].submissions:
            self.session.delete(self.rows.pop(old))
        return new

    def _has_lasting_id(self, person: Person) -> bool:
        is_anonymous = self.lms is Lms.CANVAS and not person.key.isdecimal()
        return self.lms not in (Lms.MOODLE, Lms.PLAIN) and not is_anonymous

    def _may_be(self, id: str, person: Person) -> bool:
        lms_id = self.rows[id].lms_user_id if id in self.rows else None
        is_numbered = self.lms in (Lms.CANVAS, Lms.BRIGHTSPACE)
        return id not in self.claimed and not (is_numbered and lms_id not in (None, person.key))

    def _is_free(self, id: str, person: Person) -> bool:
        return self._may_be(id, person) if id in self.known else fold(id) not in self.folded


def _is_graded(assignment: Assignment, student: str) -> bool:
    return any(handout.autograded(student).exists() for handout in assignment.handouts)


def _is_safe(id: str) -> bool:
    return bool(
        _SAFE.fullmatch(id)
        and unicodedata.is_normalized("NFC", id)
        and len(id.encode()) <= _LONGEST_ID
    )


def fold(text: str) -> str:
    """Ids that fold alike would be one folder on macOS or Windows."""
    return unicodedata.normalize("NFKC", text).upper().casefold()


def _inert(text: str) -> str:
    """The formgrader writes names into its pages as they are."""
    kept = (c for c in " ".join(text.split()) if c.isprintable() and c not in "<>")
    return unicodedata.normalize("NFC", "".join(kept))[:128]


def _split(name: str) -> tuple[str, str]:
    """First and last name, from "Last, First" or "First Last"."""
    if "," in name:
        last, _, first = name.partition(",")
    else:
        first, _, last = name.rpartition(" ")
    return first.strip(), last.strip()
