"""The day on which a call was made, from a prompt or from a timestamp."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Any

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_LEAD = (
    r"(?:\bcurrent[ _](?:date|time|day)\w*(?: and (?:date|time))?|\btoday(?:['\u2019]?s date)?)"
    r"(?: is)?[\s:=*>\"]{1,6}(?:\d\d?:\d\d[^\n]{0,16}? )?(?:[a-z]{3,6}day,? )?(?:the )?"
)
_STATEMENTS = [
    re.compile(_LEAD + spelling, re.IGNORECASE)
    for spelling in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        rf"{_MONTH} {_DAY},? (?P<year>\d{{4}})",
        rf"{_DAY} (?:of )?{_MONTH},? (?P<year>\d{{4}})",
    )
]
_KEYS = ("today", "timestamp", "created_at", "createdAt", "created", "start_time", "time", "date")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SECOND = 10**9
_EARLIEST = 10**8  # seconds; a smaller number is a counter or a duration
_LATEST = 10**11


def stated_date(prompt: str) -> str | None:
    """The date that a prompt says it is. `05/06/2024` is ambiguous, and gives none."""
    prompt = prompt.replace("\N{NO-BREAK SPACE}", " ").replace("\N{NARROW NO-BREAK SPACE}", " ")
    for found in filter(None, (statement.search(prompt) for statement in _STATEMENTS)):
        month = found["month"].lower()
        number = int(month) if month.isdecimal() else _MONTHS.index(month) + 1
        with suppress(ValueError):
            return date(int(found["year"]), number, int(found["day"])).isoformat()
    return None


def stamped_date(fields: dict[str, Any]) -> str | None:
    return next(filter(None, (date_of(fields.get(key)) for key in _KEYS)), None)


def date_of(stamp: Any) -> str | None:
    """The day as ISO text gives it, and that of a number in UTC."""
    if written := _written(stamp):
        return written.date().isoformat()
    moment = nanoseconds(stamp)
    if moment is None or moment < _EARLIEST * _SECOND:
        return None
    return (_EPOCH + timedelta(seconds=moment // _SECOND)).date().isoformat()


def nanoseconds(stamp: Any) -> int | None:
    """Since 1970, from ISO text, `[seconds, nanoseconds]`, or a number in any usual unit."""
    if written := _written(stamp):
        moment = written if written.tzinfo else written.replace(tzinfo=UTC)
        return (moment - _EPOCH) // timedelta(microseconds=1) * 1000
    match stamp:
        case [Decimal() as seconds, Decimal() as rest] if _is_time(seconds) and _is_time(rest):
            return nanoseconds(seconds * _SECOND + rest)
        case str() if re.fullmatch(r"[0-9]+(\.[0-9]+)?", stamp):
            return nanoseconds(Decimal(stamp))
        case Decimal() if _is_time(stamp):
            units = (unit for unit in (_SECOND, 10**6, 10**3) if _is_plausible(stamp * unit))
            return int(stamp * next(units, 1))
    return None


def _is_time(number: Decimal) -> bool:
    return number.is_finite() and 0 <= number < _LATEST * _SECOND


def _is_plausible(moment: Decimal) -> bool:
    return _EARLIEST * _SECOND <= moment < _LATEST * _SECOND


def _written(stamp: Any) -> datetime | None:
    if isinstance(stamp, str) and stamp[4:5] == "-":
        with suppress(ValueError):
            return datetime.fromisoformat(stamp)
    return None
