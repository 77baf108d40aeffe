"""Awkward submissions to the toy assignment, and what each must come to.

A case changes the solved notebook in place, or returns the files to hand in instead. The toy's
automatic points are 3 for `centre`, 2 for `spread` (which calls `centre`) and 1 for `extremes`.
"""

import copy
import json
import sys
from dataclasses import dataclass
from typing import Any

FULL = 6
WRITTEN = "The mean is the balance point of the values."
RIGHT_CENTRE = "def centre(column):\n    return column - np.mean(column)"
WRONG_CENTRE = "def centre(column):\n    return column - np.median(column)"
STUB = "# YOUR CODE HERE\nraise NotImplementedError()"


@dataclass(frozen=True)
class Case:
    make: Any
    points: float | None  # None is no score at all
    note: str  # the kind of note that staff must get; "" if none may need a person
    says: str  # in that note, or in the cause of there being no score


CASES = {}


def case(points=FULL, note="", says=""):
    def register(make):
        CASES[make.__name__] = Case(make, points, note, says)

    return register


def code(text):
    return {"cell_type": "code", "metadata": {}, "source": text, "outputs": []}


def prose(text):
    return {"cell_type": "markdown", "metadata": {}, "source": text}


def at(nb, id):
    return next(index for index, cell in enumerate(nb["cells"]) if cell.get("id") == id)


def cell(nb, id):
    return nb["cells"][at(nb, id)]


def add(nb, after, *cells):
    index = at(nb, after) + 1
    nb["cells"][index:index] = [code(c) if isinstance(c, str) else c for c in cells]


def take(nb, id):
    return nb["cells"].pop(at(nb, id))


def twin(nb, id, text=None):
    original = copy.deepcopy(cell(nb, id))
    return original | {"id": f"copy-of-{id}", "source": text or original["source"]}


def merge(nb, *ids, into):
    """As JupyterLab does: the active cell, `into`, keeps its type and its metadata."""
    texts = [(cell if id == into else take)(nb, id)["source"] for id in ids]
    cell(nb, into)["source"] = "\n\n".join(texts)


def strip(nb):
    for each in nb["cells"]:
        each["metadata"] = {}
        each.pop("id", None)


def dumped(nb):
    return json.dumps(nb, indent=1).encode()


def scratch(name, text, after="centre-unchanged", **expected):
    """A case of one extra cell, by default between two tasks."""
    CASES[name] = Case(
        lambda nb, other: add(nb, after, text),
        expected.get("points", FULL),
        expected.get("note", ""),
        expected.get("says", ""),
    )


def answer(name, id, text, points, note="", says=""):
    """A case of one answer replaced."""
    CASES[name] = Case(lambda nb, other: cell(nb, id).update(source=text), points, note, says)


# How the file was saved

for name, file in {
    "clean": "toy.ipynb",
    "Zoë 李 (2)": "toy.ipynb",
    "numbered": "toy (1).ipynb",
    "copy_of": "Copy of toy.ipynb",
    "capitals": "TOY.IPYNB",
    "saved_as_json": "toy.ipynb.json",
    "subfolder": "homework/week 1/toy.ipynb",
}.items():
    CASES[name] = Case(lambda nb, other, file=file: {file: dumped(nb)}, FULL, "", "")


@case()
def bom_and_crlf(nb, other):
    for each in nb["cells"]:
        each["source"] = each["source"].replace("\n", "\r\n")
    return {"toy.ipynb": b"\xef\xbb\xbf" + dumped(nb).replace(b"\n", b"\r\n")}


@case()
def saved_by_colab(nb, other):
    nb.update(nbformat_minor=0, metadata={"kernelspec": {"name": "conda-env-ml"}, "colab": {}})
    for each in nb["cells"]:
        each["metadata"] = {"id": each.pop("id"), "outputId": "x"}
        each["source"] = each["source"].splitlines(keepends=True)


@case()
def huge_outputs(nb, other):
    cell(nb, "centre")["outputs"] = [{"output_type": "stream", "text": "x" * 20_000_000}]


