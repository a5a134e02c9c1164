"""The error that instructors see."""

from collections.abc import Sequence
from typing import Any


class CourseError(Exception):
    """A fault that the instructor can correct. The message names the cause and the remedy.

    `details` are strings or reasons, which `reports.messages.format_error` lists below it.
    """

    def __init__(self, message: str, details: Sequence[Any] = ()) -> None:
        super().__init__(message)
        self.details = details
