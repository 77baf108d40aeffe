"""What a student's page shows and hides, and that it keeps up with the gradebook."""

import json
import re
import shutil
import sys

import pytest
from nbgrader.apps import NbGraderAPI
from own_course import ROOT
from planted_class import GRADED, HIDDEN_INPUT, MEDIAN, SCRIPT, SPIES, centre, edit_record

from leaklab.course.folder import Course
from leaklab.reports import feedback_notebook, write_feedback, write_report
from leaklab.reports.canvas_notebook import _markdown
from leaklab.reports.feedback_content import teaching_sections
from leaklab.reports.pages import _python
from leaklab.scores.results import standings


def page_of(folder, student):
    return folder.handout("toy").feedback(student)


def rewritten(folder, student):
    write_feedback(folder.handout("toy"))
    return page_of(folder, student)


def everything_in(folder):
    files = (path for path in (folder.root / "feedback").rglob("*") if path.is_file())
    return {path.relative_to(folder.root): path.read_bytes() for path in files}


def formgrader(folder):
    course, exchange = folder.handout("toy").course, folder.root / "exchange"
    exchange.mkdir(exist_ok=True)
    course.config.Exchange.root = str(exchange)
    return NbGraderAPI(course.layout, config=course.config)


def press_the_button(folder, student=None):
    return formgrader(folder).generate_feedback("toy", student)


def test_the_top_has_the_name_score_tasks_and_costliest_ideas(reported, visit):
    page = visit(page_of(reported, "median-1"))
    assert page.inner_text(".student") == "median-1"
    assert page.inner_text("#score") == "2.5 / 8"
    assert page.locator("#tasks tbody tr").all_inner_texts() == [
        "Task 1. Centre a column\tpartly right\t1 / 3",
        "Task 2. Measure the spread\tnot right\t0 / 2",
        "Task 3. Find the extremes\tfull marks\t1 / 1",
        "Task 4. Explain\tpartly right\t0.5 / 2",
    ]
    assert page.locator("#ideas h3").all_inner_texts() == ["2. The spread", "1. The centre"]
    assert "3.5 points lost" in page.inner_text("#ideas")
    assert "A person marked this task." in page.inner_text("#ideas")


def test_a_task_has_the_answer_the_mistake_its_hint_and_where_it_is_taught(reported, visit):
    task = visit(page_of(reported, "median-1")).locator("#task-centre")
    assert task.locator(".code").inner_text() == MEDIAN
    assert task.locator(".mistake h3").inner_text() == "Median"
    assert "The median was subtracted. This task subtracts the mean." in task.inner_text()
    assert task.locator(".where q").inner_text() == "1. The centre"


def as_notebook(folder, student):
    assignment = folder.handout("toy").assignment
    with assignment.course.gradebook() as gradebook:
        return feedback_notebook(assignment, *standings(gradebook, assignment, student)).decode()


def tag_in_release(folder, text, tag):
    path = folder.handout("toy").release_path
    notebook = json.loads(path.read_text())
    cell = next(cell for cell in notebook["cells"] if text in "".join(cell["source"]))
    cell["metadata"]["tags"] = [tag]
    path.write_text(json.dumps(notebook))


def test_every_failed_part_reported_number_and_chosen_version_is_shown(graded, visit):
    parts = [{"outcome": "failed", "mistake": "edge-case", "hint": f"Try {n}."} for n in "ab"]
    stored = graded.results("toy")["variance"].record.stored()["verdicts"]
    edit_record(
        graded,
        "variance",
        verdicts=stored | {"spread-values": parts[0] | {"others": parts}},
        reported={"spread": {"Holdout <AUC>": 0.812345}},
        notes=[
            {"kind": "repair", "text": "The second version counted.", "task": "spread"},
            {"kind": "repair", "text": "For staff."},
        ],
    )
    page = visit(rewritten(graded, "variance"))
    assert page.locator("#task-spread .mistake p").all_inner_texts() == ["Try a.", "Try b."]
    remarks = page.locator("#task-spread .remark").all_inner_texts()
    assert remarks == ["Holdout <AUC>: 0.8123", "The second version counted."]
    notebook = as_notebook(graded, "variance")
    assert all(text in notebook for text in ("Try b.", "0.8123", "second version"))
    assert "For staff" not in notebook + page.content()


