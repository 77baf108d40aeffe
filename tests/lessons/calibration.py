"""Make the case under many seeds, and put honest and leaky work through its marking guides.

python tests/lessons/calibration.py 50 [FOLDER]

With a folder, a run that was stopped goes on where it was. Empty it after any change.
"""

import contextlib
import functools
import io
import json
import os
import runpy
import shutil
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from tqdm import tqdm

from leaklab.checks import Failure
from leaklab.course.bank import read_bank
from leaklab.course.tasks import grade_id, is_answer, marks, read_notebook

ROOT = Path(__file__).parents[2]
BANK = read_bank(ROOT / "answers" / "07-case")
FINDINGS = ("late_columns", "gap_codes", "split_by", "faulty_steps")
MISSED = {
    "overwritten": "overwritten-later",
    "still-counting": "still-counting",
    "not-back-yet": "recorded-later",
    "sent-away": "result-not-back",
}
# It passes every test of the model, and shows only in the promise.
FITTED_FIRST = """
def fit_predictor(training):
    columns = table.select_dtypes("number").columns.drop([OUTCOME, *late_columns])
    clean = lambda rows: rows[columns].replace(gap_codes, np.nan)
    neighbours = KNeighborsRegressor(weights="distance")
    model = make_pipeline(SimpleImputer(), StandardScaler(), neighbours)
    model.fit(clean(table), table[OUTCOME])
    return lambda rows: model.predict(clean(rows))
"""


def rights(task):
    return [sample for sample in BANK[task] if sample.right]


def wrong(task, label):
    return next(sample.text for sample in BANK[task] if sample.label == label)


def make(seed, folder):
    """Copy the assignment into `folder`, and run its generator there as a release does."""
    shutil.copytree(ROOT / "source" / "07-case", folder, dirs_exist_ok=True)
    with (
        contextlib.chdir(folder),
        patch.dict(os.environ, LEAKLAB_SEED=str(seed)),
        patch.dict(vars(sys), path=[str(folder / "private"), *sys.path], dont_write_bytecode=True),
    ):
        runpy.run_path("private/make.py", run_name="__main__")
    return Term(seed, folder)


@dataclass
class Marked:
    points: float
    lost: float
    failed: dict[str, str]  # the mistake's name, by test
    names: dict


class Term:
    """One seed's case."""

    def __init__(self, seed, folder):
        self.seed, self.folder = seed, folder
        self.truth = json.loads((folder / "private" / "truth.json").read_text(encoding="utf-8"))
        self.cells = read_notebook(folder / "case.ipynb")["cells"]
        self.solutions = {grade_id(c): c["source"] for c in self.cells if is_answer(c)}

    def mark(self, answers, tests=("",)):
        """Run the tests whose ids start as given, on the model answers with these in place."""
        marked = Marked(0, 0, {}, {"__name__": "notebook", "checking": None})
        with contextlib.chdir(self.folder), patch.dict(os.environ, LEAKLAB_SEED=str(self.seed)):
            for cell in self.cells:
                id, points = grade_id(cell), marks(cell).get("points")
                if cell["cell_type"] != "code":
                    continue
                if id in ("setup", "shared") or is_answer(cell):
                    exec(answers.get(id, cell["source"]), marked.names)
                    if id == "estimate_mae":
                        _remember_whole_table_calls(marked.names)
                elif points and id.startswith(tests):
                    try:
                        exec(cell["source"], marked.names)
                        marked.points += points
                    except Failure as failure:
                        marked.lost += points
                        marked.failed[id] = failure.name
        return marked

    def figures(self, marked):
        """The model's error over the baseline's, and the promise over the model's error."""
        fit, estimate, table = map(marked.names.get, ("fit_predictor", "estimate_mae", "table"))
        rows, late = (
            pd.read_csv(self.folder / f"private/{n}.csv") for n in ("fresh", "on_the_day")
        )
        outcomes = rows.pop(table.columns[-1])
        error = abs(np.ravel(fit(table)(rows.assign(**late))) - outcomes).mean()
        baseline = abs(table.iloc[:, -1].median() - outcomes).mean()
        return error / baseline, estimate(fit, table) / error


def _remember_whole_table_calls(names):
    """Several guides make the same slow calls. A sweep need make each only once."""
    fit, estimate, table = names["fit_predictor"], names["estimate_mae"], names["table"]
    whole = functools.cache(lambda: fit(table.copy()))
    promise = functools.cache(lambda: estimate(fit, table.copy()))
    names["fit_predictor"] = own = lambda rows: whole() if len(rows) == len(table) else fit(rows)
    names["estimate_mae"] = lambda other, rows: promise() if other is own else estimate(other, rows)


def honest_work(term):
    """Each right model, with an estimate and findings that rotate from seed to seed."""
    for number, model in enumerate(rights("fit_predictor")):
        # Seeds three apart have the same use, so each use meets every pairing.
        turn = number + term.seed // 3
        samples = {task: rights(task)[turn % len(rights(task))] for task in FINDINGS}
        estimate = rights("estimate_mae")[turn % len(rights("estimate_mae"))]
        findings = {task: sample.text for task, sample in samples.items()}
        yield model, estimate, findings
        if model.label == "ridge" and term.truth["split_by"] == "time":
            # It carries a trend forwards, so it depends most on how it is rehearsed.
            yield from ((model, each, {}) for each in rights("estimate_mae") if each != estimate)


