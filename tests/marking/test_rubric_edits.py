"""An edit to a rubric changes a mark only by an item's new points, or by a person's decision."""

import json
import re
from random import Random

import pytest
from unmarked_class import SCHEME, edit_source, give, marking

from leaklab.course.tasks import grade_id
from leaklab.scores.rubric_edits import apply_rubric_edits

CANCEL = "says that deviations above and below cancel."


def rewrite(folder, lines):
    """Put in another rubric, and apply it as a release does. Returns what the release says."""
    handout = folder.handout("toy")
    [cell] = [cell for cell in handout.source["cells"] if grade_id(cell) == "why"]
    cell["source"] = re.sub(
        "(?s)(BEGIN MARK SCHEME ===\n).*(\n=== END)", rf"\1{lines}\2", cell["source"]
    )
    handout.source_path.write_text(json.dumps(handout.source))
    return "\n".join(apply_rubric_edits(folder.handout("toy").assignment))


def finals(folder, *students):
    """The written task's points, or None while the student has no final score."""
    found = folder.results("toy")
    return [None if found[id].score is None else found[id].task("why").points for id in students]


def test_a_tick_stays_on_an_item_that_was_stored_with_the_next_one_in_its_text(to_mark):
    rewrite(to_mark, "- 1.5 points: is right. - 1/2 point: is clear.")
    give(to_mark, "cy", ticks=(0,))
    said = rewrite(to_mark, "  - 1.5 points: is right.\n  - 1/2 point: is clear.")
    assert said.endswith("were given before “is clear.” was added, and are not changed by it.")
    assert "is right" not in said
    assert finals(to_mark, "cy") == [1.5]


def test_an_item_added_to_deductions_changes_no_mark_and_new_marks_count_down_too(to_mark):
    deductions = "- -1 point: is vague.\n- -0.5 points: is long."
    assert rewrite(to_mark, deductions) == ""
    give(to_mark, "cy", ticks=(1,))
    give(to_mark, "lee", ticks=())
    said = rewrite(to_mark, f"- 0.5 points: is vivid.\n{deductions}")
    assert "2 mark(s) were given before “is vivid.” was added" in said
    give(to_mark, "jo", ticks=(0, 1))
    assert finals(to_mark, "cy", "lee", "jo") == [1.5, 2, 1.5]


@pytest.mark.parametrize(
    ("new", "if_same"),
    [
        ("- -1 point: says that deviations above and below differ.", 0),
        ("- 1 point: says that deviations above and below cancel out.", 1.5),
    ],
)
def test_a_reworded_item_holds_its_marks_until_a_person_decides(to_mark, new, if_same):
    give(to_mark, "cy", ticks=(0, 1))
    give(to_mark, "lee", ticks=(1,))
    assert "1 mark(s) are held" in rewrite(to_mark, SCHEME.replace(f"- 1 point: {CANCEL}", new))
    assert finals(to_mark, "cy", "lee") == [None, 0.5]
    made = marking(to_mark, "resolve_item", "why", CANCEL, new.partition(": ")[2], "bo")
    assert finals(to_mark, "cy", "lee") == [if_same, 0.5]
    marking(to_mark, "undo", made, "bo")
    assert finals(to_mark, "cy") == [None]
    marking(to_mark, "resolve_item", "why", CANCEL, None, "bo")
    assert finals(to_mark, "cy", "lee") == [0.5, 0.5]


def test_a_deleted_colon_is_warned_of_and_its_ticks_come_back_with_it(to_mark):
    give(to_mark, "cy", ticks=(0, 1), comment="Good.")
    edit_source(to_mark, "1 point: says", "1 point says")
    said = to_mark.leaklab("release", "toy").out
    assert "is not a rubric item" in said and "add up to 1, but the task is worth 2" in said
    to_mark.leaklab("grade", "toy", "--student", "cy")
    assert finals(to_mark, "cy") == [None]
    edit_source(to_mark, "1 point says", "1 point: says")
    assert "1 mark(s) have their tick for" in to_mark.leaklab("release", "toy").out
    to_mark.leaklab("grade", "toy", "--student", "cy")
    why = to_mark.results("toy")["cy"].task("why")
    assert (finals(to_mark, "cy"), why.mark.ticks, why.comment) == ([1.5], (0, 1), "Good.")


def test_one_students_unreadable_resubmission_does_not_block_the_decision(to_mark):
    for student in ("cy", "lee"):
        give(to_mark, student, ticks=(0,))
    to_mark.hand_in("lee", "toy", b"not a notebook")
    to_mark.leaklab("grade", "toy")
    rewrite(to_mark, SCHEME.replace(CANCEL, "says why."))
    marking(to_mark, "resolve_item", "why", CANCEL, "says why.", "bo")
    assert finals(to_mark, "cy") == [1]


def test_two_items_with_one_text_are_warned_of_and_never_confused(to_mark):
    give(to_mark, "cy", ticks=(0,))
    assert "two rubric items say" in rewrite(to_mark, f"- 0.25 points: {CANCEL}\n{SCHEME}")
    assert finals(to_mark, "cy") == [1]
    rewrite(to_mark, f"- 0.5 points: {CANCEL}\n- 0.75 points: {CANCEL}")
    assert finals(to_mark, "cy") == [None]


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 12))]
)
def test_random_edits_change_a_final_score_only_by_new_points_or_a_decision(to_mark, seed):
    """The expected scores come from each student's ticks, kept here as a set of texts."""
    rng, counts_down = Random(seed), seed % 2
    prices = [-1, -0.5, -0.25, 0.25, 0.5, 1]
    texts = iter(f"lies {rng.choice(['inside', 'beyond'])} range {n}." for n in range(99))
    items = {next(texts): points * (-1 if counts_down else 1) for points in (1, 0.5, 0.25, 0.25)}

    def release():
        rewrite(to_mark, "\n".join(f"- {points} points: {text}" for text, points in items.items()))

    release()
    ticks = {
        id: set(rng.sample(list(items), n % 4)) for n, id in enumerate("cy dee jo kim lee".split())
    }
    for id, own in ticks.items():
        give(to_mark, id, ticks=tuple(map(list(items).index, own)))
    give(to_mark, "ada", 0.75)
    gone, removed = {}, set()  # items that left the rubric; those that a person confirmed
    for _ in range(14):
        edit = rng.choice(["add", "remove", "reword", "reprice", "reorder", "restore", "decide"])
        waiting = sorted(set().union(*ticks.values()) - items.keys() - removed)
        if edit in ("remove", "reword") and items:
            text = rng.choice(list(items))
            gone[text] = items.pop(text)
        if edit in ("add", "reword"):
            items[next(texts)] = rng.choice(prices)
        elif edit == "reprice" and items:
            items[rng.choice(list(items))] = rng.choice(prices)
        elif edit == "reorder":
            items = dict(rng.sample(list(items.items()), len(items)))
        elif edit == "restore" and gone:
            text = rng.choice(list(gone))
            items[text] = gone.pop(text)
            removed.discard(text)
        elif edit == "decide" and waiting:
            old, new = rng.choice(waiting), rng.choice([None, *items])
            marking(to_mark, "resolve_item", "why", old, new, "bo")
            if new is None:
                removed.add(old)
            for own in (own for own in ticks.values() if new and old in own):
                own.remove(old)
                own.add(new)
        release()
        expected = [
            min(max(2 * counts_down + sum(items.get(text, 0) for text in own), 0), 2)
            if own <= items.keys() | removed
            else None
            for own in ticks.values()
        ]
        assert finals(to_mark, *ticks, "ada") == [*expected, 0.75], edit