def test_before_the_due_date_feedback_is_the_same_whatever_a_withheld_task_earned(graded, visit):
    def feedback(due):
        with graded.handout("toy").course.gradebook() as gradebook:
            gradebook.update_or_create_assignment("toy", duedate=f"{due}-01-01 12:00:00 UTC")
        return rewritten(graded, "median-1").read_text(), as_notebook(graded, "median-1")

    tag_in_release(graded, "def centre", "after-due-date")
    edit_record(graded, "median-1", reported={"centre": {"Error": 0.4321}})
    after, before = feedback(2020), feedback(2999)
    for secret in ("The median was subtracted", "0.4321"):
        assert [secret in text for text in (*before, *after)] == [False, False, True, True]
    page = visit(page_of(graded, "median-1"))
    assert page.inner_text("#score .figure") == "1.5 / 5 so far"
    assert page.inner_text("#task-centre .title p") == "after the due date – / 3"
    graded.mark("median-1", "toy", "centre-values", 2)
    assert feedback(2999) == before


def test_the_anonymous_report_has_no_hint_of_a_task_that_is_still_withheld(graded):
    def shows_hint():
        reports = write_report(graded.handout("toy"))
        return ["The median was subtracted" in path.read_text() for path in reports]

    tag_in_release(graded, "def centre", "after-due-date")
    assert shows_hint() == [True, False]
    graded.leaklab("due", "toy", "2020-01-01 UTC")
    assert shows_hint() == [True, True]


def test_a_section_tagged_as_instructions_teaches_nothing(graded):
    assert "1. The centre" in teaching_sections(graded.handout("toy"))
    tag_in_release(graded, "## 1. The centre", "instructions")
    assert "1. The centre" not in teaching_sections(graded.handout("toy"))


def test_canvas_feedback_names_a_kernel_and_keeps_formulas_beside_a_linked_picture(reported):
    assert json.loads(as_notebook(reported, "perfect"))["metadata"]["kernelspec"]["name"]
    cell = _markdown(r"So $z=\frac{x-\mu}{\sigma}<2$, as ![plot](https://example.org/a.png) shows.")
    assert r"So $z=\frac{x-\mu}{\sigma}\lt 2$, as" in cell
    assert "example.org" not in cell


@pytest.mark.parametrize(
    "text", [f"${SCRIPT}$ <b>", '[a](https://a.org/$"onclick=x$)', r"$\href{javascript:x}{a}$"]
)
def test_a_formula_brings_nothing_active_into_canvas_feedback(text):
    assert not re.search(r'<script|<img|"onclick|\\href', _markdown(text))


def test_nobody_is_sent_to_a_section_that_holds_only_questions(reported, visit):
    task = visit(page_of(reported, "median-1")).locator("#task-spread")
    assert (task.locator(".mistake").count(), task.locator(".where").count()) == (1, 0)


def test_every_autograded_task_of_the_lessons_has_a_section_that_teaches_it():
    lessons = [each for each in Course.open(ROOT).handouts() if each.label != "07-case"]
    sections = [(each, task.section) for each in lessons for task in each.tasks if not task.by_hand]
    assert len(sections) > 50
    assert [name for each, name in sections if name not in teaching_sections(each)] == []


def test_full_marks_leave_nothing_to_revisit_and_keep_the_comment(reported, visit):
    page = visit(page_of(reported, "perfect"))
    assert (page.inner_text(".student"), page.inner_text("#score")) == ("Petra Quill", "8 / 8")
    assert page.locator("#ideas, .mistake").count() == 0
    assert page.inner_text("#task-why .comment em") == "argued"


def test_maths_and_plots_are_drawn_offline(reported, visit):
    maths = visit(page_of(reported, "perfect")).locator(".written math")
    assert "∑" in maths.text_content() and maths.bounding_box()["width"] > 40
    plot = visit(page_of(reported, "plotter")).locator("#task-extremes img")
    assert plot.evaluate("image => image.naturalWidth") > 300


