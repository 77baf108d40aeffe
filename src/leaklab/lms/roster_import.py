"""Enter a class list in the roster, so that nobody is there twice."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from leaklab.course.folder import Course
from leaklab.errors import UserError
from leaklab.lms.class_list import ClassList, Listed
from leaklab.lms.identity import Person, fold, names_agree, told_apart
from leaklab.lms.roster import Roster, is_placeholder, placeholder


@dataclass
class Entered:
    new: int = 0
    updated: int = 0
    unchanged: int = 0
    renamed: list[tuple[str, str]] = field(default_factory=list)  # the list's id, and the course's
    doubtful: list[tuple[Listed, str]] = field(default_factory=list)  # left out; whom they may be
    unlisted: list[str] = field(default_factory=list)  # in the course, and not in the list


def enter_class(course: Course, class_list: ClassList) -> Entered:
    """Nobody is removed, and no id changes. A list that contradicts the roster changes nothing."""
    listed, entered = _once_each(class_list), Entered()
    with course.gradebook() as gradebook:
        roster = Roster(gradebook, course)
        found: dict[str, Listed] = {}
        for each in listed:
            if (id := _id_of(roster, class_list, each)) and found.setdefault(id, each) is not each:
                raise _conflict(class_list, each, f"and row {found[id].row} are both {id}")
        ids = {each.row: id for id, each in found.items()}
        unmatched = {id: person for id, person in roster.known.people.items() if id not in found}
        unpadded = {id.lstrip("0"): id for id in unmatched if id.isdecimal()}
        for each in listed:
            person, id = each.person, ids.get(each.row)
            alike = (
                p.key
                for p in roster.known.namesakes(person.name)
                if p.key in unmatched and _may_be(p, person)
            )
            # A spreadsheet drops the zeros that an id starts with.
            if not id and (other := next(alike, unpadded.get(person.key.lstrip("0")))):
                entered.doubtful.append((each, other))
                continue
            is_new, id = not id, id or roster.new_id(person.key)
            is_changed = roster.enter(id, person, overwrite=True)
            entered.new += is_new
            entered.updated += is_changed and not is_new
            entered.unchanged += not (is_changed or is_new)
            if id != person.key:
                entered.renamed.append((person.key, id))
        gradebook.db.commit()
    entered.unlisted = sorted(unmatched.keys() - {other for _, other in entered.doubtful})
    return entered


def _once_each(class_list: ClassList) -> list[Listed]:
    """A row may be repeated, but two people cannot have one id."""
    same: dict[tuple[str, str], list[Listed]] = defaultdict(list)
    for each in class_list.listed:
        same["id", fold(each.person.key)].append(each)
        if each.person.lms_id:
            same["LMS id", each.person.lms_id].append(each)
    for (kind, _), (first, *others) in same.items():
        for other in others:
            if other.person != first.person:
                raise _conflict(class_list, other, f"has the same {kind} as row {first.row}")
    once = [rows[0] for (kind, _), rows in same.items() if kind == "id"]
    people = told_apart([each.person for each in once])
    return [replace(each, person=person) for each, person in zip(once, people)]


def _id_of(roster: Roster, class_list: ClassList, listed: Listed) -> str | None:
    person, known = listed.person, roster.known.people
    same = roster.find(person)
    if person.key in same:
        return person.key
    if len(same) > 1:
        raise _conflict(class_list, listed, f"fits both {same[0]} and {same[1]} in the roster")
    if same:
        other = known[same[0]]
        # A typed LMS id can be mistyped, which shows only against a whole name in the roster.
        is_tied = "" != other.lms_id == person.lms_id and (
            person.is_numbered or not other.first_name
        )
        is_sure = is_tied or fold(other.key) == fold(person.key)
        if not (is_sure or names_agree(other.name, person.name)):
            fault = f"is {person.name!r}, but fits {other.key}, who is {other.name!r} in the roster"
            raise _conflict(class_list, listed, fault)
        return other.key
    unnamed = known.get(placeholder(listed.participant))
    return unnamed.key if unnamed and names_agree(unnamed.name, person.name) else None


def _may_be(known: Person, person: Person) -> bool:
    """Whether `known` came from a download that had nothing to tie them to the list by."""
    is_made_up = is_placeholder(known.key) or (known.key == known.lms_id and not person.lms_id)
    return is_made_up and not known.email


def _conflict(class_list: ClassList, listed: Listed, fault: str) -> UserError:
    return UserError(f"{class_list.path}, row {listed.row} {fault}. Nothing was changed.")
