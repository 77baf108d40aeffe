# %% right: worked out
if table.duplicated(["date_of_birth", "postcode"]).any():
    split_by = "patient"
else:
    split_by = "site" if table["site"].nunique() > 5 else "time"

# %% right: read from the request
request = open("request.md", encoding="utf-8").read()
split_by = "patient" if "newly referred" in request else "site" if "border" in request else "time"

# %% wrong: split-leaks
split_by = "row"

# %% wrong: wrong-thing-kept-apart
split_by = "site" if table["site"].nunique() == 5 else "time"

# %% wrong: not-an-option
split_by = "GroupKFold"

# %% wrong: wrong-type names everything
split_by = ["patient", "site", "time"]
