"""The regions of a source cell that students must not see, and the lines that mark them."""

import re
from dataclasses import dataclass

from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, ClearSolutions
from traitlets.config import Config


@dataclass(frozen=True)
class Region:
    begin: str
    end: str

    def texts(self, text: str) -> list[str]:
        return self._pattern.findall(text)

    def removed(self, text: str, stub: str = "") -> str:
        """The stub is indented as the opening line was."""

        def lines(found: re.Match[str]) -> str:
            indent = found[0][: len(found[0]) - len(found[0].lstrip(" \t"))]
            return "".join(f"{indent}{line}\n" for line in stub.splitlines())

        return self._pattern.sub(lines, text)

    def unmarked(self, text: str) -> str:
        """With the regions' content, and without their markers."""
        return self._pattern.sub(r"\1", text)

    @property
    def _pattern(self) -> re.Pattern[str]:
        begin, end = re.escape(self.begin), re.escape(self.end)
        return re.compile(rf"(?m)^.*{begin}.*\n((?s:.*?))^.*{end}.*\n?")


@dataclass(frozen=True)
class Regions:
    solution: Region
    tests: Region
    scheme: Region

    @classmethod
    def of(cls, config: Config) -> "Regions":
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
