"""The time zone in which a course's LMS writes its times, and its people read them."""

from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from leaklab.course.folder import Course
from leaklab.errors import UserError


def time_zone(course: Course) -> ZoneInfo | None:
    """None if the course sets none."""
    name = course.config.Exchange.get("timezone")
    return None if name is None else zone_named(name, "c.Exchange.timezone")


def zone_named(name: str, setting: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError, TypeError):
        raise UserError(f"{setting} is {name!r}. Give a name such as 'America/Chicago'.") from None
