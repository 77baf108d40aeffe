"""Right answers, likely mistakes and inputs for this assignment's hidden tests."""

from functools import partial

import numpy as np
from sklearn.feature_selection import f_classif
from sklearn.model_selection import KFold, StratifiedKFold

from leaklab.checks import Mistake, inputs, leaks, numbers, probes, require, same
from leaklab.checks.axis_labels import labels_are_swapped as labels_are_swapped
from leaklab.checks.credit import Credit as Credit

# Right answers. Each keyword makes one likely mistake.


def r(X, y):
    X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
    X, y = X - X.sum(axis=0) / len(y), y - y.sum() / len(y)
    return y @ X / np.sqrt(np.einsum("ij,ij->j", X, X)) / np.sqrt(y @ y)


def best(X, y, k, merit=lambda X, y: abs(r(X, y)), count=lambda k: k):
    return np.sort(np.argsort(merit(X, y), kind="stable")[-count(k) :])


def five_folds(X, y):
    return probes.folds(len(y))


def by_fold(X, y, k, rows="training", split=five_folds, **ranking):
    """Each fold's columns. `rows` says which rows select them."""
    X, y = np.asarray(X), np.asarray(y)
    folds = list(split(X, y))
    if rows in ("all", "first", "last"):
        used = {"all": slice(None), "first": folds[0][0], "last": folds[-1][0]}[rows]
        return [best(X[used], y[used], k, **ranking)] * len(folds)
    sides = [fold[rows == "validation"] for fold in folds]
    return [best(X[side], y[side], k, **ranking) for side in sides]


def predictions(X, y, k, model=probes.Line, split=five_folds, **selection):
    """Each fold's predictions, with its targets."""
    X, y = np.asarray(X), np.asarray(y)
    return [
        (model().fit(X[:, kept][training], y[training]).predict(X[:, kept][held]), y[held])
        for kept, (training, held) in zip(by_fold(X, y, k, split=split, **selection), split(X, y))
    ]


def mae(predicted, y):
    return abs(predicted - y).mean()


def score(X, y, k, loss=mae, pooled=False, **options):
    folds = predictions(X, y, k, **options)
    if pooled:
        return loss(*map(np.concatenate, zip(*folds)))
    return float(np.mean([loss(*fold) for fold in folds]))


leaky_score = partial(score, rows="all")


def both_sweeps(X, y, k, widths, cut=lambda X, width: X[:, :width]):
    tables = [cut(X, width) for width in widths]
    return tuple([way(table, y, k) for table in tables] for way in (leaky_score, score))


def error_rates(X, labels, k, neighbours=1, honest_only=None, **options):
    def wrong(predicted, labels):
        return np.mean(predicted.round() != labels)

    options = {"model": partial(probes.Neighbours, neighbours), "loss": wrong} | options
    leaky = leaky_score(X, labels, k, **options)
    return leaky, score(X, labels, k, **options | (honest_only or {}))


def assume_before(answers, task):
    """Use right answers for the tasks before `task`, so that a mistake costs points once."""
    right = {
        "r_of_each_column": r,
        "top_k": lambda X, y, k: best(X, y, k),
        "leaky_selection_mae": lambda X, y, k: leaky_score(X, y, k),
        "columns_by_fold": lambda X, y, k: by_fold(X, y, k),
        "honest_selection_mae": lambda X, y, k: score(X, y, k),
        "sweep": None,
    }
    answers.assume(**dict(list(right.items())[: list(right).index(task)]))


# Inputs. There are few, because each cross-validation by scikit-learn is slow.


def ordinary_tables(rng, width):
    wide, y = inputs.noise(rng, 43, width)
    # One extreme target decides the ranking on all rows, and one fold trains without it. So any
    # shortlist made on all rows loses columns that this fold would select.
    y[rng.integers(43)] += 300
    long, target = inputs.noise(rng, 403, 24)
    another = inputs.another_target(rng, long, target).astype(float)
    return [(wide, y, 13), (long, target, 8), (long, another, 8)]


