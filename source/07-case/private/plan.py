"""Choose a term's case: its use, its traps and decoys, and what everything is called."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import catalogue
import numpy as np
from catalogue import Column, Outcome

Option = TypeVar("Option")
STEPS = ("cap", "derive", "site", "fill", "scale", "select", "tune")


@dataclass(frozen=True)
class Extra:
    """A column beyond the routine measurements, as it stands this term."""

    name: str
    column: Column
    role: str  # "forerunner", "harmless", "fair", or a late column's kind
    strength: float  # how closely it follows what it measures

    @property
    def late(self) -> bool:
        return self.role not in ("forerunner", "harmless", "fair")


@dataclass(frozen=True)
class Plan:
    seed: int
    split: str
    moment: str
    outcome: Outcome
    has_patient_id: bool
    names: dict[str, str]  # of the measurements, by their names in the diabetes table
    gap_codes: dict[str, float]
    blank: str  # the measurement whose gaps are honest blanks
    extras: tuple[Extra, ...]
    faults: frozenset[str]
    service: str
    analyst: str
    doctor: str

    @property
    def late_columns(self) -> list[str]:
        return [extra.name for extra in self.extras if extra.late]

    @property
    def known_columns(self) -> list[str]:
        return [*self.names.values(), *(extra.name for extra in self.extras if not extra.late)]

    @property
    def forerunner(self) -> str:
        return next(extra.name for extra in self.extras if extra.role == "forerunner")


def one_of(rng: np.random.Generator, options: Sequence[Option]) -> Option:
    return options[rng.integers(len(options))]


def some_of(rng: np.random.Generator, options: Sequence[Option], count: int) -> list[Option]:
    return [options[index] for index in rng.permutation(len(options))[:count]]


def plan_for(seed: int) -> Plan:
    rng = np.random.default_rng([seed, 0])
    moment = one_of(rng, list(catalogue.MOMENTS))
    outcome = one_of(rng, catalogue.OUTCOMES)
    names = {key: one_of(rng, known.names) for key, known in catalogue.MEASUREMENTS.items()}
    codable = [key for key, known in catalogue.MEASUREMENTS.items() if known.codes]
    blank, *coded = some_of(rng, codable, one_of(rng, [3, 4]))
    return Plan(
        seed=seed,
        split=list(catalogue.USES)[seed % len(catalogue.USES)],  # so the next seed's differs
        moment=moment,
        outcome=outcome,
        has_patient_id=one_of(rng, [True, False]),
        names=names,
        gap_codes={names[key]: one_of(rng, catalogue.MEASUREMENTS[key].codes) for key in coded},
        blank=names[blank],
        extras=_extras(rng, outcome, moment),
        faults=_faults(rng),
        service=one_of(rng, catalogue.SERVICES),
        analyst=one_of(rng, catalogue.ANALYSTS),
        doctor=one_of(rng, catalogue.DOCTORS),
    )


def _faults(rng: np.random.Generator) -> frozenset[str]:
    """Every script has a leak that needs no outcome, and a sound step of each kind as a decoy."""
    while True:
        faults = frozenset(some_of(rng, STEPS, one_of(rng, [2, 3, 4])))
        fixed, in_pipeline = {"cap", "derive", "tune"} - faults, {"site", "fill", "scale"} - faults
        if faults & {"cap", "derive", "fill", "scale"} and fixed and in_pipeline:
            return faults


def _extras(rng: np.random.Generator, outcome: Outcome, moment: str) -> tuple[Extra, ...]:
    """One late column is glaring. The others follow the outcome less than the forerunner does."""
    glaring, *others = some_of(rng, catalogue.TWO_FACED, 6)
    quiet = one_of(rng, [1, 2])
    sent_away = one_of(rng, catalogue.SENT_AWAY)
    harmless = one_of(rng, catalogue.HARMLESS)
    cast = [
        (replace(glaring.fair, meaning=glaring.late), glaring.kind, 0.97),
        *((replace(two.fair, meaning=two.late), two.kind, 0.75) for two in others[:quiet]),
        *((two.fair, "fair", rng.uniform(0.45, 0.75)) for two in others[quiet:]),
        (sent_away, "sent-away" if moment == "desk" else "fair", 0.75),
        (outcome.forerunner, "forerunner", 0.94),
        (harmless, "harmless", 0.87 if harmless.tracks else 0.15),
    ]
    return tuple(
        Extra(one_of(rng, column.names), column, role, strength)
        for column, role, strength in some_of(rng, cast, len(cast))
    )
