"""What a marker's decision does to the gradebook, and how it is kept, refused and taken back."""

import pytest
from own_course import ROOT
from unmarked_class import give, history, marked, marking

from leaklab.course.folder import Course
from leaklab.errors import UserError
from leaklab.scores.history import Author
from leaklab.scores.marker_decisions import Decision, version_of
from leaklab.scores.marks import Conflict
from leaklab.scores.results import Status
from leaklab.scores.rubrics import RubricItem, parse_rubric, rubrics_of, ticked_points


def sight(folder, student, task="why"):
    return version_of(folder.results("toy")[student], task, rubrics_of(folder.handout("toy"))[task])


def test_ticks_and_a_comment_land_in_nbgraders_own_rows(to_mark):
    give(to_mark, "cy", ticks=(0, 2), comment=" Nearly. ")
    with to_mark.handout("toy").course.gradebook() as gradebook:
        where = ("why", "toy", "toy", "cy")
        grade, comment = gradebook.find_grade(*where), gradebook.find_comment(*where)
        assert (grade.score, grade.needs_manual_grade, comment.comment) == (1.5, False, "Nearly.")
        assert gradebook.find_submission("toy", "cy").score == 7.5
    assert to_mark.results("toy")["cy"].score == 7.5


@pytest.mark.parametrize(
    ("wrong", "why"),
    [
        ({"score": 2.5}, "out of range"),
        ({"score": -1}, "out of range"),
        ({"score": float("nan")}, "out of range"),
        ({"ticks": (3,)}, "has 3 items"),
        ({"comment": "Only words."}, "needs one from you"),
        ({"score": 1, "comment": "x" * 20_001}, "20,000 characters"),
    ],
)
def test_one_bad_decision_saves_none_of_those_sent_with_it(to_mark, wrong, why):
    decisions = [Decision("ada", "why", 1), Decision("ben", "why", **wrong)]
    with pytest.raises(UserError, match=why):
        marking(to_mark, "decide", decisions, Author("ann"))
    assert (marked(to_mark), history(to_mark, "ada")) == ({}, [])


def test_a_save_over_a_newer_mark_is_refused_and_one_sent_twice_is_not(to_mark):
    seen = sight(to_mark, "cy")
    give(to_mark, "cy", 1, seen=seen)
    assert give(to_mark, "cy", 1, seen=seen) == []
    with pytest.raises(Conflict, match="ann gave it 1"):
        give(to_mark, "cy", 2, who="bo", seen=seen)
    seen = sight(to_mark, "cy")
    to_mark.mark("cy", "toy", "why", 0.5)
    with pytest.raises(Conflict, match=r"someone in the formgrader gave it 0\.5"):
        give(to_mark, "cy", 2, seen=seen)
    assert marked(to_mark) == {"cy": 0.5}


def test_every_change_is_kept_and_any_can_be_restored(to_mark):
    [first] = give(to_mark, "cy", ticks=(0,), comment="First.")
    to_mark.mark("cy", "toy", "why", 2, "Second.")
    give(to_mark, "cy", 0, who="bo")
    marking(to_mark, "restore", first, Author("cat", "a regrade request"))
    assert [(c.author.who, c.author.why, c.mark.score) for c in history(to_mark, "cy")] == [
        ("ann", "", 1),
        ("formgrader", "", 2),
        ("bo", "", 0),
        ("cat", "a regrade request", 1),
    ]
    why = to_mark.results("toy")["cy"].task("why")
    assert (why.points, why.comment, why.mark.ticks) == (1, "First.", (0,))


def test_undo_goes_back_one_step_but_never_over_anothers_mark(to_mark):
    first, second = give(to_mark, "cy", 1), give(to_mark, "cy", 2)
    marking(to_mark, "undo", second, "ann")
    assert marked(to_mark) == {"cy": 1}
    marking(to_mark, "undo", first, "ann")
    assert to_mark.results("toy")["cy"].status is Status.NEEDS_MARKING
    third = give(to_mark, "cy", 1)
    give(to_mark, "cy", 0.5, who="bo")
    with pytest.raises(Conflict, match=r"bo has changed it since, to 0\.5"):
        marking(to_mark, "undo", third, "ann")


def test_one_decision_settles_a_task_of_several_tests(to_mark):
    give(to_mark, "gus", 2)
    held = to_mark.results("toy")["gus"]
    assert (held.status, held.task("centre").points) == (Status.NEEDS_REVIEW, 1)
    made = give(to_mark, "gus", 3, task="centre")
    assert to_mark.results("toy")["gus"].score == 8
    marking(to_mark, "undo", made, "ann")
    assert to_mark.results("toy")["gus"].status is Status.NEEDS_REVIEW


