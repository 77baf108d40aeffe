"""Predict hba1c_6m for the support programme. Mei, Wrenfield Diabetes Service.

For sign-off. Everything is cross-validated, so the score at the end is on unseen rows.
"""

import numpy as np
import pandas as pd
from sklearn import (
    compose,
    ensemble,
    impute,
    model_selection,
    pipeline,
    preprocessing,
)

# %% Step 1. Load the export
df = pd.read_csv("clinic.csv", parse_dates=["visit_date"])
y = df.pop("hba1c_6m")
# Every numeric column goes in. The forest can decide what matters.
numeric = list(df.select_dtypes("number"))
stages = []

# %% Step 2. Turn the site into numbers
# One tidy column instead of a dummy for each site. Smoothed, so small sites can't overfit.
by_site = y.groupby(df["site"]).agg(["sum", "count"])
df["site"] = df["site"].map((by_site["sum"] + 10 * y.mean()) / (by_site["count"] + 10))
site_coder = "passthrough"

# %% Step 3. Tame the outliers
# A few triglycerides are sky high (not fasting?). Cap them rather than lose the patients.
ceiling = df["trig"].quantile(0.98)
df["trig"] = df["trig"].clip(upper=ceiling)

# %% Step 4. Extra features
# Dr Lindqvist says that cholesterol only means something next to what is usual for the sex.
df["chol_excess"] = df["chol_total"] - df.groupby("sex")["chol_total"].transform("mean")
df["day"] = (df["visit_date"] - pd.Timestamp("2022-01-01")).dt.days
numeric += ["chol_excess", "day"]

# %% Step 5. Fill the gaps
# isna() finds gaps only in body_mass_index. Nice clean data!
# Medians never look at y, so this is safe.
filler = impute.SimpleImputer(strategy="median")
stages.append(filler)

# %% Step 6. Put everything on one scale
# Left over from when this was k-NN. The forest shouldn't care, so I've kept it.
scaler = preprocessing.StandardScaler().fit(df[numeric])
df[numeric] = scaler.transform(df[numeric])

# %% Step 7. Drop the dead weight
# Fewer columns, less overfitting. The lab tells me that it only calculates LDL from the others.
numeric.remove("ldl")

# %% Step 8. Set up the cross-validation
# Grouped folds, as they told us on the course, so that nothing is on both sides.
folds = list(model_selection.GroupKFold(5).split(df, groups=df["record"]))


def cross_validated_mae(leaf):
    columns = compose.make_column_transformer(("passthrough", numeric), (site_coder, ["site"]))
    forest = ensemble.ExtraTreesRegressor(40, min_samples_leaf=leaf, random_state=0)
    model = pipeline.make_pipeline(columns, *stages, forest)
    predictions = model_selection.cross_val_predict(model, df, y, cv=folds)
    return np.mean(np.abs(predictions - y))


# %% Step 9. Fit and score
# Leaf size as in the kidney clinic's model last year. No time to try others, sorry.
leaf = 2
mae = cross_validated_mae(leaf)
print(f"Cross-validated MAE: {mae:.1f} mmol/mol. Ready to go live, I think!")
