"""Simulate a plan's patients: the clinic's export, and the rows that the model will meet."""

from dataclasses import dataclass
from functools import cache

import catalogue
import numpy as np
import pandas as pd
from catalogue import Column
from plan import Extra, Plan
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression

ROWS, FRESH_ROWS = 1440, 720
OPENED, DAYS = pd.Timestamp("2022-01-03"), 1092
PRACTICES = 60
# The parts of the outcome, as standard deviations. The shared part is common to the rows of one
# patient, month or practice: a model can learn it, but it is no help on the day.
FORESEEABLE, SHARED, CHANCE = 2.4, 1.2, 0.9
MMOL_PER_MG = {"s1": 0.02586, "s2": 0.02586, "s3": 0.02586, "s5": 0.01129, "s6": 0.0555}


@dataclass(frozen=True)
class Rows:
    table: pd.DataFrame  # as the export shows them, after the follow-up
    on_the_day: pd.DataFrame  # the late columns, as they stood at the moment of prediction
    groups: np.ndarray  # each row's patient, month or practice, whichever is shared
    patients: int


def exported(plan: Plan) -> pd.Timestamp:
    """A clear month after the last follow-up."""
    return OPENED + pd.Timedelta(days=DAYS) + pd.offsets.MonthBegin(plan.outcome.months + 2)


def goes_live(plan: Plan) -> pd.Timestamp:
    return exported(plan) + pd.offsets.MonthBegin(2)


def simulate(plan: Plan, rng: np.random.Generator, *, fresh: bool) -> Rows:
    visits = _visits(plan, rng, fresh)
    who = visits["who"].to_numpy()

    def lasting() -> np.ndarray:
        """A standard normal value for each patient."""
        return rng.normal(size=who.max() + 1)[who]

    def personal() -> np.ndarray:
        """One that changes a little between a patient's visits."""
        return 0.96 * lasting() + 0.28 * rng.normal(size=len(who))

    years = (visits["date"] - OPENED).dt.days.to_numpy() / 365
    drift = years - 1.5 if plan.split == "time" else np.zeros(len(who))
    usual = _usual_measurements(rng, who)
    usual["bmi"] += 0.5 * drift
    measured, unmeasured = _at_the_visit(rng, usual), 0.68 * lasting()
    usual_severity = 0.7 * _risk(usual) + unmeasured
    severity = 0.7 * _risk(measured) + unmeasured + 0.15 * rng.normal(size=len(who))
    shared_by = {"patient": who, "time": visits["date"].dt.to_period("M"), "site": visits["site"]}
    groups = pd.factorize(shared_by[plan.split])[0]
    surprise = SHARED * _offsets(rng, groups.max() + 1)[groups] + CHANCE * rng.normal(size=len(who))
    surprise = (surprise + 0.08 * drift) / np.hypot(SHARED, CHANCE)
    share = FORESEEABLE / np.linalg.norm([FORESEEABLE, SHARED, CHANCE])
    outcome = share * severity + np.sqrt(1 - share**2) * surprise

    table = _front_desk(plan, rng, visits, measured, fresh).join(_recorded(plan, rng, measured))
    on_the_day = pd.DataFrame(index=table.index)
    for extra in plan.extras:
        column = extra.column
        follows, blur = (usual_severity, lasting) if column.lasting else (severity, personal)
        if column.tracks:
            real = np.log(_diabetes()[column.tracks])
            value = np.log((usual if column.lasting else measured)[column.tracks].to_numpy())
            follows = (value - real.mean()) / real.std()
        if extra.late:
            follows = outcome if extra.strength > 0.9 else 0.45 * severity + 0.89 * surprise
            earlier = _values(column, 0.4 * severity + 0.9 * personal())
            on_the_day[extra.name] = _before_it_is_known(extra, earlier)
        blurred = extra.strength * follows + np.sqrt(1 - extra.strength**2) * blur()
        table[extra.name] = _values(column, blurred)
    scaled = plan.outcome.mean + plan.outcome.sd * outcome
    table[plan.outcome.name] = scaled.clip(0).round().astype(int)
    return Rows(table, on_the_day, groups, len(set(who)))


def _visits(plan: Plan, rng: np.random.Generator, fresh: bool) -> pd.DataFrame:
    """Who came, when and where, in order of date."""
    count, start, span = (FRESH_ROWS, goes_live(plan), 364) if fresh else (ROWS, OPENED, DAYS)
    who, day = np.arange(count), rng.integers(span, size=count)
    if plan.split == "patient" and not fresh:
        who = np.repeat(who, rng.choice([1, 2, 3, 4], count, p=[0.25, 0.35, 0.3, 0.1]))[:count]
        since_first = pd.Series(rng.integers(100, 220, count)).groupby(who).cumsum()
        day = (day[who] + since_first.to_numpy()) % span
    dates = pd.Series(start + pd.to_timedelta(day, unit="D"))
    dates -= pd.to_timedelta(np.where(dates.dt.day_of_week > 4, 3, 0), unit="D")  # shut at weekends
    sites = list(catalogue.CLINICS)
    if plan.split == "site":
        sites = [f"P{(81 if fresh else 47) * 100 + 7 * n}" for n in range(PRACTICES)]
    own, other = rng.choice(sites, (2, count))
    site = np.where(rng.random(count) < 0.03, other, own[who])
    visits = pd.DataFrame({"who": who, "date": dates.clip(start), "site": site})
    return visits.sort_values("date", kind="stable", ignore_index=True)