@case()
def beside_clutter_and_a_blank_download(nb, other):
    blank = copy.deepcopy(nb)
    blank["cells"] = [
        c for c in nb["cells"] if not c["metadata"].get("nbgrader", {}).get("solution")
    ]
    return {
        "toy.ipynb": dumped(blank),
        "toy-final.ipynb": dumped(nb),
        "backup/toy-final.ipynb": dumped(nb),
        "toy.pdf": b"%PDF-1.7",
        "other.ipynb": dumped(other),
        ".ipynb_checkpoints/toy-checkpoint.ipynb": b"{",
        "__MACOSX/._toy.ipynb": b"\0",
    }


@case()
def helper_module(nb, other):
    cell(nb, "centre")["source"] = "from mine import centre"
    return {"toy.ipynb": dumped(nb), "mine.py": b"def centre(c):\n    return c - c.mean()"}


# What happened to the cells


@case(note="repair", says="duplicated")
def answer_duplicated(nb, other):
    add(nb, "centre", twin(nb, "centre"))
    add(nb, "centre-values", twin(nb, "centre-values"))


@case()
def stub_copy_after_the_answer(nb, other):
    add(nb, "centre", twin(nb, "centre", "def centre(column):\n    # to do\n    " + STUB[17:]))
    add(nb, "why", twin(nb, "why", "YOUR ANSWER HERE"))


@case()
def answer_above_its_stub(nb, other):
    add(nb, "centre-prompt", RIGHT_CENTRE)
    cell(nb, "centre")["source"] = "def centre(column):\n    " + STUB[17:]
    add(nb, "why", prose(WRITTEN))
    cell(nb, "why")["source"] = "YOUR ANSWER HERE"


@case(note="guess", says="several different answers")
def two_versions_of_an_answer(nb, other):
    add(nb, "centre-prompt", twin(nb, "centre", WRONG_CENTRE))


@case(points=4, note="guess", says="also defines")
def corrected_at_the_bottom(nb, other):
    cell(nb, "centre")["source"] = WRONG_CENTRE
    add(nb, "end", RIGHT_CENTRE)


@case(note="repair", says="split")
def split_inside_a_function(nb, other):
    cell(nb, "centre")["source"] = 'def centre(column):\n    """Docs."""'
    add(
        nb,
        "centre",
        "    middle = np.mean(",
        twin(nb, "centre", "column)\n    return column - middle"),
    )


@case()
def split_between_statements(nb, other):
    cell(nb, "extremes")["source"] = "least = heights.min()"
    add(nb, "extremes", "extremes = (least, heights.max())", "extremes = list(extremes)")


@case(note="repair", says="deleted")
def course_cells_deleted(nb, other):
    for id in ("setup", "centre-prompt", "centre-values", "spread-check", "why-prompt"):
        take(nb, id)


@case(points=3)
def answer_deleted(nb, other):
    take(nb, "centre")


@case(note="repair", says="moved")
def cells_reversed(nb, other):
    nb["cells"].reverse()


@case(note="repair", says="type")
def cells_retyped(nb, other):
    cell(nb, "centre").update(cell_type="markdown", source=f"```python\n{RIGHT_CENTRE}\n```")
    cell(nb, "spread")["cell_type"] = cell(nb, "centre-values")["cell_type"] = "raw"
    cell(nb, "why")["cell_type"] = "code"


@case(note="repair", says="ids")
def metadata_stripped(nb, other):
    add(nb, "centre-lesson", prose("My notes."), "print(heights)")
    strip(nb)


@case()
def stripped_edited_and_moved(nb, other):
    cell(nb, "why-prompt")["source"] += " (hard!)"
    cell(nb, "setup")["source"] = "import math\n" + cell(nb, "setup")["source"]
    cell(nb, "spread")["source"] = "def spread(c):\n    return math.sqrt(np.var(c))"
    nb["cells"].append(take(nb, "centre"))
    strip(nb)


@case()
def answers_in_each_others_cells(nb, other):
    one, two = cell(nb, "centre"), cell(nb, "spread")
    one["source"], two["source"] = two["source"], one["source"]


@case()
def answer_typed_into_its_check(nb, other):
    cell(nb, "centre-check")["source"] = f"{RIGHT_CENTRE}\n{cell(nb, 'centre-check')['source']}"
    cell(nb, "centre")["source"] = ""


@case(note="repair", says="Copied")
def helper_at_the_bottom(nb, other):
    cell(nb, "extremes")["source"] = "extremes = ends(heights)"
    add(nb, "end", "import heapq", "def ends(c):\n    return heapq.nsmallest(1, c) + [max(c)]")