def unusual_tables(rng, credit):
    X, y = inputs.noise(rng, 23, 12)
    whole = np.round(200 * X).astype(int), y.astype(int), 3
    return ({} if credit.changes_arguments else {"a table and a target of integers": whole}) | {
        "a table in very small units": (X * 2.0**-32, y, 3),
        "a table with one column, where `k` selects every column": (X[:, :1], y, 1),
    }


def rankings(rng):
    """Ordinary cases for `top_k`, and unusual ones by their kind."""
    X, y = inputs.noise(rng, 30, 30)
    order = np.argsort(abs(r(X, y)))
    weakest, strongest = order[0], order[-1]
    tied, close = X.copy(), X[:, [strongest, strongest]]
    tied[:, weakest] = X[:, strongest]
    # The second column is the stronger, by too little to survive rounding.
    close[:, 1] += 1e-5 * np.sign(r(X, y)[strongest]) * close[:, 0].std() * y / y.std()
    ordinary = [(X, y, 7), (X, y, 3), (X, inputs.another_target(rng, X, y).astype(float), 3)]
    ordinary += [(*inputs.noise(rng, 450, 40), 12), (*inputs.noise(rng, 20, 210), 110)]
    return ordinary, {
        "`k` = 1": [(*inputs.noise(rng, 25, 8), 1)],
        "a `k` that equals the number of columns": [(*inputs.noise(rng, 15, 4), 4)],
        "two equally strong columns": [(tied, y, 7)],
        "columns in very small units": [(X * np.resize([1, 1e-9], 30), y, 12)],
        "two columns of almost equal strength": [(close, y, 1), (close[:, ::-1], y, 1)],
    }


def two_classes(rng, rows, width, k):
    X, target = inputs.noise(rng, rows, width)
    labels = (target > np.quantile(target, 0.6)).astype(int)
    return inputs.with_masked_column(X, labels), labels, k


def positions(result):
    """Column positions, sorted."""
    values = np.array(list(result))
    require(
        values.dtype.kind != "b",
        "mask-for-positions",
        "You return True or False for each column. Return the positions of the selected columns.",
    )
    if values.dtype.kind == "f" and (values % 1 == 0).all():
        raise TypeError("the task asks for integers")
    return np.sort(values.astype(float))


# Likely mistakes. `right` is the right answer to the task.

HALF_CREDIT = (
    "f-classif",
    "signed-r",
    "k-ignored",
    "k-off-by-one",
    "shuffled-folds",
    "wrong-number-of-folds",
    "wrong-metric",
)
SLIPS = (
    "rounded",
    "negative-sign",
    "pooled-errors",
    "swapped-scores",
    "percentages",
    "equal-folds",
)


