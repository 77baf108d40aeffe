"""Feedback as a notebook with nothing to run, since Canvas names it after the student's .ipynb."""

import json
import re
from collections.abc import Iterable, Iterator

from leaklab.course.folder import Assignment
from leaklab.markup import clean_html, for_jupyter, render_markdown
from leaklab.reports.pages import counted, number_text, title_of, words
from leaklab.reports.progress import Progress, State
from leaklab.reports.shown import Block
from leaklab.reports.telling import NOT_GRADED, WHAT_NOW, Told, has_feedback, told
from leaklab.scores.totals import Total

# A tag, a link, a picture that is not in the text itself, or the maths that makes one.
_MAY_BE_ACTIVE = re.compile(r"<[A-Za-z!?/][^<]*>|\](?::|\((?!data:image/))|\\(?:href|url|require)")


def feedback_notebook(assignment: Assignment, total: Total) -> bytes | None:
    """All of the assignment's notebooks in one. None if the student has no feedback."""
    if not all(map(has_feedback, total.results)):
        return None
    texts = [
        text
        for handout, result in zip(assignment.handouts, total.results)
        for text in _cells(title_of(handout), told(handout, result))
    ]
    cells = [
        {"cell_type": "markdown", "id": f"feedback-{index}", "metadata": {}, "source": text}
        for index, text in enumerate(texts)
    ]
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": cells}
    return json.dumps(notebook, indent=1).encode()


def _cells(title: str, page: Told) -> Iterator[str]:
    opening = [f"# Feedback: {title}", _text(page.name), _text(page.submission)]
    if page.problem:
        cause = f"**The cause:** {_text(page.problem)}."
        yield _joined([*opening, f"## {NOT_GRADED}", cause, WHAT_NOW])
        return
    score = f"{number_text(page.points)} / {number_text(page.out_of)}"
    yield _joined(
        [*opening, f"## {score}{'' if page.is_final else ' so far'}", *map(_text, page.sums)]
    )
    if page.ideas:
        yield _joined(_ideas(page))
    rows = (
        f"| {each.task.title.replace('|', '&#124;')} | {each.badge[1]} | {_out_of(each)} |"
        for each in page.tasks
    )
    yield "\n".join(["## Your tasks\n", "| Task | Result | Points |", "|---|---|--:|", *rows])
    for each in page.tasks:
        yield from _task(each, page)


def _ideas(page: Told) -> Iterator[str]:
    yield "## What to revisit"
    for idea in page.ideas:
        yield f"### {idea.section} ({counted(idea.lost, 'point')} lost)"
        for each in idea.tasks:
            hint = (each.named or each.mistakes)[0].hint if each.mistakes else each.badge[1] + "."
            yield f"**{each.task.title}** – {hint}"


def _task(each: Progress, page: Told) -> Iterator[str]:
    """Whatever a person typed gets a cell to itself, so that an open fence cannot spoil more."""
    yield _joined(_verdict(each, page))
    if each.comment:
        yield f"**Your marker's comment**\n\n{_markdown(each.comment)}"
    if each.task.prompt:
        yield f"**The question**\n\n{each.task.prompt}"
    own = page.work[each.task.id]
    shown = {
        "Your answer": own.answer,
        "Plotted from your notebook": own.plots,
        "The visible check failed too": own.complaints if each.mistakes else [],
    }
    for label, blocks in shown.items() if own.answer else ():
        for index, block in enumerate(blocks):
            yield ("" if index else f"**{label}**\n\n") + _block(block)


def _verdict(each: Progress, page: Told) -> Iterator[str]:
    yield f"---\n## {each.task.title}"
    yield f"**{_out_of(each)}**, {each.badge[1]}. {each.remark}"
    for verdict in each.mistakes:
        yield f"### {_text(words(verdict.mistake))}\n\n{verdict.hint}"
        if verdict.line:
            cause = f"`{verdict.error}` came from" if verdict.error else "It stopped at"
            yield f"{cause} this line of yours:\n\n{_fenced(verdict.line, 'python')}"
    for item, is_given in each.items:
        label = "Given" if is_given else "Not given"
        yield f"- **{label}, {counted(item.points, 'point')}:** {item.text}"
    if each.lost and each.task.section in page.taught:
        yield f"The notebook teaches this under “{each.task.section}”."


def _block(block: Block) -> str:
    match block.kind:
        case "markdown":
            return _markdown(block.content)
        case "html":
            return _html(clean_html(block.content))
        case "picture":
            return f'<img src="{block.content}" alt="A plot from your notebook">'
    return _fenced(block.content, "python" if block.kind == "code" else "text")


def _markdown(text: str) -> str:
    """As typed, so that Jupyter draws its maths; unless it could hold more than text."""
    typed = for_jupyter(text)
    return _html(render_markdown(text)) if _MAY_BE_ACTIVE.search(typed) else typed


def _html(clean: str) -> str:
    """On one line, and with no dollar or backslash, neither Markdown nor MathJax rereads it."""
    return "<div>" + _as_entities(r"[$\\\r\n]", clean.strip()) + "</div>"


def _text(text: str) -> str:
    return _as_entities(r"[<>&*_`$\\\[\]#|~\r\n]", text)


def _as_entities(pattern: str, text: str) -> str:
    return re.sub(pattern, lambda found: f"&#{ord(found[0])};", text)


def _fenced(text: str, language: str) -> str:
    fence = "`" * max([2, *map(len, re.findall("`+", text))]) + "`"
    return f"{fence}{language}\n{text}\n{fence}"


def _out_of(each: Progress) -> str:
    points = "–" if each.state is State.WAITING else number_text(each.points)
    return f"{points} / {number_text(each.task.max_score)}"


def _joined(paragraphs: Iterable[str]) -> str:
    return "\n\n".join(paragraph.strip() for paragraph in paragraphs)
