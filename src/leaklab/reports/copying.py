"""Find pairs of students who share what few others wrote. It is for staff, and changes no score.

Each student's work is cut into phrases. One that is in the notebook itself, or that more than a
few students used, says nothing. So the pairs to weigh grow with the class, not with its square.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

from leaklab.course.folder import Handout
from leaklab.course.tasks import Task
from leaklab.markup import PICTURE
from leaklab.reports.progress import is_named
from leaklab.reports.shown import Shown, shown_by_task
from leaklab.scores.results import Result, Student, TaskResult

Kind = Literal["text", "comments", "wrong answer", "code"]

_LONGEST = 10_000  # characters compared of one answer
_PHRASE = {"text": 5, "comments": 4}  # words
_ENOUGH = {"text": 16, "comments": 4}  # shared phrases: a run of 20 words, or of 7
_SHARE_OF_TEXT = 0.3  # of the shorter answer's phrases
_TRIVIAL_CODE, _SHORT_CODE, _LONG_CODE = 6, 12, 60  # tokens
_WORD = re.compile(r"\w+")
_REMARK = re.compile(r"""#.*|("{3}|'{3})(?s:.*?)(?:\1|\Z)""")  # a comment or a docstring
_TOKEN = re.compile(r"\.?\w+|\S")


@dataclass(frozen=True, eq=False)
class _Piece:
    """One student's writing of one kind, for one task."""

    student: Student
    task: Task
    kind: Kind
    text: str  # to show
    phrases: frozenset[int]  # hashed; code is one phrase, the whole of it
    weight: float = 1.0


@dataclass(frozen=True)
class Likeness:
    task: Task
    kind: Kind
    sides: list[list[tuple[str, bool]]]  # each student's text, in stretches that are shared or not


@dataclass(frozen=True)
class Pair:
    students: tuple[Student, Student]
    likenesses: list[Likeness]


def alike_pairs(
    handout: Handout, scored: Sequence[Result], groups: Mapping[str, str], most: int
) -> tuple[list[Pair], int]:
    """The likeliest pairs, and how many there are. Students in one of `groups` count as one."""
    results = list({groups.get(r.student.id) or (r.student.id,): r for r in scored}.values())
    given = "\n".join(cell["source"] for cell in handout.release["cells"])
    reader = _Reader(given)
    owners: dict[tuple[str, Kind, int], list[_Piece]] = defaultdict(list)
    for result in results:
        for piece in reader.pieces(result, shown_by_task(handout, result.student.id)):
            for phrase in piece.phrases:
                owners[piece.task.id, piece.kind, phrase].append(piece)
    few = max(3, min(len(results) // 4, max(5, len(results) // 100)))
    rare = (pieces for pieces in owners.values() if len(pieces) <= few)
    shared = Counter(pair for pieces in rare for pair in combinations(pieces, 2))

    weights: dict[tuple[Student, Student], float] = defaultdict(float)
    evidence = defaultdict(list)
    for (one, other), count in shared.items():
        if weight := _weight(one, other, count):
            weights[one.student, other.student] += weight
            evidence[one.student, other.student].append((one, other))
    listed = sorted((pair for pair in weights if weights[pair] >= 1), key=lambda p: -weights[p])
    places = {task.id: place for place, task in enumerate(handout.tasks)}
    for pair in listed[:most]:
        evidence[pair].sort(key=lambda pieces: (places[pieces[0].task.id], pieces[0].kind))
    return [Pair(p, [_likeness(*each) for each in evidence[p]]) for p in listed[:most]], len(listed)


class _Reader:
    def __init__(self, given: str) -> None:
        self._phrases = {kind: set(_phrases(given, size)) for kind, size in _PHRASE.items()}
        self._lines = set(map(str.strip, given.splitlines()))

    def pieces(self, result: Result, work: Mapping[str, Shown]) -> Iterator[_Piece]:
        for each in result.tasks:
            blocks = work[each.task.id].answer
            prose, code = (
                PICTURE.sub("", "\n\n".join(b.content for b in blocks if b.kind == kind))[:_LONGEST]
                for kind in ("markdown", "code")
            )
            remarks = "\n".join(found[0] for found in _REMARK.finditer(code))
            yield self._wording(result.student, each.task, "text", prose, prose)
            yield self._wording(result.student, each.task, "comments", remarks, code)
            if each.attempted and (piece := self._code(result.student, each, code)):
                yield piece

    def _wording(self, student: Student, task: Task, kind: Kind, text: str, shown: str) -> _Piece:
        # Lines that the notebook came with would make new phrases with their neighbours.
        own = "\n".join(line for line in text.splitlines() if line.strip() not in self._lines)
        phrases = frozenset(_phrases(own, _PHRASE[kind])) - self._phrases[kind]
        return _Piece(student, task, kind, shown, phrases)

    def _code(self, student: Student, each: TaskResult, code: str) -> _Piece | None:
        """With the student's own names made alike, since a copier changes those first."""
        lines = _REMARK.sub("", code).splitlines()
        tokens = _TOKEN.findall("\n".join(line for line in lines if not line.startswith("def ")))
        bound = {
            one for one, after in zip(tokens, tokens[1:]) if after == "=" and one.isidentifier()
        }
        numbers: dict[str, int] = {}
        shape = tuple(
            numbers.setdefault(token, len(numbers)) if token in bound else token for token in tokens
        )
        mistakes = [v.mistake for v in each.verdicts.values() if v.outcome == "failed"]
        if not mistakes:
            kind: Kind = "code"
            weight = 0.25 if len(tokens) >= _LONG_CODE else 0.0
        else:
            # A mistake with a name was foreseen, so students also come to it by themselves.
            long, slight = (
                (_LONG_CODE, 0.25) if any(map(is_named, mistakes)) else (_SHORT_CODE, 0.5)
            )
            kind, weight = "wrong answer", 1.0 if len(tokens) >= long else slight
        is_telling = weight and len(tokens) >= _TRIVIAL_CODE
        phrases = frozenset([hash(shape)])
        return _Piece(student, each.task, kind, code, phrases, weight) if is_telling else None


def _phrases(text: str, size: int) -> Iterator[int]:
    words = [word.casefold() for word in _WORD.findall(text)]
    return map(hash, zip(*(words[start:] for start in range(size))))


def _weight(one: _Piece, other: _Piece, shared: int) -> float:
    """A pair is listed when its weights come to 1."""
    if one.kind not in _ENOUGH:
        return min(one.weight, other.weight)
    shorter = min(len(one.phrases), len(other.phrases))
    if one.kind == "text":
        return (
            shared / _ENOUGH["text"]
            if shared >= max(_ENOUGH["text"], _SHARE_OF_TEXT * shorter)
            else 0
        )
    return min(shared / _ENOUGH["comments"], 2) if shared > 1 else 0


def _likeness(one: _Piece, other: _Piece) -> Likeness:
    both = one.phrases & other.phrases
    return Likeness(one.task, one.kind, [_stretches(piece, both) for piece in (one, other)])


def _stretches(piece: _Piece, shared: frozenset[int]) -> list[tuple[str, bool]]:
    text, size = piece.text, _PHRASE.get(piece.kind)
    if size is None:
        return [(text, False)]
    words, found, done = list(_WORD.finditer(text)), [], 0
    for start, phrase in enumerate(_phrases(text, size)):
        if phrase in shared:
            begin, end = max(done, words[start].start()), words[start + size - 1].end()
            found += [(text[done:begin], False), (text[begin:end], True)]
            done = end
    return [stretch for stretch in (*found, (text[done:], False)) if stretch[0]]
