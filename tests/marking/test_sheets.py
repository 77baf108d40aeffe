"""Sheets for markers with no access to the course, and the shares that they are cut from."""

import csv

import nbformat
import pytest
from unmarked_class import DIFFERENT, give, history, marked, work_of

from leaklab.marking.desk import gradebook_unlocked
from leaklab.marking.ordering import alike_together
from leaklab.marking.pile import piles_of
from leaklab.marking.shares import dealt, set_team


def rows_of(folder, marker):
    path = folder.root / "marking" / f"toy-{marker}.csv"
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def row_with(rows, words, score="", comment=""):
    [row] = [row for row in rows if words in row["answer"]]
    return row | {"score": score, "comment": comment}


def hand_back(folder, rows, code=0, **dialect):
    with (folder.root / "toy-ann.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return folder.leaklab("mark", "toy", "--import", "toy-ann.csv", code=code).out


@pytest.fixture
def rows(pile):
    pile.leaklab("mark", "toy", "--sheets", "ann")
    return rows_of(pile, "ann")


def test_each_different_answer_is_on_one_sheet_with_no_name_and_no_formula(pile):
    pile.leaklab("mark", "toy", "--sheets", "ann, bo")
    ann, bo = rows_of(pile, "ann"), rows_of(pile, "bo")
    assert len(ann) == len(bo) == len({row["id"] for row in ann + bo}) / 2 == DIFFERENT / 2
    assert row_with(ann + bo, "naïvely")["answer"].startswith("'=SUM")
    assert "see the page" in row_with(ann + bo, "s**2/s**2")["answer"]
    pages = "".join(path.read_text() for path in pile.root.glob("marking/*.html"))
    assert "point of balance" in pages and "data:image/png" in pages and "<mtable" in pages
    assert "Adaeze" not in pages + str(ann + bo) and "<script" not in pages


def test_a_filled_sheet_marks_identical_answers_and_is_safe_to_import_twice(pile, rows):
    pile.leaklab("feedback", "toy")
    filled = [row_with(rows, "deviations", "1,5", "Bien; très\nbien."), row_with(rows, "Half")]
    out = hand_back(pile, filled, delimiter=";")
    assert "Took 1 mark(s), for 2 student(s); 0 already there; 1 left blank" in out
    assert "0 mark(s), for 0 student(s); 1 already there" in hand_back(pile, filled)
    assert marked(pile) == {"ada": 1.5, "ben": 1.5}
    assert [(c.author.who, c.author.why) for c in history(pile, "ben")] == [
        ("ann", "from toy-ann.csv")
    ]
    assert "Bien; très" in pile.handout("toy").feedback("ben").read_text()


def test_each_bad_row_is_named_and_the_good_ones_are_taken(pile, rows):
    give(pile, "hal", 2, who="bo")
    pile.hand_in("lee", "toy", work_of(pile, "lee", why="Second thoughts."))
    bad = {
        "out of range": row_with(rows, "deviations", "3"),
        "is not a plain number": row_with(rows, "Half", "1/2"),
        "a comment but no score": row_with(rows, "I think so", "", "Vivid."),
        "in conflict: bo has given it 2": row_with(rows, "Rounding", "1"),
        "stale: newer work has come in": row_with(rows, "opposite", "1"),
        "its id is missing or was edited": row_with(rows, "Hence", "1") | {"id": "7"},
        "another row gives this answer": row_with(rows, "defined so", "1"),
        "a different mark": row_with(rows, "defined so", "2"),
    }
    out = hand_back(pile, [row_with(rows, "naïvely", "0"), *bad.values()], code=1)
    named = out.partition("Not taken:\n")[2].splitlines()
    for number, (line, why) in enumerate(zip(named, bad, strict=True), 3):
        assert f"row {number} " in line and why in line
    assert marked(pile) == {"cy": 0, "hal": 2}


def test_comments_under_another_title_are_not_passed_over(pile, rows):
    id = row_with(rows, "Half")["id"]
    (pile.root / "back.csv").write_text(f"Ann's marks\n\nID\tScore \tRemarks\n{id}\t1\tThin.\n")
    assert "If it is 'remarks'" in pile.leaklab("mark", "toy", "--import", "back.csv", code=1).err
    assert marked(pile) == {}


def test_new_sheets_never_replace_one_that_holds_marks(pile, rows):
    path = pile.root / "marking" / "toy-ann.csv"
    path.write_text(f"id,score\n{row_with(rows, 'Half')['id']},1\n")
    assert "not imported" in pile.leaklab("mark", "toy", "--sheets", "ann", code=1).err
    pile.leaklab("mark", "toy", "--import", path)
    pile.leaklab("mark", "toy", "--sheets", "ann")
    assert len(rows_of(pile, "ann")) == DIFFERENT - 1


@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        (["--sheets", "ann"], "Name the assignment"),
        (["toy", "--sheets", "../ann"], "will not do as a marker's name"),
        (["toy", "--sheets", "ann,Ann"], "named twice"),
        (["other", "--sheets", "ann"], "no graded work"),
        (["toy", "--import", "nbgrader_config.py"], "has no id and score columns"),
    ],
)
def test_a_wrong_command_says_what_is_wrong(pile, arguments, why):
    assert why in pile.leaklab("mark", *arguments, code=1).err
    assert not (pile.root / "marking").exists()


def test_late_work_is_dealt_evenly_and_moves_nobodys_share(pile):
    handout = pile.handout("toy")
    with gradebook_unlocked(handout.course) as gradebook:
        cards = piles_of(gradebook, handout.assignment)[0].cards("why")
        set_team(gradebook, "toy", ["ann", "bo"])
        early, late = dealt(gradebook, "toy", cards[1::2]), dealt(gradebook, "toy", cards)
    assert early.items() < late.items()
    assert sorted(late.values()) == ["ann"] * 5 + ["bo"] * 5


def test_a_graded_notebook_that_jupyter_has_saved_again_gives_the_same_rows(pile, rows):
    for path in pile.root.glob("autograded/*/toy/toy.ipynb"):
        nbformat.write(nbformat.read(path, 4), path)
    pile.leaklab("mark", "toy", "--sheets", "ann")
    assert rows_of(pile, "ann") == rows


def test_similar_answers_come_one_after_another():
    topics = ["the mean balances them", "rounding error hides it", "each has an opposite twin"]
    texts = [f"{topics[number % 3]} word{number}" for number in range(12)]
    order = alike_together(texts)
    assert sorted(order) == list(range(12))
    assert [len({index % 3 for index in order[start : start + 4]}) for start in (0, 4, 8)] == [
        1
    ] * 3