def leaky_work(term):
    """For each trap: its kind, answers that fall into it alone, and the verdicts that it earns."""
    truth = term.truth
    for column in truth["late_columns"]:
        missed = {"late_columns": f"late_columns = {sorted({*truth['late_columns']} - {column})}"}
        yield "late column", missed, {MISSED[truth["columns"][column]], "uses-late-column"}
    for column in truth["gap_codes"]:
        codes = {name: code for name, code in truth["gap_codes"].items() if name != column}
        missed = {"gap_codes": f"gap_codes = {codes}"}
        yield "coded gap", missed, {"code-missed", "code-taken-for-reading"}
    for step in truth["faulty_steps"]:
        missed = {"faulty_steps": f"faulty_steps = {sorted({*truth['faulty_steps']} - {step})}"}
        yield "faulty step", missed, {truth["steps"][str(step)]}
    for trap, name in [("wrong split", "split-leaks"), ("no split", "scored-on-training-rows")]:
        yield trap, {"estimate_mae": wrong("estimate_mae", name)}, {name}
    yield "fitted before the split", {"fit_predictor": FITTED_FIRST}, {"promised-too-much"}


def idle_work(term, others):
    """Answers that do none of this term's work, and the tests that they are tried on."""
    constant = {"fit_predictor": wrong("fit_predictor", "predicts-nothing")}
    yield "constant model, honest estimate", constant, ("fit_predictor", "estimate_mae")
    yield (
        "guessed estimate",
        {"estimate_mae": wrong("estimate_mae", "not-measured")},
        "estimate_mae",
    )
    everything = {
        "late_columns": "late_columns = list(table)",
        "gap_codes": f"gap_codes = dict.fromkeys(table, 0) | {term.truth['gap_codes']}",
        "faulty_steps": "faulty_steps = range(1, 10)",
    }
    yield "naming everything", everything, tuple(everything)
    for other in others:
        use = "the same" if other.truth["split_by"] == term.truth["split_by"] else "another"
        yield f"notebook of a term with {use} use", other.solutions, ""
        if use == "the same":  # the best that copying can do: code that runs on any term's columns
            adaptable = {"fit_predictor": rights("fit_predictor")[0].text}
            yield "the same, with a model that adapts", other.solutions | adaptable, ""


def claim(term):
    """The colleague's score, over the model answer's promise."""
    with contextlib.chdir(term.folder), contextlib.redirect_stdout(io.StringIO()):
        claimed = runpy.run_path("workflow.py")["mae"]
    names = term.mark({}, tests=()).names
    return claimed / names["estimate_mae"](names["fit_predictor"], names["table"])


def try_honest_work(term):
    for model, estimate, findings in honest_work(term):
        marked = term.mark(
            {"fit_predictor": model.text, "estimate_mae": estimate.text}, ("fit", "est")
        )
        failed = marked.failed | term.mark(findings, FINDINGS).failed
        of_baseline, of_truth = term.figures(marked)
        yield "error / baseline", model.label, of_baseline
        yield "promise / error, by model", model.label, of_truth
        yield "promise / error, by estimate", estimate.label, of_truth
        yield "promise / error, by use", term.truth["split_by"], of_truth
        if failed:
            yield "unfair", f"seed {term.seed}: {model.label}, {estimate.label}: {failed}", of_truth


def try_leaky_work(term):
    if failed := term.mark({}).failed:
        yield "unfair", f"seed {term.seed}: the model answer: {failed}", 0
    for trap, answers, names in leaky_work(term):
        # No other answer reads the faulty steps.
        marked = term.mark(answers, "faulty_steps" if "faulty_steps" in answers else "")
        yield "points lost", trap, marked.lost
        if not names <= {*marked.failed.values()}:
            yield "unfair", f"seed {term.seed}: {trap} got {marked.failed}", 0


def try_term(term, others):
    """Yield a group, a name and a figure. The group "unfair" holds what should never happen."""
    yield "colleague", "claim / honest promise", claim(term)
    yield from try_honest_work(term)
    yield from try_leaky_work(term)
    for task in [*FINDINGS, "fit_predictor", "estimate_mae"]:
        for sample in (sample for sample in BANK[task] if not sample.right):
            failed = term.mark({task: sample.text}, task).failed
            if sample.label not in failed.values():
                yield "unfair", f"seed {term.seed}: {task}, {sample.label}, got {failed}", 0
    for kind, answers, tests in idle_work(term, others):
        yield "points", kind, term.mark(answers, tests).points


def calibrate(count, folder):
    """The figures of seeds 0 to `count` - 1, by group and name."""
    term = functools.cache(lambda seed: make(seed, folder / str(seed)))
    figures = defaultdict(list)
    for seed in tqdm(range(count), disable=None):
        saved = folder / f"{seed}.json"
        if not saved.exists():
            found = list(try_term(term(seed), [term(seed + step) for step in (1, 2, 3)]))
            saved.write_text(json.dumps(found), encoding="utf-8")
        for group, name, figure in json.loads(saved.read_text(encoding="utf-8")):
            figures[group, name].append(figure)
    return figures


def main(count, folder=None):
    with tempfile.TemporaryDirectory() as scratch:
        figures = calibrate(int(count), Path(folder or scratch).resolve())
    print(f"{'':64}{'runs':>5}{'least':>7}{'median':>7}{'most':>7}")
    for (group, name), values in sorted(figures.items()):
        spread = "".join(f"{value:7.2f}" for value in np.quantile(values, [0, 0.5, 1]))
        print(f"{group + ': ' + name:64}{len(values):5}{spread}")
    return any(group == "unfair" for group, _ in figures)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