@pytest.mark.parametrize("typed", [None, 0, 2])
def test_nothing_written_to_nbgraders_rows_settles_a_hold(to_mark, typed):
    give(to_mark, "gus", 2)
    to_mark.mark("gus", "toy", "centre-values", typed)
    assert to_mark.results("toy")["gus"].status is Status.NEEDS_REVIEW
    assert marking(to_mark, "log_formgrader_save", "gus").marks["centre-values"].unresolved


def test_an_adjustment_needs_a_reason_and_replaces_the_last(to_mark):
    give(to_mark, "cy", 1)
    with pytest.raises(UserError, match="needs a reason"):
        marking(to_mark, "adjust", "cy", 1, Author("ann"))
    with pytest.raises(UserError, match="cannot be larger"):
        marking(to_mark, "adjust", "cy", -9, Author("ann", "A slip."))
    marking(to_mark, "adjust", "cy", -2, Author("ann", "No name on it."))
    with pytest.raises(Conflict, match="ann has just adjusted"):
        marking(to_mark, "adjust", "cy", 1, Author("bo", "Neat."), seen=0)
    marking(to_mark, "adjust", "cy", 0.5, Author("bo", "Found our typo."))
    to_mark.leaklab("feedback", "toy")
    assert to_mark.results("toy")["cy"].score == 7.5
    page = to_mark.handout("toy").feedback("cy").read_text()
    assert "raised by 0.5 points: Found our typo." in page


def test_a_gift_of_a_tasks_points_covers_holds_and_blanks_and_can_be_taken_back(to_mark):
    give(to_mark, "cy", 0.5)
    for task in ("why", "centre"):
        marking(to_mark, "give_everyone", task, Author("ann", "It was unclear."))
    found = to_mark.results("toy")
    assert [found[id].score for id in ("cy", "fay", "gus", "ivy")] == [8, 8, 8, None]
    marking(to_mark, "give_everyone", "why", Author("ann", "It was clear."), giving=False)
    found = to_mark.results("toy")
    assert [found[id].score for id in ("cy", "fay", "gus")] == [6.5, 6, None]


def test_a_mark_schemes_lines_of_points_are_its_items():
    items, guidance = parse_rubric(
        "Be kind.\n\n- 0.5 points: names the\n  route.\n1. **1 mark:** says why: twice.\n"
        "* −0,25 pts: a wrong sign.\n- No credit for 2 points: of view."
    )
    assert items == (
        RubricItem(0.5, "names the route."),
        RubricItem(1, "says why: twice."),
        RubricItem(-0.25, "a wrong sign."),
    )
    assert guidance == "Be kind.\n\n- No credit for 2 points: of view."


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("  - 1 point: a\n  - 0.5 points: b\n  - Be kind.", [1, 0.5]),
        ("Give:\n\t* 1 point: a\n    2. 2 points: b", [1, 2]),
        ("- 1 point: a\n  - -1/4 point: b", [1, -0.25]),
        ("1/2 point: a\n1 1/2 points: b", [0.5, 1.5]),
        ("- ½ point: a\n- **1¾ marks:** b", [0.5, 1.75]),
    ],
)
def test_an_item_may_be_indented_and_its_points_may_be_a_fraction(text, points):
    assert parse_rubric(text)[0] == tuple(map(RubricItem, points, "ab"))


def test_thirds_add_up_and_a_fraction_over_zero_is_no_item():
    items, guidance = parse_rubric("- 1/3 point: a\n- 1/3 point: b\n- 1/3 point: c\n- 1/0 point: d")
    assert (ticked_points(items, 2, False), guidance) == (1, "- 1/0 point: d")


def test_every_written_task_of_the_course_has_items_that_reach_its_points_by_number_keys():
    rubrics = {
        (handout.label, task.id): (rubrics_of(handout)[task.id].items, task.max_score)
        for handout in Course.open(ROOT).handouts()
        for task in handout.tasks
        if task.by_hand
    }
    assert len(rubrics) >= 7
    for task, (items, worth) in rubrics.items():
        assert len(items) <= 9 and sum(max(item.points, 0) for item in items) == worth, task


def test_ticks_stay_within_the_tasks_points_and_deductions_count_down():
    a, b, c = RubricItem(2, "a"), RubricItem(1, "b"), RubricItem(-0.5, "c")
    assert [ticked_points(ticked, 2, False) for ticked in ([a, b], [c], [a, c])] == [2, 0, 1.5]
    assert [ticked_points(ticked, 2, True) for ticked in ([], [c])] == [2, 1.5]
