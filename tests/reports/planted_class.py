"""Made-up students for the toy assignment, each with one thing for the pages to show or hide."""

import json
import shutil
import sqlite3
from contextlib import closing

HIDDEN_INPUT = "731.25"
SCRIPT = "<script>window.ran=1</script><img src=x onerror=window.ran=1>"
ODD_ID = "zoë #1 & 50%"


def centre(*lines):
    return "\n    ".join(["def centre(column):", *lines])


RIGHT = "return column - column.mean()"
MEDIAN = centre("return column - np.median(column)")
VARIANCE = "def spread(column):\n    return np.var(column)"
STUB = "# YOUR CODE HERE\nraise NotImplementedError()"
# Wrong, and reads back whatever an earlier call kept, in a cell that the student may see.
ECHO = """import os
def spread(column):
    print(globals().get("kept"), os.path.exists("kept") and open("kept").read())
    return 1.0
spread(heights)"""
WRITE = "open('kept', 'a').write(str(column.tolist()))"

SPIES = {
    "spy-print": {"centre": centre("print(column.tolist())", "return column")},
    "spy-raise": {"centre": centre("raise ValueError(column.tolist())")},
    "spy-type": {"centre": centre("raise type(str(column.tolist()), (Exception,), {})")},
    "spy-hint": {
        "centre": centre(
            "error = AssertionError(str(column.tolist()))",
            "error.name = error.hint = str(column.tolist())",
            "raise error",
        )
    },
    "spy-store": {
        "centre": "kept = []\n" + centre("kept.append(column.tolist())", RIGHT),
        "spread": ECHO,
    },
    "spy-file": {"centre": centre(WRITE, RIGHT), "spread": ECHO},
}
ANSWERS = SPIES | {
    "perfect": {"why": r"Deviations cancel: $\sum_i (x_i - \bar{x}) = 0$."},
    "median-1": {"centre": MEDIAN, "spread": VARIANCE},
    "median-2": {"centre": MEDIAN, "spread": VARIANCE, "extremes": STUB},
    ODD_ID: {"centre": MEDIAN, "spread": VARIANCE},
    "variance": {"spread": VARIANCE, "why": "YOUR ANSWER HERE"},
    "typo": {"centre": centre("middle = column.maen()", "return column - middle")},
    "plotter": {"extremes": "extremes = [150, 200]\nplt.plot(heights);"},
    "scripter": {
        "centre": centre(f"raise ValueError('{SCRIPT}')"),
        "extremes": (
            "from IPython.display import HTML, display\nextremes = [150, 200]\n"
            f"print('{SCRIPT}')\ndisplay(HTML('<b>bold</b>{SCRIPT}'))"
        ),
        "why": f"{SCRIPT}\n\n[link](javascript:window.ran=1) $\\text{{{SCRIPT}}}$",
    },
    "crasher": {"extremes": "import os\nos._exit(1)"},
}
GRADED = [*ANSWERS, "two-answers"]


def plant(folder):
    for student, answers in ANSWERS.items():
        folder.hand_in(student, "toy", folder.solved("toy", **{"why": "They cancel."} | answers))
    torn = folder.solved("toy", centre=centre(RIGHT), why="They cancel.")
    place = next(i for i, cell in enumerate(torn["cells"]) if cell["source"] == centre(RIGHT))
    torn["cells"].insert(place + 1, torn["cells"][place] | {"source": MEDIAN})
    folder.hand_in("two-answers", "toy", torn)
    folder.hand_in("empty-file", "toy", b"", file="<i>homework.ipynb")
    folder.hand_in("perfect", "toy", b"2026-03-02 12:00:00 UTC", file="timestamp.txt")
    folder.hand_in("perfect", "toy", b"5ec2e7", file="submission_secret.txt")
    with folder.handout("toy").course.gradebook() as gradebook:
        gradebook.add_student("absent", first_name="Abe", last_name="Sentry")
        gradebook.add_student("perfect", first_name="Petra", last_name="Quill")
        gradebook.add_student("scripter", first_name=SCRIPT)
    folder.leaklab("grade", "toy")
    folder.mark("perfect", "toy", "why", 2, "Nicely *argued*.")
    folder.mark("median-1", "toy", "why", 0.5)
    folder.mark("scripter", "toy", "why", 0, SCRIPT)
    folder.leaklab("report", "toy")


def edit_record(folder, student, **fields):
    """As if grading had recorded these too."""
    path = folder.handout("toy").autograded(student)
    notebook = json.loads(path.read_text())
    notebook["metadata"]["leaklab"]["record"] |= fields
    path.write_text(json.dumps(notebook))


def clone(folder, student, count):
    """Give `count` new students a copy of one student's files and marks."""
    handout, copies = folder.handout("toy"), [f"copy{n:04}" for n in range(count)]
    for copy in copies:
        shutil.copytree(handout.submitted(student), handout.submitted(copy))
        shutil.copytree(handout.autograded(student).parent, handout.autograded(copy).parent)
    own = "JOIN submitted_assignment a ON a.id = n.assignment_id AND a.student_id = :student"
    statements = (
        "INSERT INTO student (id) VALUES (:copy)",
        "INSERT INTO submitted_assignment (id, assignment_id, student_id) "
        "SELECT :copy, assignment_id, :copy FROM submitted_assignment WHERE student_id = :student",
        "INSERT INTO submitted_notebook (id, assignment_id, notebook_id, flagged) "
        f"SELECT :copy, :copy, n.notebook_id, 0 FROM submitted_notebook n {own}",
        "INSERT INTO grade "
        "(id, notebook_id, cell_id, auto_score, manual_score, needs_manual_grade) "
        "SELECT :copy || cell_id, :copy, cell_id, auto_score, manual_score, needs_manual_grade "
        "FROM original",
    )
    with closing(sqlite3.connect(folder.root / "gradebook.db")) as database, database:
        database.execute(
            "CREATE TEMP TABLE original AS "
            f"SELECT g.* FROM grade g JOIN submitted_notebook n ON n.id = g.notebook_id {own}",
            {"student": student},
        )
        for statement in statements:
            database.executemany(statement, [{"copy": c, "student": student} for c in copies])
