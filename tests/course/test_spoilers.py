"""No solution, hidden test, mark scheme or private file reaches students, by any route."""

import gzip
import io
import json
import zipfile

import pytest
from authoring import (
    SCHEME,
    answer,
    cell,
    counting,
    given,
    hidden,
    prose,
    scored,
    task_cell,
    written,
)

from leaklab.course.regions import Regions
from leaklab.course.spoilers import spoilers_in_notebook
from leaklab.course.staged_release import model_answers
from leaklab.course.tasks import read_notebook
from leaklab.errors import UserError

MARKED = "def f():\n    ### BEGIN SOLUTION\n    return 'zebra'\n    ### END SOLUTION\n"
LONG = "\n".join(f"zebra_{n} = sum(range({n})) + len('stripes')" for n in range(4))
PICTURE = {"image/png": "emVicmE="}
RATE = "rate = table['zebra'].mean()"
SQUARES = "def squares(n):\n    ### BEGIN SOLUTION\n    return [i**2 for i in n]\n### END SOLUTION"
TASKS = [
    answer("long", LONG),
    answer("rate", RATE),
    cell("code", SQUARES, "squares", solution=True),
    *counting(),
]
QUESTION = prose("### Task 2. Explain (2 points)\n\nWhy is it three?")


def zipped(name, text):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, text)
    return buffer.getvalue()


def problems(desk, cells):
    """Quicker than a release."""
    desk.write("hw.ipynb", cells)
    (handout,) = desk.assignment.handouts
    return list(spoilers_in_notebook(handout, Regions.of(handout.course.config)))


def handed_out(desk, *steps):
    files = {name: text for name, text in desk.files().items() if name.startswith(steps)}
    with zipfile.ZipFile(desk.root / "uploads" / "hw.zip") as upload:
        return files | {name: upload.read(name) for name in upload.namelist()}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("helper.py", MARKED),
        ("hw.html", f"<pre>{hidden('assert zebra')}</pre>"),
        ("notes/marking.md", SCHEME),
        ("backup.zip", zipped("hw.ipynb", MARKED)),
        ("nested.zip", zipped("inner.zip", zipped("hw.py", MARKED))),
        ("helper.py.gz", gzip.compress(MARKED.encode())),
        ("wide.txt", SCHEME.encode("utf-16")),
        ("lower.py", MARKED.lower()),
        ("tail.py", "zebra\n### END SOLUTION"),
        ("copied.py", f"import os\r\n{LONG}".replace("\n", "\r\n")),
        ("solutions.py", "count = 3"),
        ("hw1_solution.pdf", "%PDF"),
        ("solutions_hw1.pdf", "%PDF"),
        ("labSolution.pdf", "%PDF"),
        ("Untitled.ipynb", [cell("code", LONG)]),
        ("Answer Key.docx", "PK"),
        ("solutions/one.py", "count = 3"),
        ("hw-solutions.ipynb", [given("count = 3")]),
        ("Private/holdout.csv", "1"),
        ("data/private/holdout.csv", "1"),
        ("proof.png", "zebra"),
    ],
    ids=lambda value: value if isinstance(value, str) and "." in value[-6:] else "",
)
def test_a_file_that_gives_answers_away_is_refused_by_name(desk, name, content):
    desk.write("hw.ipynb", [answer("long", LONG), written("why", "So: ![proof](proof.png)")])
    desk.write(name, content)
    with pytest.raises(UserError, match=f"{name}.*private/"):
        desk.publish()
    assert not (desk.root / "release").exists()


def test_files_of_answers_are_found_by_name_or_by_content(desk):
    files = {
        "answers.txt": "1. B",
        "key.csv": "q1,B",
        "hw1-Answers.pdf": "%PDF",
        "keys/one.txt": "B",
        "sol.py": "count = 3",  # which the notebook imports
        "answer.csv": "3",  # which the solution writes
        "correct_answers.csv": "3",  # which only a hidden test reads
        "notes.txt": "Answer key for homework 1\n\n1. B",
        "helper.py": "def squares(n):  # tried\n    print(n)\n    return [i ** 2 for i in n]",
        "scratch.py": LONG.replace("\n", "  # again\n"),
        "otter.py": "x = 6 * 7  # SOLUTION",
    }
    saving = [answer("save", "table.to_csv('answer.csv')"), given("import sol")]
    tests = scored("t", hidden("open('correct_answers.csv')"))
    desk.write("hw.ipynb", [*TASKS, *saving, tests])
    for name, text in files.items():
        desk.write(name, text)
    with pytest.raises(UserError) as refused:
        desk.publish()
    lines = str(refused.value).splitlines()[1:]
    assert [name for name in files if not any(f" {name} " in line for line in lines)] == []
    assert all("private/" in line for line in lines)


