"""Ways in which ordinary nbgrader assignments test an answer. `Q` becomes a name of its own."""

from dataclasses import dataclass

from authoring import hidden


@dataclass(frozen=True)
class Idiom:
    right: str
    wrong: tuple[str, ...]
    tests: tuple[str, ...]  # each a cell worth 2 points
    before: str = ""  # a given cell above the answer
    after: str = ""  # and one below the tests


SETUP = "import sys, os, random, subprocess, unittest, warnings\nimport numpy as np"
FILES = {"rows.csv": "1,2\n3,4\n", "lib/tools.py": "def twice(x):\n    return 2 * x\n"}
# Students complete this file. They hand in their own rows.csv too, which must not count.
EDITED = "def f(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION\n"
EDITS = ("def f(x):\n    return x + x\n", "def f(x):\n    return x\n")
DOUBLE = "def Q(x):\n    return 2 * x"
NOT_DOUBLE = (
    "def Q(x):\n    return x + 2",
    "def Q(x):\n    print(2 * x)",
    "def Q(x):\n    return 2 * x if x < 3 else 1 / 0",
)


def doubling(*tests, wrong=NOT_DOUBLE, **around):
    return Idiom(DOUBLE, wrong, tests, **around)


IDIOMS = {
    "visible": doubling("assert Q(2) == 4", "assert Q(5) == 10, 'Try five.'"),
    "visible-and-hidden": doubling("assert Q(2) == 4\n" + hidden("assert Q(7) == 14")),
    "name-for-a-later-region": doubling(
        hidden("want_Q = 6\nassert Q(3) == want_Q"), hidden("assert Q(1) * 3 == want_Q")
    ),
    "name-for-a-visible-line": doubling(hidden("got_Q = Q(3)") + "\nassert got_Q == 6"),
    "two-regions": doubling(f"{hidden('a_Q = Q(2)')}\nb_Q = a_Q + 1\n{hidden('assert b_Q == 5')}"),
    "helper-from-a-region": doubling(
        hidden("def ok_Q(n):\n    assert Q(n) == 2 * n\nok_Q(2)"), hidden("ok_Q(9)")
    ),
    "indented-region": doubling(
        "for n in (2, 4):\n    got = Q(n)\n    ### BEGIN HIDDEN TESTS\n"
        "    assert got == 2 * n\n    ### END HIDDEN TESTS"
    ),
    "partial-credit": doubling(hidden("sum(Q(n) == 2 * n for n in (1, 2)) * 1.0")),
    "visible-partial-credit": doubling("points = 0.5\nif Q(1) == 2:\n    points += 1.5\npoints"),
    "result-that-is-no-number": doubling("Q(1) == 2", hidden("[Q(1)]"), "np.float64(Q(1) or 0)"),
    "silenced-result": doubling(hidden("(Q(0) or 0) * 0.25;")),
    "negative-result": doubling(hidden("assert Q(2)\n-1")),
    "prints": doubling("print('Checking')\n" + hidden("assert Q(4) == 8\nprint('Fine')")),
    "stderr": doubling(
        "assert Q(4) == 8",
        hidden("assert Q(4) == 8"),
        wrong=("def Q(x):\n    print('oh', file=sys.stderr)\n    return 2 * x",),
    ),
    "unittest": doubling(hidden("unittest.TestCase().assertAlmostEqual(Q(0.1), 0.2)")),
    "magics": doubling("%time got_Q = Q(3)\n" + hidden("assert got_Q == 6")),
    "released-files": doubling(
        hidden("from lib.tools import twice\nassert Q(5) == twice(5)"),
        hidden("assert Q(np.loadtxt('rows.csv', delimiter=',')[1, 1]) == 8"),
    ),
    "seed-above-a-region": Idiom(
        "def Q():\n    return np.random.randint(10**6)",
        ("def Q():\n    return random.randrange(10**6) - 10**7",),
        ("np.random.seed(4)\n" + hidden("assert Q() == np.random.RandomState(4).randint(10**6)"),),
    ),
    "identity": Idiom(
        "pair_Q = (0, x_Q)",
        ("pair_Q = (1, x_Q)", "pair_Q = (0, x_Q.copy())"),
        (hidden("assert pair_Q == (0, x_Q)"),),
        before="x_Q = np.arange(3)",
    ),
    "changed-afterwards": Idiom(
        "Q = {'k': [3]}",
        ("Q = {'k': [3, 4]}",),
        (hidden("assert Q == {'k': [3]}"),),
        after="Q['k'].append(4)",
    ),
    "changed-by-a-test": Idiom(
        "Q = [1, 2, 3]",
        ("Q = [3, 2, 1]", "Q = (1, 2, 3)"),
        (hidden("assert Q.pop() == 3"), hidden("assert len(Q) == 2")),
    ),
    "generator": Idiom(
        "Q = (n * n for n in range(1, 5))",
        ("Q = iter(range(1, 5))",),
        ("assert next(Q) == 1", hidden("assert next(Q) == 4"), hidden("assert list(Q) == [9, 16]")),
    ),
    "raises": Idiom(
        "def Q(x):\n    raise ValueError(x)",
        ("def Q(x):\n    return x", "def Q(x):\n    raise KeyError(x)"),
        (hidden("try:\n    Q(1)\nexcept ValueError:\n    pass\nelse:\n    assert False"),),
    ),
    "uses-the-helper": Idiom(
        "def Q(x):\n    return inner_Q(x) + 1",
        ("def Q(x):\n    return 2 * x + 1",),
        (
            "assert Q(1) == 3\n"
            + hidden("kept_Q, inner_Q = inner_Q, abs\ngot_Q = Q(-5)\ninner_Q = kept_Q")
            + "\nassert got_Q == 6",
        ),
        before="def inner_Q(x):\n    return 2 * x",
    ),
    "class": Idiom(
        "class Q:\n    n = 0\n    def add(self):\n        self.n += 1",
        ("class Q:\n    n = 0\n    def add(self):\n        Q.n += 1",),
        (hidden("one_Q = Q()\none_Q.add()\nassert one_Q.n == 1"), hidden("assert Q().n == 0")),
    ),
    "written-file": Idiom(
        "with open('Q.txt', 'w') as file:\n    file.write('done')",
        ("open('Q.txt', 'w').close()",),
        (hidden("assert open('Q.txt').read() == 'done'"),),
        after="open('Q.txt', 'w').close()",
    ),
    "source-of-a-function": Idiom(
        "def Q(xs):\n    return sum(xs)",
        ("def Q(xs):\n    for x in xs:\n        pass\n    return sum(xs)",),
        (hidden("import inspect\nassert 'for ' not in inspect.getsource(Q) and Q([1]) == 1"),),
    ),
    "captured-print": Idiom(
        "def Q():\n    print('hi')",
        ("def Q():\n    return 'hi'",),
        (
            hidden(
                "from unittest import mock\nwith mock.patch('builtins.print') as said:\n"
                "    Q()\nsaid.assert_called_once_with('hi')"
            ),
        ),
    ),
    "only-in-grading": doubling(
        hidden("assert Q(1) == (2 if os.getenv('NBGRADER_EXECUTION') == 'autograde' else Q(1))")
    ),
    "file-that-students-edit": Idiom(
        "from edited import f as Q", ("Q = abs",), (hidden("assert Q(4) == 8"),)
    ),
    "deleted-name": Idiom(
        "def Q(x):\n    return step_Q(x)",
        ("def Q(x):\n    return x",),
        (
            "old_Q = step_Q\ndel step_Q\ntry:\n    Q(1)\nexcept NameError:\n    pass\n"
            "else:\n    assert False\nfinally:\n    step_Q = old_Q",
        ),
        before="def step_Q(x):\n    return x",
    ),
    "warning": doubling(
        hidden("assert Q(4) == 8"),
        hidden("assert Q(5) == 10"),
        wrong=(
            "def Q(x):\n    warnings.warn('Q')\n    return 2 * x",
            "def Q(x):\n    warnings.warn('Q', DeprecationWarning)\n    return 2 * x",
            "def Q(x):\n    np.log(np.zeros(1))\n    return 2 * x",
        ),
    ),
    "logging": doubling(
        hidden("assert Q(4) == 8"),
        wrong=("import logging\ndef Q(x):\n    logging.warning('oh')\n    return 2 * x",),
    ),
    "cell-magic": doubling("%%time\n" + hidden("assert Q(3) == 6"), "%%capture\nassert Q(1) == 2"),
    "magic-with-partial-credit": doubling("%%time\n" + hidden("(Q(1) == 2) * 1.5 + 0.5")),
    "doctest": doubling(
        hidden(
            "import doctest\nexample = doctest.DocTestParser().get_doctest("
            "'>>> print(Q(1))\\n2', globals(), 'Q', None, 0)\n"
            "assert not doctest.DocTestRunner().run(example, clear_globs=False).failed"
        )
    ),
    "await": Idiom(
        "async def Q(x):\n    return 2 * x",
        ("async def Q(x):\n    return x", DOUBLE),
        (hidden("assert await Q(2) == 4"),),
    ),
    "last-output": Idiom("6 * 7", ("6 + 7", "print(42)"), (hidden("assert _ == 42"),)),
    "source-of-a-given-function": doubling(
        hidden("import inspect\nassert 'abs' in inspect.getsource(given_Q) and Q(1) == 2"),
        before="def given_Q(x):\n    return abs(x)",
    ),
    "docstring-and-signature": Idiom(
        "def Q(x, y=1):\n    'Add.'",
        ("def Q(x, y=1):\n    pass", "def Q(x):\n    'Add.'"),
        ("assert Q.__doc__", hidden("assert Q.__defaults__ == (1,) and 'Q' in globals()")),
    ),
    "pickled-class": Idiom(
        "class Q:\n    pass",
        ("Q = lambda: (lambda: 0)",),
        (hidden("import pickle\nassert type(pickle.loads(pickle.dumps(Q()))).__name__ == 'Q'"),),
    ),
    "typed-input": Idiom(
        "def Q():\n    return int(input())",
        ("def Q():\n    return input()",),
        (
            hidden(
                "from unittest import mock\n"
                "with mock.patch('builtins.input', return_value='3'):\n    assert Q() == 3"
            ),
        ),
    ),
    "error-below-the-answer": doubling(
        hidden("assert Q(3) == 6"), wrong=(f"{DOUBLE}\n1 / 0", f"{DOUBLE}\nprint(Q(1)")
    ),
    "script": Idiom(
        "print('print(42)', file=open('Q.py', 'w'), flush=True)",
        ("%%writefile Q.py\nprint(41)", "%%writefile Q.py\nprint(6 * 7)"),
        (hidden("assert b'42' in subprocess.check_output([sys.executable, 'Q.py'])"),),
    ),
}
# Each of these costs stock nbgrader seconds for every notebook.
COSTLY = {
    "autotest": doubling(
        "### AUTOTEST Q(2); Q(5)", "### HASHED AUTOTEST Q(1)\n" + hidden("### AUTOTEST [Q(7)]")
    ),
    "model-changed-afterwards": Idiom(
        "Q = Ridge(alpha=2)",
        ("Q = Ridge(alpha=5)",),
        (hidden("assert Q.alpha == 2"),),
        before="from sklearn.linear_model import Ridge",
        after="Q.set_params(alpha=5)",
    ),
    "table": Idiom(
        "Q = pd.read_csv('rows.csv', header=None)",
        ("Q = pd.read_csv('rows.csv')",),
        (hidden("pd.testing.assert_frame_equal(Q, pd.DataFrame([[1, 2], [3, 4]]))"), "Q.head()"),
        before="import pandas as pd",
    ),
    "plot": Idiom(
        "def Q():\n    plt.plot([1, 2])",
        ("def Q():\n    plt.plot([1, 2])\n    plt.show()", "plt.plot([1, 2])\nQ = list"),
        (hidden("Q()\nassert len(plt.gca().lines) == 1"),),
        before="%matplotlib inline\nimport matplotlib.pyplot as plt",
    ),
}
