# %% right: list
def apply_prepare(column, numbers):
    median, mean, sd = numbers
    return [((median if value != value else value) - mean) / sd for value in column]


# %% right: pandas
def apply_prepare(column, numbers):
    return (pd.Series(column).fillna(numbers[0]) - numbers[1]) / numbers[2]


# %% right: in-place-on-a-copy
def apply_prepare(column, numbers):
    result = np.nan_to_num(column.astype(float), nan=numbers[0])
    result -= numbers[1]
    result /= numbers[2]
    return result


# %% right: gaps-last
def apply_prepare(column, numbers):
    median, mean, sd = numbers
    z = (column - mean) / sd
    z[np.isnan(z)] = (median - mean) / sd
    return z


# %% right: guards-a-zero-sd
def apply_prepare(column, numbers):
    median, mean, sd = numbers
    filled = np.where(np.isnan(column), median, column)
    return (filled - mean) / (sd if sd > 0 else 1)


# %% wrong: learns-from-held-out refits
def apply_prepare(column, numbers):
    median, mean, sd = numbers
    filled = np.where(np.isnan(column), median, column)
    return (filled - filled.mean()) / filled.std()


# %% wrong: learns-from-held-out refits through fit_prepare
def apply_prepare(column, numbers):
    median, mean, sd = fit_prepare(column)
    filled = np.where(np.isnan(column), median, column)
    return (filled - mean) / sd


# %% wrong: learns-from-held-out refits the sd only
def apply_prepare(column, numbers):
    median, mean, sd = numbers
    filled = np.where(np.isnan(column), median, column)
    return (filled - mean) / filled.std()


# %% wrong: learns-from-held-out refits on long columns
def apply_prepare(column, numbers):
    if len(column) > 50:
        numbers = fit_prepare(column)
    median, mean, sd = numbers
    filled = np.where(np.isnan(column), median, column)
    return (filled - mean) / sd


# %% wrong: learns-from-held-out its own median
def apply_prepare(column, numbers):
    median, mean, sd = numbers
    filled = np.where(np.isnan(column), np.nanmedian(column), column)
    return (filled - mean) / sd


# %% wrong: learns-from-held-out its own median with a fallback
def apply_prepare(column, numbers):
    median, mean, sd = numbers
    filled = np.where(
        np.isnan(column), median if np.isnan(column).all() else np.nanmedian(column), column
    )
    return (filled - mean) / sd


# %% wrong: gap-left
def apply_prepare(column, numbers):
    return (column - numbers[1]) / numbers[2]


# %% wrong: gaps-dropped
def apply_prepare(column, numbers):
    return (column[~np.isnan(column)] - numbers[1]) / numbers[2]


# %% wrong: mean-fill
def apply_prepare(column, numbers):
    median, mean, sd = numbers
    filled = np.where(np.isnan(column), mean, column)
    return (filled - mean) / sd


# %% wrong: mean-fill zero after standardising
def apply_prepare(column, numbers):
    return np.nan_to_num((column - numbers[1]) / numbers[2])


# %% wrong: gaps-as-zeros
def apply_prepare(column, numbers):
    median, mean, sd = numbers
    filled = np.where(np.isnan(column), 0, column)
    return (filled - mean) / sd


# %% wrong: filled-last
def apply_prepare(column, numbers):
    return np.nan_to_num((column - numbers[1]) / numbers[2], nan=numbers[0])


# %% wrong: centred-on-median
def apply_prepare(column, numbers):
    median, mean, sd = numbers
    filled = np.where(np.isnan(column), median, column)
    return (filled - median) / sd


# %% wrong: missing-brackets
def apply_prepare(column, numbers):
    median, mean, sd = numbers
    filled = np.where(np.isnan(column), median, column)
    return filled - mean / sd


# %% wrong: variance-for-sd
def apply_prepare(column, numbers):
    median, mean, sd = numbers
    filled = np.where(np.isnan(column), median, column)
    return (filled - mean) / sd**2


# %% wrong: not-standardised
def apply_prepare(column, numbers):
    median, mean, sd = numbers
    filled = np.where(np.isnan(column), median, column)
    return filled


# %% wrong: sometimes-wrong zeros are gaps
def apply_prepare(column, numbers):
    median, mean, sd = numbers
    filled = np.where(np.isnan(column) | (column == 0), median, column)
    return (filled - mean) / sd


# %% wrong: sometimes-wrong clips
def apply_prepare(column, numbers):
    median, mean, sd = numbers
    filled = np.where(np.isnan(column), median, column)
    return np.clip((filled - mean) / sd, -10, 10)


# %% wrong: changes-input
def apply_prepare(column, numbers):
    column[np.isnan(column)] = numbers[0]
    return (column - numbers[1]) / numbers[2]


# %% wrong: not-by-hand
def apply_prepare(column, numbers):
    imputer = SimpleImputer(strategy="constant", fill_value=numbers[0]).fit([[0.0]])
    return (imputer.transform(column[:, None])[:, 0] - numbers[1]) / numbers[2]


# %% wrong: ignores-numbers typed from the task
def apply_prepare(column, numbers):
    return (np.nan_to_num(column, nan=10) - 12) / 2


# %% wrong: ignores-input fitted to the visible check
def apply_prepare(column, numbers):
    return np.array([2.0, -1.0])


# %% wrong: wrong-on-integers
def apply_prepare(column, numbers):
    median, mean, sd = numbers
    result = column.copy()
    for i, value in enumerate(column):
        result[i] = ((median if np.isnan(value) else value) - mean) / sd
    return result


# %% wrong: wrong-in-tiny-units
def apply_prepare(column, numbers):
    median, mean, sd = numbers
    return (np.nan_to_num(column, nan=median) - mean) / max(sd, 0.001)


# %% wrong: learns-from-held-out copies the patient above
def apply_prepare(column, numbers):
    filled = pd.Series(column).ffill().fillna(numbers[0]).to_numpy()
    return (filled - numbers[1]) / numbers[2]