def test_an_error_shows_the_students_own_line_once(reported, visit):
    page = visit(page_of(reported, "typo"))
    assert page.inner_text("#task-centre .mistake p code") == "AttributeError"
    lines = page.locator("#task-centre .mistake pre").all_inner_texts()
    assert lines == ["middle = column.maen()"]


def test_unmarked_blank_and_zero_are_three_different_things(reported, visit):
    def written(student):
        return visit(page_of(reported, student)).inner_text("#task-why .title p")

    assert written("variance") == "not attempted 0 / 2"
    assert written("scripter") == "not right 0 / 2"
    assert written("plotter") == "not marked yet – / 2"
    assert visit(page_of(reported, "plotter")).inner_text("#score .figure") == "6 / 6 so far"


def test_a_task_held_for_a_person_shows_no_points_mistake_or_note(reported, visit):
    page = visit(page_of(reported, "two-answers"))
    assert page.inner_text("#task-centre .title p") == "not marked yet – / 3"
    assert page.locator("#task-centre .mistake").count() == 0
    assert "several different answers" not in page.content()


def test_unreadable_work_gets_its_cause_and_no_score(reported, visit):
    page = visit(page_of(reported, "empty-file"))
    assert "<i>homework.ipynb is empty" in page.inner_text("main")
    assert page.locator("#score").count() == 0


@pytest.mark.parametrize("spy", SPIES)
def test_an_answer_cannot_carry_out_what_a_hidden_test_passed_it(reported, spy):
    page = page_of(reported, spy)
    assert 'class="note failed mistake"' in page.read_text()
    assert HIDDEN_INPUT not in page.read_text()
    assert list(page.parent.iterdir()) == [page]


def test_what_an_answer_kept_from_a_visible_check_is_shown(reported):
    for spy in ("spy-store", "spy-file"):
        assert "[1.0, 3.0]" in page_of(reported, spy).read_text()


def test_no_page_holds_a_test_a_guide_a_path_or_another_student(reported):
    secrets = [HIDDEN_INPUT, "marking_guide", "assert_allclose", "balance point", "above and below"]
    secrets += [str(reported.root), sys.prefix, "site-packages", "Petra"]
    for student in set(GRADED) - {"perfect"}:
        html = page_of(reported, student).read_text()
        assert [secret for secret in secrets if secret in html] == []
    # Staff do see these, in the notebook that the page was made from.
    staff = reported.handout("toy").autograded("spy-raise").read_text()
    assert all(secret in staff for secret in secrets[:5])
    assert "np.mean(column)" not in page_of(reported, "median-1").read_text()


def test_planted_scripts_stay_text_even_if_the_graded_notebook_was_not_clean(graded, visit):
    path = graded.handout("toy").autograded("scripter")
    path.write_text(path.read_text().replace("<b>bold</b>", f"<b>bold</b>{SCRIPT}"))
    page = visit(rewritten(graded, "scripter"))
    assert page.evaluate("window.ran") is None
    assert page.locator("script, [onerror], [href^=javascript]").count() == 0
    assert page.inner_text(".rich b") == "bold"
    for place in (".student", ".mistake pre", ".output.text", ".written", ".note.comment"):
        assert "<script>window.ran=1</script>" in page.inner_text(place)


def test_the_page_forbids_a_script_that_got_past_the_cleaning(reported, browser, tmp_path):
    spoilt = tmp_path / "spoilt.html"
    spoilt.write_text(page_of(reported, "perfect").read_text().replace("<main>", SCRIPT))
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto(spoilt.as_uri())
        assert (page.locator("script").count(), page.evaluate("window.ran")) == (1, None)


def test_a_page_fits_a_phone_and_prints_every_line_of_code(reported, visit):
    page = visit(page_of(reported, "scripter"), width=340)
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    page.emulate_media(media="print")
    assert page.locator("pre").evaluate_all("all => all.every(e => e.scrollWidth <= e.clientWidth)")


