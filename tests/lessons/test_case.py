"""The case is made anew from each seed, is fair to honest work, and names each leak."""

import importlib
import os
import re
import shutil
import subprocess
import sys
from collections import Counter

import pandas as pd
import pytest
from calibration import ROOT, calibrate, make, try_leaky_work, wrong
from own_course import run_lesson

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
    assert "With no model at all: 8.8" in printed["workflow-shown"]
    assert list(names["promises"].values()) == pytest.approx([8.9, 5.7, 2.6], abs=0.06)


@pytest.mark.parametrize("seed", SEEDS[1:])  # the bank's tests try seed 0
def test_the_model_answer_earns_everything_and_each_leak_is_named(terms, seed):
    assert [name for group, name, _ in try_leaky_work(terms[seed]) if group == "unfair"] == []


@pytest.mark.slow
def test_a_short_calibration_finds_every_use_fair(tmp_path):
    figures = calibrate(6, tmp_path)
    assert [name for group, name in figures if group == "unfair"] == []
    assert max(figures["colleague", "claim / honest promise"]) < 0.6
    best = {name: max(points) for (group, name), points in figures.items() if group == "points"}
    assert best.pop("guessed estimate") == best.pop("naming everything") == 0
    assert best.pop("constant model, honest estimate") == 3
    assert max(best.values()) < 17 / 2  # other terms' notebooks


def test_the_patients_are_plausible(terms, private):
    plan = private("plan").plan_for(0)
    table = pd.read_csv(terms[0].folder / "clinic.csv").replace(plan.gap_codes, float("nan"))
    total, ldl, hdl, triglycerides = (table[plan.names[key]] for key in ("s1", "s2", "s3", "s5"))
    assert not (ldl + hdl > total + 0.05).any()  # the rounding aside
    assert table["glucose_after"].corr(table["glucose"]) > 0.7
    assert set(table["metformin_mg"]) == set(range(0, 3000, 500))

    patient = table["date_of_birth"] + table["postcode"]
    returning = patient[patient.duplicated(keep=False)]
    assert (table["site"].groupby(returning).nunique() == 1).mean() > 0.9
    assert table[plan.forerunner].groupby(returning).nunique().max() == 1
    swings = triglycerides.groupby(returning).std() / triglycerides.groupby(returning).mean()
    assert 0.1 < swings.median() < 0.3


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


@pytest.mark.parametrize(("factor", "passes"), [(0.8, False), (1.22, True), (1.4, False)])
def test_a_promise_has_more_room_to_be_gloomy_than_to_flatter(terms, factor, passes):
    estimate = terms[0].solutions["estimate_mae"].replace("return np", f"return {factor} * np")
    marked = terms[0].mark({"estimate_mae": estimate}, "estimate_mae-comes-true")
    assert marked.points == (4 if passes else 0)


def test_a_name_is_late_in_one_term_and_fair_in_another(private):
    plans = [private("plan").plan_for(seed) for seed in range(100)]
    late = {name for plan in plans for name in plan.late_columns}
    assert late <= {name for plan in plans for name in plan.known_columns}
    assert len({(*plan.late_columns, plan.faults) for plan in plans}) > 95


def test_no_step_is_usually_faulty_or_usually_sound(private):
    faults = Counter(step for seed in range(100) for step in private("plan").plan_for(seed).faults)
    assert all(30 < faults[step] < 60 for step in private("plan").STEPS)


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