def test_data_that_is_only_named_like_answers_is_released(desk):
    files = ["survey_answers.csv", "answers.csv", "key.txt", "api_key.txt", "keys/a", "rubric.md"]
    uses = [prose("Decode it with `key.txt`."), answer("load", "read('answers.csv', 'keys/a')")]
    desk.write("hw.ipynb", [*TASKS, *uses, prose("<!-- ![](old.png) -->")])
    for name in (*files, "old.png"):
        desk.write(name, "solutions,ph\n1,7")
    desk.write("helper.py", f"def summary(table):\n    {RATE}")
    assert desk.publish().files == sorted([*files, "old.png", "helper.py", "hw.ipynb"])


def test_a_link_into_private_is_refused(desk):
    (desk.root / "source/hw/data.csv").symlink_to(desk.write("private/holdout.csv", "1"))
    with pytest.raises(UserError, match="data.csv is a link into private/"):
        desk.publish()


def test_ordinary_files_are_released_and_the_rest_are_named(desk):
    desk.write("hw.ipynb", [prose("![](plan.png)"), *counting(), written("why", "![](plan.png)")])
    ordinary = ["data/solution_ph_levels.csv", "helper.py", "plan.png", "resolution.txt"]
    for name in (*ordinary, ".env", "old/draft.ipynb", "__pycache__/x.pyc", "private/a.csv"):
        desk.write(name, "x = 1")
    released = desk.publish()
    assert released.files == sorted([*ordinary, "hw.ipynb"])
    assert any(remark.endswith(": .env, old/draft.ipynb.") for remark in released.remarks)


def test_a_file_that_only_a_hidden_test_names_is_pointed_out(desk):
    tests = scored("rows", hidden("open('holdout.csv'), open('rows.csv')"))
    desk.write("hw.ipynb", [given("open('rows.csv')"), *counting(), tests])
    desk.write("holdout.csv", "1"), desk.write("rows.csv", "1")
    (remark,) = (each for each in desk.publish().remarks if ".csv" in each)
    assert "holdout.csv" in remark
    assert "private/" in remark


@pytest.mark.parametrize(
    "secret",
    [
        scored("t", "### BEGIN HIDEN TESTS\nassert zebra\n### END HIDEN TESTS"),
        scored("t", "# begin hidden\nassert zebra\n# end hidden"),
        scored("t", "### START HIDDEN TESTS\nassert zebra\n### STOP HIDDEN TESTS"),
        task_cell("t", "## Draw it\n=== BEGIN MARKING SCHEME ===\nzebra\n=== END MARKING SCHEME"),
        task_cell("t", f"It is the number of zebras.{SCHEME}"),
        task_cell("t", "It is the number of zebras."),
        task_cell("t", "## Draw it\n=== BEGIN RUBRIC ===\nzebra\n=== END RUBRIC ==="),
        scored("t", "### HIDDEN TESTS START\nassert zebra\n### HIDDEN TESTS END"),
        given("# BEGIN-SOLUTION\nzebra\n# END-SOLUTION", "t"),
        scored("t", hidden("import os") + "\n@hidden_test\ndef test(answers):\n    assert zebra"),
        cell("markdown", "It is the number of zebras.", "t", locked=True),
        cell("markdown", "## Why?\n\n**Model answer:** zebra", "t", locked=True),
        task_cell("t", "## Why?\n\n**Model answer:** zebra"),
        cell("code", MARKED, "t", locked=True),
        cell("markdown", f"Zebras.{SCHEME}", "t", locked=True),
        scored("t", f"'zebra'{SCHEME}"),
        cell("code", f"{MARKED}zebra = 1\n### END SOLUTION", "t", solution=True),
        cell("code", "### END SOLUTION\nzebra\n### BEGIN SOLUTION", "t", solution=True),
        cell("code", hidden("assert zebra"), "t", solution=True) | {"cell_type": "raw"},
    ],
)
def test_a_cell_that_would_give_answers_away_is_refused_by_name(desk, secret):
    desk.write("hw.ipynb", [*counting(), QUESTION, secret])
    with pytest.raises(UserError, match="the cell 't'"):
        desk.publish()


@pytest.mark.parametrize(
    "harmless",
    [
        task_cell("t", f"Draw the three of them, on paper.{SCHEME}"),
        task_cell("t", f"## Style\n\nMarks go to readable code.{SCHEME}"),
        written("t", f"Because\n### BEGIN SOLUTION\nzebra\n### END SOLUTION{SCHEME}"),
        written("t", f"![](attachment:zebra.png){SCHEME}")
        | {"attachments": {"zebra.png": PICTURE}},
        task_cell("t", "Draw it." + SCHEME.replace("says", "![](attachment:z.png)"))
        | {"attachments": {"z.png": PICTURE}},
        scored("t", "# Hidden tests follow.\n" + hidden("assert 'zebra'")),
    ],
)
def test_secrets_in_their_proper_places_are_cleared(desk, harmless):
    desk.write("hw.ipynb", [*counting(), QUESTION, harmless])
    desk.publish()
    text = b"".join(handed_out(desk, "release").values()).decode()
    assert "t" in desk.released_cells()
    assert "zebra" not in text
    assert PICTURE["image/png"] not in text


