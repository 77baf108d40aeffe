"""A course that an earlier leaklab collected, graded and marked opens whole in this one."""

import shutil
from pathlib import Path

import pytest
from courses import Folder

from leaklab.lms.origin import origins
from leaklab.scores.results import Status

STANDING = {
    "101": (Status.GRADED, 8),
    "102": (Status.GRADED, 4.5),
    "103": (Status.NEEDS_REVIEW, 6),
    "104": (Status.UNREADABLE, None),
    "105": (Status.NEEDS_MARKING, 6),
}


@pytest.fixture(params=sorted(Path(__file__).parent.glob("stored/*.zip")), ids=lambda p: p.stem)
def stored(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path)
    return Folder(tmp_path)


def standing(folder):
    return {id: (r.status, r.points_so_far) for id, r in folder.results("toy").items()}


def test_scores_comments_and_origins_are_read_without_grading_again(stored):
    assert standing(stored) == STANDING
    handout = stored.handout("toy")
    assert {id for id, origin in origins(handout.assignment).items() if origin.late} == {"102"}
    stored.leaklab("feedback", "toy")
    assert "Well put." in handout.feedback("101").read_text()
    assert "The median was subtracted." in handout.feedback("102").read_text()


def test_releasing_and_grading_again_keeps_every_mark(stored):
    stored.leaklab("release")
    stored.nbgrader("autograde", "toy", "--force", code=1)  # 104 is unreadable
    assert standing(stored) == STANDING
