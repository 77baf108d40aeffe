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

# %% wrong: code-missed looks only for negative values
gap_codes = {"ldl": -9, "glucose": -9}

# %% wrong: real-value
gap_codes = {"ldl": -9, "hdl": 9.99, "glucose": -9, "dna_count": 0}

# %% wrong: wrong-code
gap_codes = {"ldl": -9, "hdl": table["hdl"].min(), "glucose": -9}

# %% wrong: real-value names everything
gap_codes = dict(table.min(numeric_only=True))

# %% wrong: wrong-type
gap_codes = ["ldl", "hdl", "glucose"]