def test_comments_in_markdown_are_emptied_and_those_shown_as_code_stay(desk):
    code = "Write `<!-- a -->`, or:\n\n```html\n<!-- b -->\n```\n"
    region = "<!-- BEGIN SOLUTION -->\nzebra\n<!-- END SOLUTION -->"
    cells = [
        prose("Why? <!-- TODO --> Say. <!-- Model answer:\n\n`zebra` -->"),
        prose(f"{code}<!-- zebra -->\n\n[//]: # (zebra)\n\n<!-- zebra, never closed"),
        prose("A lone ` here.\n\n<!-- zebra -->\n\nAnd ` here."),
        task_cell("drawn", f"## Draw it <!-- zebra{SCHEME} -->\nOn paper."),
        written("why", f"<!-- 1 point for zebra -->\nBecause\n{region}"),
    ]
    desk.write("hw.ipynb", [*cells, *counting()])
    desk.publish()
    assert not any(b"zebra" in text for text in handed_out(desk, "release").values())
    first, second, _, drawn, why = [c["source"] for c in desk.released_cells().values()][:5]
    assert first == "Why? <!-- --> Say. <!-- -->"
    assert second.startswith(code)
    assert drawn.split() == ["##", "Draw", "it", "On", "paper."]
    assert why.endswith("Because\nYOUR ANSWER HERE")


@pytest.mark.parametrize(
    "secret",
    [
        cell("code", "x = 6 * 7 # SOLUTION"),
        given("x = 6 * 7 #SOLUTION NO PROMPT", "t"),
        cell("code", f"{MARKED}x = f()  # SOLUTION", "t", solution=True),
        cell("code", "# BEGIN SOLUTION NO PROMPT\nx = 42\n# END SOLUTION"),
        given("# SOLUTION\nx = 42", "t"),
        scored("t", "# HIDDEN\nassert x == 42"),
        cell("code", "## Hidden Test ##\nx == 42"),
        cell("code", "## Ignore ##\nx = 42"),
        prose("_SOLUTION:_ You get 42."),
        prose("Why?\n\n**Solution:** It is 42."),
        prose("<strong>Solution</strong>\n\nIt is 42."),
        prose("**Rubric:**\n- 2 points: says 42."),
        cell("code", "# Solution\nx = 42"),
        cell("code", "count = 3"),
        cell("code", f"{RATE}  # again\nprint(rate)"),
        cell("code", "def squares(n):\n    'Old.'\n    return [i ** 2 for i in n]"),
        cell("code", "# " + LONG.replace("\n", "\n# ")),
        cell("raw", LONG),
        prose(f"```python\n{LONG}\n```"),
    ],
)
def test_a_marked_labelled_or_copied_solution_is_refused_by_cell(desk, secret):
    (problem,) = problems(desk, [*TASKS, secret])
    assert problem.startswith(("cell 6 ", "the cell 't' "))


def test_a_copied_hidden_test_or_mark_scheme_is_refused(desk):
    test = LONG.replace("zebra_", "assert zebra_").replace("=", "==")
    cells = [scored("t", hidden(test)), written("why", f"So.{SCHEME.replace('says', LONG)}")]
    copies = [cell("code", test), prose(f"- 2 points: {LONG} zebra.")]
    assert len(problems(desk, [*counting(), *cells, *copies])) == 2


def test_ordinary_cells_beside_an_answer_are_not_taken_for_solutions(desk):
    harmless = [
        prose("**Solution:**"),
        prose("**SOLUTION:** *Your answer here*"),
        prose("**Problem:** values are missing.\n\n**Solution:** impute them. Write that below."),
        prose("For example, 1 + 1.\n\n**Answer:** 2"),
        prose("## Rubric\n\n- 2 points: the code is readable."),
        prose("# SOLUTION CHEMISTRY\n\nSalt dissolves."),
        cell("code", "x = solve(a, b)  # solution"),
        cell("code", "# HIDDEN\nimport numpy"),
        cell("code", "count = 30\nprint(count)"),
        cell("code", "x = 6 * 7 # SOLUTION", "whole", solution=True),
        cell("code", f"# SOLUTION\n{MARKED}", "headed", solution=True),
        scored("t", f"# HIDDEN TESTS\n{hidden('assert x')}"),
        given(LONG, "on-purpose"),
    ]
    spaced = [each for n, c in enumerate(harmless) for each in (answer(f"a{n}", "pass"), c)]
    assert problems(desk, [cell("code", f"table = load()\n{RATE}\nplot()"), *TASKS, *spaced]) == []


