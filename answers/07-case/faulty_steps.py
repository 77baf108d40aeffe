# %% right: read from the script
learns = ["quantile", ".groupby(", "fit_transform", ".fit(", "corrwith", "min(scores"]
script = open("workflow.py", encoding="utf-8").read().split("# %% Step ")[1:]
faulty_steps = [int(step[0]) for step in script if any(call in step for call in learns)]

# %% right: set of what is not cleared, with the loading and the split
sound = ["handbook", "guideline", "OneHotEncoder", "stages.append", "calculates LDL", "last year"]
script = open("workflow.py", encoding="utf-8").read().split("# %% Step ")[1:]
faulty_steps = {n for n, step in enumerate(script, 1) if not any(sign in step for sign in sound)}

# %% wrong: fitted-on-all-rows no outcome, so safe
faulty_steps = [2, 9]

# %% wrong: reports-best-score
faulty_steps = [2, 3, 4]

# %% wrong: learned-from-outcomes
faulty_steps = [3, 4, 9]

# %% wrong: fitted-in-folds names everything
faulty_steps = list(range(1, 10))

# %% wrong: learns-nothing
faulty_steps = [2, 3, 4, 7, 9]
