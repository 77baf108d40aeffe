"""Read the times that an LMS writes. None of them names a time zone."""

import re
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from leaklab.course.folder import Course
from leaklab.errors import UserError

# Nothing like 01/02/2026 is here: it could be either month.
_DAYS = ("%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%Y-%m-%d")
_HOURS = ("%I:%M %p", "%H:%M", "%H:%M:%S")
_FORMATS = ("%Y-%m-%d-%H-%M-%S", *(f"{day} {hour}" for day in _DAYS for hour in _HOURS))


def read_time(text: str) -> datetime | None:
    text = " ".join(re.sub(r"(?i)^\s*[a-z]+day\b|,", " ", text).split())
    # Brightspace drops the colon, and strptime would read "105 PM" as 10:05.
    text = re.sub(r"(?i)(?<= )(\d\d?)_?(\d\d)(?=( [AP]M)?$)", r"\1:\2", text)
    for format in _FORMATS:
        with suppress(ValueError):
            return datetime.strptime(text, format)
    return None


def time_zone(course: Course) -> ZoneInfo:
    name = course.config.Exchange.get("timezone", "UTC")
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise UserError(
            f"c.Exchange.timezone is {name!r}. Give a name such as 'America/Chicago'."
        ) from None
