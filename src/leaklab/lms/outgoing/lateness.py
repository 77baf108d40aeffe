"""Who is late, and for whom the course's late rule could not be applied."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum

from nbgrader import api
from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties

from leaklab.course.folder import Assignment
from leaklab.course.zones import time_zone
from leaklab.lms.origin import Origin
from leaklab.lms.systems import Lms
from leaklab.scores.extensions import read_deadlines
from leaklab.scores.totals import Total

# How far the true time can lie from a clock that is read as UTC.
_EARLIER, _LATER = timedelta(hours=14), timedelta(hours=12)


class Doubt(StrEnum):
    NO_DUE_DATE = "No late penalty was taken: there is no due date. Set one with `leaklab due`."
    NO_TIME = (
        "No late penalty was taken: the work came with no time. Use the LMS's own late policy, "
        "or write timestamp.txt in the student's folder and grade again."
    )
    NO_ZONE = (
        "The late penalty may be wrong: no time zone is set, so the LMS's time was read as UTC. "
        "Set c.Exchange.timezone, then collect and grade again."
    )
    OTHER_ZONE = (
        "The late penalty may be wrong: the LMS's time was read in another time zone than "
        "c.Exchange.timezone. Collect and grade again."
    )
    DISPUTED = (
        "No late penalty was taken: the LMS marks the work late, but the due date here does not."
    )


@dataclass(frozen=True)
class Lateness:
    is_late: bool
    doubt: Doubt | None = None
    may_be_overcharged: bool = False


class LateRule:
    def __init__(self, gradebook: api.Gradebook, assignment: Assignment) -> None:
        self.deadlines = read_deadlines(gradebook, assignment.name)
        self._zone = time_zone(assignment.course)
        penalties = AssignLatePenalties(config=assignment.course.config)
        penalties.init_plugin()
        self._plugin = plugin = penalties.plugin_inst
        self._is_set = type(plugin) is not LateSubmissionPlugin or plugin.penalty_method != "none"

    def judge(self, total: Total, origin: Origin | None) -> Lateness:
        id, is_marked = total.student.id, bool(origin and origin.late)
        entry = next((result.entry for result in total.results if result.tasks), None)
        time, due = entry.timestamp if entry else None, self.deadlines.of(id)
        if time is None or due is None:
            # Canvas gives no times, but marks all that is late.
            is_punctual = bool(origin and origin.lms == Lms.CANVAS and not is_marked)
            if not (self._is_set and entry) or is_punctual:
                return Lateness(is_marked)
            return Lateness(is_marked, Doubt.NO_TIME if due else Doubt.NO_DUE_DATE)
        # The LMS knows nothing of an extension that was granted here.
        is_late = time > due or (is_marked and not self.deadlines.extension(id))
        if not self._is_set:
            return Lateness(is_late)
        if (doubt := self._doubt_of_zone(origin, time)) and time + _LATER > due:
            least = self._penalty(total, time - _EARLIER - due)
            return Lateness(
                is_late, doubt, may_be_overcharged=least < self._penalty(total, time - due)
            )
        return Lateness(is_late, Doubt.DISPUTED if is_late and time <= due else None)

    def _doubt_of_zone(self, origin: Origin | None, time: datetime) -> Doubt | None:
        clock = datetime.fromisoformat(origin.time) if origin and origin.time else None
        if clock is None or clock != time.replace(tzinfo=UTC):  # a person has set the time
            return None
        if self._zone is None:
            return None if clock.utcoffset() else Doubt.NO_ZONE
        is_same = clock.replace(tzinfo=self._zone).utcoffset() == clock.utcoffset()
        return None if is_same else Doubt.OTHER_ZONE

    def _penalty(self, total: Total, late_by: timedelta) -> float:
        points, seconds = total.points_so_far or 0.0, late_by.total_seconds()
        asked = seconds > 0 and self._plugin.late_submission_penalty(
            total.student.id, points, seconds
        )
        return min(asked or 0.0, points)