@cache
def _diabetes() -> pd.DataFrame:
    frame = load_diabetes(scaled=False, as_frame=True).frame.drop(columns="s4")
    return frame.assign(s5=np.exp(frame["s5"]))  # it holds a logarithm


def _usual_measurements(rng: np.random.Generator, who: np.ndarray) -> pd.DataFrame:
    """Each patient is a blurred copy of a real one."""
    real = _diabetes().drop(columns="target")
    people = real.iloc[rng.integers(len(real), size=who.max() + 1)].reset_index(drop=True)
    varying = list(catalogue.MEASUREMENTS)
    spread = np.log(real[varying]).std().to_numpy()
    people[varying] *= np.exp(0.25 * spread * rng.normal(size=(len(people), len(varying))))
    return people.iloc[who].reset_index(drop=True)


def _at_the_visit(rng: np.random.Generator, usual: pd.DataFrame) -> pd.DataFrame:
    rows = usual.copy()
    for key, measurement in catalogue.MEASUREMENTS.items():
        rows[key] *= np.exp(measurement.varies * rng.normal(size=len(rows)))
    # Friedewald's formula, in mg/dL: total cholesterol is LDL, HDL and a fifth of triglycerides.
    return rows.assign(s1=rows["s2"] + rows["s3"] + rows["s5"] / 5)


def _risk_factors(measured: pd.DataFrame) -> np.ndarray:
    steady = ["age", "sex", "bmi", "bp", "s3", "s6"]  # blur would upset s1 and s2's balance
    return np.column_stack([measured[steady], np.log(measured["s5"])])


def _risk(measured: pd.DataFrame) -> np.ndarray:
    """What a line fitted to the real patients expects of these ones, standardised."""
    real, target = _risk_factors(_diabetes()), _diabetes()["target"].to_numpy()
    line = LinearRegression().fit(real, target)
    return (line.predict(_risk_factors(measured)) - target.mean()) / line.predict(real).std()


def _offsets(rng: np.random.Generator, count: int) -> np.ndarray:
    """Alike in size, and with no level or slope in any four, so that no hold-out is very lucky."""
    signs = np.outer(rng.choice([-1, 1], count // 4 + 1), [1, -1, -1, 1]).ravel()[:count]
    return signs * rng.uniform(0.85, 1.15, count)


def _front_desk(
    plan: Plan, rng: np.random.Generator, visits: pd.DataFrame, measured: pd.DataFrame, fresh: bool
) -> pd.DataFrame:
    who, first = visits["who"].to_numpy(), 60000 if fresh else 20000
    age_in_days = measured["age"] * 365 + rng.integers(365, size=ROWS)[who]
    born = visits.groupby("who")["date"].transform("min") - pd.to_timedelta(age_in_days, unit="D")
    desk = pd.DataFrame(
        {
            "record": [f"V{n}" for n in first + rng.integers(1, 9, len(who)).cumsum()],
            "patient_id": [f"H{n}" for n in 10 * first + rng.permutation(90000)[who]],
            "visit_date": visits["date"].dt.strftime("%Y-%m-%d"),
            "site": visits["site"],
            "date_of_birth": born.dt.strftime("%Y-%m-%d"),
            "postcode": [f"ZD{n // 9 + 1} {n % 9 + 1}" for n in rng.integers(360, size=ROWS)[who]],
            "sex": np.where(measured["sex"] == 1, "F", "M"),
            "age": ((visits["date"] - born).dt.days / 365.25).astype(int),
        }
    )
    return desk if plan.has_patient_id else desk.drop(columns="patient_id")


def _recorded(plan: Plan, rng: np.random.Generator, measured: pd.DataFrame) -> pd.DataFrame:
    """The measurements in the clinic's units, with their gaps."""
    measured = measured.assign(s6=1.5 * measured["s6"])  # the table's is low for such a clinic
    recorded = pd.DataFrame(index=measured.index)
    for key, name in plan.names.items():
        digits = catalogue.MEASUREMENTS[key].digits
        values = (measured[key] * MMOL_PER_MG.get(key, 1)).round(digits)
        if name in plan.gap_codes or name == plan.blank:
            missed = rng.random(len(values)) < rng.uniform(0.04, 0.07)
            values = values.mask(missed, plan.gap_codes.get(name, np.nan))
        recorded[name] = values
    return recorded


def _values(column: Column, standard: np.ndarray) -> np.ndarray:
    spread = column.spread * standard
    values = column.typical * np.exp(spread) if column.skewed else column.typical + spread
    steps = (values.clip(*column.limits) / column.step).round()
    return (steps * column.step).round(2) + 0.0  # never minus zero


def _before_it_is_known(extra: Extra, earlier: np.ndarray) -> np.ndarray | float:
    return {"overwritten": earlier, "still-counting": 0.0}.get(extra.role, np.nan)
