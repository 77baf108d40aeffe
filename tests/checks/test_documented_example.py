"""The task that docs/writing-tasks.md builds works as that page says."""

import re
from textwrap import indent

import pytest
from mutate import mutants
from own_course import ROOT, run, source

from leaklab.checks import Failure
from leaklab.checks.answers import SEED_VARIABLE
from leaklab.checks.verdicts import GENERAL_HINTS
from leaklab.course.bank import read_bank
from leaklab.course.tasks import grade_id

PAGE = (ROOT / "docs" / "writing-tasks.md").read_text(encoding="utf-8")
SOLUTION, CHECK, HIDDEN, MISTAKE, BANK = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
WITH_MISTAKE = HIDDEN.replace("mistakes=[\n", f"mistakes=[\n{indent(MISTAKE, ' ' * 12)},")


def answered(answer):
    (helper,) = (cell for cell in source("05-audit")["cells"] if grade_id(cell) == "checking")
    names = {}
    for text in (helper["source"], "import numpy as np", answer):
        run(text, names)
    return names


def verdict(answer, test):
    try:
        run(test, answered(answer))
    except Failure as failure:
        return failure.name
    return None


def test_the_solution_passes_and_no_mutant_does():
    assert "passes" in run(CHECK, answered(SOLUTION))
    assert verdict(SOLUTION, HIDDEN) is None
    assert all(verdict(text, HIDDEN) for text in mutants(SOLUTION).values())


@pytest.mark.parametrize("seed", ["0", "1", "2"])
def test_the_samples_get_their_verdicts_once_the_mistake_is_added(seed, tmp_path, monkeypatch):
    monkeypatch.setenv(SEED_VARIABLE, seed)
    (tmp_path / "rescale.py").write_text(BANK, encoding="utf-8")
    samples = read_bank(tmp_path)["rescale"]
    assert [verdict(sample.text, WITH_MISTAKE) for sample in samples] == [
        None,
        None,
        *(sample.label for sample in samples[2:]),
    ]
    assert all("passes" in run(CHECK, answered(sample.text)) for sample in samples[:2])


def test_the_page_lists_every_general_verdict():
    assert [name for name in GENERAL_HINTS if f"`{name}`" not in PAGE] == []