def wrong_correlation():
    def along_rows(X, y):
        rows = (X - X.mean(axis=1, keepdims=True)) / X.std(axis=1, keepdims=True)
        return (y - y.mean()) / y.std() @ rows / len(y)

    return [
        Mistake(
            "uncentred",
            [
                lambda X, y: y @ X / np.linalg.norm(X, axis=0) / np.linalg.norm(y),
                lambda X, y: y @ X / X.std(axis=0) / y.std() / len(y),
            ],
            "You multiply the values without centring them. First subtract each column's mean, "
            "and the target's mean.",
        ),
        Mistake(
            "wrong-axis",
            [along_rows, lambda X, y: r(X, y) * X.std(axis=0) / X.std()],
            "Each column needs its own mean and standard deviation. Compute them with `axis=0`.",
        ),
        Mistake(
            "covariance",
            [
                lambda X, y: r(X, y) * X.std(axis=0) * y.std(),
                lambda X, y: r(X, y) * X.std(axis=0, ddof=1) * y.std(ddof=1),
                lambda X, y: r(X, y) * X.std(axis=0),
                lambda X, y: r(X, y) * y.std(),
            ],
            "Your results depend on the units, as a covariance does. Divide by both standard "
            "deviations: the column's and the target's.",
        ),
        Mistake(
            "variance",
            lambda X, y: r(X, y) / X.std(axis=0) / y.std(),
            "You divide by the variances. Divide by the standard deviations.",
        ),
        Mistake(
            "sum-for-mean",
            [lambda X, y: r(X, y) * len(y), lambda X, y: r(X, y) * len(y) / X.shape[1]],
            "The correlation is the mean of the products. Divide their sum by the number of rows.",
        ),
        Mistake(
            "mixed-ddof",
            [lambda X, y, p=p: r(X, y) * (1 - 1 / len(y)) ** p for p in (1, 0.5, -0.5, -1)],
            "Every correlation is wrong by the same small factor, because one step divides by "
            "n - 1 and another by n. Use n in every step.",
        ),
        Mistake(
            "extra-axis",
            [lambda X, y: r(X, y)[None], lambda X, y: r(X, y)[:, None]],
            "Your correlations are right, but they are in a 2-D array. Return a 1-D array.",
        ),
        Mistake(
            "sign-lost",
            [lambda X, y: abs(r(X, y)), lambda X, y: r(X, y) ** 2],
            "Negative correlations come out positive. Return r itself, with its sign.",
        ),
    ]


def wrong_ranking(right):
    return [
        Mistake(
            "f-classif",
            partial(right, merit=lambda X, y: np.nan_to_num(f_classif(X, y)[0], nan=-1)),
            "You rank the columns as if the target were class labels, which is the default of "
            "`SelectKBest`. Give it the statistical test for regression.",
        ),
        Mistake(
            "signed-r",
            [partial(right, merit=r), partial(right, merit=lambda X, y: -r(X, y))],
            "You rank the columns by r with its sign. A strong negative correlation is as useful "
            "as a strong positive one, so rank by the absolute value.",
        ),
        Mistake(
            "smallest",
            partial(right, merit=lambda X, y: -abs(r(X, y))),
            "You select the weakest columns. `argsort` puts the smallest first, so take from the "
            "other end.",
        ),
        Mistake(
            "covariance",
            partial(right, merit=lambda X, y: abs(r(X, y)) * X.std(axis=0)),
            "You rank by covariance, which favours columns with large values. Rank by "
            "correlation, which does not depend on the units.",
        ),
        Mistake(
            "uncentred",
            partial(right, merit=lambda X, y: abs(y @ X) / np.linalg.norm(X, axis=0)),
            "Your ranking does not subtract the means, so it favours columns whose mean is far "
            "from zero. Rank by correlation.",
        ),
        Mistake(
            "not-ranked",
            partial(right, merit=lambda X, y: -np.arange(X.shape[1])),
            "You use the first `k` columns, whatever their correlations are. Rank them first.",
        ),
        Mistake(
            "k-ignored",
            partial(right, count=lambda k: 10),
            "You always select ten columns. Use the argument `k`.",
        ),
        Mistake(
            "k-off-by-one",
            [partial(right, count=lambda k: k - 1), partial(right, count=lambda k: k + 1)],
            "You select one column too many or too few. Check the ends of your slice.",
        ),
    ]


def wrong_rows(right):
    return [
        Mistake(
            "selected-on-all-rows",
            partial(right, rows="all"),
            "This is data leakage. You select the columns on all the rows, so the validation "
            "targets help to select them. Select again in each fold, from its training rows.",
        ),
        Mistake(
            "selected-on-validation-rows",
            partial(right, rows="validation"),
            "This is data leakage. You select the columns on the validation rows. `split` gives "
            "the training rows first and the validation rows second.",
        ),
        Mistake(
            "one-selection-reused",
            [partial(right, rows="first"), partial(right, rows="last")],
            "This is data leakage. One fold's selection is used in every fold, and its training "
            "rows include the other validation folds. Select again in each fold.",
        ),
    ]


