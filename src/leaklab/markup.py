"""Turn untrusted Markdown and HTML into HTML that runs nothing and fetches nothing."""

import base64
import re
from html import escape, unescape
from urllib.parse import quote
from xml.etree.ElementTree import tostring

import nh3
from latex2mathml.converter import convert_to_element
from mistune import HTMLRenderer
from nbconvert.filters.markdown_mistune import MarkdownWithMath

# A parser's time can grow with the square of each of these. Past them, text is shown as typed.
_LONGEST_MARKDOWN = 50_000
_MOST_OPENERS = 500  # of maths
_MOST_TAGS = 30_000
_DEEPEST = 100
_OPENER = re.compile(r"\\\\[(\[]|\\begin")
_TAG = re.compile(r"""<(/?)([!?]|[a-z][^\s/<>]*+)(?:=\s*+(?:"[^"]*+"?|'[^']*+'?)|[^>])*+""")
_VOID = {"area", "br", "col", "hr", "img", "input", "link", "meta", "wbr"}
_PICTURE_KINDS = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
# A browser runs no script and fetches nothing for an SVG that it shows as an `<img>`.
PICTURE = re.compile(f"data:(?:{'|'.join(map(re.escape, _PICTURE_KINDS))});base64,[A-Za-z0-9+/=]+")
# Markdown would take the stars of `s**2/s**2` for emphasis, so they hide as this character.
_STAR = "\ue02a"
_OPERATOR = re.compile(r"(?<=[A-Za-z0-9Α-ω)\]])\*\*?(?=[A-Za-z0-9Α-ω(]|[-.]\d)")
_CODE_MATHS_OR_OPERATOR = re.compile(
    r"(?P<code>(`++).*?(?:\2|\Z)|^(?: {4}|\t)[^\n]*)"
    rf"|(?P<maths>\$\$?[^$]+\$\$?|\\begin\b.*?(?:\\end\b|\Z))|{_OPERATOR.pattern}",
    re.DOTALL | re.MULTILINE,
)
# Environments that MathJax has and the converter lacks, by one of the same look.
_ALIGNED = re.compile(
    r"\\(begin|end)\{(?:aligned|(?:flalign|eqnarray)\*?|aligne?d?at\*?)\}(?:\{\d\})?"
)
_GATHERED = re.compile(r"\\(begin|end)\{(?:gathered|(?:gather|multline)\*?)\}")
_MATHS = set(
    "math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub "
    "msubsup msup mtable mtd mtext mtr munder munderover".split()
)
_MATHS_ATTRIBUTES = set(
    "accent columnalign display displaystyle fence form linethickness mathvariant stretchy "
    "width".split()
)


def _only_inline_pictures(tag: str, attribute: str, value: str) -> str | None:
    if attribute == "src":
        return value if PICTURE.fullmatch(value) else None
    if attribute == "href":
        return value if value.startswith(("https://", "http://", "mailto:")) else None
    return value


_cleaner = nh3.Cleaner(
    tags=(nh3.ALLOWED_TAGS | _MATHS) - {"area", "map"},
    attributes={
        "a": {"href"},
        "img": {"src", "alt"},
        "ol": {"start"},
        **dict.fromkeys(("td", "th"), {"colspan", "rowspan"}),
        **dict.fromkeys(_MATHS, _MATHS_ATTRIBUTES),
    },
    attribute_filter=_only_inline_pictures,
    url_schemes={"https", "http", "mailto", "data"},
)


class _Renderer(HTMLRenderer):
    """Jupyter's Markdown, with its maths as MathML, which browsers draw without a script."""

    def inline_math(self, body: str) -> str:
        return _mathml(body, "inline")

    def block_math(self, body: str) -> str:
        return _mathml(body, "block")

    def latex_environment(self, name: str, body: str) -> str:
        return _mathml(rf"\begin{{{name}}}{body}\end{{{name}}}", "block")

    # A stray tag is far likelier to be "a <b" or "<my answer>" than layout, so it stays text.
    def inline_html(self, html: str) -> str:
        return html if _is_layout(html) else escape(html)

    def block_html(self, html: str) -> str:
        return html if _is_layout(html) else _as_typed(html)


def _is_layout(html: str) -> bool:
    tags = {tag.lower() for tag in re.findall(r"</?([A-Za-z][\w-]*)", html)}
    return bool(tags) and tags <= nh3.ALLOWED_TAGS


def _mathml(latex: str, display: str) -> str:
    known = _GATHERED.sub(r"\\\1{matrix}", _ALIGNED.sub(r"\\\1{align*}", latex))
    try:
        maths = convert_to_element(known.replace(_STAR, "*"), display=display)
    except Exception:  # the converter has no one type for its errors
        return f"<code>{escape(latex)}</code>"
    # The converter's own serialiser would let the `<` in \text{a<b} through as a tag.
    for element in maths.iter():
        element.text = unescape(element.text or "")
    return tostring(maths, encoding="unicode", short_empty_elements=False)


_markdown = MarkdownWithMath(_Renderer(escape=False, allow_harmful_protocols=True))


def picture_uri(kind: str | None, content: bytes) -> str:
    """A picture as an address that may stand in an `<img>`; "" for any other kind of file."""
    encoded = base64.b64encode(content).decode()
    return f"data:{kind};base64,{encoded}" if kind in _PICTURE_KINDS else ""


def clean_html(html: str) -> str:
    return _cleaner.clean(html) if _is_shallow(html) else _as_typed(html)


def _is_shallow(html: str) -> bool:
    """Only a tag that is closed in its turn counts as closed."""
    if html.count("<") > _MOST_TAGS:
        return False
    opened: list[str] = []
    for tag in _TAG.finditer(html.lower()):
        if tag[1] and opened[-1:] == [tag[2]]:
            opened.pop()
        elif not tag[1] and tag[2] not in _VOID:
            opened.append(tag[2])
        if len(opened) > _DEEPEST:
            return False
    return True


def _as_typed(text: str) -> str:
    return f"<pre>{escape(text)}</pre>"


def for_jupyter(text: str) -> str:
    """Markdown in which Jupyter takes no operator for emphasis or a tag. It is not made safe."""

    def plain(found: re.Match[str]) -> str:
        if found["maths"]:
            return found[0].replace("<", r"\lt ")
        return found["code"] or r"\*" * len(found[0])

    return _CODE_MATHS_OR_OPERATOR.sub(plain, text)


def render_markdown(text: str) -> str:
    pictures: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        pictures.append(match[0])
        return f"data:picture-{len(pictures) - 1};"

    short = PICTURE.sub(set_aside, text)
    if len(short) > _LONGEST_MARKDOWN or len(_OPENER.findall(short)) > _MOST_OPENERS:
        return _as_typed(short)
    try:
        html = str(_markdown(_OPERATOR.sub(lambda stars: _STAR * len(stars[0]), short)))
    except RecursionError:
        return _as_typed(short)
    if not _is_shallow(html):
        return _as_typed(short)
    html = html.replace(_STAR, "*").replace(quote(_STAR), "*")
    # Each picture goes back once, so a typed placeholder cannot multiply it.
    unused = {f"data:picture-{number};": picture for number, picture in enumerate(pictures)}
    return _cleaner.clean(re.sub(r"data:picture-\d+;", lambda m: unused.pop(m[0], m[0]), html))
