"""Assignments made at random from ordinary idioms get stock nbgrader's score in every cell."""

from random import Random

import pytest
from authoring import Desk, answer, given, scored, task_cell, written
from idioms import FILES, IDIOMS, SETUP
from stock import differences, scores

from leaklab.course.bank import filled
from leaklab.course.tasks import is_answer

NOTEBOOKS = ("hw", "more")
STUDENTS = 5


def cells_for(name, idiom):
    def named(text):
        return text.replace("Q", name)

    yield from [given(named(idiom.before), f"{name}-before")] if idiom.before else ()
    yield answer(name, named(idiom.right))
    yield from (scored(f"{name}-{n}", named(text), 2) for n, text in enumerate(idiom.tests))
    yield from [given(named(idiom.after), f"{name}-after")] if idiom.after else ()


def answers_for(idioms, rng):
    """Right, wrong or left as a stub."""
    chosen = {
        name: rng.choice([idiom.right, rng.choice(idiom.wrong), rng.choice(idiom.wrong), None])
        for name, idiom in idioms.items()
    }
    answers = {name: text.replace("Q", name) for name, text in chosen.items() if text}
    return answers | ({"why": "Because."} if rng.random() < 0.5 else {})


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_no_score_differs_from_stocks(tmp_path, seed):
    rng = Random(seed)
    shuffled = [(name.replace("-", "_") + "_", idiom) for name, idiom in IDIOMS.items()]
    rng.shuffle(shuffled)
    parts = {name: dict(shuffled[n :: len(NOTEBOOKS)]) for n, name in enumerate(NOTEBOOKS)}
    ours = Desk.at(tmp_path / "ours")
    for name, idioms in parts.items():
        cells = [cell for each in idioms.items() for cell in cells_for(*each)]
        # Many authors ask two things, and only then test both.
        at = rng.choice([n for n, cell in enumerate(cells) if is_answer(cell)]) + 1
        cells.insert(at, answer("second", "second = 2"))
        for by_hand in (written("why", "So it is."), task_cell("drawn", "Draw it.")):
            cells.insert(rng.randrange(len(cells)), by_hand)
        ours.write(f"{name}.ipynb", [given(SETUP, "setup"), *cells])
    for name, text in FILES.items():
        ours.write(name, text)
    stock = ours.copy_to(tmp_path / "stock")
    (stock.root / "nbgrader_config.py").write_text("")
    stock.nbgrader("generate_assignment", "hw")
    ours.leaklab("release")

    for student in range(STUDENTS):
        work = {name: answers_for(idioms, rng) for name, idioms in parts.items()}
        for folder in (stock, ours):
            for handout in folder.handout("hw").assignment.handouts:
                notebook = filled(handout.release, work[handout.name])
                folder.hand_in(f"s{student}", "hw", notebook, handout.source_path.name)
    stock.nbgrader("autograde", "hw")
    ours.leaklab("grade")
    assert differences(stock, ours) == {}
    assert {None, 0, 2} < set(scores(stock).values())