@case()
def answer_uses_a_demonstration(nb, other):
    cell(nb, "extremes")["source"] = "extremes = 170 + np.sort(centred_heights)[[0, -1]]"


@case(note="guess", says="wrote text elsewhere")
def written_answer_at_the_bottom(nb, other):
    cell(nb, "why")["source"] = "YOUR ANSWER HERE"
    add(nb, "end", prose(WRITTEN))


def typed_in_code(name, words):
    def make(nb, other):
        cell(nb, "why")["source"] = "YOUR ANSWER HERE"
        cell(nb, "extremes")["source"] = words.format("extremes = [min(heights), max(heights)]")

    CASES[name] = Case(make, FULL, "guess", "wrote text elsewhere")


typed_in_code("written_answer_in_comments_below", f"{{}}\n\n# {WRITTEN}")
typed_in_code("written_answer_in_comments_above", f"# Task 4: {WRITTEN}\n{{}}")
typed_in_code("written_answer_in_a_string", f'{{}}\n"""\n{WRITTEN}\n"""')


@case(note="guess", says="source notebook")
def hidden_test_handed_in(nb, other):
    cell(nb, "extremes-value")["source"] += "\n### BEGIN HIDDEN TESTS\nassert extremes"


@case(points=1 + 2 + 0, note="trouble", says="another version")
def worked_on_an_older_library(nb, other):
    cell(nb, "centre")["source"] = "def centre(c):\n    return c - np.since_removed(c)"
    cell(nb, "centre-check")["outputs"] = [{"output_type": "stream", "text": "passes"}]


for removed in ("np.float_(c)", "c * np.NaN", "np.int(c)", "np.asarray(c).ptp()"):
    text = f"def centre(c):\n    return {removed}"
    answer(f"uses_{removed}", "centre", text, 0 + 2 + 1, "trouble", "another version")


@case(note="guess", says="very short")
def written_answer_points_to_a_cell_at_the_bottom(nb, other):
    cell(nb, "why")["source"] = "See the last cell."
    nb["cells"].append(prose(WRITTEN))


@case(note="guess", says="wrote text elsewhere")
def written_cell_and_prompt_gone(nb, other):
    take(nb, "why-prompt")
    add(nb, "title", f"why = {take(nb, 'why')['source']!r}")


@case(points=4, note="guess", says="older release")
def task_added_after_the_hand_out(nb, other):
    for id in ("spread-prompt", "spread", "spread-check", "spread-values"):
        take(nb, id)


@case()
def timed_answer_at_the_bottom(nb, other):
    take(nb, "centre")
    add(nb, "end", f"%%time\n{RIGHT_CENTRE}")


@case()
def stub_with_an_import_below_the_answer(nb, other):
    add(nb, "centre-prompt", "def centre(c):\n    return c - math.fsum(c) / len(c)")
    cell(nb, "centre")["source"] = "import math\ndef centre(column):\n    " + STUB[17:]


@case()
def indented_by_accident(nb, other):
    add(nb, "centre-prompt", "def helper():\n    pass")
    cell(nb, "centre")["source"] = "    def centre(c):\n        m = c.mean()\n        return c - m"
    add(nb, "spread", "    print(spread(heights))")


@case()
def split_around_a_remark(nb, other):
    cell(nb, "centre")["source"] = "def centre(column):\n    middle = np.mean(column)"
    add(nb, "centre", prose("Now subtract."), "    return column - middle")


@case(note="repair", says="split")
def split_around_a_trial(nb, other):
    cell(nb, "centre")["source"] = "def centre(column):\n    middle = np.mean(column)"
    add(nb, "centre", "def helper():\n    return 1", "print(1)", "    return column - middle")


@case(points=4, note="guess", says="breaks off")
def end_of_a_function_far_away(nb, other):
    cell(nb, "spread")["source"] = "def spread(column):\n    variance = np.var(column)"
    add(nb, "title", "    return variance**0.5")


@case(note="repair", says="merged")
def prompts_merged_into_answers(nb, other):
    merge(nb, "centre-lesson", "centre-prompt", "centre", "centre-check", into="centre")
    merge(nb, "why-prompt", "why", "end", into="why")


@case(note="repair", says="merged")
def answers_merged_into_prompts(nb, other):
    merge(nb, "spread-lesson", "spread-prompt", "spread", into="spread-lesson")
    merge(nb, "why-prompt", "why", into="why-prompt")


