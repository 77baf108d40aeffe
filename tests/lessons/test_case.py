"""The case is made anew from each seed, is fair to honest work, and names each leak."""

import importlib
import os
import re
import shutil
import subprocess
import sys

import calibration
import pandas as pd
import pytest
from calibration import ROOT, claim, make, try_term, wrong
from judge import run_lesson

SOURCE = ROOT / "source" / "07-case"
SEEDS = range(3)  # one of each use


@pytest.fixture(scope="module")
def terms(tmp_path_factory):
    return [make(seed, tmp_path_factory.mktemp("case") / "07-case") for seed in SEEDS]


@pytest.fixture
def private(monkeypatch):
    monkeypatch.syspath_prepend(SOURCE / "private")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    return importlib.import_module


def contents(folder):
    files = (path for path in folder.rglob("*.*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(folder): path.read_bytes() for path in files}


def test_seed_zero_makes_the_committed_files_whatever_term_came_before(terms, tmp_path):
    folder = shutil.copytree(terms[1].folder, tmp_path / "07-case")
    environment = os.environ | {"LEAKLAB_SEED": "0"}
    subprocess.run([sys.executable, "private/make.py"], cwd=folder, env=environment, check=True)
    assert contents(folder) == contents(SOURCE)


def test_the_lesson_prints_its_figures():
    names, printed = run_lesson("07-case")
    assert "With no model at all: 8.6" in printed["workflow-shown"]
    assert list(names["promises"].values()) == pytest.approx([8.6, 5.3, 2.4], abs=0.06)


@pytest.mark.parametrize("seed", SEEDS)
def test_honest_work_earns_everything_and_each_leak_is_named(terms, seed):
    others = [term for term in terms if term.seed != seed]
    found = list(try_term(terms[seed], others))
    assert [name for group, name, _ in found if group == "unfair"] == []
    points = {name: figure for group, name, figure in found if group == "points"}
    assert points.pop("guessed estimate") == points.pop("naming everything") == 0
    assert max(points.values()) <= 3


@pytest.mark.slow
def test_fifty_terms_are_fair():
    assert not calibration.main(50)


@pytest.mark.parametrize("seed", SEEDS[1:])
def test_the_colleague_claims_far_less_than_comes_true(terms, seed):
    assert claim(terms[seed]) < 0.6


@pytest.mark.parametrize("seed", SEEDS)
def test_the_dictionary_explains_every_column_and_no_fresh_row_is_released(terms, seed):
    folder = terms[seed].folder
    table, fresh = (pd.read_csv(folder / name) for name in ("clinic.csv", "private/fresh.csv"))
    entries = re.findall(r"(?m)^\| `(\w+)`", (folder / "dictionary.md").read_text(encoding="utf-8"))
    assert entries == list(table) == list(fresh)
    assert table["visit_date"].max() < fresh["visit_date"].min()
    assert not fresh["record"].isin(table["record"]).any()
    new_sites = ~fresh["site"].isin(table["site"])
    assert (new_sites == (terms[seed].truth["split_by"] == "site")).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_the_model_note_keeps_to_its_limit_and_names_the_late_columns(terms, seed):
    note = terms[seed].solutions["sign_off"].partition("===")[0]
    assert len(note.split()) <= 150
    assert re.findall(r"`(\w+)`", note) == terms[seed].truth["late_columns"]


@pytest.mark.parametrize(
    ("found", "false", "points"),
    [(3, 0, 2), (2, 0, 1), (3, 1, 1), (2, 1, 0), (3, 2, 0), (1, 0, 0), (0, 0, 0)],
)
def test_a_false_alarm_cancels_one_of_three_findings(terms, found, false, points):
    named = terms[0].truth["late_columns"][:found] + ["age", "sex"][:false]
    assert terms[0].mark({"late_columns": f"late_columns = {named}"}, "late").points == points


def test_a_promise_that_a_late_column_broke_is_blamed_on_it(terms):
    marked = terms[0].mark({"fit_predictor": wrong("fit_predictor", "uses-late-column")})
    assert marked.failed["estimate_mae-comes-true"] == "uses-late-column"


def test_a_name_is_late_in_one_term_and_fair_in_another(private):
    plans = [private("plan").plan_for(seed) for seed in range(100)]
    late = {name for plan in plans for name in plan.late_columns}
    assert late <= {name for plan in plans for name in plan.known_columns}
    assert len({(*plan.late_columns, plan.faults) for plan in plans}) > 95


def test_an_unfair_draw_is_drawn_again_and_a_hopeless_seed_is_refused(private, monkeypatch):
    generator, plan = private("make"), private("plan").plan_for(0)
    past, fresh = generator.fair_draw(plan)
    assert list(generator.objections(plan, past, fresh)) == []
    fresh.table[plan.outcome.name] += 5
    assert "an honest estimate does not come true" in generator.objections(plan, past, fresh)

    monkeypatch.setattr(private("fairness"), "OF_BASELINE", 0.1)
    monkeypatch.setattr(generator, "DRAWS", 2)
    with pytest.raises(SystemExit, match="Seed 0 makes no fair case"):
        generator.fair_draw(plan)
