"""The regions of a source cell that students must not see, and the lines that mark them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from traitlets.config import Config

Role = Literal["outside", "begin", "inside", "end"]
# Code is matched too, so that a comment which Markdown shows as code is passed over.
_CODE_OR_COMMENT = re.compile(
    r"""
    ^[ \t>]*(?P<fence>`{3,}|~{3,})[^`\n]*\n.*?^[ \t>]*(?P=fence)[`~]*
    | (?<![`\\])(?P<ticks>`++)[^\n]*?(?<!`)(?P=ticks)(?!`)
    | (?P<comment>
        <!--.*?-->
        | ^[ ]{0,3}<!--(?!.*-->).*
        | ^\[[^\]\n]*\]:[ ]*(?:\#|<>)[ ]+[("'][^\n]*
    )
    """,
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)


@dataclass(frozen=True)
class Region:
    begin: str
    end: str

    def lines(self, text: str) -> Iterator[tuple[Role, str]]:
        """Read as nbgrader reads them: any line that contains a marker is a marker line."""
        role: Role = "outside"
        for line in re.findall(r".*\n|.+", text):
            if self.begin in line:
                role = "begin"
            elif self.end in line:
                role = "end"
            else:
                role = "inside" if role in ("begin", "inside") else "outside"
            yield role, line

    def texts(self, text: str) -> list[str]:
        """The content of each region."""
        found: list[str] = []
        for role, line in self.lines(text):
            if role == "begin":
                found.append("")
            elif role == "inside":
                found[-1] += line
        return found

    def removed(self, text: str, stub: str = "") -> str:
        """With `stub` in place of each region, indented as the opening marker was."""
        kept = []
        for role, line in self.lines(text):
            if role == "begin":
                indent = line[: len(line) - len(line.lstrip(" \t"))]
                kept += [f"{indent}{each}\n" for each in stub.splitlines()]
            elif role == "outside":
                kept.append(line)
        return "".join(kept)

    def unmarked(self, text: str) -> str:
        """With the regions' content, and without their markers."""
        return "".join(line for role, line in self.lines(text) if role in ("inside", "outside"))


@dataclass(frozen=True)
class Regions:
    solution: Region
    tests: Region
    scheme: Region

    @classmethod
    def of(cls, config: "Config") -> "Regions":
        # Grading one notebook needs `Region` alone, and nbgrader is slow to import.
        from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, ClearSolutions

        solution, tests = ClearSolutions(config=config), ClearHiddenTests(config=config)
        scheme = ClearMarkScheme(config=config)
        return cls(
            Region(solution.begin_solution_delimeter, solution.end_solution_delimeter),
            Region(tests.begin_test_delimeter, tests.end_test_delimeter),
            Region(scheme.begin_mark_scheme_delimeter, scheme.end_mark_scheme_delimeter),
        )

    @property
    def all(self) -> tuple[Region, ...]:
        return self.solution, self.tests, self.scheme

    def with_comments_emptied(self, markdown: str) -> str:
        """An author does not see a comment's text, but a student can. Marker lines are kept."""
        markers = [marker for region in self.all for marker in (region.begin, region.end)]

        def emptied(found: re.Match[str]) -> str:
            if not found["comment"]:
                return found[0]
            kept = [line * any(m in line for m in markers) for line in found[0].split("\n")]
            return "\n".join(kept) if any(kept) else "<!-- -->"

        return _CODE_OR_COMMENT.sub(emptied, markdown)
