"""Fill a template, making one HTML file that runs nothing and fetches nothing."""

import keyword
import re
from functools import lru_cache
from html import escape
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from leaklab.course.folder import Handout
from leaklab.markup import clean_html, render_markdown

# Pygments would take longer over the answers than all the rest of a page does. A string need not
# be closed, so no text is scanned twice.
_TOKEN = re.compile(
    r"(?P<comment>#.*)"
    r"""|(?P<string>(?P<long>"{3}|'{3})(?s:.*?)(?:(?P=long)|\Z)"""
    r"""|(?P<short>["'])(?:\\.|.)*?(?:(?P=short)|$))"""
    rf"|\b(?P<keyword>{'|'.join(keyword.kwlist)})\b",
    re.MULTILINE,
)


def render(template: str, handout: Handout, **values: Any) -> str:
    opening = re.match(r"# +(.+)", handout.release["cells"][0]["source"])
    title = opening[1] if opening else handout.label
    return _templates.get_template(template).render(handout=handout, title=title, **values)


def _markdown(text: str) -> Markup:
    return Markup(render_markdown(text))


@lru_cache(maxsize=1024)
def _heading(text: str) -> Markup:
    """A heading's own Markdown. As a paragraph, "1. The centre" would become a list."""
    return Markup(render_markdown(f"# {text}").strip().removeprefix("<h1>").removesuffix("</h1>"))


def _python(code: str) -> Markup:
    def coloured(token: re.Match[str]) -> str:
        return f'<span class="{token.lastgroup}">{token[0]}</span>'

    return Markup(_TOKEN.sub(coloured, escape(code, quote=False)))


def _number(value: float) -> str:
    return f"{value:,.2f}".rstrip("0").rstrip(".")


def _counted(value: float, noun: str) -> str:
    return f"{_number(value)} {noun}{'' if value == 1 else 's'}"


_templates = Environment(
    loader=PackageLoader("leaklab.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters.update(
    markdown=_markdown,
    prose=lru_cache(maxsize=1024)(_markdown),  # the course's own, which every page repeats
    heading=_heading,
    python=_python,
    cleaned=lambda html: Markup(clean_html(html)),
    words=lambda name: name[:1].upper() + name[1:].replace("-", " "),
    number=_number,
    counted=_counted,
)
