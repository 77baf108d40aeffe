"""Write the colleague's script. Most steps have a faulty form, and sound forms that resemble it."""

from dataclasses import dataclass
from string import Template

import numpy as np
from plan import Plan, one_of


@dataclass(frozen=True)
class Step:
    """`kind` says why it is faulty or sound, and so which hint a wrong finding gets."""

    title: str
    kind: str
    code: str


FAULTY = ("fitted-on-all-rows", "learned-from-outcomes", "reports-best-score")

HEADER = '''\
"""Predict $outcome for the support programme. $analyst, $service Diabetes Service.

For sign-off. Everything is cross-validated, so the score at the end is on unseen rows.
"""

import numpy as np
import pandas as pd
from sklearn import (
$modules)
'''
MODULES = ("feature_selection", "impute", "preprocessing")

LOAD = """\
df = pd.read_csv("clinic.csv", parse_dates=["visit_date"])
y = df.pop("$outcome")
# Every numeric column goes in. The forest can decide what matters.
numeric = list(df.select_dtypes("number"))
stages = []"""

FORMS = {
    "cap": (
        "Tame the outliers",
        {
            "fitted-on-all-rows": """\
# A few triglycerides are sky high (not fasting?). Cap them rather than lose the patients.
ceiling = df["$trig"].quantile(0.98)
df["$trig"] = df["$trig"].clip(upper=ceiling)""",
            "fixed": """\
# A few triglycerides are sky high (not fasting?). Cap them rather than lose the patients.
ceiling = 4.5  # from the lab's handbook
print(f"Capping {(df['$trig'] > ceiling).mean():.1%} of triglycerides")
df["$trig"] = df["$trig"].clip(upper=ceiling)""",
        },
    ),
    "derive": (
        "Extra features",
        {
            "fitted-on-all-rows": """\
# $doctor says that cholesterol only means something next to what is usual for the sex.
df["chol_excess"] = df["$chol"] - df.groupby("sex")["$chol"].transform("mean")
df["day"] = (df["visit_date"] - pd.Timestamp("2022-01-01")).dt.days
numeric += ["chol_excess", "day"]""",
            "fixed": """\
# $doctor says that cholesterol only means something next to the guideline for the sex.
df["chol_excess"] = df["$chol"] - df["sex"].map({"F": 5.2, "M": 5.0})
df["day"] = (df["visit_date"] - pd.Timestamp("2022-01-01")).dt.days
numeric += ["chol_excess", "day"]""",
        },
    ),
    "site": (
        "Turn the site into numbers",
        {
            "learned-from-outcomes": """\
# One tidy column instead of a dummy for each site. Smoothed, so small sites can't overfit.
by_site = y.groupby(df["site"]).agg(["sum", "count"])
df["site"] = df["site"].map((by_site["sum"] + 10 * y.mean()) / (by_site["count"] + 10))
site_coder = "passthrough\"""",
            "in-pipeline": """\
# Sites differ, so let the model know which it is. Rare ones get lumped together.
site_coder = preprocessing.OneHotEncoder(
    min_frequency=10, handle_unknown="infrequent_if_exist", sparse_output=False
)""",
        },
    ),
    "fill": (
        "Fill the gaps",
        {
            "fitted-on-all-rows": """\
# isna() finds gaps only in $blank. Nice clean data!
# Medians never look at y, so this is safe.
filler = impute.SimpleImputer(strategy="median")
df[numeric] = filler.fit_transform(df[numeric])""",
            "in-pipeline": """\
# isna() finds gaps only in $blank. Nice clean data!
# Medians never look at y, so this is safe.
filler = impute.SimpleImputer(strategy="median")
stages.append(filler)""",
        },
    ),
    "scale": (
        "Put everything on one scale",
        {
            "fitted-on-all-rows": """\
# Left over from when this was k-NN. The forest shouldn't care, so I've kept it.
scaler = preprocessing.StandardScaler().fit(df[numeric])
df[numeric] = scaler.transform(df[numeric])""",
            "in-pipeline": """\
# Left over from when this was k-NN. The forest shouldn't care, so I've kept it.
stages.append(preprocessing.StandardScaler())""",
        },
    ),
    "select": (
        "Drop the dead weight",
        {
            "learned-from-outcomes": """\
# Fewer columns, less overfitting.
usefulness = df[numeric].corrwith(y).abs()
numeric = list(usefulness.nlargest(12).index)""",
            "in-pipeline": """\
# Fewer columns, less overfitting. Keeps the twelve that follow the outcome best.
stages.append(feature_selection.SelectKBest(feature_selection.f_regression, k=12))""",
            "fixed": """\
# Fewer columns, less overfitting. The lab tells me that it only calculates LDL from the others.
numeric.remove("$ldl")""",
        },
    ),
    "tune": (
        "Fit and score",
        {
            "reports-best-score": """\
# Leaf size chosen by cross-validation, never on the training error.
scores = {leaf: cross_validated_mae(leaf) for leaf in (1, 3, 10)}
leaf = min(scores, key=scores.get)
mae = scores[leaf]""",
            "fixed": """\
# Leaf size as in the kidney clinic's model last year. No time to try others, sorry.
leaf = 2
mae = cross_validated_mae(leaf)""",
        },
    ),
}

