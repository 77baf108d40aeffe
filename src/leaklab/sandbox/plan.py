"""What a sandbox is asked to run for one notebook."""

from dataclasses import dataclass
from typing import Any

Request = dict[str, Any]


@dataclass(frozen=True)
class Plan:
    """Hidden regions run after every cell, so no cell can print what they pass to a function."""

    cells: dict[int, Request]  # by the part's index
    hidden: dict[int, Request]