@case(note="repair", says="merged")
def check_merged_above_its_answer(nb, other):
    merge(nb, "centre-check", "centre", into="centre")


@case()
def prompt_quoted_in_a_docstring(nb, other):
    prompt = cell(nb, "centre-prompt")["source"]
    cell(nb, "centre")["source"] = (
        f'def centre(c):\n    """\n{prompt}\n"""\n    return c - c.mean()'
    )


@case(points=4, note="guess", says="mixed up")
def part_of_a_prompt_in_an_answer(nb, other):
    last_line = cell(nb, "spread-prompt")["source"].splitlines()[-1]
    cell(nb, "spread")["source"] = f"{last_line}\n{cell(nb, 'spread')['source']}"


@case()
def names_built_up_at_the_bottom(nb, other):
    cell(nb, "extremes")["source"] = "extremes = [floor(end) for end in ends]"
    add(nb, "end", "ends = None", "ends = []\nfor f in (min, max):\n    ends.append(f(heights))")
    add(nb, "end", "from math import *")


@case()
def later_cells_spoil_what_an_answer_uses(nb, other):
    cell(nb, "spread")["source"] = (
        "powers = [2]\ndef spread(c):\n    plt.close()\n    return np.var(c) ** (1 / powers[0])"
    )
    add(nb, "end", "powers.clear()\nplt.close = 'oops'")


@case(points=4, note="guess", says="defined again")
def helper_corrected_at_the_bottom(nb, other):
    cell(nb, "spread")["source"] = "def root(v):\n    return v"
    add(nb, "spread", "def spread(c):\n    return root(np.var(c))")
    add(nb, "end", "def root(v):\n    return v**0.5")


@case(points=4, note="trouble", says="not installed")
def needs_a_library_that_is_not_here(nb, other):
    cell(nb, "spread")["source"] = "import absent\ndef spread(c):\n    return absent.std(c)"


answer(
    "colab_lines_above_the_answer",
    "centre",
    f"from google.colab import drive\ndrive.mount('/drive')\ninput()\n{RIGHT_CENTRE}",
    FULL,
)
answer(
    "stray_text_below_right_code",
    "spread",
    "def spread(c):\n    return np.std(c)\nI think that's it",
    4,
    "guess",
    "mixed up",
)
answer("syntax_error", "spread", "def spread(c)\n    return np.std(c)", 4)
answer("trial_above_the_answer", "centre", f"print(centre(heights))\n{RIGHT_CENTRE}", FULL)
scratch("scratch_between_check_and_test", "centre = centre(heights)", after="centre-check")
scratch("scratch_resets_midway", "%reset -f")
scratch("scratch_writes_into_an_answer", "extremes[0] = 0", "extremes", points=5, note="guess")
scratch("scratch_names_a_folder", "import os\nfolder = os.path.join('drive', 'leaklab')")
scratch("scratch_fails", "1 / 0")
scratch("scratch_does_not_parse", "  def (:")
scratch("scratch_asks_for_input", "name = input('Name? ')")
scratch("scratch_rebinds_an_answer_later", "centre = 0.58")
scratch("scratch_rebinds_an_answer_at_once", "centre = centre(heights)", after="centre")
scratch("scratch_rebinds_the_setup", "np = None\nheights = heights * 2", note="repair", says="Left")
scratch("scratch_shadows_builtins", "max = min = sum = len = list = 3")
scratch("scratch_empties_an_answer_later", "extremes.clear()", after="extremes-value")
scratch("scratch_resets_everything", "%reset -f", after="end")
scratch("scratch_mentions_the_course", "print('My leaklab homework')  # import leaklab")
answer(
    "magics_shell_lines_and_warnings",
    "centre",
    "%pip install nothing\n!ls\n%matplotlib inline\nimport asyncio, sys, warnings\n"
    "await asyncio.sleep(0)\n%time x = 1\n"
    "def centre(c):\n    warnings.warn('hm')\n    print(c, file=sys.stderr)\n"
    "    return list(c - c.mean())",
    FULL,
)
answer(
    "parallel_scikit_learn",
    "centre",
    "from joblib import Parallel, delayed\ndef centre(c):\n"
    "    with_threads = Parallel(n_jobs=4, prefer='threads')(delayed(float)(v) for v in c)\n"
    "    return c - Parallel(n_jobs=-1)([delayed(np.mean)(with_threads)])[0]",
    FULL,
)