SPLITS = (
    """\
# The export is in date order, so shuffle to give every fold a fair mix.
folds = list(model_selection.KFold(5, shuffle=True, random_state=0).split(df))""",
    """\
# Grouped folds, as they told us on the course, so that nothing is on both sides.
folds = list(model_selection.GroupKFold(5).split(df, groups=df["record"]))""",
)

SCORER = """


def cross_validated_mae(leaf):
    columns = compose.make_column_transformer(("passthrough", numeric), (site_coder, ["site"]))
    forest = ensemble.ExtraTreesRegressor(40, min_samples_leaf=leaf, random_state=0)
    model = pipeline.make_pipeline(columns, *stages, forest)
    predictions = model_selection.cross_val_predict(model, df, y, cv=folds)
    return np.mean(np.abs(predictions - y))
"""

REPORT = """\
print(f"Cross-validated MAE: {mae:.1f} $unit. Ready to go live, I think!")"""


def steps_for(plan: Plan) -> list[Step]:
    """The script's steps, in order. A finding on one of the kind "aside" counts neither way."""
    rng = np.random.default_rng([plan.seed, 1])

    def step(name: str) -> Step:
        title, forms = FORMS[name]
        kind = one_of(rng, [kind for kind in forms if (kind in FAULTY) == (name in plan.faults)])
        return Step(title, kind, forms[kind])

    early = [str(name) for name in rng.permutation(["cap", "derive", "site"])]
    return [
        Step("Load the export", "aside", LOAD),
        *map(step, [*early, "fill", "scale", "select"]),
        Step("Set up the cross-validation", "aside", one_of(rng, SPLITS) + SCORER),
        step("tune"),
    ]


def script(plan: Plan) -> str:
    steps = enumerate(steps_for(plan), 1)
    body = "\n\n".join(f"# %% Step {number}. {step.title}\n{step.code}" for number, step in steps)
    used = [module for module in MODULES if f"{module}." in body]
    modules = sorted(["compose", "ensemble", "model_selection", "pipeline", *used])
    return Template(f"{HEADER}\n{body}\n{REPORT}\n").substitute(
        modules="".join(f"    {module},\n" for module in modules),
        outcome=plan.outcome.name,
        unit=plan.outcome.unit,
        analyst=plan.analyst,
        doctor=plan.doctor,
        service=plan.service,
        blank=plan.blank,
        chol=plan.names["s1"],
        ldl=plan.names["s2"],
        trig=plan.names["s5"],
    )
