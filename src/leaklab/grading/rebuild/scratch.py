"""Keep a student's scratch work from spoiling what is tested."""

from dataclasses import replace

from leaklab.grading.answer_key import AnswerKey
from leaklab.grading.code import BUILTINS, overwritten_by, read_code, statements_of
from leaklab.grading.rebuild.assemble import Part


def without_interference(key: AnswerKey, parts: list[Part]) -> list[Part] | None:
    """The parts without scratch statements that overwrite what the course or an answer made.

    Students run cells out of order, so such a statement may never have troubled them; but a later
    answer may just as well depend on it. Only running both ways tells. None if there are none.
    """
    quiet, made, answered = list(parts), set(BUILTINS), set()
    for index, part in enumerate(parts):
        if not part.runs:
            continue
        answered |= {part.task} if part.role == "test" else set()
        if part.role != "extra":
            made |= read_code(part.text).binds
            continue
        # A task's own answer is never tried two ways: that would reward hedging.
        open_names = key.deliverables.get(part.task, ()) if part.task not in answered else ()
        statements = statements_of(part.text)
        kept = [s for s in statements if not (overwritten_by(s) & made).difference(open_names)]
        if len(kept) < len(statements):
            quiet[index] = replace(part, text="\n".join(kept))
    return None if quiet == parts else quiet
