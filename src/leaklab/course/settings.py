"""The grader's limits, which nbgrader_config.py sets as `c.Grading.<name>`."""

import math
from functools import cached_property

from nbgrader.preprocessors import Execute
from traitlets import Bool, Float, Integer, TraitError
from traitlets.config import Config, Configurable

from leaklab.errors import UserError

MEGABYTE = 2**20


class Grading(Configurable):
    notebook_seconds = Float(600, help="Time for all of one notebook's cells.").tag(config=True)
    memory_mb = Float(2048, help="Memory that one notebook may add to its kernel.").tag(config=True)
    output_mb = Float(5, help="Output from one cell, pictures included.").tag(config=True)
    processes = Integer(64, help="Processes and threads in one notebook.").tag(config=True)
    file_mb = Float(100, help="Size of a handed-in file, and of all that one notebook writes.").tag(
        config=True
    )
    seed = Integer(0, min=0, help="Seeds the hidden tests' inputs.").tag(config=True)
    skip_demonstrations = Bool(
        True, help="Leave out cells tagged `demonstration` unless a student's code needs them."
    ).tag(config=True)
    confine = Bool(
        True, help="False runs students' code with all of your own rights: files, network and all."
    ).tag(config=True)
    landlock_abi = Integer(
        None,
        allow_none=True,
        help="Use no Landlock feature newer than this, as an old Linux would.",
    ).tag(config=True)

    @classmethod
    def of(cls, config: Config) -> "Grading":
        """traitlets would only warn of a misspelt setting, and leave its default in force."""
        if unknown := sorted(config.Grading.keys() - cls.class_trait_names(config=True)):
            raise UserError(f"There is no setting c.Grading.{unknown[0]}.")
        try:
            return cls(config=config)
        except TraitError as error:
            raise UserError(f"A setting in nbgrader_config.py is wrong: {error}") from None

    @cached_property
    def cell_seconds(self) -> float:
        """`c.Execute.timeout`, where None or -1 means no limit."""
        timeout = Execute(config=self.config).timeout
        return float(timeout) if timeout and timeout > 0 else math.inf

    def values(self) -> dict[str, object]:
        return {**self.trait_values(config=True), "cell_seconds": self.cell_seconds}