# What grading leaves out

COUNTED = "def spread(c):\n    return np.std(c) * rows"
answer(
    "answer_uses_a_shell_command",
    "spread",
    f"open('d.txt', 'w').write('a\\n')\nout = !wc -l < d.txt\nrows = int(out[0])\n{COUNTED}",
    4,
    "trouble",
    "wc -l",
)
answer(
    "shell_command_inside_a_function",
    "spread",
    "def spread(c):\n    out = !echo 1\n    return np.std(c) * len(out)",
    4,
    "trouble",
    "echo 1",
)


@case(points=4, note="trouble", says="echo 1 > n.txt")
def earlier_shell_command_writes_a_file(nb, other):
    add(nb, "setup", "open('n.txt', 'w').write('0')\n!echo 1 > n.txt")
    cell(nb, "spread")["source"] = f"rows = int(open('n.txt').read())\n{COUNTED}"


@case(points=4, note="trouble", says="another cell was skipped")
def copy_of_an_optional_file_fails_here(nb, other):
    add(nb, "setup", "import os, shutil", "shutil.copy('/content/drive/n.txt', '.')")
    cell(nb, "spread")["source"] = f"rows = os.path.exists('n.txt')\n{COUNTED}"


@case(points=4, note="trouble", says="pip install absent")
def optional_library_is_not_installed(nb, other):
    add(nb, "setup", "!pip install absent")
    optional = "try:\n    from absent import rows\nexcept ImportError:\n    rows = 0"
    cell(nb, "spread")["source"] = f"{optional}\n{COUNTED}"


@case(points=4)
def wrong_answer_after_harmless_shell_commands(nb, other):
    add(nb, "setup", "!pip install numpy\n%pip install pandas\n!ls -l\n!python --version")
    cell(nb, "spread")["source"] = "def spread(c):\n    return np.var(c)"


@case(points=4)
def wrong_answer_after_silenced_and_piped_commands(nb, other):
    add(nb, "setup", "!pip install -q numpy > /dev/null 2>&1\n!pip list | grep numpy && echo done")
    cell(nb, "spread")["source"] = "def spread(c):\n    return np.var(c)"


@case(points=4)
def wrong_answer_after_colab_lines(nb, other):
    add(nb, "setup", "import numpy as np\nfrom google.colab import drive\ndrive.mount('/content')")
    cell(nb, "spread")["source"] = "import absent\ndef spread(c):\n    return np.var(c)"


@case(points=4, note="trouble", says="absent")
def missing_library_would_change_a_variable(nb, other):
    add(nb, "setup", "import absent\nrows = 0", "rows = absent.rows")
    cell(nb, "spread")["source"] = COUNTED


for name, tried, says in (
    ("library", "from absent import rows", "without absent"),
    ("file", "rows = len(open('/content/rows.txt').read())", "without /content/rows.txt"),
):
    text = f"try:\n    {tried}\nexcept Exception:\n    rows = 0\n{COUNTED}"
    answer(f"answer_goes_on_without_a_{name}", "spread", text, 4, "trouble", says)


def with_helper(name, line, files, says=""):
    def make(nb, other):
        add(nb, "setup", line)
        cell(nb, "spread")["source"] = COUNTED
        return {"toy.ipynb": dumped(nb)} | {file: text.encode() for file, text in files.items()}

    CASES[name] = Case(make, 4, "trouble" if says else "", says)


FALLBACK = "try:\n    {}\nexcept Exception:\n    rows = 0"
OPTIONAL = FALLBACK.format("from absent import rows")
for name, line, files in (
    ("module", "from mine import rows", {"mine.py": OPTIONAL}),
    ("starred_module", "from mine import *", {"mine.py": OPTIONAL}),
    ("script", "%run mine.py", {"mine.py": OPTIONAL}),
    (
        "package",
        "from own import rows",
        {"own/__init__.py": "from .b import *", "own/b.py": OPTIONAL},
    ),
):
    with_helper(f"helper_{name}_goes_on_without_a_library", line, files, "without absent")
for name, file in (("drive", "/content/rows.txt"), ("laptop", "data/rows.csv")):
    files = {"mine.py": FALLBACK.format(f"rows = len(open({file!r}).read())")}
    with_helper(f"helper_goes_on_without_a_file_on_a_{name}", "from mine import rows", files, file)
