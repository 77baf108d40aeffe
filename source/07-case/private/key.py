"""Write down a term's truth: for the marking guides, and in the notebook's model answers."""

import json
import re
from pathlib import Path

import nbformat
from colleague import FAULTY, steps_for
from plan import Plan

FOLDS = {
    "patient": """\
patients = table["date_of_birth"] + table["postcode"]
    folds = GroupKFold(5).split(table, groups=patients)""",
    "time": """\
table = table.sort_values("visit_date")
    folds = TimeSeriesSplit(5).split(table)""",
    "site": 'folds = GroupKFold(5).split(table, groups=table["site"])',
}
WHY_SPLIT = {
    "patient": "It was also tested on patients whose other visits it had studied, while yours "
    "will be strangers, so I tested mine on patients that it had never met.",
    "time": "It was also tested on months that it had studied, and results shift from month to "
    "month, so I tested mine only on visits later than those that it learned from.",
    "site": "It was also tested on practices that it had studied, while yours will be new, so I "
    "tested mine on practices that it had never met.",
}


def truth(plan: Plan) -> str:
    known = dict.fromkeys(["sex", "age", *plan.names.values()], "fair")
    facts = {
        "columns": known | {extra.name: extra.role for extra in plan.extras},
        "late_columns": plan.late_columns,
        "gap_codes": plan.gap_codes,
        "split_by": plan.split,
        "steps": {number: step.kind for number, step in enumerate(steps_for(plan), 1)},
        "faulty_steps": _faulty_steps(plan),
    }
    return json.dumps(facts, indent=1) + "\n"


def write_solutions(plan: Plan, estimate: float, baseline: float, path: Path) -> None:
    """Replace the part of each model answer that depends on the term, and leave the rest."""
    findings = {
        "late_columns": plan.late_columns,
        "gap_codes": plan.gap_codes,
        "split_by": plan.split,
        "faulty_steps": _faulty_steps(plan),
    }
    parts = {
        name: (rf"(?m)^{name} = .*", f"{name} = {json.dumps(value)}")
        for name, value in findings.items()
    }
    parts["estimate_mae"] = (r"(?s)(?<=BEGIN SOLUTION\n    ).*?folds = [^\n]*", FOLDS[plan.split])
    parts["sign_off"] = (r"(?s)\A.*?(?=\n\n=== BEGIN)", _note(plan, estimate, baseline))
    notebook = nbformat.read(path, as_version=4)
    cells = {cell.metadata.get("nbgrader", {}).get("grade_id"): cell for cell in notebook.cells}
    for name, (pattern, text) in parts.items():
        cells[name].source, found = re.subn(pattern, text, cells[name].source, count=1)
        if not found:
            raise SystemExit(f"The answer {name} has lost the part that private/key.py rewrites.")
    nbformat.write(notebook, path)


def _faulty_steps(plan: Plan) -> list[int]:
    return [number for number, step in enumerate(steps_for(plan), 1) if step.kind in FAULTY]


def _note(plan: Plan, estimate: float, baseline: float) -> str:
    *most, last = (f"`{name}`" for name in plan.late_columns)
    return (
        f"I cannot sign off {plan.analyst}'s model. It relies on {', '.join(most)} and {last}, "
        "whose values in the export were recorded after the moment when you need the prediction. "
        f"{WHY_SPLIT[plan.split]} Some steps also learned from the test rows, and some missing "
        "readings were taken for real ones, though those matter less.\n\n"
        "I can sign off a simpler model that uses only what you will know at the time. Expect it "
        f"to be off by about {estimate:.2g} {plan.outcome.unit} on average, against "
        f"{baseline:.2g} with no model. That can help to rank patients, but single predictions "
        "will often be further out, so let staff overrule it. Check it against the first "
        "follow-ups, and again if the forms change."
    )
