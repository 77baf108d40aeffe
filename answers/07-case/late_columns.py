# %% right: read from the dictionary
import re

too_late = (
    "up to date at|every night|opens with|follow-up is signed|and (its|the) follow-up|fits it"
)
if "still in the room" in open("request.md", encoding="utf-8").read():
    too_late += "|two to three days|next working day"
entries = re.findall(r"`(\w+)` \| (.*)", open("dictionary.md", encoding="utf-8").read())
late_columns = [name for name, entry in entries if re.search(too_late, entry)]

# %% right: set of what is not cleared, with the outcome
cleared = [
    "registration",
    "serial",
    "hospital",
    "of the visit.",
    "took place",
    "Taken at",
    "bloods",
]
cleared += [
    "refer",
    "is booked",
    "not linked",
    "end with",
    "checks in",
    "annual",
    "takes it off",
]
if "team meeting" in open("request.md", encoding="utf-8").read():
    cleared += ["two to three days", "next working day"]
late_columns = {OUTCOME}
for line in open("dictionary.md", encoding="utf-8"):
    if line.startswith("| `") and not any(words in line for words in cleared):
        late_columns.add(line.split("`")[1])

# %% wrong: strong-but-fair the three strongest correlations
late_columns = list(table.corr(numeric_only=True)[OUTCOME].drop(OUTCOME).nlargest(3).index)

# %% wrong: judged-by-name
sounds_late = ("target", "goal", "followup", "return", "post_", "after")
late_columns = [name for name in table if any(word in name for word in sounds_late)]

# %% wrong: known-in-time whatever has blanks
late_columns = list(table.columns[table.isna().any()])

# %% wrong: strong-but-fair names everything
late_columns = list(table.columns)

# %% wrong: wrong-type
late_columns = ", ".join(table.columns[-4:])