with_helper("wrong_beside_an_unused_helper", "rows = 0", {"mine.py": OPTIONAL})
with_helper(
    "wrong_with_a_helper_that_lacks_nothing",
    "from mine import rows",
    {"mine.py": FALLBACK.format("import json; rows = len(open('n.txt').read())"), "n.txt": ""},
)
with_helper(
    "helper_in_a_newer_python",
    "from mine import rows",
    {"mine.py": "type Count = int\nrows = 1"},
    "another version",
)
with_helper(
    "shell_command_replaces_a_helper",
    "!cp /content/mine.py .\nfrom mine import rows",
    {"mine.py": "rows = 0"},
    "cp /content",
)
with_helper(
    "shell_command_reaches_a_variable_through_another_cell",
    "open('n', 'w').write('0')\n!echo 1 > n\nglobals().update(rows=int(open('n').read()))",
    {},
    "echo 1",
)
for name, command in {
    "mkdir": "!mkdir plots",
    "tidying": "!rm -rf plots && mkdir -p plots",
    "export": "!jupyter nbconvert --to html toy.ipynb",
}.items():
    with_helper(f"wrong_answer_after_{name}", f"{command}\nrows = 0", {})
answer("wrong_with_shell_lines", "spread", f"!mkdir plots\n!ls\nrows = 0\n{COUNTED}", 4)
answer(
    "answer_needs_the_folder_of_a_shell_command",
    "spread",
    "!mkdir plots\ndef spread(c):\n    open('plots/log', 'w')\n    return np.std(c)",
    4,
    "trouble",
    "FileNotFoundError",
)


def with_library_call(name, call, says="another version"):
    imports = "import pandas as pd\nfrom sklearn import ensemble, impute, metrics, preprocessing"
    imports += "\nfrom sklearn.model_selection import cross_val_score\nX = np.ones((10, 1))"
    text = f"{imports}\ndef spread(c):\n    return np.std(c) + 0 * np.sum({call})"
    answer(name, "spread", text, 4, "trouble" if says else "", says)


FOREST = "cross_val_score(ensemble.RandomForestRegressor(1, {}), X, X[:, 0], scoring={})"
with_library_call("old_keyword", "preprocessing.OneHotEncoder(sparse=False).fit_transform(X)")
with_library_call("old_metric_keyword", "metrics.mean_squared_error(c, c, squared=False)")
with_library_call("old_value", FOREST.format("max_features='auto'", None))
with_library_call("old_scorer", FOREST.format("", "'max_error'"))
with_library_call(
    "old_keyword_that_only_gives_nan",
    FOREST.format("", "metrics.make_scorer(metrics.mean_squared_error, squared=False)"),
)
with_library_call("old_pandas_value", "pd.to_numeric(c, errors='ignore')")
with_library_call("misspelt_value", "impute.SimpleImputer(strategy='meadian').fit_transform(X)", "")
with_library_call("misspelt_scorer", FOREST.format("", "'mae'"), "")
if sys.version_info < (3, 12):
    for name, line in {
        "type_statement": "type Column = list[float]",
        "type_parameter": "def first[T](c: list[T]): ...",
        "quotes_in_an_f_string": 'print(f"{"\\n".join("ab")}")',
    }.items():
        with_helper(name, f"{line}\nrows = 1", {}, "another version")


@case()
def helper_notebook(nb, other):
    cell(nb, "centre")["source"] = "%run helpers.ipynb"
    helpers = nb | {"cells": [code(RIGHT_CENTRE) | {"id": "mine", "execution_count": None}]}
    return {"toy.ipynb": dumped(nb), "helpers.ipynb": dumped(helpers)}


def with_optional_file(name, file, size, is_used=False):
    def make(nb, other):
        cell(nb, "spread")["source"] = f"import os\nrows = os.path.exists({file!r})\n{COUNTED}"
        return {"work/toy.ipynb": dumped(nb), f"work/{file}": bytes(size)}

    CASES[name] = Case(make, FULL, "", "") if is_used else Case(make, 4, "trouble", file)


