"""Write the doctor's request and the data dictionary."""

import catalogue
from clinic import Rows, exported, goes_live
from plan import Plan

FRONT_DESK = {
    "record": "The visit form's serial number.",
    "patient_id": "The patient's hospital number.",
    "visit_date": "The day of the visit.",
    "site": "The clinic or practice where the visit took place.",
    "date_of_birth": "From the patient's registration.",
    "postcode": "The first part of the home postcode, from the patient's registration.",
    "sex": "F or M, from the patient's registration.",
    "age": "In whole years, on the day of the visit.",
}
WITHHELD = (
    " The export tool leaves out hospital numbers. It does not leave out birth dates or postcodes, "
    "so this file is not anonymous: do not pass it on."
)


def request(plan: Plan) -> str:
    outcome = plan.outcome
    return f"""\
**From:** {plan.doctor}, clinical lead, {plan.service} Diabetes Service

**Subject:** {plan.analyst}'s model: can you sign it off?

We have a few places on an intensive support programme, and I want them to go to the people who \
would otherwise do worst. {plan.analyst} has built a model that predicts a patient's \
{outcome.words} at the follow-up, {outcome.months} months after a visit, and tells me \
that it is remarkably accurate. I would love that to be true. Our rules say that a second \
analyst must agree before it goes live in {goes_live(plan):%B %Y}, and that is you.

{catalogue.USES[plan.split]}

{catalogue.MOMENTS[plan.moment]} The model would be handed that visit's row, just as it stands in \
the system at that moment.

If {plan.analyst}'s model will not do, please give me one that will. Either way, tell me how far \
off it will be on average, in {outcome.unit}. I shall quote your figure to the board, and a year \
on we shall audit it. I can plan around a modest number. I cannot plan around a wrong one.
"""


def dictionary(plan: Plan, past: Rows) -> str:
    outcome = plan.outcome
    measured = outcome.drifting if plan.split == "time" else outcome.steady
    entries = {
        **FRONT_DESK,
        **{name: catalogue.MEASUREMENTS[key].meaning for key, name in plan.names.items()},
        **{extra.name: extra.column.meaning for extra in plan.extras},
        outcome.name: f"**The outcome:** {outcome.words} at the follow-up, in {outcome.unit}. "
        f"Higher is worse. {measured}",
    }
    rows = "\n".join(f"| `{name}` | {entries[name]} |" for name in past.table)
    withheld = "" if plan.has_patient_id else WITHHELD
    return f"""\
**{plan.service} Diabetes Service: notes on the export**

One row is one visit. The export was run in {exported(plan):%B %Y}, and holds the visits of \
2022 to 2024, each with its follow-up {outcome.months} months later.{withheld}

{catalogue.PATHWAYS[plan.split]} Pre-visit bloods are taken two weeks ahead, and the \
results are in before the patient arrives. The visit starts with check-in. Some boxes on the form \
cannot be left empty, and staff have their own ways round that when they have no reading.

| Column | What it holds |
|---|---|
{rows}
"""