def test_a_test_overridden_to_full_marks_is_no_mistake(graded, visit):
    graded.mark("median-1", "toy", "centre-values", 2)
    graded.mark("median-1", "toy", "spread-values", 1)
    page = visit(rewritten(graded, "median-1"))
    assert page.inner_text("#score") == "5.5 / 8"
    assert page.locator(".mistake h3").all_inner_texts() == ["Variance"]
    assert "The median was subtracted" not in page.content()


def test_a_late_penalty_is_shown_and_taken_off(graded, visit):
    graded.configure('c.LateSubmissionPlugin.penalty_method = "zero"')
    with graded.handout("toy").course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("toy", duedate="2026-03-01 12:00:00 UTC")
    score = visit(rewritten(graded, "perfect")).locator("#score p").all_inner_texts()
    assert score == ["0 / 8", "8 points earned, less a late penalty of 8."]


@pytest.mark.slow
def test_a_regrade_rewrites_the_page_without_the_old_mark_on_a_changed_answer(graded, visit):
    page_of(graded, "typo").unlink()
    graded.hand_in("perfect", "toy", graded.solved("toy", why="Second thoughts."))
    graded.leaklab("grade", "toy", "--student", "perfect")
    page = visit(page_of(graded, "perfect"))
    assert page.inner_text("#task-why .title p") == "not marked yet – / 2"
    assert page.inner_text(".written") == "Second thoughts."
    assert "argued" not in page.content()
    assert not page_of(graded, "typo").exists()


def test_the_page_of_work_that_is_no_longer_graded_is_removed(graded):
    handout = graded.handout("toy")
    graded.hand_in("perfect", "toy", graded.solved("toy", centre=centre("return 0")))
    shutil.rmtree(handout.submitted("typo"))
    with handout.course.gradebook() as gradebook:
        gradebook.remove_student("typo")
    assert len(write_feedback(handout)) == len(GRADED) - 1  # one more is unreadable
    assert not page_of(graded, "perfect").parent.exists()
    assert not page_of(graded, "typo").parent.exists()


def test_nbgraders_exchange_can_return_the_page(graded):
    assert formgrader(graded).release_feedback("toy", "perfect")["success"]
    [returned] = graded.root.glob("exchange/leaklab/feedback/*.html")
    assert returned.read_bytes() == page_of(graded, "perfect").read_bytes()


@pytest.mark.slow
def test_nbgraders_command_and_button_write_the_same_bytes(graded):
    ours = everything_in(graded)
    shutil.rmtree(graded.root / "feedback")
    graded.nbgrader("generate_feedback", "toy")
    assert everything_in(graded) == ours
    shutil.rmtree(graded.root / "feedback")
    assert press_the_button(graded, "perfect")["success"]
    assert everything_in(graded) == {k: v for k, v in ours.items() if "perfect" in k.parts}
    assert press_the_button(graded)["success"]
    assert everything_in(graded) == ours


def test_the_button_gives_no_page_for_stale_work_or_work_graded_by_stock(graded):
    graded.hand_in("typo", "toy", graded.solved("toy"))
    stock = graded.handout("toy").autograded("spy-file")
    stock.write_text(json.dumps(graded.handout("toy").source))
    stock.with_name("kept.txt").write_text(HIDDEN_INPUT)
    pressed = press_the_button(graded)
    assert not pressed["success"]
    assert "No feedback for spy-file (toy), typo (toy)" in pressed["log"]
    left = everything_in(graded)
    assert {path.parts[1] for path in left} == {*GRADED, "empty-file"} - {"spy-file", "typo"}
    assert not any(HIDDEN_INPUT.encode() in content for content in left.values())


@pytest.mark.parametrize(
    ("code", "html"),
    [
        ("if a < b: # <i>", '<span class="keyword">if</span> a &lt; b: <span class="comment"># '),
        (r"'it\'s # in'", r"""<span class="string">'it\'s # in'</span>"""),
        ('"""a\nif"""', '<span class="string">"""a\nif"""</span>'),
        ('"open\npass', '<span class="string">"open</span>\n<span class="keyword">pass</span>'),
    ],
)
def test_code_is_coloured_and_stays_text(code, html):
    assert _python(code).startswith(html)