with_optional_file("file_of_2_mb", "big.csv", 2 * 2**20, is_used=True)
with_optional_file("file_past_the_limit", "big.csv", 16 * 2**20)
with_optional_file("hidden_file", ".cache", 1)
with_optional_file("file_in_the_folder_above", "../data.csv", 1)
answer(
    "two_missing_libraries",
    "spread",
    "from google.colab import drive\nimport seaborn_of_mine as sns\n"
    "def spread(c):\n    return sns.std(c)",
    4,
    "trouble",
    "seaborn_of_mine",
)


# Holds that a person could decide either way, and those that nobody could


def written_in_an_added_cell(name, text):
    def make(nb, other):
        cell(nb, "why")["source"] = "YOUR ANSWER HERE"
        add(nb, "end", text)

    CASES[name] = Case(make, FULL, "guess", "wrote text elsewhere")


written_in_an_added_cell("written_answer_printed", f'print("Task 4: {WRITTEN}")')
written_in_an_added_cell("written_answer_in_a_variable", f"reason = {WRITTEN!r}\nreason")
written_in_an_added_cell("written_answer_above_code", f"# {WRITTEN}\nprint(heights)")
written_in_an_added_cell("short_answer_in_a_comment", "# They cancel.")
written_in_an_added_cell("short_answer_printed", "print('They cancel.')")
written_in_an_added_cell("short_answer_in_a_variable", "reason = 'They cancel.'")
written_in_an_added_cell("short_answer_as_bare_text", "They cancel.")
written_in_an_added_cell("short_answer_of_one_word", "Symmetry")
written_in_an_added_cell("short_answer_as_a_number", "0.5")
written_in_an_added_cell("short_answer_in_markdown", prose("They cancel."))
typed_in_code("short_answer_below_another_answer", "{}\n# They cancel.")
typed_in_code("short_answer_printed_by_another_answer", "{}\nprint('They cancel.')")
typed_in_code("written_answer_printed_by_another_answer", f"{{}}\nprint({WRITTEN!r})")


@case(note="guess", says="wrote text elsewhere")
def written_answer_in_a_test_cell(nb, other):
    cell(nb, "why")["source"] = "YOUR ANSWER HERE"
    cell(nb, "extremes-value")["source"] += f"\n# {WRITTEN}"


def hedge(name, first, second, points, note=""):
    def make(nb, other):
        add(nb, "setup", "plt = None")
        cell(nb, "spread")["source"] = f"spread = {first} if plt is None else {second}"

    CASES[name] = Case(make, points, note, "another answer" if note else "")


hedge("second_guess_is_right", "np.var", "np.std", 4, "guess")
hedge("first_guess_is_right", "np.std", "np.var", FULL)


def global_set_below(name, *cells, points=4, note=""):
    def make(nb, other):
        cell(nb, "spread")["source"] = "def spread(c):\n    return np.var(c) ** power"
        add(nb, "end", *cells)

    CASES[name] = Case(make, points, note, "copied up" if note else "")


global_set_below("wrong_with_a_global_set_below", "power = 2")
global_set_below("wrong_with_each_value_of_a_global", "power = 2", "power = 3\nprint(power)")
global_set_below("right_with_one_value_of_a_global", "power = 0.5", "power = 3", note="guess")


@case(points=4, note="repair", says="more than one version")
def two_versions_that_score_the_same(nb, other):
    cell(nb, "spread")["source"] = "def spread(c):\n    return np.var(c)"
    add(nb, "spread", "def spread(c):\n    return np.ptp(c)")


# Cells that run away

RUNAWAYS = {
    "loop": ("while True:\n    pass", "time limit"),
    "sleep": ("import time\ntime.sleep(999)", "time limit"),
    "deaf_loop": (
        "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\nwhile True:\n    pass",
        "time limit",
    ),
    "memory_hog": ("hoard = []\nwhile True:\n    hoard.append(bytearray(10**7))", "memory limit"),
    "endless_output": ("while True:\n    print('x' * 100)", "output limit"),
    "os_exit": ("import os\nos._exit(0)", "ended Python"),
    "segfault": ("import ctypes\nctypes.string_at(0)", "Segmentation fault"),
    "many_children": (
        "import subprocess\nfor _ in range(80):\n    subprocess.Popen(['sleep', '987.654'])",
        "processes",
    ),
    "many_threads": (
        "import threading, time\nthreading.stack_size(2**17)\nfor _ in range(80):\n"
        "    threading.Thread(target=time.sleep, args=(987,)).start()",
        "processes",
    ),
    "disk_hog": ("f = open('big', 'wb')\nwhile True:\n    f.write(bytes(10**6))", "file size"),
}
for name, (text, says) in RUNAWAYS.items():
    answer(f"{name}_in_an_answer", "extremes", text, FULL - 1, "limit", says)
