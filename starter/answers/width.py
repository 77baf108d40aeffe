# %% right: with-ptp
width = np.ptp(training_heights)

# %% wrong: only-the-greatest
width = training_heights.max()
