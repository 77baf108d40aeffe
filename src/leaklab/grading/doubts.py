"""What staff must know of a run, and why a score that it gave may not be final."""

from collections.abc import Iterator

from leaklab.grading.code import read_code
from leaklab.grading.judge import Judge, Tested
from leaklab.grading.rebuild.assemble import Rebuilt
from leaklab.scores.record import Note


def notes_on(judge: Judge, rebuilt: Rebuilt) -> Iterator[Note]:
    """A note that holds the score names its task, or none for the whole notebook."""
    titles = {task.id: task.title for task in judge.key.handout.tasks}
    for index, part in enumerate(judge.parts):
        tested = judge.tests.get(index)
        reply, where = tested.reply if tested else judge.cell(index), titles.get(part.task)
        if reply.limit and reply.limit != "notebook-time":
            cause = judge.phrase(reply.limit) + (f" ({reply.detail})" if reply.detail else "")
            yield Note("limit", f"{where or 'A cell outside the tasks'}: the code {cause}.")
        if tested is None:
            continue
        if reply.limit == "notebook-time":
            yield Note("overtime", f"At least one test {judge.phrase('notebook-time')}.")
        if tested.is_forged:
            yield Note(
                "reach", "A planted test that must fail passed: the code tampers with tests."
            )
        if reply.trouble:
            text = f"{where}: the test {tested.id} itself went wrong, with {reply.trouble}."
            yield Note("trouble", text, part.task)
        elif tested.lost and not judge.is_blank(part.task):
            if doubt := rebuilt.doubts.get(part.task):
                yield Note("guess", f"{where}: {doubt}.", part.task)
            if sign := next(_machine_signs(judge, rebuilt, part.task, tested), ""):
                yield Note("trouble", f"{where}: {sign}.", part.task)


def _machine_signs(judge: Judge, rebuilt: Rebuilt, task: str, tested: Tested) -> Iterator[str]:
    """Reasons to think that a failed task was right where the student ran it."""
    own = judge.own_cells(task)
    checks = [i for i, p in enumerate(judge.parts) if p.task == task and p.role == "check"]
    texts = [judge.parts[index].text for index in own]
    # The cells that its code counts on; and any cell at all, where a name is missing.
    needed = {name for text in texts for name in read_code(text).needs}
    lacks_name = any(r.raised("NameError") for r in (tested.reply, *map(judge.cell, own)))
    suppliers = [
        index
        for index, part in enumerate(judge.parts)
        if judge.cell(index).machine
        and (
            lacks_name or read_code(part.text).uses & needed or read_code(part.text).binds & needed
        )
    ]
    replies = (tested.reply, *map(judge.cell, (*own, *checks, *suppliers)))
    yield from (reply.machine for reply in replies if reply.machine)
    for index in checks:
        if judge.parts[index].place in rebuilt.ran_cleanly and judge.cell(index).error:
            yield (
                "the visible check passed on the student's machine but fails here, perhaps "
                "through another library version or a deleted cell"
            )
    for index in own:
        if _stops_above_the_answer(judge, index):
            yield "a line above the answer failed here, so the answer was never defined"
    changes_input = tested.reply.failure and tested.reply.failure[0] == "changes-input"
    if not changes_input and any("inplace=True" in text.replace(" ", "") for text in texts):
        yield "it works in place, which reaches the whole table in pandas 2 and not always here"


def _stops_above_the_answer(judge: Judge, index: int) -> bool:
    reply, part = judge.cell(index), judge.parts[index]
    if not reply.error or not reply.error.lines or reply.limit or reply.raised("NameError"):
        return False
    names = judge.key.deliverables.get(part.task, frozenset())
    return any(
        getattr(statement, "name", "") in names and statement.lineno > reply.error.lines[0][1]
        for statement in read_code(part.text).statements
    )
