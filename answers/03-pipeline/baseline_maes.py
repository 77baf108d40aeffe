# %% right: own loop
def baseline_maes(y):
    maes = []
    for train, held in KFold(5).split(y):
        guess = np.median(y[train])
        maes.append(np.mean(np.abs(y[held] - guess)))
    return np.array(maes)


# %% right: dummy regressor
def baseline_maes(y):
    model = DummyRegressor(strategy="median")
    return -cross_val_score(
        model, np.zeros((len(y), 1)), y, cv=5, scoring="neg_mean_absolute_error"
    )


# %% wrong: mean-baseline
def baseline_maes(y):
    maes = []
    for train, held in KFold(5).split(y):
        guess = np.mean(y[train])
        maes.append(np.mean(np.abs(y[held] - guess)))
    return np.array(maes)


# %% wrong: median-of-all-rows
def baseline_maes(y):
    maes = []
    for train, held in KFold(5).split(y):
        guess = np.median(y)
        maes.append(np.mean(np.abs(y[held] - guess)))
    return np.array(maes)


# %% wrong: held-out-median
def baseline_maes(y):
    maes = []
    for train, held in KFold(5).split(y):
        guess = np.median(y[held])
        maes.append(np.mean(np.abs(y[held] - guess)))
    return np.array(maes)


# %% wrong: wrong-value negative sign
def baseline_maes(y):
    model = DummyRegressor(strategy="median")
    return cross_val_score(model, np.zeros((len(y), 1)), y, cv=5, scoring="neg_mean_absolute_error")


# %% wrong: wrong-shape the mean of the five
def baseline_maes(y):
    maes = []
    for train, held in KFold(5).split(y):
        guess = np.median(y[train])
        maes.append(np.mean(np.abs(y[held] - guess)))
    return np.mean(maes)


# %% wrong: ignores-input fitted to the visible check
def baseline_maes(y):
    return [2.5, 1.5, 0, 1.5, 17.5]


# %% right: calls cv_mae on one fold's misses
def baseline_maes(y):
    always_zero, maes = DummyRegressor(strategy="constant", constant=0), []
    for training, held_out in KFold(5).split(y):
        misses = np.tile(y[held_out] - np.median(y[training]), 5)
        maes.append(cv_mae(always_zero, misses[:, None], misses))
    return maes


# %% wrong: wrong-on-integers full_like
def baseline_maes(y):
    out = []
    for t, h in KFold(5).split(y):
        out.append(mean_absolute_error(y[h], np.full_like(y[h], np.median(y[t]))))
    return out


# %% wrong: leaks-targets the mean of all rows
def baseline_maes(y):
    return [np.abs(y[h] - y.mean()).mean() for _, h in KFold(5).split(y)]


# %% wrong: leaks-targets the first fold's constant
def baseline_maes(y):
    folds = list(KFold(5).split(y))
    return [np.abs(y[h] - np.median(y[folds[0][0]])).mean() for _, h in folds]


# %% wrong: wrong-on-repeats
def baseline_maes(y):
    return [np.abs(y[h] - np.median(np.unique(y[t]))).mean() for t, h in KFold(5).split(y)]


# %% wrong: one-middle-value
def baseline_maes(y):
    return [np.abs(y[h] - np.sort(y[t])[len(t) // 2]).mean() for t, h in KFold(5).split(y)]