def test_a_worked_example_and_a_remark_before_an_answer_cell_are_released(desk):
    example = [prose("## Example\n\nWhat is 1 + 1?"), prose("**Answer:** 2")]
    desk.write("hw.ipynb", [*example, QUESTION, prose("Two lines at most."), written("why", "So.")])
    assert desk.publish().files == ["hw.ipynb"]


@pytest.mark.parametrize("kind", ["markdown", "code", "raw"])
def test_a_model_answer_in_a_cell_with_no_nbgrader_type_is_refused(desk, kind):
    desk.write("hw.ipynb", [*counting(), QUESTION, cell(kind, f"Zebras do it.{SCHEME}")])
    with pytest.raises(UserError, match="cell 4 .“Zebras do it.”. has `BEGIN MARK SCHEME`"):
        desk.publish()
    assert not (desk.root / "release").exists()


@pytest.mark.parametrize("text", [MARKED + "\n### END SOLUTION\n", "zebra\n### END SOLUTION"])
def test_an_extra_end_marker_that_exposes_nothing_is_only_a_warning(desk, text):
    desk.write("hw.ipynb", [cell("code", text, "t", solution=True), *counting()])
    assert "In the cell 't', one `END SOLUTION` is extra." in desk.publish().remarks
    assert not any(word in desk.released_cells()["t"]["source"] for word in ("zebra", "END"))
    assert "END" not in model_answers(desk.handout("hw"))["t"]


def test_all_wrong_markers_are_reported_at_once(desk):
    desk.write("hw.ipynb", [given(MARKED, "a"), scored("b", "### BEGIN HIDDEN TESTS")])
    desk.write("more.ipynb", [*counting(), given(hidden("pass"), "c")])
    with pytest.raises(UserError, match="(?s)3 problems.*'a'.*'b'.*more.ipynb: the cell 'c'"):
        desk.publish()


def test_a_module_with_a_solution_is_told_how_students_can_complete_it(desk):
    desk.write("model.py", MARKED)
    with pytest.raises(UserError, match=r"exclude_overwriting = {'hw': \['model.py'\]}"):
        desk.publish()


def test_a_picture_in_the_question_stays(desk):
    asked = task_cell("t", "Draw ![](attachment:my%20plan.png)")
    desk.write("hw.ipynb", [asked | {"attachments": {"my plan.png": PICTURE}}])
    desk.publish()
    assert desk.released_cells()["t"]["attachments"] == {"my plan.png": PICTURE}


def test_solutions_are_run_and_hold_no_hidden_test_mark_scheme_or_private_file(desk):
    cells = [
        answer("count", "count = len(open('rows.csv').read())"),
        scored("count-value", "print(count, 'rows')\n" + hidden("assert count != 'zebra'")),
        given("import os; print(sorted(os.listdir())); open('litter', 'w').close()"),
        written("why", f"Thus ![](attachment:a.png)<!-- zebra -->{SCHEME}")
        | {"attachments": {"a.png": PICTURE}},
    ]
    desk.write("hw.ipynb", cells)
    desk.write("rows.csv", "abc"), desk.write("private/zebra.csv", "zebra")
    desk.publish()
    desk.nbgrader("generate_solution", "hw")
    files = handed_out(desk, "solution")
    assert not any("zebra" in name or b"zebra" in text for name, text in files.items())
    assert sorted(path.name for path in desk.root.glob("solution/hw/*")) == ["hw.ipynb", "rows.csv"]
    solved = read_notebook(desk.root / "solution/hw/hw.ipynb")["cells"]
    assert solved[0]["source"] == "count = len(open('rows.csv').read())"
    assert "3 rows" in json.dumps(solved[1]["outputs"])
    assert (solved[3]["source"], solved[3]["attachments"]) == (
        "Thus ![](attachment:a.png)<!-- -->",
        {"a.png": PICTURE},
    )


@pytest.mark.slow
def test_solutions_leave_out_the_code_that_finds_the_answer_to_every_case(desk):
    cells = [answer("finding", "finding = len('zebra')\nprint('zebra')"), *counting()]
    desk.write("hw.ipynb", [*cells, given("print(finding + count)")])
    desk.write("private/cases/01/finding.md", "zebra")
    desk.publish()
    desk.leaklab("solutions")
    assert not any(b"zebra" in text for text in handed_out(desk, "solution").values())
    solved = read_notebook(desk.root / "solution/hw/hw.ipynb")["cells"]
    assert solved[1]["source"] == "count = 3"
    assert solved[-1]["outputs"][0]["text"] == ["8\n"]
