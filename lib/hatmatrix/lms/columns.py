"""The assignment columns of a gradebook file."""

import re
from dataclasses import dataclass

from hatmatrix.course.tables import Table


@dataclass(frozen=True)
class Column:
    index: int
    heading: str
    title: str
    id: str = ""
    points: str | None = None  # the maximum, as written; None if the file has no field for it
    display: str = ""


def match_columns(table: Table, pattern: re.Pattern[str]) -> list[Column]:
    """Return the columns of `table` whose heading matches `pattern`, whose groups are fields."""
    columns = []
    for index, heading in enumerate(table.header.get_texts()):
        if match := pattern.fullmatch(heading):
            fields = {name: text for name, text in match.groupdict().items() if text is not None}
            columns.append(Column(index, heading, **fields))
    return columns
