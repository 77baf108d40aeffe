"""A damaged .origin.json holds its own student, and nobody else."""

import json

import pytest
from downloads import FRIDAY, collect, grade_and_mark, participant, scores, tree, worksheet

from leaklab.course.origin import FILE, Lms, Origin
from leaklab.scores.results import Status

ANN, BO = (f"{who}_assignsubmission_file/a.ipynb" for who in ("Ann Lee_31", "Bo Ito_32"))


@pytest.mark.parametrize(
    "damage",
    [
        *("", "{", "[]", "{}"),
        *({"time": "Friday"}, {"due": 3}, {"late": None}, {"lms": "?"}, {"logins": [1]}),
    ],
)
def test_damage_of_any_kind_is_noticed(tmp_path, damage):
    Origin(Lms.CANVAS, "1").write(tmp_path)
    assert not Origin.read(tmp_path).is_damaged
    if isinstance(damage, dict):
        damage = json.dumps(json.loads((tmp_path / FILE).read_text()) | damage)
    (tmp_path / FILE).write_text(damage)
    assert Origin.read(tmp_path).is_damaged


@pytest.fixture
def damaged(toy):
    """The files and the options of the download."""
    files = dict.fromkeys((ANN, BO), toy.solved("toy"))
    rows = participant(31, "Ann Lee", "ann@x.edu", FRIDAY), participant(32, "Bo Ito", "bo@x.edu")
    options = "--sheet", worksheet(toy, *rows)
    collect(toy, files, *options)
    (ann,) = toy.root.glob(f"submitted/ann*/toy/{FILE}")
    ann.write_text("{")
    return files, options


@pytest.mark.slow
def test_the_student_is_held_until_the_same_work_is_collected_again(toy, damaged):
    files, options = damaged
    assert FILE in toy.leaklab("grade").out
    grade_and_mark(toy)
    assert list(scores(toy).values()) == ["", "8.0"]
    assert "not filled: needs-review" in toy.leaklab("export", "toy", *options).out
    toy.leaklab("report", "toy")
    collect(toy, files, *options)
    assert list(scores(toy).values()) == ["8.0", "8.0"]


@pytest.mark.slow
def test_a_person_can_settle_the_hold(toy, damaged):
    grade_and_mark(toy)
    ann = min(toy.results("toy"))
    toy.decide(ann, "toy", "")
    assert toy.results("toy")[ann].status is Status.GRADED


@pytest.mark.slow
def test_other_work_replaces_it_only_by_force(toy, damaged):
    files, options = damaged
    before, files = tree(toy), files | {ANN: "perhaps older"}
    assert FILE in collect(toy, files, *options).out
    assert tree(toy) == before
    collect(toy, files, *options, "--force")
    assert "perhaps older" in tree(toy).values()
