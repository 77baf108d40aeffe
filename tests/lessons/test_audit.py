"""The audit notebook's own code gives the figures that its prose relies on."""

import numpy as np
import pytest
from own_course import ROOT, run, run_lesson, solutions, source, verdicts
from sklearn.model_selection import KFold, cross_val_score

from leaklab.course.bank import read_bank
from leaklab.course.tasks import tasks_of


@pytest.fixture(scope="module")
def lesson():
    return run_lesson("05-audit")


def test_the_clipping_leak_flatters_hurts_or_changes_nothing(lesson):
    _, printed = lesson
    text = printed["leak_points-shown"]
    assert "flatters (3, 7): clean error 2.00, leaked 0.00" in text
    assert "hurts (3, 5): clean error 0.00, leaked 2.00" in text
    assert text.endswith("clean error 1.00, leaked 1.00")


def test_the_audited_fold_has_z_8_when_clean_and_1_470_when_leaked(lesson):
    _, printed = lesson
    assert "Clean z 8.000, leaked z 1.470" in printed["fold_z-shown"]
    assert "mean 4.000 and sd 4.082" in printed["fold_z-shown"]


def test_dividing_by_n_gives_9_798_and_1_697_and_is_named():
    slip, names = solutions("05-audit")["fold_z"].replace("ddof=1", "ddof=0"), {"np": np}
    run(slip, names)
    assert names["fold_z"](np.array([1, 2, 3]), 10) == pytest.approx((9.798, 1.697), abs=5e-4)
    assert list(dict(verdicts("05-audit", task("fold_z"), slip)).values()) == ["population-sd"]


def test_the_scaling_leak_flatters_73_shuffles_and_hurts_127(lesson):
    names, printed = lesson
    assert "flattered 73 shuffles and hurt 127." in printed["shuffles-shown"]
    assert np.mean(abs(names["leaked_maes"] - names["clean_maes"]) < 0.5) > 0.8


def test_the_shuffles_neighbours_in_numpy_agree_with_scikit_learn(lesson):
    names, _ = lesson
    model = names["make_pipeline"](names["StandardScaler"](), names["KNeighborsRegressor"]())
    folds = KFold(5, shuffle=True, random_state=7)
    scores = cross_val_score(
        model, names["X"], names["y"], cv=folds, scoring="neg_mean_absolute_error"
    )
    assert names["clean_maes"][7] == pytest.approx(-scores.mean())


def test_the_record_misses_only_the_choice_and_the_probes_only_the_linear_model(lesson):
    names, _ = lesson
    on_record, by_probe = ("".join(found.index[found]) for _, found in names["audit"].items())
    assert (on_record, by_probe) == ("bcde", "bcdf")


def test_the_best_score_is_a_little_better_than_the_nested_one(lesson):
    _, printed = lesson
    assert "colleague's score: 46.07 The honest score: 46.41" in printed["nested_mae-shown"]


def task(name):
    return next(task for task in tasks_of(source("05-audit")) if task.id == name)


@pytest.mark.parametrize(
    ("name", "mistake"),
    [
        ("leaks", "probes-only-targets"),
        ("leaks", "probes-only-features"),
        ("leaks", "first-fold-only"),
        ("nested_mae", "scales-first"),
        ("nested_mae", "not-standardised"),
        ("nested_mae", "negative-sign"),
        ("nested_mae", "errors-pooled"),
        ("nested_mae", "chosen-once"),
    ],
)
def test_one_slip_costs_one_test_cell(name, mistake):
    bank = read_bank(ROOT / "answers" / "05-audit")
    sample = next(sample for sample in bank[name] if sample.label == mistake)
    named = [found for _, found in verdicts("05-audit", task(name), sample.text) if found]
    assert named == [mistake]
