# %% right: commonest extremes
gap_codes = {}
for column in table.loc[:, "age":].columns[1:8]:
    values = table[column].dropna()
    for extreme in (values.min(), values.max()):
        if (values == extreme).mean() > 0.02:
            gap_codes[column] = extreme

# %% right: impossible values
readings = table.loc[:, "age":].iloc[:, 1:8]
gap_codes = {}
for column in readings:
    typical = readings[column].median()
    odd = readings[column][(readings[column] <= 0) | (readings[column] > 2.5 * typical)]
    if len(odd) and (odd == odd.mode()[0]).sum() > 20:
        gap_codes[column] = float(odd.mode()[0])

# %% wrong: code-missed trusts isna
gap_codes = {}

# %% wrong: real-value the youngest patient
gap_codes = {"age": table["age"].min()}

# %% wrong: wrong-code the other end of the column
gap_codes = {}
for column in table.loc[:, "age":].columns[1:8]:
    ends = [table[column].min(), table[column].max()]
    for end, other in zip(ends, reversed(ends)):
        if (table[column] == end).mean() > 0.02:
            gap_codes[column] = other

# %% wrong: real-value names everything
gap_codes = dict(table.min(numeric_only=True))

# %% wrong: wrong-type
gap_codes = [0, -1, 999]
