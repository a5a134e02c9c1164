"""The lateness settings, and the penalty that they give one submission."""

import math
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from traitlets import Dict, Float, TraitError, Unicode
from traitlets.config import Configurable

from hatmatrix.course.layout import CONFIG_FILE, Course
from hatmatrix.course.times import EXAMPLE_TIME, parse_time
from hatmatrix.errors import CourseError
from hatmatrix.gradebook.decisions import Decision
from hatmatrix.gradebook.lateness_codes import LatenessCode
from hatmatrix.lms.attempt import AttemptMetadata
from hatmatrix.reasons import Reason

DAY = timedelta(days=1)


class Lateness(Configurable):
    due = Dict(help=f'Due dates by assignment id, as in {{"hw1": "{EXAMPLE_TIME}"}}.').tag(
        config=True
    )
    timezone = Unicode(
        help='The zone of the due dates and of the times in downloads, as in "Europe/London".'
    ).tag(config=True)
    grace_minutes = Float(
        0, min=0, max=10**6, help="Work that is no later than this is on time."
    ).tag(config=True)
    percent_per_day = Float(
        0, min=0, max=100, help="The percentage of the total lost for each day or part of one."
    ).tag(config=True)


@dataclass(frozen=True)
class Ruling:
    fraction: float = 0.0  # of the total, to deduct
    undecided: bool = False  # a penalty is set and the time is not known: the mark stays blank
    total: float | None = None  # the instructor's own for held work, before lateness
    note: Reason | None = None  # for the student


@dataclass(frozen=True)
class Policy:
    """The settings for one assignment, validated."""

    due: datetime | None
    zone: ZoneInfo
    grace: timedelta
    percent_per_day: float

    def compute_ruling(self, metadata: AttemptMetadata, decision: Decision) -> Ruling:
        """Return the ruling for the attempt `metadata`, given the instructor's `decision`."""
        return replace(self._compute_lateness(metadata, decision), total=decision.total)

    def _compute_lateness(self, metadata: AttemptMetadata, decision: Decision) -> Ruling:
        if decision.days_late is not None:
            return self._compute_penalty(math.ceil(decision.days_late))
        due = self._get_due_date(metadata, decision)
        if due and metadata.time:
            # 23:59:40 is in time for 23:59. Both are on one clock, so a day is a calendar day.
            delay = self._localize_time(metadata.time).replace(second=0, microsecond=0) - due
            return self._compute_penalty(math.ceil(delay / DAY) if delay > self.grace else 0)
        if metadata.late or (due and metadata.late is None):
            if self.percent_per_day:
                note = LatenessCode.DAYS_LATE_UNDECIDED(is_late=bool(metadata.late))
                return Ruling(undecided=True, note=note)
            return Ruling(note=LatenessCode.FLAGGED_LATE() if metadata.late else None)
        return Ruling()

    def _get_due_date(self, metadata: AttemptMetadata, decision: Decision) -> datetime | None:
        if self.due is None:
            return None
        if isinstance(decision.extension, datetime):
            return self._localize_time(decision.extension)
        if decision.extension is not None:
            return self._localize_time(self.due) + decision.extension
        return max(self._localize_time(self.due), self._localize_time(metadata.due or self.due))

    def _localize_time(self, time: datetime) -> datetime:
        return time.astimezone(self.zone) if time.tzinfo else time.replace(tzinfo=self.zone)

    def _compute_penalty(self, days: int) -> Ruling:
        if not days:
            return Ruling()
        percent = min(100, days * self.percent_per_day)
        return Ruling(percent / 100, note=LatenessCode.DAYS_LATE(days=days, percent=percent))


def load_policy(course: Course, assignment_id: str) -> Policy:
    """Return the policy of `assignment_id`. Raise CourseError if any setting is invalid."""
    settings = _load_settings(course)
    dates = {}
    assignments = {assignment_id, *course.list_assignments()}
    for name, text in settings.due.items():
        if name not in assignments:
            raise _create_error(f"due names {name!r}, not one of {', '.join(sorted(assignments))}.")
        dates[name] = parse_time(str(text))
        if dates[name] is None:
            raise _create_error(
                f"due has {text!r} for {name}. "
                f'Write it like "{EXAMPLE_TIME}" or "{EXAMPLE_TIME} UTC-5".'
            )
    try:
        zone = ZoneInfo(settings.timezone if dates else settings.timezone or "UTC")
    except ZoneInfoNotFoundError, ValueError, OSError:
        raise _create_error(
            f'timezone is {settings.timezone!r}. Name a zone, such as "America/New_York".'
        ) from None
    if 0 < settings.percent_per_day < 1:
        raise _create_error(
            f"percent_per_day is {settings.percent_per_day}. For 10% a day, write 10."
        )
    grace = timedelta(minutes=settings.grace_minutes)
    return Policy(dates.get(assignment_id), zone, grace, settings.percent_per_day)


def _load_settings(course: Course) -> Lateness:
    setting_names = sorted(Lateness.class_trait_names(config=True))
    for name in set(course.config.get("Lateness", {})) - set(setting_names):
        raise _create_error(
            f"{name} is not a setting. The settings are {', '.join(setting_names)}."
        )
    try:
        return Lateness(config=course.config)
    except TraitError as error:
        raise CourseError(f"In {CONFIG_FILE}: {error}") from error


def _create_error(problem: str) -> CourseError:
    return CourseError(f"In {CONFIG_FILE}, c.Lateness.{problem}")
