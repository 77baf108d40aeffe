"""Make this term's case from LEAKLAB_SEED. `leaklab release` runs this in the notebook's folder."""

import os
from pathlib import Path

import colleague
import key
import numpy as np
import pandas as pd
import papers
from clinic import Rows, simulate
from fairness import honest_scores, objections
from plan import Plan, plan_for

DRAWS = 200


def fair_draw(plan: Plan) -> tuple[Rows, Rows]:
    """The export and the fresh rows, drawn again until nothing is unfair about them."""
    for draw in range(DRAWS):
        rng = np.random.default_rng([plan.seed, 2, draw])
        past, fresh = simulate(plan, rng, fresh=False), simulate(plan, rng, fresh=True)
        if not (objection := next(objections(plan, past, fresh), None)):
            return past, fresh
    raise SystemExit(f"Seed {plan.seed} makes no fair case: {objection}. Choose another seed.")


def make(seed: int, folder: Path) -> None:
    plan = plan_for(seed)
    past, fresh = fair_draw(plan)
    files = {
        "clinic.csv": _csv(past.table),
        "request.md": papers.request(plan),
        "dictionary.md": papers.dictionary(plan, past),
        "workflow.py": colleague.script(plan),
        "private/truth.json": key.truth(plan),
        "private/fresh.csv": _csv(fresh.table),
        "private/on_the_day.csv": _csv(fresh.on_the_day),
    }
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8", newline="\n")
    key.write_solutions(plan, *honest_scores(plan, past), folder / "case.ipynb")


def _csv(table: pd.DataFrame) -> str:
    return table.to_csv(index=False, float_format="%g", na_rep="", lineterminator="\n")


if __name__ == "__main__":
    make(int(os.environ["LEAKLAB_SEED"]), Path.cwd())