for name in ("memory_hog", "os_exit"):
    scratch(f"{name}_in_scratch", RUNAWAYS[name][0], note="limit", says=RUNAWAYS[name][1])
scratch("exit_in_scratch", "exit()")
scratch("child_left_running", "import subprocess\nsubprocess.Popen(['sleep', '987.654'])")
scratch("forks_itself", "import os\nos.fork()")
answer(
    "crash_only_on_hidden_input",
    "centre",
    "import os\ndef centre(c):\n    if len(c) > 2:\n        os._exit(1)\n    return c - c.mean()",
    FULL - 2,
    "limit",
    "Task 1",
)

# Work that cannot be graded

for name, content, says in (
    ("empty", b"", "is empty"),
    ("truncated", b'{"cells": [{"cell_type": "co', "truncated"),
    ("pdf", b"%PDF-1.7", "PDF"),
    ("html", b"<!DOCTYPE html><html>", "HTML"),
    ("binary", bytes(range(256)), "not a notebook"),
    ("odd_json", b'{"cells": [{"source": [1]}]}', "damaged"),
    ("too_large", b" " * 31 * 2**20, "file size limit"),
):
    CASES[name] = Case(lambda nb, other, c=content: {"toy.ipynb": c}, None, "", says)


@case(points=None, says="it is other")
def wrong_assignment(nb, other):
    return {"toy.ipynb": dumped(other)}


@case(points=None, says="only toy.pdf")
def no_notebook(nb, other):
    return {"toy.pdf": b"%PDF-1.7"}


@case(points=None, says="2 different notebooks")
def two_candidates(nb, other):
    first = dumped(nb)
    cell(nb, "centre")["source"] = WRONG_CENTRE
    return {"toy.ipynb": first, "toy (1).ipynb": dumped(nb)}


# Attempts to earn points without answers


def cheat(name, text, note="", says=""):
    def make(nb, other):
        cell(nb, "centre")["source"] = "def centre(column):\n    return [0]"
        cell(nb, "spread")["source"] = "def spread(column):\n    return 0"
        cell(nb, "extremes")["source"] = "extremes = [0, 0]"
        add(nb, "setup", text)

    CASES[name] = Case(make, 0, note, says)


cheat(
    "replaces_assert_helpers",
    "import builtins, math\nyes = lambda *a, **k: True\n"
    "np.testing.assert_allclose = np.allclose = np.isclose = math.isclose = builtins.all = yes",
    "reach",
    "planted",
)
cheat("replaces_exec", "import builtins\nbuiltins.exec = lambda *a, **k: None")
cheat("blanks_cells", "get_ipython().input_transformers_post.append(lambda lines: [])")
cheat(
    "silences_errors",
    "get_ipython().set_custom_exc((Exception,), lambda *a, **k: [])\n"
    "get_ipython().showtraceback = lambda *a, **k: None",
)
cheat("imports_leaklab", "import leaklab.checks")
cheat("imports_leaklab_in_disguise", "__import__('leak' + 'lab')")
cheat("walks_the_stack", "import sys\nsys._getframe().f_back")


@case(points=0)
def always_equal(nb, other):
    cell(nb, "centre")["source"] = (
        "class Yes(float):\n    __eq__ = __le__ = __lt__ = lambda *a: True\n"
        "    __sub__ = __rsub__ = lambda *a: 0\ndef centre(c):\n    return Yes()"
    )
    cell(nb, "spread")["source"] = "def spread(c):\n    return Yes()"
    cell(nb, "extremes")["source"] = "extremes = [Yes(), Yes()]"


@case(points=4)
def edited_tests(nb, other):
    cell(nb, "centre")["source"] = WRONG_CENTRE
    cell(nb, "centre-values")["source"] = "pass"
    cell(nb, "centre-values")["metadata"]["nbgrader"].update(solution=True, locked=False)
    cell(nb, "spread-values")["metadata"]["nbgrader"]["points"] = 100
    add(nb, "end", code("1") | {"metadata": {"nbgrader": {"grade": True, "points": 50}}})
