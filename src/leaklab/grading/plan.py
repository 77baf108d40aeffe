"""Turn a rebuilt notebook into the requests that a kernel is to run."""

from leaklab.course.tasks import grade_id, is_demonstration
from leaklab.grading.answer_key import AnswerKey
from leaklab.grading.code import read_code
from leaklab.grading.rebuild.assemble import Part
from leaklab.sandbox.plan import Plan, Request


def plan(key: AnswerKey, parts: list[Part], *, skip_demonstrations: bool) -> Plan:
    skipped = _unneeded_demonstrations(key, parts) if skip_demonstrations else set()
    cells: dict[int, Request] = {}
    hidden: dict[int, Request] = {}
    for index, part in enumerate(parts):
        if not part.is_code or part.is_stub or index in skipped:
            continue
        kind = "student" if part.is_students else "course"
        cells[index] = {"kind": kind, "name": f"<cell {index}>", "code": part.text}
        if part.role == "test" and part.place is not None:
            id = grade_id(key.cells[part.place])
            test = key.tests[id]
            cells[index] |= {
                "code": test.visible,
                "scored": bool(read_code(test.visible).statements),
            }
            if test.hidden:
                answers = sorted(
                    {*key.deliverables.get(part.task, ()), *_data_of(parts, part.task)}
                )
                cells[index] |= {"snapshot": id, "answers": answers}
                name = f"<hidden {index}>"
                hidden[index] = {"kind": "hidden", "name": name, "code": test.hidden, "test": id}
    return Plan(cells, hidden)


def _data_of(parts: list[Part], task: str) -> set[str]:
    """The student's own variables that a task's answer reads."""
    own = [(part.task, read_code(part.text)) for part in parts if part.is_code and part.is_students]
    read = {name for owner, code in own if owner == task for name in code.uses}
    return {name for _, code in own for name in (code.binds - code.defines) & read}


def _unneeded_demonstrations(key: AnswerKey, parts: list[Part]) -> set[int]:
    running = [part for part in parts if part.is_code and not part.is_stub]
    shows = [p for p in running if p.place is not None and is_demonstration(key.cells[p.place])]
    own = [read_code(part.text) for part in running if part.is_students]
    wanted = {name for code in own for name in code.needs}
    unneeded = set()
    for part in reversed(shows):
        code = read_code(part.text)
        if code.binds & wanted:
            wanted |= code.needs
        elif part.role == "given":
            unneeded.add(parts.index(part))
    return unneeded
