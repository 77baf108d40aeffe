# %% right: set
learned_steps = {"clip_at_maximum", "standardise", "categories"}


# %% right: list
learned_steps = ["categories", "clip_at_maximum", "standardise"]


# %% right: by-elimination
steps = {"metres", "standardise", "clip_at_limit", "categories", "log", "clip_at_maximum"}
learned_steps = steps - {"metres", "log", "clip_at_limit"}


# %% wrong: fixed-step-flagged centimetres to metres
learned_steps = {"metres", "clip_at_maximum", "standardise", "categories"}


# %% wrong: fixed-step-flagged any clip
learned_steps = {"clip_at_limit", "clip_at_maximum", "standardise", "categories"}


# %% wrong: no-target-so-safe
learned_steps = set()


# %% wrong: learned-step-missed
learned_steps = {"clip_at_maximum", "standardise"}


# %% wrong: wrong-type
learned_steps = "standardise, categories, clip_at_maximum"


# %% wrong: fixed-step-flagged goes by the name
learned_steps = {"standardise", "standardise_bmi", "categories", "clip_at_maximum"}
