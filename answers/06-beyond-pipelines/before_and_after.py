# %% right: where
def before_and_after(days, cut, wait):
    return np.where(days < cut - wait)[0], np.where(days >= cut)[0]


# %% right: lists
def before_and_after(days, cut, wait):
    training = [row for row, day in enumerate(days) if day + wait < cut]
    return training, [row for row, day in enumerate(days) if day >= cut]


# %% right: in-order-of-day
def before_and_after(days, cut, wait):
    order = np.argsort(days)
    known, first = np.searchsorted(days[order], [cut - wait, cut])
    return order[:known], order[first:]


# %% wrong: wait-ignored
def before_and_after(days, cut, wait):
    return np.flatnonzero(days < cut), np.flatnonzero(days >= cut)


# %% wrong: boundary-in-training
def before_and_after(days, cut, wait):
    return np.flatnonzero(days + wait <= cut), np.flatnonzero(days >= cut)


# %% wrong: trains-on-the-future by position
def before_and_after(days, cut, wait):
    rows = np.arange(len(days))
    return rows[: int(cut - wait)], rows[int(cut) :]


# %% wrong: positions-after-sorting
def before_and_after(days, cut, wait):
    days = np.sort(days)
    return np.flatnonzero(days + wait < cut), np.flatnonzero(days >= cut)


# %% wrong: waiting-rows-held-out
def before_and_after(days, cut, wait):
    known = days + wait < cut
    return np.flatnonzero(known), np.flatnonzero(~known)


# %% wrong: cut-day-dropped
def before_and_after(days, cut, wait):
    return np.flatnonzero(days + wait < cut), np.flatnonzero(days > cut)


# %% wrong: training-rows-missed whole days only
def before_and_after(days, cut, wait):
    return np.flatnonzero(days + wait <= cut - 1), np.flatnonzero(days >= cut)


# %% wrong: pair-swapped
def before_and_after(days, cut, wait):
    return np.flatnonzero(days >= cut), np.flatnonzero(days + wait < cut)


# %% wrong: not-a-split what np.where returns
def before_and_after(days, cut, wait):
    return np.where(days + wait < cut), np.where(days >= cut)


# %% wrong: changes-input
def before_and_after(days, cut, wait):
    held_out = np.flatnonzero(days >= cut)
    days += wait
    return np.flatnonzero(days < cut), held_out
