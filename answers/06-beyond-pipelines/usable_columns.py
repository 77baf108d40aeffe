# %% right: set
usable_columns = {"years_diagnosed", "bmi", "progression_score"}


# %% right: list
usable_columns = ["bmi", "progression_score", "years_diagnosed"]


# %% wrong: late-column-kept trusts a name
usable_columns = {"bmi", "progression_score", "years_diagnosed", "baseline_lipids"}


# %% wrong: late-column-kept overwritten since
usable_columns = {"bmi", "progression_score", "years_diagnosed", "smoker"}


# %% wrong: strong-column-dropped
usable_columns = {"bmi", "years_diagnosed"}


# %% wrong: id-kept
usable_columns = {"bmi", "progression_score", "years_diagnosed", "patient_number"}


# %% wrong: fair-column-dropped
usable_columns = set()
