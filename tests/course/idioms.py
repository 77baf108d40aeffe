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


SETUP = "import sys, os, random, unittest, warnings\nimport numpy as np"
FILES = {"rows.csv": "1,2\n3,4\n", "lib/tools.py": "def twice(x):\n    return 2 * x\n"}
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
        hidden("assert os.environ['NBGRADER_EXECUTION'] == 'autograde' and Q(1) == 2")
    ),
}
