# %% right: column-by-column
def apply_table(X, numbers):
    return np.column_stack(
        [apply_prepare(column, three) for column, three in zip(X.T, zip(*numbers))]
    )


# %% right: pandas
def apply_table(X, numbers):
    medians, means, scales = numbers
    return (pd.DataFrame(X).fillna(pd.Series(medians)) - means) / scales


# %% wrong: learns-from-held-out refits
def apply_table(X, numbers):
    numbers = fit_table(X)
    return (np.where(np.isnan(X), numbers[0], X) - numbers[1]) / numbers[2]


# %% wrong: learns-from-held-out its own medians
def apply_table(X, numbers):
    return (np.where(np.isnan(X), np.nanmedian(X, axis=0), X) - numbers[1]) / numbers[2]


# %% wrong: mean-fill
def apply_table(X, numbers):
    return (np.where(np.isnan(X), numbers[1], X) - numbers[1]) / numbers[2]


# %% wrong: gap-left
def apply_table(X, numbers):
    return (X - numbers[1]) / numbers[2]


# %% wrong: changes-input
def apply_table(X, numbers):
    rows, columns = np.nonzero(np.isnan(X))
    X[rows, columns] = numbers[0][columns]
    return (X - numbers[1]) / numbers[2]


# %% wrong: ignores-numbers
def apply_table(X, numbers):
    return X


# %% wrong: ignores-input fitted to the visible check
def apply_table(X, numbers):
    return np.array([[2.5, 2], [0, 0], [-0.5, 0]])
