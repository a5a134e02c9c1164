"""An offset means the same on every machine."""

import time
from datetime import UTC, datetime, timedelta

import pytest
from tests.lms.downloads import LATE_POLICY, build_notebook, collect_zip, new_course

from hatmatrix.course.times import parse_time
from hatmatrix.gradebook.assignment_state import AssignmentState

EXPECTED_OFFSET_HOURS = {
    **{"UTC-5": -5, "GMT+1": 1, "utc -05:00": -5, "UTC\u22125": -5, "(UTC+5:30)": 5.5},
    **{"GMT+0100": 1, "-05:00": -5, "+0530": 5.5, "Z": 0, "GMT": 0, "EST": -5, "CEST": 2},
    **dict.fromkeys(["CST", "BST", "IST", "EST-5", "UTC+25", "Etc/GMT+5", "UTC+5.5", "Z+1"]),
}


@pytest.mark.parametrize("local_timezone", ["UTC", "America/Chicago", "Europe/London", "EST-10"])
def test_offsets_are_independent_of_the_local_timezone(monkeypatch, local_timezone):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", local_timezone)
        time.tzset()
        actual = {zone: parse_time(f"2027-07-31 23:59 {zone}") for zone in EXPECTED_OFFSET_HOURS}
    time.tzset()
    wall_time = datetime(2027, 7, 31, 23, 59, tzinfo=UTC)
    assert actual == {
        zone: None if hours is None else wall_time - timedelta(hours=hours)
        for zone, hours in EXPECTED_OFFSET_HOURS.items()
    }


def test_date_with_offset_means_its_last_minute():
    assert parse_time("2027-01-31 UTC-5") == datetime(2027, 2, 1, 4, 59, tzinfo=UTC)


def test_punctual_work_has_no_penalty(tmp_path):
    course = new_course(tmp_path, LATE_POLICY.replace("23:59", "23:59 UTC-5"))
    collect_zip(course, {"hw1_bo_attempt_2027-01-03-23-30-00_hw1.ipynb": build_notebook("b")})
    assert AssignmentState(course, "hw1").compute_rulings()["bo"].fraction == 0
