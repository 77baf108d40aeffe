"""A student's Markdown loses nothing on its way to the page, and cannot hold up the grader."""

from html import escape

import pytest

from leaklab.markup import clean_html, for_jupyter, picture_uri, render_markdown


@pytest.mark.parametrize(
    "sum", ["s**2/s**2", "a*b*c", "(x-m)**2/(n-1)**0.5", "2*x + 3*y", "σ**-1 * σ**(1/2)"]
)
def test_no_operator_is_taken_for_emphasis(sum):
    html = render_markdown(f"**So** {sum} is *one*, and **{sum} too** is `{sum}`.")
    assert html.strip() == (
        f"<p><strong>So</strong> {sum} is <em>one</em>, and <strong>{sum} too</strong> "
        f"is <code>{sum}</code>.</p>"
    )


@pytest.mark.parametrize("name", ["aligned", "align*", "eqnarray", "gathered", "split"])
@pytest.mark.parametrize("fence", ["", "$$"])
def test_lines_of_maths_stay_lines(name, fence):
    html = render_markdown(rf"{fence}\begin{{{name}}} z &= a*b \\ &= c \end{{{name}}}{fence}")
    assert (html.count("<mtr>"), html.count("<mo>*</mo>"), "&amp;" in html) == (2, 1, False)


def test_operators_are_escaped_for_jupyter_but_not_in_code_or_maths():
    kept = "**So** `a*b`, $a*b$ and\n\n    a*b\n\n```\na*b\n```\n\\begin{a} a*b \\end{a}"
    assert for_jupyter(f"{kept} s**2 $a<b$") == rf"{kept} s\*\*2 $a\lt b$"


def test_an_svg_is_shown_only_as_an_image():
    uri = picture_uri("image/svg+xml", b"<svg/>")
    html = render_markdown(f'![plot]({uri}) [link]({uri})\n\n<div><img src="{uri}"></div>')
    assert html.count(uri) == html.count(f'<img src="{uri}"') == 2
    assert picture_uri("text/html", b"<p>") == ""


@pytest.mark.parametrize("unit", ["<div>", "<div></p>", '<b x="></b>">', "<b><!--</b>-->", "<br>"])
def test_html_that_would_be_slow_to_clean_is_shown_as_typed(unit):
    count = 39_000 if unit == "<br>" else 5_000
    assert clean_html(unit * count) == f"<pre>{escape(unit * count)}</pre>"


def test_a_large_table_is_still_a_table():
    html = f"<table><tbody>{('<tr>' + '<td>1</td>' * 20 + '</tr>') * 300}</tbody></table>"
    assert clean_html(html) == html


@pytest.mark.parametrize("unit", ["<div>", r"\\(", r"\begin{a}", "word " * 20])
def test_markdown_that_would_be_slow_is_shown_as_typed(unit):
    assert render_markdown(unit * 1000) == f"<pre>{escape(unit * 1000)}</pre>"
