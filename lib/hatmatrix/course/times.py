"""Dates and times as LMSs, spreadsheets and instructors write them."""

import re
from datetime import datetime, timedelta, timezone
from functools import partial

from dateutil import parser

EXAMPLE_TIME = "2027-01-31 23:59"

# dateutil gives `UTC-5` the POSIX meaning, five hours east, so this form is parsed here.
NAMED_OFFSET = re.compile(
    r"\(?(?<![a-z])(?:UTC|GMT) ?(?P<sign>[-+\u2212\u2013]) ?"
    r"(?P<hours>\d\d?)(?::?(?P<minutes>[0-5]\d))?\)?\s*$",
    re.IGNORECASE,
)
# CST, BST and IST are absent: each is in common use for several offsets.
OFFSET_HOURS = {
    **{"UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9},
    **{"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
    **{"AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
}


def parse_time(text: str) -> datetime | None:
    """Parse `text`. Return None if it is invalid or ambiguous. A date alone means 23:59."""
    if offset := NAMED_OFFSET.search(text):
        time = parse_time(text[: offset.start()].strip())
        delta = timedelta(hours=int(offset["hours"]), minutes=int(offset["minutes"] or 0))
        if time is None or time.tzinfo or delta > timedelta(hours=14):
            return None
        return time.replace(tzinfo=timezone(delta if offset["sign"] == "+" else -delta))
    orders = [False] if re.match(r"\d{4}", text) else [False, True]
    # A part that the text omits is taken from the default, so two defaults detect it.
    defaults = [datetime(2000, 1, 1, 23), datetime(2004, 3, 2, 23)]
    parse = partial(parser.parse, text, tzinfos=_get_timezone)
    try:
        candidates = {
            parse(default=default, dayfirst=order) for order in orders for default in defaults
        }
        has_hour = parse(default=datetime(2000, 1, 1)).hour == min(candidates).hour
    except ValueError, OverflowError:
        return None
    if len(candidates) > 1 or re.search(r"^\d\d?\W\d\d?\W\d\d\b|(?i:UTC|GMT|Z) ?[-+]", text):
        return None
    return min(candidates) if has_hour else min(candidates).replace(minute=59)


def _get_timezone(name: str | None, offset_seconds: int | None) -> timezone | None:
    """Replaces dateutil's lookup, which depends on the local timezone's abbreviations."""
    if name is None:
        return None if offset_seconds is None else timezone(timedelta(seconds=offset_seconds))
    if name not in OFFSET_HOURS or offset_seconds not in (None, OFFSET_HOURS[name] * 3600):
        raise ValueError(f"timezone {name!r} is ambiguous or contradicts its offset")
    return timezone(timedelta(hours=OFFSET_HOURS[name]))
