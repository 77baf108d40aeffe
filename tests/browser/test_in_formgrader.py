"""A TA at work in nbgrader's formgrader."""

import json
import re

import planted_scripts
from nbformat.v4 import new_markdown_cell
from playwright.sync_api import expect

from leaklab.scores.results import Status


def row_of(page, student):
    page.goto("/formgrader/manage_submissions/toy")
    return page.get_by_role("row").filter(has=page.get_by_text(student, exact=True))


def press(page, student, button):
    row_of(page, student).locator(f".{button} a").click()
    expect(page.locator(".modal-title")).to_have_text("Success")


def open_submission(page, student):
    row_of(page, student).locator(".student-name a").click()
    page.get_by_role("row").get_by_role("link", name="toy").click()
    wait_for_marks(page)


def wait_for_marks(page):
    page.wait_for_function("window.formgrader?.grades?.loaded && formgrader.comments.loaded")


def enter(page, box, text):
    with page.expect_response(lambda response: response.request.method == "PUT") as saved:
        page.locator(box).fill(text)
        page.locator(box).blur()
    assert saved.value.ok


def what_is_live(page):
    """The names of planted scripts that ran, and of planted links, once maths is typeset."""
    page.wait_for_load_state()
    page.evaluate("new Promise(done => MathJax.Hub.Register.StartupHook('End', done))")
    page.evaluate("new Promise(done => MathJax.Hub.Queue(done))")
    links = page.locator("a").evaluate_all("all => all.map(a => a.href.baseVal ?? a.href)")
    live = [link for link in links if link.startswith("javascript:")]
    return {*page.evaluate("ran"), *(re.sub(r".*?/(.*)/.*", r"\1", link) for link in live)}


def test_a_ta_autogrades_marks_and_returns_feedback(page, server):
    course = server.course
    course.hand_in("ada", "toy", course.solved("toy", why="They cancel, I think."))
    press(page, "ada", "autograde")
    expect(page.locator(".modal")).to_contain_text("written answer")

    open_submission(page, "ada")
    page.locator("#why").evaluate("box => box.scrollIntoView({block: 'center'})")
    for text in ("They cancel, I think.", "the balance point", "deviations above and below"):
        expect(page.get_by_text(text)).to_be_in_viewport()
    enter(page, "#why", "1.5")
    enter(page, "#why-comment", "Say **what** cancels.")
    expect(row_of(page, "ada").locator(".status")).to_have_text("graded")

    press(page, "ada", "generate-feedback")
    page.set_content(course.handout("toy").feedback("ada").read_text(encoding="utf-8"))
    expect(page.locator("#score")).to_have_text("7.5 / 8")
    expect(page.locator("#task-why")).to_contain_text("1.5 / 2")
    expect(page.locator("#task-why")).to_contain_text("Say what cancels.")
    assert "balance point" not in page.content()


def test_a_held_score_shows_its_note_and_waits_until_a_ta_confirms_it(page, server):
    course = server.course
    extremes = "extremes = [150, 200]\nimport leaklab"
    course.hand_in("ben", "toy", course.solved("toy", extremes=extremes))
    press(page, "ben", "autograde")
    open_submission(page, "ben")
    expect(page.locator(".alert", has_text="reaches for the grader")).to_be_in_viewport()
    enter(page, "#why", "2")
    assert course.results("toy")["ben"].status is Status.NEEDS_REVIEW

    # nbgrader offers Resolve only beside a mark by hand. Here the TA types the automatic score.
    held = "input.needs_manual_grade"
    box = f"#{page.locator(held).first.get_attribute('id')}"
    page.get_by_role("link", name="Confirm or change the score").click()
    expect(page.locator(box)).to_be_in_viewport()
    enter(page, box, page.locator(box).get_attribute("placeholder"))
    expect(page.locator(held)).to_have_count(0)
    assert course.results("toy")["ben"].score == 8

    # New work puts that mark in doubt, and Resolve keeps it.
    course.hand_in("ben", "toy", course.solved("toy", extremes=f"{extremes}  # again"))
    press(page, "ben", "autograde")
    assert course.results("toy")["ben"].status is Status.NEEDS_REVIEW
    open_submission(page, "ben")
    page.get_by_role("button", name="Resolve").click()
    expect(page.locator(held)).to_have_count(0)
    assert course.results("toy")["ben"].score == 8


def test_planted_scripts_do_not_run_in_the_markers_browser(page, server):
    course = server.course
    notebook = course.solved("toy", why=planted_scripts.WRITTEN, spread=planted_scripts.RAISES)
    notebook["cells"] += planted_scripts.extra_cells()
    course.hand_in("eve", "toy", notebook)
    press(page, "eve", "autograde")
    page.add_init_script("window.ran = []")
    open_submission(page, "eve")
    assert what_is_live(page) == set()
    shown = page.locator(".rendered_html, .output_area")
    for place in ("written", "extra", "markdown-output", "printed", "error", "failed-test"):
        expect(shown.filter(has_text=f"/{place}-script/").first).to_be_visible()

    # The control is the same notebook as handed in, which is how stock nbgrader shows it.
    course.handout("toy").autograded("eve").write_text(json.dumps(notebook))
    page.reload()
    assert what_is_live(page) >= planted_scripts.LIVE_IF_LEFT_ALONE


def test_a_students_heading_cannot_take_the_place_of_a_score_box(page, server):
    """Markdown gives a heading its text as an id, and the formgrader finds a box by its id."""
    course = server.course
    notebook = course.solved("toy")
    notebook["cells"][1:1] = [new_markdown_cell("# why"), new_markdown_cell("why\n===")]
    course.hand_in("hal", "toy", notebook)
    press(page, "hal", "autograde")
    open_submission(page, "hal")
    assert page.locator("#why").count() == 1
    enter(page, "#why", "1")
    assert course.results("toy")["hal"].score == 7