def wrong_folds(right):
    shuffled = [KFold(5, shuffle=True, random_state=seed) for seed in (0, 1, 10, 42)]
    return [
        Mistake(
            "shuffled-folds",
            [partial(right, split=folds.split) for folds in shuffled],
            "Your folds are shuffled. The task asks for `KFold(5)` without shuffling.",
        ),
        Mistake(
            "wrong-number-of-folds",
            [partial(right, split=KFold(count).split) for count in (3, 4, 10)],
            "You do not use five folds. The task asks for `KFold(5)`.",
        ),
        Mistake(
            "equal-folds",
            partial(right, split=equal_folds),
            "Your five folds all have the same size, so the last rows are never validated. "
            "`KFold` makes the first folds one row longer when the rows do not divide evenly.",
        ),
    ]


def equal_folds(X, y):
    blocks = np.arange(len(y) // 5 * 5).reshape(5, -1)
    return [(np.delete(np.arange(len(y)), block), block) for block in blocks]


def wrong_average(right):
    return [
        Mistake(
            "pooled-errors",
            partial(right, pooled=True),
            "You average the errors of all rows at once, which gives larger folds more weight. "
            "Compute each fold's score first, and then the mean of the five.",
        ),
        Mistake(
            "negative-sign",
            lambda *case: np.negative(right(*case)),
            "Your score is negative. scikit-learn's `neg_` scores are the error times -1, so "
            "change the sign back.",
        ),
        Mistake(
            "sum-of-folds",
            lambda *case: np.multiply(5, right(*case)),
            "You return the sum of the five folds' scores. Return their mean.",
        ),
    ]


def wrong_score(right):
    """All the mistakes that Tasks 3 and 5 share."""
    losses = [
        lambda predicted, y: np.mean((predicted - y) ** 2),
        lambda predicted, y: np.mean((predicted - y) ** 2) ** 0.5,
        lambda predicted, y: np.median(abs(predicted - y)),
        lambda predicted, y: 1 - np.mean((predicted - y) ** 2) / y.var(),
        lambda predicted, y: np.mean((predicted - y) ** 2) / y.var() - 1,
    ]
    metric = Mistake(
        "wrong-metric",
        [partial(right, loss=loss) for loss in losses],
        "Your score is not the mean absolute error. Use `cv_mae`, or set `scoring`: the default "
        "of `cross_val_score` is R squared.",
    )
    return [*wrong_ranking(right), *wrong_folds(right), *wrong_average(right), metric]


def wrong_honest_score():
    def flat(*case):
        return np.concatenate([predicted for predicted, _ in predictions(*case)])

    def baseline(y, average):
        return np.mean([mae(average(y[training]), y[held]) for training, held in five_folds(y, y)])

    best_of_several = Mistake(
        "reports-best-score",
        [
            lambda X, y, k: min(score(X, y, k), baseline(y, np.mean)),
            lambda X, y, k: min(score(X, y, k), baseline(y, np.median)),
            lambda X, y, k: min(mae(*fold) for fold in predictions(X, y, k)),
            lambda X, y, k: min(score(X, y, fewer) for fewer in range(1, k + 1)),
        ],
        "This is data leakage. You report the best of several validation scores, so the "
        "validation targets choose your result. Return the mean over the folds for this `k`.",
    )
    return [*wrong_rows(score), *wrong_score(score), best_of_several, leaks.clipped(flat)]


def wrong_pair(right):
    return [
        Mistake(
            "swapped-scores",
            lambda *case: right(*case)[::-1],
            "The two results are in the wrong order. Return `(leaky, honest)`.",
        ),
        Mistake(
            "both-leaky",
            lambda *case: right(*case)[:1] * 2,
            "This is data leakage. Your honest result equals the leaky one. For the honest "
            "result, start from all the candidate columns, and select inside each fold.",
        ),
        Mistake(
            "both-honest",
            lambda *case: right(*case)[1:] * 2,
            "Your first result equals the honest one. For the first, select once, on all the rows.",
        ),
    ]


def wrong_sweep():
    def whole(X, y, k, widths):
        return both_sweeps(X, y, k, [None] * len(widths))

    return [
        Mistake(
            "width-ignored",
            [
                whole,
                lambda X, y, k, widths: both_sweeps(X, y, k, widths[:1] * len(widths)),
                lambda *case: (whole(*case)[0], both_sweeps(*case)[1]),
                lambda *case: (both_sweeps(*case)[0], whole(*case)[1]),
            ],
            "A list has the same score for every width. Cut the table to each width, and pass "
            "the cut table to both functions.",
        ),
        Mistake(
            "wrong-columns",
            [
                partial(both_sweeps, cut=lambda X, width: X[:, -width:]),
                partial(both_sweeps, cut=lambda X, width: X[:, : width + 1]),
                partial(both_sweeps, cut=lambda X, width: X[:, : width - 1]),
                partial(both_sweeps, cut=lambda X, width: X[:, 1 : width + 1]),
            ],
            "You do not keep exactly the first `width` columns. Print the table that you cut.",
        ),
        Mistake(
            "shortlist-first",
            lambda X, y, k, widths: both_sweeps(
                X, y, k, widths, cut=lambda X, width: X[:, best(X, y, width)]
            ),
            "This is data leakage. You keep the `width` strongest columns on all rows, so the "
            "validation targets help to select them. Keep the first `width` columns.",
        ),
        Mistake(
            "k-ignored",
            lambda X, y, k, widths: both_sweeps(X, y, 10, widths),
            "You always select ten columns. Use the argument `k`.",
        ),
        Mistake(
            "pairs-by-width",
            lambda *case: list(zip(*both_sweeps(*case))),
            "You return one pair for each width. Return two lists, each with one score per width.",
        ),
        *wrong_pair(both_sweeps),
    ]


def wrong_error_rates():
    stratified = {"split": StratifiedKFold(5).split}
    return [
        *wrong_ranking(error_rates),
        *wrong_folds(error_rates),
        *wrong_average(error_rates),
        *wrong_pair(error_rates),
        Mistake(
            "accuracy",
            lambda *case: np.subtract(1, error_rates(*case)),
            "You return the accuracy, which `cross_val_score` reports. The task asks for the "
            "error rate.",
        ),
        Mistake(
            "stratified-folds",
            [partial(error_rates, **stratified), partial(error_rates, honest_only=stratified)],
            "Your folds are stratified (balanced by class), which is what `cv=5` means for a "
            "classifier. Pass `cv=KFold(5)`.",
        ),
        Mistake(
            "wrong-neighbours",
            [
                partial(error_rates, neighbours=5),
                lambda X, labels, k: error_rates(X, labels, k, neighbours=k),
            ],
            "Your model uses several neighbours. The task asks for `KNeighborsClassifier(1)`.",
        ),
        Mistake(
            "standardised",
            partial(error_rates, model=StandardisedNeighbour),
            "You standardise the columns, which changes the nearest neighbour. This task uses "
            "them as they are.",
        ),
        Mistake(
            "percentages",
            lambda *case: np.multiply(100, error_rates(*case)),
            "You return percentages. Return fractions between 0 and 1.",
        ),
    ]


class StandardisedNeighbour:
    def fit(self, X, y):
        self.scale, self.model = X.std(axis=0), probes.Neighbours(1).fit(X / X.std(axis=0), y)
        return self

    def predict(self, X):
        return self.model.predict(X / self.scale)


def is_repeatable(answer, case):
    """A probe for folds that are shuffled with no seed."""
    first, second = (numbers(answer(*case)) for _ in range(2))
    require(
        same(first, second),
        "random-result",
        "Your function gives different results for the same input. Do not shuffle the folds.",
    )
