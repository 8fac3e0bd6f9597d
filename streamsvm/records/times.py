"""Dates and times, however they are spelled, and what a model takes from them."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import Any

import numpy as np

UNKNOWN = -1
AMBIGUOUS = -2
"""In place of a weekday: the date, such as 01/02/2024, may have the day or the month first."""
LONGEST = 49

_TIMES = (date, time, np.datetime64)
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DAY = (
    r"\d{4}(?P<mark>[-/.])\d\d?(?P=mark)\d\d?|\d\d?[-/]\d\d?[-/](\d\d){1,2}"
    r"|\d\d?\.\d\d?\.\d{4}|\d\d\.\d\d\.\d\d"
    rf"|\d\d?[- /]{_MONTH}[- /](\d\d){{1,2}}|{_MONTH} \d\d?,? \d{{4}}"
)
_DATE_OR_TIME = (
    rf"(?i)(((?P<weekday>{'|'.join(_WEEKDAYS)})[a-z]*,? )?(?P<day>{_DAY})([T ,:]+(?=\d)|\Z))?"
    r"((?P<hour>\d\d?):(?P<minute>\d\d)(:\d\d([.,]\d+)?)? ?(?P<half>[ap]m)? ?"
    r"(z|utc|gmt|(?P<zone>[-+]\d\d)(:?(?P<zone_minutes>\d\d))?)?)?"
)


def is_time(value: Any) -> bool:
    """Whether this is a date or a time, or text that has the form of one."""
    if isinstance(value, str):
        return 0 < len(value) <= LONGEST and re.fullmatch(_DATE_OR_TIME, value) is not None
    return isinstance(value, _TIMES)


def hour_and_weekday(value: Any) -> tuple[int, int]:
    """Those of a value that `is_time`: in UTC if it names its zone, and otherwise as it stands.

    Monday is 0. A date alone stands for its midnight, as a timestamp would store it.
    """
    if isinstance(value, str):
        if value[4:5] != "-":
            return _of_text(value)
        try:
            value = datetime.fromisoformat(value)
        except ValueError:
            return _of_text(value)
    if isinstance(value, datetime):
        offset = value.utcoffset()
        if not offset:
            return value.hour, value.weekday()
        return _shifted(60 * value.hour + value.minute, value.weekday(), offset)
    if isinstance(value, np.datetime64):
        return of_hours(int(value.astype("datetime64[s]").astype(np.int64)) // 3600)
    if isinstance(value, date):
        return 0, value.weekday()
    return _shifted(60 * value.hour + value.minute, UNKNOWN, value.utcoffset() or timedelta())


@lru_cache(1024)
def of_hours(hours: float) -> tuple[int, int]:
    """The hour and the weekday in UTC, that many whole hours after Thursday, 1 January 1970."""
    days, hour = divmod(int(hours), 24)
    return hour, (days + 3) % 7


def full_year(two_digits: int) -> int:
    """As POSIX has it."""
    return two_digits + (2000 if two_digits < 69 else 1900)


def _shifted(minutes: int, weekday: int, offset: timedelta) -> tuple[int, int]:
    days, hour = divmod((minutes - offset // timedelta(minutes=1)) // 60, 24)
    return hour, weekday if weekday < 0 else (weekday + days) % 7


def _of_text(text: str) -> tuple[int, int]:
    match = re.fullmatch(_DATE_OR_TIME, text.lower())
    if match is None:
        return UNKNOWN, UNKNOWN
    weekday = _weekday(match["day"]) if match["day"] else UNKNOWN
    if match["weekday"]:
        weekday = _WEEKDAYS.index(match["weekday"])
    if not match["hour"]:
        return (UNKNOWN if weekday == UNKNOWN else 0), weekday
    hour, minute = int(match["hour"]), int(match["minute"])
    if hour > 24 or minute > 59:
        return UNKNOWN, weekday
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"] == "pm")
    zone = match["zone"] or "+0"
    offset = timedelta(hours=int(zone), minutes=int(zone[0] + (match["zone_minutes"] or "0")))
    return _shifted(60 * hour + minute, weekday, offset)


def _weekday(day: str) -> int:
    weekdays = set()
    for year, month, day_of_month in _readings(day):
        with suppress(ValueError):
            weekdays.add(date(year, month, day_of_month).weekday())
    if len(weekdays) > 1:
        return AMBIGUOUS
    return weekdays.pop() if weekdays else UNKNOWN


def _readings(day: str) -> list[tuple[int, int, int]]:
    """The year, month and day that `day` may stand for."""
    digits = re.findall(r"\d+", day)
    numbers = list(map(int, digits))
    if len(digits[0]) == 4:
        return [(numbers[0], numbers[1], numbers[2])]
    year = full_year(numbers[-1]) if len(digits[-1]) == 2 else numbers[-1]
    if name := re.search("[a-z]{3}", day):
        return [(year, _MONTHS.index(name[0]) + 1, numbers[0])]
    day_first, month_first = (year, numbers[1], numbers[0]), (year, numbers[0], numbers[1])
    return [day_first] if "." in day else [day_first, month_first]
