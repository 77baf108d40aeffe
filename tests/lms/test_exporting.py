"""Exporting: the table of grades, an LMS's sheet in its many forms, and the feedback zip."""

import os
import zipfile

import nbformat
import pytest
from downloads import (
    collect,
    enter,
    grade,
    grade_and_mark,
    grades,
    participant,
    rows,
    uploaded,
    worksheet,
)

from leaklab.course.tasks import AFTER_DUE_DATE, is_answer
from leaklab.errors import UserError
from leaklab.lms.outgoing.columns import find_column
from leaklab.lms.sheets import read_sheet

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Other (55500),Lab 1: Toy (55501),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,20.00,(read only)
"Lée, Ann",1,0001,ann,A,4.00,3.00,92.50
"Ito, Bo",2,0002,bo,A,,EX,
"Day, Cy",3,0003,cy,A,,12.00,
"Orr, Di",4,0004,di,A,,,
"Ng, Ed",9,0009,ed,A,N/A,7.00,
"""
FILLED = CANVAS.replace("4.00,3.00", "4.00,17.50")
GERMAN = """\
ID;Vollständiger Name;E-Mail-Adresse;Status;Bewertung;Bestwertung;Bewertung kann geändert werden
Teilnehmer/in31;Ann Lée;ann@x.edu;Zur Bewertung abgegeben;;100,00;Ja
"""


@pytest.fixture(scope="session")
def graded_class(once, released_toy):
    def build(root):
        toy = released_toy.copy_to(root)
        right = toy.solved("toy")
        enter(toy, "007", first_name="=1+1", last_name='O"Neil, Jr')
        files = {f"s_{n}_1{n}_toy.ipynb": right for n in (1, 2, 3, 5)}
        collect(toy, files | {"di_4_text.html": "See my email."})
        grade(toy)
        for student in "125":
            toy.mark(student, "toy", "why", 1)
        with toy.handout("toy").course.gradebook() as gradebook:
            gradebook.update_or_create_student("1", email="ann@x.edu")

    return once("exporting", build)


@pytest.fixture
def toy(graded_class, tmp_path):
    return graded_class.copy_to(tmp_path / "toy")


def fill(toy, text, *options, code=0):
    (toy.root / "sheet.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return toy.leaklab("export", "--sheet", "sheet.csv", *options, code=code)


def filled(toy):
    return (toy.root / "uploads/toy-grades.csv").read_text("utf-8")


@pytest.mark.slow
def test_a_sheet_gets_no_score_that_includes_a_task_which_is_still_withheld(toy):
    path = toy.handout("toy").release_path
    notebook = nbformat.read(path, 4)
    next(filter(is_answer, notebook.cells)).metadata.tags = [AFTER_DUE_DATE]
    nbformat.write(notebook, path)

    def sheet_after(*due):
        toy.leaklab("due", "toy", *due)
        printed = fill(toy, CANVAS).out
        assert ("leaklab due toy" in printed) == (filled(toy) == CANVAS)
        return filled(toy)

    assert sheet_after("2999-01-01 UTC") == CANVAS
    assert grades(toy)["1"]["score"] == "7.0"
    toy.leaklab("due", "toy", "2020-01-01 UTC")
    assert sheet_after("2999-01-01 UTC", "--student", "1") == CANVAS
    assert sheet_after("none", "--student", "1") == FILLED
    toy.leaklab("due", "toy", "none")
    assert "has no due date" in fill(toy, CANVAS).out and filled(toy) == FILLED


def test_only_final_work_has_a_score(toy):
    table = grades(toy)
    assert {id: (r["status"], r["score"], r["points_so_far"]) for id, r in table.items()} == {
        "007": ("missing", "", ""),
        **dict.fromkeys("125", ("graded", "7.0", "7.0")),
        "3": ("needs-marking", "", "6.0"),
        "4": ("unreadable", "", ""),
    }
    assert "only text.html" in table["4"]["note"] and table["1"]["max_score"] == "8.0"
    assert (table["007"]["first_name"], table["007"]["last_name"]) == ("'=1+1", 'O"Neil, Jr')


@pytest.mark.slow
def test_nbgrader_export_writes_the_same_table(toy):
    toy.leaklab("export", "--to", "ours.csv")
    toy.nbgrader("export")
    assert (toy.root / "grades.csv").read_bytes() == (toy.root / "ours.csv").read_bytes()


@pytest.mark.slow
def test_nbgrader_export_takes_its_own_options_and_spares_the_course(toy):
    assert "course's own" in toy.nbgrader("export", "--to", "gradebook.db", code=1).err
    toy.nbgrader("export", "--to", "few.csv", "--student", "007", "--assignment", "toy")
    assert rows(toy.root / "few.csv") == [grades(toy)["007"]]


def test_each_task_can_have_a_column_that_is_empty_until_it_is_marked(toy):
    toy.leaklab("export", "--tasks")
    table = {
        row["student_id"]: row
        for row in rows(toy.root / "grades.csv")
        if row["assignment"] == "toy"
    }
    titles = [f"toy:{task.id}" for task in toy.handout("toy").tasks]
    assert sum(float(table["1"][title]) for title in titles) == float(table["1"]["score"])
    assert [table[id]["toy:why"] for id in ("1", "3", "007")] == ["1.0", "", ""]
    assert table["3"]["toy:extremes"] == "1.0"


@pytest.mark.parametrize(
    "target",
    [
        *("gradebook.db", "GradeBook.db-wal", "nbgrader_config.py", "nbgrader_config.json"),
        *("source/toy/toy.ipynb", "release/toy/grades.csv", "submitted/1/toy/grades.csv"),
        *("uploads/../gradebook.db", ".leaklab/lock", "feedback", "late.py", "roster.csv"),
        *("../link.csv", "../door/gradebook.db", "../door/autograded/new.csv", "../data.csv"),
        "../gradebook.csv",
    ],
)
def test_the_table_never_takes_the_place_of_another_file(toy, target):
    outside = toy.root.parent
    for name in ("late.py", "roster.csv", "../data.csv", "../gradebook.csv"):
        (toy.root / name).write_text("own")
    (outside / "link.csv").symlink_to(toy.root / "gradebook.db")
    (outside / "door").symlink_to(toy.root)
    (toy.root / "source/toy/data.csv").symlink_to(outside / "data.csv")

    def content():
        path = toy.root / os.path.normpath(target)
        return path.is_file() and path.read_bytes()

    before = content()
    assert "--to" in toy.leaklab("export", "--to", target, code=1).err
    assert content() == before


def test_an_earlier_table_is_replaced(toy):
    (toy.root / "old.csv").write_text("assignment,duedate,student_id,score\n")
    toy.leaklab("export", "toy", "--to", "old.csv")
    assert rows(toy.root / "old.csv")[1] == grades(toy)["1"]


def test_only_final_scores_change_in_a_copy_and_the_rest_is_listed(toy):
    out = fill(toy, CANVAS).out
    assert filled(toy) == FILLED and (toy.root / "sheet.csv").read_text("utf-8") == CANVAS
    for who, what in {
        "(1)": "changed from 3 to 17.5",
        "(2)": "kept EX",
        "(3)": "not filled: needs-marking",
        "(4)": "not filled: unreadable",
        "(9)": "no work here",
        "(5)": "no row",
    }.items():
        assert any(who in line and what in line for line in out.splitlines())


def european(text):
    return text.replace(",", ";").replace("; ", ", ").replace(".", ",").replace('"', "")


@pytest.mark.parametrize(
    "form",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.upper(),
        lambda text: text.replace('",1,', '",1.0,').replace("20.00", "2.00E+01"),
        lambda text: text.replace("(", "（").replace(")", "）"),
        lambda text: text.replace("20.00", "20"),
        lambda text: text.replace("Student,", "LastName,").replace(",,,,,,Manual Posting,\n", ""),
    ],
)
def test_a_resaved_sheet_is_filled_in_its_own_form(toy, form):
    fill(toy, form(CANVAS))
    assert filled(toy) == form(FILLED)


@pytest.mark.parametrize("separator", ";\t")
def test_every_grade_that_canvas_imports_gets_a_decimal_point(toy, separator):
    fill(toy, european(CANVAS).replace(";", separator))
    # Canvas takes no tabs.
    *_, points, ann, _, cy, _, _ = rows(
        toy.root / "uploads/toy-grades.csv", separator.replace("\t", ",")
    )
    assert (ann["Other (55500)"], ann["Current Score"]) == ("4.00", "92,50")
    assert [row["Lab 1: Toy (55501)"] for row in (points, ann, cy)] == ["20.00", "17.50", "12.00"]


def test_an_english_worksheet_saved_with_semicolons_gets_decimal_points(toy):
    header = "Identifier;Full name;Email address;Grade;Maximum Grade\n"
    fill(toy, header + "Participant 31;Ann;ann@x.edu;;20,00\nParticipant 32;Zed;z@x.edu;9,5;20,00")
    assert [row["Grade"] for row in rows(toy.root / "uploads/toy-grades.csv", ";")] == [
        "17.50",
        "9.5",
    ]


def test_a_title_and_empty_rows_are_dropped(toy):
    fill(toy, "Grades, autumn 2026\n\n" + CANVAS.replace("\n", "\r\n,,,,,,,\r\n"))
    assert filled(toy) == FILLED


def test_a_name_like_a_formula_stays_text_in_the_copy(toy):
    fill(toy, CANVAS.replace("Ng, Ed", "=1+1"))
    assert "\n'=1+1,9," in filled(toy)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CANVAS.encode("cp1252"), "CSV UTF-8"),
        ("", "neither Canvas's"),
        (CANVAS.replace("20.00", '"1,000"'), "'1,000' as the maximum"),
        (CANVAS.replace("20.00", "0"), "above 0"),
        (CANVAS.replace("Points Possible", ""), "no Points Possible row"),
        (CANVAS.replace("Lab 1: Toy", "Toy quiz"), "--column"),
        (CANVAS.replace("Other", "Toy"), "2 columns"),
        (CANVAS.replace('"Lée, Ann"', "Lée, Ann"), "line 4"),
        (CANVAS.replace('Ed"', "Ed"), "line 8"),
        ("Student,ID,Other (1)\nPoints Possible,,5\nAnn,1,\n", "no column for toy"),
        ("Student,ID,Midterm (1)\nPoints Possible,,5\nAnn,1,4\n", "no column for toy"),
        ("Student,ID,Toy (1)\nPoints Possible,,5\nZed,88,\n", "lists nobody"),
        ("Identifier,Grade,Scale\nParticipant 31,,Pass\n", "not on a scale"),
    ],
)
def test_a_doubtful_sheet_is_refused_with_its_cause(toy, text, cause):
    assert cause in fill(toy, text, code=1).err
    assert not list(toy.root.glob("**/*grades.csv"))


@pytest.mark.parametrize(
    ("name", "own", "other"), [("ps1", "PS 1", "PS 2"), ("hw02", "HW2", "HW1")]
)
def test_a_column_with_another_number_is_another_assignments(toy, name, own, other):
    (toy.root / "source/toy").rename(toy.root / "source" / name)
    assignment, path = toy.handout(name).assignment, toy.root / "sheet.csv"
    text = f"Student,ID,{other} (7),{own} (8)\nPoints Possible,,5,9\nAnn,1,4,\n"
    path.write_text(text)
    assert find_column(read_sheet(path), assignment, None) == (3, 9)
    path.write_text(text.replace(own, "Week 3"))
    with pytest.raises(UserError, match="no column"):
        find_column(read_sheet(path), assignment, None)


def test_a_column_can_be_named(toy):
    fill(toy, CANVAS.replace("Lab 1: Toy", "Week 2"), "--column", "week 2")
    assert filled(toy) == FILLED.replace("Lab 1: Toy", "Week 2")


def test_a_sheet_is_never_written_over(toy):
    (toy.root / "grades.csv").write_text(CANVAS, "utf-8")
    assert "another name" in toy.leaklab("export", "--worksheet", "grades.csv", code=1).err
    assert (toy.root / "grades.csv").read_text("utf-8") == CANVAS
    copy = (toy.root / "grades.csv").rename(toy.root / "uploads/toy-grades.csv")
    assert "another name" in toy.leaklab("export", "--sheet", copy, code=1).err
    assert copy.read_text("utf-8") == CANVAS


def test_a_translated_worksheet_is_filled(toy):
    fill(toy, GERMAN)
    assert filled(toy) == GERMAN.replace(";;", ";87.50;")


def test_moodle_gets_no_grade_that_it_would_skip(toy):
    toy.mark("1", "toy", "why", 4)
    row = participant(31, "Ann", "ann@x.edu")
    assert "25 cut to 20" in toy.leaklab("export", "--sheet", worksheet(toy, row)).out
    assert rows(toy.root / "uploads/toy-grades.csv")[0]["Grade"] == "20.00"
    locked = worksheet(toy, row.replace("Yes", "No"))
    assert "locked" in toy.leaklab("export", "--sheet", locked).out


def test_another_assignments_worksheet_is_not_filled_by_address(toy):
    sheet = worksheet(toy, participant(31, "Ann", "ann@x.edu"))
    files = {"Ann_31_assignsubmission_file/a.ipynb": ""}
    collect(toy, files, "--worksheet", sheet, assignment="other")
    assert "for other in 'Grade'" in toy.leaklab("export", "--sheet", sheet).out
    assert "worksheet of other" in toy.leaklab("export", "toy", "--sheet", sheet, code=1).err
    assert not (toy.root / "uploads" / "toy-grades.csv").exists()
    sheet = worksheet(toy, participant(77, "Ann", "ann@x.edu"))
    assert "lists nobody" in toy.leaklab("export", "other", "--sheet", sheet, code=1).err


def test_an_id_that_fits_two_rows_fills_neither(toy):
    for path in toy.root.glob("submitted/*/toy/.origin.json"):
        path.unlink()
    with toy.handout("toy").course.gradebook() as gradebook:
        gradebook.update_or_create_student("1", lms_user_id=None)
    sheet = CANVAS.replace("0009", "1")
    fill(toy, sheet)
    assert filled(toy) == sheet


def test_the_feedback_zip_says_who_is_not_in_it(toy):
    collect(toy, {"s_5_99_toy.ipynb": "resubmitted"})
    out = toy.leaklab("export", "--feedback-zip").out
    with zipfile.ZipFile(toy.root / "uploads/toy-feedback.zip") as archive:
        assert archive.namelist() == [f"s_{n}_1{n}_feedback.ipynb" for n in (1, 2, 3)]
        notebook = nbformat.reads(archive.read("s_1_11_feedback.ipynb"), 4)
    nbformat.validate(notebook)
    assert {cell.cell_type for cell in notebook.cells} == {"markdown"}
    assert "7 / 8" in notebook.cells[0].source
    assert "4  no file in the LMS" in out and "5  no page: not-graded" in out
    assert "1 not fully marked" in out


def test_canvas_can_place_each_file_of_feedback_and_open_it(toy):
    right = toy.solved("toy")
    files = {"team_1_48213_9917345_a.ipynb": right, "zo_48214_9917346_a.pdf": ""}
    collect(toy, files | {"team_1_48213_9917347_a.ipynb - Colab.pdf": ""})
    grade(toy)
    assert "48214  handed in no notebook" in toy.leaklab("export", "--feedback-zip").out
    with zipfile.ZipFile(toy.root / "uploads/toy-feedback.zip") as archive:
        # Canvas's rule: the first two parts that are all digits.
        ids = [
            [part for part in name.split("_") if part.isdigit()][:2] for name in archive.namelist()
        ]
    assert [pair for pair in ids if len(pair[1]) > 2] == [["48213", "9917345"]]


def test_the_sheet_gets_the_points_less_the_penalty_as_feedback_shows_it(toy):
    (toy.root / "thirds.py").write_text(
        "from nbgrader.plugins import BasePlugin\n"
        "class Third(BasePlugin):\n"
        "    def late_submission_penalty(self, student, score, seconds):\n"
        "        return score / 3\n"
    )
    toy.configure('c.AssignLatePenalties.plugin_class = "thirds.Third"')
    toy.leaklab("due", "toy", "2026-06-10 23:59 UTC")
    collect(toy, {"ann/toy.ipynb": toy.solved("toy"), "ann/timestamp.txt": "2026-06-12 09:00 UTC"})
    grade_and_mark(toy)
    (toy.root / "canvas.csv").write_text(
        "Student,ID,SIS Login ID,The Toy (1),Quiz (2)\nPoints Possible,,,80,5\n"
        f"Ann Lee,71,ann,,\nTest Student,72,{'ab' * 20},,\n"
    )
    assert "Test Student" not in toy.leaklab("export", "--sheet", "canvas.csv").out
    assert uploaded(toy, "The Toy (1)")[1] == "53.30"
    assert grades(toy)["ann"]["late_submission_penalty"] == "2.67"
