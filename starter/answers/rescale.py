# Sample answers to the task `rescale`. `leaklab check` sees that each is judged as it is labelled.


# %% right: with-ptp
def rescale(training, held_out):
    return (held_out - np.min(training)) / np.ptp(training)


# %% wrong: refits-on-held-out
def rescale(training, held_out):
    return (held_out - held_out.min()) / np.ptp(held_out)
